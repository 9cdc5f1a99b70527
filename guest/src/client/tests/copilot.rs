//! Copilot CLI: subagents within the session's log, approvals, and counts that come late.

use serde_json::{Value, json};

use super::conformance::Samples;
use crate::testing::{AnyLog, Replies, SESSION, ask, column, columns};

const MODEL: &str = "claude-sonnet-4.5";

fn event(log: AnyLog, kind: &str, data: Value) -> AnyLog {
    let (id, timestamp) = (log.log.next_id("e"), log.log.timestamp());
    log.raw(json!({"type": kind, "data": data, "id": id, "timestamp": timestamp, "parentId": null}))
}

fn start() -> AnyLog {
    let log = AnyLog::new(&format!("{SESSION}/events.jsonl"));
    let log =
        event(log, "session.start", json!({"sessionId": SESSION, "context": {"cwd": "/app"}}));
    event(log, "user.message", json!({"content": "Go"}))
}

fn counts(input: u64, output: u64) -> Value {
    json!({
        "model": MODEL, "inputTokens": input + 30, "cacheReadTokens": 20, "cacheWriteTokens": 10,
        "outputTokens": output,
    })
}

fn answer(log: AnyLog, text: &str) -> AnyLog {
    event(log, "assistant.message", json!({"content": text, "model": MODEL, "toolRequests": []}))
}

fn call(log: AnyLog, id: &str, name: &str, arguments: Value) -> AnyLog {
    let request = json!({"toolCallId": id, "name": name, "arguments": arguments});
    answer(log, "").patched(json!({"data": {"toolRequests": [request]}}))
}

fn result(log: AnyLog, id: &str, text: &str) -> AnyLog {
    event(
        log,
        "tool.execution_complete",
        json!({"toolCallId": id, "success": true, "result": {"content": text}}),
    )
}

fn failure(log: AnyLog, id: &str, code: &str) -> AnyLog {
    let error = json!({"message": "No", "code": code});
    event(
        log,
        "tool.execution_complete",
        json!({"toolCallId": id, "success": false, "error": error}),
    )
}

fn shutdown(log: AnyLog, total: Value) -> AnyLog {
    event(log, "session.shutdown", json!({"modelMetrics": {MODEL: {"usage": total}}}))
}

pub fn samples() -> Samples {
    let recorded = event(start(), "session.usage_record", json!({"usage": counts(100, 20)}));
    let pending = call(start(), "c1", "bash", json!({"command": "make test"}));
    let edited = result(call(start(), "c1", "edit", json!({"path": "/app/a.rs"})), "c1", "Done");
    Samples {
        client: "copilot",
        finished_turn: shutdown(answer(recorded, "Done."), counts(100, 20)).log,
        failed_call: result(
            pending.clone(),
            "c1",
            "2 tests failed\n<shellId: 0 completed with exit code 2>",
        )
        .log,
        pending_call: Some(pending.log),
        changed_file: failure(
            call(edited, "c2", "edit", json!({"path": "/app/b.rs"})),
            "c2",
            "failure",
        )
        .log,
        failed_turn: event(start(), "session.error", json!({"message": "Overloaded"})).log,
        unknown_record: json!({"type": "hologram", "data": {}}),
    }
}

#[test]
fn an_open_request_for_approval_needs_a_person() {
    let log = call(start(), "c1", "bash", json!({"command": "rm a"}));
    let asked = json!({"requestId": "r1", "permissionRequest": {"toolCallId": "c1"}});
    let asked = event(log, "permission.requested", asked);
    assert_eq!(asked.state(), "waiting approval attention");
    let answered = event(asked, "permission.completed", json!({"requestId": "r1"}));
    assert_eq!(answered.state(), "working");
    assert_eq!(failure(answered, "c1", "denied").statuses(), json!(["denied"]));
}

#[test]
fn an_older_version_has_a_lower_bound_until_it_shuts_down() {
    let running = answer(start(), "Done.").patched(json!({"data": {"outputTokens": 20}}));
    let metrics = |log: &AnyLog| {
        let row = json!([log.reply("get_session_metrics")["prompt_metrics"]]);
        columns(&row, &["input_tokens", "output_tokens", "lower_bound"])
    };
    assert_eq!(metrics(&running), json!([[0, 20, true]]));
    assert_eq!(metrics(&shutdown(running, counts(100, 20))), json!([[100, 20, null]]));
}

#[test]
fn a_subagent_has_its_own_tail_and_fails_its_launch() {
    let of_child = json!({"agentId": "child-one"});
    let log = call(answer(start(), "Launching."), "c1", "task", json!({"prompt": "Audit"}));
    let log = event(log, "subagent.started", json!({"toolCallId": "c1"})).patched(of_child.clone());
    let log = answer(log, "Half done.").patched(of_child.clone());
    let log = event(log, "subagent.failed", json!({"toolCallId": "c1", "error": "Overloaded"}));
    let log = result(log.patched(of_child), "c1", "Agent completed.");
    assert_eq!(log.row_of("child-one")["state"], "failed");
    assert_eq!(column(&log.reply("get_problems")["failures"], "error"), json!(["Overloaded"]));

    for (agent, text) in [(SESSION, "Launching."), ("child-one", "Half done.")] {
        let status = ask(&log.files(), "get_last_status", json!({"path": agent, "count": 9}));
        assert_eq!(column(&status["entries"], "texts"), json!([[text]]));
    }
    let read = ask(&log.files(), "read_log", json!({"path": "child-one"}));
    assert_eq!(column(&read["entries"], "text"), json!(["Half done."]));
}

#[test]
fn a_command_that_runs_on_fails_when_a_later_look_says_so() {
    let log = call(start(), "c1", "bash", json!({"command": "make test"}));
    let log = result(log, "c1", "<command with shellId: 4 is still running after 30 seconds>");
    assert_eq!(answer(log.clone(), "It runs.").state(), "waiting background");
    let log = call(log, "c2", "read_bash", json!({"shellId": "4"}));
    let log = result(log, "c2", "2 tests failed\n<shellId: 4 completed with exit code 2>");
    assert_eq!(column(&log.reply("get_problems")["failures"], "summary"), json!(["make test"]));
    assert_eq!(answer(log, "It failed.").state(), "finished");
}
