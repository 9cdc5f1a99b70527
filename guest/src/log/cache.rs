//! Remembering how far each log was read, so that asking again costs only the new bytes.
//!
//! Invariant: a cached digest equals the one that reading the log from its start would make. So
//! reading goes on only in a file that has merely grown, and any other change starts it over.
//!
//! For example, a poll of a log that has gained two lines costs a `stat`, a read of both ends of
//! what was read before, to compare their hash, and the two lines.

use super::entries::Progress;
use super::{Entries, Entry, Log, Place, Stamp};
use crate::client::Client;
use crate::prelude::*;
use crate::source::{CHUNK, Files, Stat};
use crate::time::Time;

/// How often to start over on a log that is rewritten while it is read.
const ATTEMPTS: usize = 3;

/// What is kept of a log, built up entry by entry.
pub trait Digest {
    /// What a query needs of it.
    type Want;

    fn new(path: &str, want: &Self::Want) -> Self;
    fn absorb(&mut self, entry: Entry);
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

    /// The lines before this place are known to be valid, and are not read at all.
    fn end_of_valid_lines(&self) -> Option<Place> {
        None
    }

    /// The lines before this offset are only validated.
    fn first_offset(&self) -> u64 {
        0
    }
}

/// The digest of a log as it is now.
pub struct Reading<D> {
    pub digest: Rc<D>,
    /// `None` while the log has no record.
    pub client: Option<&'static dyn Client>,
    pub stamp: Stamp,
    pub last_line: u64,
    /// When the log was last written.
    pub modified: Time,
}

struct Cached<D> {
    digest: Rc<D>,
    stamp: Stamp,
    progress: Progress,
    reached_end: bool,
    /// An equal `stat` is proof enough that the file is unchanged.
    is_settled: bool,
    weight: usize,
    /// The number of the query that last used it.
    last_used: u64,
}

pub struct DigestCache<D> {
    by_path: Map<String, Cached<D>>,
    budget: usize,
    weight: usize,
    query_number: u64,
    /// Whether digests of earlier queries may be left to evict.
    may_have_old_digests: bool,
}

impl<D> Default for DigestCache<D> {
    fn default() -> Self {
        let by_path = Map::default();
        Self { by_path, budget: 0, weight: 0, query_number: 0, may_have_old_digests: false }
    }
}

impl<D: Digest> DigestCache<D> {
    /// The digests may weigh `budget` bytes together.
    pub fn begin_query(&mut self, budget: usize) {
        self.budget = budget;
        self.query_number += 1;
        self.may_have_old_digests = true;
    }

    /// Brings the digest of `path` up to date. With `now`, an old and unchanged log costs one
    /// `stat`.
    pub fn read(
        &mut self,
        files: &dyn Files,
        path: &str,
        want: &D::Want,
        now: Option<Time>,
    ) -> Result<Reading<D>> {
        let stat = files.stat(path)?;
        if let Some(cached) = self.by_path.get_mut(path)
            && cached.is_known_to_serve(stat, want)
        {
            cached.last_used = self.query_number;
            return cached.reading(path);
        }
        let mut log = Log::open_with_stat(files, path, stat)?;
        for _ in 0..ATTEMPTS {
            let reading = self.update(&log, want, now);
            // No rewrite can have torn a text that was taken in one go.
            let was_taken_at_once = log.0.is_made || log.0.stat.size <= CHUNK as u64;
            if was_taken_at_once || files.stat(path)? == log.0.stat {
                return reading;
            }
            let reading = reading?;
            log = Log::open(files, path)?;
            if !log.was_rewritten_since(&reading.stamp)? {
                return Ok(reading);
            }
            self.forget(path);
        }
        Err(Error::Other(format!("{path} was rewritten each time that it was read. Ask again.")))
    }

    /// A read that fails, as that of a cancelled query does, loses nothing that was read before it.
    fn update(&mut self, log: &Log, want: &D::Want, now: Option<Time>) -> Result<Reading<D>> {
        let path = &log.0.path;
        // It is taken first, so that a rewrite during the reading shows as a change.
        let stamp = log.0.stamp()?;
        let mut unread_entries = None;
        if let Some(cached) = self.by_path.get_mut(path).filter(|it| it.digest.serves(want)) {
            if cached.stamp == stamp && cached.has_all(want) {
                cached.is_settled = stamp.stat.is_settled(now);
                cached.last_used = self.query_number;
                return cached.reading(path);
            }
            unread_entries = cached.unread_entries(log)?;
        }
        // A digest that the running query holds cannot be added to.
        let earlier = self.take(path).and_then(|cached| Rc::into_inner(cached.digest));
        let (mut digest, mut entries) = match earlier.zip(unread_entries) {
            Some(resumed) => resumed,
            None => (D::new(path, want), log.entries()?),
        };
        let outcome = absorb_entries(&mut digest, &mut entries, want);
        let cached = Cached {
            digest: Rc::new(digest),
            stamp,
            progress: entries.progress,
            reached_end: outcome == Ok(true),
            is_settled: stamp.stat.is_settled(now),
            weight: 0,
            last_used: self.query_number,
        };
        let reading = outcome.and_then(|_| cached.reading(path));
        self.keep(path, cached);
        reading
    }

    pub fn holds(&self, path: &str) -> bool {
        self.by_path.contains_key(path)
    }

    pub fn forget(&mut self, path: &str) {
        self.take(path);
    }

    fn take(&mut self, path: &str) -> Option<Cached<D>> {
        let cached = self.by_path.remove(path)?;
        self.weight -= cached.weight;
        Some(cached)
    }

    fn keep(&mut self, path: &str, mut cached: Cached<D>) {
        let overhead = path.len() + size_of::<Cached<D>>() + size_of::<D>();
        cached.weight = cached.digest.weight() + overhead;
        if cached.weight > self.budget {
            return;
        }
        if self.weight + cached.weight > self.budget && self.may_have_old_digests {
            self.evict(cached.weight.max(self.budget / 4));
        }
        if self.weight + cached.weight <= self.budget {
            self.weight += cached.weight;
            self.by_path.insert(path.to_owned(), cached);
        }
    }

    /// Frees `room`, longest unused first. This query's own digests stay: a scan of more logs than
    /// fit would otherwise evict each one before the next scan comes to it.
    fn evict(&mut self, room: usize) {
        let mut old = Vec::new();
        for (path, cached) in &self.by_path {
            if cached.last_used < self.query_number {
                old.push((cached.last_used, path.clone()));
            }
        }
        old.sort_unstable_by(|a, b| b.cmp(a));
        while self.weight + room > self.budget
            && let Some((_, path)) = old.pop()
        {
            self.forget(&path);
        }
        self.may_have_old_digests = !old.is_empty();
    }
}

impl<D: Digest> Cached<D> {
    fn reading(&self, path: &str) -> Result<Reading<D>> {
        if self.reached_end {
            self.progress.recognition.check(path)?;
        }
        Ok(Reading {
            digest: self.digest.clone(),
            client: self.progress.recognition.client,
            stamp: self.stamp,
            last_line: self.progress.last_line(),
            modified: self.stamp.stat.modified(),
        })
    }

    fn is_known_to_serve(&self, stat: Stat, want: &D::Want) -> bool {
        self.is_settled && self.stamp.stat == stat && self.has_all(want)
    }

    fn has_all(&self, want: &D::Want) -> bool {
        self.digest.serves(want) && (self.reached_end || self.digest.suffices(want))
    }

    /// The entries that the digest lacks, if the log has only grown.
    fn unread_entries<'l>(&self, log: &'l Log) -> Result<Option<Entries<'l>>> {
        if !log.0.is_plain() || !log.0.continues(&self.stamp)? {
            return Ok(None);
        }
        Entries::resume(&log.0, self.progress)
    }
}

/// Returns whether it reached the end of the log.
fn absorb_entries<D: Digest>(
    digest: &mut D,
    entries: &mut Entries,
    want: &D::Want,
) -> Result<bool> {
    entries.skip_to(digest.first_line())?;
    if let Some(place) = digest.end_of_valid_lines() {
        entries.jump_to(place)?;
    }
    entries.read_from_offset = digest.first_offset();
    while !digest.suffices(want) {
        match entries.next()? {
            Some(entry) => digest.absorb(entry),
            None => return Ok(true),
        }
    }
    Ok(false)
}
