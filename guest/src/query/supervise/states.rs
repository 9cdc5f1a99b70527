//! `get-agent-states`.

use super::cursor::{self, Cursor};
use super::judge::{self, Judgement};
use crate::event::{Role, Status};
use crate::prelude::*;
use crate::query::page::Page;
use crate::session::{Agent, MAIN, Reader, Session};
use crate::time::{Time, span_argument};
use crate::wit::supervise::{AgentState, PendingCall, StatesOptions, StatesReply};
use crate::words;

const DEFAULT_STALL_SECONDS: f64 = 300.0;

pub fn agent_states(
    reader: &mut Reader,
    session: Option<&str>,
    options: Option<StatesOptions>,
) -> Result<StatesReply> {
    let StatesOptions { cursor, stall_seconds, caller, offset, limit } =
        options.unwrap_or(StatesOptions {
            cursor: None,
            stall_seconds: None,
            caller: None,
            offset: None,
            limit: None,
        });
    let stall_millis =
        span_argument("stall_seconds", stall_seconds.unwrap_or(DEFAULT_STALL_SECONDS))?;
    let (session, chosen_by) = reader.named_or_own_session(session, caller.as_ref())?;
    let seen = cursor.map(|cursor| Cursor::decode(&cursor, &session.id)).transpose()?;
    let now = reader.now();

    let judgements = judge::judge_all(&session, now, stall_millis);
    let mut judged: Vec<_> =
        session.agents.iter().zip(judgements).filter(|(agent, _)| agent.is_supervised()).collect();
    let mark = |(agent, judgement): &(&Agent, Judgement)| {
        cursor::mark(&agent.id, judgement.state.name(), agent.last_line)
    };
    let cursor = cursor::encode(&session.id, judged.iter().map(mark));
    let subagents = || judged.iter().filter(|(agent, _)| agent.id != MAIN);
    let active_subagents =
        subagents().filter(|(_, judgement)| !judgement.state.has_ended()).count() as u32;
    let state_changed =
        seen.as_ref().map(|seen| subagents().any(|agent| !seen.has_state(&mark(agent))));

    judged.retain(|agent| seen.as_ref().is_none_or(|seen| !seen.has(&mark(agent))));
    judged.sort_by_key(|(_, judgement)| judgement.state);
    let page = Page::new(offset, limit).beside(&cursor);
    let (agents, next_offset) =
        page.noted_rows(judged, "agents", &mut reader.notes, |_, (agent, judgement)| {
            row(&session, agent, judgement, now)
        });
    if next_offset.is_some() && seen.is_some() {
        reader
            .notes
            .add("Pass the same cursor for each page, and the new one only after the last.");
    }
    let top = session.top();
    // A path selects a log's own agent, and a session only if it has a log.
    let is_selected_by_path =
        top.thread_index == 0 && session.agents[1..].iter().all(|agent| agent.parent.is_some());
    let path = is_selected_by_path.then(|| top.path.clone());
    Ok(StatesReply {
        session_id: session.id,
        chosen_by,
        path,
        cursor,
        agents,
        active_subagents,
        state_changed,
        next_offset,
        notes: reader.notes.take(),
    })
}

fn row(session: &Session, agent: &Agent, judgement: Judgement, now: Time) -> AgentState {
    let calls = || session.agents.iter().filter(|part| part.id == agent.id).flat_map(Agent::calls);
    let question = judge::open_calls(agent).find(|call| call.role == Role::Question);
    let pending = question.or(judge::open_calls(agent).next()).map(|call| PendingCall {
        tool: call.tool.to_string(),
        summary: words::gist_of_ends(&call.summary, 100),
        line: call.place.line,
        seconds: judge::age(call, agent, now) / 1000,
    });
    let prompt = agent.thread().prompt.as_ref().map(|(prompt, _)| prompt);
    AgentState {
        agent_id: agent.id.clone(),
        parent: agent.parent.map(|parent| session.agents[parent].id.clone()),
        description: agent.description.as_ref().or(prompt).map(|text| words::gist(text, 50)),
        state: judgement.state.name().into(),
        evidence: judgement.evidence,
        idle_seconds: now.millis_since(agent.last_active()) / 1000,
        last_line: agent.last_line,
        last_text: agent.thread().activity.last_text.clone(),
        pending,
        calls: calls().count() as u32,
        errors: calls().filter(|call| call.status() == Status::Error).count() as u32,
    }
}
