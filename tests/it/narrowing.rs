//! What the host adds to narrowing: its folder, its time zone, and the choice of a session.

use std::fs;

use serde_json::{Value, json};

use crate::support::claude::*;
use crate::support::*;

/// A session whose one response costs $25.
fn spend(home: &Home, number: u8, project: &str, time: &str) {
    let answer = answers("Done.").using(json!({"input_tokens": 0, "output_tokens": 1_000_000}));
    let records = [user("Go."), answer].map(|record| record.with(json!({"timestamp": time})));
    home.other_session(number, project, &records);
    fs::create_dir_all(home.path.join(project)).unwrap();
}

fn reply(home: &Home, folder: &str, zone: &str, arguments: &str) -> Value {
    let mut command = home.command();
    command.current_dir(home.path.join(folder)).env("TZ", zone);
    let output = command.args(arguments.split(' ')).arg("--json").output().unwrap();
    assert!(output.status.success(), "{arguments}: {output:?}");
    serde_json::from_slice(&output.stdout).unwrap()
}

#[test]
fn a_dot_is_the_present_folder_and_those_below_it() {
    let home = Home::new();
    spend(&home, 1, "shop", "2026-03-01T10:00:00Z");
    spend(&home, 2, "shop/api", "2026-03-01T11:00:00Z");
    spend(&home, 3, "shopping", "2026-03-01T12:00:00Z");
    let listed = reply(&home, "shop", "UTC", "sessions --project .");
    assert_eq!(column(&listed["result"], "session_id"), json!([numbered(2), numbered(1)]));
    assert_like(&reply(&home, "shop/api", "UTC", "cost --project ."), json!({"result": 25}));
    let found = reply(&home, "shopping", "UTC", "search Done --project .");
    assert_eq!(column(&found["matches"], "session_id"), json!([numbered(3)]));
}

#[test]
fn a_date_is_a_day_in_the_hosts_time_zone() {
    let home = Home::new();
    spend(&home, 1, "shop", "2026-02-28T14:59:59Z");
    spend(&home, 2, "shop", "2026-02-28T15:00:00Z");
    spend(&home, 3, "shop", "2026-03-01T14:59:59Z");
    spend(&home, 4, "shop", "2026-03-01T15:00:00Z");
    let day = "--since 2026-03-01 --until 2026-03-01";
    let listed = reply(&home, "", "JST-9", &format!("sessions {day}"));
    assert_eq!(column(&listed["result"], "session_id"), json!([numbered(3), numbered(2)]));
    assert_like(
        &reply(&home, "", "JST-9", &format!("cost {day}")),
        json!({"result": 50, "by_day": [{"day": "2026-03-01"}]}),
    );
    assert_like(
        &reply(&home, "", "JST-9", "cost --by month"),
        json!({"by_month": [{"month": "2026-03", "cost": 75}, {"month": "2026-02", "cost": 25}]}),
    );
}

#[test]
fn every_report_on_one_session_defaults_to_that_of_the_project() {
    let home = Home::new();
    spend(&home, 1, "shop", "2026-03-01T10:00:00Z");
    spend(&home, 2, "site", "2026-03-01T11:00:00Z");
    for command in ["agents", "brief", "metrics", "tokens", "trace", "context"] {
        let reply = reply(&home, "shop", "UTC", command);
        assert_eq!(reply["chosen_by"], "project", "{command}");
        assert!(reply.to_string().contains(&numbered(1)), "{command}: {reply}");
    }
}

#[test]
fn a_server_offers_and_describes_only_the_groups_that_are_named() {
    let home = Home::new();
    let names = |groups: &str| {
        let mut server = home.server_with(&["--tools", groups]);
        let names = column(&server.request("tools/list", json!({}))["tools"], "name");
        let names: Vec<String> = serde_json::from_value(names).unwrap();
        let instructions = server.request("server/discover", json!({}))["instructions"].take();
        let words = instructions.as_str().unwrap().split([' ', ',', '(', ')', '.']);
        for tool in words.filter(|word| word.starts_with("get_") || word.contains("_log")) {
            assert!(names.iter().any(|name| name == tool), "{groups} lacks {tool}");
        }
        names
    };
    assert_eq!(names("store"), ["record_session", "agent_log_write", "agent_log_list"]);
    assert_eq!(names("inspect").len(), 7);
    assert!(names("supervise").contains(&"get_agent_brief".to_owned()));
    assert_eq!(names("store,inspect").len(), 10);

    let mut server = home.server_with(&["--tools", "store"]);
    let id = server.begin("get_recent_sessions", json!({}));
    let answer = server.receive(|message| message["id"] == id);
    assert!(answer["result"]["structuredContent"].is_null(), "{answer}");
}
