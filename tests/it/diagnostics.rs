//! `SUBWATCH_LOG`.

use std::io::Read;
use std::process::Stdio;

use serde_json::json;

use crate::http::client::{OWNER, Served, recording};
use crate::support::claude::*;
use crate::support::*;

const PRIVATE: &str = "marmalade";

fn home_with_private_words() -> Home {
    let home = Home::new();
    home.session(&[user(PRIVATE), runs("t1", PRIVATE), failure("t1", PRIVATE), answers(PRIVATE)]);
    home
}

#[test]
fn the_level_chooses_what_is_logged_and_leaves_the_reply_alone() {
    let home = home_with_private_words();
    let command = ["status", SESSION, "--json"];
    let quiet = home.run(&command);
    assert_eq!(String::from_utf8_lossy(&quiet.stderr), "");
    for (level, logs_calls, logs_the_guest) in [
        ("off", false, false),
        ("warn", false, false),
        ("info", true, false),
        ("debug", true, true),
        ("1", true, true),
    ] {
        let output = home.command().env("SUBWATCH_LOG", level).args(command).output().unwrap();
        let logged = String::from_utf8(output.stderr).unwrap();
        assert_eq!(output.stdout, quiet.stdout, "{level}");
        assert_eq!(logged.contains("get_last_status"), logs_calls, "{level}: {logged}");
        assert_eq!(logged.contains("bytes_read="), logs_the_guest, "{level}: {logged}");
    }
}

#[test]
fn a_stdio_server_logs_each_call_and_no_text_of_a_log() {
    let home = home_with_private_words();
    let mut command = home.command();
    let mut server =
        Server::start(command.env("SUBWATCH_LOG", "trace").arg("mcp").stderr(Stdio::piped()));
    let quoting_calls = [
        ("get_last_tools", json!({"path": SESSION})),
        ("get_problems", json!({})),
        ("search_logs", json!({"query": PRIVATE})),
    ];
    for (tool, arguments) in &quoting_calls {
        assert!(server.call(tool, arguments.clone()).to_string().contains(PRIVATE), "{tool}");
    }
    let error = server.refuses("not-found", "read_line", json!({"path": PRIVATE, "line": 1}));
    assert!(error.contains(PRIVATE), "{error}");
    server.close_input();

    let mut logged = String::new();
    server.process.stderr.take().unwrap().read_to_string(&mut logged).unwrap();
    let lines_with = |tool: &str, words: &str| {
        logged.lines().filter(|line| line.contains(tool) && line.contains(words)).count()
    };
    for (tool, _) in quoting_calls {
        assert_eq!(lines_with(tool, "reply_bytes="), 1, "{logged}");
    }
    assert_eq!(lines_with("read_line", "not-found"), 1, "{logged}");
    assert!(!logged.contains(PRIVATE), "{logged}");
}

#[test]
fn an_http_server_logs_no_token_and_no_body() {
    let home = home_with_private_words();
    let users_token = home.printed(&["token", "add", "robin"]).trim().to_owned();
    let wrong_token = "a-mistyped-token";
    let mut command = home.command();
    command.env("SUBWATCH_LOG", "trace").env("MCP_AUTH_TOKEN", OWNER);
    let mut server = Served::of(command.args(["serve", "--port", "0"]));
    let status = json!({"path": SESSION});
    assert!(server.tool("get_last_status", status.clone()).send().body.contains(PRIVATE));
    assert!(server.mcp_tool("get_last_status", status).send().body.contains(PRIVATE));
    server.post("/api/sessions", recording(PRIVATE)).token(&users_token).json();
    assert_eq!(server.get("/api/me").token(wrong_token).send().status, 401);
    server.process.kill().unwrap();

    let mut logged = String::new();
    server.process.stderr.take().unwrap().read_to_string(&mut logged).unwrap();
    assert!(logged.contains("get_last_status") && logged.contains("record_session"), "{logged}");
    for secret in [PRIVATE, OWNER, &users_token, wrong_token] {
        assert!(!logged.contains(secret), "{secret}: {logged}");
    }
}
