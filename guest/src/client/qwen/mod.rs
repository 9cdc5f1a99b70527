//! Qwen Code: Gemini's messages in Claude Code's envelope, and the stream that `-o stream-json`
//! prints.

mod layout;
mod lines;
mod stream;
mod system;
mod tools;

pub use self::stream::Stream;
use super::{
    Client, Emit, FilePath, Finder, History, LogRef, RecordType, SessionPlace, Sidecar,
    Surroundings, Tools,
};
use crate::event::Envelope;
use crate::json::Json;
use crate::notes::Gap;
use crate::prelude::*;

pub struct Qwen;

impl Client for Qwen {
    fn name(&self) -> &'static str {
        "qwen"
    }

    fn recognizes(&self, kind: &str, line: Json, _: bool) -> bool {
        let [uuid, session, message, payload] =
            line.pick(["uuid", "sessionId", "message", "systemPayload"]);
        let has_its_content = match kind {
            "user" | "assistant" | "tool_result" => message.get("parts").is_array(),
            "system" => payload.exists(),
            _ => false,
        };
        has_its_content && uuid.exists() && session.exists()
    }

    fn history(&self, _: History, _: &str, line: Json) -> History {
        History::by_mark(line.get("forkedFrom").exists())
    }

    fn envelope<'a>(&self, _: &str, line: Json<'a>) -> Envelope<'a> {
        let [timestamp, uuid, session, cwd, follows] =
            line.pick(["timestamp", "uuid", "sessionId", "cwd", "parentUuid"]);
        Envelope { timestamp, id: uuid.key(), session, cwd, follows, ..Envelope::default() }
    }

    fn events<'a>(&self, kind: &str, line: Json<'a>, emit: Emit<'_, 'a>) {
        match kind {
            "user" => lines::user(line, emit),
            "assistant" => lines::response(line, emit),
            "tool_result" => lines::results(line, emit),
            "system" => system::events(line, emit),
            _ => {}
        }
    }

    fn record_type(&self, kind: &str, line: Json) -> RecordType {
        RecordType::new(kind, "user assistant tool_result system")
            .refined(line.get("subtype"), system::KNOWN_SUBTYPES)
    }

    fn tools(&self) -> &'static dyn Tools {
        &tools::TOOLS
    }

    fn gaps(&self) -> &'static [Gap] {
        &[Gap::Approvals, Gap::CacheWrites]
    }

    fn resume_command(&self) -> &'static str {
        "qwen --resume"
    }

    fn log_at(&self, file: FilePath) -> Option<LogRef> {
        layout::log_at(file)
    }

    fn surroundings(&self, file: FilePath, finder: &mut dyn Finder) -> Option<Surroundings> {
        layout::surroundings(file, finder)
    }

    fn members(&self, session: &SessionPlace, finder: &mut dyn Finder) -> Vec<LogRef> {
        layout::members(session, finder)
    }

    fn sidecars(&self, logs: &[&LogRef], finder: &mut dyn Finder) -> Vec<Sidecar> {
        logs.iter().map(|log| layout::sidecar(&log.path, finder).unwrap_or_default()).collect()
    }
}
