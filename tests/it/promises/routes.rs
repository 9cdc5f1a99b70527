//! The HTTP routes: the status, type and shape of what the running binary answers.

use serde_json::{Value, json};

use super::keep;
use crate::http::client::{Request, Served, recording};
use crate::support::Home;
use crate::support::claude::{Record, SESSION, answers, result, runs, user};

/// What is inside these is the caller's own, or is promised elsewhere.
const OPAQUE: [&str; 6] =
    ["args", "inputSchema", "outputSchema", "annotations", "structuredContent", "_meta"];

fn type_name(value: &Value) -> &'static str {
    match value {
        Value::Null => "null",
        Value::Bool(_) => "boolean",
        Value::Number(_) => "number",
        Value::String(_) => "string",
        Value::Array(_) => "array",
        Value::Object(_) => "object",
    }
}

fn shape_facts(path: &str, value: &Value, facts: &mut Vec<String>) {
    facts.push(format!("{path}: {}", type_name(value)));
    for item in value.as_array().into_iter().flatten() {
        shape_facts(&format!("{path}[]"), item, facts);
    }
    for (name, field) in value.as_object().into_iter().flatten() {
        if OPAQUE.contains(&name.as_str()) {
            facts.push(format!("{path}.{name}: {}", type_name(field)));
        } else {
            shape_facts(&format!("{path}.{name}"), field, facts);
        }
    }
}

fn route_facts(route: &str, request: &Request, facts: &mut Vec<String>) {
    let response = request.send();
    let content_type = response.header("content-type").unwrap_or("nothing");
    facts.push(format!("{route} answers {} with {content_type}", response.status));
    if content_type == "application/json" {
        let body: Value = response.body.parse().unwrap();
        shape_facts(&format!("{route} body"), &body, facts);
        if let Some(kind) = body["kind"].as_str() {
            facts.push(format!("{route} fails as {kind}"));
        }
    }
}

#[test]
fn the_routes_keep_their_statuses_and_bodies() {
    let home = Home::new();
    let log = [user("go"), runs("c1", "make"), result("c1", "ok"), answers("done")];
    home.session(&log.map(|record| record.ago(60)));
    let server = Served::start(&home, &[]);
    let mut unpriced = recording("Count the pears");
    unpriced["model_id"] = json!("a-model-without-a-price");
    let recorded = server.post("/api/sessions", &unpriced).json()["result"].take();
    let recorded = recorded.as_str().unwrap();
    let tail = json!({"path": SESSION, "count": 1});
    let by_id = |route: &str, id: &str| server.get(&route.replace("{id}", id));

    let mut facts = Vec::new();
    for route in ["/", "/healthz"] {
        let request = server.get(route).without("Authorization");
        route_facts(&format!("GET {route}"), &request, &mut facts);
    }
    for route in [
        "/api/me",
        "/api/tools",
        "/api/sessions",
        "/api/sessions?limit=5",
        "/api/tool-metrics",
        "/api/tool-metrics?session_id={id}",
        "/api/cost",
        "/api/cost?period_seconds=3600",
        "/api/context-timeline/{id}?phase=1&agent_id=main",
    ] {
        route_facts(&format!("GET {route}"), &by_id(route, SESSION), &mut facts);
    }
    for route in ["/api/sessions/{id}", "/api/context-timeline/{id}"] {
        for (case, id) in [("transcript", SESSION), ("recorded", recorded), ("unknown", "00000000")]
        {
            route_facts(&format!("GET {route} ({case})"), &by_id(route, id), &mut facts);
        }
    }
    for (route, request) in [
        ("POST /api/sessions", server.post("/api/sessions", recording("Count the plums"))),
        ("POST /api/sessions (invalid)", server.post("/api/sessions", "{}")),
        ("POST /api/tools/{name}", server.tool("get_last_status", tail.clone())),
        ("POST /api/tools/{name} (invalid)", server.tool("get_last_status", json!({}))),
        ("POST /api/tools/{name} (unknown)", server.tool("nothing", json!({}))),
        ("POST /mcp", server.mcp_tool("get_last_status", tail)),
        ("GET /api/me (no token)", server.get("/api/me").without("Authorization")),
        ("GET /api/me (foreign host)", server.get("/api/me").header("Host", "other.example")),
        ("POST /api/me (wrong method)", server.post("/api/me", "")),
    ] {
        route_facts(route, &request, &mut facts);
    }

    for line in include_str!("../../../docs/http.md").lines() {
        if line.starts_with("| `GET /") || line.starts_with("| `POST /") {
            let route = line.split(['`', '?']).nth(1).unwrap();
            let is_guarded = |fact: &String| fact.starts_with(&format!("{route} "));
            assert!(facts.iter().any(is_guarded), "docs/http.md has {route}: request it here");
        }
    }
    keep("routes", facts, str::eq);
}
