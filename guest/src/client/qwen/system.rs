//! Lines of the type `system`: compactions, commands to the client, and telemetry.

use crate::api::SideRequest;
use crate::client::Emit;
use crate::event::{Body, Compaction, Event, InjectionKind, ResponseId, Tokens, Usage};
use crate::json::Json;

pub const KNOWN_SUBTYPES: &str = "notification ui_telemetry chat_compression slash_command \
    at_command attribution_snapshot file_history_snapshot custom_title rewind";

/// The other values of `compressionStatus` say that nothing was compacted.
const COMPACTED: u64 = 1;

pub fn events<'a>(line: Json<'a>, emit: Emit<'_, 'a>) {
    let [uuid, subtype, payload] = line.pick(["uuid", "subtype", "systemPayload"]);
    match &*subtype.word() {
        "ui_telemetry" => telemetry(uuid, payload.get("uiEvent"), emit),
        "chat_compression" if payload.get("info").get("compressionStatus").count() == COMPACTED => {
            emit(Event::Compaction(Compaction::default()));
            for message in payload.get("compressedHistory").items() {
                emit(Event::aside("summary", message.get("parts")));
            }
        }
        "slash_command" if payload.get("phase").is_spelled("invocation") => {
            let command = Body::Blocks(payload.get("rawCommand"));
            emit(Event::injection(InjectionKind::Command, "command", command));
        }
        "custom_title" => {
            let [title, source] = payload.pick(["customTitle", "titleSource"]);
            if let Some(text) = title.text() {
                emit(Event::Title { text, is_persons: !source.is_spelled("auto") });
            }
        }
        _ => {}
    }
}

/// It repeats the counts of every response, also those of subagents. But it alone has the client's
/// own requests, and the errors of the API.
fn telemetry<'a>(uuid: Json, event: Json<'a>, emit: Emit<'_, 'a>) {
    let [name, prompt, subagent, model] =
        event.pick(["event.name", "prompt_id", "subagent_name", "model"]);
    match (&*name.word(), side_request(&prompt.word(), &subagent.word())) {
        ("qwen-code.api_response", Some(request)) => {
            let [sent, cached, total] = event
                .pick(["input_token_count", "cached_content_token_count", "total_token_count"])
                .map(Json::count);
            let tokens = Tokens::from_total(sent, cached, total);
            let usage = Usage::new(ResponseId::of(uuid), model, tokens);
            emit(Event::Usage(usage.beside_conversation(request)));
        }
        ("qwen-code.api_error", None) if !subagent.exists() => {
            emit(Event::api_failure(event.get("error_message"), event.get("status_code")));
        }
        _ => {}
    }
}

/// The id of a prompt in a conversation has a `#`. In old versions it is a hexadecimal number.
fn side_request(prompt: &str, subagent: &str) -> Option<SideRequest> {
    let is_in_conversation =
        prompt.contains('#') || prompt.bytes().all(|it| it.is_ascii_hexdigit());
    match prompt {
        _ if prompt.starts_with("compress") => Some(SideRequest::Compaction),
        _ if subagent.starts_with("managed-") || !is_in_conversation => Some(SideRequest::Helper),
        _ => None,
    }
}
