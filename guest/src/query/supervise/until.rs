//! Whether what a caller waits for has come. The host does the waiting, by asking again.

use super::cursor::Cursor;
use super::states::mark;
use crate::api::{AgentStates, Caller, Query, Until, WaitOutcome};
use crate::key::Key;
use crate::prelude::*;
use crate::session::{Agent, MAIN, Session};
use crate::state::Judged;
use crate::transcript::CallRecord;

pub fn outcome(
    until: Until,
    session: &Session,
    agents: &[Judged],
    seen: Option<&Cursor>,
    caller: &Caller,
) -> WaitOutcome {
    let waiters = waiters(session, caller);
    let others = || agents.iter().filter(|agent| !waiters.contains(agent.id()));
    let is_unseen = |agent: &Judged| seen.is_none_or(|seen| !seen.has_state(&mark(agent)));
    match until {
        Until::Change if seen.is_some() && others().any(is_unseen) => WaitOutcome::Changed,
        Until::Attention if others().any(|it| it.needs_attention() && is_unseen(it)) => {
            WaitOutcome::Attention
        }
        Until::Attention | Until::Done if others().all(Judged::has_ended) => WaitOutcome::Done,
        _ => WaitOutcome::Timeout,
    }
}

/// The ids of the agent that asks and of those above it. None of them can end while it waits.
fn waiters<'a>(session: &'a Session, caller: &Caller) -> Set<&'a str> {
    let own_ids = [&caller.calling_session_id, &caller.session_id];
    let is_own_session = own_ids.iter().any(|id| id.as_ref() == Some(&session.id));
    let call_id = caller.tool_use_id.as_ref().map(Key::of);
    let is_caller = |agent: &Agent| {
        // From a shell the call has no id, but it is in the log and has not returned.
        let is_waiting = |call: &CallRecord| {
            call.tool.ends_with(AgentStates::NAME) || call.summary.contains("subwatch ")
        };
        let is_this_call = |call: &CallRecord| match call_id {
            Some(id) => call.key == id,
            None => is_own_session && caller.calling_agent_id.is_none() && is_waiting(call),
        };
        caller.calling_agent_id.as_ref() == Some(&agent.id)
            || (is_own_session && agent.id == MAIN)
            || agent.open_calls().any(is_this_call)
    };
    let mut waiters = Set::default();
    for agent in session.agents.iter().filter(|agent| is_caller(agent)) {
        let parent = |agent: &&Agent| agent.parent.map(|index| &session.agents[index]);
        waiters.extend(core::iter::successors(Some(agent), parent).map(|it| it.id.as_str()));
    }
    waiters
}
