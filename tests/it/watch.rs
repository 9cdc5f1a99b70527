//! `subwatch watch`. That an alert does not come is shown by a later one coming in its place.

use std::fs;
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::Stdio;

use serde_json::{Value, json};

use crate::codex;
use crate::http::client::eventually;
use crate::support::claude::*;
use crate::support::processes::{StandIn, at_a_prompt};
use crate::support::*;

/// A parent whose subagent `a1` loops, and whose subagent `a2` works.
fn team(home: &Home) -> [PathBuf; 3] {
    [
        home.session(&[launches("a1"), launches("a2")].concat()),
        home.subagent("a1", &fails_again(0..3)),
        home.subagent("a2", &[user("job")]),
    ]
}

fn goes_on(log: &Path, agent: &str, records: &[Value]) {
    append(log, jsonl(&by_agent(agent, records)));
}

fn watch(home: &Home, arguments: &[&str]) -> Running {
    Running::start(home.command().arg("watch").args(arguments))
}

#[track_caller]
fn expect(watch: &Running, words: &str) {
    let line = watch.line();
    assert!(line.contains(words), "expected {words}, got {line}");
}

#[test]
fn each_episode_is_told_once() {
    let home = Home::new();
    let [_, first, second] = team(&home);
    let watch = watch(&home, &[SESSION]);
    let expected = "subwatch: agent a1 is looping (repeats). From its log: \"Bash pytest\"";
    assert_eq!(watch.line(), expected);

    goes_on(&first, "a1", &fails_again(3..7));
    goes_on(&second, "a2", &[asks("ask", "Which one?")]);
    expect(&watch, "agent a2 is waiting (question)");

    goes_on(&first, "a1", &[user("Try something else.")]);
    goes_on(&second, "a2", &[result("ask", "This one."), api_error()]);
    expect(&watch, "agent a2 is failed (error)");
    goes_on(&first, "a1", &fails_again(7..10));
    assert_eq!(watch.line(), expected);
}

#[test]
fn all_covers_later_sessions_and_their_processes_but_not_old_ones() {
    let home = Home::new();
    home.other_session(1, "old", &[user("go").ago(90_000), asks("ask", "Well?").ago(90_000)]);
    home.other_session(2, "api", &fails_again(0..3));
    let watch = watch(&home, &["--all"]);
    expect(&watch, "subwatch: session 00000002, agent main is looping");

    home.session(&[user("go"), runs("drop", "dropdb app")]);
    let client = StandIn::start();
    home.register(client.pid(), at_a_prompt());
    expect(&watch, "session 12345678, agent main is waiting (approval). From its log: \"dropdb");
    drop(client);
    expect(&watch, "session 12345678, agent main is interrupted (killed)");
}

#[test]
fn a_session_that_has_no_log_yet_is_watched_once_it_has_one() {
    let home = Home::new();
    let mut command = home.command();
    let watch = Running::start(command.args(["watch", SESSION]).env("SUBWATCH_LOG", "debug"));
    while !watch.warning().contains("bytes_read") {}
    team(&home);
    expect(&watch, "agent a1 is looping");
}

#[test]
fn a_log_outside_the_roots_is_watched_by_its_path() {
    let home = Home::new();
    let log = home.write("work/run.jsonl", jsonl(&[user("go"), asks("ask", "Which one?")]));
    let watch = watch(&home, &["work/run.jsonl"]);
    expect(&watch, "agent main is waiting (question)");
    append(&log, jsonl(&[result("ask", "This one."), api_error()]));
    expect(&watch, "agent main is failed");
}

#[test]
fn for_a_parent_it_tells_only_of_stuck_subagents_follows_a_clear_and_ends_with_the_client() {
    let home = Home::new();
    home.other_session(1, "app", &[launches("b1").to_vec(), fails_again(0..3)].concat());
    let own = |id| by_agent(id, &fails_again(0..3)).into_iter();
    let before: Vec<_> = own("b1").map(|it| it.with(json!({"sessionId": numbered(1)}))).collect();
    home.in_project(&format!("{}/subagents/agent-b1.jsonl", numbered(1)), jsonl(&before));
    let [_, _, second] = team(&home);
    goes_on(&second, "a2", &[asks("ask", "Which one?")]);

    let client = StandIn::start();
    home.register(client.pid(), json!({"sessionId": numbered(1)}));
    let mut command = home.command();
    command.arg("watch").env("CLAUDE_PID", client.pid().to_string());
    let watch = Running::start(command.env("CLAUDE_CODE_SESSION_ID", numbered(1)));
    expect(&watch, "subwatch: agent b1 is looping");
    home.register(client.pid(), json!({"sessionId": SESSION}));
    expect(&watch, "subwatch: agent a1 is looping");

    // A client that exits takes its record with it.
    fs::remove_dir_all(home.path.join("claude/sessions")).unwrap();
    drop(client);
    assert_eq!(watch.end(), (0, String::new()));
}

#[test]
fn the_nearest_client_is_the_parent_whatever_variables_it_has_inherited() {
    let home = Home::new();
    team(&home);
    let outer = StandIn::start();
    home.register(outer.pid(), json!({"sessionId": numbered(1)}));
    home.register(std::process::id(), json!({}));
    let mut command = home.command();
    command.arg("watch").env("CLAUDE_PID", outer.pid().to_string());
    let watch = Running::start(command.env("CLAUDE_CODE_SESSION_ID", numbered(1)));
    expect(&watch, "agent a1 is looping");
}

#[test]
fn a_codex_parent_is_known_by_its_thread() {
    let home = Home::new();
    codex::write(&home, 1, json!({}), &[codex::event("task_started")]);
    let spawn = json!({"parent_thread_id": codex::thread(1), "depth": 1});
    let meta = json!({"source": {"subagent": {"thread_spawn": spawn}}});
    codex::write(&home, 2, meta, &[codex::event("task_started")]);
    let mut command = home.command();
    command.args(["watch", "--stall-seconds", "1"]).env("CODEX_THREAD_ID", codex::thread(1));
    expect(&Running::start(&mut command), &format!("agent {} is stalled", codex::thread(2)));
}

#[test]
fn exec_gets_the_json_as_its_input_and_no_log_text_as_a_command() {
    let home = Home::new();
    let question = format!("$(touch ran) `touch ran` '; touch ran\n\u{1b}[2J{}", "語".repeat(300));
    home.session(&[user("go"), asks("ask", &question)]);
    let watch = watch(&home, &[SESSION, "--json", "--exec", "cat > draft && mv draft alert"]);
    let line = watch.line();
    assert!(line.len() < 299 && !line.contains("\\u001b"), "{line}");
    assert_like(
        &line.parse().unwrap(),
        json!({"session_id": SESSION, "agent_id": "main", "reason": "question"}),
    );
    eventually("the command has run", || home.path.join("alert").exists());
    assert_eq!(fs::read_to_string(home.path.join("alert")).unwrap(), line + "\n");
    assert!(!home.path.join("ran").exists());
}

#[test]
fn a_command_that_hangs_or_fails_holds_up_no_alert_and_adds_no_line() {
    let home = Home::new();
    let [_, _, second] = team(&home);
    // The first command hangs until the test's folder is removed.
    let hang = format!("while [ -d '{}' ]; do sleep 0.1; done", home.path.display());
    let command = format!("if grep -q a1; then {hang}; else echo chatter; exit 7; fi");
    let watch = watch(&home, &[SESSION, "--exec", &command]);
    expect(&watch, "agent a1");
    goes_on(&second, "a2", &[asks("ask", "Which one?")]);
    expect(&watch, "agent a2 is waiting");
    assert_eq!(watch.warning(), "chatter");
    assert_eq!(watch.warning(), "subwatch: the command of --exec ended with exit status: 7.");
    goes_on(&second, "a2", &[result("ask", "This one."), api_error()]);
    expect(&watch, "agent a2 is failed");
}

#[test]
fn a_follower_ends_with_its_reader_although_it_has_nothing_more_to_say() {
    let home = Home::new();
    team(&home);
    for arguments in [&["watch", "--all"][..], &["now", "--follow", "--line"]] {
        let mut process = home.command().args(arguments).stdout(Stdio::piped()).spawn().unwrap();
        let first = BufReader::new(process.stdout.take().unwrap()).lines().next();
        assert!(first.unwrap().unwrap().contains("looping"));
        eventually("it ends", || process.try_wait().unwrap().is_some());
        assert!(process.wait().unwrap().success());
    }
}
