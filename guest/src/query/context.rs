//! What a query has at hand.

use super::inspect::Summaries;
use super::tail::TailIndex;
use crate::api::{self, Caller, LiveEvidence, Mask, RecordedSession, UtcOffset};
use crate::client::database::{Databases, WithDatabases};
use crate::excerpt::Quoter;
use crate::log::DigestCache;
use crate::notes::Note;
use crate::prelude::*;
use crate::price::{PriceList, Prices};
use crate::session::{Reader, SessionCaches};
use crate::source::Files;
use crate::time::Time;

/// What a live instance keeps between queries. A fresh one gives the same answers, more slowly.
#[derive(Default)]
pub struct Caches {
    tails: DigestCache<TailIndex>,
    sessions: SessionCaches,
    summaries: Summaries,
    databases: Rc<Databases>,
    built_in_prices: Option<Rc<PriceList>>,
}

pub struct QueryContext<'a> {
    pub(super) reader: Reader<'a>,
    pub(super) tails: &'a mut DigestCache<TailIndex>,
    pub(super) summaries: &'a mut Summaries,
    /// For the tools that promise a log's very words. It masks only if all text is to be masked.
    pub(super) exact_quoter: Quoter,
    pub(super) caller: Caller,
    pub(super) live: LiveEvidence,
    pub(super) recorded: Vec<RecordedSession>,
    pub(super) utc_offsets: Vec<UtcOffset>,
    own_prices: Option<String>,
    built_in_prices: &'a mut Option<Rc<PriceList>>,
}

impl<'a> QueryContext<'a> {
    /// Runs one query. `now` is in seconds since the epoch.
    pub fn with<T>(
        files: &dyn Files,
        caches: &mut Caches,
        now: Option<f64>,
        from_host: api::Context,
        work: impl FnOnce(&mut QueryContext) -> Result<T>,
    ) -> Result<T> {
        let databases = caches.databases.clone();
        let files = WithDatabases::new(files, &databases);
        match work(&mut QueryContext::new(&files, caches, now, from_host)) {
            Err(not_found @ Error::NotFound(_)) => Err(files.first_fault().unwrap_or(not_found)),
            outcome => outcome,
        }
    }

    fn new(
        files: &'a dyn Files,
        caches: &'a mut Caches,
        now: Option<f64>,
        from_host: api::Context,
    ) -> Self {
        let api::Context { caller, mask, prices, recorded, utc_offsets, live, recent, notes } =
            from_host;
        let mut reader = Reader::new(files, &mut caches.sessions, now.map(Time::from_seconds));
        reader.quoter = if mask == Mask::None { Quoter::Verbatim } else { Quoter::Masking };
        reader.recent = recent;
        reader.callers_session = caller.calling_session_id.clone().or(caller.session_id.clone());
        notes.into_iter().for_each(|sentence| reader.notes.add(Note::LeftOutByHost(sentence)));
        Self {
            reader,
            tails: &mut caches.tails,
            summaries: &mut caches.summaries,
            exact_quoter: if mask == Mask::All { Quoter::Masking } else { Quoter::Verbatim },
            caller,
            live,
            recorded,
            utc_offsets,
            own_prices: prices,
            built_in_prices: &mut caches.built_in_prices,
        }
    }

    pub(super) fn prices(&mut self) -> Result<Prices> {
        let built_in = match self.built_in_prices {
            Some(prices) => prices,
            None => self.built_in_prices.insert(Rc::new(PriceList::built_in()?)),
        };
        Prices::new(built_in.clone(), self.own_prices.as_deref())
    }

    pub(super) fn note(&mut self, note: Note) {
        self.reader.notes.add(note);
    }

    /// The notes so far, for the reply.
    pub(super) fn take_notes(&mut self) -> Vec<String> {
        self.reader.note_any_fault();
        self.reader.notes.take()
    }
}
