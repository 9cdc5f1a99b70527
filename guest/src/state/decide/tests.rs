//! The rules as a table: what is observed, and the rule that has to win.

use super::{Rule, decide, needs_attention};
use crate::api::ProcessState;
use crate::event::{Ending, Verdict};
use crate::excerpt::Excerpt;
use crate::session::Awaited;
use crate::state::loops::LoopKind;
use crate::state::observe::{CurrentLoop, Observations, OpenCall, Request};
use crate::transcript::LastEvent;

/// Each word adds one observation to those of a subagent whose last line is a tool's result.
fn observed(words: &str) -> Observations<'static> {
    let mut seen = Observations { last_event: LastEvent::Result, ..Observations::default() };
    let ended = |ending| LastEvent::End(ending, Excerpt::default());
    let asks = |is_for_approval| Some(Request { is_for_approval, is_inferred: false, call: None });
    let loops = |kind| Some(CurrentLoop { kind, call: Excerpt::default(), count: 6 });
    for word in words.split_whitespace() {
        match word {
            "main" => seen.is_main = true,
            "silent" => seen.is_silent = true,
            "nothing" => seen.last_event = LastEvent::Nothing,
            "text" => seen.last_event = LastEvent::Text,
            "woken" => seen.last_event = LastEvent::Woken,
            "retry" => seen.last_event = LastEvent::Retry(Excerpt::default()),
            "answered" => seen.last_event = ended(Ending::Finished),
            "planned" => seen.last_event = ended(Ending::PlanProposed),
            "broken-off" => seen.last_event = ended(Ending::Interrupted),
            "error" => seen.last_event = ended(Ending::Failed),
            "usage-limit" => seen.last_event = ended(Ending::UsageLimit),
            "turn-limit" => seen.last_event = ended(Ending::TurnLimit),
            "told-completed" => seen.verdict = Some(Verdict::Completed),
            "told-failed" => seen.verdict = Some(Verdict::Failed),
            "told-stopped" => seen.verdict = Some(Verdict::Stopped),
            "told-parked" => seen.verdict = Some(Verdict::Parked),
            "told-turn-limit" => seen.verdict = Some(Verdict::TurnLimit),
            "dismissed" => seen.verdict = Some(Verdict::Dismissed),
            "call" => seen.open_call = Some(OpenCall { tool: "Bash", summary: "", age_millis: 0 }),
            "question" => seen.request = asks(false),
            "approval" => seen.request = asks(true),
            "awaits" => seen.call_awaits_subagents = true,
            "subagent" => seen.subagents.active += 1,
            "which-stalled" => seen.subagents.stalled += 1,
            "lost-subagent" => seen.has_lost_subagent = true,
            "background" => seen.background_work = Some(Awaited::Workflow),
            "timer" => seen.millis_to_wake_up = Some(1),
            "repeats" => seen.current_loop = loops(LoopKind::Repeats),
            "no-progress" => seen.current_loop = loops(LoopKind::NoProgress),
            "exited" => seen.has_exited = true,
            "suspended" => seen.process = ProcessState::Stopped,
            "idle" => seen.client_is_idle = true,
            other => panic!("{other} is no observation"),
        }
    }
    seen.parent_knows_of_end = seen.verdict.is_some_and(|verdict| verdict != Verdict::Parked);
    seen
}

#[test]
fn the_first_rule_that_fits_wins() {
    for (words, rule) in [
        ("", Rule::Works),
        ("subagent", Rule::Works),
        ("background timer", Rule::Works),
        ("retry", Rule::Retries),
        ("repeats retry", Rule::Repeats),
        ("no-progress", Rule::MakesNoProgress),
        ("repeats silent", Rule::Silent),
        ("text", Rule::Works),
        ("text silent", Rule::SilentAfterText),
        ("text silent call", Rule::Silent),
        ("nothing silent", Rule::Silent),
        ("nothing silent main", Rule::SilentWithoutMessages),
        ("answered silent", Rule::TurnEnded),
        ("told-completed silent", Rule::ToldCompleted),
        ("answered dismissed", Rule::TurnEnded),
        ("dismissed", Rule::Dismissed),
        // Waits.
        ("answered timer", Rule::AwaitsTimer),
        ("answered timer background", Rule::AwaitsBackgroundWork),
        ("answered background told-parked", Rule::AwaitsBackgroundWork),
        ("answered background told-completed", Rule::TurnEnded),
        ("answered background subagent", Rule::AwaitsSubagents),
        ("awaits subagent silent", Rule::AwaitsSubagents),
        ("awaits subagent which-stalled", Rule::AwaitsSubagents),
        ("awaits subagent which-stalled silent", Rule::AwaitsStalledSubagents),
        ("awaits subagent which-stalled subagent silent", Rule::AwaitsSubagents),
        ("question silent awaits subagent", Rule::AsksPerson),
        ("approval silent repeats", Rule::AwaitsApproval),
        ("planned main silent", Rule::ProposedPlan),
        ("planned", Rule::TurnEnded),
        // Bad ends.
        ("error told-completed subagent", Rule::EndedOnError),
        ("usage-limit told-failed", Rule::MetUsageLimit),
        ("answered told-failed", Rule::ToldFailed),
        ("told-turn-limit", Rule::MetTurnLimit),
        ("turn-limit exited", Rule::MetTurnLimit),
        ("broken-off subagent exited", Rule::Interrupted),
        ("answered told-stopped", Rule::ToldStopped),
        ("broken-off approval", Rule::AwaitsApproval),
        // The process.
        ("exited", Rule::Exited),
        ("exited approval", Rule::Exited),
        ("exited answered background", Rule::Exited),
        ("exited answered lost-subagent", Rule::Exited),
        ("answered lost-subagent", Rule::TurnEnded),
        ("exited answered", Rule::TurnEnded),
        ("exited nothing main", Rule::SilentWithoutMessages),
        ("suspended", Rule::Suspended),
        ("suspended question", Rule::Suspended),
        ("suspended answered subagent", Rule::Suspended),
        ("suspended answered", Rule::TurnEnded),
        ("idle call silent", Rule::LeftInMidTurn),
        ("idle woken", Rule::ClientIsIdle),
        ("idle answered timer", Rule::AwaitsTimer),
    ] {
        assert_eq!(decide(&observed(words)), rule, "{words}");
    }
}

#[test]
fn attention_is_for_what_nobody_has_heard_of_and_will_not_pass_by_itself() {
    let is_needed = |words| needs_attention(decide(&observed(words)), &observed(words));
    for words in ["question", "approval", "silent", "suspended", "repeats", "no-progress"] {
        assert!(is_needed(words), "{words}");
    }
    for words in ["error", "usage-limit", "turn-limit", "exited", "exited told-parked background"] {
        assert!(is_needed(words), "{words}");
    }
    for words in ["", "retry", "answered", "broken-off", "answered subagent", "answered timer"] {
        assert!(!is_needed(words), "{words}");
    }
    for words in ["error told-failed", "usage-limit told-completed", "told-turn-limit"] {
        assert!(!is_needed(words), "{words}");
    }
}
