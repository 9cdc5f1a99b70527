//! `subwatch doctor`.

use serde_json::{Value, json};

use crate::support::claude::*;
use crate::support::*;

/// Gemini CLI has a second one on macOS.
const ROOTS: usize = if cfg!(target_os = "macos") { 8 } else { 7 };

fn report(home: &Home, flags: &[&str]) -> (Option<i32>, Value) {
    let output = home.run(&[&["doctor", "--json"], flags].concat());
    (output.status.code(), serde_json::from_slice(&output.stdout).unwrap())
}

#[test]
fn a_new_home_has_no_problems_and_gets_no_store() {
    let home = Home::new();
    let (status, report) = report(&home, &[]);
    assert_eq!(
        (status, column(&report["roots"], "state")),
        (Some(0), Value::from(vec!["missing"; ROOTS]))
    );
    let store = home.path.join(".local/share/subwatch/store.db");
    assert_like(
        &report,
        json!({"store": {"location": store, "state": "missing"}, "cache": {"state": "ok"}}),
    );
    assert!(!store.exists());
    let printed = home.printed(&["doctor"]);
    assert!(
        ["No logs yet", "wasi:filesystem/types", "No problems."]
            .iter()
            .all(|words| printed.contains(words))
    );
}

#[test]
fn each_root_counts_its_own_logs() {
    let home = Home::new();
    let logs = [
        home.session(&[user("go")]),
        home.subagent("a1", &[says("hi")]),
        home.in_project("empty.jsonl", ""),
    ];
    home.in_project("notes.txt", "no log");
    home.write("codex/sessions/2026/01/02/rollout.jsonl.zst", "12345");
    home.printed(&["journal", "write", "acme", "done"]);
    let bytes: u64 = logs.iter().map(|log| log.metadata().unwrap().len()).sum();
    let mut roots = vec![json!({"logs": 3, "bytes": bytes}), json!({"logs": 1, "bytes": 5})];
    roots.resize(ROOTS, json!({"logs": 0, "state": "missing"}));
    assert_like(&report(&home, &[]).1, json!({"roots": roots, "store": {"state": "ok"}}));
}

#[cfg(unix)]
#[test]
fn a_root_that_is_a_link_into_another_counts_its_logs_too() {
    let home = Home::new();
    home.session(&[user("go")]);
    home.write("codex/sessions/2026/01/02/rollout.jsonl", "");
    std::os::unix::fs::symlink("codex", home.path.join("link")).unwrap();
    assert_eq!(
        column(&report(&home, &["--root", ".", "--root", "link"]).1["roots"], "logs"),
        json!([2, 1])
    );
}

#[test]
fn every_fault_is_named_and_fails_the_command() {
    let home = Home::new();
    home.write("file", "neither a folder, a store nor prices");
    let flags = ["doctor", "--root", "file", "--db", "file", "--prices", "file"];
    let variable = if cfg!(windows) { "LOCALAPPDATA" } else { "XDG_CACHE_HOME" };
    let output = home.command().env(variable, home.path.join("file")).args(flags).output().unwrap();
    let printed = String::from_utf8(output.stdout).unwrap();
    assert_eq!(output.status.code(), Some(1));
    for words in [
        "file cannot be read",
        "is not a subwatch store",
        "cannot be written: ",
        "every start compiles",
        variable,
        "invalid-argument: ",
    ] {
        assert!(printed.contains(words), "{words}: {printed}");
    }
}

#[cfg(unix)]
#[test]
fn a_cache_that_others_can_write_to_is_named_as_that() {
    use std::os::unix::fs::PermissionsExt;
    let home = Home::new();
    let cache = home.write("subwatch/other", "").with_file_name("");
    std::fs::set_permissions(cache, PermissionsExt::from_mode(0o777)).unwrap();
    let output = home.command().env("XDG_CACHE_HOME", &home.path).arg("doctor").output().unwrap();
    let printed = String::from_utf8(output.stdout).unwrap();
    assert!(printed.contains("cannot be used: other users can write to the folder"), "{printed}");
}

#[test]
fn a_log_is_shown_with_its_client_its_record_types_and_its_links() {
    let home = Home::new();
    let by_wording = calls("t1", "Agent", json!({"prompt": "Sort the pears"}));
    let by_sidecar = calls("t2", "Agent", json!({"prompt": "job"}));
    let new_type = record("next-years-record", json!({}));
    let path = home.session(
        &[&launches("a1")[..], &launches("a2"), &[by_wording, by_sidecar, new_type]].concat(),
    );
    append(&path, "{\"torn\n");
    let launched = home.subagent("a1", &[user("job")]);
    home.subagent("a3", &[user("Sort the pears")]);
    let with_sidecar = home.subagent("a4", &[user("job")]);
    std::fs::write(with_sidecar.with_extension("meta.json"), r#"{"toolUseId": "t2"}"#).unwrap();
    home.subagent("a5", &[user("Nobody asked for this")]);

    let (status, mut report) = report(&home, &[SESSION]);
    assert_eq!(status, Some(0));
    report["agents"].as_array_mut().unwrap().sort_by_key(|agent| agent["agent_id"].to_string());
    let expected = json!({
        "path": path,
        "client": "claude",
        "session_id": SESSION,
        "lines": 8,
        "record_types": [
            {"name": "assistant", "lines": 4, "known": true},
            {"name": "user", "lines": 2, "known": true},
            {"name": "(damaged)", "lines": 1, "known": false},
            {"name": "next-years-record", "lines": 1, "known": false},
        ],
        "agents": [
            {"agent_id": "a1", "parent": "main", "linked_by": "launch_result", "path": launched},
            {"agent_id": "a2", "parent": "main", "linked_by": "launch_result", "path": null},
            {"agent_id": "a3", "parent": "main", "linked_by": "wording"},
            {"agent_id": "a4", "parent": "main", "linked_by": "sidecar"},
            {"agent_id": "a5", "parent": "main", "linked_by": "place"},
            {"agent_id": "main", "parent": null, "linked_by": null},
        ],
    });
    assert_like(&report, expected);
    let printed = home.printed(&["doctor", SESSION]);
    assert!(printed.contains("unknown  next-years-record"), "{printed}");
}

#[test]
fn the_client_is_told_from_the_lines_and_not_guessed_for_an_empty_log() {
    let home = Home::new();
    for (id, client) in [("019c0de5", "codex"), ("57ea0000", "stream-json")] {
        assert_eq!(report(&home, &[id, "--root", FIXTURES]).1["client"], client);
    }
    home.write("empty.jsonl", "");
    let (status, report) = report(&home, &["./empty.jsonl"]);
    assert_eq!(status, Some(0));
    assert_like(&report, json!({"client": null, "lines": 0, "record_types": []}));
}
