//! One query's access to the logs.

use super::catalog::Catalog;
use super::sidecar::Sidecars;
use crate::notes::Notes;
use crate::prelude::*;
use crate::source::{Files, Memory, Reading, Stat};
use crate::time::Time;
use crate::transcript::{Detail, Transcript};

/// What outlives a query.
pub struct Remembered {
    transcripts: Memory<Transcript>,
    sidecars: Sidecars,
}

impl Default for Remembered {
    fn default() -> Self {
        Self { transcripts: Memory::new(128 << 20), sidecars: Sidecars::default() }
    }
}

pub struct Reader<'a> {
    pub files: &'a dyn Files,
    /// Unknown to the queries that need no clock.
    pub now: Option<Time>,
    pub notes: Notes,
    transcripts: &'a mut Memory<Transcript>,
    pub(super) sidecars: &'a mut Sidecars,
    /// Made when first needed: most queries about one session can do without.
    pub(super) catalog: Option<Rc<Catalog>>,
}

impl<'a> Reader<'a> {
    pub fn new(files: &'a dyn Files, remembered: &'a mut Remembered, now: Option<Time>) -> Self {
        let Remembered { transcripts, sidecars } = remembered;
        transcripts.begin_query();
        Self { files, now, notes: Notes::default(), transcripts, sidecars, catalog: None }
    }

    pub fn now(&self) -> Time {
        self.now.unwrap_or_default()
    }

    pub fn catalog(&mut self) -> Rc<Catalog> {
        self.catalog
            .get_or_insert_with(|| Rc::new(Catalog::new(self.files, &mut self.notes)))
            .clone()
    }

    /// The log's transcript. Damaged lines cost a note.
    pub fn read(&mut self, path: &str, detail: Detail) -> Result<Reading<Transcript>> {
        let reading = self.transcripts.read(self.files, path, &detail, self.now)?;
        let damaged = reading.digest.damaged;
        if damaged.count > 0 && detail > Detail::Identity {
            self.notes.damaged(path, damaged.count, damaged.first);
        }
        Ok(reading)
    }

    /// As [`read`](Self::read), but a log that cannot be read costs a note too.
    pub fn read_or_note(&mut self, path: &str, detail: Detail) -> Option<Reading<Transcript>> {
        self.read(path, detail).inspect_err(|error| self.notes.unreadable(path, error)).ok()
    }

    /// What the start of a log says about it, if it can be read.
    pub fn head(&mut self, path: &str) -> Option<Rc<Transcript>> {
        self.read(path, Detail::Identity).ok().map(|reading| reading.digest)
    }

    /// The logs that are not empty, the last written first.
    pub fn by_age<P: AsRef<str>>(&mut self, paths: impl IntoIterator<Item = P>) -> Vec<(Stat, P)> {
        let with_stat = |path: P| {
            let stat = self
                .files
                .stat(path.as_ref())
                .inspect_err(|error| self.notes.unreadable(path.as_ref(), error));
            Some((stat.ok().filter(|stat| stat.size > 0)?, path))
        };
        let mut logs: Vec<_> = paths.into_iter().filter_map(with_stat).collect();
        logs.sort_by_key(|(stat, _)| core::cmp::Reverse(stat.modified_nanos));
        logs
    }
}
