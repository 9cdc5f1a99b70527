//! What is known of one agent. The rules see nothing else.

use super::loops;
use crate::action::CallRole;
use crate::event::Verdict;
use crate::excerpt::Excerpt;
use crate::session::{Agent, MAIN, UnloggedSubagent};
use crate::time::Time;
use crate::transcript::{CallRecord, LastEvent};

#[derive(Clone, Default)]
pub struct Observations<'a> {
    pub is_main: bool,
    /// It was launched, and has written nothing.
    pub has_no_log: bool,
    pub last_event: LastEvent,
    pub last_event_line: u64,
    pub idle_millis: u64,
    /// It has been idle for the time after which an agent is stalled.
    pub is_silent: bool,
    /// What its parent was told of its end, unless it has written since.
    pub parent_was_told: Option<Verdict>,
    /// Its oldest call that has no result.
    pub open_call: Option<OpenCall<'a>>,
    pub open_question: Option<OpenCall<'a>>,
    /// A call that has no result launches or awaits a subagent.
    pub call_awaits_subagents: bool,
    pub subagents: Subagents,
    pub current_loop: Option<Repeats>,
}

#[derive(Clone, Copy)]
pub struct OpenCall<'a> {
    pub tool: &'a str,
    pub age_millis: u64,
}

#[derive(Clone, Copy, Default)]
pub struct Subagents {
    /// Those that have not ended.
    pub active: u64,
    /// Those of them that are stalled.
    pub stalled: u64,
}

#[derive(Clone)]
pub struct Repeats {
    pub call: Excerpt,
    pub count: usize,
}

pub fn agent(
    agent: &Agent,
    subagents: Subagents,
    now: Time,
    stall_millis: u64,
) -> Observations<'_> {
    let activity = &agent.thread().activity;
    let idle_millis = now.millis_since(agent.last_active());
    let open = |is_wanted: fn(&CallRecord) -> bool| {
        let call = agent.open_calls().find(|call| is_wanted(call))?;
        Some(OpenCall { tool: &call.tool, age_millis: agent.age_of(call, now) })
    };
    let awaits = |call: &CallRecord| matches!(call.role, CallRole::Launch(_) | CallRole::Await);
    let is_silent = idle_millis >= stall_millis;
    // Finding a loop takes a pass over the calls, and matters only to an agent that is at work.
    let may_loop = !is_silent && !matches!(activity.last, LastEvent::End(..));
    let current_loop = if may_loop { loops::current_loop(agent) } else { None };
    Observations {
        is_main: agent.id == MAIN,
        has_no_log: false,
        last_event: activity.last.clone(),
        last_event_line: activity.line,
        idle_millis,
        is_silent,
        parent_was_told: agent.end_notice.map(|notice| notice.verdict),
        open_call: open(|_| true),
        open_question: open(|call| call.role == CallRole::Question),
        call_awaits_subagents: open(awaits).is_some(),
        subagents,
        current_loop: current_loop
            .map(|calls| Repeats { call: calls[0].label(), count: calls.len() }),
    }
}

pub fn unlogged(subagent: &UnloggedSubagent, now: Time, stall_millis: u64) -> Observations<'_> {
    let idle_millis = now.millis_since(subagent.launched_at);
    let is_silent = idle_millis >= stall_millis;
    Observations { has_no_log: true, idle_millis, is_silent, ..Observations::default() }
}
