//! What a log says about whose it is.

use crate::action::description_of;
use crate::event::{Envelope, Header};
use crate::excerpt::{Excerpt, Quoter};
use crate::prelude::*;

/// More would be a concatenation of logs, and no history.
const MAX_SESSIONS: usize = 16;

#[derive(Clone, Default)]
pub struct Identity {
    /// The first is the log's own. More come from history that was copied.
    pub sessions: Vec<String>,
    /// The agent that launched this log's own, where the log names it.
    pub parent: Option<String>,
    /// The log that this one starts with a copy of, unless it marks where that copy ends.
    pub copied_from: Option<String>,
    /// The name by which the other agents know it.
    pub name: Option<String>,
    pub is_helper: bool,
    pub description: Option<Excerpt>,
    /// The first working folder.
    pub cwd: Option<String>,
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
            self.name = self.name.take().or_else(|| envelope.author_name.clone());
        }
    }

    /// Only the first header counts: a fork repeats its parent's after its own.
    pub(super) fn apply(&mut self, header: &Header, quoter: Quoter) {
        if self.has_header {
            return;
        }
        self.has_header = true;
        self.parent = header.parent.string();
        self.copied_from = header.copied_from.string();
        self.name = header.name.string();
        self.is_helper = header.is_helper;
        self.description = description_of(header.description, quoter);
    }

    /// Lines of bookkeeping name only the session. The first with a folder tells the rest.
    pub(super) fn is_known(&self) -> bool {
        !self.sessions.is_empty() && (self.has_header || self.cwd.is_some())
    }
}
