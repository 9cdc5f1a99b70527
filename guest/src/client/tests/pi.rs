//! pi: retries, forks, and a stream that repeats each message.

use serde_json::{Value, json};

use super::conformance::Samples;
use crate::testing::{AnyLog, OTHER_SESSION, Replies, SESSION, ask, columns, files};

fn header(log: AnyLog, session: &str) -> AnyLog {
    let timestamp = log.log.timestamp();
    log.raw(json!({
        "type": "session", "version": 3, "id": session, "timestamp": timestamp, "cwd": "/app",
    }))
}

fn named(session: &str) -> AnyLog {
    AnyLog::new(&format!("--app--/2027-01-15T07-00-00-000Z_{session}.jsonl"))
}

type Write = fn(AnyLog, Value) -> AnyLog;

fn logged(log: AnyLog, mut message: Value) -> AnyLog {
    let (id, timestamp) = (log.log.next_id("l"), log.log.timestamp());
    message["timestamp"] = json!(log.log.millis());
    log.raw(json!({
        "type": "message", "id": id, "parentId": null, "timestamp": timestamp, "message": message,
    }))
}

fn printed(log: AnyLog, mut message: Value) -> AnyLog {
    message["timestamp"] = json!(log.log.millis());
    let event = |kind| json!({"type": kind, "message": message});
    log.raw(event("message_start")).raw(event("message_end"))
}

fn prompt() -> Value {
    json!({"role": "user", "content": "Go"})
}

fn answer() -> Value {
    let usage = json!({"input": 100, "output": 20, "cacheRead": 30, "reasoning": 5});
    let content = json!([{"type": "text", "text": "Done."}]);
    json!({
        "role": "assistant", "content": content, "model": "gpt-5", "usage": usage,
        "stopReason": "stop",
    })
}

fn error(message: &str) -> Value {
    json!({"role": "assistant", "content": [], "stopReason": "error", "errorMessage": message})
}

fn samples_written(log: AnyLog, write: Write) -> Samples {
    let call = |log, id, name, arguments| {
        let content = json!([{"type": "toolCall", "id": id, "name": name, "arguments": arguments}]);
        write(log, json!({"role": "assistant", "content": content, "stopReason": "toolUse"}))
    };
    let result = |log, id, text, is_error| {
        write(
            log,
            json!({"role": "toolResult", "toolCallId": id, "content": text, "isError": is_error}),
        )
    };
    let start = write(header(log, SESSION), prompt());
    let pending = call(start.clone(), "c1", "bash", json!({"command": "make test"}));
    let edited =
        result(call(start.clone(), "c1", "edit", json!({"path": "a.rs"})), "c1", "Done", false);
    Samples {
        client: "pi",
        finished_turn: write(start.clone(), answer()).log,
        failed_call: result(
            pending.clone(),
            "c1",
            "2 tests failed\n\nCommand exited with code 2",
            true,
        )
        .log,
        pending_call: Some(pending.log),
        changed_file: result(call(edited, "c2", "edit", json!({"path": "b.rs"})), "c2", "No", true)
            .log,
        failed_turn: write(start, error("529: Overloaded")).log,
        unknown_record: json!({"type": "hologram"}),
    }
}

pub fn samples() -> Samples {
    samples_written(named(SESSION), logged)
}

pub fn samples_of_stream() -> Samples {
    samples_written(AnyLog::new("out.jsonl"), printed)
}

#[test]
fn an_error_that_is_taken_out_of_the_window_is_being_retried() {
    let failed = logged(logged(header(named(SESSION), SESSION), prompt()), error("429: Slow down"));
    assert_eq!(failed.state(), "failed usage_limit attention");
    assert_eq!(failed.raw(json!({"type": "context_edit", "id": "x"})).state(), "working retrying");
}

#[test]
fn a_fork_does_not_pay_for_the_lines_that_it_copied() {
    let original = samples().finished_turn;
    let mut fork = header(named(OTHER_SESSION).ago(30), OTHER_SESSION);
    fork = fork.patched(json!({"parentSession": original.path()}));
    fork.log.lines.extend_from_slice(&original.lines[1..]);
    fork = logged(logged(fork.ago(20), json!({"role": "user", "content": "Again"})), answer());
    let listed = ask(&files(&[&original, &fork]), "get_recent_sessions", json!({}));
    let expected = json!([["Again", 150], ["Go", 150]]);
    assert_eq!(columns(&listed["result"], &["prompt", "total_tokens"]), expected);
}
