//! What the two versions and their streams share: blocks, calls, counts and errors.

use crate::api::CallStatus;
use crate::client::Emit;
use crate::event::{Body, Call, CallResult, Ending, Event, Tokens};
use crate::json::Json;

pub fn is_call(block: Json) -> bool {
    block.get("type").is_spelled("tool")
}

/// A text, a thought, or the start of a call.
pub fn begin<'a>(block: Json<'a>, emit: Emit<'_, 'a>) {
    let [kind, text, state] = block.pick(["type", "text", "state"]);
    match &*kind.word() {
        "text" => Event::text(text).into_iter().for_each(emit),
        "reasoning" => emit(Event::Thinking(Body::Blocks(text))),
        "tool" => {
            let name = block.first_text(["tool", "name"]);
            let Some(call) = Call::new(id_of(block), name, state.get("input")) else { return };
            clock(block, ["start", "created"], emit);
            let launch = call.id.zip(subagent_in(state).text());
            emit(Event::Call(call));
            if let Some((call, agent)) = launch {
                emit(Event::Launch { call, agent });
            }
        }
        _ => {}
    }
}

/// Nothing, while the call runs.
pub fn end_call<'a>(block: Json<'a>, emit: Emit<'_, 'a>) {
    let state = block.get("state");
    let [status, output, content, error] = state.pick(["status", "output", "content", "error"]);
    let (status, text) = match &*status.word() {
        "completed" => (status_of_command(state), if output.exists() { output } else { content }),
        "error" => (status_of_error(error), message_of(error)),
        _ => return,
    };
    clock(block, ["end", "completed"], emit);
    let is_answer = block.first_text(["tool", "name"]).is_spelled("question");
    let result = CallResult::new(id_of(block), status, Body::Blocks(text), state);
    emit(Event::Result(CallResult {
        is_from_person: is_answer && status == CallStatus::Ok,
        ..result
    }));
}

fn id_of(block: Json<'_>) -> Json<'_> {
    block.first_text(["callID", "id"])
}

fn clock<'a>(block: Json<'a>, names: [&str; 2], emit: Emit<'_, 'a>) {
    let places = [block.get("state").get("time"), block.get("time")];
    let times = places.into_iter().flat_map(|place| place.pick(names));
    times.filter_map(Event::clock).take(1).for_each(emit);
}

/// The stream of version 2 wraps them once more.
pub fn metadata_in(state: Json<'_>) -> Json<'_> {
    let outer = state.get("metadata");
    Some(outer.get("metadata")).filter(|inner| inner.is_object()).unwrap_or(outer)
}

pub fn subagent_in(state: Json<'_>) -> Json<'_> {
    metadata_in(state).first_text(["sessionId", "sessionID"])
}

/// The client says `completed` of a command that failed. One that it killed has `null` for a code.
fn status_of_command(state: Json) -> CallStatus {
    match metadata_in(state).get("exit").raw() {
        b"" | b"0" => CallStatus::Ok,
        _ => CallStatus::Error,
    }
}

fn status_of_error(error: Json) -> CallStatus {
    const REFUSALS: [&str; 3] =
        ["The user rejected", "The user declined", "The user has specified a rule"];
    const CANCELLATIONS: [&str; 2] = ["The user dismissed", "Tool execution aborted"];
    let message = message_of(error).word();
    let starts_with_any = |starts: &[&str]| starts.iter().any(|start| message.starts_with(start));
    let kind = error.get("type").word();
    if kind == "permission.rejected" || starts_with_any(&REFUSALS) {
        CallStatus::Denied
    } else if kind == "aborted" || starts_with_any(&CANCELLATIONS) {
        CallStatus::Cancelled
    } else {
        CallStatus::Error
    }
}

/// The turn is then over, and nothing else in the log says so. A reason lets the model go on.
pub fn was_stopped_by_person(block: Json) -> bool {
    const STARTS: [&str; 3] = ["The user rejected", "The user declined", "The user dismissed"];
    let message = message_of(block.get("state").get("error")).word();
    STARTS.iter().any(|start| message.starts_with(start)) && !message.contains("feedback")
}

fn message_of(error: Json<'_>) -> Json<'_> {
    let places = [error, error.get("message"), error.get("data").get("message"), error.get("name")];
    places.into_iter().find(|place| place.text().is_some()).unwrap_or_default()
}

/// The end of a turn by this error.
pub fn failure(error: Json<'_>) -> Event<'_> {
    let [name, kind, status, data] = error.pick(["name", "type", "status", "data"]);
    if name.is_spelled("MessageAbortedError") || kind.is_spelled("aborted") {
        return Event::end(Ending::Interrupted);
    }
    Event::api_failure(
        message_of(error),
        if status.exists() { status } else { data.get("statusCode") },
    )
}

/// The output leaves out the reasoning.
pub fn tokens(counts: Json) -> Tokens {
    let [input, output, reasoning] = counts.pick(["input", "output", "reasoning"]).map(Json::count);
    let [cache_read, cache_write] = counts.get("cache").pick(["read", "write"]).map(Json::count);
    let output = output.saturating_add(reasoning);
    Tokens { input, output, cache_read, cache_write, ..Tokens::default() }
}
