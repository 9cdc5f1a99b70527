//! Finding an agent's loops: the same call with the same result, three times or more, with no
//! successful file change and no new prompt in between.

use crate::action::CallRole;
use crate::api::CallStatus;
use crate::key::Key;
use crate::prelude::*;
use crate::session::Agent;
use crate::transcript::CallRecord;

const MIN_REPEATS: usize = 3;

/// An agent is looping while a loop has one of its last so many finished calls.
const RECENT_CALLS: usize = 5;

/// The calls of one loop, in order.
pub type Loop<'a> = Vec<&'a CallRecord>;

pub fn loops(agent: &Agent) -> Vec<Loop<'_>> {
    loops_among(agent.calls())
}

/// The loop that the agent is still in.
pub fn current_loop(agent: &Agent) -> Option<Loop<'_>> {
    let since_change =
        agent.calls().rposition(CallRecord::made_progress).map_or(0, |index| index + 1);
    let calls = || agent.calls().skip(since_change);
    let recent_from =
        calls().rev().filter(|call| call.outcome.is_some()).take(RECENT_CALLS).last()?.place.line;
    let is_recent = |calls: &Loop| calls.last().is_some_and(|last| last.place.line >= recent_from);
    loops_among(calls())
        .into_iter()
        .filter(is_recent)
        .max_by_key(|calls| (calls.len(), calls[0].status() == CallStatus::Error))
}

fn loops_among<'a>(calls: impl Iterator<Item = &'a CallRecord>) -> Vec<Loop<'a>> {
    let mut repeats = Map::<Key, Loop>::default();
    let mut changes = 0;
    for call in calls {
        let can_loop = !matches!(call.role, CallRole::Poll | CallRole::Await | CallRole::Question);
        if call.made_progress() {
            changes += 1;
        } else if let Some(outcome) = call.outcome.as_ref().filter(|outcome| {
            can_loop && matches!(outcome.status, CallStatus::Ok | CallStatus::Error)
        }) {
            let key = call
                .identity
                .and(outcome.fingerprint.0)
                .and(outcome.status as u64)
                .and(changes)
                .and(call.prompts_before.into());
            repeats.entry(key).or_default().push(call);
        }
    }
    let mut loops: Vec<Loop> =
        repeats.into_values().filter(|calls| calls.len() >= MIN_REPEATS).collect();
    loops.sort_by_key(|calls| (calls[0].place.line, calls[0].index_in_line));
    loops
}
