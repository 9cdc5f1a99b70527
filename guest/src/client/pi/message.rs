//! A message: a prompt, a whole response, or the result of one call.

use crate::api::{CallStatus, SideRequest};
use crate::client::Emit;
use crate::event::{
    Body, Call, CallResult, Ending, Event, InjectionKind, ResponseId, Tokens, Usage,
};
use crate::json::Json;
use crate::key::Key;
use crate::time::Time;

/// The lines of the stream have no time. A response has that of its request.
pub fn events_with_time<'a>(message: Json<'a>, emit: Emit<'_, 'a>) {
    let [began, duration] = message.pick(["timestamp", "durationMs"]);
    if let Some(began) = began.number() {
        let duration = duration.number().filter(|_| message.get("stopReason").exists());
        emit(Event::Clock(Time((began + duration.unwrap_or_default()) as i64)));
    }
    events(message, emit);
}

pub fn events<'a>(message: Json<'a>, emit: Emit<'_, 'a>) {
    let [role, content] = message.pick(["role", "content"]);
    match &*role.word() {
        "user" => emit(Event::Prompt(Body::Blocks(content))),
        "assistant" => response(message, emit),
        "toolResult" => {
            emit(Event::Result(result_of(message)));
            side_request(message, SideRequest::Helper, emit);
        }
        "system" => {
            let [sections, tools] = message.pick(["sections", "toolsAdded"]);
            emit(Event::injection(
                InjectionKind::SystemPrompt,
                "system prompt",
                Body::Data(sections),
            ));
            emit(Event::injection(InjectionKind::Tools, "tools", Body::Data(tools)));
        }
        "bashExecution" => {
            let [command, output] = message.pick(["command", "output"]);
            emit(Event::injection(InjectionKind::Command, "command", Body::Blocks(command)));
            emit(Event::aside("output of a command", output));
        }
        "custom" => emit(Event::aside("extension", content)),
        _ => {}
    }
}

fn response<'a>(message: Json<'a>, emit: Emit<'_, 'a>) {
    let [content, model, counts, stop_reason, error] =
        message.pick(["content", "model", "usage", "stopReason", "errorMessage"]);
    let mut has_calls = false;
    for block in content.items() {
        let [kind, text, thinking, id, name, input] =
            block.pick(["type", "text", "thinking", "id", "name", "arguments"]);
        let event = match &*kind.word() {
            "text" => Event::text(text),
            "thinking" => Some(Event::Thinking(Body::Blocks(thinking))),
            "toolCall" => Call::new(id, name, input).map(Event::Call),
            _ => None,
        };
        has_calls |= matches!(event, Some(Event::Call(_)));
        event.into_iter().for_each(&mut *emit);
    }
    // A response that was cut off has zeros for counts, although it was paid for.
    let tokens = tokens(counts);
    if tokens.total() > 0 {
        emit(Event::Usage(Usage::new(id_of(message), model, tokens)));
    } else if content.items().next().is_some() {
        emit(Event::Usage(Usage::unknown(id_of(message), model)));
    }
    emit(match &*stop_reason.word() {
        "error" => Event::api_failure(error, status_in(error)),
        "aborted" => Event::end(Ending::Interrupted),
        "stop" | "length" if !has_calls => Event::end(Ending::Finished),
        _ => Event::Underway,
    });
}

/// The HTTP status is the start of the message.
fn status_in(error: Json<'_>) -> Json<'_> {
    let digits = error.text().and_then(|text| text.raw().get(..3));
    digits.and_then(|digits| Json::parse(digits).ok()).unwrap_or_default()
}

fn result_of(message: Json<'_>) -> CallResult<'_> {
    let [id, content, is_error] = message.pick(["toolCallId", "content", "isError"]);
    let body = Body::Blocks(content);
    let status = match is_error.is_true() {
        true if ["Command aborted", "Operation aborted"]
            .iter()
            .any(|it| body.text().ends_with(it)) =>
        {
            CallStatus::Cancelled
        }
        true => CallStatus::Error,
        false => CallStatus::Ok,
    };
    CallResult::new(id, status, body, message)
}

/// For a line or a result that may have a `usage` of its own.
pub fn side_request<'a>(holder: Json<'a>, request: SideRequest, emit: Emit<'_, 'a>) {
    let [counts, model] = holder.pick(["usage", "model"]);
    let usage = match counts.is_object() {
        true => Usage::new(id_of(holder), model, tokens(counts)),
        false if request == SideRequest::Compaction => Usage::unknown(id_of(holder), model),
        false => return,
    };
    emit(Event::Usage(usage.beside_conversation(request)));
}

/// The ids of lines are short, and a local server may number its responses from 1 in each run.
fn id_of(holder: Json) -> ResponseId {
    let [time, response, counts] = holder.pick(["timestamp", "responseId", "usage"]);
    let key = Key::of(time.raw()).and(Key::of(response.raw()).0).and(tokens(counts).total());
    ResponseId::Global(key)
}

fn tokens(counts: Json) -> Tokens {
    let [input, output, cache_read, cache_write, cache_write_1h] = counts
        .pick(["input", "output", "cacheRead", "cacheWrite", "cacheWrite1h"])
        .map(Json::count);
    Tokens { input, output, cache_read, cache_write, cache_write_1h, web_searches: 0 }
}
