//! The rules for an agent's state, as one pure function.

use super::loops::LoopKind;
use super::observe::Observations;
use crate::api::{ProcessState, Reason, State};
use crate::event::{Ending, Verdict};
use crate::transcript::LastEvent;

/// A response's calls reach the log within this time of its words.
const CALLS_FOLLOW_MILLIS: u64 = 2000;

/// What decided an agent's state.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rule {
    EndedOnError,
    MetUsageLimit,
    ToldFailed,
    Interrupted,
    ToldStopped,
    /// Its parent or its workflow was done with it while it was at work.
    Dismissed,
    MetTurnLimit,
    /// Its process went away before it had ended.
    Exited,
    Suspended,
    /// Its client is idle, and its log in mid-turn.
    LeftInMidTurn,
    AsksPerson,
    AwaitsApproval,
    ProposedPlan,
    AwaitsStalledSubagents,
    AwaitsSubagents,
    AwaitsBackgroundWork,
    AwaitsTimer,
    TurnEnded,
    ToldCompleted,
    /// Older clients give no stop reason.
    SilentAfterText,
    /// Its client logs no end of a turn.
    SilentAfterAnswer,
    SilentWithoutMessages,
    ClientIsIdle,
    Silent,
    Repeats,
    MakesNoProgress,
    Retries,
    Works,
}

/// The first rule that fits.
pub fn decide(seen: &Observations) -> Rule {
    // A prompt on the screen is newer than the end of any turn.
    if let Some(rule) = bad_end(seen).filter(|_| seen.request.is_none()) {
        return rule;
    }
    let end_of_turn = end_of_turn(seen);
    let wait = wait(seen, end_of_turn.is_some());
    let had_not_ended = wait.is_some() || end_of_turn.is_none() || seen.has_lost_subagent;
    if seen.has_exited && had_not_ended {
        return Rule::Exited;
    }
    if seen.process == ProcessState::Stopped && (wait.is_some() || end_of_turn.is_none()) {
        return Rule::Suspended;
    }
    if let Some(rule) = wait.or(end_of_turn) {
        return rule;
    }
    match &seen.current_loop {
        _ if seen.is_silent => Rule::Silent,
        Some(current) if current.kind == LoopKind::Repeats => Rule::Repeats,
        Some(_) => Rule::MakesNoProgress,
        None if matches!(seen.last_event, LastEvent::Retry(_)) => Rule::Retries,
        None => Rule::Works,
    }
}

fn bad_end(seen: &Observations) -> Option<Rule> {
    match (seen.ending(), seen.verdict) {
        (Some(Ending::UsageLimit), _) => Some(Rule::MetUsageLimit),
        (Some(Ending::Failed), _) => Some(Rule::EndedOnError),
        (_, Some(Verdict::Failed)) => Some(Rule::ToldFailed),
        (Some(Ending::TurnLimit), _) | (_, Some(Verdict::TurnLimit)) => Some(Rule::MetTurnLimit),
        (Some(Ending::Interrupted), _) => Some(Rule::Interrupted),
        (_, Some(Verdict::Stopped)) => Some(Rule::ToldStopped),
        (None, Some(Verdict::Dismissed)) => Some(Rule::Dismissed),
        _ => None,
    }
}

fn wait(seen: &Observations, turn_is_over: bool) -> Option<Rule> {
    if let Some(request) = seen.request {
        return Some(if request.is_for_approval { Rule::AwaitsApproval } else { Rule::AsksPerson });
    }
    // A subagent's plan goes to its parent, as any report does.
    if seen.is_main && seen.ending() == Some(Ending::PlanProposed) {
        return Some(Rule::ProposedPlan);
    }
    if seen.subagents.active > 0 && (turn_is_over || seen.call_awaits_subagents) {
        let all_are_stalled = seen.subagents.stalled == seen.subagents.active;
        if all_are_stalled && seen.is_silent {
            return Some(Rule::AwaitsStalledSubagents);
        }
        return Some(Rule::AwaitsSubagents);
    }
    // Nothing wakes a subagent whose parent has had its last word.
    let can_be_woken = turn_is_over && matches!(seen.verdict, None | Some(Verdict::Parked));
    if can_be_woken && seen.background_work.is_some() {
        return Some(Rule::AwaitsBackgroundWork);
    }
    if can_be_woken && seen.millis_to_wake_up.is_some() {
        return Some(Rule::AwaitsTimer);
    }
    None
}

fn end_of_turn(seen: &Observations) -> Option<Rule> {
    let writes_no_more = seen.is_silent || seen.has_exited;
    let has_made_no_call = seen.open_call.is_none()
        && (writes_no_more || seen.millis_since_last_event >= CALLS_FOLLOW_MILLIS);
    match seen.last_event {
        LastEvent::End(..) => Some(Rule::TurnEnded),
        _ if seen.verdict.is_some() => Some(Rule::ToldCompleted),
        LastEvent::Nothing | LastEvent::Text | LastEvent::Woken if seen.client_is_idle => {
            Some(Rule::ClientIsIdle)
        }
        _ if seen.client_is_idle => Some(Rule::LeftInMidTurn),
        LastEvent::Text if writes_no_more && seen.open_call.is_none() => {
            Some(Rule::SilentAfterText)
        }
        LastEvent::Answer if has_made_no_call => Some(Rule::SilentAfterAnswer),
        LastEvent::Nothing if writes_no_more && seen.is_main => Some(Rule::SilentWithoutMessages),
        _ => None,
    }
}

/// An agent that has ended needs no more attention once its parent has been told.
pub fn needs_attention(rule: Rule, seen: &Observations) -> bool {
    use Reason::*;
    match rule.reason() {
        Some(Approval | Question | Silent | Suspended | Repeats | NoProgress) => true,
        Some(Killed | TurnLimit | UsageLimit | Error) => !seen.parent_knows_of_end,
        Some(Subagents | Background | Timer | Stopped | Retrying) | None => false,
    }
}

impl Rule {
    pub fn state(self) -> State {
        self.state_and_reason().0
    }

    pub fn reason(self) -> Option<Reason> {
        self.state_and_reason().1
    }

    fn state_and_reason(self) -> (State, Option<Reason>) {
        match self {
            Self::EndedOnError | Self::ToldFailed => (State::Failed, Some(Reason::Error)),
            Self::MetUsageLimit => (State::Failed, Some(Reason::UsageLimit)),
            Self::Interrupted | Self::ToldStopped | Self::Dismissed | Self::LeftInMidTurn => {
                (State::Interrupted, Some(Reason::Stopped))
            }
            Self::MetTurnLimit => (State::Interrupted, Some(Reason::TurnLimit)),
            Self::Exited => (State::Interrupted, Some(Reason::Killed)),
            Self::Suspended => (State::Stalled, Some(Reason::Suspended)),
            Self::AsksPerson => (State::Waiting, Some(Reason::Question)),
            Self::AwaitsApproval | Self::ProposedPlan => (State::Waiting, Some(Reason::Approval)),
            Self::AwaitsBackgroundWork => (State::Waiting, Some(Reason::Background)),
            Self::AwaitsTimer => (State::Waiting, Some(Reason::Timer)),
            Self::AwaitsSubagents => (State::Waiting, Some(Reason::Subagents)),
            Self::AwaitsStalledSubagents | Self::Silent => (State::Stalled, Some(Reason::Silent)),
            Self::TurnEnded
            | Self::ToldCompleted
            | Self::ClientIsIdle
            | Self::SilentAfterText
            | Self::SilentAfterAnswer
            | Self::SilentWithoutMessages => (State::Finished, None),
            Self::Repeats => (State::Looping, Some(Reason::Repeats)),
            Self::MakesNoProgress => (State::Looping, Some(Reason::NoProgress)),
            Self::Retries => (State::Working, Some(Reason::Retrying)),
            Self::Works => (State::Working, None),
        }
    }

    /// Lower for an agent that needs looking at sooner.
    pub fn rank(self) -> u8 {
        match self.state_and_reason() {
            (State::Failed, _) => 0,
            (State::Looping, _) => 1,
            (State::Stalled, _) => 2,
            (State::Waiting, Some(Reason::Approval | Reason::Question)) => 3,
            (State::Interrupted, _) => 4,
            (State::Waiting, _) => 5,
            (State::Working, _) => 6,
            (State::Finished, _) => 7,
        }
    }
}

#[cfg(test)]
mod tests;
