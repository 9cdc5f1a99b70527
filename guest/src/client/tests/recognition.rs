//! Which files are logs. A format that no client knows is refused, and never guessed at.

use serde_json::{Value, json};

use crate::api::QueryInfo;
use crate::in_memory::{InMemory, ROOT};
use crate::testing::{
    ClaudeLog, CodexLog, OTHER_SESSION, SESSION, ask, column, files, has_note, try_ask,
};
use crate::wit::Error;

/// Lines of other programs, most of which share a `type` or an envelope with a known client.
const FOREIGN_LINES: [&str; 14] = [
    r#"{"level":"info","message":"listening"}"#,
    r#"{"type":"user","content":"Go"}"#,
    r#"{"type":"message","message":{"role":"user","content":"Go"}}"#,
    r#"{"type":"message","role":"user","content":"Go"}"#,
    r#"{"role":"user","message":{"content":[{"type":"text","text":"Go"}]}}"#,
    r#"{"type":"session","id":"s"}"#,
    r#"{"type":"init","model":"m"}"#,
    r#"{"type":"user.message","data":{"content":"Go"}}"#,
    r#"{"type":"error","timestamp":1,"message":"No"}"#,
    r#"{"type":"opencode/user","message":{"text":"Go"}}"#,
    r#"{"type":"result","session_id":"s"}"#,
    r#"{"type":"click","payload":{"button":1}}"#,
    r#"{"id":"s","timestamp":"2027-01-15T07:00:00Z"}"#,
    r#"[{"type":"user","sessionId":"s","uuid":"u","message":{"content":"Go"}}]"#,
];

/// What every tool that can be given a log says to this one.
fn replies_about(files: &InMemory, name: &str) -> Vec<(&'static str, Result<Value, Error>)> {
    let mut replies = Vec::new();
    for query in QueryInfo::all() {
        let Some(subject) = query.subject() else { continue };
        let mut arguments = json!({subject: format!("{ROOT}/{name}")});
        for (required, value) in [("line", json!(1)), ("query", json!("Go"))] {
            if query.operands.contains(&required) {
                arguments[required] = value;
            }
        }
        replies.push((query.name, try_ask(files, query.name, arguments)));
    }
    assert!(replies.len() > 10, "most tools take a log");
    replies
}

#[test]
fn every_tool_refuses_a_named_file_of_no_known_client() {
    let own_name = format!("project/{SESSION}.jsonl");
    for line in FOREIGN_LINES {
        for name in ["other.jsonl", &own_name] {
            let files = InMemory::default().with(name, format!("{line}\n{line}\n"));
            for (tool, reply) in replies_about(&files, name) {
                assert!(matches!(reply, Err(Error::NotALog(_))), "{tool}, {line}: {reply:?}");
            }
        }
    }
}

#[test]
fn lists_and_totals_leave_out_a_file_of_no_known_client_with_a_note() {
    let log = ClaudeLog::main().prompt("Go").shell("c1", "make").result("c1", "Built.");
    let alone = files(&[&log]);
    let mixed = alone.clone().with("other.jsonl", format!("{}\n", FOREIGN_LINES[1]));
    for (tool, arguments, rows) in [
        ("get_recent_sessions", json!({}), "result"),
        ("get_cost_estimate", json!({}), "by_model"),
        ("get_tool_metrics", json!({}), "result"),
        ("search_logs", json!({"query": "Go"}), "matches"),
    ] {
        let reply = ask(&mixed, tool, arguments.clone());
        assert_eq!(reply[rows].as_array().unwrap().len(), 1, "{tool}");
        assert_eq!(reply[rows], ask(&alone, tool, arguments)[rows], "{tool}");
        assert!(has_note(&reply, "/logs/other.jsonl"), "{tool}: {reply}");
    }
}

#[test]
fn a_log_with_no_conversation_yet_is_no_error_and_is_not_listed() {
    let name = format!("project/{SESSION}.jsonl");
    let title = json!({"type": "ai-title", "aiTitle": "Tides", "sessionId": SESSION});
    let summary = json!({"type": "summary", "summary": "Tides", "leafUuid": "u1"});
    for text in [String::new(), "\n".into(), format!("{title}\n"), format!("{summary}\n")] {
        let files = InMemory::default().with(&name, &text);
        for (tool, reply) in replies_about(&files, &name) {
            // An empty file has no line 1 to read.
            if tool != "read_line" || !text.is_empty() {
                assert!(reply.is_ok(), "{tool}, {text:?}: {reply:?}");
            }
        }
        let sessions = ask(&files, "get_recent_sessions", json!({}));
        assert_eq!(sessions["result"], json!([]), "{text:?}");
        assert_eq!(sessions["notes"], Value::Null, "{text:?}");
    }
}

#[test]
fn foreign_lines_before_the_first_record_do_not_hide_a_log() {
    let log = ClaudeLog::main().raw(FOREIGN_LINES[0]).prompt("Go").answer("Done.");
    let status = ask(&files(&[&log]), "get_last_status", json!({"path": log.log.path()}));
    assert_eq!(column(&status["entries"], "texts"), json!([["Done."]]));
}

#[test]
fn an_unknown_type_with_a_session_id_passes_only_under_the_clients_file_name() {
    let log = ClaudeLog::main().line(json!({"type": "hologram"}));
    let examine =
        |log: &ClaudeLog| try_ask(&files(&[log]), "examine_log", json!({"path": log.log.path()}));
    assert_eq!(examine(&log).unwrap()["client"], "claude");
    assert!(matches!(examine(&log.named("other.jsonl")), Err(Error::NotALog(_))));
}

#[test]
fn the_lines_decide_the_client_and_not_the_file_name() {
    let log = CodexLog::main().prompt("Go").named(&format!("project/{SESSION}.jsonl"));
    let report = ask(&files(&[&log]), "examine_log", json!({"path": log.log.path()}));
    assert_eq!(report["client"], "codex");
}

#[test]
fn logs_that_were_joined_are_each_read_by_their_own_client() {
    let first = ClaudeLog::main().prompt("Go").answer("One.");
    let second = CodexLog::thread(OTHER_SESSION).header(json!({})).answer("Two.");
    let files = InMemory::default().with("joined.jsonl", first.log.text() + &second.log.text());
    let status = ask(&files, "get_last_status", json!({"path": "/logs/joined.jsonl"}));
    assert_eq!(column(&status["entries"], "texts"), json!([["One."], ["Two."]]));
}
