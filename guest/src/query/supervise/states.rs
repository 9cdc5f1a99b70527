//! `get_agent_states`.

use super::cursor::{self, Cursor, Mark};
use super::until;
use crate::api::{
    AgentState, AgentStates, CallStatus, LogOrId, PendingCall, Seconds, StatesReply, Until,
    WaitOutcome,
};
use crate::client::is_uuid;
use crate::excerpt::Excerpt;
use crate::notes::{Gap, Note};
use crate::prelude::*;
use crate::query::inspect::glance::{self, Costs};
use crate::query::page::Page;
use crate::query::{Answer, QueryContext};
use crate::session::{Agent, MAIN, Session, named_or_own_session};
use crate::state::{self, Clock, Judged, Subject};
use crate::time::{Time, span_argument};
use crate::transcript::Detail;
use crate::words::flag;

const DEFAULT_STALL_MILLIS: u64 = 300_000;
const DESCRIPTION_CHARS: usize = 50;
const PENDING_SUMMARY_CHARS: usize = 100;

impl Answer for AgentStates {
    fn answer(self, context: &mut QueryContext) -> Result<StatesReply> {
        refuse_to_wait(self.wait_seconds)?;
        let clock = clock(context, self.stall_seconds)?;
        let found = named_or_own_session(
            &mut context.reader,
            self.session_id.as_ref(),
            &context.caller,
            Detail::Activity,
        );
        let (session, chosen_by) = match (found, &self.session_id, self.until) {
            (Err(Error::NotFound(_)), Some(LogOrId(id)), Some(_)) if is_uuid(id) => {
                return Ok(before_first_line(context, id));
            }
            (found, ..) => found?,
        };
        let seen = self.cursor.map(|cursor| Cursor::decode(&cursor, &session.id)).transpose()?;

        let mut agents = state::judge(&session, &context.live, clock);
        let outcome_of =
            |until: Until| until::outcome(until, &session, &agents, seen.as_ref(), &context.caller);
        let outcome = self.until.map(outcome_of);
        let cursor = cursor::encode(&session.id, agents.iter().map(mark));
        let subagents = || agents.iter().filter(|agent| agent.id() != MAIN);
        let active_subagents = subagents().filter(|agent| !agent.has_ended()).count() as u32;
        let mut state_changed = None;
        if let Some(seen) = &seen {
            state_changed = Some(subagents().any(|agent| !seen.has_state(&mark(agent))));
            agents.retain(|agent| !seen.has(&mark(agent)));
        }
        agents.sort_by_key(Judged::urgency);

        for agent in agents.iter().filter(|it| !it.has_ended()).filter_map(Judged::logged) {
            let has_open_call = agent.open_calls().any(|call| !call.awaits_person());
            let gap = if has_open_call { Gap::Approvals } else { Gap::HeadlessErrors };
            agent.note_if_client_has(gap, &mut context.reader.notes);
        }

        let mut prices = context.prices()?;
        // A wait asks for no rows, and should not pay for their figures.
        let mut figures = None;
        let page = Page::new(self.offset, self.limit).beside(&cursor);
        let page = page.noted_rows(agents, "agents", &mut context.reader.notes, |_, agent| {
            let (counts, costs) = figures
                .get_or_insert_with(|| (call_counts(&session), Costs::of(&session, &mut prices)));
            let (calls, errors) = counts.get(agent.id()).copied().unwrap_or_default();
            let cost = costs.of_agent(agent.id());
            let context_pct =
                agent.logged().and_then(|it| glance::context_percent(it, &mut prices));
            AgentState {
                calls,
                errors,
                context_pct,
                cost: cost.dollars,
                lower_bound: cost.lower_bound,
                ..row(&session, &agent, clock.now)
            }
        });
        if page.next_offset.is_some() && seen.is_some() {
            context.note(Note::SameCursorForEachPage);
        }
        Ok(StatesReply {
            session_id: session.id.clone(),
            chosen_by,
            path: path_that_selects(&session),
            cursor,
            agents: page.rows,
            active_subagents,
            state_changed,
            outcome,
            next_offset: page.next_offset,
            notes: context.take_notes(),
        })
    }
}

pub fn refuse_to_wait(wait_seconds: Option<Seconds>) -> Result<()> {
    if span_argument("wait_seconds", wait_seconds)?.is_some_and(|millis| millis > 0) {
        let cause = "`wait_seconds` needs a host that waits. Ask again with the `cursor`.";
        return Err(Error::InvalidArgument(cause.into()));
    }
    Ok(())
}

pub fn clock(context: &QueryContext, stall_seconds: Option<Seconds>) -> Result<Clock> {
    let stall_millis =
        span_argument("stall_seconds", stall_seconds)?.unwrap_or(DEFAULT_STALL_MILLIS);
    Ok(Clock { now: context.reader.now(), stall_millis })
}

/// A worker that was just started under this id has no log yet, and is worth waiting for.
fn before_first_line(context: &mut QueryContext, id: &str) -> StatesReply {
    context.note(Note::NoLogYet);
    StatesReply {
        session_id: id.to_owned(),
        chosen_by: None,
        path: None,
        cursor: cursor::encode(id, core::iter::empty()),
        agents: Vec::new(),
        active_subagents: 0,
        state_changed: None,
        outcome: Some(WaitOutcome::Timeout),
        next_offset: None,
        notes: context.take_notes(),
    }
}

pub(super) fn mark(judged: &Judged) -> Mark {
    let last_line = judged.logged().map_or(0, |agent| agent.last_line);
    cursor::mark(judged.id(), judged.rule.state(), judged.rule.reason(), last_line)
}

/// A path selects a log's own agent, and a session only if that has a log.
fn path_that_selects(session: &Session) -> Option<String> {
    let has_one_top = session.agents[1..].iter().all(|agent| agent.parent.is_some());
    if session.top().has_own_log() && has_one_top { Some(session.top().path.clone()) } else { None }
}

/// The calls and the failed calls of each agent, over all of its logs.
fn call_counts(session: &Session) -> Map<&str, (u32, u32)> {
    let mut counts = Map::<&str, (u32, u32)>::default();
    for agent in &session.agents {
        let (calls, errors) = counts.entry(&agent.id).or_default();
        *calls += agent.calls().len() as u32;
        *errors += agent.calls().filter(|call| call.status() == CallStatus::Error).count() as u32;
    }
    counts
}

fn row(session: &Session, judged: &Judged, now: Time) -> AgentState {
    let shortened = |words: &Excerpt| words.one_line(DESCRIPTION_CHARS);
    let mut row = AgentState {
        agent_id: judged.id().to_owned(),
        parent: None,
        description: None,
        state: judged.rule.state(),
        reason: judged.rule.reason(),
        attention: flag(judged.needs_attention()),
        evidence: judged.evidence(),
        idle_seconds: judged.idle_millis() / 1000,
        last_line: 0,
        last_text: None,
        pending: None,
        calls: 0,
        errors: 0,
        context_pct: None,
        cost: None,
        lower_bound: None,
    };
    match judged.subject {
        Subject::Unlogged { subagent, parent } => {
            row.parent = Some(parent.id.clone());
            row.description = subagent.description.as_ref().map(shortened);
        }
        Subject::Logged(agent) => {
            let prompt = agent.thread().prompt.as_ref().map(|prompt| &prompt.start);
            row.parent = agent.parent.map(|parent| session.agents[parent].id.clone());
            row.description = agent.description.as_ref().or(prompt).map(shortened);
            row.last_line = agent.last_line;
            row.last_text = agent.thread().activity.last_text.clone();
            row.pending = pending_call(agent, now).filter(|_| !judged.has_exited());
        }
    }
    row
}

/// A question for a person, or else the oldest call that has no result.
fn pending_call(agent: &Agent, now: Time) -> Option<PendingCall> {
    let question = agent.open_calls().find(|call| call.awaits_person());
    let call = question.or(agent.open_calls().next())?;
    Some(PendingCall {
        tool: call.tool.to_string(),
        summary: call.summary.ends(PENDING_SUMMARY_CHARS),
        line: call.place.line,
        seconds: agent.age_of(call, now) / 1000,
    })
}
