//! `subwatch doctor`.

use serde_json::{Value, json};

use crate::support::claude::*;
use crate::support::*;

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
        (Some(0), json!(["missing", "missing", "missing"]))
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
    let roots = json!([
        {"logs": 3, "bytes": bytes},
        {"logs": 1, "bytes": 5},
        {"logs": 0, "state": "missing"},
    ]);
    assert_like(&report(&home, &[]).1, json!({"roots": roots, "store": {"state": "ok"}}));

    std::os::unix::fs::symlink("codex", home.path.join("link")).unwrap();
    assert_eq!(
        column(&report(&home, &["--root", ".", "--root", "link"]).1["roots"], "logs"),
        json!([4, 1])
    );
}

#[test]
fn every_fault_is_named_and_fails_the_command() {
    let home = Home::new();
    home.write("file", "neither a folder, a store nor prices");
    let flags = ["doctor", "--root", "file", "--db", "file", "--prices", "file"];
    let output =
        home.command().env("XDG_CACHE_HOME", home.path.join("file")).args(flags).output().unwrap();
    let printed = String::from_utf8(output.stdout).unwrap();
    assert_eq!(output.status.code(), Some(1));
    for words in [
        "file cannot be read",
        "is not a subwatch store",
        "every start compiles",
        "invalid-argument: ",
    ] {
        assert!(printed.contains(words), "{words}: {printed}");
    }
}
