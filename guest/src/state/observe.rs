//! What is known of one agent. The rules see nothing else.

use super::loops::{self, LoopKind};
use crate::action::CallRole;
use crate::event::{Ending, Verdict};
use crate::excerpt::Excerpt;
use crate::session::{Agent, Awaited, MAIN, UnloggedSubagent};
use crate::time::Time;
use crate::transcript::{CallRecord, LastEvent};

/// A server never ends, so background work is awaited for this long, or until an agent would stall.
const LONGEST_BACKGROUND_MILLIS: u64 = 60 * 60 * 1000;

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
    /// The client has written that the process which ran it has ended.
    pub has_exited: bool,
    /// How its parent was told that it ended, unless it has written since.
    pub verdict: Option<Verdict>,
    pub parent_knows_of_end: bool,
    /// Its oldest call that has no result.
    pub open_call: Option<OpenCall<'a>>,
    pub call_for_person: Option<OpenCall<'a>>,
    /// A call that has no result launches or awaits a subagent.
    pub call_awaits_subagents: bool,
    pub subagents: Subagents,
    pub background_work: Option<Awaited>,
    pub millis_to_wake_up: Option<u64>,
    pub limit_resets_at: Option<Time>,
    pub current_loop: Option<CurrentLoop>,
}

impl Observations<'_> {
    /// How its last turn ended, unless another has begun.
    pub fn ending(&self) -> Option<Ending> {
        match self.last_event {
            LastEvent::End(ending, _) => Some(ending),
            _ => None,
        }
    }
}

#[derive(Clone, Copy)]
pub struct OpenCall<'a> {
    pub tool: &'a str,
    pub age_millis: u64,
    pub is_for_approval: bool,
}

#[derive(Clone, Copy, Default)]
pub struct Subagents {
    /// Those that have not ended.
    pub active: u64,
    /// Those of them that are stalled.
    pub stalled: u64,
    /// Those that were at work when the client exited.
    pub killed: u64,
    /// When any of them, ended or not, last wrote.
    pub last_active: Option<Time>,
}

#[derive(Clone)]
pub struct CurrentLoop {
    pub kind: LoopKind,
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
        let is_for_approval = call.role == CallRole::Approval;
        Some(OpenCall { tool: &call.tool, age_millis: agent.age_of(call, now), is_for_approval })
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
        has_exited: agent.has_exited,
        verdict: agent.verdict(),
        parent_knows_of_end: agent.end_notice.is_some_and(|it| it.verdict != Verdict::Parked),
        open_call: open(|_| true),
        call_for_person: open(|call| call.role.awaits_person()),
        call_awaits_subagents: open(awaits).is_some(),
        subagents,
        background_work: background_work(agent, subagents, oldest_awaited(now, stall_millis)),
        millis_to_wake_up: activity.wakes_at.filter(|it| *it > now).map(|it| it.millis_since(now)),
        // A time that had passed by then is that of an earlier limit.
        limit_resets_at: activity.limit_resets_at.filter(|time| Some(*time) > activity.time),
        current_loop: current_loop.map(|found| CurrentLoop {
            kind: found.kind,
            call: found.last().label(),
            count: found.calls.len(),
        }),
    }
}

fn background_work(agent: &Agent, subagents: Subagents, oldest: Time) -> Option<Awaited> {
    if let Some(work) = &agent.background_work {
        // A workflow may run for hours, and shows that it does through its agents.
        let sign_of_life = subagents.last_active.filter(|_| work.awaited == Awaited::Workflow);
        if Some(work.since).max(sign_of_life) > Some(oldest) {
            return Some(work.awaited.clone());
        }
    }
    let is_parked = agent.verdict() == Some(Verdict::Parked) && agent.last_active() > oldest;
    if is_parked { Some(Awaited::Report) } else { None }
}

fn oldest_awaited(now: Time, stall_millis: u64) -> Time {
    now.minus_millis(stall_millis.max(LONGEST_BACKGROUND_MILLIS))
}

/// `None` once it is no longer worth waiting for.
pub fn unlogged<'a>(
    subagent: &UnloggedSubagent,
    parent: &Agent,
    now: Time,
    stall_millis: u64,
) -> Option<Observations<'a>> {
    let has_lapsed = subagent.launched_at < oldest_awaited(now, stall_millis);
    if parent.has_exited || (subagent.is_known_only_by_name && has_lapsed) {
        return None;
    }
    let idle_millis = now.millis_since(subagent.launched_at);
    let is_silent = idle_millis >= stall_millis;
    Some(Observations { has_no_log: true, idle_millis, is_silent, ..Observations::default() })
}
