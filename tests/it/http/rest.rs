//! The routes under `/api`.

use serde_json::{Value, json};

use super::client::{Served, recording};
use crate::support::claude::{SESSION, answers, result, runs, user};
use crate::support::{FIXTURES, Home, assert_like, column};

#[test]
fn a_recorded_session_comes_back_on_every_route() {
    let home = Home::new();
    let server = Served::start(&home, &[]);
    let id = server.post("/api/sessions", recording("Count the pears")).json()["result"]
        .as_str()
        .unwrap()
        .to_owned();
    assert_like(
        &server.get("/api/sessions?limit=5").json(),
        json!([{"session_id": id, "prompt": "Count the pears"}]),
    );
    let session = json!({
        "metrics": {"session": {"session_id": id}, "prompt_metrics": {"total_tokens": 1200}},
        "turns": [{"turn_n": 0, "input_tokens": 1000}],
        "trace": [{"tool": "look", "args": {"at": "pears"}, "status": "ok"}],
    });
    assert_like(&server.get(&format!("/api/sessions/{id}")).json(), session);
    assert_like(
        &server.get("/api/tool-metrics").json(),
        json!([{"tool_name": "look", "status": "ok", "calls": 1}]),
    );
    assert_like(&server.get("/api/cost?period_seconds=3600.5").json(), json!({"total_cost": 0.01}));
    let timeline = server.get(&format!("/api/context-timeline/{id}?context_window=1000")).json();
    assert_like(&timeline, json!([{"category": "user", "cumulative_pct": 1}]));
}

#[test]
fn rest_and_mcp_have_the_tools_and_the_replies_of_stdio() {
    let home = Home::new();
    let server = Served::start(&home, &["--root", FIXTURES]);
    let mut stdio = home.server_with(&["--root", FIXTURES]);
    assert_eq!(server.get("/api/tools").json(), stdio.request("tools/list", json!({}))["tools"]);
    for (tool, arguments) in [
        ("get_last_tools", json!({"path": "a5d0c0de5d0c0de01", "count": 2})),
        ("get_context_timeline", json!({"session_id": "5d0c0de5", "limit": 3})),
        ("search_logs", json!({"query": "limiter"})),
    ] {
        let reply = stdio.call(tool, arguments.clone());
        assert_eq!(server.tool(tool, arguments.clone()).json(), reply);
        assert_eq!(server.mcp_tool(tool, arguments).json()["result"]["structuredContent"], reply);
    }
}

#[test]
fn a_bare_list_is_whole_even_past_the_size_of_one_reply() {
    const CALLS: usize = 16_000;
    let home = Home::new();
    let step = |n| {
        [
            runs(&format!("c{n}"), &format!("{n:05} {}", "x".repeat(60))),
            result(&format!("c{n}"), "ok"),
        ]
    };
    home.session(&[user("go")].into_iter().chain((0..CALLS).flat_map(step)).collect::<Vec<_>>());
    let server = Served::start(&home, &[]);
    let count = |list: &Value| list.as_array().unwrap().len();

    let page = server
        .tool("get_context_timeline", json!({"session_id": SESSION, "limit": u32::MAX}))
        .json();
    assert!(page["next_offset"].is_number(), "the log is too short to need a second page");
    let blocks = server.get(&format!("/api/context-timeline/{SESSION}")).json();
    let lines: Vec<_> =
        blocks.as_array().unwrap().iter().filter_map(|block| block["line"].as_u64()).collect();
    assert!(lines.into_iter().eq(1..=2 * CALLS as u64 + 1));
    let limit = count(&page["result"]) + 1;
    assert_eq!(
        count(&server.get(&format!("/api/context-timeline/{SESSION}?limit={limit}")).json()),
        limit
    );
    let session = server.get(&format!("/api/sessions/{SESSION}")).json();
    assert_eq!((count(&session["turns"]), count(&session["trace"])), (CALLS, CALLS));
}

#[test]
fn an_id_may_be_all_digits_or_an_encoded_path() {
    let home = Home::new();
    let path = home.session(&[user("go"), answers("done")]);
    let server = Served::start(&home, &[]);
    for id in [SESSION[..8].to_owned(), path.to_str().unwrap().replace('/', "%2F")] {
        assert_eq!(
            server.get(&format!("/api/sessions/{id}")).json()["metrics"]["session"]["session_id"],
            SESSION
        );
        assert_eq!(server.get(&format!("/api/tool-metrics?session_id={id}")).json(), json!([]));
    }
    assert_eq!(column(&server.get("/api/sessions?limit=").json(), "session_id"), json!([SESSION]));
    assert_eq!(server.get("/api/sessions?limit=0").json(), json!([]));
}

#[test]
fn errors_name_their_cause_under_a_fitting_status() {
    let home = Home::new();
    let damaged = home.in_project("damaged.jsonl", "{not json\n");
    let server = Served::start(&home, &["--read-only"]);
    let deep_and_closed = "[".repeat(1000) + &"]".repeat(1000);
    let tail = |path: Value| server.tool("get_last_status", json!({"path": path, "count": 1}));
    for (request, status, kind, cause) in [
        (server.get("/api/sessions?limit=x"), 400, "invalid-argument", "limit"),
        (server.get("/api/sessions?limit=-1"), 400, "invalid-argument", "limit"),
        (server.get("/api/cost?period=1"), 400, "invalid-argument", "period is not"),
        (server.get("/api/sessions/x?limit=1"), 400, "invalid-argument", "limit is not"),
        (server.get("/api/sessions/%ff"), 400, "invalid-argument", "UTF-8"),
        (server.post("/api/tools/read_line", "{"), 400, "invalid-argument", "not JSON"),
        (server.post("/api/tools/read_line", "[]"), 400, "invalid-argument", "no JSON object"),
        (server.post("/api/tools/read_line", ""), 400, "invalid-argument", "path is missing"),
        (
            server.post("/api/tools/get_recent_sessions?limit=1", ""),
            400,
            "invalid-argument",
            "in the body",
        ),
        (server.post("/api/tools/read_line", "[".repeat(1000)), 413, "too-large", "nested"),
        (server.post("/api/tools/read_line", deep_and_closed), 413, "too-large", "nested"),
        (server.get("/api/sessions/00000000-none"), 404, "not-found", "00000000-none"),
        (server.get("/api/context-timeline/00000000-none"), 404, "not-found", "00000000-none"),
        (server.get("/api/nothing"), 404, "not-found", "route"),
        (server.tool("nothing", json!({})), 404, "not-found", "no tool nothing"),
        (server.get("/api/tools/read_line"), 405, "invalid-argument", "method"),
        (server.post("/healthz", ""), 405, "invalid-argument", "method"),
        (server.post("/api/sessions", recording("x")), 403, "forbidden", "--read-only"),
        (tail(json!(home.path.join("a.jsonl"))), 403, "outside-roots", "root"),
        (tail(json!(damaged)), 422, "malformed-line", "line 1"),
    ] {
        let message = request.refused(status, kind);
        assert!(message.contains(cause), "{cause} is not in: {message}");
    }
}

#[test]
fn half_an_emoji_costs_only_that_character() {
    let home = Home::new();
    let server = Served::start(&home, &[]);
    let written = server
        .post("/api/tools/agent_log_write", r#"{"account_id": "a", "body": "cut \ud83d"}"#)
        .json();
    assert_eq!(written["entry"]["body"], "cut \u{fffd}");
}
