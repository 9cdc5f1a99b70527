//! The sessions of MCP before 2026-07-28. The conformance suite has the protocol's own rules.

use serde_json::{Value, json};

use super::client::{Request, Response, Served, endless_wait};
use crate::support::Home;

fn initialize(server: &Served) -> String {
    let client = json!({"name": "test", "version": "1"});
    let params = json!({"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": client});
    let response = server
        .rpc(json!({"jsonrpc": "2.0", "id": 0, "method": "initialize", "params": params}))
        .send();
    let session = response.header("mcp-session-id").unwrap().to_owned();
    assert_eq!(
        within(server, &session, json!({"method": "notifications/initialized"})).send().status,
        202
    );
    session
}

fn within<'a>(server: &'a Served, session: &str, mut message: Value) -> Request<'a> {
    message["jsonrpc"] = json!("2.0");
    server
        .rpc(message)
        .header("Mcp-Session-Id", session)
        .header("MCP-Protocol-Version", "2025-11-25")
}

fn ping<'a>(server: &'a Served, session: &str) -> Request<'a> {
    within(server, session, json!({"id": 1, "method": "ping"}))
}

#[test]
fn a_session_is_of_no_use_with_another_users_token() {
    let home = Home::new();
    let guest = home.printed(&["token", "add", "guest"]).trim().to_owned();
    let server = Served::start(&home, &[]);
    let session = initialize(&server);
    assert_eq!(ping(&server, &session).token(&guest).send().status, 404);
    assert_eq!(
        server
            .request("DELETE", "/mcp")
            .header("Mcp-Session-Id", &session)
            .token(&guest)
            .send()
            .status,
        404
    );
    assert_eq!(ping(&server, &session).send().status, 200);
    assert_eq!(
        server.request("DELETE", "/mcp").header("Mcp-Session-Id", &session).send().status,
        204
    );
    assert_eq!(ping(&server, &session).send().status, 404);
}

#[test]
fn the_least_recently_used_session_makes_room() {
    let home = Home::new();
    let server = Served::start(&home, &[]);
    let sessions: Vec<_> = (0..256).map(|_| initialize(&server)).collect();
    assert_eq!(ping(&server, &sessions[0]).send().status, 200);
    initialize(&server);
    assert_eq!(
        [0, 1, 2].map(|place| ping(&server, &sessions[place]).send().status),
        [200, 404, 200]
    );
}

#[test]
fn a_call_holds_its_permit_while_its_answer_streams_and_can_still_be_cancelled() {
    let home = Home::new();
    let params = json!({"name": "get_agent_states", "arguments": endless_wait(&home)});
    let server = Served::start(&home, &["--max-calls", "1"]);
    let session = initialize(&server);
    let waiting = server.occupy(&within(
        &server,
        &session,
        json!({"id": 7, "method": "tools/call", "params": params}),
    ));
    waiting.peek(&mut [0]).unwrap();
    server.get("/api/me").refused(429, "too-large");

    let cancel = json!({"method": "notifications/cancelled", "params": {"requestId": 7}});
    assert_eq!(within(&server, &session, cancel).send().status, 202);
    server.await_status(200);
    assert!(!Response::read(waiting).body.contains("structuredContent"));
}
