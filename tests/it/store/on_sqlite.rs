//! The store's file: where it is, and what happens when it cannot be used.

use std::fs;

use rusqlite::Connection;
use serde_json::json;
use subwatch::{ErrorKind, LoopResult, OWNER, Store};

use super::import::INSPECTOR;
use super::site::{Site, bodies, recent, record, run, write};
use crate::support::Server;
use crate::support::claude::{SESSION, answers, user};

/// Each call that needs the store fails with these words, and every other one works.
#[track_caller]
pub fn only_the_store_fails(site: &Site, words: &str) {
    let log = site.home.session(&[user("From a log"), answers("Done")]);
    let mut server = site.server();
    for (tool, arguments) in [
        ("agent_log_write", json!({"account_id": "acme", "body": "b"})),
        ("agent_log_list", json!({"account_id": "acme"})),
        ("record_session", run("Lost")),
        ("get_agent_trace", json!({"session_id": "0123456789"})),
    ] {
        let error = server.refuses("storage", tool, arguments);
        assert!(error.contains(words), "{tool}: {error}");
    }
    assert_eq!(
        server.call("get_last_status", json!({"path": log, "count": 1}))["entries"][0]["texts"][0],
        "Done"
    );
    let metrics = server.call("get_session_metrics", json!({"session_id": SESSION}));
    assert_eq!(metrics["prompt_metrics"]["prompt"], "From a log");
    for tool in ["get_recent_sessions", "get_tool_metrics", "get_cost_estimate"] {
        let notes = server.call(tool, json!({}))["notes"].to_string();
        assert!(
            notes.contains("Recorded sessions are left out") && notes.contains(words),
            "{tool}: {notes}"
        );
    }
}

#[test]
fn the_file_is_made_at_the_first_write_for_its_user_alone() {
    let site = Site::sqlite();
    let mut server = site.server();
    assert!(
        bodies(&mut server, json!({})).is_empty() && recent(&mut server, "prompt") == json!([])
    );
    server.refuses(
        "invalid-argument",
        "agent_log_write",
        json!({"account_id": "acme", "body": ""}),
    );
    site.fails(&["token", "revoke", "ci"], "not-found", "ci");
    assert!(!site.home.path.join(".local").exists());

    write(&mut server, json!({"body": "first"}));
    assert_eq!(fs::read_dir(site.file().parent().unwrap()).unwrap().count(), 1);
    #[cfg(unix)]
    assert_eq!(
        std::os::unix::fs::MetadataExt::mode(&site.file().metadata().unwrap()) & 0o777,
        0o600
    );
}

#[test]
fn the_flag_comes_before_the_variable() {
    let site = Site::sqlite().with("METRICS_DB_PATH", "~/by/variable.db");
    site.printed(&["journal", "write", "acme", "by the variable"]);
    site.printed(&["journal", "write", "acme", "by the flag", "--db", ":memory:"]);
    assert_eq!(
        bodies(&mut site.server_with(&["--db", "by/variable.db"]), json!({})),
        ["by the variable"]
    );
    assert_eq!(bodies(&mut site.server_with(&["--db", "./:memory:"]), json!({})), ["by the flag"]);
    assert!(!site.file().exists());
}

#[test]
fn a_token_is_not_in_the_file() {
    let site = Site::sqlite();
    let token = site.printed(&["token", "add", "a-token-holder"]);
    let stored = String::from_utf8_lossy(&fs::read(site.file()).unwrap()).into_owned();
    assert!(stored.contains("a-token-holder") && !stored.contains(&token[20..50]));
}

#[test]
fn a_foreign_or_newer_file_is_refused_untouched() {
    let newer =
        format!("{}PRAGMA user_version = 2;", include_str!("../../../fixtures/store/format-1.sql"));
    let files = Site::sqlite();
    let text = |name, text| files.home.write(name, text).to_str().unwrap().to_owned();
    for (file, words) in [
        (files.database("inspector.db", INSPECTOR), "subwatch import"),
        (files.database("newer.db", &newer), "format 2, from a newer subwatch"),
        (
            files.database("other.db", "PRAGMA journal_mode = WAL; CREATE TABLE notes (text)"),
            "not a subwatch store",
        ),
        (text("notes.txt", "Not a database, but somebody's notes."), "not a subwatch store"),
        (text("line.txt", "\n"), "not a subwatch store"),
    ] {
        let bytes = fs::read(&file).unwrap();
        only_the_store_fails(&Site::sqlite().with("METRICS_DB_PATH", &file), words);
        assert!(fs::read(&file).unwrap() == bytes, "{file}");
    }
    assert_eq!(fs::read_dir(&files.home.path).unwrap().count(), 5);
}

#[test]
fn a_store_that_cannot_be_opened_fails_only_its_own_calls() {
    only_the_store_fails(&Site::sqlite().with("METRICS_DB_PATH", "."), "not a regular file");
    only_the_store_fails(
        &Site::sqlite().with("STORAGE_BACKEND", "firestore"),
        "sqlite or dynamodb",
    );
    #[cfg(not(feature = "dynamodb"))]
    only_the_store_fails(
        &Site::sqlite().with("STORAGE_BACKEND", "dynamodb"),
        "--features dynamodb",
    );
    Site::sqlite().fails(&["create-table"], "invalid-argument", "needs no set-up");
}

#[test]
fn a_damaged_file_is_named_and_a_restored_one_is_seen_at_once() {
    let site = Site::sqlite();
    let mut server = site.server();
    write(&mut server, json!({"body": "kept"}));
    let backup = fs::read(site.file()).unwrap();
    fs::write(site.file(), &backup[..backup.len() / 2]).unwrap();
    only_the_store_fails(&site, "is damaged");

    fs::rename(site.home.write("backup.db", backup), site.file()).unwrap();
    write(&mut server, json!({"body": "after"}));
    assert_eq!(bodies(&mut site.server(), json!({})), ["after", "kept"]);
}

#[test]
fn a_read_only_file_still_reads() {
    let site = Site::sqlite();
    write(&mut site.server(), json!({"body": "kept"}));
    // Permissions do not hold for root. A write version that SQLite does not know holds for
    // everyone.
    let mut bytes = fs::read(site.file()).unwrap();
    bytes[18] = 3;
    fs::write(site.file(), bytes).unwrap();
    site.fails(&["journal", "write", "acme", "no"], "storage", "read-only");
    assert_eq!(bodies(&mut site.server(), json!({})), ["kept"]);
}

#[test]
fn a_lock_is_named_and_holds_up_no_other_call() {
    let site = Site::sqlite();
    let entry = json!({"account_id": "acme", "body": "blocked"});
    let mut server = site.server();
    write(&mut server, json!({"body": "kept"}));
    let other_program = Connection::open(site.file()).unwrap();
    other_program.execute_batch("BEGIN IMMEDIATE").unwrap();
    let blocked = server.begin("agent_log_write", entry);
    assert_eq!(bodies(&mut server, json!({})), ["kept"]);
    assert!(server.unclaimed.is_empty(), "the write is still waiting");
    let error = server.finish(blocked).unwrap_err();
    assert!(
        error.starts_with("storage: ") && error.contains("locked by another program"),
        "{error}"
    );
    drop(other_program);
    write(&mut server, json!({"body": "after"}));
    assert_eq!(bodies(&mut server, json!({})), ["after", "kept"]);
}

#[cfg(unix)]
#[test]
fn a_file_that_cannot_grow_loses_nothing() {
    let site = Site::sqlite();
    let plain = site.command();
    let mut limited = std::process::Command::new("/bin/sh");
    limited.args(["-c", "ulimit -f 400 && exec \"$0\" mcp"]).arg(plain.get_program());
    limited.env_clear().envs(plain.get_envs().filter_map(|(name, value)| Some((name, value?))));
    let mut server = Server::start(&mut limited);
    let mut answered = Vec::new();
    let error = loop {
        let body = format!("{:08000}", answered.len());
        match server.try_call("agent_log_write", json!({"account_id": "acme", "body": body})) {
            Ok(_) => answered.insert(0, body),
            Err(error) => break error,
        }
        assert!(answered.len() < 100, "the limit did not hold");
    };
    assert!(
        error.starts_with("storage: ") && error.contains("disk") && !answered.is_empty(),
        "{error}"
    );
    assert!(bodies(&mut server, json!({})) == answered);
    record(&mut site.server(), run("With room again"));
}

#[test]
fn a_rust_program_records_for_the_command_to_show() {
    let site = Site::sqlite();
    let store = Store::at(site.file());
    let run = LoopResult { total_tokens: 42, ..LoopResult::default() };
    let error = store
        .record_session(OWNER, "No", "m", LoopResult { latency_ms: f64::NAN, ..run.clone() })
        .unwrap_err();
    assert_eq!(error.kind(), ErrorKind::InvalidArgument);
    let id = store.record_session(OWNER, "From Rust", "m", run).unwrap();
    let mut server = site.server();
    assert_eq!(
        (recent(&mut server, "session_id"), recent(&mut server, "total_tokens")),
        (json!([id]), json!([42]))
    );
}
