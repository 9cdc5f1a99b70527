//! A message of either version, with its parts. A response holds the results of its calls too.

use super::parts;
use crate::api::SideRequest;
use crate::client::Emit;
use crate::event::{Body, Compaction, Ending, Event, Header, ResponseId, Usage};
use crate::json::Json;
use crate::prelude::*;

pub const KNOWN_TYPES: &str = "user assistant idle compaction synthetic system";

/// Version 2 puts this before what a parent asks.
const PREFACE_FOR_SUBAGENTS: &str = "You are a subagent spawned by another session.\n";

/// A session has such a title until the model has given it one.
const UNTITLED: &str = "New session - ";

pub fn events<'a>(kind: &str, line: Json<'a>, emit: Emit<'_, 'a>) {
    let [id, session, message, parts] = line.pick(["id", "session", "message", "parts"]);
    if session.exists() {
        header(session, emit);
    }
    match kind {
        "user" => user(message, parts, emit),
        "assistant" if message.get("summary").is_true() => compaction(id, message, parts, emit),
        "assistant" => response(id, message, parts, emit),
        "compaction" => compaction(id, message, parts, emit),
        "idle" => emit(match &*message.get("outcome").word() {
            "failed" => parts::failure(message.get("error")),
            "interrupted" => Event::end(Ending::Interrupted),
            _ => Event::end(Ending::Closed),
        }),
        "synthetic" | "system" => emit(Event::aside("reminder", message.get("text"))),
        _ => {}
    }
}

fn header<'a>(session: Json<'a>, emit: Emit<'_, 'a>) {
    let [parent, title] = session.pick(["parent", "title"]);
    let description = if parent.key().is_some() { title } else { Json::default() };
    emit(Event::Header(Header { parent, description, ..Header::default() }));
    if let Some(text) = title.text().filter(|_| !title.word().starts_with(UNTITLED)) {
        emit(Event::Title { text, is_persons: false });
    }
}

fn user<'a>(message: Json<'a>, parts: Json<'a>, emit: Emit<'_, 'a>) {
    let own_text = message.get("text");
    if own_text.exists() {
        let asked = own_text.decoded().strip_prefix(PREFACE_FOR_SUBAGENTS).map(str::to_owned);
        return emit(Event::Prompt(
            asked.map_or(Body::Blocks(own_text), |it| Body::Plain(it.into())),
        ));
    }
    for part in parts.items().filter(|part| part.get("type").is_spelled("text")) {
        emit(match part.get("synthetic").is_true() {
            true => Event::aside("reminder", part.get("text")),
            false => Event::Prompt(Body::Blocks(part.get("text"))),
        });
    }
}

fn response<'a>(id: Json, message: Json<'a>, parts: Json<'a>, emit: Emit<'_, 'a>) {
    let [content, time, finish, error] = message.pick(["content", "time", "finish", "error"]);
    let blocks = if parts.items().next().is_some() { parts } else { content };
    let calls = || blocks.items().filter(|block| parts::is_call(*block));
    let has_calls = calls().next().is_some();
    let [streamed, completed] = time.pick(["streamed", "completed"]);

    emit(Event::Underway);
    blocks.items().for_each(|block| parts::begin(block, emit));
    if let Some(clock) = Event::clock(streamed).or(Event::clock(completed).filter(|_| !has_calls)) {
        emit(clock);
    }
    // The counts are stored only once all calls have ended. A request that was refused has none.
    if let Some(usage) = usage(id, message) {
        emit(Event::Usage(usage));
    } else if !error.exists() || blocks.items().next().is_some() {
        emit(Event::Usage(Usage::unknown(ResponseId::of(id), model(message))));
    }
    calls().for_each(|call| parts::end_call(call, emit));
    Event::clock(completed).into_iter().for_each(&mut *emit);

    let asks_for_more = has_calls || matches!(&*finish.word(), "" | "tool-calls" | "unknown");
    if error.is_object() {
        emit(parts::failure(error));
    } else if completed.exists() && calls().any(parts::was_stopped_by_person) {
        emit(Event::end(Ending::Interrupted));
    } else if !asks_for_more {
        emit(Event::end(Ending::Finished));
    } else if !has_calls {
        emit(Event::Underway);
    }
}

fn compaction<'a>(id: Json, message: Json<'a>, parts: Json<'a>, emit: Emit<'_, 'a>) {
    if let Some(usage) = usage(id, message) {
        emit(Event::Usage(usage.beside_conversation(SideRequest::Compaction)));
    }
    let [status, finish, error, summary] = message.pick(["status", "finish", "error", "summary"]);
    if error.is_object() || !(status.is_spelled("completed") || finish.exists()) {
        return;
    }
    emit(Event::Compaction(Compaction::default()));
    let texts = parts.items().filter(|part| part.get("type").is_spelled("text"));
    for text in texts.map(|part| part.get("text")).chain([summary]) {
        if text.text().is_some() {
            emit(Event::aside("summary", text));
        }
    }
}

fn usage<'a>(id: Json, message: Json<'a>) -> Option<Usage<'a>> {
    let tokens = Some(parts::tokens(message.get("tokens"))).filter(|tokens| tokens.total() > 0)?;
    Some(Usage::new(ResponseId::of(id), model(message), tokens))
}

fn model(message: Json<'_>) -> Json<'_> {
    let [in_version_1, in_version_2] = message.pick(["modelID", "model"]);
    if in_version_1.exists() { in_version_1 } else { in_version_2.get("id") }
}
