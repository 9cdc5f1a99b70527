//! What is remembered of one call: what it asked, what came back, and what else the log says of it.

use super::At;
use crate::action::{Action, CallRole, Changes, Progress};
use crate::api::CallStatus;
use crate::event::Launched;
use crate::excerpt::{self, Excerpt};
use crate::key::Key;
use crate::log::Place;
use crate::prelude::*;
use crate::time::Time;

pub(super) const ERROR_CHARS: usize = 240;

pub struct CallRecord {
    /// Its id, or a stand-in that differs for each call that shares the id.
    pub key: Key,
    /// The same for copies of this call in other logs, and for no other call that was given its id.
    pub copy_key: Key,
    pub(super) response: Option<Key>,
    /// The call before it with the same id.
    pub(super) earlier_with_id: Option<u32>,
    pub tool: Rc<str>,
    pub summary: Excerpt,
    /// Equal for calls that ask for the same thing.
    pub identity: Key,
    pub role: CallRole,
    /// Its exit status is an answer, as that of `grep` is.
    pub is_probe: bool,
    /// It runs a shell command, so a process shows whether it has started.
    pub is_command: bool,
    /// It cannot start until a person allows it.
    pub asks_permission: bool,
    /// The log says that it has started, so it awaits no approval.
    pub has_started: bool,
    /// The log says that a person is being asked whether it may run.
    pub awaits_approval: bool,
    /// The job that it looks at, as an index into the log's jobs. What it sees there belongs to
    /// the call that started the job.
    pub polled_job: Option<u32>,
    /// What its input says that it changes. Each kind of change yields to a step of that kind.
    pub(super) expected_changes: Option<Box<Changes>>,
    pub thread: usize,
    pub place: Place,
    /// Which block of its line it is, from 0.
    pub part: u32,
    pub time: Option<Time>,
    /// How many prompts its agent had got.
    pub prompts_before: u32,
    pub is_inherited: bool,
    pub outcome: Option<Outcome>,
    pub(super) findings: Option<Box<Findings>>,
}

/// A call's own result.
pub struct Outcome {
    pub(super) status: CallStatus,
    pub line: u64,
    pub part: u32,
    pub time: Option<Time>,
    pub(super) fingerprint: Key,
    /// The gist of the text, if the call failed.
    pub(super) error: Excerpt,
    pub launched: Option<Box<Launched>>,
}

/// What steps, polls and notices say of the work that a call set off, before its result or after.
#[derive(Default)]
pub(super) struct Findings {
    /// The gist of the first failure, and the line that has all of it.
    failure: Option<(Excerpt, u64)>,
    pub was_declined: bool,
    pub changes: Changes,
    /// Where the steps are that edited files.
    pub editing_steps: Vec<Place>,
    /// The sum of the fingerprints of its outputs, whose order may differ from run to run.
    pub outputs: u64,
    pub running_jobs: u32,
    /// Its output went to a file, so nothing tells whether two runs gave the same.
    pub output_is_unseen: bool,
    /// When it was last seen at work.
    pub last_seen: Option<Time>,
}

impl CallRecord {
    /// Whether a call with the same id is this one written again.
    pub(super) fn is_repeated_by(&self, at: At, response: Option<Key>, action: &Action) -> bool {
        if self.identity != action.identity {
            return false;
        }
        match (self.response, response) {
            (Some(own), Some(other)) => own == other,
            _ => self.outcome.is_none() || at.is_inherited,
        }
    }

    pub(super) fn findings(&mut self) -> &mut Findings {
        self.findings.get_or_insert_default()
    }

    /// Notes that some of its work failed, and returns whether that is the first to.
    pub(super) fn note_failure(&mut self, at: At, text: &str) -> bool {
        let findings = self.findings();
        let is_first = findings.failure.is_none();
        findings.failure.get_or_insert_with(|| (at.quoter.ends(text, ERROR_CHARS), at.place.line));
        is_first
    }

    /// A command has failed, or a step says what it did, so its text no longer counts.
    pub(super) fn forget_expected_shell_changes(&mut self) {
        if let Some(expected) = &mut self.expected_changes {
            expected.forget_shell();
        }
    }

    /// Whether it asks a person, or cannot start until one allows it.
    pub fn awaits_person(&self) -> bool {
        self.awaits_approval || self.role.awaits_person()
    }

    pub fn status(&self) -> CallStatus {
        let Some(outcome) = &self.outcome else { return CallStatus::Pending };
        match (outcome.status, &self.findings) {
            (CallStatus::Ok | CallStatus::Error, Some(findings)) if findings.failure.is_some() => {
                CallStatus::Error
            }
            (CallStatus::Ok | CallStatus::Error, Some(findings)) if findings.was_declined => {
                CallStatus::Denied
            }
            (status, _) => status,
        }
    }

    /// The gist of why it failed, and the line that has all of it.
    pub fn failure(&self) -> Option<(&Excerpt, u64)> {
        let outcome = self.outcome.as_ref().filter(|_| self.status() == CallStatus::Error)?;
        match self.findings.as_ref().and_then(|findings| findings.failure.as_ref()) {
            Some((error, line)) if outcome.status != CallStatus::Error => Some((error, *line)),
            _ => Some((&outcome.error, outcome.line)),
        }
    }

    /// Equal for results that differ only in what differs on every run.
    pub fn fingerprint(&self) -> Option<Key> {
        let outputs = self.findings.as_ref().map_or(0, |findings| findings.outputs);
        Some(self.outcome.as_ref()?.fingerprint.and(outputs).and(self.status() as u64))
    }

    /// Whether it has run, and the log shows all that came of it.
    pub fn has_whole_result(&self) -> bool {
        let is_unseen = self.findings.as_ref().is_some_and(|findings| findings.output_is_unseen);
        matches!(self.status(), CallStatus::Ok | CallStatus::Error) && !self.runs_on() && !is_unseen
    }

    /// Whether it has returned, and a job of it that the agent has to poll was not seen to end.
    pub fn runs_on(&self) -> bool {
        self.findings.as_ref().is_some_and(|it| it.running_jobs > 0 && !it.output_is_unseen)
    }

    /// Whether a job of it was not seen to end, whether or not the agent has to poll it.
    pub(super) fn has_running_job(&self) -> bool {
        self.findings.as_ref().is_some_and(|findings| findings.running_jobs > 0)
    }

    pub fn editing_steps(&self) -> &[Place] {
        self.findings.as_ref().map_or(&[], |findings| &findings.editing_steps)
    }

    /// Wall time from the call to its result, or to the last news of a job that the agent polls.
    pub fn millis(&self) -> Option<u64> {
        let last_seen = self.findings.as_ref().and_then(|findings| findings.last_seen);
        Some(self.outcome.as_ref()?.time.max(last_seen)?.millis_since(self.time?))
    }

    /// The files that it changed, each with whether that is certain.
    pub fn changed_files(&self) -> impl Iterator<Item = (&str, bool)> {
        self.changes().flat_map(Changes::files)
    }

    pub fn progress(&self) -> Progress {
        self.changes().map(Changes::progress).max().unwrap_or_default()
    }

    /// A step that succeeded counts even in a script that went on to fail.
    fn changes(&self) -> impl Iterator<Item = &Changes> {
        let has_returned = self.outcome.as_ref().is_some_and(|it| it.status == CallStatus::Ok);
        let expected = self.expected_changes.as_deref().filter(|_| has_returned);
        expected.into_iter().chain(self.findings.as_ref().map(|findings| &findings.changes))
    }

    /// The tool and the gist of its input.
    pub fn label(&self) -> Excerpt {
        excerpt::composed(format!("{} {}", self.tool, self.summary).trim_end())
    }
}
