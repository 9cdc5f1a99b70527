//! One agent of a session.

use crate::prelude::*;
use crate::time::Time;
use crate::transcript::{CallRecord, Thread, Told, Transcript};

/// The id of a session's own agent.
pub const MAIN: &str = "main";

#[derive(Clone)]
pub struct Agent {
    pub id: String,
    /// An index into the session's agents.
    pub parent: Option<usize>,
    pub description: Option<String>,
    pub path: String,
    pub log: Rc<Transcript>,
    pub thread_index: usize,
    /// Indexes into the log's calls.
    pub call_indexes: Vec<usize>,
    pub modified: Time,
    pub last_line: u64,
    /// What its parent was last told of its end, unless it has written since.
    pub told: Option<Told>,
    /// The client's own helper: its cost counts, but nobody supervises it.
    pub is_internal: bool,
    /// The agent went on in another log, which has an entry of its own with the same id.
    pub is_superseded: bool,
}

impl Agent {
    pub fn thread(&self) -> &Thread {
        &self.log.threads[self.thread_index]
    }

    /// Its calls in order, without those that a fork inherited.
    pub fn calls(&self) -> impl DoubleEndedIterator<Item = &CallRecord> + ExactSizeIterator {
        self.call_indexes.iter().map(|index| &self.log.calls.all[*index])
    }

    /// Whether it is one that a supervisor would list.
    pub fn is_supervised(&self) -> bool {
        !self.is_internal && !self.is_superseded
    }

    /// When it last wrote: by its lines, or by its file where the line that matters has no time.
    pub fn last_active(&self) -> Time {
        /// A line that is this much later than its own file comes from a wrong clock.
        const SKEW_MILLIS: u64 = 24 * 3600 * 1000;
        let activity = &self.thread().activity;
        let is_usable = |time: &Time| {
            (activity.line == 0 || activity.time.is_some())
                && time.millis_since(self.modified) < SKEW_MILLIS
        };
        self.thread().last_time.filter(is_usable).unwrap_or(self.modified)
    }
}

/// The id of an agent within another's log. One that has none is named after its first line.
pub fn inline_id(log: &Transcript, thread: usize, session: &str) -> String {
    let thread = &log.threads[thread];
    let announced = thread.launched_by.and_then(|call| log.calls.launched.get(&call));
    thread
        .id
        .as_ref()
        .or(announced)
        .cloned()
        .unwrap_or_else(|| format!("{session}@{}", thread.first_line))
}
