//! The lines of a rollout.
//!
//! Texts and calls are read from the items, which every form of rollout has. Events repeat them,
//! and are read only for turns and tokens.

use super::{item, record_types};
use crate::client::Emit;
use crate::event::{
    Body, Ending, Envelope, Event, Header, InjectionKind, ResponseId, Tokens, Usage,
};
use crate::json::Json;
use crate::key::Key;

pub fn recognizes(kind: &str, line: Json) -> bool {
    if kind.is_empty() {
        return is_bare_header(line);
    }
    if line.get("payload").is_object() {
        return record_types::is_envelope_kind(kind);
    }
    let [role, content, call, summary] = line.pick(["role", "content", "call_id", "summary"]);
    match kind {
        "message" => role.exists() && content.items().any(item::is_text_block),
        "reasoning" => summary.is_array(),
        _ => call.exists() && record_types::is_item_kind(kind),
    }
}

fn is_bare_header(line: Json) -> bool {
    line.pick(["id", "timestamp", "instructions"]).iter().all(|field| field.exists())
}

pub fn envelope<'a>(kind: &str, line: Json<'a>) -> Envelope<'a> {
    let [timestamp, ordinal, payload] = line.pick(["timestamp", "ordinal", "payload"]);
    let [session, cwd] = match kind {
        "session_meta" => payload.pick(["id", "cwd"]),
        "turn_context" => [Json::default(), payload.get("cwd")],
        "" => line.pick(["id", "cwd"]),
        _ => Default::default(),
    };
    let ordinal = if ordinal.exists() { Some(ordinal.count()) } else { None };
    Envelope { timestamp, session, cwd, ordinal, ..Envelope::default() }
}

pub fn events<'a>(kind: &str, line: Json<'a>, emit: Emit<'_, 'a>) {
    let payload = line.get("payload");
    match kind {
        "session_meta" => header(payload, emit),
        "" if is_bare_header(line) => header(line, emit),
        "turn_context" => emit(Event::Model(payload.get("model"))),
        "compacted" => emit(Event::Compaction),
        "event_msg" => event(payload, emit),
        "response_item" => item::events(payload, emit),
        _ => item::events(line, emit),
    }
}

fn header<'a>(meta: Json<'a>, emit: Emit<'_, 'a>) {
    let [source, parent, forked_from, nickname, first_own, base_instructions, instructions] = meta
        .pick([
            "source",
            "parent_thread_id",
            "forked_from_id",
            "agent_nickname",
            "subagent_history_start_ordinal",
            "base_instructions",
            "instructions",
        ]);
    let [spawned_by, spawned_as] =
        source.get("subagent").get("thread_spawn").pick(["parent_thread_id", "agent_nickname"]);
    emit(Event::Header(Header {
        parent: first_text([spawned_by, parent]),
        forked_from,
        description: first_text([nickname, spawned_as]),
        first_own_ordinal: first_own.count(),
    }));
    let prompt = first_text([base_instructions.get("text"), instructions]);
    if prompt.exists() {
        emit(Event::injection(InjectionKind::SystemPrompt, "System prompt", Body::Blocks(prompt)));
    }
}

/// The first of the values that is a string, or else an absent one.
pub fn first_text<const N: usize>(values: [Json<'_>; N]) -> Json<'_> {
    values.into_iter().find(|value| value.text().is_some()).unwrap_or_default()
}

fn event<'a>(payload: Json<'a>, emit: Emit<'_, 'a>) {
    let [kind, info, message, error] = payload.pick(["type", "info", "message", "error"]);
    match &*kind.word() {
        "token_count" => token_count(info, emit),
        "task_started" | "turn_started" => emit(Event::Underway),
        "task_complete" | "turn_complete" if error.is_object() => {
            emit(Event::failure(Body::Blocks(error.get("message"))));
        }
        "task_complete" | "turn_complete" => emit(Event::end(Ending::Closed)),
        "turn_aborted" => emit(Event::end(Ending::Interrupted)),
        "error" => emit(Event::failure(Body::Blocks(message))),
        "stream_error" => emit(Event::Retry(Body::Blocks(message))),
        _ => {}
    }
}

/// The same count is written again and again. The running total, which only a new response moves,
/// serves as its id.
fn token_count<'a>(info: Json<'a>, emit: Emit<'_, 'a>) {
    let [total, last, window] =
        info.pick(["total_token_usage", "last_token_usage", "model_context_window"]);
    emit(Event::Window { model: None, tokens: window.count() });
    let total = tokens(total);
    let last = tokens(last);
    if last.total() == 0 {
        return;
    }
    let id = match total.total() {
        0 => ResponseId::Missing,
        _ => ResponseId::InLineage(Key(total.input).and(total.cache_read).and(total.output)),
    };
    emit(Event::Usage(Usage {
        id,
        model: Json::default(),
        tokens: last,
        context: last.sent(),
        is_final: true,
        is_fast: false,
        side_request: None,
    }));
}

/// Codex's input count includes the cached part, and its output count the reasoning.
fn tokens(usage: Json) -> Tokens {
    let [sent, cache_read, cache_write, output] = usage
        .pick(["input_tokens", "cached_input_tokens", "cache_write_input_tokens", "output_tokens"])
        .map(Json::count);
    let input = sent.saturating_sub(cache_read).saturating_sub(cache_write);
    Tokens { input, output, cache_read, cache_write, cache_write_1h: 0 }
}
