//! `assistant` lines: one or more blocks of a response, each line with the response's usage.

use super::tools;
use crate::event::{Body, Call, Ending, Event, Input, Purpose, ResponseId, Tokens, Usage};
use crate::format::Emit;
use crate::json::Json;
use crate::key::Key;
use crate::words;

/// The model of the lines that the client writes itself. They cost nothing.
const SYNTHETIC: &str = "<synthetic>";

pub fn events<'a>(line: Json<'a>, emit: Emit<'_, 'a>) {
    let [message, request, stream_request, is_api_error, error] =
        line.pick(["message", "requestId", "request_id", "isApiErrorMessage", "error"]);
    let [id, model, content, stop_reason, usage] =
        message.pick(["id", "model", "content", "stop_reason", "usage"]);
    let has_call = blocks(content, id.key(), emit);
    let is_synthetic = model.word() == SYNTHETIC;
    if is_api_error.is_true() || (is_synthetic && error.text().is_some()) {
        return emit(Event::End(Ending::Failed(words::gist(
            &Body::Blocks(content).start(400),
            100,
        ))));
    }
    if is_synthetic {
        return;
    }
    if usage.is_object() {
        let tokens = tokens(usage);
        let id = response_id(id.key(), request.key().or(stream_request.key()), tokens);
        let (context, is_final) = (tokens.sent(), stop_reason.text().is_some());
        charge(
            Usage {
                id,
                model,
                tokens,
                context,
                is_final,
                fast: false,
                purpose: Purpose::Conversation,
            },
            usage,
            emit,
        );
    }
    match &*stop_reason.word() {
        "" => {}
        "end_turn" | "stop_sequence" | "refusal" if !has_call => emit(Event::End(Ending::Finished)),
        _ => emit(Event::Underway),
    }
}

/// Emits the blocks, and returns whether one is a call.
pub fn blocks<'a>(content: Json<'a>, response: Option<Key>, emit: Emit<'_, 'a>) -> bool {
    if let Some(text) = content.text().filter(|text| !text.is_empty()) {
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
                    input: Input::Value(input),
                    interpret: tools::action,
                }));
            }
            _ => {}
        }
    }
    has_call
}

/// A gateway may leave out the request id and reuse the message id. Then the input counts, which
/// never differ within a response, tell responses apart.
fn response_id(message: Option<Key>, request: Option<Key>, tokens: Tokens) -> ResponseId {
    match (message, request) {
        (message, Some(request)) => ResponseId::Global(request.and(message.unwrap_or_default().0)),
        (Some(message), None) => ResponseId::Global(
            message.and(tokens.input).and(tokens.cache_read).and(tokens.cache_write),
        ),
        (None, None) => ResponseId::Missing,
    }
}

/// The top level adds up the model's own iterations. An advisor's come on top, at its own price.
fn charge<'a>(own: Usage<'a>, usage: Json<'a>, emit: Emit<'_, 'a>) {
    let [speed, iterations] = usage.pick(["speed", "iterations"]);
    let steps = iterations
        .items()
        .filter(|step| matches!(&*step.get("type").word(), "message" | "fallback_message"));
    let context = steps
        .last()
        .map(|last| tokens(last).sent())
        .filter(|sent| *sent > 0)
        .unwrap_or(own.context);
    let id = own.id;
    emit(Event::Usage(Usage { context, fast: speed.is_spelled("fast"), ..own }));

    let advisors = iterations.items().filter(|step| step.get("type").word() == "advisor_message");
    for (number, step) in (1..).zip(advisors) {
        let id =
            if let ResponseId::Global(key) = id { ResponseId::Global(key.and(number)) } else { id };
        let (model, tokens) = (step.get("model"), tokens(step));
        emit(Event::Usage(Usage {
            id,
            model,
            tokens,
            context: 0,
            is_final: true,
            fast: false,
            purpose: Purpose::Advisor,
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
