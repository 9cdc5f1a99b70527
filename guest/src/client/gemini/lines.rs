//! The lines of a chat: a header, messages, and changes to the history.

use super::response;
use crate::api::SideRequest;
use crate::client::{Emit, RecordType, Told};
use crate::event::{Body, Compaction, Ending, Envelope, Event, Header, ResponseId, Usage};
use crate::json::Json;
use crate::time::Time;

const MESSAGES: &str = "user gemini info warning error";
const CHANGES: &str = "$set $patch $rewindTo";

pub fn recognizes(kind: &str, line: Json) -> bool {
    let [session, project, id, timestamp, content, set] =
        line.pick(["sessionId", "projectHash", "id", "timestamp", "content", "$set"]);
    match kind {
        "" => (session.exists() && project.exists()) || set.get("lastUpdated").exists(),
        "gemini" => id.exists() && timestamp.exists() && content.exists(),
        _ => false,
    }
}

pub fn record_type(kind: &str, line: Json) -> RecordType {
    match kind {
        "" if line.get("sessionId").exists() => RecordType::new("header", "header"),
        "" => {
            let first_name = line.members().next().map(|(name, _)| name.start(40));
            RecordType::new(&first_name.unwrap_or_default(), CHANGES)
        }
        _ => RecordType::new(kind, MESSAGES),
    }
}

pub fn envelope<'a>(kind: &str, line: Json<'a>) -> Envelope<'a> {
    let [id, timestamp, start_time, session] =
        line.pick(["id", "timestamp", "startTime", "sessionId"]);
    Envelope {
        timestamp: if timestamp.exists() { timestamp } else { start_time },
        // A response with a known id is no repetition: it has more to tell.
        id: id.key().filter(|_| kind != "gemini"),
        message: id.key(),
        session,
        ..Envelope::default()
    }
}

pub fn events<'a>(told: Told, kind: &str, line: Json<'a>, emit: Emit<'_, 'a>) {
    let content = line.get("content");
    match kind {
        "gemini" => response::events(told, line, emit),
        "user" => user(line, emit),
        "error" => emit(Event::api_failure(content, Json::default())),
        "info" if content.is_spelled("Request cancelled.") => emit(Event::end(Ending::Interrupted)),
        "" => header_or_change(line, emit),
        _ => {}
    }
}

fn user<'a>(line: Json<'a>, emit: Emit<'_, 'a>) {
    let [id, content] = line.pick(["id", "content"]);
    // The response has these results already.
    if content.items().any(|part| part.get("functionResponse").exists()) {
        return;
    }
    if is_summary(content) {
        emit(Event::Compaction(Compaction::default()));
        let request = Usage::unknown(ResponseId::of(id), Json::default());
        emit(Event::Usage(request.beside_conversation(SideRequest::Compaction)));
        emit(Event::aside("summary", content));
    } else if is_context(content) {
        emit(Event::aside("session context", content));
    } else {
        emit(Event::Prompt(Body::Blocks(content)));
    }
}

pub fn is_summary(content: Json) -> bool {
    let first_part = content.items().next().map_or(content, |part| part.get("text"));
    let text = first_part.text().map(|text| text.raw()).unwrap_or_default();
    text.strip_suffix(b"\\n").unwrap_or(text).ends_with(b"</state_snapshot>")
}

fn is_context(content: Json) -> bool {
    const TAG: &str = "<session_context>";
    Body::Blocks(content).start(TAG.len()) == TAG
}

fn header_or_change<'a>(line: Json<'a>, emit: Emit<'_, 'a>) {
    let [session, set, rewind_to] = line.pick(["sessionId", "$set", "$rewindTo"]);
    if session.exists() {
        emit(Event::Header(Header::default()));
    }
    if let Some(message) = rewind_to.key() {
        emit(Event::RewindTo(message));
    }
    // Some versions write the whole history again. Only what the client has just made is news.
    let [messages, updated] = set.pick(["messages", "lastUpdated"]);
    for message in messages.items() {
        let [content, timestamp] = message.pick(["content", "timestamp"]);
        let is_new = || match (Time::of(updated), Time::of(timestamp)) {
            (Some(updated), Some(written)) => updated.millis_since(written) < 1000,
            _ => false,
        };
        if (is_summary(content) || is_context(content)) && is_new() {
            user(message, emit);
        }
    }
}
