//! `claude -p --output-format stream-json`: Claude Code's messages in another envelope, with the
//! subagents' lines mixed in and placeholders for output counts.

use super::{Claude, assistant, record_types, user};
use crate::action::Action;
use crate::client::{Client, Emit, RecordType};
use crate::event::{
    Author, Body, Call, CallResult, Ending, Envelope, Event, Launched, Notice, Tokens,
};
use crate::json::Json;
use crate::key::Key;
use crate::prelude::*;

pub struct Stream;

impl Client for Stream {
    fn name(&self) -> &'static str {
        "stream-json"
    }

    fn is_capture(&self) -> bool {
        true
    }

    fn recognizes(&self, kind: &str, line: Json, _: bool) -> bool {
        let [session, transcript_session, message, subtype, uuid] =
            line.pick(["session_id", "sessionId", "message", "subtype", "uuid"]);
        session.exists()
            && !transcript_session.exists()
            && (message.is_object() || subtype.exists() || uuid.exists())
            && record_types::is_stream_kind(kind)
    }

    fn envelope<'a>(&self, _: &str, line: Json<'a>) -> Envelope<'a> {
        let [timestamp, written_at, uuid, session, cwd, launched_by, agent] = line.pick([
            "timestamp",
            "written_at",
            "uuid",
            "session_id",
            "cwd",
            "parent_tool_use_id",
            "agent_id",
        ]);
        let author = match launched_by.key() {
            Some(call) => Author::LaunchedBy { call, agent: agent.text() },
            None => Author::Main,
        };
        let timestamp = if timestamp.text().is_some() { timestamp } else { written_at };
        Envelope { timestamp, id: uuid.key(), session, cwd, author, ..Envelope::default() }
    }

    fn events<'a>(&self, kind: &str, line: Json<'a>, emit: Emit<'_, 'a>) {
        match kind {
            "assistant" | "user" => Claude.events(kind, line, emit),
            "system" => system(line, emit),
            "result" => result(line, emit),
            "stream_event" => {
                let [kind, usage] = line.get("event").pick(["type", "usage"]);
                if kind.word() == "message_delta" && usage.is_object() {
                    emit(Event::FinalOutput(assistant::tokens(usage).output));
                }
            }
            _ => {}
        }
    }

    fn output<'a>(&self, kind: &str, line: Json<'a>, emit: Emit<'_, 'a>) {
        Claude.output(kind, line, emit);
    }

    fn record_type(&self, kind: &str, line: Json) -> RecordType {
        record_types::in_stream(kind, line)
    }

    fn action(&self, call: &Call) -> Action {
        Claude.action(call)
    }

    fn unwrap_result<'t>(&self, text: &'t str) -> Cow<'t, str> {
        Claude.unwrap_result(text)
    }

    fn launched(&self, result: &CallResult) -> Launched {
        Claude.launched(result)
    }
}

fn system<'a>(line: Json<'a>, emit: Emit<'_, 'a>) {
    let [subtype, task, call, status, error] =
        line.pick(["subtype", "task_id", "tool_use_id", "status", "error"]);
    match &*subtype.word() {
        "init" => emit(Event::Underway),
        "compact_boundary" => emit(Event::Compaction),
        "api_retry" => emit(Event::Retry(Body::Plain(error.word()))),
        "task_started" => {
            if let (Some(call), Some(agent)) = (call.key(), task.text()) {
                emit(Event::Launch { call, agent });
            }
        }
        "task_notification" => {
            if let (Some(agent), Some(verdict)) = (task.string(), user::verdict(&status.word())) {
                let key = Key::default();
                emit(Event::Notice(Notice { agent, verdict, is_queued: false, key }));
            }
        }
        _ => {}
    }
}

fn result<'a>(line: Json<'a>, emit: Emit<'_, 'a>) {
    let [by_model, is_error, text, subtype] =
        line.pick(["modelUsage", "is_error", "result", "subtype"]);
    for (model, usage) in by_model.members() {
        let [input, output, cache_read, cache_write, cache_write_1h, window] = usage
            .pick([
                "inputTokens",
                "outputTokens",
                "cacheReadInputTokens",
                "cacheCreationInputTokens",
                "cacheCreationEphemeral1hInputTokens",
                "contextWindow",
            ])
            .map(Json::count);
        // The key may end in a variant, such as `[1m]`, that the responses leave out.
        let model = model.start(200).split('[').next().unwrap_or_default().to_owned();
        emit(Event::Window { model: Some(model.clone()), tokens: window });
        let tokens = Tokens { input, output, cache_read, cache_write, cache_write_1h };
        emit(Event::Total { model, tokens });
    }
    // A failed run can have the subtype `success`.
    if !is_error.is_true() && !subtype.word().starts_with("error") {
        return emit(Event::end(Ending::Finished));
    }
    let cause = if text.key().is_some() { text } else { subtype };
    emit(Event::failure(Body::Blocks(cause)));
}
