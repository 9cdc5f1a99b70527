//! `Logs::call_tool`, by which a program gets what an MCP client gets.

use serde_json::{Value, json};
use subwatch::{ErrorKind, Roots};

use crate::support::claude::*;
use crate::support::*;

fn call_tool(roots: &Roots, tool: &str, arguments: &Value) -> subwatch::Result<String> {
    SANDBOX.logs(roots).call_tool(tool, &arguments.to_string())
}

/// The same text, but for the digits of ages, which depend on the second of the call.
fn without_ages(json: &str) -> String {
    let pieces = json.split("seconds\":");
    pieces.map(|piece| piece.trim_start_matches(|c: char| c.is_ascii_digit())).collect()
}

#[test]
fn every_tool_on_logs_gives_the_very_json_that_mcp_gives() {
    let agent = "a5d0c0de5d0c0de02";
    let session = json!({"session_id": "5d0c0de5"});
    let cases = [
        ("get_agent_states", session.clone()),
        ("get_live_sessions", json!({"since_seconds": 1e9})),
        ("get_last_status", json!({"path": agent, "max_chars": null})),
        ("get_last_tools", json!({"path": agent, "count": 2, "max_chars": 10})),
        ("read_line", json!({"path": agent, "line": 7})),
        ("read_log", json!({"path": agent, "around": 5, "count": 3})),
        ("get_agent_brief", json!({"session_id": agent})),
        ("get_problems", session.clone()),
        ("get_changed_files", session.clone()),
        ("search_logs", json!({"query": "limit", "limit": 3})),
        ("get_recent_sessions", json!({})),
        ("get_session_metrics", session.clone()),
        ("get_token_breakdown", json!({"session_id": "57ea0000"})),
        ("get_tool_metrics", json!({})),
        ("get_agent_trace", json!({"session_id": "019c0de5"})),
        ("get_cost_estimate", json!({})),
        ("get_cost_estimate", session.clone()),
        ("get_context_timeline", session),
    ];
    let home = Home::new();
    let roots = Roots::new([FIXTURES]);
    let mut server = home.server_with(&["--root", FIXTURES]);
    for (tool, arguments) in &cases {
        let from_library = call_tool(&roots, tool, arguments).unwrap();
        let from_mcp = server.call(tool, arguments.clone()).to_string();
        assert_eq!(without_ages(&from_library), without_ages(&from_mcp), "{tool}");
    }

    for tool in server.request("tools/list", json!({}))["tools"].as_array().unwrap() {
        let name = tool["name"].as_str().unwrap();
        // The journal is in the store, which the component cannot reach.
        if tool["annotations"]["readOnlyHint"] == true && name != "agent_log_list" {
            assert!(cases.iter().any(|(tool, _)| *tool == name), "add a case for {name}");
        }
    }
}

#[test]
fn a_query_that_fails_gives_the_error_that_mcp_gives() {
    let home = Home::new();
    let roots = Roots::new([FIXTURES]);
    let mut server = home.server_with(&["--root", FIXTURES]);
    for (tool, arguments) in [
        ("get_last_status", json!({"path": "nobody"})),
        ("get_last_status", json!({"path": home.write("outside.jsonl", "")})),
        ("search_logs", json!({"query": "(", "regex": true})),
    ] {
        let error = call_tool(&roots, tool, &arguments).unwrap_err();
        assert_eq!(Err(error.to_string()), server.try_call(tool, arguments));
    }
}

#[test]
fn a_wrong_name_or_wrong_arguments_are_refused_with_the_cause() {
    let roots = Roots::new([FIXTURES]);
    for (tool, arguments, kind, words) in [
        ("record_session", "{}", ErrorKind::NotFound, "get_agent_states"),
        ("get_problems", "[]", ErrorKind::InvalidArgument, "JSON object"),
        ("get_problems", r#"{"sesion_id": "a"}"#, ErrorKind::InvalidArgument, "sesion_id"),
        ("read_line", r#"{"path": "a"}"#, ErrorKind::InvalidArgument, "line"),
    ] {
        let error = SANDBOX.logs(&roots).call_tool(tool, arguments).unwrap_err();
        assert!(error.kind() == kind && error.message().contains(words), "{arguments}: {error}");
    }
}

#[test]
fn a_context_holds_for_one_call() {
    let home = Home::new();
    home.session(&[answers("a").using(json!({"input_tokens": 0, "output_tokens": 1_000_000}))]);
    let roots = Roots::new([&home.path]);
    let sandbox = own_sandbox();
    let prices = json!({"models": {MODEL: {"input": 1, "output": 7}}});
    let own_prices = json!({"prices": prices.to_string()}).to_string();
    for (logs, dollars) in
        [(sandbox.logs(&roots).with_context(own_prices), 7), (sandbox.logs(&roots), 25)]
    {
        let reply = logs.call_tool("get_cost_estimate", "{}").unwrap();
        assert_like(&reply.parse().unwrap(), json!({"result": dollars}));
    }
}
