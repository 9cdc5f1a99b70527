//! The cursor, and the wait that replaces polling.

use std::path::PathBuf;

use serde_json::Value;
use serde_json::json;

use crate::support::claude::*;
use crate::support::*;

fn team(home: &Home) -> PathBuf {
    home.session(&[launches("a1"), launches("a2")].concat());
    home.subagent("a2", &[user("job")]);
    home.subagent("a1", &[user("job")])
}

/// Begins a long wait, and returns once the server says that it is waiting.
pub fn begin_waiting(server: &mut Server, arguments: Value) -> u64 {
    let arguments = json!({"session_id": SESSION, "wait_seconds": 600}).with(arguments);
    let id = server.send(
        "tools/call",
        json!({
            "name": "get_agent_states",
            "arguments": arguments,
            "_meta": {"progressToken": "w"},
        }),
    );
    server.receive(|message| {
        message["params"]["message"].as_str().is_some_and(|text| text.starts_with("waiting"))
    });
    id
}

#[test]
fn a_cursor_leaves_out_what_has_not_changed() {
    let home = Home::new();
    let log = team(&home);
    let cursor = home.server().call("get_agent_states", json!({}))["cursor"].take();
    assert!(cursor.as_str().unwrap().len() < 40);
    let mut another_process = home.server();
    let mut changed = || {
        column(
            &another_process.call("get_agent_states", json!({"cursor": cursor}))["agents"],
            "agent_id",
        )
    };
    assert_eq!(changed(), json!([]));
    append(&log, jsonl(&[says("Still going.")]));
    home.subagent("a3", &[user("job")]);
    assert_eq!(changed(), json!(["a1", "a3"]));

    let other =
        home.in_project("other.jsonl", jsonl(&[user("hi").with(json!({"sessionId": "other"}))]));
    assert!(
        another_process
            .refuses(
                "invalid-argument",
                "get_agent_states",
                json!({"session_id": other, "cursor": cursor})
            )
            .contains("another session")
    );
    another_process.refuses("invalid-argument", "get_agent_states", json!({"cursor": "nonsense"}));
}

#[test]
fn a_wait_ends_on_a_change_of_state_and_holds_up_no_other_call() {
    let home = Home::new();
    let (log, mut server) = (team(&home), home.server());
    let cursor = server.call("get_agent_states", json!({}))["cursor"].take();
    let (with_cursor, without) = (
        begin_waiting(&mut server, json!({"cursor": cursor})),
        begin_waiting(&mut server, json!({})),
    );
    append(&log, jsonl(&[says("A new line is no new state.")]));
    let timed_out = server.call("get_agent_states", json!({"cursor": cursor, "wait_seconds": 0.6}));
    assert_like(
        &timed_out,
        json!({"agents": [{"agent_id": "a1", "state": "working"}], "state_changed": false}),
    );
    assert!(
        server.unclaimed.iter().all(|message| message["id"].is_null()),
        "both are still waiting"
    );

    append(&log, jsonl(&[answers("Done.")]));
    assert_like(
        &server.finish(with_cursor).unwrap()["agents"],
        json!([{"agent_id": "a1", "state": "finished"}]),
    );
    assert_eq!(
        column(&server.finish(without).unwrap()["agents"], "agent_id"),
        json!(["main", "a2", "a1"])
    );
}

#[test]
fn a_wait_notices_a_stall_although_no_file_changes() {
    let home = Home::new();
    team(&home);
    let mut server = home.server_with(&["--timeout", "1"]);
    let cursor = server.call("get_agent_states", json!({}))["cursor"].take();
    let reply = server.call(
        "get_agent_states",
        json!({"cursor": cursor, "wait_seconds": 600, "stall_seconds": 2}),
    );
    assert_eq!(reply["agents"][0]["state"], "stalled");
}

#[test]
fn there_is_nothing_to_wait_for_once_every_subagent_has_ended() {
    let home = Home::new();
    home.session(&launches("a1"));
    home.subagent("a1", &[answers("Done.")]);
    assert_eq!(
        home.server().call("get_agent_states", json!({"wait_seconds": 600}))["active_subagents"],
        0
    );
}

#[test]
fn a_cancelled_wait_is_given_up() {
    let home = Home::new();
    let (log, mut server) = (team(&home), home.server());
    let (cancelled, kept) =
        (begin_waiting(&mut server, json!({})), begin_waiting(&mut server, json!({})));
    let cancellation = json!({
        "jsonrpc": "2.0",
        "method": "notifications/cancelled",
        "params": {"requestId": cancelled},
    });
    server.send_raw(cancellation.to_string());
    server.call("get_problems", json!({}));
    append(&log, jsonl(&[answers("Done.")]));
    server.finish(kept).unwrap();
    server.call("get_agent_states", json!({"wait_seconds": 0.5}));
    assert!(
        server.unclaimed.iter().all(|message| message["result"]["structuredContent"].is_null())
    );
}

/// A wait that went on would get no answer, since rmcp drops it after a few seconds.
#[test]
fn the_end_of_input_ends_a_wait_and_every_call_is_answered() {
    let home = Home::new();
    team(&home);
    let mut server = home.server();
    let waiting = begin_waiting(&mut server, json!({}));
    let last_wait = server.begin("get_agent_states", json!({"wait_seconds": 600}));
    let quick = server.begin("read_line", json!({"path": "a1", "line": 1}));
    server.close_input();

    assert_eq!(server.finish(quick).unwrap()["text"], "job");
    for wait in [waiting, last_wait] {
        assert_eq!(server.finish(wait).unwrap()["active_subagents"], 2);
    }
    assert!(server.process.wait().unwrap().success());
}

#[test]
fn a_wait_ends_when_a_waiting_subagent_turns_to_a_person() {
    let home = Home::new();
    home.session(&launches("a1"));
    let delegates = calls("delegate", "Agent", json!({"prompt": "smaller job"}));
    let log = home.subagent("a1", &[user("job"), delegates]);
    home.subagent("a2", &[user("smaller job")]);
    let mut server = home.server();
    assert_eq!(states(&mut server, SESSION)["a1"], "waiting");
    let cursor = server.call("get_agent_states", json!({}))["cursor"].take();

    let waiting = begin_waiting(&mut server, json!({"cursor": cursor}));
    append(&log, jsonl(&by_agent("a1", &[calls("ask", "AskUserQuestion", json!({}))])));
    assert_like(
        &server.finish(waiting).unwrap(),
        json!({"state_changed": true, "agents": [{"agent_id": "a1", "state": "waiting"}]}),
    );
}
