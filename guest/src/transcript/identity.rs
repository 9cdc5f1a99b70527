//! What a log says about whose it is.

use crate::action::description_of;
use crate::event::{Envelope, Header};
use crate::excerpt::Excerpt;
use crate::prelude::*;

/// More would be a concatenation of logs, and no history.
const MAX_SESSIONS: usize = 16;

#[derive(Default)]
pub struct Identity {
    /// The first is the log's own. More come from history that was copied.
    pub sessions: Vec<String>,
    /// The agent that launched this log's own, where the log names it.
    pub parent: Option<String>,
    pub forked_from: Option<String>,
    pub description: Option<Excerpt>,
    /// The first working folder.
    pub cwd: Option<String>,
    /// Records with a lower ordinal are inherited.
    pub first_own_ordinal: u64,
    has_header: bool,
}

impl Identity {
    pub fn session(&self) -> Option<&str> {
        self.sessions.first().map(String::as_str)
    }

    pub(super) fn note(&mut self, envelope: &Envelope) {
        let is_as_before = self.sessions.last().is_some_and(|id| envelope.session.is_spelled(id));
        if !is_as_before
            && self.sessions.len() < MAX_SESSIONS
            && let Some(session) = envelope.session.string()
            && !self.sessions.contains(&session)
        {
            self.sessions.push(session);
        }
        if self.cwd.is_none() {
            self.cwd = envelope.cwd.string();
        }
    }

    /// Only the first header counts: a fork repeats its parent's after its own.
    pub(super) fn apply(&mut self, header: &Header) {
        if self.has_header {
            return;
        }
        self.has_header = true;
        self.parent = header.parent.string();
        self.forked_from = header.forked_from.string();
        self.description = description_of(header.description);
        self.first_own_ordinal = header.first_own_ordinal;
    }

    pub(super) fn has_inherited(&self, envelope: &Envelope) -> bool {
        envelope.is_inherited
            || envelope.ordinal.is_some_and(|ordinal| ordinal < self.first_own_ordinal)
    }
}
