//! What sightings of processes prove, and what they do not.

use serde_json::{Value, json};

use crate::api::word_hashes;
use crate::in_memory::{InMemory, NOW, ROOT};
use crate::testing::*;

/// The record of a running client, whose status has held for five seconds.
fn record(status: &str, more: Value) -> Value {
    let mut sighting = json!({
        "id": SESSION, "process": "running", "status": status,
        "status_since": NOW - 5.0, "started_at": NOW - 1000.0,
    });
    sighting.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    sighting
}

fn at_prompt(commands: Value) -> Value {
    record("waiting", json!({"waiting_for": "permission prompt", "commands": commands}))
}

fn lock(process: &str, commands: Value) -> Value {
    json!({"id": SESSION, "process": process, "commands": commands})
}

/// Command lines, each with how many seconds ago its process began.
fn running(commands: &[(&str, f64)]) -> Value {
    let process = |(line, age): &(&str, f64)| {
        let words: Vec<_> = word_hashes(line).collect();
        json!({"started_at": NOW - age, "words": words})
    };
    json!({"seen_at": NOW, "running": commands.iter().map(process).collect::<Value>()})
}

fn rows(files: &InMemory, folder: &str, sightings: &[Value]) -> Vec<Value> {
    let context = json!({"live": {"folders": [folder], "sightings": sightings}});
    let reply = ask_in(context, files, "get_agent_states", json!({"session_id": SESSION}));
    reply["agents"].as_array().unwrap().clone()
}

/// Such as `a1: working, main: waiting subagents`.
fn states(files: &InMemory, sightings: &[Value]) -> String {
    let words = |row: &Value| {
        let [id, state, reason] = ["agent_id", "state", "reason"].map(|name| row[name].as_str());
        format!("{}: {} {}", id.unwrap(), state.unwrap(), reason.unwrap_or("")).trim().to_owned()
    };
    let mut states: Vec<_> = rows(files, ROOT, sightings).iter().map(words).collect();
    states.sort();
    states.join(", ")
}

fn building() -> InMemory {
    ClaudeLog::main().prompt("Build it").ago(6).shell("c1", "make all").files()
}

/// `main` waits for `a1`, which runs `first`, and for `a2`, which runs `second` a second later.
fn team(first: (&str, Value), second: (&str, Value)) -> InMemory {
    let main = ClaudeLog::main().prompt("Split it").launch("l1", "One", "One").launched("l1", "a1");
    let main = main.launch("l2", "Two", "Two").launched("l2", "a2").answer("Waiting.");
    let one = ClaudeLog::subagent("a1").prompt("One").ago(7).call("c1", first.0, first.1);
    let two = ClaudeLog::subagent("a2").prompt("Two").ago(6).call("c2", second.0, second.1);
    files(&[&main, &one, &two])
}

fn command(text: &str) -> (&'static str, Value) {
    ("Bash", json!({"command": text}))
}

#[test]
fn the_process_decides_where_it_is_known() {
    for (process, expected) in [
        ("running", "main: working"),
        ("unknown", "main: working"),
        ("stopped", "main: stalled suspended"),
        ("gone", "main: interrupted killed"),
    ] {
        assert_eq!(states(&building(), &[record("busy", json!({"process": process}))]), expected);
    }
}

#[test]
fn a_sighting_proves_nothing_of_a_copy_or_of_another_session() {
    let gone = record("busy", json!({"process": "gone"}));
    assert_eq!(rows(&building(), "/elsewhere", &[gone])[0]["state"], "working");
    let other = record("busy", json!({"process": "gone", "id": OTHER_SESSION}));
    assert_eq!(states(&building(), &[other]), "main: working");
}

#[test]
fn a_stale_record_yields_to_any_other() {
    let stale = at_prompt(Value::Null);
    let stale = record("waiting", json!({"process": "gone", "waiting_for": stale["waiting_for"]}));
    for process in ["running", "unknown"] {
        let newer = record("busy", json!({"process": process}));
        assert_eq!(states(&building(), &[stale.clone(), newer]), "main: working", "{process}");
    }
}

#[test]
fn a_kill_ends_a_parent_that_waited_and_leaves_a_finished_session_finished() {
    let gone = [record("busy", json!({"process": "gone"}))];
    assert_eq!(
        states(&team(command("make"), command("ls")), &gone),
        "a1: interrupted killed, a2: interrupted killed, main: interrupted killed"
    );
    let finished = ClaudeLog::main().prompt("Go").answer("Done.").files();
    assert_eq!(states(&finished, &gone), "main: finished");
}

#[test]
fn a_resume_brings_back_no_subagent() {
    let stale = record("busy", json!({"process": "gone"}));
    let resumed = record("idle", json!({"started_at": NOW - 3.0, "status_since": NOW - 2.0}));
    let team = team(command("make"), command("ls"));
    assert_eq!(
        states(&team, &[stale, resumed]),
        "a1: interrupted killed, a2: interrupted killed, main: finished"
    );
}

#[test]
fn a_prompt_goes_to_the_agent_whose_command_has_no_process() {
    let team = team(command("rm -r build"), command("make test"));
    let prompt = at_prompt(running(&[("bash -c eval 'make test'", 6.0)]));
    assert_eq!(
        states(&team, &[prompt]),
        "a1: waiting approval, a2: working, main: waiting subagents"
    );
    assert_eq!(
        states(&team, &[at_prompt(running(&[]))]),
        "a1: waiting approval, a2: waiting approval, main: waiting subagents"
    );
}

#[test]
fn a_command_that_is_held_up_goes_before_a_call_that_shows_nothing() {
    let team = team(command("rm -r build"), ("WebFetch", json!({"url": "https://example.com"})));
    assert_eq!(
        states(&team, &[at_prompt(running(&[]))]),
        "a1: waiting approval, a2: working, main: waiting subagents"
    );
}

#[test]
fn in_another_pid_domain_a_prompt_goes_to_the_last_call_before_it() {
    let mut prompt = at_prompt(Value::Null);
    prompt["process"] = "unknown".into();
    assert_eq!(
        states(&team(command("make"), command("rm -r build")), &[prompt]),
        "a1: working, a2: waiting approval, main: waiting subagents"
    );
}

#[test]
fn a_prompt_that_no_call_explains_is_the_sessions_own() {
    let prompt = at_prompt(running(&[("bash -c eval 'make all'", 6.0)]));
    let row = &rows(&building(), ROOT, &[prompt])[0];
    assert_eq!(row["reason"], "approval");
    assert!(row["evidence"].as_str().unwrap().contains("shows a prompt"), "{row}");
    let dialog = record("waiting", json!({"waiting_for": "dialog open"}));
    assert_eq!(states(&building(), &[dialog]), "main: working");
}

#[test]
fn an_idle_client_ends_a_turn_once_that_has_held_for_a_moment() {
    let asked = |seconds| ClaudeLog::main().ago(seconds).prompt("Think").files();
    let idle = [record("idle", json!({}))];
    assert_eq!(states(&asked(9), &idle), "main: interrupted stopped");
    assert_eq!(states(&asked(0), &idle), "main: working");
    let just_idle = [record("idle", json!({"status_since": NOW - 0.2}))];
    assert_eq!(states(&asked(9), &just_idle), "main: working");
}

#[test]
fn a_stall_says_what_is_alive() {
    let silent = ClaudeLog::main().ago(400).prompt("Build it").shell("c1", "make all").files();
    for (commands, words) in [
        (running(&[("make all", 400.0)]), "its client and its command are alive"),
        (running(&[]), "runs no such command"),
        (Value::Null, "(its client is alive)"),
    ] {
        let row = &rows(&silent, ROOT, &[record("busy", json!({"commands": commands}))])[0];
        assert!(row["evidence"].as_str().unwrap().contains(words), "{row}");
    }
}

#[test]
fn an_escalated_command_awaits_approval_while_no_process_runs_it() {
    let arguments = json!({"cmd": "cd web && npm ci", "sandbox_permissions": "require_escalated"});
    let start = || CodexLog::main().prompt("Install").ago(5);
    let direct = start().call("c1", "exec_command", arguments.clone());
    let in_script = start().script("c1", &format!("await tools.exec_command({arguments})"));
    let waited_for = in_script.clone().cell_runs("c1", 3).wait_for_cell("c2", 3);
    for log in [direct, in_script, waited_for] {
        for (commands, expected) in [
            (running(&[]), "main: waiting approval"),
            (running(&[("npm exec some-server", 50.0)]), "main: waiting approval"),
            (running(&[("npm ci", 2.0)]), "main: working"),
            (Value::Null, "main: working"),
        ] {
            assert_eq!(states(&log.files(), &[lock("running", commands)]), expected);
        }
    }
    let ordinary = start().shell("c1", "npm ci").files();
    assert_eq!(states(&ordinary, &[lock("running", running(&[]))]), "main: working");
}

#[test]
fn an_escalated_command_awaits_nobody_while_it_is_new_or_a_helper_judges_it() {
    let arguments = json!({"cmd": "npm ci", "sandbox_permissions": "require_escalated"});
    let asking =
        |seconds| CodexLog::main().ago(seconds).call("c1", "exec_command", arguments.clone());
    let held = [lock("running", running(&[]))];
    assert_eq!(states(&asking(0).files(), &held), "main: working");
    let header =
        json!({"parent_thread_id": SESSION, "source": {"subagent": {"other": "guardian"}}});
    let judge = CodexLog::thread(OTHER_SESSION).ago(4).header(header).prompt("Assess this");
    assert_eq!(states(&files(&[&asking(5), &judge]), &held), "main: working");
}
