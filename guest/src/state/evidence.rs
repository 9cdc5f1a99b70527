//! The words for a rule. A log shows less than one would like, so they say what it does show.

use super::Rule;
use super::observe::Observations;
use crate::excerpt;
use crate::prelude::*;
use crate::time::spoken;
use crate::transcript::LastEvent;
use crate::words::counted;

const LOOP_CALL_CHARS: usize = 80;

pub fn evidence(rule: Rule, seen: &Observations) -> String {
    let line = seen.last_event_line;
    let idle = spoken(seen.idle_millis);
    let subagents = counted(seen.subagents.active, "subagent");
    match rule {
        Rule::EndedOnError => format!("ended on an error at line {line}: {}", cause(seen)),
        Rule::ToldFailed => "its parent was told that it failed".into(),
        Rule::Interrupted => format!("interrupted at line {line}"),
        Rule::ToldStopped => "its parent was told that it was stopped".into(),
        Rule::AsksPerson => match seen.open_question {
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
        Rule::Repeats => match &seen.current_loop {
            Some(repeats) => {
                let call = excerpt::head(&*repeats.call, LOOP_CALL_CHARS);
                format!("same call and result {} times: {call}", repeats.count)
            }
            None => doing(seen),
        },
        Rule::Retries | Rule::Works => doing(seen),
    }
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
