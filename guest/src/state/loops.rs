//! Finding an agent's loops. A false one costs its supervisor a turn, so doubt means no loop.
//!
//! - *Repeats*: the same call with the same result three times. Between one and the next lie no
//!   prompt, no progress, and at most three calls that are new since the last of either. So
//!   `test, read, test, read, test` is a loop, and a `git status` after every ten files is none.
//!   A call that succeeds between waits is a look at what is awaited, and none either.
//! - *No progress*: the same call fails in the same way six times running, whatever was edited.

use crate::action::{CallRole, Progress};
use crate::api::CallStatus;
use crate::key::Key;
use crate::prelude::*;
use crate::session::Agent;
use crate::transcript::CallRecord;

const MIN_REPEATS: usize = 3;
const MAX_NEW_CALLS_BETWEEN: usize = 3;
const MIN_FAILURES_WITHOUT_PROGRESS: usize = 6;

/// An agent is looping while a loop has one of its last so many finished calls.
const RECENT_CALLS: usize = 5;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LoopKind {
    Repeats,
    NoProgress,
}

pub struct Loop<'a> {
    pub kind: LoopKind,
    /// In order. There are several.
    pub calls: Vec<&'a CallRecord>,
    /// Nothing has come since that would end it.
    is_open: bool,
}

impl<'a> Loop<'a> {
    pub fn last(&self) -> &'a CallRecord {
        self.calls[self.calls.len() - 1]
    }
}

/// In the order of their first calls. Repeats within a longer run of failures are not listed apart.
pub fn loops(agent: &Agent) -> Vec<Loop<'_>> {
    let mut loops = all_loops(agent.calls());
    // The longer comes first, and claims its calls.
    loops.sort_by_key(|found| usize::MAX - found.calls.len());
    let mut claimed = Set::default();
    loops.retain(|found| {
        let is_unclaimed = !claimed.contains(&found.last().key);
        claimed.extend(found.calls.iter().map(|call| call.key));
        is_unclaimed
    });
    loops.sort_by_key(|found| (found.calls[0].place.line, found.calls[0].part));
    loops
}

/// The loop that the agent is still in.
pub fn current_loop(agent: &Agent) -> Option<Loop<'_>> {
    let finished = agent.calls().rev().filter(|it| it.outcome.is_some() && it.polled_job.is_none());
    let recent_from = finished.take(RECENT_CALLS).last()?.place.line;
    let prompts = agent.thread().activity.prompts;
    let mut loops = all_loops(agent.calls());
    loops.retain(|found| {
        let last = found.last();
        found.is_open && last.place.line >= recent_from && last.prompts_before == prompts
    });
    loops.into_iter().max_by_key(|found| {
        let has_failed = found.last().status() == CallStatus::Error;
        (found.kind == LoopKind::Repeats, found.calls.len(), has_failed, found.last().place.line)
    })
}

/// The longest loop that ends with the last of `calls`.
pub fn loop_at_end<'a>(calls: &[&'a CallRecord]) -> Option<Loop<'a>> {
    let last = *calls.last()?;
    let mut loops = all_loops(calls.iter().copied());
    loops.retain(|found| found.is_open && core::ptr::eq(found.last(), last));
    loops.into_iter().max_by_key(|found| (found.calls.len(), found.kind == LoopKind::Repeats))
}

fn all_loops<'a>(calls: impl Iterator<Item = &'a CallRecord>) -> Vec<Loop<'a>> {
    let mut finder = LoopFinder::default();
    let mut prompts = 0;
    // What a poll of a job sees is part of the result of the call that started the job.
    for call in calls.filter(|call| call.polled_job.is_none() || can_loop(call)) {
        if call.prompts_before != prompts {
            prompts = call.prompts_before;
            finder.close_repeats(false);
            finder.close_failures(false);
        }
        finder.add(call);
    }
    finder.close_repeats(true);
    finder.close_failures(true);
    finder.found
}

/// Polls and waits are meant to be repeated.
fn can_loop(call: &CallRecord) -> bool {
    !is_wait(call) && !call.role.awaits_person() && call.has_whole_result()
}

fn is_wait(call: &CallRecord) -> bool {
    matches!(call.role, CallRole::Poll | CallRole::Await)
}

/// Equal calls with equal results.
#[derive(Default)]
struct Run<'a> {
    calls: Vec<&'a CallRecord>,
    /// How many new calls and how many waits there had been up to its last.
    new_calls_at_last: usize,
    waits_at_last: usize,
}

#[derive(Default)]
struct LoopFinder<'a> {
    found: Vec<Loop<'a>>,
    /// By call and result, since the last prompt or progress.
    repeats: Map<Key, Run<'a>>,
    new_calls: usize,
    waits: usize,
    /// The latest equal failures of each call, since the last prompt.
    failures: Map<Key, Vec<&'a CallRecord>>,
    /// The line of each call's last success.
    successes: Map<Key, u64>,
    /// The calls so far that may have edited anything.
    possible_edits: Set<Key>,
}

impl<'a> LoopFinder<'a> {
    fn add(&mut self, call: &'a CallRecord) {
        let Some(result) = call.fingerprint() else { return };
        if call.status() == CallStatus::Ok {
            self.successes.insert(call.identity, call.place.line);
        }
        if can_loop(call) {
            self.add_to_failures(call);
        }
        let is_progress = match call.progress() {
            Progress::Certain => true,
            Progress::IfNew => self.possible_edits.insert(call.identity),
            Progress::None => false,
        };
        if is_progress {
            self.close_repeats(false);
        }
        if call.progress() != Progress::Certain {
            self.add_to_repeats(call, call.identity.and(result.0));
        }
    }

    fn add_to_repeats(&mut self, call: &'a CallRecord, call_and_result: Key) {
        self.new_calls += usize::from(!self.repeats.contains_key(&call_and_result));
        let run = self.repeats.entry(call_and_result).or_default();
        let mut broken_off = Vec::new();
        let looks_again = call.status() == CallStatus::Ok && self.waits > run.waits_at_last;
        if looks_again || self.new_calls - run.new_calls_at_last > MAX_NEW_CALLS_BETWEEN {
            broken_off = core::mem::take(&mut run.calls);
        }
        if can_loop(call) {
            run.calls.push(call);
        }
        run.new_calls_at_last = self.new_calls;
        run.waits_at_last = self.waits;
        self.waits += usize::from(is_wait(call));
        self.keep(LoopKind::Repeats, broken_off, false);
    }

    fn add_to_failures(&mut self, call: &'a CallRecord) {
        let mut streak = self.failures.remove(&call.identity).unwrap_or_default();
        if streak.last().is_some_and(|last| last.fingerprint() != call.fingerprint()) {
            self.keep(LoopKind::NoProgress, core::mem::take(&mut streak), false);
        }
        // A search that finds nothing after each edit may be just what the agent hopes for.
        if call.status() == CallStatus::Error && !call.is_probe {
            streak.push(call);
            self.failures.insert(call.identity, streak);
        }
    }

    fn close_repeats(&mut self, is_at_end: bool) {
        for run in core::mem::take(&mut self.repeats).into_values() {
            // A call that has since succeeded with another result has got somewhere.
            let has_moved_on = run.calls.last().is_some_and(|last| {
                self.successes.get(&last.identity).is_some_and(|line| *line > last.place.line)
            });
            self.keep(LoopKind::Repeats, run.calls, is_at_end && !has_moved_on);
        }
    }

    fn close_failures(&mut self, is_at_end: bool) {
        for streak in core::mem::take(&mut self.failures).into_values() {
            self.keep(LoopKind::NoProgress, streak, is_at_end);
        }
    }

    fn keep(&mut self, kind: LoopKind, calls: Vec<&'a CallRecord>, is_open: bool) {
        let fewest = match kind {
            LoopKind::Repeats => MIN_REPEATS,
            LoopKind::NoProgress => MIN_FAILURES_WITHOUT_PROGRESS,
        };
        if calls.len() >= fewest {
            self.found.push(Loop { kind, calls, is_open });
        }
    }
}
