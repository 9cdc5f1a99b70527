//! Live evidence: what the clients' records, locks and processes add to a log, and their limits.

use std::fs;
use std::path::PathBuf;

use rustix::fs::inotify;
use rustix::process::Signal;
use serde_json::{Value, json};

use crate::codex;
use crate::http::client::eventually;
use crate::support::claude::*;
use crate::support::processes::{StandIn, at_a_prompt};
use crate::support::*;

fn editing(home: &Home) -> PathBuf {
    let edit = calls("edit", "Edit", json!({"file_path": "/home/dev/app/a.py"}));
    home.session(&[user("go").ago(9), edit.ago(5)])
}

/// `[state, reason]` of the first agent, as a new process sees it.
fn state(home: &Home, arguments: &[&str]) -> Value {
    let reply: Value = home.printed(&[&["agents", "--json"], arguments].concat()).parse().unwrap();
    json!([reply["agents"][0]["state"], reply["agents"][0]["reason"]])
}

fn await_state(home: &Home, session: &str, expected: Value) {
    eventually(&format!("the state is {expected}"), || state(home, &[session]) == expected);
}

#[test]
fn a_prompt_a_stop_and_a_kill_show_although_the_log_stays_the_same() {
    let home = Home::new();
    editing(&home);
    let client = StandIn::start();
    home.register(client.pid(), json!({}));
    assert_eq!(state(&home, &[SESSION]), json!(["working", null]));
    home.register(client.pid(), at_a_prompt());
    await_state(&home, SESSION, json!(["waiting", "approval"]));
    client.signal(Signal::STOP);
    await_state(&home, SESSION, json!(["stalled", "suspended"]));
    // It is not reaped, and so stays in the process table.
    client.signal(Signal::KILL);
    await_state(&home, SESSION, json!(["interrupted", "killed"]));
}

#[test]
fn a_kill_counts_only_for_the_clients_own_log_and_only_with_live_evidence() {
    let home = Home::new();
    let log = editing(&home);
    home.register(StandIn::start().pid(), json!({}));
    let copy = home.write(&format!("copies/{SESSION}.jsonl"), fs::read(&log).unwrap());
    assert_eq!(state(&home, &[log.to_str().unwrap()]), json!(["interrupted", "killed"]));
    for arguments in [
        &[SESSION, "--no-live"][..],
        &[SESSION, "--root", "claude/projects"],
        &[copy.to_str().unwrap()],
    ] {
        assert_eq!(state(&home, arguments), json!(["working", null]), "{arguments:?}");
    }
}

#[test]
fn a_record_counts_only_as_far_as_it_proves_something() {
    let home = Home::new();
    editing(&home);
    let (first, second) = (StandIn::start(), StandIn::start());
    let reused_pid = json!({"procStart": "1"});
    let elsewhere = json!({"procStart": "1", "pidDomain": "linux:another:pid:[1]"});
    for (fields, expected) in [
        (elsewhere.clone(), json!(["working", null])),
        (elsewhere.with(at_a_prompt()), json!(["waiting", "approval"])),
        (json!({"procStart": "1", "pidDomain": null}), json!(["working", null])),
        (reused_pid.clone(), json!(["interrupted", "killed"])),
    ] {
        home.register(first.pid(), fields.clone());
        assert_eq!(state(&home, &[SESSION]), expected, "{fields}");
    }
    let of_resume = home.register(second.pid(), json!({}));
    assert_eq!(state(&home, &[SESSION]), json!(["working", null]));
    fs::remove_file(of_resume).unwrap();
    fs::write(home.register(first.pid(), reused_pid), "{\"pid\":").unwrap();
    assert_eq!(state(&home, &[SESSION]), json!(["working", null]));
}

#[test]
fn a_codex_thread_awaits_an_approval_and_is_killed_with_the_holder_of_its_lock() {
    let home = Home::new();
    let thread = codex::thread(1);
    let arguments = json!({"cmd": "touch /srv/made", "sandbox_permissions": "require_escalated"});
    let call = json!({
        "type": "function_call",
        "name": "exec_command",
        "call_id": "c1",
        "arguments": arguments.to_string(),
    });
    let lines = [codex::event("task_started"), codex::line("response_item", call)];
    codex::write(&home, 1, json!({}), &lines);
    assert_eq!(state(&home, &[&thread]), json!(["working", null]));
    let client = StandIn::holding_lock(&home, &thread);
    await_state(&home, &thread, json!(["waiting", "approval"]));
    drop(client);
    await_state(&home, &thread, json!(["interrupted", "killed"]));
}

#[test]
fn a_key_beside_the_records_is_neither_opened_nor_reachable() {
    let home = Home::new();
    editing(&home);
    let client = StandIn::start();
    home.register(client.pid(), at_a_prompt());
    let key =
        home.write(&format!("claude/sessions/{}.key", client.pid()), jsonl(&[says("sesame")]));
    std::os::unix::fs::symlink(&key, key.with_file_name("7.json")).unwrap();
    let openings = inotify::init(inotify::CreateFlags::NONBLOCK).unwrap();
    inotify::add_watch(&openings, &key, inotify::WatchFlags::OPEN).unwrap();
    let was_opened = || rustix::io::read(&openings, &mut [0; 256]).is_ok();

    let mut server = home.server();
    assert_like(
        &server.call("get_live_sessions", json!({}))["sessions"][0]["reason"],
        json!("approval"),
    );
    assert_eq!(server.call("search_logs", json!({"query": "sesame"}))["matches"], json!([]));
    let by_way_of_a_root = format!("~/claude/projects/../sessions/{}.key", client.pid());
    for path in [json!(key), json!(by_way_of_a_root)] {
        server.refuses("outside-roots", "read_line", json!({"path": path, "line": 1}));
    }
    assert!(!home.printed(&["doctor"]).contains("claude/sessions"));
    assert!(!was_opened());

    fs::read(&key).unwrap();
    assert!(was_opened(), "an opening would have been noticed");
}

#[test]
fn the_doctor_counts_the_processes_that_it_can_see() {
    let home = Home::new();
    let (client, _holder) = (StandIn::start(), StandIn::holding_lock(&home, &codex::thread(1)));
    home.register(client.pid(), json!({}));
    home.register(StandIn::start().pid(), json!({}));
    home.register(StandIn::start().pid(), json!({"pidDomain": "linux:another:pid:[1]"}));
    let printed = home.printed(&["doctor"]);
    assert!(printed.contains("records: 1 running, 1 gone, 1 out of sight"), "{printed}");
    assert!(printed.contains("locks: 1 running\n"), "{printed}");
    assert!(home.printed(&["doctor", "--no-live"]).contains("turned off"));
}
