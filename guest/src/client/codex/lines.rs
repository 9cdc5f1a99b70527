//! The lines of a rollout.
//!
//! Texts and calls are read from the items, which every form of rollout has. Events repeat them,
//! and are read only for turns, tokens and what the calls did.

use super::{history, item, record_types, steps, usage};
use crate::client::Emit;
use crate::event::{Body, Compaction, Ending, Envelope, Event, Header, InjectionKind};
use crate::json::Json;

/// The kinds of subagent that Codex starts for its own ends.
const HELPERS: [&str; 3] = ["guardian", "compact", "memory_consolidation"];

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
    let [timestamp, payload] = line.pick(["timestamp", "payload"]);
    let [session, cwd] = match kind {
        "session_meta" => payload.pick(["id", "cwd"]),
        "turn_context" => [Json::default(), payload.get("cwd")],
        "" => line.pick(["id", "cwd"]),
        _ => Default::default(),
    };
    Envelope { timestamp, session, cwd, ..Envelope::default() }
}

pub fn events<'a>(kind: &str, line: Json<'a>, emit: Emit<'_, 'a>) {
    let [payload, metadata] = line.pick(["payload", "metadata"]);
    match kind {
        "session_meta" => header(payload, emit),
        "" if is_bare_header(line) => header(line, emit),
        "turn_context" => emit(Event::Model(payload.get("model"))),
        "compacted" => {
            let took_last_response = payload.get("compaction_response_id").key().is_some();
            emit(Event::Compaction(Compaction { full_at: None, took_last_response }));
        }
        "token_usage_record" => usage::record(payload, emit),
        "event_msg" => event(payload, emit),
        "response_item" if is_summary(payload, metadata) => item::summary(payload, emit),
        "response_item" => item::events(payload, emit),
        _ => item::events(line, emit),
    }
}

fn is_summary(item: Json, metadata: Json) -> bool {
    let is_marked = |metadata: Json| metadata.get("compaction_output").is_true();
    let [role, own_metadata] = item.pick(["role", "metadata"]);
    role.is_spelled("assistant") && (is_marked(metadata) || is_marked(own_metadata))
}

fn header<'a>(meta: Json<'a>, emit: Emit<'_, 'a>) {
    let [source, purpose, parent, name, nickname, base_instructions, instructions] = meta.pick([
        "source",
        "thread_source",
        "parent_thread_id",
        "agent_path",
        "agent_nickname",
        "base_instructions",
        "instructions",
    ]);
    let subagent = source.get("subagent");
    let [spawn, other_kind] = subagent.pick(["thread_spawn", "other"]);
    let [spawned_by, spawned_with_name, spawned_with_nickname] =
        spawn.pick(["parent_thread_id", "agent_path", "agent_nickname"]);
    let name = first_text([name, spawned_with_name]);
    emit(Event::Header(Header {
        parent: first_text([spawned_by, parent]),
        copied_from: history::unmarked_origin(meta),
        name,
        // The parent knows a child by its task name, and never sees the nickname.
        description: first_text([name, nickname, spawned_with_nickname]),
        is_helper: HELPERS.contains(&&*first_text([subagent, other_kind]).word())
            || purpose.is_spelled("guardian_review"),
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
    let [kind, error] = payload.pick(["type", "error"]);
    match &*kind.word() {
        "token_count" => usage::count(payload, emit),
        "item_completed" => steps::completed_item(payload, emit),
        "exec_command_end" | "patch_apply_end" | "mcp_tool_call_end" => {
            emit(Event::Step(steps::step(payload.get("call_id"), payload)));
        }
        "task_started" | "turn_started" => emit(Event::Underway),
        "task_complete" | "turn_complete" if error.is_object() => emit(failure(error)),
        "task_complete" | "turn_complete" => emit(Event::end(Ending::Closed)),
        "turn_aborted" => emit(Event::end(Ending::Interrupted)),
        "error" => emit(failure(payload)),
        "stream_error" => emit(Event::Retry(Body::Blocks(payload.get("message")))),
        "thread_settings_applied" => emit(usage::tier(payload.get("thread_settings"))),
        "thread_name_updated" => {
            if let Some(text) = payload.get("thread_name").text() {
                emit(Event::Title { text, is_persons: true });
            }
        }
        "thread_rolled_back" => emit(Event::Rollback { prompts: payload.get("num_turns").count() }),
        _ => {}
    }
}

fn failure(error: Json<'_>) -> Event<'_> {
    let [message, kind] = error.pick(["message", "codex_error_info"]);
    let is_limit =
        kind.is_spelled("usage_limit_exceeded") || message.word().contains("your usage limit");
    let ending = if is_limit { Ending::UsageLimit } else { Ending::Failed };
    Event::End { ending, cause: Body::Blocks(message) }
}
