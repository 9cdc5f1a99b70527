//! The inputs of calls. They are not remembered, so a query that needs some reads them again.

use crate::json::Json;
use crate::log::Log;
use crate::notes::Notes;
use crate::prelude::*;
use crate::session::Session;
use crate::source::Files;
use crate::transcript::CallRecord;

/// How many calls' inputs are read at a time.
const READ_AHEAD: usize = 256;

/// It reads ahead within each log, because a compressed one is unpacked from its start each time.
pub struct InputReader<'a, Kept> {
    files: &'a dyn Files,
    session: &'a Session,
    /// Each with the index of its agent.
    calls: &'a [(usize, &'a CallRecord)],
    keep: &'a dyn Fn(&CallRecord, Json) -> Kept,
    /// By the place of the call in `calls`.
    read: Map<usize, Option<Kept>>,
    errors: Vec<(&'a str, Error)>,
}

impl<'a, Kept> InputReader<'a, Kept> {
    /// `keep` makes of a whole input what the query needs.
    pub fn new(
        files: &'a dyn Files,
        session: &'a Session,
        calls: &'a [(usize, &'a CallRecord)],
        keep: &'a dyn Fn(&CallRecord, Json) -> Kept,
    ) -> Self {
        Self { files, session, calls, keep, read: Map::default(), errors: Vec::new() }
    }

    /// `None` if the log no longer holds the call at this place in `calls`.
    pub fn take(&mut self, place: usize) -> Option<Kept> {
        if !self.read.contains_key(&place)
            && let Err(error) = self.read_from(place)
        {
            self.errors.push((&self.session.agents[self.calls[place].0].path, error));
        }
        self.read.remove(&place).flatten()
    }

    pub fn note_errors(self, notes: &mut Notes) {
        for (path, error) in self.errors {
            notes.unreadable(path, &error);
        }
    }

    fn read_from(&mut self, first: usize) -> Result<()> {
        let agent = self.calls[first].0;
        let log = Log::open(self.files, &self.session.agents[agent].path)?;
        let mut entries = log.entries()?;
        let ahead = self.calls.iter().enumerate().skip(first).take(READ_AHEAD);
        for (place, (_, call)) in ahead.filter(|(_, (other, _))| *other == agent) {
            let mut kept = None;
            if let Some(record) = entries.record_at(call.place)? {
                record.with_call(call.part, |made| {
                    kept = Some(made.input.with(|input| (self.keep)(call, input)));
                });
            }
            self.read.insert(place, kept);
        }
        Ok(())
    }
}
