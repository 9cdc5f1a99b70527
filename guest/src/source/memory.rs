//! Remembering how far each log was read, so that asking again costs only the new bytes.
//!
//! No answer depends on this: a log that may have changed in any other way is read afresh.

use super::log_file::{LogFile, Stamp};
use super::records::{Damage, Progress, Records};
use super::{CHUNK, Files, Place, Stat};
use crate::json::Json;
use crate::prelude::*;
use crate::time::Time;

/// A file this old has a modification time that its next write will change. (FAT counts in 2 s.)
const SETTLED_MILLIS: u64 = 2500;

/// How often to start over on a log that is rewritten while it is read.
const ATTEMPTS: usize = 3;

/// What is kept of a log, built up line by line.
pub trait Digest {
    /// What a query needs of it.
    type Want;

    fn new(path: &str, want: &Self::Want) -> Self;
    fn absorb(&mut self, place: Place, line: Result<Json, Damage>);
    /// Roughly its size in bytes.
    fn weight(&self) -> usize;

    /// Whether this digest, made for another want, can serve `want` too.
    fn serves(&self, want: &Self::Want) -> bool;

    /// Whether the rest of the log makes no difference to `want`.
    fn suffices(&self, want: &Self::Want) -> bool;

    /// The lines before this one are only counted.
    fn first_line(&self) -> u64 {
        1
    }

    /// The lines before this offset will not be looked into, so they are validated without an index.
    fn first_offset(&self) -> u64 {
        0
    }
}

/// The digest of a log as it is now.
pub struct Reading<D> {
    pub digest: Rc<D>,
    pub stat: Stat,
    pub stamp: Stamp,
    pub last_line: u64,
}

struct Entry<D> {
    digest: Rc<D>,
    stamp: Stamp,
    progress: Progress,
    reached_end: bool,
    /// An equal `stat` is proof enough that the file is unchanged.
    settled: bool,
    weight: usize,
    last_used: u64,
}

pub struct Memory<D> {
    entries: Map<String, Entry<D>>,
    budget: usize,
    weight: usize,
    /// Counts the queries.
    clock: u64,
    /// Whether entries of earlier queries may be left to evict.
    has_old_entries: bool,
}

impl<D: Digest> Memory<D> {
    pub fn new(budget: usize) -> Self {
        Self { entries: Map::default(), budget, weight: 0, clock: 0, has_old_entries: false }
    }

    pub fn begin_query(&mut self) {
        self.clock += 1;
        self.has_old_entries = true;
    }

    /// Brings the digest of `path` up to date. With `now`, an old and unchanged log costs one `stat`.
    pub fn read(
        &mut self,
        files: &dyn Files,
        path: &str,
        want: &D::Want,
        now: Option<Time>,
    ) -> Result<Reading<D>> {
        let stat = files.stat(path)?;
        if let Some(entry) = self.entries.get_mut(path)
            && entry.settled
            && entry.stamp.stat == stat
            && entry.has_all(want)
        {
            entry.last_used = self.clock;
            return Ok(entry.reading());
        }
        let mut earlier = self.take(path).filter(|entry| entry.digest.serves(want));
        let mut log = LogFile::open_known(files, path, stat)?;
        for _ in 0..ATTEMPTS {
            let mut entry = Entry::update(earlier.take(), &log, want)?;
            // A file of one chunk was read in one go.
            if log.stat.size > CHUNK as u64 && files.stat(path)? != log.stat {
                log = LogFile::open(files, path)?;
                if !log.continues(&entry.stamp)? && log.is_plain() {
                    continue;
                }
            }
            entry.settled = now
                .is_some_and(|now| now.millis_since(entry.stamp.stat.modified()) > SETTLED_MILLIS);
            let reading = entry.reading();
            self.keep(path, entry);
            return Ok(reading);
        }
        Err(Error::Other(format!("{path} was rewritten each time that it was read. Ask again.")))
    }

    pub fn forget(&mut self, path: &str) {
        self.take(path);
    }

    fn take(&mut self, path: &str) -> Option<Entry<D>> {
        self.entries.remove(path).inspect(|entry| self.weight -= entry.weight)
    }

    fn keep(&mut self, path: &str, mut entry: Entry<D>) {
        entry.weight = entry.digest.weight() + path.len() + size_of::<Entry<D>>() + size_of::<D>();
        entry.last_used = self.clock;
        if entry.weight <= self.budget
            && self.weight + entry.weight > self.budget
            && self.has_old_entries
        {
            self.evict(entry.weight.max(self.budget / 4));
        }
        if self.weight + entry.weight <= self.budget {
            self.weight += entry.weight;
            self.entries.insert(path.to_owned(), entry);
        }
    }

    /// Frees `room`, longest unused first. This query's own entries stay: a scan of more logs than
    /// fit would otherwise evict each one before the next scan comes to it.
    fn evict(&mut self, room: usize) {
        let old = self.entries.iter().filter(|(_, entry)| entry.last_used < self.clock);
        let mut old: Vec<_> = old.map(|(path, entry)| (entry.last_used, path.clone())).collect();
        old.sort_unstable_by(|a, b| b.cmp(a));
        while self.weight + room > self.budget
            && let Some((_, path)) = old.pop()
        {
            self.forget(&path);
        }
        self.has_old_entries = !old.is_empty();
    }
}

impl<D: Digest> Entry<D> {
    fn reading(&self) -> Reading<D> {
        Reading {
            digest: self.digest.clone(),
            stat: self.stamp.stat,
            stamp: self.stamp,
            last_line: self.progress.last_line(),
        }
    }

    fn has_all(&self, want: &D::Want) -> bool {
        self.digest.serves(want) && (self.reached_end || self.digest.suffices(want))
    }

    fn update(earlier: Option<Self>, log: &LogFile, want: &D::Want) -> Result<Self> {
        // Taken first, so that a rewrite during the reading shows as a change.
        let stamp = log.stamp()?;
        let mut resumed = None;
        if let Some(earlier) = earlier {
            if earlier.stamp == stamp && earlier.has_all(want) {
                return Ok(earlier);
            }
            if log.is_plain() && log.continues(&earlier.stamp)? {
                resumed =
                    Rc::into_inner(earlier.digest).zip(Records::resume(log, earlier.progress)?);
            }
        }
        let (mut digest, mut records) = match resumed {
            Some(resumed) => resumed,
            None => (D::new(&log.path, want), Records::new(log)?),
        };
        records.skip_to(digest.first_line())?;
        records.index_from = digest.first_offset();
        let mut reached_end = false;
        while !reached_end && !digest.suffices(want) {
            match records.next()? {
                Some((place, line)) => digest.absorb(place, line),
                None => reached_end = true,
            }
        }
        let (digest, progress) = (Rc::new(digest), records.progress);
        Ok(Self { digest, stamp, progress, reached_end, settled: false, weight: 0, last_used: 0 })
    }
}
