//! Telling apart the agents whose lines share a log.

use super::Thread;
use crate::event::{Author, Envelope};
use crate::key::Key;
use crate::prelude::*;

const MAX_ID_CHARS: usize = 200;

pub struct ThreadRouter {
    /// The log is one subagent's own, whatever its lines say.
    has_one_thread: bool,
    /// Threads by agent id, by launching call and by the ids of their lines.
    threads: Map<Key, usize>,
    /// The lines at which the thread changes, each with the new thread.
    changes: Vec<(u64, usize)>,
    main_has_spoken: bool,
}

impl ThreadRouter {
    pub(super) fn new(has_one_thread: bool) -> Self {
        Self {
            has_one_thread,
            threads: Map::default(),
            changes: Vec::new(),
            main_has_spoken: false,
        }
    }

    /// The thread of a line. A new one is added to `threads`.
    pub(super) fn route(
        &mut self,
        envelope: &Envelope,
        line: u64,
        threads: &mut Vec<Thread>,
    ) -> usize {
        if self.has_one_thread {
            return 0;
        }
        let thread = match envelope.author {
            Author::Main => {
                self.main_has_spoken |= envelope.id.is_some();
                0
            }
            Author::Agent(id) => {
                // A subagent's log that was copied under another name starts with its own lines.
                let is_own = !self.main_has_spoken && self.threads.is_empty();
                *self.threads.entry(id.key()).or_insert_with(|| match is_own {
                    true => 0,
                    false => add(threads, Thread::new(Some(id.start(MAX_ID_CHARS).into()), None)),
                })
            }
            Author::LaunchedBy { call, agent } => *self.threads.entry(call).or_insert_with(|| {
                let id = agent.map(|id| id.start(MAX_ID_CHARS).into_owned());
                add(threads, Thread::new(id, Some(call)))
            }),
            Author::SameAs(earlier) => {
                let known = earlier.and_then(|record| self.threads.get(&record).copied());
                let thread = known.unwrap_or_else(|| add(threads, Thread::default()));
                self.threads.extend(envelope.id.map(|record| (record, thread)));
                thread
            }
        };
        if self.changes.last().map_or(0, |(_, last)| *last) != thread {
            self.changes.push((line, thread));
        }
        thread
    }

    /// The thread of a line that was read.
    pub fn thread_at(&self, line: u64) -> usize {
        let changes_so_far = self.changes.partition_point(|(start, _)| *start <= line);
        self.changes[..changes_so_far].last().map_or(0, |(_, thread)| *thread)
    }

    pub(super) fn weight(&self) -> usize {
        17 * self.threads.capacity() + 16 * self.changes.capacity()
    }
}

fn add(threads: &mut Vec<Thread>, thread: Thread) -> usize {
    threads.push(thread);
    threads.len() - 1
}
