//! The rules for an agent's state, as one pure function.

use super::observe::Observations;
use crate::api::{Reason, State};
use crate::event::{Ending, Verdict};
use crate::transcript::LastEvent;

/// What decided an agent's state.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rule {
    EndedOnError,
    ToldFailed,
    Interrupted,
    ToldStopped,
    AsksPerson,
    AwaitsStalledSubagents,
    AwaitsSubagents,
    TurnEnded,
    ToldCompleted,
    /// Older clients give no stop reason.
    SilentAfterText,
    SilentWithoutMessages,
    Silent,
    Repeats,
    Retries,
    Works,
}

/// The first rule that fits.
pub fn decide(seen: &Observations) -> Rule {
    if let Some(rule) = bad_end(seen) {
        return rule;
    }
    if seen.open_question.is_some() {
        return Rule::AsksPerson;
    }
    let end_of_turn = end_of_turn(seen);
    if seen.subagents.active > 0 && (end_of_turn.is_some() || seen.call_awaits_subagents) {
        let all_are_stalled = seen.subagents.stalled == seen.subagents.active;
        if all_are_stalled && seen.is_silent {
            return Rule::AwaitsStalledSubagents;
        }
        return Rule::AwaitsSubagents;
    }
    match end_of_turn {
        Some(rule) => rule,
        None if seen.is_silent => Rule::Silent,
        None if seen.current_loop.is_some() => Rule::Repeats,
        None if matches!(seen.last_event, LastEvent::Retry(_)) => Rule::Retries,
        None => Rule::Works,
    }
}

fn bad_end(seen: &Observations) -> Option<Rule> {
    let ending = match seen.last_event {
        LastEvent::End(ending, _) => Some(ending),
        _ => None,
    };
    match (ending, seen.parent_was_told) {
        (Some(Ending::Failed), _) => Some(Rule::EndedOnError),
        (_, Some(Verdict::Failed)) => Some(Rule::ToldFailed),
        (Some(Ending::Interrupted), _) => Some(Rule::Interrupted),
        (_, Some(Verdict::Stopped)) | (None, Some(Verdict::Dismissed)) => Some(Rule::ToldStopped),
        _ => None,
    }
}

fn end_of_turn(seen: &Observations) -> Option<Rule> {
    match seen.last_event {
        LastEvent::End(..) => Some(Rule::TurnEnded),
        _ if seen.parent_was_told.is_some() => Some(Rule::ToldCompleted),
        LastEvent::Text if seen.is_silent && seen.open_call.is_none() => {
            Some(Rule::SilentAfterText)
        }
        LastEvent::Nothing if seen.is_silent && seen.is_main => Some(Rule::SilentWithoutMessages),
        _ => None,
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
            Self::Interrupted | Self::ToldStopped => (State::Interrupted, Some(Reason::Stopped)),
            Self::AsksPerson => (State::Waiting, Some(Reason::Question)),
            Self::AwaitsSubagents => (State::Waiting, Some(Reason::Subagents)),
            Self::AwaitsStalledSubagents | Self::Silent => (State::Stalled, Some(Reason::Silent)),
            Self::TurnEnded
            | Self::ToldCompleted
            | Self::SilentAfterText
            | Self::SilentWithoutMessages => (State::Finished, None),
            Self::Repeats => (State::Looping, Some(Reason::Repeats)),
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
            (State::Waiting, Some(Reason::Question)) => 3,
            (State::Interrupted, _) => 4,
            (State::Waiting, _) => 5,
            (State::Working, _) => 6,
            (State::Finished, _) => 7,
        }
    }
}

#[cfg(test)]
mod tests;
