//! What subwatch does not know never looks like an answer, or like zero.

use serde_json::json;

use crate::support::claude::*;
use crate::support::*;

#[test]
fn another_programs_log_is_refused_by_name_and_noted_in_totals() {
    let home = Home::new();
    home.session(&[user("go"), answers("Done.").using(json!({"output_tokens": 40_000}))]);
    let readings = [4, 7].map(|degrees| json!({"type": "cellar", "degrees": degrees}).ago(0));
    let foreign = home.in_project("thermometer.jsonl", jsonl(&readings));
    let mut server = home.server();

    for tool in ["get_last_status", "get_last_tools"] {
        server.refuses("not-a-log", tool, json!({"path": foreign}));
    }
    for tool in ["get_agent_states", "get_problems", "get_session_metrics", "get_cost_estimate"] {
        server.refuses("not-a-log", tool, json!({"session_id": foreign}));
    }
    assert!(home.complaint(&["doctor", foreign.to_str().unwrap()]).starts_with("not-a-log: "));

    for (tool, result) in [
        ("get_recent_sessions", json!([{"session_id": SESSION}])),
        ("get_cost_estimate", json!(1.00005)),
        ("get_tool_metrics", json!([])),
    ] {
        let reply = server.call(tool, json!({}));
        assert_like(&reply["result"], result);
        assert!(reply["notes"].to_string().contains("thermometer.jsonl"), "{tool}: {reply}");
    }
}

#[test]
fn a_known_clients_log_is_read_in_spite_of_new_record_types() {
    let home = Home::new();
    let mut lines = vec![json!({"type": "next-years-record", "sessionId": SESSION}); 50];
    lines.extend([user("go"), answers("Done.")]);
    let path = home.session(&lines);
    let mut server = home.server();
    assert_eq!(texts(&mut server, &path), json!([[52, ["Done."]]]));

    home.session(&[json!({"type": "summary", "summary": "Only a title", "leafUuid": "u0"})]);
    assert_eq!(texts(&mut server, &path), json!([]));
}

#[test]
fn no_command_shows_a_cost_without_a_price_as_zero() {
    let home = Home::new();
    let unpriced = answers("Twelve.").with(json!({"message": {"model": "homemade-7b"}}));
    let path = home.session(&[user("Count the pears"), unpriced]);
    for command in [&["sessions"][..], &["metrics", SESSION], &["tokens", SESSION], &["cost"]] {
        let printed = home.printed(command);
        let has_a_dash = printed.split_whitespace().any(|word| word == "-");
        assert!(has_a_dash && !printed.contains('$'), "{command:?}:\n{printed}");
    }

    append(&path, jsonl(&[answers("Forty.").using(json!({"output_tokens": 40_000}))]));
    for command in [&["sessions"][..], &["metrics", SESSION], &["cost"]] {
        let printed = home.printed(command);
        assert!(printed.contains("at least $1.00"), "{command:?}:\n{printed}");
        assert!(!printed.contains("$0.00"), "{command:?}:\n{printed}");
    }
}
