//! `claude -p --output-format stream-json`: Claude Code's messages in another envelope, with the
//! subagents' lines mixed in and placeholders for output counts.

use super::claude::{self, Claude};
use super::{Emit, Format, time};
use crate::event::{Ending, Envelope, Event, Lane, Notice, Tokens};
use crate::json::Json;
use crate::key::Key;
use crate::prelude::*;
use crate::words;

pub struct StreamJson;

impl Format for StreamJson {
    fn name(&self) -> &'static str {
        "stream-json"
    }

    fn claims(&self, kind: &str, line: Json) -> bool {
        let [session, transcript_session] = line.pick(["session_id", "sessionId"]);
        !kind.is_empty() && session.exists() && !transcript_session.exists()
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
        let lane = launched_by
            .key()
            .map_or(Lane::Main, |call| Lane::Launched { call, agent: agent.text() });
        Envelope {
            time: time(timestamp).or(time(written_at)),
            id: uuid.key(),
            session,
            cwd,
            lane,
            ..Envelope::default()
        }
    }

    fn events<'a>(&self, kind: &str, line: Json<'a>, emit: Emit<'_, 'a>) {
        match kind {
            "assistant" | "user" => Claude.events(kind, line, emit),
            "system" => system(line, emit),
            "result" => result(line, emit),
            "stream_event" => {
                let [kind, usage] = line.get("event").pick(["type", "usage"]);
                if kind.word() == "message_delta" && usage.is_object() {
                    emit(Event::FinalOutput(claude::tokens(usage).output));
                }
            }
            _ => {}
        }
    }

    fn may_hold_output(&self, kind: &str) -> bool {
        Claude.may_hold_output(kind)
    }

    fn output<'a>(&self, kind: &str, line: Json<'a>, emit: Emit<'_, 'a>) {
        Claude.output(kind, line, emit);
    }
}

fn system<'a>(line: Json<'a>, emit: Emit<'_, 'a>) {
    let [subtype, task, call, status, error] =
        line.pick(["subtype", "task_id", "tool_use_id", "status", "error"]);
    match &*subtype.word() {
        "init" => emit(Event::Underway),
        "compact_boundary" => emit(Event::Compaction),
        "api_retry" => emit(Event::Retry(error.word().into_owned())),
        "task_started" => {
            if let Some((call, agent)) = call.key().zip(task.text()) {
                emit(Event::Launch { call, agent });
            }
        }
        "task_notification" => {
            if let Some((agent, verdict)) = task.string().zip(claude::verdict(&status.word())) {
                emit(Event::Notice(Notice { agent, verdict, queued: false, key: Key::default() }));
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
        emit(Event::Total {
            model,
            tokens: Tokens { input, output, cache_read, cache_write, cache_write_1h },
        });
    }
    // A failed run can have the subtype `success`.
    emit(Event::End(if is_error.is_true() || subtype.word().starts_with("error") {
        Ending::Failed(words::gist(&text.string().or(subtype.string()).unwrap_or_default(), 100))
    } else {
        Ending::Finished
    }));
}
