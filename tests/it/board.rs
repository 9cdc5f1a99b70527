//! All sessions at a glance: `get_live_sessions` and `subwatch now`.

use std::fs::{self, File};
use std::time::{Duration, SystemTime};

use serde_json::{Value, json};

use crate::support::claude::*;
use crate::support::processes::{StandIn, at_a_prompt};
use crate::support::*;

fn titles(home: &Home, flags: &[&str]) -> Value {
    let reply: Value = home.printed(&[&["now", "--json"], flags].concat()).parse().unwrap();
    column(&reply["sessions"], "title")
}

#[test]
fn what_a_person_has_to_answer_comes_first_and_a_row_tells_of_the_agent_in_need() {
    let home = Home::new();
    home.other_session(1, "site", &[user("Done"), answers("Yes.")]);
    home.other_session(2, "site", &[user("Busy"), runs("build", "make")]);
    home.other_session(3, "api", &[user("Asks").ago(900), runs("drop", "dropdb api").ago(800)]);
    let client = StandIn::start();
    home.register(client.pid(), at_a_prompt().with(json!({"sessionId": numbered(3)})));
    home.session(&[&[user("Loops")][..], &launches("a1"), &launches("a2")].concat());
    home.subagent("a1", &fails_again(0..3));
    home.subagent("a2", &[user("job")]);

    let subagents = json!({"looping": 1, "working": 1});
    assert_like(
        &home.server().call("get_live_sessions", json!({}))["sessions"],
        json!([
            {"title": "Asks", "reason": "approval", "attention": true, "agent_id": null},
            {"title": "Loops", "state": "looping", "agent_id": "a1", "subagents": subagents},
            {"title": "Busy", "state": "working", "attention": null},
            {"title": "Done", "state": "finished", "attention": null},
        ]),
    );
    let line = home.printed(&["now", "--line"]);
    assert_eq!(line, "2 need you · 1 active · 1 done · api: approval\n");
}

#[test]
fn an_old_session_is_listed_only_while_its_client_lives() {
    let home = Home::new();
    let log = home.session(&[user("Old").ago(90_000), answers("Yes.").ago(90_000)]);
    let written = SystemTime::now() - Duration::from_secs(90_000);
    File::open(log).unwrap().set_modified(written).unwrap();
    let client = StandIn::start();
    home.register(client.pid(), json!({"status": "idle"}));
    assert_eq!(titles(&home, &[]), json!(["Old"]));
    assert_eq!(titles(&home, &["--no-live"]), json!([]));
    drop(client);
    assert_eq!(titles(&home, &[]), json!([]));
    assert_eq!(titles(&home, &["--since-seconds", "100000"]), json!(["Old"]));
}

#[test]
fn a_project_is_a_folder_or_its_name() {
    let home = Home::new();
    fs::create_dir(home.path.join("work")).unwrap();
    home.other_session(1, "work/api", &[user("Api")]);
    home.other_session(2, "workshop", &[user("Shop")]);
    for project in ["api", "./work", "~/work"] {
        assert_eq!(titles(&home, &["--project", project]), json!(["Api"]), "{project}");
    }
}

#[test]
fn a_bare_command_takes_the_session_of_the_project_that_it_runs_in() {
    let home = Home::new();
    home.other_session(1, "api", &[user("Api")]);
    let newer = home.other_session(2, "site", &[user("Site")]);
    File::open(newer).unwrap().set_modified(SystemTime::now() + Duration::from_secs(5)).unwrap();
    for (folder, number, rule) in [("api/src", 1, "project"), ("elsewhere", 2, "most_recent")] {
        fs::create_dir_all(home.path.join(folder)).unwrap();
        for command in ["agents", "problems", "files"] {
            let mut bare = home.command();
            let output =
                bare.args([command, "--json"]).current_dir(home.path.join(folder)).output();
            assert_like(
                &serde_json::from_slice(&output.unwrap().stdout).unwrap(),
                json!({"session_id": numbered(number), "chosen_by": rule}),
            );
        }
    }
}

#[test]
fn the_line_counts_more_sessions_than_fit_in_one_reply() {
    let home = Home::new();
    for number in 1..=250 {
        home.other_session(number, "api", &[user("Explain the cache"), answers("Yes.")]);
    }
    assert!(home.server().call("get_live_sessions", json!({}))["next_offset"].is_number());
    assert_eq!(home.printed(&["now", "--line"]), "250 done\n");
}

#[test]
fn a_home_that_was_just_copied_is_left_out_with_a_note_and_hides_no_live_session() {
    let home = Home::new();
    let growing = home.session(&[user("Has grown")]);
    home.other_session(1, "api", &[user("Has a client")]);
    let client = StandIn::start();
    home.register(client.pid(), json!({"sessionId": numbered(1)}));
    // What is written within a second of its making counts as written in one go.
    std::thread::sleep(Duration::from_millis(1100));
    append(&growing, jsonl(&[answers("Yes.")]));
    for number in 0..2200 {
        let id = format!("{number:08}-0000-4000-8000-00000000c0b1");
        let old = user("Old").ago(86_400).with(json!({"sessionId": id}));
        home.write(&format!("claude/projects/copy/{id}.jsonl"), jsonl(&[old]));
    }
    home.other_session(2, "api", &[user("Has just begun")]);

    let reply = home.server().call("get_live_sessions", json!({}));
    let mut titles = column(&reply["sessions"], "title");
    titles.as_array_mut().unwrap().sort_by_key(Value::to_string);
    assert_eq!(titles, json!(["Has a client", "Has grown", "Has just begun"]));
    assert!(reply["notes"].to_string().contains(" files that look copied"), "{reply}");
}

#[test]
fn a_wait_ends_with_a_new_session_and_gives_only_that() {
    let home = Home::new();
    home.other_session(1, "api", &[user("First")]);
    let mut server = home.server();
    let cursor = server.call("get_live_sessions", json!({}))["cursor"].take();
    let params = json!({
        "name": "get_live_sessions",
        "arguments": {"cursor": cursor, "wait_seconds": 600},
        "_meta": {"progressToken": "w"},
    });
    let waiting = server.send("tools/call", params);
    server.receive(|message| message["params"]["message"] == "waiting for a session to change");
    home.other_session(2, "api", &[user("Second")]);
    let expected = json!({"state_changed": true, "sessions": [{"title": "Second"}]});
    assert_like(&server.finish(waiting).unwrap(), expected);
}

#[test]
fn a_wait_sees_what_came_since_the_wait_before_it() {
    let home = Home::new();
    home.other_session(1, "api", &[user("First")]);
    let mut server = home.server();
    let before = server.call("get_live_sessions", json!({"wait_seconds": 0.1}));
    home.other_session(2, "web", &[user("Second")]);
    let waiting = json!({"cursor": before["cursor"], "wait_seconds": 600});
    let expected = json!({"state_changed": true, "sessions": [{"title": "Second"}]});
    assert_like(&server.call("get_live_sessions", waiting), expected);
}

#[test]
fn a_followed_line_is_printed_anew_for_a_first_log_a_prompt_and_a_kill() {
    let home = Home::new();
    let board = Running::start(home.command().args(["now", "--follow", "--line"]));
    assert_eq!(board.line(), "No live sessions.");
    home.session(&[user("go"), runs("drop", "dropdb app")]);
    assert_eq!(board.line(), "1 active");
    let client = StandIn::start();
    home.register(client.pid(), at_a_prompt());
    assert_eq!(board.line(), "1 needs you · app: approval");
    drop(client);
    assert_eq!(board.line(), "1 needs you · app: killed");
}
