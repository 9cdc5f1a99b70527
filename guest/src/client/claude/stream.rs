//! `claude -p --output-format stream-json`: Claude Code's messages in another envelope, with the
//! subagents' lines mixed in and placeholders for output counts.

use super::{Claude, assistant, cost_record, lines, record_types};
use crate::client::{Client, Emit, RecordType, Tools, task_notification};
use crate::event::{Author, Body, Ending, Envelope, Event, TotalCovers};
use crate::json::Json;
use crate::time::Time;

pub struct Stream;

impl Client for Stream {
    fn name(&self) -> &'static str {
        "stream-json"
    }

    fn is_capture(&self) -> bool {
        true
    }

    fn recognizes(&self, kind: &str, line: Json, _: bool) -> bool {
        // Qwen Code prints a stream of the same shape, which only its first line tells apart.
        is_stream_line(kind, line) && !(kind == "system" && line.get("qwen_code_version").exists())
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
            "rate_limit_event" => {
                let [status, reset] = line.get("rate_limit_info").pick(["status", "resetsAt"]);
                if let Some(seconds) = reset.number().filter(|_| status.is_spelled("rejected")) {
                    emit(Event::LimitResets(Time::from_seconds(seconds)));
                }
            }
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

    fn tools(&self) -> &'static dyn Tools {
        &Claude
    }

    fn resume_command(&self) -> &'static str {
        Claude.resume_command()
    }
}

pub fn is_stream_line(kind: &str, line: Json) -> bool {
    let [session, transcript_session, message, subtype, uuid] =
        line.pick(["session_id", "sessionId", "message", "subtype", "uuid"]);
    session.exists()
        && !transcript_session.exists()
        && (message.is_object() || subtype.exists() || uuid.exists())
        && record_types::is_stream_kind(kind)
}

fn system<'a>(line: Json<'a>, emit: Emit<'_, 'a>) {
    let [subtype, task, call, status, error] =
        line.pick(["subtype", "task_id", "tool_use_id", "status", "error"]);
    match &*subtype.word() {
        "init" => emit(Event::Underway),
        "compact_boundary" => {
            emit(lines::compaction(line.get("compact_metadata").pick(["trigger", "pre_tokens"])));
        }
        "api_retry" => emit(Event::Retry(Body::Plain(error.word()))),
        "task_started" => {
            if let (Some(call), Some(agent)) = (call.key(), task.text()) {
                emit(Event::Launch { call, agent });
            }
        }
        "task_notification" => {
            if let Some(notice) =
                task_notification::read(&task.word(), &status.word(), &line.get("summary").word())
            {
                emit(Event::Notice(notice));
            }
        }
        _ => {}
    }
}

fn result<'a>(line: Json<'a>, emit: Emit<'_, 'a>) {
    let [so_far, latest, is_error, text, errors, subtype, api_status] = line.pick([
        "modelUsage",
        "model_usage_since_last_result",
        "is_error",
        "result",
        "errors",
        "subtype",
        "api_error_status",
    ]);
    // In a resumed or forked session, the first of these goes on from the earlier runs.
    if latest.is_object() {
        cost_record::events(latest, TotalCovers::Latest, emit);
    } else {
        cost_record::events(so_far, TotalCovers::Process, emit);
    }
    if subtype.is_spelled("error_max_turns") {
        return emit(Event::end(Ending::TurnLimit));
    }
    // A failed run can have the subtype `success`.
    if !is_error.is_true() && !subtype.word().starts_with("error") {
        return emit(Event::end(Ending::Finished));
    }
    let has_words = |cause: &Json| cause.key().is_some() || cause.items().next().is_some();
    let cause = [text, errors].into_iter().find(has_words).unwrap_or(subtype);
    assistant::failure(Body::Blocks(cause), api_status.count() == 429, emit);
}
