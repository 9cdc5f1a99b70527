//! The timeline of a context window.

use serde_json::Value;
use serde_json::json;

use crate::support::claude::*;
use crate::support::*;

fn sent(line: Value, window: u64) -> Value {
    line.using(json!({"input_tokens": 100, "cache_read_input_tokens": window - 100}))
}

fn timeline(lines: &[Value], arguments: Value) -> Value {
    let home = Home::new();
    home.session(lines);
    home.server().call("get_context_timeline", json!({"session_id": SESSION}).with(arguments))
}

#[test]
fn blocks_come_in_order_with_what_the_log_does_not_explain() {
    let first = assistant(json!([
        {"type": "thinking", "thinking": "x".repeat(40)},
        {"type": "text", "text": "Reading."},
        {"type": "tool_use", "id": "t", "name": "Read", "input": {"file_path": "/a"}},
    ]));
    let attachment =
        json!({"type": "prompt_snapshot", "systemPrompt": ["x".repeat(400)], "tools": [1]});
    let snapshot = record("attachment", json!({"attachment": attachment}));
    let lines = [
        user("Look at a."),
        sent(first, 5000),
        failure("t", &"x".repeat(3000)),
        snapshot,
        sent(answers("Done."), 6018),
    ];
    let reply = timeline(&lines, json!({"context_window": 10_000}));
    assert_like(
        &reply["result"],
        json!([
            {"category": "system", "label": "System prompt", "token_estimate": 100, "turn_n": null},
            {"category": "tools"},
            {
                "category": "user",
                "label": "Look at a.",
                "char_count": 10,
                "visible": true,
                "turn_n": 0,
                "line": 1,
            },
            {
                "category": "system",
                "token_estimate": 4896,
                "cumulative_tokens": 5000,
                "cumulative_pct": 50,
                "line": null,
            },
            {"category": "thinking", "visible": false, "turn_n": 0},
            {"category": "reasoning"},
            {"category": "tool_call", "label": "Read /a"},
            {
                "category": "tool_result",
                "label": "Read /a",
                "status": "error",
                "token_estimate": 1000,
                "cumulative_tokens": 6018,
            },
            {"category": "answer", "visible": true, "turn_n": 1},
        ]),
    );
    assert!(
        ["turn_n", "status"]
            .iter()
            .all(|field| reply["result"][0].get(field) == Some(&Value::Null)),
        "these two stay when null"
    );
    assert_like(
        &reply["largest"][1],
        json!({"label": "Read /a", "token_estimate": 1006, "count": 2}),
    );
}

#[test]
fn thinking_that_the_log_leaves_out_gets_the_rest_of_the_output() {
    let response = assistant(
        json!([{"type": "thinking", "thinking": ""}, {"type": "text", "text": "12345678"}]),
    );
    let reply = timeline(&[sent(response, 5000).using(json!({"output_tokens": 900}))], json!({}));
    assert_like(
        &reply["result"],
        json!([
            {"token_estimate": 5000},
            {"category": "thinking", "token_estimate": 898},
            {"token_estimate": 2},
        ]),
    );
}

#[test]
fn the_running_total_meets_every_measurement() {
    for seed in 0..10 {
        let mut rng = fastrand::Rng::with_seed(seed);
        let (mut lines, mut windows) = (vec![user("go")], vec![10_000_u64]);
        for turn in 0..30 {
            let (id, window) = (turn.to_string(), windows[turn]);
            lines.extend([
                sent(runs(&id, "ls"), window),
                result(&id, &"x".repeat(rng.usize(..8000))),
            ]);
            windows.push(window + rng.u64(..2500) - 300);
        }
        let reply = timeline(&lines, json!({"limit": 1000}));
        let calls = reply["result"]
            .as_array()
            .unwrap()
            .iter()
            .filter(|block| block["category"] == "tool_call");
        let before: Vec<u64> = calls
            .map(|call| {
                call["cumulative_tokens"].as_u64().unwrap()
                    - call["token_estimate"].as_u64().unwrap()
            })
            .collect();
        assert_eq!(before, windows[..30], "seed {seed}");
    }
}

#[test]
fn one_call_says_what_filled_the_window_before_it_compacted() {
    let read = |id, window| {
        [
            sent(calls(id, "Read", json!({"file_path": "/big.sql"})), window),
            result(id, &"x".repeat(80_000)),
        ]
    };
    let compaction = [
        record("system", json!({"subtype": "compact_boundary"})),
        user("Summary.").with(json!({"isCompactSummary": true})),
    ];
    let lines = [
        &[user("go")],
        &read("a", 5000)[..],
        &read("b", 25_010),
        &compaction,
        &[sent(answers("Done."), 7000)],
    ]
    .concat();
    let before = timeline(&lines, json!({"phase": 1, "limit": 0}));
    assert_like(
        &before,
        json!({"result": [], "phase": 1, "phases": 2, "context_window": 1_000_000}),
    );
    assert_like(
        &before["largest"][0],
        json!({"label": "Read /big.sql", "category": "tool_result", "count": 4}),
    );
    assert_eq!(before["by_category"][0]["category"], "tool_result");
    let after = timeline(&lines, json!({}));
    assert_like(
        &after,
        json!({
            "phase": 2,
            "total_tokens": 7002,
            "result": [{"label": "Summary of the earlier conversation"}, {}, {"turn_n": 2}],
        }),
    );
}

#[test]
fn a_timeline_is_one_agents_and_its_window_is_stated() {
    let home = Home::new();
    home.session(&[sent(answers("Main."), 5000)]);
    home.subagent(
        "a1",
        &[sent(answers("Sub."), 300_000).with(json!({"message": {"model": "claude-haiku-4-5"}}))],
    );
    let mut server = home.server();
    for arguments in [json!({"session_id": "a1"}), json!({"session_id": SESSION, "agent_id": "a1"})]
    {
        let reply = server.call("get_context_timeline", arguments);
        assert_like(
            &reply,
            json!({"agent_id": "a1", "total_tokens": 300_001, "context_window": 1_000_000}),
        );
        assert!(reply["notes"].to_string().contains("assumed"));
    }
    server.refuses(
        "invalid-argument",
        "get_context_timeline",
        json!({"session_id": SESSION, "phase": 2}),
    );
    server.refuses(
        "not-found",
        "get_context_timeline",
        json!({"session_id": SESSION, "agent_id": "a2"}),
    );
}
