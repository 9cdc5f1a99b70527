use serde_json::{Value, json};

use crate::in_memory::InMemory;
use crate::testing::*;

/// What the agent is told after a call of `pytest`. `more` has the payload's other fields.
fn told(files: &InMemory, transcript: &str, more: Value) -> Option<String> {
    let mut payload = json!({
        "session_id": SESSION, "transcript_path": transcript, "hook_event_name": "PostToolUse",
        "tool_name": "Bash", "tool_input": {"command": "pytest"}, "tool_use_id": "newest",
    });
    payload.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    let reply = ask(files, "after_call", json!({"payload": payload.to_string()}));
    Some(reply.get("hookSpecificOutput")?["additionalContext"].as_str()?.to_owned())
}

fn after(log: &ClaudeLog, more: Value) -> Option<String> {
    told(&log.files(), &log.log.path(), more)
}

fn failure(error: &str) -> Value {
    json!({"hook_event_name": "PostToolUseFailure", "error": format!("Exit code 1\n{error}")})
}

fn failing(times: usize) -> ClaudeLog {
    ClaudeLog::main().prompt("Go").times(times, |log, _| log.failed("pytest", "1 failed in 2s"))
}

#[test]
fn it_speaks_at_the_third_repeat_and_at_each_doubling_whatever_the_log_has_of_the_newest_call() {
    let forms: [fn(ClaudeLog) -> ClaudeLog; 3] = [
        |log| log,
        |log| log.shell("newest", "pytest"),
        |log| log.shell("newest", "pytest").failure("newest", "Exit code 1\n1 failed in 3s"),
    ];
    for form in forms {
        let speaks = |count: &usize| after(&form(failing(count - 1)), failure("1 failed in 3s"));
        let counts: Vec<usize> = (1..=25).filter(|count| speaks(count).is_some()).collect();
        assert_eq!(counts, [3, 6, 12, 24]);
    }
}

#[test]
fn it_counts_a_loop_whole_however_far_back_in_a_large_log_that_begins() {
    let large = "x".repeat(30_000);
    let mut log = ClaudeLog::main().times(40, |log, id| log.ran(id, &large));
    let mut counts = Vec::new();
    for count in 1..=25 {
        counts.extend(after(&log, failure(&large)).map(|_| count));
        log = log.failed("pytest", &large);
    }
    assert_eq!(counts, [3, 6, 12, 24]);
}

#[test]
fn it_is_silent_while_the_log_lacks_the_result_before_the_newest() {
    assert_eq!(after(&failing(2).shell("third", "pytest"), failure("1 failed in 2s")), None);
}

#[test]
fn its_words_name_subwatch_and_quote_nothing() {
    let words = after(&failing(2), failure("1 failed in 2s")).unwrap();
    assert!(words.starts_with("subwatch: ") && !words.contains("pytest") && !words.contains("2s"));
}

#[test]
fn it_is_silent_after_anything_that_ends_a_loop() {
    let same = failure("1 failed in 2s");
    assert_eq!(after(&failing(2), failure("2 failed in 2s")), None);
    assert_eq!(after(&failing(2), json!({"tool_response": same["error"]})), None);
    assert_eq!(after(&failing(2).edited("/app/a.py"), same.clone()), None);
    assert_eq!(after(&failing(2).prompt("Again"), same.clone()), None);
    let mut interrupted = same;
    interrupted["is_interrupt"] = true.into();
    assert_eq!(after(&failing(2), interrupted), None);
}

#[test]
fn it_speaks_of_the_sixth_equal_failure_between_edits() {
    let editing = |times| {
        let attempt = |log: ClaudeLog, _: &str| log.failed("pytest", "Boom").edited("/app/a.py");
        after(&ClaudeLog::main().prompt("Go").times(times, attempt), failure("Boom"))
    };
    assert_eq!(editing(2), None);
    assert!(editing(5).unwrap().contains("despite edits"));
}

#[test]
fn a_result_that_cannot_be_compared_is_told_of_one_call_later() {
    let running =
        |times| ClaudeLog::main().prompt("Go").times(times, |log, _| log.ran("pytest", "Ok"));
    assert!(
        after(&running(2), json!({"tool_response": {"stdout": "Ok\n", "stderr": ""}})).is_some()
    );
    let opaque = json!({"tool_response": {"kind": "unchanged"}});
    assert_eq!(after(&running(2), opaque.clone()), None);
    assert!(after(&running(3), opaque).unwrap().contains("3 times"));
}

#[test]
fn a_subagent_is_judged_by_its_own_log_though_the_payload_names_its_parents() {
    let main = failing(2);
    let mut payload = failure("1 failed in 2s");
    payload["agent_id"] = "a1".into();
    for (times, speaks) in [(1, false), (2, true)] {
        let own =
            ClaudeLog::subagent("a1").times(times, |log, _| log.failed("pytest", "1 failed in 2s"));
        let words = told(&files(&[&main, &own]), &main.log.path(), payload.clone());
        assert_eq!(words.is_some(), speaks);
    }
}

#[test]
fn codex_is_told_by_the_bare_output_of_a_command_also_within_a_script() {
    let forms: [fn(CodexLog, &str) -> CodexLog; 3] = [
        |log, id| log.shell(id, "pytest").process_exited(id, 1, "Boom\n"),
        |log, id| {
            log.script(id, &running_source("pytest")).printed(id, &[printed_exit(id, 1, "Boom\n")])
        },
        |log, id| {
            let script = log.script(id, &running_source("pytest"));
            script.step(command_item("pytest", 1, "Boom\n")).printed(id, &[])
        },
    ];
    for form in forms {
        for (times, output, speaks) in
            [(2, "Boom\n", true), (1, "Boom\n", false), (2, "Ok\n", false)]
        {
            let log = CodexLog::main().prompt("Go").times(times, form);
            let words = told(&log.files(), &log.log.path(), json!({"tool_response": output}));
            assert_eq!(words.is_some(), speaks, "{times} {output}");
        }
    }
}

#[test]
fn a_payload_that_leads_nowhere_gets_an_empty_reply() {
    for payload in ["", "{", "[]", r#"{"transcript_path": "/logs/none.jsonl"}"#] {
        assert_eq!(ask(&failing(2).files(), "after_call", json!({"payload": payload})), json!({}));
    }
}
