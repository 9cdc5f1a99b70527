//! Each call is paired with its own result, whatever the order of the lines and however ids recur.

use serde_json::{Value, json};

use crate::testing::{ClaudeLog, CodexLog, LogText, SESSION, ask, column, columns, files};

fn trace(log: &impl AsRef<LogText>) -> Value {
    let arguments = json!({"session_id": log.as_ref().path()});
    ask(&files(&[log]), "get_agent_trace", arguments)["result"].take()
}

/// For each call: its line, the line of its result, and its status.
fn pairs(log: &impl AsRef<LogText>) -> Value {
    columns(&trace(log), &["line", "result_line", "status"])
}

#[test]
fn results_find_their_calls_by_id() {
    let log = ClaudeLog::main().shell("a", "one").shell("b", "two").shell("c", "three");
    let log = log.failure("b", "Exit code 1").result("a", "Fine.");
    assert_eq!(pairs(&log), json!([[1, 5, "ok"], [2, 4, "error"], [3, null, "pending"]]));
}

#[test]
fn a_call_takes_the_time_until_its_result() {
    let log = ClaudeLog::main().ago(50).shell("a", "make").ago(43).result("a", "Built.");
    assert_eq!(column(&trace(&log), "latency_ms"), json!([7000]));
}

#[test]
fn a_result_may_come_before_its_call() {
    let log = ClaudeLog::main().failure("a", "Exit code 1").shell("a", "make");
    assert_eq!(pairs(&log), json!([[2, 1, "error"]]));
}

#[test]
fn calls_and_results_pair_up_in_any_order() {
    for seed in 0..20 {
        let mut lines: Vec<_> = (0..6).flat_map(|id| [(id, true), (id, false)]).collect();
        fastrand::Rng::with_seed(seed).shuffle(&mut lines);
        let mut log = ClaudeLog::main();
        let mut expected = Vec::new();
        for (index, &(id, is_call)) in lines.iter().enumerate() {
            if is_call {
                let result_index = lines.iter().position(|line| *line == (id, false)).unwrap();
                expected.push(json!([index + 1, result_index + 1, "ok"]));
                log = log.shell(&format!("c{id}"), "make");
            } else {
                log = log.result(&format!("c{id}"), "Built.");
            }
        }
        assert_eq!(pairs(&log), Value::from(expected), "seed {seed}");
    }
}

#[test]
fn a_result_without_a_call_is_no_call_and_a_second_result_changes_nothing() {
    let log = ClaudeLog::main().shell("a", "make").result("stray", "Fine.").result("a", "Built.");
    assert_eq!(pairs(&log.failure("a", "Exit code 1")), json!([[1, 3, "ok"]]));
}

#[test]
fn a_call_that_its_response_writes_again_is_one_call() {
    let call = |log: ClaudeLog| log.shell("a", "make").in_response("m1");
    let log = call(call(call(ClaudeLog::main())).result("a", "Built."));
    assert_eq!(pairs(&log), json!([[1, 3, "ok"]]));
}

#[test]
fn an_id_that_a_later_response_reuses_is_a_new_call() {
    let log = ClaudeLog::main().shell("a", "make").failure("a", "Exit code 1");
    let log = log.shell("a", "make").result("a", "Built.");
    assert_eq!(pairs(&log), json!([[1, 2, "error"], [3, 4, "ok"]]));
}

#[test]
fn the_result_for_a_reused_id_skips_a_call_that_an_earlier_response_left_open() {
    let log = ClaudeLog::main().shell("a", "one").shell("a", "two").result("a", "Fine.");
    assert_eq!(pairs(&log), json!([[1, null, "pending"], [2, 3, "ok"]]));
}

#[test]
fn parallel_calls_that_share_an_id_are_answered_in_their_order() {
    let log = ClaudeLog::main().shell("a", "one").in_response("m1");
    let log = log.shell("a", "two").in_response("m1");
    let log = log.failure("a", "Exit code 1").result("a", "Fine.");
    assert_eq!(pairs(&log), json!([[1, 3, "error"], [2, 4, "ok"]]));
}

#[test]
fn where_lines_name_no_response_an_equal_call_is_new_only_after_a_result() {
    let log = CodexLog::main().shell("a", "make").again().result("a", "Built.").shell("a", "make");
    assert_eq!(pairs(&log), json!([[3, 5, "ok"], [6, null, "pending"]]));
}

#[test]
fn a_launch_that_a_forked_subagent_repeats_is_its_parents_call() {
    let launch = |log: ClaudeLog| log.launch("a", "Test", "Work").in_response("m1");
    let main = launch(ClaudeLog::main());
    let fork = launch(ClaudeLog::subagent("fork")).shell("b", "make");
    let reply = ask(&files(&[&main, &fork]), "get_agent_states", json!({"session_id": SESSION}));
    let mut calls = columns(&reply["agents"], &["agent_id", "calls"]);
    calls.as_array_mut().unwrap().sort_by_key(Value::to_string);
    assert_eq!(calls, json!([["fork", 1], ["main", 1]]));
}
