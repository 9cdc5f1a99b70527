//! `get-problems`.

use core::cmp::Reverse;

use super::judge::{self, State};
use super::loops;
use crate::event::{Role, Status};
use crate::key::Key;
use crate::notes::Notes;
use crate::prelude::*;
use crate::query::page::{self, Page};
use crate::session::{Agent, Reader, Session};
use crate::time::{Time, span_argument};
use crate::transcript::CallRecord;
use crate::wit::supervise::{CallLoop, Failure, ProblemsOptions, ProblemsReply, SlowCall};
use crate::words;

const DEFAULT_SLOW_SECONDS: f64 = 60.0;
const MAX_LINES: usize = 20;

pub fn problems(
    reader: &mut Reader,
    session: Option<&str>,
    options: Option<ProblemsOptions>,
) -> Result<ProblemsReply> {
    let ProblemsOptions { slow_seconds, caller, offset, limit } = options
        .unwrap_or(ProblemsOptions { slow_seconds: None, caller: None, offset: None, limit: None });
    let slow_millis = span_argument("slow_seconds", slow_seconds.unwrap_or(DEFAULT_SLOW_SECONDS))?;
    let (session, chosen_by) = reader.named_or_own_session(session, caller.as_ref())?;
    let now = reader.now();
    let agents = || session.agents.iter().filter(|agent| !agent.is_internal);

    let mut failures: Vec<_> = agents().flat_map(failures).collect();
    failures
        .sort_by_key(|(time, failure)| (failure.resolved, Reverse((*time, failure.result_line))));
    let mut loops: Vec<_> = agents().flat_map(call_loops).collect();
    loops.sort_by_key(|(time, _)| Reverse(*time));
    let mut slow: Vec<_> = agents().flat_map(|agent| slow_calls(agent, now, slow_millis)).collect();
    slow.sort_by_key(|call| Reverse((call.pending, call.seconds)));

    let page = Page::new(offset, limit).shared_by(&[
        &|index| failures.get(index).map(|(_, row)| page::size(row)),
        &|index| loops.get(index).map(|(_, row)| page::size(row)),
        &|index| slow.get(index).map(page::size),
    ]);
    let notes = &mut reader.notes;
    note_failed_agents(&session, now, notes);
    let (failures, more_failures) = page.noted_rows(failures, "failures", notes, |_, (_, row)| row);
    let (loops, more_loops) = page.noted_rows(loops, "loops", notes, |_, (_, row)| row);
    let (slow, more_slow) = page.noted_rows(slow, "slow calls", notes, |_, row| row);
    let next_offset = more_failures.or(more_loops).or(more_slow);
    Ok(ProblemsReply {
        session_id: session.id,
        chosen_by,
        failures,
        loops,
        slow,
        next_offset,
        notes: notes.take(),
    })
}

/// An agent can fail with no call failing, and three empty lists would then look like good news.
fn note_failed_agents(session: &Session, now: Time, notes: &mut Notes) {
    let judged = session.agents.iter().zip(judge::judge_all(session, now, u64::MAX));
    let mut failed = judged
        .filter(|(agent, judgement)| agent.is_supervised() && judgement.state == State::Failed);
    if let Some((agent, judgement)) = failed.next() {
        let others = match failed.count() as u64 {
            0 => String::new(),
            more => format!(
                " So did {}; the agents' states say why.",
                words::counted(more, "other agent")
            ),
        };
        notes.add(format!(
            "Agent {} failed ({}).{others}",
            words::clip(&agent.id, 200),
            judgement.evidence
        ));
    }
}

/// Each with the time of its last call.
fn failures(agent: &Agent) -> impl Iterator<Item = (Option<Time>, Failure)> {
    let mut folded = Map::<Key, Vec<&CallRecord>>::default();
    let mut last_success = Map::<Key, u64>::default();
    for call in agent.calls() {
        match &call.outcome {
            Some(outcome) if outcome.status == Status::Error => {
                folded.entry(call.identity.and(outcome.likeness.0)).or_default().push(call)
            }
            Some(outcome) if outcome.status == Status::Ok => {
                _ = last_success.insert(call.identity, call.place.line)
            }
            _ => {}
        }
    }
    folded.into_values().filter_map(move |calls| {
        let last = *calls.last()?;
        let outcome = last.outcome.as_ref()?;
        let failure = Failure {
            agent_id: agent.id.clone(),
            tool: last.tool.to_string(),
            summary: last.summary.to_string(),
            error: outcome.error.to_string(),
            count: calls.len() as u32,
            lines: last_lines(&calls),
            result_line: outcome.line,
            resolved: last_success
                .get(&last.identity)
                .is_some_and(|line| *line > last.place.line)
                .then_some(true),
        };
        Some((last.time, failure))
    })
}

fn call_loops(agent: &Agent) -> impl Iterator<Item = (Option<Time>, CallLoop)> {
    loops::loops(agent).into_iter().map(|calls| {
        let last = calls[calls.len() - 1];
        let (agent_id, tool, summary) =
            (agent.id.clone(), last.tool.to_string(), last.summary.to_string());
        (
            last.time,
            CallLoop {
                agent_id,
                tool,
                summary,
                count: calls.len() as u32,
                lines: last_lines(&calls),
            },
        )
    })
}

fn slow_calls(agent: &Agent, now: Time, slow_millis: u64) -> impl Iterator<Item = SlowCall> {
    let finished = agent.calls().filter(|call| matches!(call.status(), Status::Ok | Status::Error));
    let timed = finished.filter_map(|call| Some((call, call.millis()?)));
    let timed =
        timed.chain(judge::open_calls(agent).map(move |call| (call, judge::age(call, agent, now))));
    let waits_for_another =
        |call: &CallRecord| matches!(call.role, Role::Question | Role::Launch(_) | Role::Await);
    timed.filter(move |(call, millis)| *millis >= slow_millis && !waits_for_another(call)).map(
        |(call, millis)| SlowCall {
            agent_id: agent.id.clone(),
            tool: call.tool.to_string(),
            summary: call.summary.to_string(),
            seconds: millis / 1000,
            line: call.place.line,
            pending: call.outcome.is_none().then_some(true),
        },
    )
}

fn last_lines(calls: &[&CallRecord]) -> Vec<u64> {
    calls[calls.len().saturating_sub(MAX_LINES)..].iter().map(|call| call.place.line).collect()
}
