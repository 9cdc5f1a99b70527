//! The words for a rule. A log shows less than one would like, so they say what it does show.

use super::Rule;
use super::observe::Observations;
use crate::excerpt;
use crate::prelude::*;
use crate::session::Awaited;
use crate::time::{self, spoken};
use crate::transcript::LastEvent;
use crate::words::counted;

const CALL_CHARS: usize = 80;

pub fn evidence(rule: Rule, seen: &Observations) -> String {
    let line = seen.last_event_line;
    let idle = spoken(seen.idle_millis);
    let subagents = counted(seen.subagents.active, "subagent");
    match rule {
        Rule::EndedOnError => format!("ended on an error at line {line}: {}", cause(seen)),
        Rule::MetUsageLimit => {
            let reset = seen.limit_resets_at.and_then(time::date_and_time);
            let reset = reset.map(|time| format!(", until {time}")).unwrap_or_default();
            format!("met a usage limit at line {line}{reset}: {}", cause(seen))
        }
        Rule::ToldFailed => "its parent was told that it failed".into(),
        Rule::Interrupted => format!("interrupted at line {line}"),
        Rule::ToldStopped => "its parent was told that it was stopped".into(),
        Rule::Dismissed => "its parent or its workflow was done with it in mid-turn".into(),
        Rule::MetTurnLimit => "cut off at its limit of turns, so its work may be unfinished".into(),
        Rule::Exited if seen.ending().is_some() => "its client exited while it waited".into(),
        Rule::Exited => "its client exited in mid-turn".into(),
        Rule::ProposedPlan => format!("its plan has awaited approval for {idle}, or was dismissed"),
        Rule::AwaitsBackgroundWork => match &seen.background_work {
            Some(Awaited::Command(command)) => {
                let command = excerpt::head(&**command, CALL_CHARS);
                format!("its turn is over, but its command runs in the background: {command}")
            }
            Some(Awaited::Workflow) => "its turn is over, but its workflow still runs".into(),
            Some(Awaited::Report) | None => {
                "its turn is over, but word of its background work is still to come".into()
            }
        },
        Rule::AwaitsTimer => {
            format!("it has asked to be woken in {}", spoken(seen.millis_to_wake_up.unwrap_or(0)))
        }
        Rule::AsksPerson | Rule::AwaitsApproval => match seen.call_for_person {
            Some(call) => {
                format!("{} has awaited a person for {}", call.tool, spoken(call.age_millis))
            }
            None => "it awaits a person".into(),
        },
        Rule::AwaitsStalledSubagents => {
            format!("silent for {idle}, and waiting for {subagents} that stalled")
        }
        Rule::AwaitsSubagents if seen.call_awaits_subagents => {
            format!("its call awaits {subagents} yet to end")
        }
        Rule::AwaitsSubagents => format!("its turn is over, with {subagents} yet to end"),
        Rule::TurnEnded => format!("its turn ended at line {line}"),
        Rule::ToldCompleted => "its parent was told that it completed".into(),
        Rule::SilentAfterText => {
            format!("inferred: it ends on text with no stop reason, {idle} ago")
        }
        Rule::SilentWithoutMessages => {
            "inferred: its log is silent, and holds no message to or from the model".into()
        }
        Rule::Silent => format!("silent for {idle}; {}", doing(seen)),
        Rule::Repeats => in_loop("same call and result", seen),
        Rule::MakesNoProgress => in_loop("same failure, whatever was edited,", seen),
        Rule::Retries | Rule::Works => doing(seen),
    }
}

fn in_loop(what_comes_again: &str, seen: &Observations) -> String {
    let Some(current) = &seen.current_loop else { return doing(seen) };
    let call = excerpt::head(&*current.call, CALL_CHARS);
    format!("{what_comes_again} {} times: {call}", current.count)
}

fn cause<'a>(seen: &'a Observations) -> &'a str {
    match &seen.last_event {
        LastEvent::End(_, cause) | LastEvent::Retry(cause) => cause,
        _ => "",
    }
}

fn doing(seen: &Observations) -> String {
    if let Some(call) = seen.open_call {
        let doubt = if seen.is_silent { " (hung, awaiting approval or killed)" } else { "" };
        return format!("{} pending for {}{doubt}", call.tool, spoken(call.age_millis));
    }
    match &seen.last_event {
        _ if seen.has_no_log => "it was launched, and has no log yet".into(),
        LastEvent::Nothing => "nothing was said yet".into(),
        LastEvent::Prompt => "no response yet to its prompt".into(),
        LastEvent::Call | LastEvent::Result => "no response yet to a tool result".into(),
        LastEvent::Retry(error) => format!("retrying after an API error {error}").trim_end().into(),
        LastEvent::Text | LastEvent::Underway | LastEvent::End(..) => "in mid-turn".into(),
    }
}
