//! Codex rollouts: bare items, items in an envelope, and the paginated form of that.
//!
//! Texts and calls are read from the items, which all three have. Events repeat them, and are read
//! only for turns and tokens.

mod item;
mod tools;

use super::{Emit, Format, time};
use crate::event::{
    Body, Context, Ending, Envelope, Event, Header, Origin, Purpose, ResponseId, Tokens, Usage,
};
use crate::json::Json;
use crate::key::Key;
use crate::words;

const ENVELOPES: [&str; 7] = [
    "session_meta",
    "response_item",
    "event_msg",
    "turn_context",
    "compacted",
    "world_state",
    "token_usage_record",
];

pub struct Codex;

impl Format for Codex {
    fn name(&self) -> &'static str {
        "codex"
    }

    fn claims(&self, kind: &str, line: Json) -> bool {
        ENVELOPES.contains(&kind) || item::is_kind(kind) || is_bare_header(kind, line)
    }

    fn envelope<'a>(&self, kind: &str, line: Json<'a>) -> Envelope<'a> {
        let [timestamp, ordinal, payload] = line.pick(["timestamp", "ordinal", "payload"]);
        let [session, cwd] = match kind {
            "session_meta" => payload.pick(["id", "cwd"]),
            "turn_context" => [Json::default(), payload.get("cwd")],
            "" => line.pick(["id", "cwd"]),
            _ => Default::default(),
        };
        Envelope {
            time: time(timestamp),
            session,
            cwd,
            ordinal: ordinal.exists().then(|| ordinal.count()),
            ..Envelope::default()
        }
    }

    fn events<'a>(&self, kind: &str, line: Json<'a>, emit: Emit<'_, 'a>) {
        let payload = line.get("payload");
        match kind {
            "session_meta" => header(payload, emit),
            "" => header(line, emit),
            "turn_context" => emit(Event::Model(payload.get("model"))),
            "compacted" => emit(Event::Compaction),
            "event_msg" => event(payload, emit),
            "response_item" => item::events(payload, emit),
            _ => item::events(line, emit),
        }
    }

    fn may_hold_output(&self, kind: &str) -> bool {
        kind == "response_item" || item::is_kind(kind)
    }

    fn output<'a>(&self, kind: &str, line: Json<'a>, emit: Emit<'_, 'a>) {
        self.events(kind, line, emit);
    }
}

fn is_bare_header(kind: &str, line: Json) -> bool {
    kind.is_empty() && line.pick(["id", "timestamp"]).iter().all(|field| field.text().is_some())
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
    let either = |first: Json<'a>, second| if first.text().is_some() { first } else { second };
    emit(Event::Header(Header {
        parent: either(spawned_by, parent),
        forked_from,
        description: either(nickname, spawned_as),
        first_own_ordinal: first_own.count(),
    }));
    let prompt = either(base_instructions.get("text"), instructions);
    if prompt.text().is_some() {
        emit(Event::Context(Context {
            origin: Origin::SystemPrompt,
            label: "System prompt".into(),
            body: Body::Blocks(prompt),
        }));
    }
}

fn event<'a>(payload: Json<'a>, emit: Emit<'_, 'a>) {
    let [kind, info, message, error] = payload.pick(["type", "info", "message", "error"]);
    let failure = |message: Json| Event::End(Ending::Failed(words::gist(&message.word(), 100)));
    match &*kind.word() {
        "token_count" => token_count(info, emit),
        "task_started" | "turn_started" => emit(Event::Underway),
        "task_complete" | "turn_complete" if error.is_object() => {
            emit(failure(error.get("message")))
        }
        "task_complete" | "turn_complete" => emit(Event::End(Ending::Closed)),
        "turn_aborted" => emit(Event::End(Ending::Interrupted)),
        "error" => emit(failure(message)),
        "stream_error" => emit(Event::Retry(words::gist(&message.word(), 60))),
        _ => {}
    }
}

/// The same count is written again and again. The running total, which only a new response moves,
/// serves as its id.
fn token_count<'a>(info: Json<'a>, emit: Emit<'_, 'a>) {
    let [total, last, window] =
        info.pick(["total_token_usage", "last_token_usage", "model_context_window"]);
    emit(Event::Window { model: None, tokens: window.count() });
    let (total, last) = (tokens(total), tokens(last));
    if last.total() > 0 {
        let running = Key(total.input).and(total.cache_read).and(total.output);
        emit(Event::Usage(Usage {
            id: if total.total() > 0 {
                ResponseId::InLineage(running)
            } else {
                ResponseId::Missing
            },
            model: Json::default(),
            tokens: last,
            context: last.sent(),
            is_final: true,
            fast: false,
            purpose: Purpose::Conversation,
        }));
    }
}

/// Codex's input count includes the cached part, and its output count the reasoning.
fn tokens(usage: Json) -> Tokens {
    let [sent, cache_read, cache_write, output] = usage
        .pick(["input_tokens", "cached_input_tokens", "cache_write_input_tokens", "output_tokens"])
        .map(Json::count);
    Tokens {
        input: sent.saturating_sub(cache_read).saturating_sub(cache_write),
        output,
        cache_read,
        cache_write,
        cache_write_1h: 0,
    }
}
