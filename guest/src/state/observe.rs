//! What is known of one agent. The rules see nothing else.

use super::live::LiveFacts;
use super::loops::{self, LoopKind};
use crate::action::CallRole;
use crate::api::ProcessState;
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
    /// The time since `last_event`. Lines that say nothing of its state may have followed.
    pub millis_since_last_event: u64,
    /// It has been idle for the time after which an agent is stalled.
    pub is_silent: bool,
    /// The process that ran it has ended, as its client wrote or as the host has seen.
    pub has_exited: bool,
    pub process: ProcessState,
    /// Its client says that no turn is under way.
    pub client_is_idle: bool,
    /// Whether a process runs its open call, where that is a command and can be seen.
    pub command_runs: Option<bool>,
    /// How its parent was told that it ended, unless it has written since.
    pub verdict: Option<Verdict>,
    pub parent_knows_of_end: bool,
    /// Its oldest call that has no result.
    pub open_call: Option<OpenCall<'a>>,
    pub request: Option<Request<'a>>,
    /// A call that has no result launches or awaits a subagent.
    pub call_awaits_subagents: bool,
    pub subagents: Subagents,
    /// A subagent was killed that its present process had launched.
    pub has_lost_subagent: bool,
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
    pub summary: &'a str,
    pub age_millis: u64,
}

/// A question or a prompt for approval that awaits a person.
#[derive(Clone, Copy)]
pub struct Request<'a> {
    pub is_for_approval: bool,
    pub is_inferred: bool,
    pub call: Option<OpenCall<'a>>,
}

#[derive(Clone, Copy, Default)]
pub struct Subagents {
    /// Those that have not ended.
    pub active: u64,
    /// Those of them that are stalled.
    pub stalled: u64,
    /// When the last of those that were killed last wrote.
    pub last_killed: Option<Time>,
    /// When any of them, ended or not, last wrote.
    pub last_active: Option<Time>,
}

#[derive(Clone)]
pub struct CurrentLoop {
    pub kind: LoopKind,
    pub call: Excerpt,
    pub count: usize,
}

/// When the agents are judged, and how much silence is a stall.
#[derive(Clone, Copy)]
pub struct Clock {
    pub now: Time,
    pub stall_millis: u64,
}

pub fn agent<'a>(
    agent: &'a Agent,
    subagents: Subagents,
    live: LiveFacts<'a>,
    clock: Clock,
) -> Observations<'a> {
    let Clock { now, stall_millis } = clock;
    let activity = &agent.thread().activity;
    let idle_millis = now.millis_since(agent.last_active());
    let as_open = |call: &'a CallRecord| OpenCall {
        tool: &call.tool,
        summary: &call.summary,
        age_millis: agent.age_of(call, now),
    };
    let in_log = agent.open_calls().find(|call| call.awaits_person()).map(|call| Request {
        is_for_approval: call.awaits_approval || call.role == CallRole::Approval,
        is_inferred: false,
        call: Some(as_open(call)),
    });
    let on_screen = live.prompt.map(|prompt| Request {
        is_for_approval: prompt.is_for_approval,
        is_inferred: prompt.is_inferred,
        call: prompt.call.map(as_open),
    });
    let is_main = agent.id == MAIN;
    let has_exited = match live.process {
        ProcessState::Gone => true,
        ProcessState::Unknown => agent.has_exited,
        // A resume brings the session's own agent back, and none of its subagents.
        ProcessState::Stopped | ProcessState::Running => {
            !is_main && Some(agent.last_active()) < live.restarted_at
        }
    };
    // No background work outlives its process.
    let oldest = oldest_awaited(clock).max(live.restarted_at.unwrap_or(Time(i64::MIN)));
    let wakes_at =
        activity.wakes_at.filter(|time| *time > now && activity.time >= live.restarted_at);
    let awaits = |call: &CallRecord| matches!(call.role, CallRole::Launch(_) | CallRole::Await);
    let is_silent = idle_millis >= stall_millis;
    // Finding a loop takes a pass over the calls, and matters only to an agent that is at work.
    let may_loop = !is_silent && !matches!(activity.last, LastEvent::End(..));
    let current_loop = if may_loop { loops::current_loop(agent) } else { None };
    Observations {
        is_main,
        has_no_log: false,
        last_event: activity.last.clone(),
        last_event_line: activity.line,
        idle_millis,
        millis_since_last_event: activity
            .time
            .map_or(0, |it| now.millis_since(it))
            .max(idle_millis),
        is_silent,
        has_exited,
        process: live.process,
        client_is_idle: live.is_idle,
        command_runs: live.command_runs,
        verdict: agent.verdict(),
        parent_knows_of_end: agent.end_notice.is_some_and(|it| it.verdict != Verdict::Parked),
        open_call: agent.open_calls().next().map(as_open),
        request: in_log.filter(|_| !live.is_idle).or(on_screen),
        call_awaits_subagents: agent.open_calls().any(awaits),
        subagents,
        has_lost_subagent: subagents.last_killed > activity.resumed_at.max(live.restarted_at),
        background_work: background_work(agent, subagents, oldest),
        millis_to_wake_up: wakes_at.map(|time| time.millis_since(now)),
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

fn oldest_awaited(clock: Clock) -> Time {
    clock.now.minus_millis(clock.stall_millis.max(LONGEST_BACKGROUND_MILLIS))
}

/// `None` once it is no longer worth waiting for.
pub fn unlogged<'a>(
    subagent: &UnloggedSubagent,
    parent: &Agent,
    of_parent: LiveFacts,
    clock: Clock,
) -> Option<Observations<'a>> {
    let has_lapsed = subagent.is_known_only_by_name && subagent.launched_at < oldest_awaited(clock);
    let has_lost_its_process = parent.has_exited
        || of_parent.process == ProcessState::Gone
        || Some(subagent.launched_at)
            < of_parent.restarted_at.max(parent.thread().activity.resumed_at);
    if has_lapsed || has_lost_its_process {
        return None;
    }
    let idle_millis = clock.now.millis_since(subagent.launched_at);
    let is_silent = idle_millis >= clock.stall_millis;
    let process = of_parent.process;
    Some(Observations {
        has_no_log: true,
        idle_millis,
        is_silent,
        process,
        ..Observations::default()
    })
}
