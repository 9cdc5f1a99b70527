//! One case for each rule by which a subagent gets its parent, its description and its end.

use serde_json::{Value, json};

use crate::in_memory::InMemory;
use crate::testing::{ClaudeLog, CodexLog, OTHER_SESSION, SESSION, ask, column, columns, files};

/// The agent's parent, and the rule that found it.
#[track_caller]
fn link_of(files: &InMemory, agent: &str) -> Value {
    let report = ask(files, "examine_log", json!({"path": SESSION}));
    let row = row_of(&report, agent);
    json!([row["parent"], row["linked_by"]])
}

#[track_caller]
fn state_row(files: &InMemory, agent: &str) -> Value {
    row_of(&ask(files, "get_agent_states", json!({"session_id": SESSION})), agent)
}

#[track_caller]
fn row_of(reply: &Value, agent: &str) -> Value {
    let rows = reply["agents"].as_array().unwrap();
    let row = rows.iter().find(|row| row["agent_id"] == agent);
    row.unwrap_or_else(|| panic!("{agent} is not in {reply}")).clone()
}

fn agent_ids(files: &InMemory) -> Value {
    column(&ask(files, "examine_log", json!({"path": SESSION}))["agents"], "agent_id")
}

fn main_log() -> ClaudeLog {
    ClaudeLog::main().prompt("Ship it")
}

/// A subagent whose own log shows no end, so that only its parent's can end it.
fn busy(id: &str, prompt: &str) -> ClaudeLog {
    ClaudeLog::subagent(id).ago(50).prompt(prompt).shell(&format!("{id}-call"), "make")
}

#[test]
fn a_sidecar_names_the_launch() {
    let outer = busy("outer", "Lead").launch("c1", "Test", "Run the tests");
    let inner = busy("inner", "Other words");
    let files = files(&[&main_log(), &outer, &inner, &inner.sidecar(json!({"toolUseId": "c1"}))]);
    assert_eq!(link_of(&files, "inner"), json!(["outer", "sidecar"]));
    assert_eq!(state_row(&files, "inner")["description"], "Test");
}

#[test]
fn a_sidecars_parent_and_description_go_before_those_of_the_launch() {
    let main = main_log().launch("c1", "From the launch", "Work").launched("c1", "inner");
    let inner = busy("inner", "Work");
    let sidecar = inner.sidecar(json!({"parentAgentId": "outer", "description": "Its own"}));
    let files = files(&[&main, &busy("outer", "Lead"), &inner, &sidecar]);
    assert_eq!(link_of(&files, "inner"), json!(["outer", "sidecar"]));
    assert_eq!(state_row(&files, "inner")["description"], "Its own");
}

#[test]
fn a_sidecar_that_names_an_unknown_parent_is_passed_over() {
    let main = main_log().launch("c1", "Test", "Work").launched("c1", "a");
    let agent = busy("a", "Work");
    let files = files(&[&main, &agent, &agent.sidecar(json!({"parentAgentId": "gone"}))]);
    assert_eq!(link_of(&files, "a"), json!(["main", "launch_result"]));
}

#[test]
fn a_logs_own_header_names_its_parent() {
    let grandchild_id = "00000000-0000-4000-8000-000000000003";
    let child = CodexLog::thread(OTHER_SESSION).header_of_child(SESSION).prompt("Lead");
    let grandchild = CodexLog::thread(grandchild_id).header_of_child(OTHER_SESSION).prompt("Work");
    let files = files(&[&CodexLog::main().prompt("Ship it"), &child, &grandchild]);
    assert_eq!(link_of(&files, OTHER_SESSION)[0], "main");
    assert_eq!(link_of(&files, grandchild_id), json!([OTHER_SESSION, "own_lines"]));
}

#[test]
fn a_header_that_names_the_session_is_the_rule_for_a_child_of_main() {
    let child = CodexLog::thread(OTHER_SESSION).header_of_child(SESSION).prompt("Work");
    let files = files(&[&CodexLog::main().prompt("Ship it"), &child]);
    assert_eq!(link_of(&files, OTHER_SESSION), json!(["main", "own_lines"]));
}

#[test]
fn lines_in_a_capture_name_their_launch() {
    let capture = ClaudeLog::capture()
        .launch("c1", "Test", "Run the tests")
        .shell("c2", "make test")
        .patched(json!({"parent_tool_use_id": "c1", "agent_id": "a"}));
    let report = ask(&files(&[&capture]), "examine_log", json!({"path": capture.log.path()}));
    assert_eq!(
        columns(&report["agents"], &["agent_id", "parent", "linked_by"]),
        json!([["main", null, null], ["a", "main", "own_lines"]])
    );
}

#[test]
fn the_result_of_a_launch_names_the_agent() {
    let outer = busy("outer", "Lead").launch("c1", "Test", "Work").launched("c1", "inner");
    let files = files(&[&main_log(), &outer, &busy("inner", "Other words")]);
    assert_eq!(link_of(&files, "inner"), json!(["outer", "launch_result"]));
}

#[test]
fn a_progress_line_names_the_agent_before_there_is_a_result() {
    let progress = json!({"type": "progress", "parentToolUseID": "c1", "data": {"agentId": "a"}});
    let main = main_log().launch("c1", "Test", "Work").line(progress);
    let files = files(&[&main, &busy("a", "Other words")]);
    assert_eq!(link_of(&files, "a"), json!(["main", "launch_result"]));
}

#[test]
fn an_agent_without_ids_is_found_by_its_prompt() {
    let outer = busy("outer", "Lead").launch("c1", "Test", "Run the tests");
    let files = files(&[&main_log(), &outer, &busy("inner", "Run the tests")]);
    assert_eq!(link_of(&files, "inner"), json!(["outer", "wording"]));
}

#[test]
fn an_agent_without_ids_is_found_by_the_description_in_its_sidecar() {
    let outer = busy("outer", "Lead").launch("c1", "Test", "Run the tests");
    let inner = busy("inner", "Other words");
    let sidecar = inner.sidecar(json!({"description": "Test"}));
    let files = files(&[&main_log(), &outer, &inner, &sidecar]);
    assert_eq!(link_of(&files, "inner"), json!(["outer", "wording"]));
}

#[test]
fn wording_cannot_take_a_launch_that_an_id_gives_to_another() {
    let main = main_log().launch("c1", "First", "Work").launch("c2", "Second", "Work");
    let files = files(&[&main.launched("c1", "b"), &busy("a", "Work"), &busy("b", "Work")]);
    assert_eq!(state_row(&files, "a")["description"], "Second");
    assert_eq!(state_row(&files, "b")["description"], "First");
}

#[test]
fn equal_launches_go_to_one_agent_each_in_the_order_of_their_starts() {
    let main = main_log().launch("c1", "First", "Work").launch("c2", "Second", "Work");
    let starting = |id, seconds| ClaudeLog::subagent(id).ago(seconds).prompt("Work");
    let files = files(&[&main, &starting("c", 50), &starting("b", 40), &starting("a", 30)]);
    assert_eq!(state_row(&files, "c")["description"], "First");
    assert_eq!(state_row(&files, "b")["description"], "Second");
    assert_eq!(link_of(&files, "a"), json!(["main", "place"]));
}

#[test]
fn wording_passes_over_a_launch_that_ended_before_the_agent_began() {
    let main = main_log().launch("c1", "First", "Work").failure("c1", "Error: no such agent");
    let files = files(&[&main.launch("c2", "Second", "Work"), &busy("a", "Work")]);
    assert_eq!(state_row(&files, "a")["description"], "Second");
}

#[test]
fn a_helper_goes_under_main_and_takes_no_launch() {
    let main = main_log().launch("c1", "Test", "Work");
    let files = files(&[&main, &busy("acompact-1", "Work"), &busy("warm", "Warmup")]);
    assert_eq!(link_of(&files, "acompact-1"), json!(["main", "helper"]));
    assert_eq!(link_of(&files, "warm"), json!(["main", "helper"]));
}

#[test]
fn an_agent_that_nothing_names_goes_under_main_by_its_place() {
    let files = files(&[&main_log(), &busy("a", "Work")]);
    assert_eq!(link_of(&files, "a"), json!(["main", "place"]));
}

#[test]
fn agents_that_name_each_other_as_parent_stay_in_the_session() {
    let [a, b] = [busy("a", "One"), busy("b", "Two")];
    let of_a = a.sidecar(json!({"parentAgentId": "b"}));
    let of_b = b.sidecar(json!({"parentAgentId": "a"}));
    let files = files(&[&main_log(), &a, &of_a, &b, &of_b]);
    assert_eq!(link_of(&files, "a")[0], "main");
    assert_eq!(link_of(&files, "b")[0], "a");
}

/// The state of a busy subagent, after its parent has launched it and then written this.
fn state_after(parent_writes: impl Fn(ClaudeLog) -> ClaudeLog) -> Value {
    let main = parent_writes(main_log().launch("c1", "Test", "Work").ago(40));
    state_row(&files(&[&main, &busy("a", "Work")]), "a")["state"].clone()
}

#[test]
fn the_result_of_a_launch_ends_the_agent_unless_it_runs_in_the_background() {
    assert_eq!(state_after(|main| main.returned("c1", "a")), "finished");
    assert_eq!(state_after(|main| main.failure("c1", "Error: it crashed")), "failed");
    let interruption = "[Request interrupted by user for tool use]";
    assert_eq!(state_after(|main| main.failure("c1", interruption)), "interrupted");
    assert_eq!(state_after(|main| main.launched("c1", "a")), "working");
}

#[test]
fn a_launch_into_the_background_ends_nothing_whatever_its_result_says() {
    let input = json!({"prompt": "Work", "run_in_background": true});
    let main = main_log().call("c1", "Agent", input).ago(40).result("c1", "Started.");
    assert_eq!(state_row(&files(&[&main, &busy("a", "Work")]), "a")["state"], "working");
}

#[test]
fn a_notice_ends_the_agent() {
    for (status, state) in
        [("completed", "finished"), ("failed", "failed"), ("killed", "interrupted")]
    {
        assert_eq!(state_after(|main| main.launched("c1", "a").notice("a", status)), state);
    }
}

#[test]
fn a_notice_ends_a_child_thread() {
    let main = CodexLog::main().launch("c1", "Test", "Work").launched("c1", OTHER_SESSION);
    let child = CodexLog::thread(OTHER_SESSION).header_of_child(SESSION).shell("c2", "make");
    let files = files(&[&main.ago(40).notice(OTHER_SESSION, "errored"), &child]);
    assert_eq!(state_row(&files, OTHER_SESSION)["state"], "failed");
}

#[test]
fn the_latest_notice_counts() {
    let failed = |main: ClaudeLog| main.launched("c1", "a").notice("a", "failed");
    assert_eq!(state_after(|main| failed(main).ago(30).notice("a", "completed")), "finished");
}

#[test]
fn a_call_that_stops_the_agent_ends_it_only_if_it_succeeds() {
    let stop =
        |main: ClaudeLog| main.launched("c1", "a").call("c2", "TaskStop", json!({"task_id": "a"}));
    assert_eq!(state_after(|main| stop(main).result("c2", "Stopped.")), "interrupted");
    assert_eq!(state_after(|main| stop(main).failure("c2", "Error: it goes on")), "working");
}

#[test]
fn a_notice_lapses_when_the_agent_writes_again() {
    let before_its_lines = |main: ClaudeLog| main.ago(55).launched("c1", "a").notice("a", "failed");
    assert_eq!(state_after(before_its_lines), "working");
}

#[test]
fn a_launched_agent_without_a_log_is_listed_until_it_ends() {
    let main = main_log().launch("c1", "Test", "Work");
    let running = main.clone().launched("c1", "a");
    assert_eq!(link_of(&files(&[&running]), "a"), json!(["main", "launch_result"]));
    assert_eq!(state_row(&files(&[&running]), "a")["description"], "Test");
    assert_eq!(agent_ids(&files(&[&running.notice("a", "completed")])), json!(["main"]));
    assert_eq!(agent_ids(&files(&[&main.returned("c1", "a")])), json!(["main"]));
}
