//! Codex rollouts, through the same tools.

use std::fs::File;
use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use serde_json::Value;
use serde_json::json;

use crate::support::claude::*;
use crate::support::*;

const FIXTURE: &str = "019c0de5-aaaa-7bbb-8ccc-ddddeeee0001";

pub fn thread(number: u8) -> String {
    format!("019c0000-0000-7000-8000-{number:012}")
}

pub fn line(kind: &str, payload: Value) -> Value {
    json!({"type": kind, "payload": payload}).ago(0)
}

pub fn event(kind: &str) -> Value {
    line("event_msg", json!({"type": kind}))
}

/// A response of 1,000 tokens in and 10 out, which is the thread's `nth`.
fn tokens(nth: u64) -> Value {
    let usage = |times| {
        json!({
            "input_tokens": 1000 * times,
            "cached_input_tokens": 400 * times,
            "output_tokens": 10 * times,
        })
    };
    let info = json!({"total_token_usage": usage(nth), "last_token_usage": usage(1)});
    event("token_count").with(json!({"payload": {"info": info}}))
}

fn rollout(number: u8, meta: Value, lines: &[Value]) -> (String, String) {
    let start = [
        line("session_meta", json!({"id": thread(number), "cwd": "/app"}).with(meta)),
        line("turn_context", json!({"model": "gpt-5.4"})),
    ];
    let today = jiff::Timestamp::now().strftime("%Y/%m/%d/rollout-%FT00-00-00");
    (format!("codex/sessions/{today}-{}.jsonl", thread(number)), jsonl(&[&start, lines].concat()))
}

pub fn write(home: &Home, number: u8, meta: Value, lines: &[Value]) -> PathBuf {
    let (name, text) = rollout(number, meta, lines);
    home.write(&name, text)
}

fn output_tokens(server: &mut Server, number: u8) -> Value {
    let mut reply = server.call("get_session_metrics", json!({"session_id": thread(number)}));
    reply["prompt_metrics"]["output_tokens"].take()
}

#[test]
fn a_rollout_answers_every_tool() {
    let mut server = Home::new().server_with(&["--root", FIXTURES]);
    assert_eq!(texts(&mut server, FIXTURE), json!([[16, ["pyproject.toml now says 1.3.0."]]]));
    assert_like(
        &server.call("get_last_tools", json!({"path": FIXTURE, "count": 9}))["entries"][0]["tools"],
        json!([{"name": "exec_command", "input": {"cmd": "cat VERSION.txt"}}]),
    );
    assert_eq!(states(&mut server, FIXTURE), json!({"main": "finished"}));
    let mut ask = |tool| server.call(tool, json!({"session_id": FIXTURE}));
    let error = "Process exited with code 1 cat: VERSION.txt: No such file or directory";
    assert_like(
        &ask("get_problems")["failures"],
        json!([{"summary": "cat VERSION.txt", "error": error}]),
    );
    assert_like(
        &ask("get_changed_files")["files"],
        json!([{"path": "/home/dev/orchard/pyproject.toml", "certain": true}]),
    );
    let metrics = json!({
        "prompt": "Bump the version to 1.3.0.",
        "input_tokens": 5450,
        "cache_read_input_tokens": 21_900,
        "output_tokens": 142,
    });
    assert_like(
        &ask("get_session_metrics"),
        json!({"session": {"model": "gpt-5.4", "source": "codex"}, "prompt_metrics": metrics}),
    );
    assert_like(
        &ask("get_context_timeline"),
        json!({"context_window": 258_400, "total_tokens": 9250 + 12}),
    );
}

#[test]
fn the_oldest_rollouts_have_no_envelope() {
    let home = Home::new();
    let output = json!({"output": "no\n", "metadata": {"exit_code": 1, "duration_seconds": 0.2}})
        .to_string();
    let path = home.write(
        "codex/sessions/old.jsonl",
        jsonl(&[
            json!({"id": "bare-thread", "timestamp": "2025-08-01T00:00:00Z", "instructions": null}),
            json!({"record_type": "state"}),
            json!({
                "type": "function_call",
                "name": "shell",
                "call_id": "c",
                "arguments": r#"{"command":["bash","-lc","make all"]}"#,
            }),
            json!({"type": "function_call_output", "call_id": "c", "output": output}),
            json!({
                "type": "message",
                "role": "assistant",
                "content": [{"type": "output_text", "text": "It fails."}],
            }),
        ]),
    );
    let mut server = home.server();
    assert_eq!(texts(&mut server, path), json!([[5, ["It fails."]]]));
    assert_like(
        &server.call("get_problems", json!({"session_id": "bare-thread"}))["failures"],
        json!([{"summary": "make all", "error": "no"}]),
    );
}

#[test]
fn a_compressed_rollout_counts_unless_its_plain_twin_is_there() {
    let home = Home::new();
    let (name, text) = rollout(1, json!({}), &[tokens(1)]);
    home.write(&format!("{name}.zst"), zstd(text));
    let mut server = home.server();
    assert_eq!(output_tokens(&mut server, 1), 10);
    write(&home, 1, json!({}), &[tokens(1), tokens(2)]);
    assert_like(
        &server.call("get_recent_sessions", json!({}))["result"],
        json!([{"total_tokens": 2020, "path": home.path.join(name)}]),
    );
}

#[test]
fn child_threads_are_subagents() {
    let home = Home::new();
    let child_of = |parent| {
        let spawn = json!({"parent_thread_id": thread(parent), "agent_nickname": "Scout"});
        json!({"source": {"subagent": {"thread_spawn": spawn}}})
    };
    write(&home, 1, json!({}), &[event("task_started"), tokens(1), event("task_complete")]);
    write(&home, 2, child_of(1), &[event("task_started"), tokens(1)]);
    write(&home, 3, child_of(2), &[event("task_started"), event("turn_aborted")]);
    write(&home, 4, json!({}), &[tokens(1)]);
    let mut server = home.server();
    assert_eq!(
        states(&mut server, &thread(1)),
        json!({"main": "waiting", thread(2): "working", thread(3): "interrupted"})
    );
    let below = server.call("get_agent_states", json!({"session_id": thread(2)}));
    assert_like(
        &below,
        json!({
            "session_id": thread(1),
            "agents": [{"parent": thread(2), "description": "Scout"}, {"agent_id": thread(2)}],
        }),
    );
    assert_eq!(output_tokens(&mut server, 1), 20, "equal totals in unrelated threads are chance");
    assert_eq!(
        server.call("get_recent_sessions", json!({}))["result"].as_array().unwrap().len(),
        2
    );
}

#[test]
fn a_fork_counts_only_its_own_usage() {
    let home = Home::new();
    write(&home, 1, json!({}), &[tokens(1), tokens(1), tokens(2)]);
    write(&home, 2, json!({"forked_from_id": thread(1)}), &[tokens(1), tokens(2), tokens(3)]);
    let numbered = [(4, tokens(1)), (5, tokens(2))]
        .map(|(ordinal, line)| line.with(json!({"ordinal": ordinal})));
    write(
        &home,
        3,
        json!({"forked_from_id": "gone", "subagent_history_start_ordinal": 5}),
        &numbered,
    );
    let mut server = home.server();
    assert_eq!([1, 2, 3].map(|number| output_tokens(&mut server, number)), [20, 10, 10]);
    assert_like(
        &server.call("get_cost_estimate", json!({})),
        json!({"by_model": [{"output_tokens": 40}], "notes": null}),
    );

    write(&home, 4, json!({"forked_from_id": "gone"}), &[tokens(1)]);
    assert!(
        server.call("get_cost_estimate", json!({}))["notes"][0]
            .as_str()
            .unwrap()
            .contains("parent log is missing")
    );
}

#[test]
fn a_session_is_as_recent_as_its_busiest_child_thread() {
    let home = Home::new();
    let child = json!({"source": {"subagent": {"thread_spawn": {"parent_thread_id": thread(1)}}}});
    for (number, meta, seconds_ago) in [(1, json!({}), 900), (2, json!({}), 600), (3, child, 5)] {
        let (name, text) = rollout(number, meta, &[event("task_started"), tokens(1)]);
        let aged = |line: &str| line.parse::<Value>().unwrap().ago(seconds_ago);
        let path = home.write(&name, jsonl(&text.lines().map(aged).collect::<Vec<_>>()));
        let written = SystemTime::now() - Duration::from_secs(seconds_ago.unsigned_abs());
        File::open(path).unwrap().set_modified(written).unwrap();
    }
    for (limit, expected) in [(1, json!([thread(1)])), (2, json!([thread(1), thread(2)]))] {
        let reply = home.server().call("get_recent_sessions", json!({"limit": limit}));
        assert_eq!(column(&reply["result"], "session_id"), expected);
    }
}
