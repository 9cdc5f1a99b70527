//! The words for a rule. A log shows less than one would like, so they say what it does show.

use super::Rule;
use super::observe::Observations;
use crate::api::ProcessState;
use crate::excerpt::{self, Excerpt};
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
        Rule::Exited => {
            let what = match seen.process {
                ProcessState::Gone => "its client's process ended",
                ProcessState::Unknown => "its client exited",
                ProcessState::Stopped | ProcessState::Running => "its client was restarted",
            };
            let when = if seen.ending().is_some() { "while it waited" } else { "in mid-turn" };
            format!("{what} {when}")
        }
        Rule::Suspended => "its client's process is stopped, as by Ctrl-Z".into(),
        Rule::LeftInMidTurn => "its client is idle, so its turn was broken off".into(),
        Rule::ClientIsIdle => "its client is idle".into(),
        Rule::ProposedPlan => format!("its plan has awaited approval for {idle}, or was dismissed"),
        Rule::AwaitsBackgroundWork => match &seen.background_work {
            Some(Awaited::Command(command)) => {
                let command = command.head(CALL_CHARS);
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
        Rule::AsksPerson | Rule::AwaitsApproval => request(seen),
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
        Rule::SilentAfterAnswer => format!("inferred: its response at line {line} made no call"),
        Rule::SilentWithoutMessages => {
            "inferred: its log is silent, and holds no message to or from the model".into()
        }
        Rule::Silent => format!("silent for {idle}; {}", doing(seen)),
        Rule::Repeats => in_loop("same call and result", seen),
        Rule::MakesNoProgress => in_loop("same failure, whatever was edited,", seen),
        Rule::Retries | Rule::Works => doing(seen),
    }
}

/// The call or the error that the rule is about, in the log's words.
pub fn subject(rule: Rule, seen: &Observations) -> Option<Excerpt> {
    let words = match rule {
        Rule::EndedOnError | Rule::MetUsageLimit => cause(seen),
        Rule::Repeats | Rule::MakesNoProgress => &seen.current_loop.as_ref()?.call,
        _ => seen.request.and_then(|request| request.call).or(seen.open_call)?.summary,
    };
    if words.is_empty() { None } else { Some(excerpt::composed(words).head(CALL_CHARS)) }
}

fn request(seen: &Observations) -> String {
    let Some(request) = seen.request else { return doing(seen) };
    let Some(call) = request.call else {
        return "its client shows a prompt, for it or one of its subagents".into();
    };
    let age = spoken(call.age_millis);
    if request.is_inferred {
        return format!("inferred: {} needs approval, and has not started in {age}", call.tool);
    }
    format!("{} has awaited a person for {age}", call.tool)
}

fn in_loop(what_comes_again: &str, seen: &Observations) -> String {
    let Some(current) = &seen.current_loop else { return doing(seen) };
    let call = current.call.head(CALL_CHARS);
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
        return format!("{} pending for {}{}", call.tool, spoken(call.age_millis), doubt(seen));
    }
    format!("{}{}", last_step(seen), doubt(seen))
}

/// What is known of why an agent is silent.
fn doubt(seen: &Observations) -> &'static str {
    match (seen.process, seen.command_runs) {
        _ if !seen.is_silent => "",
        (ProcessState::Running, Some(true)) => " (its client and its command are alive)",
        (ProcessState::Running, Some(false)) => " (its client is alive, and runs no such command)",
        (ProcessState::Running, None) => " (its client is alive)",
        _ if seen.open_call.is_some() => " (hung, awaiting approval or killed)",
        _ => "",
    }
}

fn last_step(seen: &Observations) -> String {
    match &seen.last_event {
        _ if seen.has_no_log => "it was launched, and has no log yet".into(),
        LastEvent::Nothing => "nothing was said yet".into(),
        LastEvent::Prompt => "no response yet to its prompt".into(),
        LastEvent::Woken => "no response yet to a notice".into(),
        LastEvent::Call | LastEvent::Result => "no response yet to a tool result".into(),
        LastEvent::Retry(error) => format!("retrying after an API error {error}").trim_end().into(),
        LastEvent::Answer => "it has just answered, and calls may follow".into(),
        LastEvent::Text | LastEvent::Underway | LastEvent::End(..) => "in mid-turn".into(),
    }
}
