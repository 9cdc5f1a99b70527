//! What the reading of sessions keeps from one query to the next.

use super::Head;
use super::places::Places;
use crate::key::Key;
use crate::log::DigestCache;
use crate::prelude::*;
use crate::source::Stat;
use crate::time::Time;
use crate::transcript::Transcript;

#[derive(Default)]
pub struct SessionCaches {
    pub(super) transcripts: DigestCache<Transcript>,
    pub(super) heads: ByFile<Rc<Head>>,
    /// The time of each log's last line, where one near its end has a time.
    pub(super) last_times: ByFile<Option<Time>>,
    pub(super) small_files: ByFile<Rc<[u8]>>,
    pub(super) places: Places,
}

/// A small fact about each of many files, which holds until the file changes.
pub(super) struct ByFile<T> {
    /// By the key of the path, and with the key of the file's [`Stat`].
    facts: Map<Key, (Key, T)>,
}

/// Nothing tells when a file is deleted, so all is forgotten once there are this many.
const MAX_FILES: usize = 200_000;

impl<T> Default for ByFile<T> {
    fn default() -> Self {
        Self { facts: Map::default() }
    }
}

impl<T: Clone> ByFile<T> {
    pub fn get(&self, path: &str, stat: Stat) -> Option<T> {
        let (version, fact) = self.facts.get(&Key::of(path))?;
        if *version == stat.key() { Some(fact.clone()) } else { None }
    }

    pub fn keep(&mut self, path: &str, stat: Stat, fact: T) {
        if self.facts.len() >= MAX_FILES {
            self.facts.clear();
        }
        self.facts.insert(Key::of(path), (stat.key(), fact));
    }
}
