//! What the agents of a log were told of the end of others.

use super::At;
use crate::event::{Event, Notice, Verdict};
use crate::key::Key;
use crate::prelude::*;
use crate::time::Time;

/// What a parent was told of an agent's end, and where in the parent's log.
#[derive(Clone, Copy)]
pub struct EndNotice {
    pub verdict: Verdict,
    pub line: u64,
    pub time: Option<Time>,
}

impl EndNotice {
    /// Later notices sort last.
    pub fn order(&self) -> (Option<Time>, u64) {
        (self.time, self.line)
    }
}

#[derive(Default)]
pub struct Notices {
    /// The last notice about each agent or job, by its id or name.
    pub by_subject: Map<String, EndNotice>,
    /// When each notice was queued that the agent has yet to get, by what it is about.
    pub undelivered: Map<String, Option<Time>>,
    /// How many times each notice is in the queue.
    queued: Map<Key, u32>,
}

impl Notices {
    pub(super) fn apply(&mut self, at: At, event: &Event) {
        match event {
            Event::Notice(notice) => self.add(at, notice),
            // Clearing it would take time for all that it has ever held.
            Event::QueueEmptied | Event::Exit => self.undelivered = Map::default(),
            _ => {}
        }
    }

    fn add(&mut self, at: At, notice: &Notice) {
        self.undelivered.remove(&notice.about);
        if notice.is_queued {
            self.undelivered.insert(notice.about.clone(), at.time);
            *self.queued.entry(notice.key).or_default() += 1;
        } else if let Some(count @ 1..) = self.queued.get_mut(&notice.key) {
            // The agent ended when the notice was queued, which may be long before its delivery.
            *count -= 1;
            return;
        }
        let told = EndNotice { verdict: notice.verdict, line: at.place.line, time: at.time };
        self.by_subject.insert(notice.about.clone(), told);
    }
}
