//! OpenCode: sessions in a database of either version, and what else that file must not give away.

use serde_json::{Value, json};

use super::conformance::Samples;
use crate::in_memory::{InMemory, ROOT};
use crate::testing::{AnyLog, Replies, ask, column, columns, database, files, has_note, try_ask};
use crate::wit::Error;

fn session(id: &str) -> AnyLog {
    AnyLog::new(&format!("{}/{id}", database::NAME))
}

fn row(log: AnyLog, fields: Value) -> AnyLog {
    let time = log.log.millis();
    log.raw(json!({"data": {"time": {"created": time}}})).patched(fields)
}

fn tokens() -> Value {
    json!({"input": 100, "output": 15, "reasoning": 5, "cache": {"read": 30, "write": 0}})
}

fn text(words: &str) -> Value {
    json!({"type": "text", "text": words})
}

fn prompt_1(log: AnyLog, words: &str) -> AnyLog {
    row(log, json!({"data": {"role": "user"}, "parts": [text(words)]}))
}

pub fn response_1(log: AnyLog, parts: Value) -> AnyLog {
    row(log, json!({"data": {"role": "assistant", "modelID": "gpt-5"}, "parts": parts}))
}

fn answer_1(log: AnyLog) -> AnyLog {
    response_1(log, json!([text("Done."), {"type": "step-finish", "tokens": tokens()}]))
        .patched(json!({"data": {"finish": "stop", "tokens": tokens()}}))
}

fn call_1(id: &str, tool: &str, state: Value) -> Value {
    json!({"type": "tool", "callID": id, "tool": tool, "state": state})
}

fn failed_command_1() -> Value {
    let (input, metadata) = (json!({"command": "make test"}), json!({"exit": 2}));
    call_1(
        "c1",
        "bash",
        json!({
            "status": "completed", "input": input, "output": "2 tests failed", "metadata": metadata,
        }),
    )
}

fn edits_1() -> [Value; 2] {
    [
        call_1("c1", "edit", json!({"status": "completed", "input": {"filePath": "/app/a.rs"}})),
        call_1(
            "c2",
            "edit",
            json!({"status": "error", "input": {"filePath": "/app/b.rs"}, "error": "No"}),
        ),
    ]
}

fn error_1() -> Value {
    json!({"name": "APIError", "data": {"message": "Overloaded"}})
}

pub fn samples() -> Samples {
    let start = prompt_1(session("ses_main"), "Go");
    let running =
        call_1("c1", "bash", json!({"status": "running", "input": {"command": "make test"}}));
    Samples {
        client: "opencode",
        finished_turn: answer_1(start.clone()).log,
        pending_call: Some(response_1(start.clone(), json!([running])).log),
        failed_call: response_1(start.clone(), json!([failed_command_1()])).log,
        changed_file: response_1(start.clone(), json!(edits_1())).log,
        failed_turn: response_1(start, json!([]))
            .patched(json!({"data": {"error": error_1()}}))
            .log,
        unknown_record: json!({"data": {"role": "hologram"}}),
    }
}

fn prompt_2(log: AnyLog, words: &str) -> AnyLog {
    row(log, json!({"type": "user", "data": {"text": words}}))
}

fn response_2(log: AnyLog, content: Value) -> AnyLog {
    row(log, json!({"type": "assistant", "data": {"model": {"id": "gpt-5"}, "content": content}}))
}

fn call_2(id: &str, name: &str, state: Value) -> Value {
    json!({"type": "tool", "id": id, "name": name, "state": state})
}

pub fn samples_of_version_2() -> Samples {
    let start = prompt_2(session("ses_main"), "Go");
    let idle = |log, data| row(log, json!({"type": "idle", "data": data}));
    let input = json!({"command": "make test"});
    let running = call_2("c1", "shell", json!({"status": "running", "input": input}));
    let failed = json!({
        "status": "completed", "input": input, "content": [text("2 tests failed")],
        "metadata": {"exit": 2},
    });
    let edits = json!([
        call_2("c1", "edit", json!({"status": "completed", "input": {"path": "a.rs"}})),
        call_2(
            "c2",
            "edit",
            json!({"status": "error", "input": {"path": "b.rs"}, "error": {"message": "No"}})
        ),
    ]);
    // The rows of a message's parts replace its own content.
    let answered = response_2(start.clone(), json!([text("Do")]))
        .patched(json!({"data": {"tokens": tokens()}, "parts": [text("Done.")]}));
    Samples {
        client: "opencode",
        finished_turn: idle(answered, json!({"outcome": "succeeded"})).log,
        pending_call: Some(response_2(start.clone(), json!([running])).log),
        failed_call: response_2(start.clone(), json!([call_2("c1", "shell", failed)])).log,
        changed_file: response_2(start.clone(), edits).log,
        failed_turn: idle(start, json!({"outcome": "failed", "error": {"message": "Overloaded"}}))
            .log,
        unknown_record: json!({"type": "hologram", "data": {}}),
    }
}

pub fn samples_of_stream() -> Samples {
    let printed = |log: AnyLog, kind, part| {
        let timestamp = log.log.millis();
        log.raw(
            json!({"type": kind, "timestamp": timestamp, "sessionID": "ses_main", "part": part}),
        )
    };
    let start = printed(AnyLog::new("out.jsonl"), "step_start", json!({}));
    let end = json!({"id": "p1", "reason": "stop", "tokens": tokens()});
    Samples {
        client: "opencode",
        finished_turn: printed(printed(start.clone(), "text", text("Done.")), "step_finish", end)
            .log,
        pending_call: None,
        failed_call: printed(start.clone(), "tool_use", failed_command_1()).log,
        changed_file: edits_1()
            .into_iter()
            .fold(start.clone(), |log, it| printed(log, "tool_use", it))
            .log,
        failed_turn: printed(start, "error", json!({})).patched(json!({"error": error_1()})).log,
        unknown_record: json!({"type": "hologram"}),
    }
}

#[test]
fn a_running_subagent_is_linked_although_its_prompt_has_gained_a_line() {
    let launch =
        call_2("c1", "subagent", json!({"status": "running", "input": {"prompt": "Audit"}}));
    let main = response_2(prompt_2(session("ses_main"), "Go"), json!([launch]));
    let child =
        prompt_2(session("ses_child"), "You are a subagent spawned by another session.\nAudit");
    let both = files(&[&main, &child.patched(json!({"parent": "ses_main", "title": "The audit"}))]);
    let states = ask(&both, "get_agent_states", json!({"session_id": "ses_main"}));
    let expected = json!([["main", "waiting"], ["ses_child", "working"]]);
    assert_eq!(columns(&states["agents"], &["agent_id", "state"]), expected);
    let listed = ask(&both, "get_recent_sessions", json!({}));
    let expected = json!([["ses_main", "cd /app && opencode --session ses_main", true]]);
    assert_eq!(columns(&listed["result"], &["session_id", "resume", "lower_bound"]), expected);
    assert!(has_note(&listed, "requests of its own"));
}

#[test]
fn a_refusal_ends_the_turn_unless_it_gives_a_reason() {
    let refused = |error| {
        let call = call_1("c1", "bash", json!({"status": "error", "input": {}, "error": error}));
        let log = response_1(prompt_1(session("ses_main"), "Go"), json!([call]));
        let completed = log.log.millis();
        log.patched(json!({"data": {"finish": "tool-calls", "time": {"completed": completed}}}))
    };
    let plain = "The user rejected permission to use this specific tool call";
    assert_eq!(refused(plain.to_owned()).row_of("main")["state"], "interrupted");
    assert_eq!(refused(format!("{plain} with the following feedback: No")).state(), "working");
}

#[test]
fn a_fork_does_not_pay_for_the_messages_that_it_copied() {
    let began = session("").ago(30).log.millis();
    let fork = prompt_1(session("ses_fork"), "Go").patched(json!({"began": began}));
    let fork = answer_1(prompt_1(answer_1(fork).ago(20), "Again"));
    let listed = ask(&files(&[&samples().finished_turn, &fork]), "get_recent_sessions", json!({}));
    let expected = json!([["Again", 150], ["Go", 150]]);
    assert_eq!(columns(&listed["result"], &["prompt", "total_tokens"]), expected);
}

#[test]
fn an_upgraded_database_is_read_by_the_rows_of_version_2() {
    let both = files(&[&samples().failed_turn, &samples_of_version_2().finished_turn]);
    let states = ask(&both, "get_agent_states", json!({"session_id": "ses_main"}));
    assert_eq!(column(&states["agents"], "state"), json!(["finished"]));
    assert_eq!(ask(&both, "get_recent_sessions", json!({}))["result"].as_array().unwrap().len(), 1);
}

#[test]
fn nothing_but_sessions_can_be_read_from_the_file() {
    let files = files(&[&samples().finished_turn]).with("opencode.db-wal", "{}");
    let matches = |query| ask(&files, "search_logs", json!({"query": query}))["matches"].take();
    assert_eq!(matches("Done").as_array().unwrap().len(), 1);
    assert_eq!(matches("hidden-token"), json!([]));
    for rest in ["", "-wal", "/account", "/a", "/children/ses_main", "/../opencode.db"] {
        let path = format!("{ROOT}/opencode.db{rest}");
        let reply = try_ask(&files, "read_line", json!({"path": path, "line": 1}));
        assert!(matches!(reply, Err(Error::NotFound(_) | Error::NotALog(_))), "{path}: {reply:?}");
    }
}

#[test]
fn a_damaged_database_costs_a_note_that_says_so() {
    let whole = database::of(&[&samples().finished_turn]);
    for bytes in [&b"not a database"[..], &whole[..5000]] {
        let files = InMemory::default().with(database::NAME, bytes);
        let listed = ask(&files, "get_recent_sessions", json!({}));
        assert!(has_note(&listed, "cannot be read as a SQLite database"), "{listed}");
    }
}
