//! One agent of a session.

use super::CopiedFrom;
use crate::api::LinkRule;
use crate::client::{Client, LogRef};
use crate::event::Verdict;
use crate::excerpt::Excerpt;
use crate::notes::{Gap, Note, Notes};
use crate::prelude::*;
use crate::time::{DAY_MILLIS, Time};
use crate::transcript::{CallRecord, EndNotice, Identity, JobRecord, Thread, Transcript};

/// The id of a session's own agent.
pub const MAIN: &str = "main";

/// A line that is this much later than its own file comes from a wrong clock.
const MAX_SKEW_MILLIS: u64 = DAY_MILLIS as u64;

#[derive(Clone)]
pub struct Agent {
    pub id: String,
    /// The name by which the other agents know it, where that is not its id.
    pub name: Option<String>,
    /// An index into the session's agents.
    pub parent: Option<usize>,
    pub linked_by: Option<LinkRule>,
    pub description: Option<Excerpt>,
    pub path: String,
    /// Who wrote its log, or else who names its files so.
    pub client: Option<&'static dyn Client>,
    pub log: Rc<Transcript>,
    pub copied_from: Rc<CopiedFrom>,
    pub thread_index: usize,
    /// Indexes into the log's calls.
    pub call_indexes: Vec<usize>,
    pub modified: Time,
    pub last_line: u64,
    /// What its parent was last told of its end, unless it has written since.
    pub end_notice: Option<EndNotice>,
    pub background_work: Option<BackgroundWork>,
    /// The client has written that the process which ran it has ended.
    pub has_exited: bool,
    pub unlogged_subagents: Vec<UnloggedSubagent>,
    /// The client's own helper: its cost counts, but nobody supervises it.
    pub is_helper: bool,
    /// The agent went on in another log, which has an entry of its own with the same id.
    pub is_superseded: bool,
}

/// A subagent that was launched, has not ended, and has no log yet.
#[derive(Clone)]
pub struct UnloggedSubagent {
    pub id: String,
    /// `id` is its name. No notice may ever come of such a one.
    pub is_known_only_by_name: bool,
    pub description: Option<Excerpt>,
    pub launched_at: Time,
}

/// Something that will wake an agent whose turn is over.
#[derive(Clone)]
pub struct BackgroundWork {
    pub awaited: Awaited,
    pub since: Time,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Awaited {
    Command(Excerpt),
    Workflow,
    Report,
}

impl Agent {
    pub fn thread(&self) -> &Thread {
        &self.log.threads[self.thread_index]
    }

    /// Whether the log is its own, and not one that its lines are mixed into.
    pub fn has_own_log(&self) -> bool {
        self.thread_index == 0
    }

    /// What its log says of whose it is, unless that is another's.
    pub fn own_identity(&self) -> Option<&Identity> {
        if self.has_own_log() { Some(&self.log.identity) } else { None }
    }

    /// Whether `name` is its id, its name, or short for its name.
    pub fn answers_to(&self, name: &str) -> bool {
        let is_short = |whole| self.client.and_then(|it| it.short_name(whole)) == Some(name);
        self.id == name || self.name.as_deref().is_some_and(|own| own == name || is_short(own))
    }

    /// The id under which the client notes the process that writes the agent's log.
    pub fn process_id(&self) -> Option<String> {
        let log = LogRef::at(&self.path);
        match log.session {
            Some((session, _)) => Some(session),
            None if log.is_below_main() => self.log.identity.session().map(str::to_owned),
            None => log.id,
        }
    }

    /// The jobs that its own calls started.
    pub fn jobs(&self) -> impl Iterator<Item = &JobRecord> {
        let is_own = |job: &&JobRecord| self.call_indexes.binary_search(&job.call).is_ok();
        self.log.calls.jobs.all.iter().filter(is_own)
    }

    /// Its calls in order, without those that a fork inherited.
    pub fn calls(&self) -> impl DoubleEndedIterator<Item = &CallRecord> + ExactSizeIterator {
        self.call_indexes.iter().map(|index| &self.log.calls.all[*index])
    }

    /// The calls that it is waiting for, oldest first. An agent that has ended waits for none.
    pub fn open_calls(&self) -> impl Iterator<Item = &CallRecord> {
        let has_ended = self.verdict().is_some() || self.is_superseded || self.has_exited;
        let open = self.thread().activity.open_calls.iter().filter(move |_| !has_ended);
        open.map(|index| &self.log.calls.all[*index])
    }

    /// How its parent was told that it ended, where that says more than its own log.
    pub fn verdict(&self) -> Option<Verdict> {
        Some(self.end_notice?.verdict).filter(|verdict| *verdict != Verdict::Reported)
    }

    /// How long ago it made the call.
    pub fn age_of(&self, call: &CallRecord, now: Time) -> u64 {
        now.millis_since(call.time.unwrap_or(self.modified))
    }

    pub fn note_if_client_has(&self, gap: Gap, notes: &mut Notes) {
        if let Some(client) = self.client.filter(|client| client.gaps().contains(&gap)) {
            notes.add(Note::NotLogged { client: client.name().into(), gap });
        }
    }

    /// Whether it is one that a supervisor would list.
    pub fn is_supervised(&self) -> bool {
        !self.is_helper && !self.is_superseded
    }

    /// When it last wrote: by its lines, or by its file where the line that matters has no time.
    pub fn last_active(&self) -> Time {
        let activity = &self.thread().activity;
        let is_untimed = activity.line > 0 && activity.time.is_none();
        match self.thread().last_time {
            Some(time) if !is_untimed && time.millis_since(self.modified) < MAX_SKEW_MILLIS => time,
            _ => self.modified,
        }
    }
}

/// The id of an agent within another's log. One that has none is named after its first line.
pub fn inline_id(log: &Transcript, thread: usize, session: &str) -> String {
    let thread = &log.threads[thread];
    let announced = thread.launched_by.and_then(|call| log.calls.launched.get(&call));
    match thread.id.as_ref().or(announced) {
        Some(id) => id.clone(),
        None => format!("{session}@{}", thread.first_line),
    }
}
