//! What the agents of a log were told of the end of others.

use super::At;
use crate::event::{Notice, Verdict};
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
    /// The last notice about each agent, by its id.
    pub by_agent: Map<String, EndNotice>,
    /// How many times each notice is in the queue.
    queued: Map<Key, u32>,
}

impl Notices {
    pub(super) fn apply(&mut self, at: At, notice: &Notice) {
        if notice.is_queued {
            *self.queued.entry(notice.key).or_default() += 1;
        } else if let Some(count @ 1..) = self.queued.get_mut(&notice.key) {
            // The delivery may come long after the queueing, and the agent ended at the earlier time.
            *count -= 1;
            return;
        }
        let told = EndNotice { verdict: notice.verdict, line: at.place.line, time: at.time };
        self.by_agent.insert(notice.agent.clone(), told);
    }
}
