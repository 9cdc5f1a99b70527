//! The instances that are kept between queries, for what they remember of the logs.
//!
//! A query goes to the instance that has read its logs before. If that one is busy, the query waits
//! for about as long as reading them again would take. An instance's memory never shrinks, so
//! dropping the instance is the one way to give any back.

use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use super::limits::Limits;
use crate::Result;

/// Each shard lists most folders, so further ones would add more work than they take.
const MAX_SHARDS: u32 = 8;

const MAX_IDLE_IN_A_ROOM: usize = 3;
const MAX_SUBJECTS_OF_AN_INSTANCE: usize = 64;

/// Roughly, for a log in the page cache.
const TIME_TO_READ_A_BYTE: Duration = Duration::from_nanos(5);

/// How often a query that waits looks whether it was cancelled.
const LOOK_EVERY: Duration = Duration::from_millis(20);

/// Instances that remember the same kind of thing. No query pushes out what another room's need.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Room {
    /// Transcripts and the ends of logs, which are polled.
    Sessions,
    /// The newest sessions, and whatever else passes through many logs on one core.
    Lists,
    /// The summaries of the logs of one shard.
    Shard(u32),
}

impl Room {
    fn time_to_live(self) -> Duration {
        match self {
            Self::Sessions => Duration::from_secs(30 * 60),
            Self::Lists | Self::Shard(_) => Duration::from_secs(2 * 60),
        }
    }
}

/// What decides where a query runs.
#[derive(Clone, PartialEq, Eq)]
pub struct Affinity {
    pub room: Room,
    /// Queries with the same subject read the same logs.
    pub subject: String,
    /// The name of the tool or the export. A search has none, since it reads anew each time and so
    /// gains nothing from another search.
    pub question: Option<String>,
}

/// What a query has left behind in its instance, in bytes.
#[derive(Clone, Copy)]
pub struct Usage {
    pub bytes_read: u64,
    pub memory: usize,
}

/// It never looks into an `Instance`, so tests give it names for instances.
pub struct Pool<Instance> {
    shared: Arc<Shared<Instance>>,
    /// For the idle instances together, in bytes. The one that was used last is kept in any case.
    memory_budget: usize,
}

struct Shared<Instance> {
    state: Mutex<State<Instance>>,
    has_changed: Condvar,
    has_closed: Condvar,
}

struct State<Instance> {
    slots: Vec<Slot<Instance>>,
    leases_so_far: u64,
    has_janitor: bool,
    is_closed: bool,
}

struct Slot<Instance> {
    /// The number of the lease that holds it.
    lease: Option<u64>,
    /// That of the query that has it, or that had it last.
    affinity: Affinity,
    /// `None` while a query has it.
    instance: Option<Instance>,
    memory: usize,
    /// With the bytes that it has read for each, the latest last.
    subjects: Vec<(String, u64)>,
    last_used: Instant,
}

/// The use of a slot. If it is dropped with no instance given back, the slot is gone.
pub struct Lease<'p, Instance> {
    pool: &'p Pool<Instance>,
    number: u64,
}

pub fn shard_count() -> u32 {
    thread::available_parallelism().map_or(1, |cores| cores.get().min(MAX_SHARDS as usize) as u32)
}

impl<Instance> Pool<Instance> {
    pub fn new(memory_budget: usize) -> Self {
        let state =
            State { slots: Vec::new(), leases_so_far: 0, has_janitor: false, is_closed: false };
        let shared = Shared {
            state: Mutex::new(state),
            has_changed: Condvar::new(),
            has_closed: Condvar::new(),
        };
        Self { shared: Arc::new(shared), memory_budget }
    }

    /// Whether some instance has read the logs of this subject, or is reading them.
    pub fn knows(&self, affinity: &Affinity) -> bool {
        self.shared.lock().slots.iter().any(|slot| slot.bytes_read_for(affinity).is_some())
    }

    /// The instance is `None` if the query has to make a new one.
    pub fn lease(
        &self,
        affinity: &Affinity,
        limits: &Limits,
    ) -> Result<(Lease<'_, Instance>, Option<Instance>)> {
        let began = Instant::now();
        let mut state = self.shared.lock();
        while state.is_worth_waiting(affinity, began.elapsed()) {
            limits.ensure_time_is_left()?;
            let woken = self.shared.has_changed.wait_timeout(state, LOOK_EVERY);
            state = woken.unwrap_or_else(PoisonError::into_inner).0;
        }
        state.leases_so_far += 1;
        let number = state.leases_so_far;
        let slot = state.best_idle_or_new_slot(affinity);
        slot.lease = Some(number);
        slot.affinity = affinity.clone();
        slot.note_bytes_read(0);
        Ok((Lease { pool: self, number }, slot.instance.take()))
    }
}

impl<Instance> Drop for Pool<Instance> {
    fn drop(&mut self) {
        self.shared.lock().is_closed = true;
        self.shared.has_closed.notify_all();
    }
}

impl<Instance: Send + 'static> Lease<'_, Instance> {
    pub fn give_back(self, instance: Instance, usage: Usage) {
        let shared = &self.pool.shared;
        let mut state = shared.lock();
        if let Some(slot) = state.slots.iter_mut().find(|slot| slot.lease == Some(self.number)) {
            slot.lease = None;
            slot.note_bytes_read(usage.bytes_read);
            slot.memory = usage.memory;
            slot.instance = Some(instance);
            slot.last_used = Instant::now();
        }
        state.keep_within(self.pool.memory_budget);
        if !state.has_janitor {
            let shared = shared.clone();
            let janitor = thread::Builder::new().name("subwatch-janitor".into());
            // If there is no thread to be had, the next query tries again.
            state.has_janitor = janitor.spawn(move || shared.drop_what_stays_idle()).is_ok();
        }
    }
}

impl<Instance> Drop for Lease<'_, Instance> {
    fn drop(&mut self) {
        self.pool.shared.lock().slots.retain(|slot| slot.lease != Some(self.number));
        self.pool.shared.has_changed.notify_all();
    }
}

impl<Instance> Shared<Instance> {
    fn lock(&self) -> MutexGuard<'_, State<Instance>> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// It ends when there is no instance left, or no pool.
    fn drop_what_stays_idle(&self) {
        const ROUND: Duration = Duration::from_secs(10);
        let mut state = self.lock();
        while !state.is_closed && !state.slots.is_empty() {
            state = self
                .has_closed
                .wait_timeout(state, ROUND)
                .unwrap_or_else(PoisonError::into_inner)
                .0;
            state.drop_expired(Instant::now());
        }
        state.slots.clear();
        state.has_janitor = false;
    }
}

impl<Instance> State<Instance> {
    fn is_worth_waiting(&self, affinity: &Affinity, waited: Duration) -> bool {
        let knowing = self.slots.iter().filter_map(|it| Some((it, it.bytes_read_for(affinity)?)));
        let Some((best, bytes)) = knowing.max_by_key(|(slot, bytes)| (*bytes, slot.is_idle()))
        else {
            return false;
        };
        let time_to_read_again = TIME_TO_READ_A_BYTE.mul_f64(bytes as f64);
        // The same question is reading the very bytes that this one would.
        let is_same_question = affinity.question.is_some() && best.affinity == *affinity;
        !best.is_idle() && (is_same_question || waited < time_to_read_again)
    }

    /// One subject may go by several names, so a new name goes to the instance that knows most.
    fn best_idle_or_new_slot(&mut self, affinity: &Affinity) -> &mut Slot<Instance> {
        let is_free = |slot: &Slot<_>| slot.is_idle() && slot.affinity.room == affinity.room;
        let free = self.slots.iter().enumerate().filter(|(_, slot)| is_free(slot));
        let best = free.max_by_key(|(_, slot)| (slot.bytes_read_for(affinity), slot.bytes_read()));
        let index = best.map_or(self.slots.len(), |(index, _)| index);
        if index == self.slots.len() {
            self.slots.push(Slot {
                lease: None,
                affinity: affinity.clone(),
                instance: None,
                memory: 0,
                subjects: Vec::new(),
                last_used: Instant::now(),
            });
        }
        &mut self.slots[index]
    }

    fn keep_within(&mut self, memory_budget: usize) {
        self.slots.sort_by_key(|slot| std::cmp::Reverse(slot.bytes_read()));
        let mut rooms = Vec::new();
        self.slots.retain(|slot| {
            rooms.extend(slot.is_idle().then_some(slot.affinity.room));
            let so_far = rooms.iter().filter(|room| **room == slot.affinity.room).count();
            !slot.is_idle() || so_far <= MAX_IDLE_IN_A_ROOM
        });
        self.slots.sort_by_key(|slot| std::cmp::Reverse(slot.last_used));
        let mut memory_kept = 0;
        self.slots.retain(|slot| {
            if !slot.is_idle() {
                return true;
            }
            let fits = memory_kept == 0 || memory_kept + slot.memory <= memory_budget;
            memory_kept += if fits { slot.memory } else { 0 };
            fits
        });
    }

    fn drop_expired(&mut self, now: Instant) {
        let has_expired =
            |slot: &Slot<_>| now - slot.last_used >= slot.affinity.room.time_to_live();
        self.slots.retain(|slot| !(slot.is_idle() && has_expired(slot)));
    }
}

impl<Instance> Slot<Instance> {
    fn is_idle(&self) -> bool {
        self.instance.is_some()
    }

    fn bytes_read(&self) -> u64 {
        self.subjects.iter().map(|(_, bytes)| bytes).sum()
    }

    fn bytes_read_for(&self, affinity: &Affinity) -> Option<u64> {
        let (_, bytes) = self.subjects.iter().find(|(subject, _)| *subject == affinity.subject)?;
        if self.affinity.room == affinity.room { Some(*bytes) } else { None }
    }

    /// A subject's figure is that of its largest reading, since polls would add up without end.
    fn note_bytes_read(&mut self, bytes: u64) {
        let bytes = bytes.max(self.bytes_read_for(&self.affinity).unwrap_or(0));
        self.subjects.retain(|(subject, _)| *subject != self.affinity.subject);
        if self.subjects.len() == MAX_SUBJECTS_OF_AN_INSTANCE {
            self.subjects.remove(0);
        }
        self.subjects.push((self.affinity.subject.clone(), bytes));
    }
}

#[cfg(test)]
mod tests;
