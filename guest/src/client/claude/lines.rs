//! The lines of a transcript.

use super::{assistant, attachment, cost_record, layout, record_types, user};
use crate::client::Emit;
use crate::event::{Author, Body, Compaction, Ending, Envelope, Event, TotalCovers};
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
    let [
        timestamp,
        uuid,
        parent,
        session,
        cwd,
        is_sidechain,
        agent,
        requested_in,
        forked_from,
        team,
    ] = line.pick([
        "timestamp",
        "uuid",
        "parentUuid",
        "sessionId",
        "cwd",
        "isSidechain",
        "agentId",
        "requestSessionId",
        "forkedFrom",
        "teamName",
    ]);
    let name = if team.exists() { line.get("agentName") } else { Json::default() };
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
    let author_name = layout::teammate_name(name, team);
    let (id, message, follows) = (uuid.key(), None, parent);
    Envelope { timestamp, id, message, session, cwd, author, author_name, follows, is_inherited }
}

pub fn events<'a>(kind: &str, line: Json<'a>, emit: Emit<'_, 'a>) {
    match kind {
        "assistant" => assistant::events(line, emit),
        "user" => user::events(line, emit),
        "attachment" => attachment::events(line, emit),
        "system" => system(line, emit),
        "queue-operation" => {
            let [operation, content] = line.pick(["operation", "content"]);
            match &*operation.word() {
                "enqueue" => user::queued(content, emit),
                "remove" | "popAll" => emit(Event::QueueEmptied),
                _ => {}
            }
        }
        "api-request" => {
            line.get("requestDigest").key().map(Event::Request).into_iter().for_each(emit)
        }
        "call-started" => {
            line.get("toolUseId").key().map(Event::CallStarted).into_iter().for_each(emit)
        }
        "custom-title" | "ai-title" => {
            let [persons, clients] = line.pick(["customTitle", "aiTitle"]).map(Json::text);
            if let Some(text) = persons.or(clients) {
                emit(Event::Title { text, is_persons: persons.is_some() });
            }
        }
        "cost-state" => {
            cost_record::events(line.get("modelUsage"), TotalCovers::Session, emit);
            emit(Event::Exit);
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

pub fn compaction([trigger, tokens_before]: [Json; 2]) -> Event<'static> {
    let full_at = if trigger.is_spelled("auto") { Some(tokens_before.count()) } else { None };
    Event::Compaction(Compaction { full_at, took_last_response: false })
}

fn system<'a>(line: Json<'a>, emit: Emit<'_, 'a>) {
    let [subtype, error] = line.pick(["subtype", "error"]);
    match &*subtype.word() {
        "compact_boundary" => {
            emit(compaction(line.get("compactMetadata").pick(["trigger", "preTokens"])));
        }
        "turn_duration" => {
            emit(Event::end(Ending::Closed));
            let pending = line.pick(["pendingBackgroundAgentCount", "pendingWorkflowCount"]);
            if pending.iter().any(|count| count.count() > 0) {
                emit(Event::ReportsPending);
            }
        }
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
