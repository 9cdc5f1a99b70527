//! `get_problems`.

use alloc::collections::BTreeMap;
use core::cmp::Reverse;

use crate::action::CallRole;
use crate::api::{
    CallLoop, CallStatus, Failure, LiveEvidence, Problems, ProblemsReply, SlowCall, State,
};
use crate::excerpt::Excerpt;
use crate::key::Key;
use crate::notes::{Gap, Note};
use crate::prelude::*;
use crate::query::page::Page;
use crate::query::{Answer, QueryContext};
use crate::session::{Agent, Session, named_or_own_session};
use crate::state::{self, Clock, loops};
use crate::time::{Time, span_argument};
use crate::transcript::{CallRecord, Detail, LastEvent};
use crate::words::{self, flag};

const DEFAULT_SLOW_MILLIS: u64 = 60_000;
const MAX_LINES: usize = 20;
const DESCRIPTION_CHARS: usize = 50;

/// Descriptions get no room of their own in a reply, so they have to fit what the lists leave.
const MAX_DESCRIPTIONS: usize = 20;

impl Answer for Problems {
    fn answer(self, context: &mut QueryContext) -> Result<ProblemsReply> {
        let slow_millis =
            span_argument("slow_seconds", self.slow_seconds)?.unwrap_or(DEFAULT_SLOW_MILLIS);
        let (session, chosen_by) = named_or_own_session(
            &mut context.reader,
            self.session_id.as_ref(),
            &context.caller,
            Detail::Activity,
        )?;
        let now = context.reader.now();
        let failures = failures(&session);
        let loops = call_loops(&session);
        let slow = slow_calls(&session, now, slow_millis);
        if let Some(note) = failed_agents(&session, &context.live, now) {
            context.note(note);
        }
        for gap in [Gap::ExitStatuses, Gap::HeadlessErrors] {
            session.top().note_if_client_has(gap, &mut context.reader.notes);
        }

        let page = Page::new(self.offset, self.limit).shared_by(&[&failures, &loops, &slow]);
        let failures = page.of(failures, "failures", &mut context.reader.notes);
        let loops = page.of(loops, "loops", &mut context.reader.notes);
        let slow = page.of(slow, "slow calls", &mut context.reader.notes);
        let named = failures.rows.iter().map(|row| &row.agent_id);
        let named = named.chain(loops.rows.iter().map(|row| &row.agent_id));
        let named = named.chain(slow.rows.iter().map(|row| &row.agent_id));
        Ok(ProblemsReply {
            descriptions: descriptions(&session, named.collect()),
            session_id: session.id,
            chosen_by,
            next_offset: failures.next_offset.or(loops.next_offset).or(slow.next_offset),
            failures: failures.rows,
            loops: loops.rows,
            slow: slow.rows,
            notes: context.take_notes(),
        })
    }
}

/// How many different calls of the agent failed, and did not succeed later.
pub fn unresolved_failures(agent: &Agent) -> u32 {
    let mut failing = Set::default();
    for call in agent.calls() {
        match call.status() {
            CallStatus::Error => _ = failing.insert(call.identity),
            CallStatus::Ok if !call.runs_on() => _ = failing.remove(&call.identity),
            _ => {}
        }
    }
    failing.len() as u32
}

fn descriptions(session: &Session, ids: Set<&String>) -> Option<BTreeMap<String, Excerpt>> {
    let described =
        session.agents.iter().filter(|agent| ids.contains(&agent.id)).filter_map(|agent| {
            Some((agent.id.clone(), agent.description.as_ref()?.one_line(DESCRIPTION_CHARS)))
        });
    Some(described.take(MAX_DESCRIPTIONS).collect()).filter(|all: &BTreeMap<_, _>| !all.is_empty())
}

/// An agent can fail with no call failing, and three empty lists would then look like good news.
fn failed_agents(session: &Session, live: &LiveEvidence, now: Time) -> Option<Note> {
    let agents = state::judge(session, live, Clock { now, stall_millis: u64::MAX });
    let mut failed = agents.iter().filter(|agent| agent.rule.state() == State::Failed);
    let first = failed.next()?;
    Some(Note::FailedAgents {
        first: words::shortened(first.id(), 200),
        evidence: first.evidence(),
        others: failed.count() as u64,
    })
}

/// Unresolved ones first, then the newest.
fn failures(session: &Session) -> Vec<Failure> {
    let mut failures: Vec<_> = session.launched_agents().flat_map(failures_of).collect();
    failures.sort_by_key(|(time, row)| (row.resolved, Reverse((*time, row.result_line))));
    failures.into_iter().map(|(_, row)| row).collect()
}

/// Each with the time of its last call.
fn failures_of(agent: &Agent) -> Vec<(Option<Time>, Failure)> {
    let mut equal_failures = Map::<Key, Vec<&CallRecord>>::default();
    let mut last_success = Map::<Key, u64>::default();
    for call in agent.calls() {
        let Some(result) = call.fingerprint() else { continue };
        if call.status() == CallStatus::Error {
            equal_failures.entry(call.identity.and(result.0)).or_default().push(call);
        } else if call.status() == CallStatus::Ok && !call.runs_on() {
            last_success.insert(call.identity, call.place.line);
        }
    }
    let mut failures = Vec::new();
    for calls in equal_failures.into_values() {
        let last = calls[calls.len() - 1];
        let Some((error, result_line)) = last.failure() else { continue };
        let is_resolved = last_success.get(&last.identity) > Some(&last.place.line);
        let failure = Failure {
            agent_id: agent.id.clone(),
            tool: last.tool.to_string(),
            summary: last.summary.clone(),
            error: error.clone(),
            count: calls.len() as u32,
            lines: last_lines(&calls),
            result_line,
            resolved: flag(is_resolved),
        };
        failures.push((last.time, failure));
    }
    failures
}

/// Newest first.
fn call_loops(session: &Session) -> Vec<CallLoop> {
    let mut all = Vec::new();
    for agent in session.launched_agents() {
        for found in loops::loops(agent) {
            let last = found.last();
            let row = CallLoop {
                agent_id: agent.id.clone(),
                tool: last.tool.to_string(),
                summary: last.summary.clone(),
                count: found.calls.len() as u32,
                lines: last_lines(&found.calls),
            };
            all.push((last.time, row));
        }
    }
    all.sort_by_key(|(time, _)| Reverse(*time));
    all.into_iter().map(|(_, row)| row).collect()
}

/// Pending ones first, then the slowest.
fn slow_calls(session: &Session, now: Time, slow_millis: u64) -> Vec<SlowCall> {
    let has_run = |call: &&CallRecord| matches!(call.status(), CallStatus::Ok | CallStatus::Error);
    let mut slow = Vec::new();
    for agent in session.launched_agents() {
        let is_in_turn = !matches!(agent.thread().activity.last, LastEvent::End(..));
        let finished = agent.calls().filter(has_run).map(|call| (call, call.millis()));
        let pending = agent.open_calls().map(|call| (call, Some(agent.age_of(call, now))));
        for (call, millis) in finished.chain(pending) {
            if let Some(millis) = millis
                && millis >= slow_millis
                && can_be_slow(call)
            {
                slow.push(SlowCall {
                    agent_id: agent.id.clone(),
                    tool: call.tool.to_string(),
                    summary: call.summary.clone(),
                    seconds: millis / 1000,
                    line: call.place.line,
                    pending: flag(call.outcome.is_none() || (call.runs_on() && is_in_turn)),
                });
            }
        }
    }
    slow.sort_by_key(|call| Reverse((call.pending, call.seconds)));
    slow
}

/// The time of a poll counts for the call that started the job.
fn can_be_slow(call: &CallRecord) -> bool {
    let is_for_others = matches!(call.role, CallRole::Launch(_) | CallRole::Await);
    !is_for_others && !call.role.awaits_person() && call.polled_job.is_none()
}

fn last_lines(calls: &[&CallRecord]) -> Vec<u64> {
    calls[calls.len().saturating_sub(MAX_LINES)..].iter().map(|call| call.place.line).collect()
}
