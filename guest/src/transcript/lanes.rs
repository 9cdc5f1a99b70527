//! Telling apart the agents whose lines share a log.

use super::Thread;
use crate::event::{Envelope, Lane};
use crate::key::Key;
use crate::prelude::*;

pub struct Lanes {
    /// The log is one subagent's own, whatever its lines say.
    single: bool,
    /// Threads by agent id, by launching call and by the ids of their lines.
    threads: Map<Key, usize>,
    /// The lines at which the thread changes.
    changes: Vec<(u64, usize)>,
    main_has_spoken: bool,
}

impl Lanes {
    pub fn new(single: bool) -> Self {
        Self { single, threads: Map::default(), changes: Vec::new(), main_has_spoken: false }
    }

    /// The thread of a line; a new one is added to `threads`.
    pub fn thread_of(
        &mut self,
        envelope: &Envelope,
        line: u64,
        threads: &mut Vec<Thread>,
    ) -> usize {
        let (key, id, launched_by) = match envelope.lane {
            _ if self.single => return 0,
            Lane::Main => {
                self.main_has_spoken |= envelope.id.is_some();
                return self.enter(0, line);
            }
            Lane::Agent(id) => (Some(id.key()), Some(id), None),
            Lane::Launched { call, agent } => (Some(call), agent, Some(call)),
            Lane::After(parent) => (parent, None, None),
        };
        let thread = key.and_then(|key| self.threads.get(&key).copied()).unwrap_or_else(|| {
            // A subagent's log that was copied under another name starts with that agent's lines.
            let is_own = matches!(envelope.lane, Lane::Agent(_))
                && !self.main_has_spoken
                && self.threads.is_empty();
            if !is_own {
                threads.push(Thread {
                    id: id.map(|id| id.start(200).into_owned()),
                    launched_by,
                    ..Thread::default()
                });
            }
            threads.len() - 1
        });
        let next_key = if matches!(envelope.lane, Lane::After(_)) { envelope.id } else { key };
        self.threads.extend(next_key.map(|key| (key, thread)));
        self.enter(thread, line)
    }

    fn enter(&mut self, thread: usize, line: u64) -> usize {
        if self.changes.last().map_or(0, |(_, last)| *last) != thread {
            self.changes.push((line, thread));
        }
        thread
    }

    /// The thread of a line that was read.
    pub fn thread_at(&self, line: u64) -> usize {
        self.changes[..self.changes.partition_point(|(start, _)| *start <= line)]
            .last()
            .map_or(0, |(_, thread)| *thread)
    }

    pub fn weight(&self) -> usize {
        17 * self.threads.capacity() + 16 * self.changes.capacity()
    }
}
