//! Qwen Code: telemetry that repeats every count, and subagents whose lines name no model.

use serde_json::{Value, json};

use super::conformance::Samples;
use crate::testing::{AnyLog, Replies, SESSION, column, files, has_note};

const MODEL: &str = "qwen3-coder-plus";

fn line(log: AnyLog, kind: &str, fields: Value) -> AnyLog {
    let (uuid, timestamp) = (log.log.next_id("l"), log.log.timestamp());
    let envelope = json!({
        "uuid": uuid, "sessionId": SESSION, "timestamp": timestamp, "type": kind, "cwd": "/app",
    });
    log.raw(envelope).patched(fields)
}

fn with_part(log: AnyLog, kind: &str, part: Value) -> AnyLog {
    line(log, kind, json!({"message": {"parts": [part]}}))
}

fn start() -> AnyLog {
    with_part(AnyLog::new(&format!("-app/chats/{SESSION}.jsonl")), "user", json!({"text": "Go"}))
}

fn answer(log: AnyLog, sent: u64) -> AnyLog {
    let counts = json!({
        "promptTokenCount": sent, "cachedContentTokenCount": 30, "totalTokenCount": sent + 20,
    });
    with_part(log, "assistant", json!({"text": "Done."}))
        .patched(json!({"model": MODEL, "usageMetadata": counts}))
}

fn telemetry(log: AnyLog, name: &str, prompt: &str, fields: Value) -> AnyLog {
    let event = json!({
        "event.name": format!("qwen-code.{name}"), "prompt_id": prompt, "model": MODEL,
        "input_token_count": 130, "cached_content_token_count": 30, "total_token_count": 150,
    });
    line(log, "system", json!({"subtype": "ui_telemetry", "systemPayload": {"uiEvent": event}}))
        .patched(json!({"systemPayload": {"uiEvent": fields}}))
}

fn call(log: AnyLog, id: &str, name: &str, args: Value) -> AnyLog {
    with_part(log, "assistant", json!({"functionCall": {"id": id, "name": name, "args": args}}))
}

fn result(log: AnyLog, id: &str, response: Value) -> AnyLog {
    with_part(log, "tool_result", json!({"functionResponse": {"id": id, "response": response}}))
}

pub fn samples() -> Samples {
    let pending = call(start(), "c1", "run_shell_command", json!({"command": "make test"}));
    let report = "Command: make test\nOutput: 2 tests failed\nExit Code: 2\nProcess Group PGID: 7";
    let edited = call(start(), "c1", "edit", json!({"file_path": "/app/a.rs"}));
    let edited = result(edited, "c1", json!({"output": "Done"}));
    let edited = call(edited, "c2", "edit", json!({"file_path": "/app/b.rs"}));
    Samples {
        client: "qwen",
        finished_turn: answer(telemetry(start(), "api_response", "s#0", json!({})), 130).log,
        failed_call: result(pending.clone(), "c1", json!({"output": report})).log,
        pending_call: Some(pending.log),
        changed_file: result(edited, "c2", json!({"error": "No such text"})).log,
        failed_turn: telemetry(start(), "api_error", "s#0", json!({"error_message": "Overloaded"}))
            .log,
        unknown_record: json!({"type": "hologram"}),
    }
}

pub fn samples_of_stream() -> Samples {
    let printed = |log: AnyLog, kind, fields| {
        let uuid = log.log.next_id("l");
        log.raw(json!({"type": kind, "uuid": uuid, "session_id": SESSION})).patched(fields)
    };
    let block = |log, kind, block| printed(log, kind, json!({"message": {"content": [block]}}));
    let call = |log, id, name, input| {
        block(log, "assistant", json!({"type": "tool_use", "id": id, "name": name, "input": input}))
    };
    let result = |log, id, is_error| {
        let result = json!({
            "type": "tool_result", "tool_use_id": id, "is_error": is_error,
            "content": "2 tests failed",
        });
        block(log, "user", result)
    };
    let init = json!({"subtype": "init", "model": MODEL, "qwen_code_version": "0.24.4"});
    let start = printed(AnyLog::new("out.jsonl"), "system", init);
    let counts = json!({"input_tokens": 130, "cache_read_input_tokens": 30, "output_tokens": 20});
    let answered = block(start.clone(), "assistant", json!({"type": "text", "text": "Done."}))
        .patched(json!({"message": {"id": "m1", "model": MODEL, "usage": counts}}));
    let pending = call(start.clone(), "c1", "run_shell_command", json!({"command": "make test"}));
    let edited =
        result(call(start.clone(), "c1", "edit", json!({"file_path": "/app/a.rs"})), "c1", false);
    let failure = json!({"is_error": true, "duration_ms": 9, "error": {"message": "Overloaded"}});
    Samples {
        client: "qwen",
        finished_turn: printed(answered, "result", json!({"duration_ms": 9, "usage": counts})).log,
        failed_call: result(pending.clone(), "c1", true).log,
        pending_call: Some(pending.log),
        changed_file: result(
            call(edited, "c2", "edit", json!({"file_path": "/app/b.rs"})),
            "c2",
            true,
        )
        .log,
        failed_turn: printed(start, "result", failure).log,
        unknown_record: json!({"type": "hologram"}),
    }
}

#[test]
fn telemetry_counts_only_for_the_requests_that_no_other_line_has() {
    let log = answer(start(), 130);
    let log =
        telemetry(log, "api_response", "s#child#0", json!({"subagent_name": "general-purpose"}));
    let log = telemetry(log, "api_response", "s#m#0", json!({"subagent_name": "managed-memory"}));
    let log = telemetry(log, "api_response", "compress-1", json!({}));
    let log = telemetry(log, "api_error", "s#child#1", json!({"subagent_name": "general-purpose"}));
    let metrics = log.reply("get_session_metrics");
    assert_eq!(metrics["prompt_metrics"]["input_tokens"], 300);
    assert!(has_note(&metrics, "counts cache writes as input"));
    assert_eq!(log.state(), "finished");
}

#[test]
fn a_subagent_has_its_model_and_its_failure_from_its_sidecar() {
    let main = call(start(), "c1", "agent", json!({"prompt": "Audit"}));
    let main =
        result(main, "c1", json!({"output": "Background agent launched.\ntask_id: a1 (internal)"}));
    let name = format!("-app/subagents/{SESSION}/agent-a1");
    let child = with_part(AnyLog::new(&format!("{name}.jsonl")), "user", json!({"text": "Audit"}));
    let child = call(answer(child, 130).patched(json!({"model": null})), "c2", "glob", json!({}));
    let with_status = |status| {
        let meta =
            json!({"toolUseId": "c1", "status": status, "persistedCliFlags": {"model": MODEL}});
        files(&[&main, &child]).with(&format!("{name}.meta.json"), meta.to_string())
    };
    assert_eq!(with_status("running").state_of("a1"), "working");
    assert_eq!(with_status("failed").row_of("a1")["state"], "failed");
    let metrics = with_status("running").reply("get_session_metrics");
    assert!(metrics["prompt_metrics"]["estimated_cost"].as_f64() > Some(0.0), "{metrics}");
}

#[test]
fn a_tool_that_was_loaded_on_demand_goes_by_its_own_name() {
    let log =
        call(start(), "c1", "tool_call", json!({"name": "web_fetch", "arguments": {"url": "u"}}));
    let log = result(log, "c1", json!({"error": "No"}));
    assert_eq!(column(&log.reply("get_problems")["failures"], "tool"), json!(["web_fetch"]));
}

#[test]
fn each_tier_of_a_long_request_has_its_own_price() {
    // Dollars for a million tokens of uncached input, of cached input and of output.
    for (sent, [input, cached, output]) in
        [(32_000, [1.0, 0.1, 5.0]), (32_001, [1.8, 0.18, 9.0]), (300_000, [6.0, 0.6, 60.0])]
    {
        let metrics = answer(start(), sent).reply("get_session_metrics");
        let cost = metrics["prompt_metrics"]["estimated_cost"].as_f64().unwrap();
        let expected = ((sent - 30) as f64 * input + 30.0 * cached + 20.0 * output) / 1e6;
        assert!((cost - expected).abs() < 1e-4, "{sent}: {cost}");
    }
}
