//! Prompts, responses and results. Each has its blocks in `message.parts`.

use super::tools;
use crate::api::CallStatus;
use crate::client::{Emit, task_notification};
use crate::event::{Body, CallResult, Ending, Event, ResponseId, Tokens, Usage};
use crate::json::Json;

fn parts(line: Json<'_>) -> Json<'_> {
    line.get("message").get("parts")
}

pub fn user<'a>(line: Json<'a>, emit: Emit<'_, 'a>) {
    let body = Body::Blocks(parts(line));
    if !line.get("subtype").is_spelled("notification") {
        return emit(Event::Prompt(body));
    }
    task_notification::events(&body.text(), false, emit);
    emit(Event::Report(body));
    emit(Event::Woken);
}

/// A subagent's response is split: its text and counts, and then a line for each call.
pub fn response<'a>(line: Json<'a>, emit: Emit<'_, 'a>) {
    let (mut has_text, mut has_calls) = (false, false);
    for part in parts(line).items() {
        let [text, is_thought, call] = part.pick(["text", "thought", "functionCall"]);
        let [id, name, input] = call.pick(["id", "name", "args"]);
        if let Some(call) = tools::call(id, name, input) {
            has_calls = true;
            emit(Event::Call(call));
        } else if is_thought.is_true() {
            emit(Event::Thinking(Body::Blocks(text)));
        } else if let Some(text) = Event::text(text) {
            has_text = true;
            emit(text);
        }
    }
    let [uuid, model, counts, window] =
        line.pick(["uuid", "model", "usageMetadata", "contextWindowSize"]);
    if counts.is_object() {
        let [sent, cached, total] = counts
            .pick(["promptTokenCount", "cachedContentTokenCount", "totalTokenCount"])
            .map(Json::count);
        emit(Event::Window { model: model.string(), tokens: window.count() });
        // Whether the count of the output includes the thoughts depends on the provider.
        let tokens = Tokens::from_total(sent, cached, total);
        emit(Event::Usage(Usage::new(ResponseId::of(uuid), model, tokens)));
    }
    if has_text && !has_calls {
        emit(Event::MayEnd);
    }
}

pub fn results<'a>(line: Json<'a>, emit: Emit<'_, 'a>) {
    let verdict = line.get("toolCallResult");
    for part in parts(line).items() {
        let [id, name, response] = part.get("functionResponse").pick(["id", "name", "response"]);
        if !response.exists() {
            continue;
        }
        let mut result =
            CallResult::new(id, CallStatus::Ok, tools::body(response, verdict), verdict);
        result.status = tools::status(&result, response.get("error").exists());
        result.is_from_person =
            name.is_spelled("ask_user_question") && result.status == CallStatus::Ok;
        emit(Event::Result(result));
    }
    // The client then waits for the person, and writes nothing more.
    if verdict.get("status").is_spelled("cancelled") {
        emit(Event::end(Ending::Interrupted));
    }
}
