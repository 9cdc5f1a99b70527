//! Too much, too many and too slow.

use std::io::{Read, Write};

use serde_json::json;

use super::client::{Response, Served, endless_wait, eventually};
use crate::support::Home;
use crate::support::claude::{says, user};

#[test]
fn a_body_may_have_4_mib_however_it_is_sent() {
    let home = Home::new();
    let server = Served::start(&home, &[]);
    let body = |bytes: usize| format!("{{}}{}", " ".repeat(bytes - 2));
    server.post("/api/tools/get_recent_sessions", body(4 << 20)).json();
    for path in ["/api/tools/get_recent_sessions", "/mcp"] {
        assert!(server.post(path, body((4 << 20) + 1)).refused(413, "too-large").contains("4 MiB"));
        let chunked = server.post(path, format!("{:x}\r\n{}\r\n0\r\n\r\n", 5 << 20, body(5 << 20)));
        chunked
            .without("Content-Length")
            .header("Transfer-Encoding", "chunked")
            .refused(413, "too-large");
    }
}

#[test]
fn a_body_that_announces_too_much_is_refused_before_it_is_sent() {
    let home = Home::new();
    let server = Served::start(&home, &[]);
    // A server that waited for this body would answer 408.
    let announced = server.post("/api/sessions", "").header("Content-Length", "4194305");
    assert!(announced.refused(413, "too-large").contains("4 MiB"));
}

#[test]
fn a_body_that_breaks_off_is_not_called_too_large() {
    let home = Home::new();
    let server = Served::start(&home, &[]);
    let request = server.post("/api/sessions", "no chunk\r\n").without("Content-Length");
    let error = request.header("Transfer-Encoding", "chunked").refused(400, "invalid-argument");
    assert!(error.contains("broke off"), "{error}");
}

#[test]
fn past_the_call_limit_comes_429_until_the_client_hangs_up() {
    let home = Home::new();
    let wait = endless_wait(&home);
    let guest = home.printed(&["token", "add", "guest"]);
    let server = Served::start(&home, &["--max-calls", "1"]);
    for request in [
        server.tool("get_agent_states", wait.clone()),
        server.mcp_tool("get_agent_states", wait.clone()),
    ] {
        let waiting = server.occupy(&request);
        assert!(server.get("/api/sessions").refused(429, "too-large").contains("--max-calls"));
        assert_eq!(
            server.mcp_tool("get_recent_sessions", json!({})).send().header("retry-after"),
            Some("1")
        );
        server.get("/healthz").json();
        server.get("/api/sessions").token(guest.trim()).json();
        drop(waiting);
        server.await_status(200);
    }
}

#[test]
fn past_the_connection_limit_comes_503() {
    let home = Home::new();
    let server = Served::start(&home, &["--max-connections", "2", "--client-timeout", "600"]);
    let held = [server.connect(), server.connect()];
    assert!(server.get("/healthz").refused(503, "too-large").contains("--max-connections"));
    drop(held);
    server.await_status(200);
}

#[test]
fn a_client_that_stops_sending_is_dropped() {
    let home = Home::new();
    let server = Served::start(&home, &["--client-timeout", "3"]);
    let silent = server.connect();
    let mut half_a_head = server.connect();
    half_a_head.write_all(b"GET /healthz HTTP/1.1\r\nHo").unwrap();
    server.post("/api/sessions", "{").header("Content-Length", "100").refused(408, "timeout");
    for mut stream in [silent, half_a_head] {
        assert_eq!(stream.read(&mut [0]).unwrap(), 0);
    }
}

#[test]
fn a_client_that_stops_reading_is_dropped() {
    let home = Home::new();
    let path = home.session(&[user("go"), says(&"x".repeat(7 << 20))]);
    let server = Served::start(&home, &["--client-timeout", "3", "--max-connections", "1"]);
    // MCP sends the text twice, which is more than the system's buffers take.
    let unread = server.mcp_tool("get_last_status", json!({"path": path, "count": 1})).begin();
    unread.peek(&mut [0]).unwrap();
    eventually("another client can connect", || server.get("/healthz").send().status == 200);
    let cut_off = Response::read(unread);
    assert_eq!(cut_off.status, 200);
    assert!((1..14 << 20).contains(&cut_off.body.len()), "{}", cut_off.body.len());
}
