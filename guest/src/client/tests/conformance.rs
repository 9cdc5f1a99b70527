//! What must hold for every client. A new one needs a row in [`all_samples`].

use serde_json::{Value, json};

use super::{codex_stream, copilot, gemini, opencode, pi, qwen};
use crate::client::CLIENTS;
use crate::in_memory::InMemory;
use crate::testing::{ClaudeLog, CodexLog, LogText, ask, column, columns, files};

/// Logs in one client's format, each under a name that the client would give it.
pub struct Samples {
    pub client: &'static str,
    /// The answer is "Done.", in one response of 100 input and 20 output tokens. The log states
    /// those counts more than once, in the way that the client does.
    pub finished_turn: LogText,
    /// The last line runs `make test` in a shell. `None` where a call is written only at its end.
    pub pending_call: Option<LogText>,
    /// That call fails with "2 tests failed".
    pub failed_call: LogText,
    /// An edit of `/app/a.rs` succeeds, and one of `/app/b.rs` fails.
    pub changed_file: LogText,
    /// The API ends the turn with "Overloaded".
    pub failed_turn: LogText,
    /// A line of a type that does not exist.
    pub unknown_record: Value,
}

fn all_samples() -> Vec<Samples> {
    let all = vec![
        claude_samples("claude", ClaudeLog::main().prompt("Go"), |log| {
            log.answer("Done.").in_response("m1").using(100, 20)
        }),
        claude_samples("stream-json", ClaudeLog::capture(), |log| {
            log.text("Done.").in_response("m1").using(100, 1).totals(100, 20)
        }),
        codex_samples("codex"),
        codex_stream::samples(),
        gemini::samples(),
        gemini::samples_of_stream(),
        copilot::samples(),
        pi::samples(),
        qwen::samples(),
        qwen::samples_of_stream(),
        opencode::samples(),
        opencode::samples_of_stream(),
    ];
    assert_eq!(all.len(), CLIENTS.len(), "each client has samples");
    // These are read by a client that has a row already.
    all.into_iter().chain([pi::samples_of_stream(), opencode::samples_of_version_2()]).collect()
}

fn samples_in_files() -> impl Iterator<Item = Samples> {
    all_samples().into_iter().filter(|samples| !samples.finished_turn.is_in_database())
}

fn claude_samples(
    client: &'static str,
    start: ClaudeLog,
    finish: fn(ClaudeLog) -> ClaudeLog,
) -> Samples {
    let thinking = json!({"type": "thinking", "thinking": "It is easy."});
    let thought = start.clone().response(thinking, None).in_response("m1").using(100, 1);
    let pending = start.clone().shell("c1", "make test");
    let failed_turn =
        start.clone().text("Overloaded").patched(json!({"isApiErrorMessage": true})).log;
    let edited = start.edit("c1", "/app/a.rs").result("c1", "Updated.");
    Samples {
        client,
        finished_turn: finish(thought).log,
        failed_call: pending.clone().failure("c1", "2 tests failed").log,
        pending_call: Some(pending.log),
        failed_turn,
        changed_file: edited.edit("c2", "/app/b.rs").failure("c2", "No such text").log,
        unknown_record: json!({"type": "hologram", "uuid": "h1"}),
    }
}

fn codex_samples(client: &'static str) -> Samples {
    let start = CodexLog::main().prompt("Go");
    let pending = start.clone().shell("c1", "make test");
    let end = json!({"type": "task_complete", "error": {"message": "Overloaded"}});
    let failed = start.clone().raw(json!({"type": "event_msg", "payload": end}));
    let edited = start.clone().edit("c1", "a.rs").result("c1", "Updated.");
    Samples {
        client,
        finished_turn: start.answer("Done.").using(100, 20).again().log,
        failed_call: pending.clone().failure("c1", "2 tests failed").log,
        pending_call: Some(pending.log),
        failed_turn: failed.log,
        changed_file: edited.edit("c2", "b.rs").failure("c2", "No such text").log,
        unknown_record: json!({"type": "hologram", "payload": {}}),
    }
}

fn about(log: &LogText, tool: &str) -> Value {
    ask(&files(&[log]), tool, json!({"session_id": log.path()}))
}

fn examined(log: &LogText) -> Value {
    ask(&files(&[log]), "examine_log", json!({"path": log.path()}))
}

#[test]
fn a_log_is_recognised_under_its_own_name_and_under_any_other() {
    for Samples { client, finished_turn: mut log, .. } in samples_in_files() {
        assert_eq!(examined(&log)["client"], client);
        log.name = "a copy.jsonl".into();
        assert_eq!(examined(&log)["client"], client);
    }
}

#[test]
fn a_log_is_listed_with_its_client_as_the_source() {
    for Samples { client, finished_turn, .. } in all_samples() {
        let sessions = ask(&files(&[&finished_turn]), "get_recent_sessions", json!({}));
        assert_eq!(column(&sessions["result"], "source"), json!([client]));
    }
}

#[test]
fn a_finished_turn_is_finished_with_its_answer() {
    for Samples { client, finished_turn, .. } in all_samples() {
        let agents = &about(&finished_turn, "get_agent_states")["agents"];
        let expected = json!([["finished", "Done.", null]]);
        assert_eq!(columns(agents, &["state", "last_text", "pending"]), expected, "{client}");
    }
}

#[test]
fn a_turn_that_the_api_ends_has_failed_with_its_error() {
    for Samples { client, failed_turn, .. } in all_samples() {
        let agent = &about(&failed_turn, "get_agent_states")["agents"][0];
        assert_eq!(agent["state"], "failed", "{client}");
        assert!(agent["evidence"].to_string().contains("Overloaded"), "{client}: {agent}");
    }
}

#[test]
fn the_tail_and_the_conversation_have_each_text_and_call_once() {
    for Samples { client, finished_turn, failed_call, .. } in all_samples() {
        let of = |log: &LogText, tool| {
            ask(&files(&[log]), tool, json!({"path": log.path(), "count": 10}))["entries"].take()
        };
        assert_eq!(
            column(&of(&finished_turn, "get_last_status"), "texts"),
            json!([["Done."]]),
            "{client}"
        );
        assert_eq!(of(&failed_call, "get_last_tools").as_array().unwrap().len(), 1, "{client}");
        let mut entries = of(&failed_call, "read_log");
        entries.as_array_mut().unwrap().retain(|entry| entry["kind"] != "prompt");
        let expected = json!([["tool_call", null], ["tool_result", "error"]]);
        assert_eq!(columns(&entries, &["kind", "status"]), expected, "{client}");
    }
}

#[test]
fn the_place_of_a_result_leads_to_its_text_alone() {
    for Samples { client, failed_call: log, .. } in all_samples() {
        let call = &about(&log, "get_agent_trace")["result"][0];
        let part = call["result_part"].as_u64().unwrap_or(0);
        let place = json!({"path": log.path(), "line": call["result_line"], "part": part});
        let read = ask(&files(&[&log]), "read_line", place);
        assert_eq!(read["kind"], "tool_result", "{client}");
        assert!(read["text"].as_str().unwrap().contains("2 tests failed"), "{client}: {read}");
    }
}

#[test]
fn the_lines_of_a_turn_hold_its_answer() {
    for Samples { client, finished_turn: log, .. } in all_samples() {
        let turn = &about(&log, "get_token_breakdown")["result"][0];
        // What only the client's totals hold has no response.
        if turn["kind"] == "remainder" {
            continue;
        }
        let [from, to] = ["first_line", "last_line"].map(|end| turn.get(end).or(turn.get("line")));
        let asked = json!({"path": log.path(), "from_line": from, "to_line": to});
        let entries = &ask(&files(&[&log]), "read_log", asked)["entries"];
        assert_eq!(column(entries, "text"), json!(["Done."]), "{client}: {turn}");
    }
}

#[test]
fn a_call_without_a_result_is_pending() {
    for Samples { client, pending_call, .. } in all_samples() {
        let Some(pending_call) = pending_call else { continue };
        let agent = &about(&pending_call, "get_agent_states")["agents"][0];
        assert_eq!(agent["state"], "working", "{client}");
        assert_eq!(agent["pending"]["summary"], "make test", "{client}");
        assert_eq!(agent["pending"]["line"], pending_call.lines.len(), "{client}");
    }
}

#[test]
fn a_failed_call_is_a_problem_with_its_error() {
    for Samples { client, failed_call, .. } in all_samples() {
        let failures = &about(&failed_call, "get_problems")["failures"];
        assert_eq!(columns(failures, &["summary", "count"]), json!([["make test", 1]]), "{client}");
        let error = failures[0]["error"].as_str().unwrap();
        assert!(error.contains("2 tests failed"), "{client}: {error}");
    }
}

#[test]
fn only_an_edit_that_succeeds_changes_a_file() {
    for Samples { client, changed_file, .. } in all_samples() {
        let changed = &about(&changed_file, "get_changed_files")["files"];
        let expected = json!([["/app/a.rs", true]]);
        assert_eq!(columns(changed, &["path", "certain"]), expected, "{client}");
    }
}

#[test]
fn tokens_are_counted_once() {
    for Samples { client, finished_turn, .. } in all_samples() {
        let metrics = &about(&finished_turn, "get_session_metrics")["prompt_metrics"];
        assert_eq!(metrics["input_tokens"], 100, "{client}");
        assert_eq!(metrics["output_tokens"], 20, "{client}");
    }
}

#[test]
fn a_half_written_last_line_changes_nothing() {
    for Samples { client, failed_call: mut log, .. } in samples_in_files() {
        let last_line = log.lines.pop().unwrap();
        let expected = about(&log, "get_agent_states");
        for length in (1..last_line.len()).rev().step_by(13) {
            let text = log.text() + &last_line[..length];
            let files = InMemory::default().with(&log.name, text);
            let states = ask(&files, "get_agent_states", json!({"session_id": log.path()}));
            assert_eq!(states, expected, "{client}, after {length} bytes");
        }
    }
}

#[test]
fn a_record_of_an_unknown_type_is_marked_and_the_rest_is_read_as_usual() {
    for Samples { client, finished_turn: mut log, unknown_record, .. } in all_samples() {
        let expected = about(&log, "get_session_metrics");
        log.lines.insert(1, unknown_record.to_string());
        log.lines.push(unknown_record.to_string());
        assert_eq!(about(&log, "get_session_metrics"), expected, "{client}");
        assert_eq!(about(&log, "get_agent_states")["agents"][0]["state"], "finished", "{client}");

        let mut types = examined(&log)["record_types"].take();
        types.as_array_mut().unwrap().retain(|row| row["known"] == false);
        assert_eq!(columns(&types, &["name", "lines"]), json!([["hologram", 2]]), "{client}");
    }
}
