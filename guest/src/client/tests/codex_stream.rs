//! What `codex exec --json` prints.

use serde_json::{Value, json};

use super::conformance::Samples;
use crate::testing::{AnyLog, CodexLog, Replies, SESSION, ask, column, files};

fn item(log: AnyLog, stage: &str, item: Value) -> AnyLog {
    log.raw(json!({"type": format!("item.{stage}"), "item": item}))
}

fn start() -> AnyLog {
    let log = AnyLog::new("out.jsonl").raw(json!({"type": "thread.started", "thread_id": SESSION}));
    log.raw(json!({"type": "turn.started"}))
}

pub fn samples() -> Samples {
    let command =
        json!({"id": "i1", "type": "command_execution", "command": "/bin/bash -lc 'make test'"});
    let pending = item(start(), "started", command.clone());
    let failure = json!({
        "item": {"aggregated_output": "2 tests failed", "exit_code": 2, "status": "failed"},
    });
    let edit = |log, id, path, status| {
        item(
            log,
            "completed",
            json!({"id": id, "type": "file_change", "changes": [{"path": path}], "status": status}),
        )
    };
    let answered =
        item(start(), "completed", json!({"id": "i1", "type": "agent_message", "text": "Done."}));
    let usage = json!({"input_tokens": 130, "cached_input_tokens": 30, "output_tokens": 20});
    Samples {
        client: "codex",
        finished_turn: answered.raw(json!({"type": "turn.completed", "usage": usage})).log,
        failed_call: item(pending.clone(), "completed", command).patched(failure).log,
        pending_call: Some(pending.log),
        changed_file: edit(
            edit(start(), "i1", "/app/a.rs", "completed"),
            "i2",
            "/app/b.rs",
            "failed",
        )
        .log,
        failed_turn: start()
            .raw(json!({"type": "turn.failed", "error": {"message": "Overloaded"}}))
            .log,
        unknown_record: json!({"type": "hologram"}),
    }
}

#[test]
fn an_error_is_a_retry_until_the_turn_fails() {
    let log = start().raw(json!({"type": "error", "message": "Reconnecting... 1/5"}));
    assert_eq!(log.state(), "working retrying");
}

#[test]
fn the_stream_yields_to_the_rollout_of_its_thread() {
    let rollout = CodexLog::main().prompt("Go").answer("Done.").using(100, 20);
    let both = files(&[&samples().finished_turn, &rollout]);
    let listed = ask(&both, "get_recent_sessions", json!({}));
    assert_eq!(column(&listed["result"], "path"), json!([rollout.log.path()]));
    let cost = |files| ask(files, "get_cost_estimate", json!({}));
    assert_eq!(cost(&both), cost(&rollout.files()));
}
