//! pi. What `--mode json` prints begins as its log does, and then has the same messages among
//! other events. It has no subagents and asks for no approval.
//!
//! ```text
//! sessions/--<folder with dashes>--/<time>_<session>.jsonl
//! ```

mod message;
mod tools;

use super::{Client, Emit, FilePath, History, LogRef, LogRole, RecordType, Tools, is_uuid, stem};
use crate::api::SideRequest;
use crate::event::{Compaction, Envelope, Event, Header};
use crate::json::Json;
use crate::time::Time;

const IN_LOG: &str = "session message model_change thinking_level_change compaction context_edit \
    usage branch_summary custom custom_message label session_info";
const IN_STREAM: &str = "agent_start agent_end agent_settled turn_start turn_end message_start \
    message_update message_end tool_execution_start tool_execution_update tool_execution_end \
    auto_retry_start auto_retry_end compaction_start compaction_end queue_update";
const ROLES: &str = "system user assistant toolResult bashExecution custom";

pub struct Pi;

impl Client for Pi {
    fn name(&self) -> &'static str {
        "pi"
    }

    fn is_capture(&self) -> bool {
        true
    }

    fn recognizes(&self, kind: &str, line: Json, _: bool) -> bool {
        let [id, timestamp, cwd, parent, message] =
            line.pick(["id", "timestamp", "cwd", "parentId", "message"]);
        match kind {
            "session" => id.text().is_some() && timestamp.exists() && cwd.exists(),
            "message" => parent.exists() && message.get("timestamp").number().is_some(),
            "message_end" => message.get("timestamp").number().is_some(),
            _ => false,
        }
    }

    /// A fork copies lines with their times, under a header of its own.
    fn history(&self, before: History, kind: &str, line: Json) -> History {
        let time = Time::of(line.get("timestamp"));
        match before {
            History::Unread if kind == "session" && line.get("parentSession").exists() => {
                History::Undecided { forked_at: time }
            }
            History::Undecided { forked_at } | History::Copied { forked_at, .. } => {
                History::by_time(forked_at, time)
            }
            _ => History::Own,
        }
    }

    fn envelope<'a>(&self, kind: &str, line: Json<'a>) -> Envelope<'a> {
        let [id, timestamp, cwd, follows] = line.pick(["id", "timestamp", "cwd", "parentId"]);
        match kind {
            "session" => Envelope { timestamp, session: id, cwd, ..Envelope::default() },
            _ => Envelope { timestamp, id: id.key(), follows, ..Envelope::default() },
        }
    }

    fn events<'a>(&self, kind: &str, line: Json<'a>, emit: Emit<'_, 'a>) {
        match kind {
            "session" => emit(Event::Header(Header::default())),
            "message" => message::events(line.get("message"), emit),
            "message_end" => message::events_with_time(line.get("message"), emit),
            "model_change" => emit(Event::Model(line.get("modelId"))),
            "compaction" => {
                message::side_request(line, SideRequest::Compaction, emit);
                emit(Event::Compaction(Compaction::default()));
                emit(Event::aside("summary", line.get("summary")));
            }
            "branch_summary" => {
                message::side_request(line, SideRequest::Helper, emit);
                emit(Event::aside("summary of a branch", line.get("summary")));
            }
            "usage" => message::side_request(line, SideRequest::Helper, emit),
            "custom_message" => emit(Event::aside("extension", line.get("content"))),
            // The client takes a failed response out of the window before it asks again.
            "context_edit" | "auto_retry_start" => emit(Event::FailureRetried),
            "session_info" => {
                if let Some(text) = line.get("name").text() {
                    emit(Event::Title { text, is_persons: true });
                }
            }
            _ => {}
        }
    }

    fn record_type(&self, kind: &str, line: Json) -> RecordType {
        match kind {
            "message" => RecordType::new(kind, IN_LOG).refined(line.get(kind).get("role"), ROLES),
            _ if RecordType::is_among(kind, IN_STREAM) => RecordType::new(kind, IN_STREAM),
            _ => RecordType::new(kind, IN_LOG),
        }
    }

    fn tools(&self) -> &'static dyn Tools {
        &tools::TOOLS
    }

    fn resume_command(&self) -> &'static str {
        "pi --session"
    }

    fn log_at(&self, file: FilePath) -> Option<LogRef> {
        let (_time, session) = stem(file.name)?.split_once("Z_")?;
        if !is_uuid(session) {
            return None;
        }
        Some(LogRef::new(file.whole, Some(&Pi), LogRole::Main, Some(session)))
    }
}
