//! Deciding each agent's state. A log shows less than one would like: the evidence says what it does show.

use super::loops;
use crate::event::{Ending, Role, Verdict};
use crate::prelude::*;
use crate::session::{Agent, MAIN, Session};
use crate::time::{Time, spoken};
use crate::transcript::{CallRecord, Last};
use crate::words;

/// In the order of the attention that they need.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum State {
    Failed,
    Looping,
    Stalled,
    /// For a person.
    Asking,
    Interrupted,
    /// For its subagents.
    Waiting,
    Working,
    Finished,
}

impl State {
    pub fn name(self) -> &'static str {
        match self {
            Self::Failed => "failed",
            Self::Looping => "looping",
            Self::Stalled => "stalled",
            Self::Asking | Self::Waiting => "waiting",
            Self::Interrupted => "interrupted",
            Self::Working => "working",
            Self::Finished => "finished",
        }
    }

    pub fn has_ended(self) -> bool {
        matches!(self, Self::Failed | Self::Interrupted | Self::Finished)
    }
}

pub struct Judgement {
    pub state: State,
    pub evidence: String,
}

/// The subagents of one agent that have not ended.
#[derive(Clone, Copy, Default)]
struct Unended {
    count: u64,
    stalled: u64,
}

/// A judgement for each of the session's agents.
pub fn judge_all(session: &Session, now: Time, stall_millis: u64) -> Vec<Judgement> {
    let mut unended = vec![Unended::default(); session.agents.len()];
    let mut judgements = Vec::new();
    // Children come after their parents, so this meets them first.
    for (index, agent) in session.agents.iter().enumerate().rev() {
        let (state, evidence) =
            Case { agent, now, stall_millis, subagents: unended[index] }.judge();
        if let Some(parent) = agent.parent.filter(|_| agent.is_supervised() && !state.has_ended()) {
            unended[parent].count += 1;
            unended[parent].stalled += u64::from(state == State::Stalled);
        }
        judgements.push(Judgement { state, evidence });
    }
    judgements.reverse();
    judgements
}

/// The calls that the agent is waiting for, oldest first. One that has ended waits for none.
pub fn open_calls(agent: &Agent) -> impl Iterator<Item = &CallRecord> {
    let open = agent
        .thread()
        .activity
        .open_calls
        .iter()
        .filter(|_| agent.told.is_none() && !agent.is_superseded);
    open.map(|index| &agent.log.calls.all[*index])
}

pub fn age(call: &CallRecord, agent: &Agent, now: Time) -> u64 {
    now.millis_since(call.time.unwrap_or(agent.modified))
}

struct Case<'a> {
    agent: &'a Agent,
    now: Time,
    stall_millis: u64,
    subagents: Unended,
}

impl Case<'_> {
    /// The first state that fits.
    fn judge(&self) -> (State, String) {
        let activity = &self.agent.thread().activity;
        let (line, told) = (activity.line, self.agent.told.map(|told| told.verdict));
        match (&activity.last, told) {
            (Last::End(Ending::Failed(error)), _) => {
                return (State::Failed, format!("ended on an error at line {line}: {error}"));
            }
            (_, Some(Verdict::Failed)) => {
                return (State::Failed, "its parent was told that it failed".into());
            }
            (Last::End(Ending::Interrupted), _) => {
                return (State::Interrupted, format!("interrupted at line {line}"));
            }
            // Closing an agent that has finished interrupts nothing.
            (Last::End(_), Some(Verdict::Stopped)) if self.agent.log.identity.parent.is_some() => {}
            (_, Some(Verdict::Stopped)) => {
                return (State::Interrupted, "its parent was told that it was stopped".into());
            }
            _ => {}
        }
        if let Some(question) = open_calls(self.agent).find(|call| call.role == Role::Question) {
            return (
                State::Asking,
                format!("{} has awaited a person for {}", question.tool, self.spoken_age(question)),
            );
        }
        let end = self.end_of_turn();
        let awaits =
            open_calls(self.agent).any(|call| matches!(call.role, Role::Launch(_) | Role::Await));
        if self.subagents.count > 0 && (end.is_some() || awaits) {
            let subagents = words::counted(self.subagents.count, "subagent");
            return if self.subagents.stalled == self.subagents.count && self.is_silent() {
                (
                    State::Stalled,
                    format!(
                        "silent for {}, and waiting for {subagents} that stalled",
                        spoken(self.idle())
                    ),
                )
            } else {
                (
                    State::Waiting,
                    format!(
                        "{} {subagents} yet to end",
                        if awaits { "its call awaits" } else { "its turn is over, with" }
                    ),
                )
            };
        }
        if let Some(end) = end {
            return (State::Finished, end);
        }
        if self.is_silent() {
            return (
                State::Stalled,
                format!("silent for {}; {}", spoken(self.idle()), self.doing()),
            );
        }
        match loops::current_loop(self.agent) {
            Some(calls) => (
                State::Looping,
                format!(
                    "same call and result {} times: {}",
                    calls.len(),
                    words::clip(&calls[0].label(), 80)
                ),
            ),
            None => (State::Working, self.doing()),
        }
    }

    /// The evidence that its turn is over.
    fn end_of_turn(&self) -> Option<String> {
        let activity = &self.agent.thread().activity;
        let has_open_call = open_calls(self.agent).next().is_some();
        match activity.last {
            Last::End(_) => Some(format!("its turn ended at line {}", activity.line)),
            _ if self.agent.told.is_some() => Some("its parent was told that it completed".into()),
            Last::Text if self.is_silent() && !has_open_call => Some(format!(
                "inferred: it ends on text with no stop reason, {} ago",
                spoken(self.idle())
            )),
            Last::Nothing if self.agent.id == MAIN && self.is_silent() => Some(
                "inferred: its log is silent, and holds no message to or from the model".into(),
            ),
            _ => None,
        }
    }

    fn doing(&self) -> String {
        if let Some(call) = open_calls(self.agent).next() {
            let doubt = if self.is_silent() { " (hung, awaiting approval or killed)" } else { "" };
            return format!("{} pending for {}{doubt}", call.tool, self.spoken_age(call));
        }
        match &self.agent.thread().activity.last {
            Last::Nothing => "nothing was said yet".into(),
            Last::Prompt => "no response yet to its prompt".into(),
            Last::Call | Last::Result => "no response yet to a tool result".into(),
            Last::Retry(error) => format!("retrying after an API error {error}").trim_end().into(),
            Last::Text | Last::Underway | Last::End(_) => "in mid-turn".into(),
        }
    }

    fn idle(&self) -> u64 {
        self.now.millis_since(self.agent.last_active())
    }

    fn is_silent(&self) -> bool {
        self.idle() >= self.stall_millis
    }

    fn spoken_age(&self, call: &CallRecord) -> String {
        spoken(age(call, self.agent, self.now))
    }
}
