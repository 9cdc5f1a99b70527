//! Claude Code's workflows and teammates, whose agents no result names by id.

use serde_json::{Value, json};

use crate::in_memory::InMemory;
use crate::testing::{
    ClaudeLog, OTHER_SESSION, Replies, SESSION, ask, column, columns, files, has_note,
};

const THIRD_SESSION: &str = "00000000-0000-4000-8000-000000000003";

fn with_workflow(log: ClaudeLog) -> ClaudeLog {
    let details = json!({
        "status": "async_launched", "taskType": "local_workflow", "taskId": "w1", "runId": "wf_1",
    });
    let log = log.prompt("Audit it.").call("w", "Workflow", json!({})).result("w", "Started.");
    log.detailed(details).answer("The audit runs.")
}

fn in_run(name: &str) -> String {
    format!("project/{SESSION}/subagents/workflows/wf_1/{name}.jsonl")
}

fn worker(id: &str) -> ClaudeLog {
    ClaudeLog::subagent(id).named(&in_run(&format!("agent-{id}"))).prompt("Look.").shell(id, "ls")
}

fn with_journal(files: InMemory, lines: &[Value]) -> InMemory {
    files.with(&in_run("journal"), lines.iter().map(|line| format!("{line}\n")).collect::<String>())
}

fn entry(kind: &str, key: &str, agent: &str) -> Value {
    json!({"type": kind, "key": key, "agentId": agent})
}

#[test]
fn a_workflow_is_awaited_between_its_phases_until_its_notice() {
    let by_text = ClaudeLog::main().call("w", "Workflow", json!({}));
    let by_text = by_text.result("w", "Workflow launched in background. Task ID: w1\nRun ID: wf_1");
    let done = worker("a1").result("a1", "a.py").answer("Seen.");
    for main in [with_workflow(ClaudeLog::main()), by_text.answer("The audit runs.")] {
        assert_eq!(main.state(), "waiting background");
        assert_eq!(files(&[&main, &worker("a1")]).state(), "waiting subagents");
        assert_eq!(files(&[&main, &done]).state(), "waiting background");
        let told = main.ago(9).notice("w1", "completed").answer("Audited.");
        assert_eq!(files(&[&told, &done]).state(), "finished");
    }
}

#[test]
fn a_workflow_is_awaited_past_the_hour_while_its_agents_write() {
    let main = with_workflow(ClaudeLog::main().ago(9000));
    assert_eq!(files(&[&main, &worker("a1").answer("Seen.")]).state(), "waiting background");
    assert_eq!(main.state(), "finished");
}

#[test]
fn the_agents_of_a_workflow_end_with_it() {
    let main = || with_workflow(ClaudeLog::main().ago(90)).ago(9);
    let stop = || main().call("s", "TaskStop", json!({"task_id": "w1"}));
    let done = worker("a2").result("a2", "a.py").answer("Seen.");
    for main in [main().notice("w1", "completed"), stop().result("s", "Stopped.")] {
        let files = files(&[&main.answer("Over."), &worker("a1"), &done]);
        let states = ["main", "a1", "a2"].map(|agent| files.state_of(agent));
        assert_eq!(states, ["finished", "interrupted stopped", "finished"]);
    }
    let not_stopped = stop().failure("s", "No such task");
    assert_eq!(files(&[&not_stopped, &worker("a1")]).state_of("a1"), "working");
}

#[test]
fn a_journal_ends_and_describes_the_agents_of_its_workflow() {
    let main = with_workflow(ClaudeLog::main());
    let [a1, a2, a3, a4, a5] = ["a1", "a2", "a3", "a4", "a5"].map(worker);
    let sidecar = a1.sidecar(json!({"agentType": "workflow-subagent", "spawnDepth": 1}));
    let journal = [
        json!({"type": "started", "key": "one", "agentId": "a1", "label": "Read the docs"}),
        entry("started", "two", "a2"),
        entry("started", "three", "a3"),
        entry("started", "four", "a4"),
        entry("result", "one", "a1"),
        entry("failed", "two", "a2"),
        entry("failed", "three", ""),
        entry("started", "four", "a5"),
    ];
    let files = with_journal(files(&[&main, &a1, &a2, &a3, &a4, &a5, &sidecar]), &journal);
    assert_eq!(
        ["a1", "a2", "a3", "a4", "a5"].map(|agent| files.state_of(agent)),
        ["finished", "failed error", "failed error", "interrupted stopped", "working"]
    );
    assert_eq!(files.row_of("a1")["description"], "Read the docs");
    assert_eq!(ask(&files, "get_recent_sessions", json!({}))["notes"], Value::Null);
}

fn spawning(log: ClaudeLog, team: &str) -> ClaudeLog {
    let input = json!({"description": "Test it", "prompt": "Test.", "name": "tester"});
    let log = log.ago(90).prompt("Form a team.").call("t", "Agent", input).result("t", "Spawned.");
    let id = format!("tester@{team}");
    let details = json!({
        "status": "teammate_spawned", "name": "tester", "team_name": team,
        "agent_id": id, "agentId": id,
    });
    log.detailed(details).answer("The team works.")
}

fn teammate(log: ClaudeLog, name: &str, team: &str) -> ClaudeLog {
    let names = json!({"teamName": team, "agentName": name});
    log.prompt("Your part is the tests.").patched(names.clone()).text(team).patched(names)
}

fn own_session() -> ClaudeLog {
    ClaudeLog::session(OTHER_SESSION)
}

#[test]
fn a_teammate_with_a_session_of_its_own_is_its_leads_subagent_in_any_project() {
    let elsewhere = own_session().named(&format!("worktree/{OTHER_SESSION}.jsonl"));
    for (log, team) in [(own_session(), "blue"), (elsewhere, "session-00000000")] {
        let files = files(&[&spawning(ClaudeLog::main(), team), &teammate(log, "tester", team)]);
        assert_eq!(files.agents(), json!([OTHER_SESSION, "main"]));
        assert_eq!(files.state(), "waiting subagents");
        assert_eq!(files.row_of(OTHER_SESSION)["description"], "Test it");
    }
}

#[test]
fn a_session_of_another_team_name_or_time_is_no_teammate() {
    for other in [
        teammate(own_session(), "tester", "green"),
        teammate(own_session(), "writer", "blue"),
        teammate(own_session().ago(5000), "tester", "blue"),
    ] {
        let files = files(&[&spawning(ClaudeLog::main(), "blue"), &other]);
        assert_eq!(files.agents(), json!(["main", "tester@blue"]));
    }
}

#[test]
fn a_teammate_answers_to_its_name_wherever_it_logs() {
    let lead = spawning(ClaudeLog::main(), "blue");
    let within = ClaudeLog::subagent("atester-1").prompt("Your part is the tests.").text("blue");
    let sidecar = within.sidecar(json!({"name": "tester", "teamName": "blue"}));
    for (files, id) in [
        (files(&[&lead, &teammate(own_session(), "tester", "blue")]), OTHER_SESSION),
        (files(&[&lead, &within, &sidecar]), "atester-1"),
    ] {
        assert_eq!(files.agents(), json!([id, "main"]));
        for name in ["tester", "tester@blue"] {
            let tail = ask(&files, "get_last_status", json!({"path": name, "count": 1}));
            assert_eq!(column(&tail["entries"], "texts"), json!([["blue"]]), "{name}");
            let timeline = files.reply_with("get_context_timeline", json!({"agent_id": name}));
            assert_eq!(timeline["agent_id"], id, "{name}");
        }
    }
}

#[test]
fn a_name_that_two_teams_use_gets_a_note_unless_the_team_is_given() {
    let green = teammate(ClaudeLog::session(THIRD_SESSION), "tester", "green");
    let files = files(&[&teammate(own_session(), "tester", "blue"), &green]);
    let tail = |name| ask(&files, "get_last_status", json!({"path": name, "count": 1}));
    assert!(has_note(&tail("tester"), "2 agents are called tester"));
    assert_eq!(tail("tester@green")["entries"][0]["texts"], json!(["green"]));
    assert_eq!(tail("tester@green")["notes"], Value::Null);
}

#[test]
fn a_search_of_a_leads_session_finds_the_words_of_its_teammate() {
    let lead = spawning(ClaudeLog::main(), "blue");
    let files = files(&[&lead, &teammate(own_session(), "tester", "blue")]);
    assert_eq!(files.matches("Your part"), json!([[OTHER_SESSION, 1, "prompt"]]));
}

#[test]
fn a_teammates_tokens_are_in_its_leads_metrics_and_in_its_own_row_of_the_list() {
    let lead = spawning(ClaudeLog::main(), "blue");
    let files = files(&[&lead, &teammate(own_session(), "tester", "blue")]);
    assert_eq!(files.tokens(), json!([30, 15]));
    let list = ask(&files, "get_recent_sessions", json!({}));
    let rows = columns(&list["result"], &["session_id", "total_tokens"]);
    assert_eq!(rows, json!([[OTHER_SESSION, 15], [SESSION, 30]]));
    assert_eq!(ask(&files, "get_cost_estimate", json!({}))["by_model"][0]["total_tokens"], 45);
}
