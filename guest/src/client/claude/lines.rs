//! The lines of a transcript.

use super::{assistant, attachment, record_types, user};
use crate::client::Emit;
use crate::event::{Author, Body, Ending, Envelope, Event};
use crate::json::Json;
use crate::prelude::*;

pub fn recognizes(kind: &str, line: Json, has_its_name: bool) -> bool {
    let [message, session, uuid, leaf, snapshot, foreign_payload] =
        line.pick(["message", "sessionId", "uuid", "leafUuid", "snapshot", "systemPayload"]);
    // Programs that took over this envelope fill it in their own way.
    if foreign_payload.exists() || message.get("parts").exists() {
        return false;
    }
    match kind {
        "" => false,
        "user" | "assistant" => message.is_object() || (session.exists() && uuid.exists()),
        "summary" => leaf.exists(),
        "file-history-snapshot" => snapshot.exists(),
        // The client keeps adding kinds of line, but many programs log a `type` and a `sessionId`.
        _ => session.exists() && (has_its_name || record_types::is_transcript_kind(kind)),
    }
}

pub fn envelope(line: Json<'_>) -> Envelope<'_> {
    let [timestamp, uuid, parent, session, cwd, is_sidechain, agent, requested_in, forked_from] =
        line.pick([
            "timestamp",
            "uuid",
            "parentUuid",
            "sessionId",
            "cwd",
            "isSidechain",
            "agentId",
            "requestSessionId",
            "forkedFrom",
        ]);
    let author = match agent.text() {
        _ if !is_sidechain.is_true() => Author::Main,
        Some(agent) => Author::Agent(agent),
        None => Author::SameAs(parent.key()),
    };
    let was_requested_elsewhere = match requested_in.key() {
        Some(origin) => session.key().is_some_and(|own| own != origin),
        None => false,
    };
    let is_inherited =
        was_requested_elsewhere || forked_from.is_object() || forked_from.key().is_some();
    Envelope { timestamp, id: uuid.key(), session, cwd, author, ordinal: None, is_inherited }
}

pub fn events<'a>(kind: &str, line: Json<'a>, emit: Emit<'_, 'a>) {
    match kind {
        "assistant" => assistant::events(line, emit),
        "user" => user::events(line, emit),
        "attachment" => attachment::events(line, emit),
        "system" => system(line, emit),
        "queue-operation" => {
            let [operation, content] = line.pick(["operation", "content"]);
            if operation.word() == "enqueue" {
                user::notices(content, true, emit);
            }
        }
        "progress" => {
            let [call, data] = line.pick(["parentToolUseID", "data"]);
            if let (Some(call), Some(agent)) = (call.key(), data.get("agentId").text()) {
                emit(Event::Launch { call, agent });
            }
        }
        _ => {}
    }
}

fn system<'a>(line: Json<'a>, emit: Emit<'_, 'a>) {
    let [subtype, error] = line.pick(["subtype", "error"]);
    match &*subtype.word() {
        "compact_boundary" => emit(Event::Compaction),
        "turn_duration" => emit(Event::end(Ending::Closed)),
        "api_error" => {
            let [formatted, status] = error.pick(["formatted", "status"]);
            let status = status.number().map(|code| code.to_string());
            emit(Event::Retry(Body::Plain(
                formatted.string().or(status).unwrap_or_default().into(),
            )));
        }
        _ => {}
    }
}
