//! The programs whose logs are read. A client is one folder here, and one entry in [`CLIENTS`].
//!
//! It owns its file names, places, lines, tools and sidecars. The rest of the guest sees only
//! [`LogRef`]s and events, and names no client.

mod claude;
mod codex;
mod hook;
mod place;
mod record;

pub use self::hook::transcript_path_in;
pub use self::place::{
    Finder, LogRef, LogRole, SessionPlace, Sidecar, TaskLink, is_uuid, stem, that_names,
    uncompressed,
};
pub use self::record::{History, Record, RecordType};
use crate::action::Action;
use crate::api::Sighting;
use crate::event::{
    Body, Call, CallResult, CommandEnd, Envelope, Event, Expected, FileEdit, FinishedCall,
    Returned, Step, TodoChange,
};
use crate::excerpt::Quoter;
use crate::json::Json;
use crate::prelude::*;

/// In the order in which they are asked whether a line is theirs.
pub const CLIENTS: [&dyn Client; 3] = [&codex::Codex, &claude::Stream, &claude::Claude];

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

    /// Whether its files are captured output, which yields to the session's own log.
    fn is_capture(&self) -> bool {
        false
    }

    /// Whether this line shows that the client wrote the file. Another program's line must not
    /// pass, so a `type` alone is too little. `has_its_name` says that the file's name fits.
    fn recognizes(&self, kind: &str, line: Json, has_its_name: bool) -> bool;

    /// Whose history this line is, given that of the line before. It is asked until the answer is
    /// [`History::Own`].
    fn history(&self, _before: History, _kind: &str, _line: Json) -> History {
        History::Own
    }

    fn envelope<'a>(&self, kind: &str, line: Json<'a>) -> Envelope<'a>;

    fn events<'a>(&self, kind: &str, line: Json<'a>, emit: Emit<'_, 'a>);

    /// At least the texts and calls among the events, without the cost of most others.
    fn output<'a>(&self, kind: &str, line: Json<'a>, emit: Emit<'_, 'a>);

    fn record_type(&self, kind: &str, line: Json) -> RecordType;

    fn action(&self, call: &Call, quoter: Quoter) -> Action;

    /// What a step did, if it ran a command or edited files.
    fn action_of_step(&self, _step: &Step, _quoter: Quoter) -> Option<Action> {
        None
    }

    /// Reads a result closely. `text` is that of its body.
    fn returned<'t>(&self, result: &CallResult, text: &'t str, expected: Expected) -> Returned<'t>;

    /// What a result shows of the shell command that its call ran, or looked at.
    fn command_end(&self, result: &CallResult) -> CommandEnd;

    /// The same for a step.
    fn end_of_step(&self, _step: &Step) -> CommandEnd {
        CommandEnd::default()
    }

    /// What a call does to the agent's todo list, if it succeeds.
    fn todo_in_call(&self, call: &Call) -> Option<TodoChange>;

    /// The same where only the result of `tool` tells.
    fn todo_in_result(&self, _tool: &str, _result: &Body) -> Option<TodoChange> {
        None
    }

    /// The text that a call which edits files takes out and puts in.
    fn edits(&self, call: &Call) -> Vec<FileEdit>;

    /// The same for a step.
    fn edits_of_step(&self, _step: &Step) -> Vec<FileEdit> {
        Vec::new()
    }

    /// The words of the command that resumes a session, up to its id.
    fn resume_command(&self) -> &'static str;

    /// What the commands behind a result printed, as a hook is told it.
    fn outputs(&self, _result: &CallResult, text: &str) -> Vec<String> {
        vec![text.to_owned()]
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
    fn log_at(&self, _path: &str) -> Option<LogRef> {
        None
    }

    /// Whether a `.jsonl` file is one of the client's that is no agent's log.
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

    /// Whether `name` is short for the name of an agent.
    fn is_short_for(&self, _name: &str, _whole_name: &str) -> bool {
        false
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
