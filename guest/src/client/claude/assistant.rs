//! `assistant` lines: one or more blocks of a response, each line with the response's usage.

use crate::api::SideRequest;
use crate::client::Emit;
use crate::event::{Body, Call, Ending, Event, Input, ResponseId, Tokens, Usage};
use crate::json::Json;
use crate::key::Key;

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
        return emit(Event::failure(Body::Blocks(content)));
    }
    if is_synthetic {
        return;
    }
    if usage.is_object() {
        let [speed, iterations] = usage.pick(["speed", "iterations"]);
        emit(Event::Usage(Usage {
            id: response.map_or(ResponseId::Missing, ResponseId::Global),
            model,
            tokens,
            context: last_window(iterations).unwrap_or(tokens.sent()),
            is_final: stop_reason.text().is_some(),
            is_fast: speed.is_spelled("fast"),
            side_request: None,
        }));
        advisors(iterations, response, emit);
    }
    match &*stop_reason.word() {
        "" => {}
        "end_turn" | "stop_sequence" | "refusal" if !has_call => emit(Event::end(Ending::Finished)),
        _ => emit(Event::Underway),
    }
}

/// Emits the blocks, and returns whether one is a call.
pub fn blocks<'a>(content: Json<'a>, response: Option<Key>, emit: Emit<'_, 'a>) -> bool {
    if let Some(text) = content.text()
        && !text.is_empty()
    {
        emit(Event::Text(text));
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
        emit(Event::Usage(Usage {
            id: response.map_or(ResponseId::Missing, |key| ResponseId::Global(key.and(number))),
            model: step.get("model"),
            tokens: tokens(step),
            context: 0,
            is_final: true,
            is_fast: false,
            side_request: Some(SideRequest::Advisor),
        }));
    }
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
    }
}
