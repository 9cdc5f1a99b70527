//! `assistant` lines: one or more blocks of a response, each line with the response's usage.

use crate::api::SideRequest;
use crate::client::Emit;
use crate::event::{Body, Call, Ending, Event, Input, Premiums, ResponseId, Tokens, Usage};
use crate::json::Json;
use crate::key::Key;
use crate::time::Time;

/// The model of the lines that the client writes itself. They cost nothing.
const SYNTHETIC: &str = "<synthetic>";

pub fn events<'a>(line: Json<'a>, emit: Emit<'_, 'a>) {
    let [message, request, stream_request, is_api_error, error] =
        line.pick(["message", "requestId", "request_id", "isApiErrorMessage", "error"]);
    let [id, model, content, stop_reason, usage] =
        message.pick(["id", "model", "content", "stop_reason", "usage"]);
    let tokens = tokens(usage);
    let response = response_key(id.key(), request.key().or(stream_request.key()), tokens);
    let has_call = blocks(content, response, emit);
    let is_synthetic = model.word() == SYNTHETIC;
    if is_api_error.is_true() || (is_synthetic && error.text().is_some()) {
        return failure(Body::Blocks(content), error.is_spelled("rate_limit"), emit);
    }
    if is_synthetic {
        return;
    }
    if usage.is_object() {
        let iterations = usage.get("iterations");
        let id = response.map_or(ResponseId::Missing, ResponseId::Global);
        emit(Event::Usage(Usage {
            context: last_window(iterations).unwrap_or(tokens.sent()),
            is_final: stop_reason.text().is_some(),
            premiums: premiums(usage),
            ..Usage::new(id, model, tokens)
        }));
        advisors(iterations, response, emit);
    }
    match &*stop_reason.word() {
        "" => {}
        "end_turn" | "stop_sequence" | "refusal" if !has_call => emit(Event::end(Ending::Finished)),
        _ => emit(Event::Underway),
    }
}

/// The API has ended the turn. Early versions mark a limit only by words, which end in a time.
pub fn failure<'a>(cause: Body<'a>, is_marked_as_limit: bool, emit: Emit<'_, 'a>) {
    let start = cause.start(100);
    let reset = start.strip_prefix("Claude AI usage limit reached|");
    if let Some(seconds) = reset.and_then(|seconds| seconds.trim().parse().ok()) {
        emit(Event::LimitResets(Time::from_seconds(seconds)));
    }
    let is_limit = is_marked_as_limit || start.contains("limit reached");
    emit(Event::End { ending: if is_limit { Ending::UsageLimit } else { Ending::Failed }, cause });
}

/// Emits the blocks, and returns whether one is a call.
pub fn blocks<'a>(content: Json<'a>, response: Option<Key>, emit: Emit<'_, 'a>) -> bool {
    if let Some(text) = Event::text(content) {
        emit(text);
    }
    let mut has_call = false;
    for block in content.items() {
        let [kind, text, thinking, id, name, input] =
            block.pick(["type", "text", "thinking", "id", "name", "input"]);
        match (&*kind.word(), text.text(), name.text()) {
            ("text", Some(text), _) => emit(Event::Text(text)),
            ("thinking" | "redacted_thinking", ..) => emit(Event::Thinking(Body::Blocks(thinking))),
            ("tool_use", _, Some(name)) => {
                has_call = true;
                emit(Event::Call(Call {
                    id: id.key(),
                    response,
                    name,
                    namespace: Json::default(),
                    input: Input::Value(input),
                }));
            }
            _ => {}
        }
    }
    has_call
}

/// A gateway may leave out the request id and reuse the message id. Then the input counts, which
/// never differ within a response, tell responses apart.
fn response_key(message: Option<Key>, request: Option<Key>, tokens: Tokens) -> Option<Key> {
    match request {
        Some(request) => Some(request.and(message.unwrap_or_default().0)),
        None => Some(message?.and(tokens.input).and(tokens.cache_read).and(tokens.cache_write)),
    }
}

/// The usage of a response adds up the model's own iterations. The last one had the whole window.
fn last_window(iterations: Json) -> Option<u64> {
    let is_own = |step: &Json| matches!(&*step.get("type").word(), "message" | "fallback_message");
    let sent = tokens(iterations.items().filter(is_own).last()?).sent();
    if sent > 0 { Some(sent) } else { None }
}

/// An advisor's iterations come on top of the response's usage, at the advisor's own price.
fn advisors<'a>(iterations: Json<'a>, response: Option<Key>, emit: Emit<'_, 'a>) {
    let steps = iterations.items().filter(|step| step.get("type").word() == "advisor_message");
    for (number, step) in (1..).zip(steps) {
        let id = response.map_or(ResponseId::Missing, |key| ResponseId::Global(key.and(number)));
        let usage = Usage::new(id, step.get("model"), tokens(step));
        emit(Event::Usage(Usage { side_request: Some(SideRequest::Advisor), ..usage }));
    }
}

pub fn premiums(usage: Json) -> Premiums {
    let [speed, region] = usage.pick(["speed", "inference_geo"]);
    Premiums { is_fast: speed.is_spelled("fast"), is_in_us_only: region.is_spelled("us") }
}

pub fn tokens(usage: Json) -> Tokens {
    let [input, output, read, write, by_lifetime] = usage.pick([
        "input_tokens",
        "output_tokens",
        "cache_read_input_tokens",
        "cache_creation_input_tokens",
        "cache_creation",
    ]);
    let [short, long] = by_lifetime
        .pick(["ephemeral_5m_input_tokens", "ephemeral_1h_input_tokens"])
        .map(Json::count);
    Tokens {
        input: input.count(),
        output: output.count(),
        cache_read: read.count(),
        // Some versions wrote 0 in the flat field beside a true split.
        cache_write: write.count().max(short.saturating_add(long)),
        cache_write_1h: long,
        web_searches: 0,
    }
}
