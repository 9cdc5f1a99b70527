//! What a running Claude Code tells: the record of its process, and the payloads of its hooks.

use crate::api::{CallStatus, Sighting};
use crate::client::{ClientStatus, hook};
use crate::event::{Body, FinishedCall};
use crate::json::Json;
use crate::prelude::*;

pub fn status(sighting: &Sighting) -> ClientStatus {
    match (sighting.status.as_deref(), sighting.waiting_for.as_deref()) {
        // It says `shell` in place of `idle` while a monitor or a command runs in the background.
        (Some("idle" | "shell"), _) => ClientStatus::Idle,
        (Some("waiting"), Some("input needed")) => ClientStatus::AsksQuestion,
        (
            Some("waiting"),
            Some("permission prompt" | "sandbox request" | "worker request" | "goal proposal"),
        ) => ClientStatus::AsksApproval,
        _ => ClientStatus::Unknown,
    }
}

pub fn finished_call(payload: Json<'_>) -> Option<FinishedCall<'_>> {
    let [response, error, is_interrupt] = payload.pick(["tool_response", "error", "is_interrupt"]);
    let mut finished = hook::finished_call(payload).filter(|_| !is_interrupt.is_true())?;
    if finished.hook == hook::AFTER_FAILURE {
        finished.status = Some(CallStatus::Error);
        finished.output = error.text().map(|error| error.decode().into_owned());
    } else {
        finished.status = Some(CallStatus::Ok);
        finished.output = text_of(response);
    }
    Some(finished)
}

/// A hook gets the structured copy of a result, from which only some tools' text can be had.
fn text_of(response: Json) -> Option<String> {
    if !response.is_object() {
        return Some(Body::Blocks(response).text().into_owned()).filter(|_| response.exists());
    }
    let streams = response.pick(["stdout", "stderr"]).map(Json::decoded);
    let printed: Vec<&str> =
        streams.iter().map(|it| it.trim()).filter(|it| !it.is_empty()).collect();
    if printed.is_empty() { None } else { Some(printed.join("\n")) }
}
