//! Each response and each call counts once.

use serde_json::Value;
use serde_json::json;

use crate::support::claude::*;
use crate::support::*;

fn totals(home: &Home, session: &str) -> Value {
    let mut reply = home.server().call("get_session_metrics", json!({"session_id": session}));
    reply["prompt_metrics"].take().with(json!({"notes": reply["notes"]}))
}

fn totals_of(lines: &[Value]) -> Value {
    let home = Home::new();
    home.session(lines);
    totals(&home, SESSION)
}

fn with_ids(line: Value, message: Option<&str>, request: Option<&str>) -> Value {
    line.with(json!({"message": {"id": message}, "requestId": request}))
}

#[test]
fn a_response_on_several_lines_counts_once_at_its_largest() {
    let part = |line: Value, output| {
        with_ids(line, Some("m"), Some("r")).using(json!({"output_tokens": output}))
    };
    let lines = [
        user("go").ago(30),
        part(says("a"), 2).ago(28),
        part(runs("t1", "ls"), 2).ago(27),
        result("t1", "").ago(26),
        part(runs("t2", "pwd"), 400).ago(25),
    ];
    assert_like(
        &totals_of(&lines),
        json!({
            "prompt": "go",
            "input_tokens": 10,
            "output_tokens": 400,
            "total_tokens": 410,
            "tool_call_count": 2,
            "notes": null,
        }),
    );
    let home = Home::new();
    home.session(&lines);
    let rows =
        home.server().call("get_token_breakdown", json!({"session_id": SESSION}))["result"].take();
    assert_like(&rows, json!([{"turn_n": 0, "line": 2, "agent_id": "main", "output_tokens": 400}]));
    assert!((4900..5900).contains(&rows[0]["latency_ms"].as_u64().unwrap()));
}

#[test]
fn a_response_without_a_stop_reason_makes_a_lower_bound() {
    assert!(totals_of(&[says("cut off")])["notes"][0].as_str().unwrap().contains("lower bound"));
}

#[test]
fn gateways_that_reuse_or_drop_ids() {
    let sent = |id, input| with_ids(answers("a"), id, None).using(json!({"input_tokens": input}));
    let one_id = [sent(Some("m"), 100), sent(Some("m"), 100), sent(Some("m"), 200)];
    assert_eq!(totals_of(&one_id)["input_tokens"], 300);
    let no_id = [sent(None, 100), sent(None, 100), user("again"), sent(None, 100)];
    assert_eq!(totals_of(&no_id)["input_tokens"], 200);
}

#[test]
fn calls_that_share_an_id_each_get_their_own_result() {
    let home = Home::new();
    home.session(&[
        runs("0", "ls").ago(6),
        result("0", "").ago(5),
        runs("0", "pwd").ago(4),
        failure("0", "no").ago(3),
        runs("0", "ls").ago(2),
    ]);
    assert_eq!(totals(&home, SESSION)["tool_call_count"], 3);
    assert_like(
        &home.server().call("get_agent_trace", json!({"session_id": SESSION}))["result"],
        json!([
            {"args": {"command": "ls"}, "status": "ok", "line": 1, "result_line": 2},
            {"args": {"command": "pwd"}, "status": "error", "line": 3, "result_line": 4},
            {"args": {"command": "ls"}, "status": "pending", "line": 5, "result_line": null},
        ]),
    );
}

#[test]
fn the_clients_own_lines_and_copies_cost_nothing() {
    let history = [
        user("go"),
        runs("t", "ls"),
        result("t", "").with(json!({"toolUseResult": {"usage": {"output_tokens": 99}}})),
    ];
    let noise = [
        says("No response requested.").with(json!({"message": {"model": "<synthetic>"}})),
        record("progress", json!({"data": {"message": says("nested")}})),
    ];
    assert_like(
        &totals_of(&[&history[..], &noise, &history].concat()),
        json!({"total_tokens": 11, "tool_call_count": 1}),
    );
}

#[test]
fn a_fork_does_not_count_what_it_inherited() {
    let fork = SESSION.replace("12345678", "ffffffff");
    for mark in [
        json!({"sessionId": fork, "requestSessionId": SESSION}),
        json!({"sessionId": fork, "forkedFrom": {"sessionId": SESSION}}),
        json!({}),
    ] {
        let home = Home::new();
        let history = [user("go"), runs("t", "ls"), result("t", "")];
        home.session(&history);
        let own =
            answers("mine").using(json!({"output_tokens": 7})).with(json!({"sessionId": fork}));
        home.in_project(
            &format!("{fork}.jsonl"),
            jsonl(&[&history.map(|line| line.with(mark.clone()))[..], &[own]].concat()),
        );
        assert_like(&totals(&home, &fork), json!({"output_tokens": 7, "tool_call_count": 0}));
        let mut server = home.server();
        assert_eq!(server.call("get_cost_estimate", json!({}))["by_model"][0]["output_tokens"], 8);
        assert_like(
            &server.call("get_tool_metrics", json!({}))["result"],
            json!([{"tool_name": "Bash", "status": "ok", "calls": 1}]),
        );
    }
}

#[test]
fn advisors_and_compaction_requests_are_added() {
    let home = Home::new();
    let advised = json!({"iterations": [
        {"type": "message", "input_tokens": 4},
        {
            "type": "advisor_message",
            "model": "claude-haiku-4-5",
            "input_tokens": 1000,
            "output_tokens": 100,
        },
        {"type": "message", "input_tokens": 6},
    ]});
    let response = answers("a").using(advised);
    home.session(&[response.clone(), response.with(json!({"uuid": "second-line"}))]);
    let call = |fields| {
        record("attachment", json!({"attachment": json!({"type": "model_call"}).with(fields)}))
    };
    let request = [
        call(json!({"sent": {"model": "claude-sonnet-4-6"}})),
        call(json!({"came": {"requestId": "r", "usage": {"output_tokens": 500}}})),
    ];
    home.in_project(
        &format!("{SESSION}/subagents/model-calls/calls.jsonl.record"),
        jsonl(&request),
    );
    assert_like(
        &home.server().call("get_token_breakdown", json!({"session_id": SESSION}))["result"],
        json!([
            {"model": MODEL, "kind": null, "input_tokens": 10},
            {"model": "claude-haiku-4-5", "kind": "advisor", "estimated_cost": 0.0015},
            {"model": "claude-sonnet-4-6", "kind": "compaction", "estimated_cost": 0.0075},
        ]),
    );
}

#[test]
fn stream_json_takes_its_totals_from_the_result() {
    let capture =
        std::fs::read_to_string(format!("{FIXTURES}/stream-json/count-routes.jsonl")).unwrap();
    let (home, (unfinished, _)) = (Home::new(), capture.trim_end().rsplit_once('\n').unwrap());
    let path = home.in_project("run.jsonl", unfinished);
    let midway = totals(&home, path.to_str().unwrap());
    assert!(
        midway["output_tokens"] == 6
            && midway["lower_bound"] == true
            && midway["notes"].to_string().contains("lower bound"),
        "{midway}"
    );
    home.in_project("run.jsonl", &capture);
    assert_like(
        &totals(&home, "57ea0000"),
        json!({
            "input_tokens": 40,
            "output_tokens": 400,
            "cache_read_input_tokens": 14_300,
            "lower_bound": null,
            "notes": ["The log gives no times, so a duration of 0 is unknown."],
        }),
    );
    append(&path, capture.replace("_s", "_again").replace("00000000-", "11111111-"));
    assert_eq!(totals(&home, "57ea0000")["output_tokens"], 800, "a second run in the same file");
}

#[test]
fn the_trace_is_in_order_across_agents_with_short_arguments() {
    let home = Home::new();
    let write = calls("w", "Write", json!({"file_path": "/a", "content": "x".repeat(9000)}));
    home.session(&[
        runs("a", "first").ago(50),
        result("a", "").ago(48),
        write.ago(10),
        calls("m", "Many", json!({"all": vec!["word"; 9000]})).ago(20),
    ]);
    home.subagent("a1", &[runs("b", "second").ago(30), failure("b", "no").ago(29)]);
    let mut server = home.server();
    assert_like(
        &server.call("get_agent_trace", json!({"session_id": SESSION}))["result"],
        json!([
            {
                "tool": "Bash",
                "args": {"command": "first"},
                "status": "ok",
                "line": 1,
                "result_line": 2,
                "truncated": null,
            },
            {"agent_id": "a1", "status": "error"},
            {
                "args": {"file_path": "/a", "content": "x".repeat(200)},
                "status": "pending",
                "truncated": true,
            },
            {"args": {"summary": "word"}, "truncated": true},
        ]),
    );
    let filtered = server
        .call("get_agent_trace", json!({"session_id": SESSION, "tool": "Bash", "status": "error"}));
    assert_like(&filtered["result"], json!([{"args": {"command": "second"}}]));
    let metrics = server.call("get_tool_metrics", json!({"session_id": SESSION}))["result"].take();
    assert_eq!(
        (column(&metrics, "tool_name"), column(&metrics, "status")),
        (json!(["Bash", "Bash", "Many", "Write"]), json!(["error", "ok", "pending", "pending"]))
    );
}

#[test]
fn long_lists_come_in_pages_that_lose_nothing() {
    let home = Home::new();
    home.session(
        &(0..1500)
            .flat_map(|n| [runs(&n.to_string(), &format!("job {n}")), result(&n.to_string(), "ok")])
            .collect::<Vec<_>>(),
    );
    let mut server = home.server();
    for tool in ["get_agent_trace", "get_token_breakdown"] {
        let rows = server.all_rows(tool, "result", json!({"session_id": SESSION}));
        assert_eq!(column(&rows, "line"), json!((0..1500).map(|n| 2 * n + 1).collect::<Vec<_>>()));
        assert_eq!(
            server.call(tool, json!({"session_id": SESSION, "limit": 1500}))["result"],
            rows,
            "a limit asks for that many"
        );
    }
}

#[test]
fn the_log_of_compaction_requests_answers_to_its_path() {
    let home = Home::new();
    home.session(&[user("go")]);
    let request = [
        json!({"type": "model_call", "sent": {"model": MODEL}}),
        json!({"type": "model_call", "came": {"requestId": "r", "usage": {"output_tokens": 700}}}),
    ];
    let path = home.in_project(
        &format!("{SESSION}/subagents/model-calls/calls.jsonl.record"),
        jsonl(&request.map(|attachment| record("attachment", json!({"attachment": attachment})))),
    );
    assert_eq!(totals(&home, path.to_str().unwrap())["output_tokens"], 700);
}

#[test]
fn a_call_beside_a_repeated_one_is_traced_with_its_own_arguments() {
    let home = Home::new();
    let glob = json!({"type": "tool_use", "id": "t1", "name": "Glob", "input": {"pattern": "*"}});
    let grep = json!({"type": "tool_use", "id": "t2", "name": "Grep", "input": {"pattern": "x"}});
    let snapshots = [json!([glob]), json!([glob, grep])];
    home.session(&snapshots.map(|blocks| with_ids(assistant(blocks), Some("m"), Some("r"))));
    assert_like(
        &home.server().call("get_agent_trace", json!({"session_id": SESSION}))["result"],
        json!([
            {"tool": "Glob", "line": 1, "args": {"pattern": "*"}},
            {"tool": "Grep", "line": 2, "args": {"pattern": "x"}},
        ]),
    );
}
