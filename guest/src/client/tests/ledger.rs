//! Each response counts once, however many lines or logs state its usage.

use serde_json::{Value, json};

use crate::in_memory::InMemory;
use crate::testing::{
    ClaudeLog, CodexLog, LogText, OTHER_SESSION, SESSION, ask, columns, files, has_note,
};

const COUNTS: [&str; 2] = ["input_tokens", "output_tokens"];

fn breakdown(files: &InMemory, log: &impl AsRef<LogText>) -> Value {
    ask(files, "get_token_breakdown", json!({"session_id": log.as_ref().path()}))
}

/// The input and output tokens of each response of a log that is alone.
fn responses(log: &impl AsRef<LogText>) -> Value {
    responses_among(&files(&[log]), log)
}

fn responses_among(files: &InMemory, log: &impl AsRef<LogText>) -> Value {
    columns(&breakdown(files, log)["result"], &COUNTS)
}

fn remainders(log: &ClaudeLog) -> Value {
    let mut rows = breakdown(&files(&[log]), log)["result"].take();
    rows.as_array_mut().unwrap().retain(|row| row["kind"] == "remainder");
    columns(&rows, &COUNTS)
}

/// The input and output tokens of each model, over all logs.
fn totals(files: &InMemory) -> Value {
    columns(&ask(files, "get_cost_estimate", json!({}))["by_model"], &COUNTS)
}

fn is_lower_bound(log: &impl AsRef<LogText>) -> bool {
    let arguments = json!({"session_id": log.as_ref().path()});
    ask(&files(&[log]), "get_cost_estimate", arguments)["lower_bound"] == true
}

#[test]
fn a_response_over_several_lines_counts_once_with_its_largest_counts() {
    let mut log = ClaudeLog::main().prompt("Go");
    for output in [1, 40, 2] {
        log = log.text("A part.").in_response("m1").using(100, output);
    }
    assert_eq!(responses(&log.answer("Done.").using(100, 7)), json!([[100, 40], [100, 7]]));
}

#[test]
fn the_lines_of_responses_may_be_shuffled() {
    for seed in 0..20 {
        let mut lines: Vec<(u64, u64)> = (0..15).map(|index| (index % 5, index)).collect();
        fastrand::Rng::with_seed(seed).shuffle(&mut lines);
        let mut log = ClaudeLog::main().prompt("Go");
        for (response, output) in lines {
            log = log.text("A part.").in_response(&format!("m{response}")).using(100, output);
        }
        let mut rows = responses(&log);
        rows.as_array_mut().unwrap().sort_by_key(|row| row[1].as_u64());
        let expected: Value = (10..15).map(|output| json!([100, output])).collect();
        assert_eq!(rows, expected, "seed {seed}");
    }
}

#[test]
fn responses_that_share_a_message_id_are_told_apart_by_their_input() {
    let reused_id = || json!({"message": {"id": "same"}});
    let log = ClaudeLog::main().prompt("Go").text("One.").using(100, 5).patched(reused_id());
    let log = log.answer("Two.").using(120, 5).patched(reused_id());
    assert_eq!(responses(&log), json!([[100, 5], [120, 5]]));
}

#[test]
fn lines_without_ids_are_one_response_until_the_model_is_asked_again() {
    let part = |log: ClaudeLog| log.text("A part.").patched(json!({"message": {"id": null}}));
    let log = part(part(ClaudeLog::main().prompt("Go")));
    assert_eq!(responses(&log), json!([[10, 5]]));
    assert_eq!(responses(&part(log.prompt("Again"))), json!([[10, 5], [10, 5]]));
}

#[test]
fn a_response_without_its_final_count_makes_the_cost_a_lower_bound() {
    let log = ClaudeLog::main().prompt("Go").text("A part.").in_response("m1");
    assert!(is_lower_bound(&log));
    assert!(!is_lower_bound(&log.answer("Done.").in_response("m1")));
}

#[test]
fn a_log_in_which_the_model_wrote_without_counts_makes_the_cost_a_lower_bound() {
    let log = CodexLog::main().prompt("Go").answer("Done.");
    assert!(is_lower_bound(&log));
    assert!(!is_lower_bound(&log.using(100, 20)));
}

#[test]
fn a_count_is_a_new_response_only_if_the_running_total_has_moved() {
    let log = CodexLog::main().prompt("Go").using(100, 20).again().using(100, 20).again();
    assert_eq!(responses(&log), json!([[100, 20], [100, 20]]));
}

#[test]
fn equal_running_totals_in_unrelated_logs_both_count() {
    let [one, other] = [SESSION, OTHER_SESSION]
        .map(|id| CodexLog::thread(id).header(json!({})).prompt("Go").using(100, 20));
    assert_eq!(totals(&files(&[&one, &other])), json!([[200, 40]]));
}

#[test]
fn a_copy_of_a_log_adds_nothing_to_the_totals() {
    let claude = ClaudeLog::main().prompt("Go").answer("Done.");
    assert_eq!(totals(&files(&[&claude, &claude.clone().named("copy.jsonl")])), json!([[10, 5]]));
    let codex = CodexLog::main().prompt("Go").using(10, 5);
    assert_eq!(totals(&files(&[&codex, &codex.clone().named("copy.jsonl")])), json!([[10, 5]]));
}

#[test]
fn a_captures_remainder_is_what_its_totals_hold_beyond_its_lines() {
    let respond = |log: ClaudeLog| log.text("A part.").using(10, 1);
    let first_turn = respond(respond(ClaudeLog::capture())).totals(20, 500);
    assert_eq!(remainders(&first_turn), json!([[0, 498]]));
    let second_turn = respond(first_turn).totals(30, 800);
    assert_eq!(remainders(&second_turn), json!([[0, 498], [0, 299]]));
    // A total that has fallen is that of a new process.
    let new_process = respond(second_turn).totals(10, 100);
    assert_eq!(remainders(&new_process), json!([[0, 498], [0, 299], [0, 99]]));
    assert_eq!(totals(&files(&[&new_process])), json!([[40, 900]]));
}

#[test]
fn a_new_process_is_also_told_by_a_total_with_less_input_than_the_lines() {
    let log = ClaudeLog::capture().text("One.").using(10, 1).totals(10, 50);
    let log = log.text("Two.").using(30, 1).totals(30, 200);
    assert_eq!(totals(&files(&[&log])), json!([[40, 250]]));
}

#[test]
fn a_captures_totals_make_up_for_its_placeholders() {
    let log = ClaudeLog::capture().text("Done.").using(10, 1);
    assert!(is_lower_bound(&log));
    assert!(!is_lower_bound(&log.totals(10, 50)));
}

#[test]
fn a_streamed_final_count_leaves_no_remainder() {
    let delta = json!({"type": "message_delta", "usage": {"output_tokens": 50}});
    let log = ClaudeLog::capture().text("Done.").using(10, 1);
    let log = log.line(json!({"type": "stream_event", "event": delta})).totals(10, 50);
    assert_eq!(responses(&log), json!([[10, 50]]));
}

#[test]
fn a_capture_adds_nothing_to_the_transcript_of_its_session() {
    let transcript = ClaudeLog::main().prompt("Go").answer("Done.").in_response("m1").using(10, 50);
    let capture = ClaudeLog::capture().text("Done.").in_response("m1").using(10, 1).totals(10, 50);
    assert_eq!(totals(&files(&[&transcript, &capture])), json!([[10, 50]]));
}

fn origin_and_fork() -> (CodexLog, CodexLog) {
    let origin = CodexLog::main().prompt("Go").using(100, 20);
    let fork = CodexLog::thread(OTHER_SESSION).header(json!({"forked_from_id": SESSION}));
    let fork = fork.history_of(&origin).prompt("Go on").using(7, 3);
    (origin, fork)
}

#[test]
fn a_fork_does_not_pay_for_what_its_origin_has_too() {
    let (origin, fork) = origin_and_fork();
    let both = files(&[&origin, &fork]);
    assert_eq!(responses_among(&both, &fork), json!([[7, 3]]));
    assert_eq!(totals(&both), json!([[107, 23]]));
}

#[test]
fn a_fork_whose_origin_is_gone_counts_everything_and_says_so() {
    let (_, fork) = origin_and_fork();
    assert_eq!(responses(&fork), json!([[100, 20], [7, 3]]));
    assert!(has_note(&breakdown(&files(&[&fork]), &fork), "inherited"));
}

#[test]
fn a_fork_that_marks_its_first_own_line_needs_no_origin() {
    let header = json!({"forked_from_id": OTHER_SESSION, "subagent_history_start_ordinal": 5});
    let fork = CodexLog::thread(SESSION).header(header);
    let fork = fork.using(100, 20).patched(json!({"ordinal": 4}));
    let fork = fork.using(7, 3).patched(json!({"ordinal": 5}));
    assert_eq!(responses(&fork), json!([[7, 3]]));
    assert!(!has_note(&breakdown(&files(&[&fork]), &fork), "inherited"));
}

#[test]
fn lines_that_are_marked_as_copied_cost_nothing() {
    for mark in [
        json!({"forkedFrom": {"sessionId": OTHER_SESSION}}),
        json!({"requestSessionId": OTHER_SESSION}),
    ] {
        let fork = ClaudeLog::main().prompt("Go").answer("Old.").using(100, 20).patched(mark);
        assert_eq!(responses(&fork.answer("New.").using(7, 3)), json!([[7, 3]]));
    }
}

#[test]
fn a_resumed_session_does_not_pay_for_the_history_that_it_copied() {
    let old = ClaudeLog::session(OTHER_SESSION).prompt("Go").answer("Old.").using(100, 20);
    let copied = old.log.lines.iter().fold(ClaudeLog::main(), ClaudeLog::raw);
    let resumed = copied.prompt("Go on").answer("New.").using(7, 3);
    assert_eq!(responses_among(&files(&[&old, &resumed]), &resumed), json!([[7, 3]]));
}
