//! `subwatch hook`, with payloads in the shapes that both clients send.

use std::fs::File;

use serde_json::{Value, json};

use crate::codex;
use crate::support::claude::*;
use crate::support::*;

/// What the hook prints for this input. Its exit status has to be 0.
fn printed(home: &Home, flags: &[&str], input: impl AsRef<[u8]>) -> String {
    let input = File::open(home.write("payload", input)).unwrap();
    let output = home.command().arg("hook").args(flags).stdin(input).output().unwrap();
    assert!(output.status.success(), "{output:?}");
    String::from_utf8(output.stdout).unwrap()
}

/// What the agent is told, if anything.
fn told(home: &Home, payload: &Value) -> Option<String> {
    let printed = Some(printed(home, &[], payload.to_string())).filter(|it| !it.is_empty())?;
    let output = printed.parse::<Value>().unwrap()["hookSpecificOutput"].take();
    assert_eq!(output["hookEventName"], payload["hook_event_name"]);
    Some(output["additionalContext"].as_str().unwrap().to_owned())
}

/// A subagent's `nth` equal failure. Its result is not logged yet, and the path is the parent's.
fn claude_failure(home: &Home, nth: u32) -> Value {
    let parent = home.session(&launches("a1"));
    let mut attempts = fails_again(0..nth);
    attempts.pop();
    home.subagent("a1", &[vec![user("job")], attempts].concat());
    json!({
        "session_id": SESSION,
        "transcript_path": parent,
        "agent_id": "a1",
        "hook_event_name": "PostToolUseFailure",
        "tool_name": "Bash",
        "tool_input": {"command": "pytest", "description": "Run the tests"},
        "tool_use_id": format!("attempt-{}", nth - 1),
        "error": "Exit code 1\nboom",
        "is_interrupt": false,
    })
}

#[test]
fn a_subagent_is_told_at_the_third_repeat_and_at_each_doubling_in_fixed_words() {
    let home = Home::new();
    let tellings =
        (1..=13).filter_map(|nth| Some((nth, told(&home, &claude_failure(&home, nth))?)));
    let (repeats, texts): (Vec<_>, Vec<_>) = tellings.unzip();
    assert_eq!(repeats, [3, 6, 12]);
    for text in texts {
        assert!(text.starts_with("subwatch: "), "{text}");
        assert!(!text.contains("pytest") && !text.contains("boom"), "{text}");
    }
}

#[test]
fn another_result_an_interruption_or_another_event_is_no_repeat() {
    let home = Home::new();
    let third = claude_failure(&home, 3);
    assert!(told(&home, &third).is_some());
    for change in [
        json!({"error": "Exit code 1\nanother error"}),
        json!({"is_interrupt": true}),
        json!({"hook_event_name": "PreToolUse"}),
        json!({"hook_event_name": "PostToolUse", "tool_response": {"stdout": "passed"}}),
    ] {
        assert_eq!(told(&home, &third.clone().with(change.clone())), None, "{change}");
    }
}

#[test]
fn a_call_that_succeeds_can_loop_too() {
    let home = Home::new();
    let look = |id| [runs(id, "git status"), result(id, "clean")];
    let log = home.session(&[&look("s1")[..], &look("s2"), &[runs("s3", "git status")]].concat());
    let payload = json!({
        "session_id": SESSION,
        "transcript_path": log,
        "hook_event_name": "PostToolUse",
        "tool_name": "Bash",
        "tool_input": {"command": "git status"},
        "tool_response": {"stdout": "clean", "stderr": "", "interrupted": false},
        "tool_use_id": "s3",
    });
    assert!(told(&home, &payload).unwrap().contains("3 times"));
}

#[test]
fn a_codex_agent_is_told_although_its_payload_has_no_exit_code() {
    let home = Home::new();
    let error = "cat: missing: No such file or directory\n";
    let mut lines = vec![codex::event("task_started")];
    let mut tellings = Vec::new();
    for id in ["call_1", "call_2", "call_3", "call_4"] {
        let call = json!({
            "type": "function_call",
            "name": "exec_command",
            "call_id": id,
            "arguments": json!({"cmd": "cat missing"}).to_string(),
        });
        lines.push(codex::line("response_item", call));
        let payload = json!({
            "session_id": codex::thread(1),
            "transcript_path": codex::write(&home, 1, json!({}), &lines),
            "hook_event_name": "PostToolUse",
            "tool_name": "Bash",
            "tool_input": {"command": "cat missing"},
            "tool_response": error,
            "tool_use_id": id,
        });
        tellings.push(told(&home, &payload).is_some());
        let output =
            format!("Wall time: 0.1 seconds\nProcess exited with code 1\nOutput:\n{error}");
        let result = json!({"type": "function_call_output", "call_id": id, "output": output});
        lines.push(codex::line("response_item", result));
    }
    assert_eq!(tellings, [false, false, true, false]);
}

#[test]
fn whatever_goes_wrong_it_prints_nothing_and_exits_with_0() {
    let home = Home::new();
    let third = claude_failure(&home, 3);
    let lost = third.clone().with(json!({"transcript_path": "/none.jsonl", "agent_id": "a9"}));
    for input in [&b""[..], b"{", b"[]", b"\xff\xfe", lost.to_string().as_bytes()] {
        assert_eq!(printed(&home, &[], input), "");
    }
    for flags in [&["--frobnicate"][..], &["--prices", "missing.json"], &["--root", "missing"]] {
        assert_eq!(printed(&home, flags, third.to_string()), "", "{flags:?}");
    }
}
