//! `get_agent_states` with `until`, and the size of its reply.

use serde_json::{Value, json};

use crate::codex;
use crate::support::claude::*;
use crate::support::*;
use crate::waiting::begin_waiting;

/// The outcome that holds at once, with no wait.
fn outcome(server: &mut Server, arguments: Value, meta: Value) -> Value {
    let params = json!({"name": "get_agent_states", "arguments": arguments, "_meta": meta});
    server.request("tools/call", params)["structuredContent"]["outcome"].take()
}

#[test]
fn a_worker_is_waited_for_from_before_its_first_line_to_its_end() {
    let home = Home::new();
    let mut server = home.server();
    let until_done = begin_waiting(&mut server, json!({"until": "done"}));
    let until_change = begin_waiting(&mut server, json!({"until": "change"}));
    let log = home.session(&[user("go"), runs("build", "make")]);
    let expected = json!({"outcome": "changed", "agents": [{"state": "working"}]});
    assert_like(&server.finish(until_change).unwrap(), expected);

    append(&log, jsonl(&[result("build", "ok"), answers("Built.")]));
    let expected = json!({"outcome": "done", "agents": [{"state": "finished"}]});
    assert_like(&server.finish(until_done).unwrap(), expected);
}

#[test]
fn attention_ends_a_wait_unless_the_cursor_has_seen_it() {
    let home = Home::new();
    home.session(&[launches("a1"), launches("a2")].concat());
    home.subagent("a1", &fails_again(0..3));
    let second = home.subagent("a2", &[user("job")]);
    let mut server = home.server();
    let long = json!({"until": "attention", "wait_seconds": 600});
    let first = server.call("get_agent_states", long.clone());
    assert_eq!(first["outcome"], "attention");

    let seen = long.with(json!({"cursor": first["cursor"]}));
    let short = seen.clone().with(json!({"wait_seconds": 0.3}));
    assert_like(&server.call("get_agent_states", short), json!({"outcome": "timeout"}));
    let waiting = begin_waiting(&mut server, seen);
    append(&second, jsonl(&by_agent("a2", &[asks("ask", "Which one?")])));
    let expected = json!({"outcome": "attention", "agents": [{"agent_id": "a2"}]});
    assert_like(&server.finish(waiting).unwrap(), expected);
}

#[test]
fn a_caller_is_not_waited_for_in_its_own_session() {
    let home = Home::new();
    let own_call = calls("own", "mcp__subwatch__get_agent_states", json!({"until": "done"}));
    home.session(&[&launches("a1")[..], &[own_call]].concat());
    let log = home.subagent("a1", &[user("job")]);
    let mut server = home.server();
    let (arguments, meta) = (json!({"until": "done"}), json!({"claudecode/toolUseId": "own"}));
    assert_eq!(outcome(&mut server, arguments.clone(), meta.clone()), "timeout");
    append(&log, jsonl(&by_agent("a1", &[answers("Done.")])));
    assert_eq!(outcome(&mut server, arguments.clone(), json!({})), "timeout");
    assert_eq!(outcome(&mut server, arguments.with(json!({"wait_seconds": 600})), meta), "done");
}

#[test]
fn a_subagent_waits_for_its_sibling_and_not_for_itself_or_its_parent() {
    let home = Home::new();
    home.session(&[launches("a1"), launches("a2")].concat());
    home.subagent("a1", &[user("job"), calls("own", "mcp__subwatch__get_agent_states", json!({}))]);
    let sibling = home.subagent("a2", &[user("job")]);
    let mut server = home.server();
    let mut ask =
        || outcome(&mut server, json!({"until": "done"}), json!({"claudecode/toolUseId": "own"}));
    assert_eq!(ask(), "timeout");
    append(&sibling, jsonl(&by_agent("a2", &[answers("Done.")])));
    assert_eq!(ask(), "done");
}

#[test]
fn a_codex_thread_is_not_waited_for_by_itself() {
    let home = Home::new();
    codex::write(&home, 1, json!({}), &[codex::event("task_started")]);
    let mut server = home.server();
    let arguments = json!({"session_id": codex::thread(1), "until": "done"});
    assert_eq!(outcome(&mut server, arguments.clone(), json!({})), "timeout");
    let meta = json!({"threadId": codex::thread(1), "sessionId": codex::thread(1)});
    assert_eq!(outcome(&mut server, arguments, meta), "done");
}

/// The demo's team is a parent with a failed, a looping, a working and a finished subagent.
#[test]
fn a_reply_on_five_agents_stays_under_2300_bytes() {
    let mut server = Home::new().server_with(&["--root", FIXTURES]);
    let arguments = json!({"session_id": "5d0c0de5", "stall_seconds": 1e9, "until": "attention"});
    let mut reply = server.call("get_agent_states", arguments);
    let states = json!(["looping", "failed", "waiting", "working", "finished"]);
    assert_eq!(column(&reply["agents"], "state"), states);
    // The size must not depend on where the repository lies.
    let path = reply["path"].as_str().unwrap().replace(FIXTURES, "/home/dev/.claude");
    reply["path"] = path.into();
    let bytes = reply.to_string().len();
    println!("five agents take {bytes} bytes");
    assert!(bytes < 2300, "{bytes} bytes: {reply}");
}
