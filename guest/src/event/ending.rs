//! How a turn ends, and what an agent is told of the end of others.

use crate::key::Key;
use crate::prelude::*;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    Finished,
    /// The client closed the turn, however it went.
    Closed,
    /// Its answer is a plan, which a person has to approve.
    PlanProposed,
    Interrupted,
    TurnLimit,
    UsageLimit,
    Failed,
}

impl Ending {
    pub fn is_failure(self) -> bool {
        matches!(self, Self::UsageLimit | Self::Failed)
    }
}

/// An agent is told that a subagent or a job has ended.
#[derive(Debug)]
pub struct Notice {
    /// The id or the name of what has ended.
    pub about: String,
    pub verdict: Verdict,
    /// The client's own sentence on how it went.
    pub summary: String,
    /// A notice may be written when it is queued, and again when it is delivered.
    pub is_queued: bool,
    /// The same for both of those.
    pub key: Key,
}

impl Notice {
    /// One that is written once, and has no summary.
    pub fn new(about: String, verdict: Verdict) -> Self {
        Self { about, verdict, summary: String::new(), is_queued: false, key: Key::default() }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    Completed,
    Failed,
    Stopped,
    /// It was cut off at its limit of turns.
    TurnLimit,
    /// Its turn is over, and its own background work will wake it.
    Parked,
    /// Its parent is done with it. That stops an agent at work, and leaves a finished one finished.
    Dismissed,
    /// Its report has arrived. That may be long after it was sent, so the agent's own log, if there
    /// is one, says how it stands.
    Reported,
}
