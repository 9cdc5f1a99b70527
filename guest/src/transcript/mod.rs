//! One log's events, folded into what the reports need. This is all that is remembered of a log.

mod activity;
mod blocks;
mod calls;
mod lanes;
mod ledger;
mod likeness;

pub use activity::{Activity, Last, Told};
pub use blocks::{Block, Blocks, Category};
pub use calls::{CallRecord, Calls};
pub use ledger::{Ledger, Measurement, Response};

use self::lanes::Lanes;
use crate::event::{Envelope, Event, Origin};
use crate::format::Record;
use crate::json::Json;
use crate::key::Key;
use crate::layout::LogName;
use crate::prelude::*;
use crate::source::{Damage, Digest, Place};
use crate::time::Time;
use crate::words;

const PROMPT_CHARS: usize = 1000;

/// How much to keep. Each level holds the ones before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Detail {
    /// Whose log it is. Reading stops as soon as that is known.
    Identity,
    /// The model's responses.
    Usage,
    /// Calls, turns and notices.
    Activity,
    /// Everything that entered the context window.
    Blocks,
}

pub struct Transcript {
    detail: Detail,
    /// Stands in for ids that the lines lack.
    own_key: Key,
    pub identity: Identity,
    /// The agents that wrote it. The first is the log's own.
    pub threads: Vec<Thread>,
    pub lanes: Lanes,
    pub ledger: Ledger,
    pub calls: Calls,
    /// What its agents were told of the end of others, by the others' ids.
    pub notices: Map<String, Told>,
    queued_notices: Vec<Key>,
    /// Context windows by model, where the log states them.
    pub windows: Map<String, u64>,
    pub damaged: DamagedLines,
    seen_lines: Set<Key>,
}

#[derive(Default)]
pub struct Identity {
    pub format: &'static str,
    /// The first session id in the lines. More come from history that was copied.
    pub sessions: Vec<String>,
    /// The agent that launched this log's own, where the log names it.
    pub parent: Option<String>,
    pub forked_from: Option<String>,
    pub description: Option<String>,
    /// The first working folder.
    pub cwd: Option<String>,
    /// Lines with a lower ordinal are inherited.
    pub first_own_ordinal: u64,
    has_header: bool,
}

#[derive(Clone, Copy, Default)]
pub struct DamagedLines {
    pub count: u64,
    pub first: u64,
}

/// One agent's lines in a log.
#[derive(Default)]
pub struct Thread {
    /// The agent id that its lines give.
    pub id: Option<String>,
    pub launched_by: Option<Key>,
    pub first_line: u64,
    pub last_line: u64,
    pub first_time: Option<Time>,
    pub last_time: Option<Time>,
    /// The start of the first prompt, and the key of all of it.
    pub prompt: Option<(String, Key)>,
    /// The first command given to the client, which is all that some sessions have.
    pub command: Option<String>,
    /// The model of the last response.
    pub model: String,
    pub activity: Activity,
    pub blocks: Blocks,
    cwd: String,
}

/// Where and when an event happened.
#[derive(Clone, Copy)]
pub struct At {
    pub place: Place,
    pub time: Option<Time>,
    pub thread: usize,
    pub inherited: bool,
}

impl Digest for Transcript {
    type Want = Detail;

    fn new(path: &str, detail: &Detail) -> Self {
        Self {
            detail: *detail,
            own_key: Key::of(path),
            identity: Identity::default(),
            threads: vec![Thread::default()],
            lanes: Lanes::new(matches!(
                LogName::of(path),
                LogName::Agent(_) | LogName::ClientRequests
            )),
            ledger: Ledger::default(),
            calls: Calls::default(),
            notices: Map::default(),
            queued_notices: Vec::new(),
            windows: Map::default(),
            damaged: DamagedLines::default(),
            seen_lines: Set::default(),
        }
    }

    fn serves(&self, detail: &Detail) -> bool {
        self.detail >= *detail
    }

    fn suffices(&self, detail: &Detail) -> bool {
        /// A log that names no session in so many lines never will.
        const PATIENCE: u64 = 200;
        let lines_read = self.threads[0].last_line.max(self.damaged.count);
        *detail == Detail::Identity
            && (!self.identity.sessions.is_empty() || lines_read >= PATIENCE)
    }

    fn absorb(&mut self, place: Place, line: Result<Json, Damage>) {
        let Ok(line) = line else {
            let first = if self.damaged.count == 0 { place.line } else { self.damaged.first };
            self.damaged = DamagedLines { count: self.damaged.count + 1, first };
            return;
        };
        let Some(record) = Record::of(line) else { return };
        let envelope = record.envelope();
        if envelope.id.is_some_and(|id| !self.seen_lines.insert(id)) {
            return;
        }
        self.identity.note(&envelope, record.format_name());
        let thread = self.lanes.thread_of(&envelope, place.line, &mut self.threads);
        self.threads[thread].note(&envelope, place.line);
        let inherited = envelope.inherited
            || envelope.ordinal.is_some_and(|ordinal| ordinal < self.identity.first_own_ordinal);
        let at = At { place, time: envelope.time, thread, inherited };
        let line_key = envelope.id.unwrap_or(self.own_key.and(place.line));
        record.events(&mut |event| self.apply(at, line_key, &event));
    }

    fn weight(&self) -> usize {
        let threads: usize = self
            .threads
            .iter()
            .map(|thread| size_of::<Thread>() + 2 * PROMPT_CHARS + thread.blocks.weight())
            .sum();
        threads
            + self.ledger.weight()
            + self.calls.weight()
            + self.lanes.weight()
            + 10 * self.seen_lines.capacity()
    }
}

impl Transcript {
    fn apply(&mut self, at: At, line_key: Key, event: &Event) {
        let thread = &mut self.threads[at.thread];
        match event {
            Event::Header(header) if !self.identity.has_header => {
                self.identity = Identity {
                    parent: header.parent.string(),
                    forked_from: header.forked_from.string(),
                    description: header.description.string(),
                    first_own_ordinal: header.first_own_ordinal,
                    has_header: true,
                    ..core::mem::take(&mut self.identity)
                };
            }
            Event::Prompt(body)
                if thread.prompt.as_ref().is_none_or(|(start, _)| start == "[image]") =>
            {
                let text = body.text();
                thread.prompt = Some((words::clip(&text, PROMPT_CHARS), Key::of(&*text)));
            }
            Event::Context(context)
                if context.origin == Origin::Command && thread.command.is_none() =>
            {
                thread.command = Some(context.label.to_string());
            }
            Event::Model(model) => thread.model = model.word().into_owned(),
            Event::Window { model, tokens: tokens @ 1.. } => {
                self.windows.insert(model.clone().unwrap_or_else(|| thread.model.clone()), *tokens);
            }
            _ => {}
        }
        let new_response = self.ledger.apply(at, line_key, event, &mut thread.model);
        if self.detail < Detail::Activity {
            return;
        }
        let call = self.calls.apply(at, line_key, event, thread);
        thread.activity.apply(at, event, call, &self.calls);
        if self.detail == Detail::Blocks {
            thread.blocks.apply(at, event, call.map(|index| &self.calls.all[index]), new_response);
        }
        if let Event::Notice(notice) = event {
            // A delivery repeats what was queued, perhaps long before; the agent ended at the earlier time.
            match self
                .queued_notices
                .iter()
                .rposition(|queued| *queued == notice.key)
                .filter(|_| !notice.queued)
            {
                Some(queued) => _ = self.queued_notices.remove(queued),
                None => {
                    _ = self.notices.insert(notice.agent.clone(), Told::new(notice.verdict, at))
                }
            }
            self.queued_notices.extend(notice.queued.then_some(notice.key));
        }
    }

    /// The latest time in the log.
    pub fn last_time(&self) -> Option<Time> {
        self.threads.iter().filter_map(|thread| thread.last_time).max()
    }

    /// Whether anyone asked or answered anything.
    pub fn has_conversation(&self) -> bool {
        self.threads[0].prompt.is_some() || !self.ledger.responses.is_empty()
    }
}

impl Identity {
    fn note(&mut self, envelope: &Envelope, format: &'static str) {
        /// More would be a concatenation of logs, and no history.
        const MAX_SESSIONS: usize = 16;
        if self.sessions.is_empty() {
            self.format = format;
        }
        if self.sessions.len() < MAX_SESSIONS
            && !self.sessions.last().is_some_and(|last| envelope.session.is_spelled(last))
        {
            let session =
                envelope.session.string().filter(|session| !self.sessions.contains(session));
            self.sessions.extend(session);
        }
        if self.cwd.is_none() {
            self.cwd = envelope.cwd.string();
        }
    }
}

impl Thread {
    fn note(&mut self, envelope: &Envelope, line: u64) {
        if self.first_line == 0 {
            self.first_line = line;
        }
        self.last_line = line;
        if let Some(time) = envelope.time {
            self.first_time = Some(self.first_time.map_or(time, |first| first.min(time)));
            self.last_time = self.last_time.max(Some(time));
        }
        if envelope.cwd.text().is_some() && !envelope.cwd.is_spelled(&self.cwd) {
            self.cwd = envelope.cwd.word().into_owned();
        }
    }
}
