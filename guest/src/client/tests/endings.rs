//! How an agent's work ends or halts: limits, plans and exits, with `reason` and `attention`.

use serde_json::{Value, json};

use crate::in_memory::NOW;
use crate::testing::{ClaudeLog, CodexLog, Replies, files, notification};

const KILLED: &str = "interrupted killed attention";
const AT_USAGE_LIMIT: &str = "failed usage_limit attention";

/// An hour from now, which is 09:00 UTC.
const RESET: u64 = NOW as u64 + 3600;

fn at_work(log: ClaudeLog) -> ClaudeLog {
    log.prompt("Build it.").ran("make", "Built.")
}

fn main_at_work() -> ClaudeLog {
    at_work(ClaudeLog::main())
}

fn api_error(log: ClaudeLog, kind: &str, text: &str) -> ClaudeLog {
    let marks = json!({"isApiErrorMessage": true, "error": kind});
    log.answer(text).by_model("<synthetic>").patched(marks)
}

fn captured_result(fields: Value) -> ClaudeLog {
    at_work(ClaudeLog::capture()).line(json!({"type": "result", "is_error": true})).patched(fields)
}

fn exited(log: ClaudeLog) -> ClaudeLog {
    log.cost_state(json!({}))
}

#[test]
fn each_state_has_its_reason_and_only_some_need_attention() {
    let asking = |tool| main_at_work().ago(900).call("q", tool, json!({}));
    for (log, state) in [
        (main_at_work(), "working"),
        (main_at_work().system("api_error", json!({"error": {"status": 529}})), "working retrying"),
        (main_at_work().answer("Built."), "finished"),
        (at_work(ClaudeLog::main().ago(300)), "stalled silent attention"),
        (asking("AskUserQuestion"), "waiting question attention"),
        (asking("ExitPlanMode"), "waiting approval attention"),
        (main_at_work().prompt("[Request interrupted by user]"), "interrupted stopped"),
        (api_error(main_at_work(), "unknown", "API Error: 500"), "failed error attention"),
    ] {
        assert_eq!(log.state(), state);
    }
}

#[test]
fn a_failed_subagent_needs_attention_until_its_parent_is_told() {
    let parent = ClaudeLog::main().launch("l", "Build", "Build it.").launched("l", "a1");
    let child = api_error(at_work(ClaudeLog::subagent("a1")), "unknown", "API Error: 500");
    assert_eq!(files(&[&parent, &child]).state_of("a1"), "failed error attention");
    let parent = parent.ago(9).notice("a1", "failed");
    assert_eq!(files(&[&parent, &child]).state_of("a1"), "failed error");
}

#[test]
fn a_session_that_is_cut_off_at_its_turn_limit_is_interrupted() {
    let transcript = main_at_work().attachment(json!({"type": "max_turns_reached"}));
    let capture = captured_result(json!({"subtype": "error_max_turns", "errors": ["Too many"]}));
    for log in [transcript.clone(), exited(transcript.clone()), capture] {
        assert_eq!(log.state(), "interrupted turn_limit attention");
        log.assert_evidence("main", "limit");
    }
    assert_eq!(transcript.prompt("Go on.").state(), "working");
}

#[test]
fn a_subagent_that_is_cut_off_at_its_turn_limit_is_interrupted_though_said_to_be_completed() {
    let launch = || ClaudeLog::main().launch("l", "Build", "Build it.").ago(9);
    let note = "NOTE: this agent stopped at its 12-turn limit, and may not be done.";
    let told =
        |summary| launch().launched("l", "a1").prompt(&notification("a1", "completed", summary));
    let child = at_work(ClaudeLog::subagent("a1"));
    for (case, parent) in [
        ("a copy", launch().returned("l", "a1").detailed(json!({"turnLimit": {"maxTurns": 12}}))),
        ("a copy with a number", launch().returned("l", "a1").detailed(json!({"turnLimit": 12}))),
        ("a text", launch().result("l", &format!("{note}\nagentId: a1"))),
        ("a notice", told("Agent \"Build\" stopped at its 12-turn limit")),
        ("a notice that goes on", told("Agent \"B\" stopped at its 2-turn limit (not done)")),
    ] {
        let files = files(&[&parent, &child]);
        assert_eq!(files.state_of("a1"), "interrupted turn_limit", "{case}");
        files.assert_evidence("a1", "limit");
    }
    let quoting = launch().result("l", &format!("The log says:\n{note}\nagentId: a1"));
    assert_eq!(files(&[&quoting, &child]).state_of("a1"), "finished");
}

#[test]
fn the_errors_of_a_capture_are_its_evidence() {
    let log = captured_result(json!({"subtype": "error_during_execution", "errors": ["No disk"]}));
    assert_eq!(log.state(), "failed error attention");
    log.assert_evidence("main", "No disk");
}

#[test]
fn claude_codes_usage_limit_comes_with_the_time_of_its_reset() {
    let limit = json!({"status": "rejected", "resetsAt": RESET});
    let capture = at_work(ClaudeLog::capture());
    let capture = capture.line(json!({"type": "rate_limit_event", "rate_limit_info": limit}));
    let capture = api_error(capture, "rate_limit", "Out of usage");
    let result = json!({"type": "result", "subtype": "success", "is_error": true, "result": "Out"});
    let in_seconds = format!("Claude AI usage limit reached|{RESET}");
    for (log, time) in [
        (api_error(main_at_work(), "rate_limit", "Out of usage, resets 4pm (UTC)"), "4pm"),
        (api_error(main_at_work(), "unknown", &in_seconds), "09:00"),
        (capture.line(result), "09:00"),
    ] {
        assert_eq!(log.state(), AT_USAGE_LIMIT);
        log.assert_evidence("main", time);
    }
}

#[test]
fn codexs_usage_limit_comes_with_the_reset_of_the_limit_that_is_used_up() {
    let limits = json!({
        "primary": {"used_percent": 100.0, "resets_at": RESET},
        "secondary": {"used_percent": 40.0, "resets_at": RESET + 7200},
    });
    let log = CodexLog::main().prompt("Go.");
    let log = log.event(json!({"type": "token_count", "rate_limits": limits}));
    assert_eq!(log.state(), "working");
    let error = json!({"message": "Out of usage", "codex_error_info": "usage_limit_exceeded"});
    let end = json!({"type": "task_complete"});
    for log in [
        log.clone().event(json!({"type": "error"})).with(error.clone()).event(end.clone()),
        log.event(end).with(json!({"error": error})),
    ] {
        assert_eq!(log.state(), AT_USAGE_LIMIT);
        log.assert_evidence("main", "09:00");
    }
}

#[test]
fn a_proposed_plan_awaits_approval_until_the_next_turn() {
    let plan = "Here it is.\n<proposed_plan>\nRename it.\n</proposed_plan>";
    let start = || CodexLog::main().ago(900).prompt("Plan it.");
    let with_phase = start().step(json!({"type": "Plan"})).text(plan);
    let with_phase = with_phase.with(json!({"phase": "final_answer"}));
    for log in [start().answer(plan), with_phase.event(json!({"type": "task_complete"}))] {
        assert_eq!(log.state(), "waiting approval attention");
        let approved = log.ago(9).turn("two").prompt("Do it.");
        assert_eq!(approved.state(), "working");
        assert_eq!(approved.answer("Renamed.").state(), "finished");
    }
    let mention = "A plan lies between <proposed_plan> and </proposed_plan>.";
    assert_eq!(start().answer(mention).state(), "finished");
}

#[test]
fn the_summary_of_a_compaction_ends_no_turn_and_is_no_last_word() {
    let mark = json!({"metadata": {"compaction_output": true}});
    let summary = CodexLog::main().prompt("Go.").text("Reading.").text("So far, so good.");
    let summary = summary.with(json!({"phase": "final_answer"}));
    assert_eq!(summary.state(), "finished");
    for log in [summary.clone().patched(mark.clone()), summary.with(mark)] {
        assert_eq!(log.state(), "working");
        assert_eq!(log.row_of("main")["last_text"], "Reading.");
        assert_eq!(log.event(json!({"type": "task_complete"})).state(), "finished");
    }
}

#[test]
fn an_exit_after_unfinished_work_shows_that_the_agent_was_killed() {
    for (case, log) in [
        ("after a prompt", ClaudeLog::main().prompt("Build it.")),
        ("after a result", main_at_work()),
        ("in a call", main_at_work().shell("a", "make test")),
        ("in a question", main_at_work().call("q", "AskUserQuestion", json!({}))),
        ("awaiting a command", main_at_work().backgrounded("make", "b1").answer("It runs.")),
    ] {
        let log = exited(log);
        assert_eq!(log.state(), KILLED, "{case}");
        assert_eq!(log.row_of("main")["pending"], Value::Null, "{case}");
    }
}

#[test]
fn an_exit_changes_nothing_for_an_agent_that_had_ended() {
    let left = "<command-name>/exit</command-name>";
    for (log, state) in [
        (main_at_work().answer("Built."), "finished"),
        (main_at_work().answer("Built.").prompt(left), "finished"),
        (main_at_work().prompt("[Request interrupted by user]"), "interrupted stopped"),
        (api_error(main_at_work(), "rate_limit", "Out of usage"), AT_USAGE_LIMIT),
    ] {
        assert_eq!(exited(log).state(), state);
    }
}

#[test]
fn an_exit_kills_the_subagents_that_were_at_work_and_the_parent_that_awaited_them() {
    let parent = ClaudeLog::main().launch("l", "Build", "Build it.").launched("l", "a1");
    let done = at_work(ClaudeLog::subagent("a2")).answer("Built.");
    let files = files(&[&exited(parent.answer("Ok")), &at_work(ClaudeLog::subagent("a1")), &done]);
    assert_eq!(["main", "a1", "a2"].map(|it| files.state_of(it)), [KILLED, KILLED, "finished"]);
}

#[test]
fn a_resumed_session_works_again_and_awaits_no_command_of_its_earlier_process() {
    let log = exited(main_at_work().backgrounded("serve", "b1").answer("It runs."));
    let resumed = log.ago(9).prompt("Go on.");
    assert_eq!(resumed.state(), "working");
    assert_eq!(resumed.answer("Done.").state(), "finished");
}

#[test]
fn a_resumed_session_awaits_no_subagent_of_its_earlier_process() {
    let parent = ClaudeLog::main().ago(900).launch("l", "Build", "Build it.").launched("l", "a1");
    let parent = exited(parent.answer("Ok")).ago(9).prompt("Something else.").answer("Done.");
    let files = files(&[&parent, &at_work(ClaudeLog::subagent("a1").ago(890))]);
    assert_eq!(files.state(), "finished");
    assert_eq!(files.row_of("a1")["reason"], "killed");
}
