use serde_json::{Value, json};

use crate::in_memory::{InMemory, ROOT};
use crate::testing::*;

fn numbered(number: u32) -> ClaudeLog {
    ClaudeLog::session(&format!("{number:08}-0000-4000-8000-000000000000"))
}

fn board(files: &InMemory, arguments: Value) -> Value {
    ask(files, "get_live_sessions", arguments)
}

fn titles(reply: &Value) -> Value {
    column(&reply["sessions"], "title")
}

fn failing(log: ClaudeLog) -> ClaudeLog {
    log.times(3, |log, _| log.failed("pytest", "1 failed"))
}

#[test]
fn those_that_need_a_person_come_first_and_those_that_are_done_last() {
    let done = numbered(1).ago(1).prompt("Done").answer("Ok");
    let busy = numbered(2).prompt("Busy").shell("c", "make");
    let looping = failing(numbered(3).prompt("Looping"));
    let asks =
        numbered(4).prompt("Asks").call("q", "AskUserQuestion", json!({"q": "Red or blue?"}));
    let reply = board(&files(&[&done, &busy, &looping, &asks]), json!({}));
    assert_eq!(titles(&reply), json!(["Asks", "Looping", "Busy", "Done"]));
    assert!(reply["sessions"][0]["evidence"].as_str().unwrap().ends_with("Red or blue?"));
}

#[test]
fn a_long_error_is_said_once() {
    let error = format!("Overloaded. {}", "Try again later. ".repeat(20));
    let failed = numbered(1).prompt("Go").text(&error).patched(json!({"isApiErrorMessage": true}));
    let row = &board(&files(&[&failed]), json!({}))["sessions"][0];
    assert_eq!(row["state"], "failed");
    assert_eq!(row["evidence"].as_str().unwrap().matches("Overloaded").count(), 1, "{row}");
}

#[test]
fn a_row_tells_of_the_subagent_that_needs_attention() {
    let main = ClaudeLog::main().prompt("Split").launch("l", "Test", "Test").launched("l", "a1");
    let files = files(&[&main.answer("Waiting."), &failing(ClaudeLog::subagent("a1"))]);
    assert_eq!(
        columns(&board(&files, json!({}))["sessions"], &["agent_id", "state", "subagents"]),
        json!([["a1", "looping", {"looping": 1}]])
    );
}

#[test]
fn what_a_host_has_found_gives_the_same_board_as_a_walk() {
    let main = ClaudeLog::main().prompt("Split").answer("Waiting.");
    let moved =
        ClaudeLog::subagent("a1").named(&format!("tree/{SESSION}/subagents/agent-a1.jsonl"));
    let files = files(&[&main, &moved.prompt("Work")]);
    let by_walk = board(&files, json!({}));
    assert_eq!(by_walk["sessions"][0]["subagents"], json!({"working": 1}));
    let recent = json!({"files": [main.log.path()], "folders": [format!("{ROOT}/tree/{SESSION}")]});
    assert_eq!(ask_in(json!({"recent": recent}), &files, "get_live_sessions", json!({})), by_walk);
}

#[test]
fn an_old_session_is_listed_only_while_its_client_is_alive() {
    let files = ClaudeLog::main().ago(4000).prompt("Old").answer("Ok").files();
    assert_eq!(titles(&board(&files, json!({}))), json!([]));
    assert_eq!(titles(&board(&files, json!({"since_seconds": 5000}))), json!(["Old"]));
    for (process, expected) in [("running", json!(["Old"])), ("gone", json!([]))] {
        let live = json!({"folders": [ROOT], "sightings": [{"id": SESSION, "process": process}]});
        let reply = ask_in(json!({"live": live}), &files, "get_live_sessions", json!({}));
        assert_eq!(titles(&reply), expected);
    }
}

#[test]
fn a_persons_title_goes_before_the_clients_and_that_before_the_prompt() {
    let clients = json!({"type": "ai-title", "aiTitle": "By the client"});
    let persons = json!({"type": "custom-title", "customTitle": "By a person"});
    let titled = ClaudeLog::main().prompt("Prompt").line(clients.clone());
    assert_eq!(titles(&board(&titled.files(), json!({}))), json!(["By the client"]));
    let renamed = titled.line(persons).line(clients);
    assert_eq!(titles(&board(&renamed.files(), json!({}))), json!(["By a person"]));
}

#[test]
fn a_project_is_a_folder_or_the_last_part_of_one() {
    let within = |number, folder| numbered(number).prompt(folder).patched(json!({"cwd": folder}));
    let files = files(&[&within(1, "/work/api"), &within(2, "/work/api/v2"), &within(3, "/apis")]);
    for (project, count) in [("api", 1), ("/work/api", 2), ("/work/", 2), ("/api", 0), ("v2", 1)] {
        let reply = board(&files, json!({"project": project}));
        assert_eq!(reply["sessions"].as_array().unwrap().len(), count, "{project}");
    }
}

#[test]
fn a_cursor_tells_a_new_line_from_a_new_state_and_a_new_session() {
    let busy = numbered(1).prompt("Busy");
    let cursor = json!({"cursor": board(&busy.files(), json!({}))["cursor"]});
    let since = |files: &InMemory| {
        let reply = board(files, cursor.clone());
        (titles(&reply), reply["state_changed"] == true)
    };
    assert_eq!(since(&busy.files()), (json!([]), false));
    assert_eq!(since(&busy.clone().text("Going").files()), (json!(["Busy"]), false));
    assert_eq!(since(&busy.clone().answer("Ok").files()), (json!(["Busy"]), true));
    assert_eq!(since(&files(&[&busy, &numbered(2).prompt("New")])), (json!(["New"]), true));
}

#[test]
fn a_figure_that_is_unknown_is_left_out() {
    let figures = |log: ClaudeLog| {
        let row = log.row_of("main");
        json!([row.get("context_pct"), row.get("cost"), row.get("lower_bound")])
    };
    let answered = ClaudeLog::main().prompt("Go").answer("Ok").using(100_000, 0);
    assert_eq!(figures(answered.clone()), json!([50, 0.3, null]));
    assert_eq!(figures(answered.clone().text("On").using(150_000, 0)), json!([75, 0.75, true]));
    assert_eq!(figures(answered.clone().by_model("unheard-of")), json!([null, null, null]));
    assert_eq!(figures(answered.system("compact_boundary", json!({}))), json!([null, 0.3, null]));
    assert_eq!(figures(ClaudeLog::main().prompt("Go")), json!([null, null, null]));
}

#[test]
fn a_command_run_in_a_project_prefers_its_session_to_one_above_it() {
    let within = |number, folder| numbered(number).prompt("Go").patched(json!({"cwd": folder}));
    let files = files(&[&within(1, "/home"), &within(2, "/home/api"), &within(3, "/srv")]);
    let chosen = |folder| {
        let reply =
            ask_in(json!({"caller": {"folder": folder}}), &files, "get_problems", json!({}));
        format!("{} {}", &reply["session_id"].as_str().unwrap()[7..8], reply["chosen_by"])
    };
    assert_eq!(chosen("/home/api"), r#"2 "project""#);
    assert_eq!(chosen("/home/api/src"), r#"2 "project""#);
    assert_eq!(chosen("/home/web"), r#"1 "project""#);
    assert!(chosen("/opt").ends_with(r#""most_recent""#));
}
