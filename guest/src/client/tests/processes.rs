//! Codex's commands and cells that outlast their call. All that follows belongs to that call.

use serde_json::json;

use crate::testing::{
    CodexLog, Replies, command_item, printed_exit, printed_running, running_source,
};

fn start() -> CodexLog {
    CodexLog::main().ago(200).prompt("Run the tests.")
}

fn polling_source(process: usize) -> String {
    format!("text(await tools.write_stdin({{session_id: {process}, chars: ''}}))")
}

/// In each way that a log can tell it, `make test` ends with `code` after 150 seconds.
fn ways_to_end(code: i32) -> Vec<(&'static str, CodexLog)> {
    let direct = || start().shell("a", "make test").ago(190).process_runs("a", 7, "Building\n");
    let polled = || direct().poll("p", 7).ago(120).process_runs("p", 7, "").poll("q", 7).ago(50);
    let end = |log: CodexLog| log.process_end("a", 7, code, "Building\nOne red\n");
    let exit = |log: CodexLog| log.process_exited("q", code, "One red\n");
    let script = || start().script("a", &running_source("make test")).ago(190);
    let in_script = || script().printed("a", &[printed_running("a", 7, "Building\n")]);
    let script_polled = || in_script().script("q", &polling_source(7)).ago(50);
    let cell = || script().cell_runs("a", 7).wait_for_cell("p", 7).cell_runs("p", 7);
    let cell_awaited = || cell().wait_for_cell("q", 7).ago(50);
    let print = |log: CodexLog| log.printed("q", &[printed_exit("q", code, "One red\n")]);
    let item = |log: CodexLog| {
        let log = log.step(command_item("make test", code, "Building\nOne red\n"));
        log.with(json!({"item": {"process_id": "7"}})).began_ago(199)
    };
    vec![
        ("a poll", exit(polled())),
        ("an event", end(direct().ago(50))),
        ("an event, then a poll", exit(end(polled()))),
        ("a poll, then an event", end(exit(polled()))),
        ("a poll in a script", print(script_polled())),
        ("an item, then a poll in a script", print(item(script_polled()))),
        ("a poll in a script, then an item", item(print(script_polled()))),
        ("a direct poll of a script's process", exit(in_script().poll("q", 7).ago(50))),
        ("an item of a script that printed nothing", item(script().printed("a", &[]).ago(50))),
        ("a wait for a cell", print(cell_awaited())),
        ("an item, then a wait for a cell", print(item(cell_awaited()))),
        ("an item of a cell that prints nothing", item(cell_awaited()).printed("q", &[])),
    ]
}

#[test]
fn a_late_failure_is_one_failure_of_the_call_that_started_the_command() {
    for (way, log) in ways_to_end(1) {
        let failures = log.failures(&["summary", "count", "lines"]);
        assert_eq!(failures, json!([["make test", 1, [4]]]), "{way}");
        assert!(log.failures(&["error"]).to_string().contains("One red"), "{way}");
        assert_eq!(log.row_of("main")["errors"], 1, "{way}");
    }
}

#[test]
fn a_late_success_is_no_failure() {
    for (way, log) in ways_to_end(0) {
        assert_eq!(log.failures(&["summary"]), json!([]), "{way}");
    }
}

#[test]
fn a_command_is_slow_by_the_time_to_its_end_and_its_polls_are_not() {
    for (way, log) in ways_to_end(0) {
        assert_eq!(log.slow_calls(), json!([["make test", 150, null]]), "{way}");
    }
}

#[test]
fn a_command_that_is_still_polled_is_slow_and_pending() {
    let log = start().shell("a", "make test").process_runs("a", 7, "").ago(100).poll("p", 7);
    assert_eq!(log.process_runs("p", 7, "").slow_calls(), json!([["make test", 100, true]]));
}

#[test]
fn a_server_that_nobody_polls_is_neither_slow_nor_a_failure_when_the_client_kills_it() {
    let log = start().shell("a", "serve").ago(190).process_runs("a", 7, "").answer("It is up.");
    for log in [log.clone(), log.ago(5).process_end("a", 7, -1, "")] {
        assert_eq!((log.slow_calls(), log.failures(&["summary"])), (json!([]), json!([])));
        assert_eq!(log.state(), "finished");
    }
}

#[test]
fn the_polls_of_two_processes_and_of_a_cell_with_the_same_number_are_kept_apart() {
    let log = start().shell("a", "one").process_runs("a", 1, "");
    let log = log.shell("b", "two").process_runs("b", 2, "");
    let log = log.script("c", "await three()").cell_runs("c", 1);
    let log = log.poll("p", 2).process_exited("p", 0, "").poll("q", 1).process_exited("q", 3, "");
    let log = log.wait_for_cell("r", 1).printed("r", &[]);
    assert_eq!(log.statuses(), json!(["error", "ok", "ok", "ok", "ok", "ok"]));
}

#[test]
fn a_cell_that_throws_fails_its_script_and_not_the_wait() {
    let log = start().script("a", "await work()").cell_runs("a", 3).wait_for_cell("w", 3);
    assert_eq!(log.threw("w", "TypeError").statuses(), json!(["error", "ok"]));
}

#[test]
fn a_poll_that_itself_fails_leaves_the_command_alone() {
    let log = start().shell("a", "make").process_runs("a", 7, "").poll("p", 7);
    let log = log.result("p", "write_stdin failed: stdin is closed");
    assert_eq!(log.statuses(), json!(["ok", "error"]));
}

#[test]
fn a_late_item_amends_its_call_and_revives_no_agent() {
    for (end, state) in [("turn_aborted", "interrupted stopped"), ("task_complete", "finished")] {
        let log = start().script("a", &running_source("make test")).cell_runs("a", 1);
        let log = log.event(json!({"type": end})).ago(5).step(command_item("make test", 2, "Red"));
        assert_eq!((log.state(), log.statuses()), (state.into(), json!(["error"])));
    }
}

#[test]
fn a_late_item_is_not_taken_for_that_of_the_script_that_runs_by_then() {
    let log = start().script("a", "await tools.exec_command({cmd})").ago(190).printed("a", &[]);
    let log = log.ago(100).script("b", &running_source("ls"));
    let log = log.step(command_item("make test", 2, "Red")).began_ago(199);
    assert_eq!(log.printed("b", &[]).statuses(), json!(["error", "ok"]));
}

#[test]
fn a_rerun_resolves_a_failure_only_once_it_has_ended_well() {
    let log = start().shell("a", "make").failure("a", "Red").shell("b", "make");
    let log = log.process_runs("b", 7, "");
    assert_eq!(log.failures(&["resolved"]), json!([[null]]));
    assert_eq!(
        log.poll("p", 7).process_exited("p", 0, "").failures(&["resolved"]),
        json!([[true]])
    );
}

#[test]
fn a_redirect_changes_no_file_if_its_command_fails_later() {
    for (code, files) in [(0, json!(["/app/out.txt"])), (1, json!([]))] {
        let log = start().shell("a", "make > out.txt").process_runs("a", 7, "").poll("p", 7);
        assert_eq!(log.process_exited("p", code, "").changed_files(), files);
    }
}

/// Writes one failed run of `make test`, whose output comes in these pieces.
type Run = fn(CodexLog, usize, &[&str]) -> CodexLog;

fn direct_run(log: CodexLog, process: usize, pieces: &[&str]) -> CodexLog {
    let (last, earlier) = pieces.split_last().unwrap();
    let mut id = format!("run-{process}");
    let mut log = log.shell(&id, "make test");
    for piece in earlier {
        log = log.process_runs(&id, process, piece);
        id.push('+');
        log = log.poll(&id, process);
    }
    log.process_exited(&id, 1, last)
}

fn direct_run_with_event(log: CodexLog, process: usize, pieces: &[&str]) -> CodexLog {
    let first_call = format!("run-{process}");
    direct_run(log, process, pieces).process_end(&first_call, process, 1, &pieces.concat())
}

fn script_run(log: CodexLog, process: usize, pieces: &[&str]) -> CodexLog {
    let (last, earlier) = pieces.split_last().unwrap();
    let mut id = format!("run-{process}");
    let mut log = log.script(&id, &running_source("make test"));
    for piece in earlier {
        log = log.printed(&id, &[printed_running(&id, process, piece)]);
        id.push('+');
        log = log.script(&id, &polling_source(process));
    }
    log.printed(&id, &[printed_exit(&id, 1, last)])
}

fn cell_run(log: CodexLog, cell: usize, pieces: &[&str]) -> CodexLog {
    let mut id = format!("run-{cell}");
    let mut log = log.script(&id, &running_source("make test"));
    for _ in 1..pieces.len() {
        log = log.cell_runs(&id, cell);
        id.push('+');
        log = log.wait_for_cell(&id, cell);
    }
    log.printed(&id, &[printed_exit(&id, 1, &pieces.concat())])
}

const RUNS: [(&str, Run); 4] = [
    ("direct", direct_run),
    ("direct, with an event", direct_run_with_event),
    ("in scripts", script_run),
    ("in a cell", cell_run),
];

#[test]
fn equal_runs_are_a_loop_however_many_polls_each_took() {
    for (way, run) in RUNS {
        let log = run(start(), 11, &["Building\n", "One red\n"]);
        let log = run(log, 12, &["", "", "", "", "", "Building\n", "", "One red\n"]);
        let log = run(log, 13, &["Building\nOne red\n", ""]);
        assert_eq!(log.loops(), json!([["make test", 3]]), "{way}");
        assert_eq!(log.failures(&["count"]), json!([[3]]), "{way}");
        assert_eq!(log.state(), "looping repeats attention", "{way}");
    }
}

#[test]
fn an_end_event_shows_runs_to_be_equal_whose_polls_cut_a_line() {
    let log = direct_run_with_event(start(), 11, &["..", ".F\n"]);
    let log = direct_run_with_event(log, 12, &["...", "F\n"]);
    let log = log.shell("a", "make test").process_runs("a", 13, ".").poll("p", 13);
    let log = log.process_end("a", 13, 1, "...F\n").process_exited("p", 1, "..F\n");
    assert_eq!(log.loops(), json!([["make test", 3]]));
}

#[test]
fn runs_that_differ_only_in_an_early_piece_are_no_loop() {
    for (way, run) in RUNS {
        let log = run(start(), 11, &["Three red\n", "Failed\n"]);
        let log = run(run(log, 12, &["Two red\n", "Failed\n"]), 13, &["One red\n", "Failed\n"]);
        assert_eq!((log.loops(), log.state()), (json!([]), "working".into()), "{way}");
    }
}

#[test]
fn commands_whose_ends_are_not_known_are_no_loop() {
    let log = start().times(4, |log, id| {
        let process = log.log.lines.len();
        log.shell(id, "make test").process_runs(id, process, "")
    });
    assert_eq!(log.loops(), json!([]));
}
