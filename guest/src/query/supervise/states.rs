//! `get_agent_states`.

use super::cursor::{self, Cursor, Mark};
use crate::api::{AgentState, AgentStates, CallStatus, PendingCall, StatesReply};
use crate::excerpt::{self, Excerpt};
use crate::notes::Note;
use crate::prelude::*;
use crate::query::page::Page;
use crate::query::{Answer, QueryContext};
use crate::session::{Agent, MAIN, Session, named_or_own_session};
use crate::state::{self, Judged, Subject};
use crate::time::{Time, span_argument};
use crate::words::flag;

const DEFAULT_STALL_MILLIS: u64 = 300_000;
const DESCRIPTION_CHARS: usize = 50;
const PENDING_SUMMARY_CHARS: usize = 100;

impl Answer for AgentStates {
    fn answer(self, context: &mut QueryContext) -> Result<StatesReply> {
        if span_argument("wait_seconds", self.wait_seconds)?.is_some_and(|millis| millis > 0) {
            let cause = "`wait_seconds` needs a host that waits. Ask again with the `cursor`.";
            return Err(Error::InvalidArgument(cause.into()));
        }
        let stall_millis =
            span_argument("stall_seconds", self.stall_seconds)?.unwrap_or(DEFAULT_STALL_MILLIS);
        let (session, chosen_by) =
            named_or_own_session(&mut context.reader, self.session_id.as_ref(), &context.caller)?;
        let seen = self.cursor.map(|cursor| Cursor::decode(&cursor, &session.id)).transpose()?;
        let now = context.reader.now();

        let mut agents = state::judge(&session, now, stall_millis);
        let cursor = cursor::encode(&session.id, agents.iter().map(mark));
        let subagents = || agents.iter().filter(|agent| agent.id() != MAIN);
        let active_subagents = subagents().filter(|agent| !agent.has_ended()).count() as u32;
        let mut state_changed = None;
        if let Some(seen) = &seen {
            state_changed = Some(subagents().any(|agent| !seen.has_state(&mark(agent))));
            agents.retain(|agent| !seen.has(&mark(agent)));
        }
        agents.sort_by_key(|agent| (!agent.needs_attention(), agent.rule.rank()));

        let counts = call_counts(&session);
        let page = Page::new(self.offset, self.limit).beside(&cursor);
        let page = page.noted_rows(agents, "agents", &mut context.reader.notes, |_, agent| {
            let (calls, errors) = counts.get(agent.id()).copied().unwrap_or_default();
            AgentState { calls, errors, ..row(&session, &agent, now) }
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
            next_offset: page.next_offset,
            notes: context.take_notes(),
        })
    }
}

fn mark(judged: &Judged) -> Mark {
    let last_line = match judged.subject {
        Subject::Logged(agent) => agent.last_line,
        Subject::Unlogged { .. } => 0,
    };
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
    let shortened = |words: &Excerpt| excerpt::one_line(&**words, DESCRIPTION_CHARS);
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
            row.pending = pending_call(agent, now);
        }
    }
    row
}

/// A question for a person, or else the oldest call that has no result.
fn pending_call(agent: &Agent, now: Time) -> Option<PendingCall> {
    let question = agent.open_calls().find(|call| call.role.awaits_person());
    let call = question.or(agent.open_calls().next())?;
    Some(PendingCall {
        tool: call.tool.to_string(),
        summary: excerpt::ends(&call.summary, PENDING_SUMMARY_CHARS),
        line: call.place.line,
        seconds: agent.age_of(call, now) / 1000,
    })
}
