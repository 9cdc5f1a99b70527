//! How runs are found in logs. What a command line and its output mean is tested in `checks/`.

use serde_json::{Value, json};

use crate::testing::*;

fn checks(log: &impl Replies, fields: &[&str]) -> Value {
    columns(&log.reply("get_agent_brief")["checks"], fields)
}

fn outcomes(log: &impl Replies) -> Value {
    column(&log.reply("get_agent_brief")["checks"], "outcome")
}

#[test]
fn each_command_has_its_last_run_and_the_edits_since() {
    let log = ClaudeLog::main()
        .ran("pytest | tail -1", "5 passed in 0.1s")
        .ran("ruff check", "All checks passed!")
        .edited("a.py")
        .ran("pytest 2>&1 | tail -5", "=== 2 failed in 0.3s ===")
        .ran("sed -i s/a/b/ a.py && ls > listing.txt", "")
        .ran("ls > listing.txt", "");
    assert_eq!(
        checks(&log, &["command", "line", "outcome", "output", "edits_since"]),
        json!([
            ["pytest 2>&1 | tail -5", 7, "failed", "2 failed in 0.3s", 2],
            ["ruff check", 3, "passed", "All checks passed!", 3],
        ])
    );
}

#[test]
fn a_line_of_several_checks_stands_until_each_has_run_again() {
    let both = ClaudeLog::main().failed("ruff check && pytest", "").ran("pytest", "");
    assert_eq!(outcomes(&both), json!(["passed", "failed"]));
    assert_eq!(outcomes(&both.ran("ruff check", "")), json!(["passed", "passed"]));
}

#[test]
fn a_refused_run_is_none_and_an_unfinished_one_is_unknown() {
    let failed = ClaudeLog::main().failed("pytest", "1 failed in 1s").shell("a", "pytest");
    assert_eq!(outcomes(&failed), json!(["unknown"]));
    let refused = failed.clone().failure("a", "The user doesn't want to proceed.");
    assert_eq!(outcomes(&refused), json!(["failed"]));
    for error in ["Exit code 143\nCommand timed out after 2m", "PreToolUse:Bash hook error: no"] {
        assert_eq!(outcomes(&failed.clone().failure("a", error)), json!(["unknown"]), "{error}");
    }
    let interrupted = failed.result("a", "..").detailed(json!({"interrupted": true}));
    assert_eq!(outcomes(&interrupted), json!(["unknown"]));
}

#[test]
fn a_preview_of_a_large_output_is_not_its_end() {
    let preview = "<persisted-output>\nPreview:\ntest result: ok. 2 passed; 0 failed";
    assert_eq!(outcomes(&ClaudeLog::main().ran("cargo test || true", preview)), json!(["unknown"]));
    assert_eq!(outcomes(&ClaudeLog::main().ran("cargo test", preview)), json!(["passed"]));
}

#[test]
fn a_run_in_the_background_ends_with_its_notice_or_a_look_at_it() {
    let started = |command| ClaudeLog::main().backgrounded(command, "b1");
    assert_eq!(outcomes(&started("pytest")), json!(["unknown"]));
    assert_eq!(outcomes(&started("pytest").notice("b1", "completed")), json!(["passed"]));
    assert_eq!(outcomes(&started("pytest").notice("b1", "failed")), json!(["failed"]));
    assert_eq!(outcomes(&started("pytest").notice("b1", "killed")), json!(["unknown"]));
    assert_eq!(outcomes(&started("pytest | tail").notice("b1", "completed")), json!(["unknown"]));
    let seen =
        "<status>completed</status>\n<exit_code>0</exit_code>\n<stdout>\n1 failed in 1s</stdout>";
    let looked = started("pytest | tail").call("p", "BashOutput", json!({"bash_id": "b1"}));
    assert_eq!(
        checks(&looked.result("p", seen), &["outcome", "output"]),
        json!([["failed", "1 failed in 1s"]])
    );
}

#[test]
fn a_process_is_judged_by_all_that_its_polls_saw() {
    let running = CodexLog::main().shell("a", "pytest | cat").process_runs("a", 7, "1 fai");
    assert_eq!(outcomes(&running), json!(["unknown"]));
    let ended = running.poll("p", 7).process_exited("p", 0, "led, 2 passed in 9s\n");
    assert_eq!(outcomes(&ended), json!(["failed"]));
    let no_status = CodexLog::main().shell("a", "tsc").result("a", "no word of an exit");
    assert_eq!(outcomes(&no_status), json!(["unknown"]));
}

#[test]
fn a_scripts_checks_are_its_steps() {
    let source = "await tools.exec_command({cmd: 'tsc'}); await tools.exec_command({cmd: 'jest'})";
    let patch = json!({"type": "FileChange", "changes": {"/app/a.ts": {}}, "status": "completed"});
    let log = CodexLog::main()
        .script("a", source)
        .step(command_item("tsc", 0, ""))
        .step(command_item("go vet", 1, "bad"))
        .step(patch)
        .printed("a", &[]);
    assert_eq!(
        checks(&log, &["command", "outcome", "edits_since"]),
        json!([["go vet", "failed", 1], ["tsc", "passed", 1]])
    );
}

#[test]
fn without_steps_a_script_shows_only_the_one_result_that_it_prints() {
    let one = CodexLog::main().script("a", &running_source("tsc"));
    assert_eq!(outcomes(&one.clone().printed("a", &[printed_exit("a", 0, "")])), json!(["passed"]));
    assert_eq!(outcomes(&one.clone().printed("a", &[printed_exit("a", 2, "")])), json!(["failed"]));
    assert_eq!(outcomes(&one.printed("a", &["fine".into()])), json!(["unknown"]));
    let source = format!("await tools.exec_command({{cmd: 'tsc'}}); {}", running_source("ls"));
    let two = CodexLog::main().script("a", &source).printed("a", &[printed_exit("a", 0, "")]);
    assert_eq!(outcomes(&two), json!(["unknown"]));
}

#[test]
fn edits_that_are_not_counted_are_noted() {
    let main = ClaudeLog::main().ran("pytest", "").ran("python - <<EOF\nrewrite()\nEOF", "");
    let main = main.launch("l", "Fix", "Fix it.").launched("l", "a1");
    let worker = ClaudeLog::subagent("a1").ago(30).prompt("Fix it.").edited("a.py");
    let brief = files(&[&main, &worker]).reply("get_agent_brief");
    assert_eq!(brief["checks"][0]["edits_since"], 0);
    assert!(has_note(&brief, "subagents made 1 edit") && has_note(&brief, "1 command that may"));
}
