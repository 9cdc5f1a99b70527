//! A line together with the client that reads it.

use super::{Client, Emit};
use crate::event::{Author, Call, Envelope, Event};
use crate::json::Json;
use crate::key::Key;
use crate::prelude::*;
use crate::time::Time;

pub struct Record<'a> {
    pub client: &'static dyn Client,
    /// It is part of the history that its log starts with a copy of. It is in the agent's window,
    /// but is nothing that the agent said or did.
    pub is_copied: bool,
    kind: Cow<'a, str>,
    line: Json<'a>,
    told: Option<Told>,
}

/// Where a line stands, in a log that may start with a copy of another's history.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum History {
    /// No line was read yet.
    #[default]
    Unread,
    /// The log is a fork, and no line has shown yet whether it copied anything.
    Undecided { forked_at: Option<Time> },
    /// The copy ends where the client's count of lines reaches this.
    CopiedUntil { ordinal: u64, is_copied: bool },
    /// Nothing marks the end of the copy.
    Copied { forked_at: Option<Time>, written_at: Option<Time>, turn_is_open: bool },
    /// This line and all that follow are the agent's own.
    Own,
    /// The client writes a response again whenever it changes, so no line can be read by itself.
    Revised {
        /// The last response, and what was told of it before this line and with this line.
        response: Option<Key>,
        before: Told,
        after: Told,
        /// When the summary was written whose kept messages are now being copied.
        copying_since: Option<Time>,
        is_copied: bool,
    },
}

/// What the lines so far have told of a response that is written more than once.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Told {
    pub has_words: bool,
    pub calls: u32,
    /// A bit for each of the first calls that has its result.
    pub results: u64,
    /// In this log a call is written only once it has ended.
    pub hides_running_calls: bool,
}

impl History {
    pub fn is_copied(self) -> bool {
        match self {
            Self::CopiedUntil { is_copied, .. } | Self::Revised { is_copied, .. } => is_copied,
            Self::Copied { .. } => true,
            Self::Unread | Self::Undecided { .. } | Self::Own => false,
        }
    }

    /// For a line of a log that marks each of its copied lines.
    pub(super) fn by_mark(is_marked: bool) -> Self {
        match is_marked {
            true => Self::Copied { forked_at: None, written_at: None, turn_is_open: false },
            false => Self::Own,
        }
    }

    /// For a line of a log whose copied lines keep their times, which lie before `forked_at`.
    pub(super) fn by_time(forked_at: Option<Time>, written_at: Option<Time>) -> Self {
        match written_at.is_some() && written_at < forked_at {
            true => Self::Copied { forked_at, written_at, turn_is_open: false },
            false => Self::Own,
        }
    }
}

impl<'a> Record<'a> {
    pub fn new(
        client: &'static dyn Client,
        kind: Cow<'a, str>,
        line: Json<'a>,
        history: History,
    ) -> Self {
        let told = if let History::Revised { before, .. } = history { Some(before) } else { None };
        Self { client, is_copied: history.is_copied(), kind, line, told }
    }

    /// Its top-level `type`, which may be empty.
    pub fn kind(&self) -> &str {
        &self.kind
    }

    pub fn envelope(&self) -> Envelope<'a> {
        self.client.envelope(&self.kind, self.line)
    }

    pub fn events(&self, emit: Emit<'_, 'a>) {
        match self.told {
            Some(told) => self.client.new_events(told, &self.kind, self.line, emit),
            None => self.client.events(&self.kind, self.line, emit),
        }
    }

    /// As [`events`](Self::events), each with the number of blocks before it in the line.
    pub fn numbered_events(&self, mut visit: impl FnMut(u32, Event<'a>)) {
        let mut next_part = 0;
        self.events(&mut |event| {
            let part = next_part;
            next_part += u32::from(event.is_part());
            visit(part, event);
        });
    }

    /// The model's texts and calls, and perhaps other events.
    pub fn output(&self, emit: Emit<'_, 'a>) {
        match self.told {
            Some(_) => self.events(emit),
            None => self.client.output(&self.kind, self.line, emit),
        }
    }

    /// The key of the id of the subagent that wrote it, where that has no other log than this.
    pub fn subagent_apart(&self) -> Option<Key> {
        if !self.client.keeps_agents_in_one_log() {
            return None;
        }
        if let Author::Agent(id) = self.envelope().author { Some(id.key()) } else { None }
    }

    /// Calls `visit` with the call that is this block of the line.
    pub fn with_call(&self, wanted_part: u32, mut visit: impl FnMut(&Call)) {
        self.numbered_events(|part, event| match event {
            Event::Call(call) if part == wanted_part => visit(&call),
            _ => {}
        });
    }

    pub fn record_type(&self) -> RecordType {
        self.client.record_type(&self.kind, self.line)
    }
}

/// The type of a record, for `doctor`. A list of known names is one string, with spaces between.
pub struct RecordType {
    /// With its subtypes, where the client has those: `system/api_error`.
    pub name: String,
    pub is_known: bool,
}

impl RecordType {
    pub(super) fn new(name: &str, known: &str) -> Self {
        Self { name: name.to_owned(), is_known: Self::is_among(name, known) }
    }

    /// With one more level of its name, if `subtype` is there.
    pub(super) fn refined(self, subtype: Json, known: &str) -> Self {
        let Some(subtype) = subtype.string() else { return self };
        let is_known = self.is_known && Self::is_among(&subtype, known);
        Self { name: format!("{}/{subtype}", self.name), is_known }
    }

    pub(super) fn is_among(name: &str, known: &str) -> bool {
        known.split(' ').any(|known| known == name)
    }
}
