//! One log's events, folded into what the reports need. This is all that is remembered of a log.

mod activity;
mod blocks;
mod call_record;
mod calls;
mod check_runs;
mod identity;
mod jobs;
mod ledger;
mod notices;
mod outline;
mod response;
pub mod result_fingerprint;
mod steps;
mod thread;
mod thread_router;
mod work;

pub use self::activity::LastEvent;
pub use self::blocks::{Block, Blocks};
pub use self::call_record::CallRecord;
pub use self::calls::Calls;
use self::check_runs::CheckRuns;
pub use self::check_runs::Run;
pub use self::identity::Identity;
pub use self::jobs::JobRecord;
pub use self::ledger::Ledger;
pub use self::notices::EndNotice;
use self::notices::Notices;
use self::outline::Outline;
pub use self::outline::Passage;
pub use self::response::{Response, SessionTotal};
pub use self::thread::{Thread, WindowSigns};
use self::thread_router::ThreadRouter;
use crate::client::{Client, LogRef, Record, Surroundings};
use crate::event::Event;
use crate::excerpt::Quoter;
use crate::key::Key;
use crate::log::{Content, Digest, Entry, Place};
use crate::prelude::*;
use crate::time::Time;

/// A log that names no session in so many lines never will.
const MAX_LINES_FOR_IDENTITY: u64 = 200;

/// How much to keep. Each level holds the ones before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Detail {
    /// Whose log it is. Reading stops as soon as that is known.
    Identity,
    /// The model's responses.
    Usage,
    /// Which calls were made, how each ended and how long it took.
    Outcomes,
    /// What calls asked and what came back, turns and notices.
    Activity,
    /// Where its readable blocks are, its todo lists and its checks.
    Conversation,
    /// Everything that entered the context window.
    Blocks,
}

/// A transcript keeps excerpts, so it serves only queries that would quote alike.
pub struct Want {
    pub detail: Detail,
    pub quoter: Quoter,
    pub surroundings: Surroundings,
}

pub struct Transcript {
    detail: Detail,
    quoter: Quoter,
    pub surroundings: Surroundings,
    /// Captured output may name its session only in its last line.
    is_capture: bool,
    /// Stands in for ids that the lines lack.
    own_key: Key,
    lines_seen: u64,
    record_ids: Set<Key>,
    pub identity: Identity,
    /// The agents that wrote it. The first is the log's own.
    pub threads: Vec<Thread>,
    pub router: ThreadRouter,
    pub ledger: Ledger,
    pub calls: Calls,
    pub notices: Notices,
    pub outline: Outline,
    pub check_runs: CheckRuns,
    /// Context windows by model, where the log states them.
    pub windows: Map<String, u64>,
    pub damaged: Option<DamagedLines>,
}

#[derive(Clone, Copy)]
pub struct DamagedLines {
    pub count: u64,
    pub first: u64,
}

/// Where and when an event happened.
#[derive(Clone, Copy)]
pub struct At {
    pub client: &'static dyn Client,
    pub quoter: Quoter,
    /// Whether anything will quote or compare what was said. That is most of the work.
    pub keeps_words: bool,
    pub place: Place,
    /// Which block of its line it is, from 0.
    pub part: u32,
    /// The record's id, or a stand-in for it.
    pub record: Key,
    pub time: Option<Time>,
    pub thread: usize,
    /// Another log has paid for it.
    pub is_inherited: bool,
    /// It is in the agent's window, but is nothing that the agent said or did.
    pub is_copied: bool,
}

impl At {
    /// Words that are never quoted need no masking.
    fn quoter_of_calls(&self) -> Quoter {
        if self.keeps_words { self.quoter } else { Quoter::Verbatim }
    }
}

impl Digest for Transcript {
    type Want = Want;

    fn new(path: &str, want: &Want) -> Self {
        let Surroundings { cwd, model } = want.surroundings.clone();
        let mut identity = Identity::default();
        identity.cwd.clone_from(&cwd);
        let mut thread = Thread::default();
        thread.cwd = cwd.unwrap_or_default();
        thread.model = model.unwrap_or_default();
        Self {
            detail: want.detail,
            quoter: want.quoter,
            surroundings: want.surroundings.clone(),
            is_capture: false,
            own_key: Key::of(path),
            lines_seen: 0,
            record_ids: Set::default(),
            identity,
            threads: vec![thread],
            router: ThreadRouter::new(LogRef::at(path).is_below_main()),
            ledger: Ledger::default(),
            calls: Calls::default(),
            notices: Notices::default(),
            outline: Outline::default(),
            check_runs: CheckRuns::default(),
            windows: Map::default(),
            damaged: None,
        }
    }

    fn serves(&self, want: &Want) -> bool {
        self.detail >= want.detail
            && self.quoter == want.quoter
            && self.surroundings == want.surroundings
    }

    fn suffices(&self, want: &Want) -> bool {
        let may_name_it_later = self.is_capture && self.identity.sessions.is_empty();
        let has_seen_enough = self.lines_seen >= MAX_LINES_FOR_IDENTITY && !may_name_it_later;
        want.detail == Detail::Identity && (self.identity.is_known() || has_seen_enough)
    }

    fn absorb(&mut self, Entry { place, content }: Entry) {
        self.lines_seen += 1;
        match content {
            Content::Record(record) => self.absorb_record(place, &record),
            Content::Damaged(_) => {
                self.damaged.get_or_insert(DamagedLines { count: 0, first: place.line }).count += 1;
            }
            Content::Foreign | Content::Blank | Content::PassedOver => {}
        }
    }

    fn weight(&self) -> usize {
        self.threads.iter().map(Thread::weight).sum::<usize>()
            + self.ledger.weight()
            + self.calls.weight()
            + self.router.weight()
            + self.outline.weight()
            + self.check_runs.weight()
            + (size_of::<Key>() + 2) * self.record_ids.capacity()
    }
}

impl Transcript {
    pub fn absorb_record(&mut self, place: Place, record: &Record) {
        let envelope = record.envelope();
        if envelope.id.is_some_and(|id| !self.record_ids.insert(id)) {
            return;
        }
        self.identity.note(&envelope);
        if self.identity.sessions.is_empty() {
            self.is_capture = record.client.is_capture();
        }
        let mut at = At {
            client: record.client,
            quoter: self.quoter,
            keeps_words: self.detail >= Detail::Activity,
            place,
            part: 0,
            record: envelope.id.unwrap_or(self.own_key.and(place.line)),
            time: envelope.time(),
            thread: self.router.route(&envelope, place.line, &mut self.threads),
            is_inherited: envelope.is_inherited || record.is_copied,
            is_copied: record.is_copied,
        };
        self.threads[at.thread].note(&envelope, at);
        if self.detail == Detail::Blocks {
            self.threads[at.thread].blocks.note(&envelope, at);
        }
        record.numbered_events(|part, event| {
            at.part = part;
            if let Event::Clock(time) = event {
                at.time = Some(time);
                self.threads[at.thread].note_time(time);
            }
            self.apply(at, &event);
        });
    }

    fn apply(&mut self, at: At, event: &Event) {
        let thread = &mut self.threads[at.thread];
        thread.apply(at, event);
        match event {
            Event::Header(header) => self.identity.apply(header, at.quoter),
            Event::Window { model, tokens: tokens @ 1.. } => {
                self.windows.insert(model.as_ref().unwrap_or(&thread.model).clone(), *tokens);
            }
            _ => {}
        }
        let measurement = self.ledger.apply(at, event, &mut thread.model);
        if self.detail < Detail::Outcomes {
            return;
        }
        let call = self.calls.apply(at, event, thread);
        if !at.is_copied {
            thread.activity.apply(at, event, call, &self.calls);
            self.notices.apply(at, event);
        }
        if self.detail >= Detail::Conversation && !at.is_copied {
            self.outline.apply(at, event, call);
            self.check_runs.apply(at, event, call, &self.calls, &thread.cwd);
            thread.work.apply(at, event, call, &self.calls);
        }
        if self.detail == Detail::Blocks {
            thread.blocks.apply(at, event, call, &self.calls, measurement);
        }
    }

    /// The latest time in the log.
    pub fn last_time(&self) -> Option<Time> {
        self.threads.iter().filter_map(|thread| thread.last_time).max()
    }

    /// The agents that were launched and are known only by name, each with the time of its launch.
    pub fn launched_by_name(&self) -> impl Iterator<Item = (&str, Time)> {
        self.calls.all.iter().filter_map(|call| {
            let launched = call.outcome.as_ref()?.launched.as_ref()?;
            let name = launched.name.as_deref().filter(|_| launched.agent.is_none())?;
            Some((name, call.time?))
        })
    }

    /// Whether anyone asked or answered anything.
    pub fn has_conversation(&self) -> bool {
        self.threads[0].prompt.is_some() || !self.ledger.responses.is_empty()
    }
}
