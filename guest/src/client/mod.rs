//! The programs whose logs are read. A client is one folder here, and one entry in [`CLIENTS`].
//!
//! It owns its file names, places, lines, tools and sidecars. The rest of the guest sees only
//! [`LogRef`]s and events, and names no client.

mod claude;
mod codex;
mod copilot;
mod gemini;
mod hook;
mod opencode;
mod pi;
mod place;
mod qwen;
mod record;
mod shell_report;
mod task_notification;
mod tools;
mod usual_tools;

use alloc::collections::BTreeSet;

pub use self::hook::transcript_path_in;
pub use self::opencode::database;
pub use self::place::{
    FilePath, Finder, LogRef, LogRole, SessionPlace, Sidecar, Surroundings, TaskLink, is_uuid,
    stem, that_names, uncompressed,
};
pub use self::record::{History, Record, RecordType, Told};
pub use self::tools::Tools;
use crate::api::Sighting;
use crate::event::{Envelope, Event, FinishedCall};
use crate::json::Json;
use crate::notes::Gap;
use crate::prelude::*;

/// In the order in which they are asked whether a line or the name of a file is theirs.
pub const CLIENTS: [&dyn Client; 12] = [
    &codex::Codex,
    &claude::Stream,
    // These two keep some logs under names that Claude Code gives too, in folders of their own.
    &gemini::Gemini,
    &qwen::Qwen,
    &claude::Claude,
    &copilot::Copilot,
    &pi::Pi,
    &opencode::OpenCode,
    &codex::Stream,
    &gemini::Stream,
    &qwen::Stream,
    &opencode::Stream,
];

/// The names of all clients, each once and in alphabetical order.
pub fn names() -> BTreeSet<&'static str> {
    CLIENTS.iter().map(|client| client.name()).collect()
}

/// Makes lines of JSON from the whole text of a file. `None` if that is cut short or damaged.
pub type Reshape = fn(&[u8]) -> Option<Vec<u8>>;

pub type Emit<'e, 'a> = &'e mut dyn FnMut(Event<'a>);

/// What a running client says that it is doing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum ClientStatus {
    #[default]
    Unknown,
    /// No turn of the session's own agent is under way.
    Idle,
    AsksApproval,
    AsksQuestion,
}

/// One client's logs, or the output that it prints when it runs headless.
///
/// A method on a line reads that line by itself: what spans lines is the transcript's business.
/// `kind` is the line's top-level `type`.
pub trait Client {
    /// As the `source` of a session spells it.
    fn name(&self) -> &'static str;

    /// Whether a file of its lines that has no client's name is captured output, or a copy. Those
    /// yield to the session's own log.
    fn is_capture(&self) -> bool {
        false
    }

    /// Whether this line shows that the client wrote the file. Another program's line must not
    /// pass, so a `type` alone is too little. `has_its_name` says that the file's name fits.
    fn recognizes(&self, kind: &str, line: Json, has_its_name: bool) -> bool;

    /// How to read a file that begins with `start`, if its lines cannot be read one by one.
    fn reshaping(&self, _start: &[u8]) -> Option<Reshape> {
        None
    }

    /// Whose history this line is, given that of the line before. It is asked until the answer is
    /// [`History::Own`].
    fn history(&self, _before: History, _kind: &str, _line: Json) -> History {
        History::Own
    }

    fn envelope<'a>(&self, kind: &str, line: Json<'a>) -> Envelope<'a>;

    fn events<'a>(&self, kind: &str, line: Json<'a>, emit: Emit<'_, 'a>);

    /// The same without what earlier lines have told, in a log that is [`History::Revised`].
    fn new_events<'a>(&self, _told: Told, kind: &str, line: Json<'a>, emit: Emit<'_, 'a>) {
        self.events(kind, line, emit);
    }

    /// At least the texts and calls among the events, perhaps without the cost of the others.
    fn output<'a>(&self, kind: &str, line: Json<'a>, emit: Emit<'_, 'a>) {
        self.events(kind, line, emit);
    }

    fn record_type(&self, kind: &str, line: Json) -> RecordType;

    fn tools(&self) -> &'static dyn Tools;

    /// What its lines leave out, where an answer would otherwise look whole.
    fn gaps(&self) -> &'static [Gap] {
        &[]
    }

    /// Whether its subagents never have logs of their own, so that each one's lines within the
    /// session's log have to serve as that.
    fn keeps_agents_in_one_log(&self) -> bool {
        false
    }

    /// The words of the command that resumes a session, up to its id.
    fn resume_command(&self) -> &'static str;

    /// Whether the client could find a session by this id. Such an id is safe in any shell.
    fn is_session_id(&self, id: &str) -> bool {
        is_uuid(id)
    }

    /// Reads what the client gives a hook after a call. `None` for any other payload.
    fn finished_call<'a>(&self, _payload: Json<'a>) -> Option<FinishedCall<'a>> {
        None
    }

    /// Reads the words in the client's record of its process. `None` if it keeps no such record.
    fn status(&self, _sighting: &Sighting) -> Option<ClientStatus> {
        None
    }

    /// Whether a subagent with this first prompt is a helper of the client itself.
    fn is_helper_prompt(&self, _prompt: &str) -> bool {
        false
    }

    /// What the name and place of a file say, if the client names its files so.
    fn log_at(&self, _file: FilePath) -> Option<LogRef> {
        None
    }

    /// Whether a file that it has named is a log, although its name does not end in `.jsonl`.
    fn is_log_with_other_ending(&self, _file: FilePath) -> bool {
        false
    }

    /// The start of the session's id, for a log whose name has no more of it.
    fn start_of_id<'a>(&self, _file: FilePath<'a>) -> Option<&'a str> {
        None
    }

    /// What a file nearby says of one of its logs, and the log's own lines do not.
    fn surroundings(&self, _file: FilePath, _finder: &mut dyn Finder) -> Option<Surroundings> {
        None
    }

    /// Whether a `.jsonl` file that no client names as a log is one of this client's other files.
    fn is_bookkeeping(&self, _path: &str) -> bool {
        false
    }

    /// The name of a session's own log within its folder, where the id alone tells that.
    fn main_log_name(&self, _session: &str) -> Option<String> {
        None
    }

    /// Reads a path that the client hands to a parent in place of its subagent's log.
    fn task_link(&self, _path: &str) -> Option<TaskLink> {
        None
    }

    /// The part of an agent's name by which others may call it.
    fn short_name<'n>(&self, _whole_name: &'n str) -> Option<&'n str> {
        None
    }

    /// The logs with the id of `log`, in the places where the client may go on with one. It is
    /// asked at each poll, so it must not walk the roots.
    fn logs_with_same_id(&self, log: &LogRef, finder: &mut dyn Finder) -> Vec<LogRef> {
        place::with_same_id_beside(log, finder)
    }

    /// The logs of a session's subagents and helpers, at any depth.
    fn members(&self, _session: &SessionPlace, _finder: &mut dyn Finder) -> Vec<LogRef> {
        Vec::new()
    }

    /// What the client keeps about each of these agents beside its log.
    fn sidecars(&self, logs: &[&LogRef], _finder: &mut dyn Finder) -> Vec<Sidecar> {
        vec![Sidecar::default(); logs.len()]
    }
}

#[cfg(test)]
mod tests;
