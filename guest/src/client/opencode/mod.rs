//! OpenCode 1 and 2: the sessions in their database, and what `run --format json` prints.
//!
//! A session is read as a log that has one line for each message. [`database`] makes those logs.

pub mod database;
mod message;
mod parts;
mod stream;
mod tables;
mod tools;

pub use self::stream::Stream;
use super::{
    Client, Emit, FilePath, Finder, History, LogRef, LogRole, RecordType, SessionPlace, Tools,
};
use crate::event::Envelope;
use crate::json::Json;
use crate::notes::Gap;
use crate::path;
use crate::prelude::*;

/// The type of a line is this and the type of its message.
const TYPE_PREFIX: &str = "opencode/";

pub struct OpenCode;

impl Client for OpenCode {
    fn name(&self) -> &'static str {
        "opencode"
    }

    fn recognizes(&self, kind: &str, _: Json, has_its_name: bool) -> bool {
        has_its_name && kind.starts_with(TYPE_PREFIX)
    }

    fn history(&self, _: History, _: &str, line: Json) -> History {
        History::by_mark(line.get("is_copied").is_true())
    }

    fn envelope<'a>(&self, _: &str, line: Json<'a>) -> Envelope<'a> {
        let [timestamp, id, session] = line.pick(["timestamp", "id", "session"]);
        let [session, cwd] = session.pick(["id", "directory"]);
        Envelope { timestamp, id: id.key(), session, cwd, ..Envelope::default() }
    }

    fn events<'a>(&self, kind: &str, line: Json<'a>, emit: Emit<'_, 'a>) {
        message::events(kind.trim_start_matches(TYPE_PREFIX), line, emit);
    }

    fn record_type(&self, kind: &str, _: Json) -> RecordType {
        RecordType::new(kind.trim_start_matches(TYPE_PREFIX), message::KNOWN_TYPES)
    }

    fn tools(&self) -> &'static dyn Tools {
        &tools::TOOLS
    }

    fn gaps(&self) -> &'static [Gap] {
        &[Gap::Approvals, Gap::OwnRequests]
    }

    fn resume_command(&self) -> &'static str {
        "opencode --session"
    }

    fn is_session_id(&self, id: &str) -> bool {
        database::is_session_id(id)
    }

    /// Only its first line tells whether a session is a subagent.
    fn log_at(&self, file: FilePath) -> Option<LogRef> {
        if !database::is_session_id(file.name) {
            return None;
        }
        let path = path::join(database::that_holds(file.whole)?, file.name);
        Some(LogRef::new(&path, Some(&OpenCode), LogRole::Unknown, Some(file.name)))
    }

    fn is_log_with_other_ending(&self, _: FilePath) -> bool {
        true
    }

    fn members(&self, session: &SessionPlace, finder: &mut dyn Finder) -> Vec<LogRef> {
        let mut members = Vec::new();
        let mut seen = Set::from_iter([session.id.to_owned()]);
        let mut parents = vec![session.id.to_owned()];
        while let Some(parent) = parents.pop() {
            let folder = database::folder_of_children(session.folder, &parent);
            for child in finder.logs_under(&folder, &|_| false) {
                if let Some(id) = child.id.clone().filter(|id| seen.insert(id.clone())) {
                    parents.push(id);
                    members.push(child);
                }
            }
        }
        members
    }
}
