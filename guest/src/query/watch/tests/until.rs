use serde_json::{Value, json};

use crate::in_memory::InMemory;
use crate::testing::*;

fn outcome(files: &InMemory, until: &str, cursor: Value, caller: Value) -> Value {
    let arguments = json!({"session_id": SESSION, "until": until, "cursor": cursor});
    ask_in(json!({"caller": caller}), files, "get_agent_states", arguments)["outcome"].clone()
}

/// For `change`, `attention` and `done`, to a caller outside the session.
fn outcomes(files: &InMemory, cursor: &Value) -> Value {
    ["change", "attention", "done"].map(|it| outcome(files, it, cursor.clone(), json!({}))).into()
}

#[test]
fn each_wait_ends_on_its_own_news() {
    let working = ClaudeLog::main().prompt("Go");
    let looping = working.clone().times(3, |log, _| log.failed("pytest", "1 failed"));
    let cursor_of = |log: &ClaudeLog| log.reply("get_agent_states")["cursor"].clone();
    for (log, cursor, expected) in [
        (&working, Value::Null, ["timeout", "timeout", "timeout"]),
        (&looping, Value::Null, ["timeout", "attention", "timeout"]),
        (&looping, cursor_of(&working), ["changed", "attention", "timeout"]),
        (&looping, cursor_of(&looping), ["timeout", "timeout", "timeout"]),
        (&looping.clone().answer("Ok"), cursor_of(&looping), ["changed", "done", "done"]),
    ] {
        assert_eq!(outcomes(&log.files(), &cursor), json!(expected));
    }
}

#[test]
fn a_whole_id_without_a_log_is_waited_for_and_a_prefix_is_not() {
    let nothing = InMemory::default();
    assert_eq!(outcomes(&nothing, &Value::Null), json!(["timeout", "timeout", "timeout"]));
    let prefix = json!({"session_id": &SESSION[..8], "until": "done"});
    assert!(try_ask(&nothing, "get_agent_states", prefix).is_err());
    assert!(try_ask(&nothing, "get_agent_states", json!({"session_id": SESSION})).is_err());
}

#[test]
fn neither_the_caller_nor_those_above_it_are_waited_for() {
    let main = ClaudeLog::main().prompt("Go").launch("l1", "Lead", "Lead").launched("l1", "a1");
    let lead = ClaudeLog::subagent("a1").prompt("Lead").launch("l2", "Work", "Work");
    let lead = lead.launched("l2", "a2").call("w", "mcp__subwatch__get_agent_states", json!({}));
    let worker = ClaudeLog::subagent("a2").prompt("Work");
    let at_work = files(&[&main, &lead, &worker]);
    let done = files(&[&main, &lead, &worker.answer("Ok")]);
    for caller in [
        json!({"tool_use_id": "w"}),
        json!({"calling_agent_id": "a1"}),
        json!({"session_id": SESSION}),
    ] {
        assert_eq!(outcome(&at_work, "done", Value::Null, caller.clone()), "timeout", "{caller}");
        assert_eq!(outcome(&done, "done", Value::Null, caller.clone()), "done", "{caller}");
    }
    let stranger = json!({"tool_use_id": "elsewhere", "session_id": OTHER_SESSION});
    assert_eq!(outcome(&done, "done", Value::Null, stranger), "timeout");
}
