//! From tokens to dollars.

use serde_json::Value;
use serde_json::json;

use crate::support::claude::*;
use crate::support::*;

fn priced(model: &str, usage: Value) -> Value {
    answers("a")
        .with(json!({"message": {"model": model}}))
        .using(json!({"input_tokens": 0, "output_tokens": 0}).with(usage))
}

#[test]
fn each_kind_of_token_has_its_rate() {
    let (home, output) = (Home::new(), json!({"output_tokens": 100_000}));
    let mut server = home.server();
    let split = json!({
        "cache_creation_input_tokens": 0,
        "cache_creation": {
            "ephemeral_5m_input_tokens": 10_000,
            "ephemeral_1h_input_tokens": 100_000,
        },
    });
    for (model, usage, dollars) in [
        (MODEL, json!({"input_tokens": 100_000, "cache_read_input_tokens": 10_000}), 0.505),
        (MODEL, json!({"cache_creation_input_tokens": 100_000}), 0.625),
        (MODEL, split, 1.0625),
        ("claude-opus-4-8", json!({"output_tokens": 100_000, "speed": "fast"}), 5.0),
        ("claude-sonnet-4-20250514", json!({"input_tokens": 200_000}), 0.6),
        ("claude-sonnet-4-20250514", json!({"input_tokens": 250_000}), 1.5),
        ("claude-opus-4-1-20250805", output.clone(), 7.5),
        ("claude-opus-4-1@20250805", output.clone(), 7.5),
        ("global.anthropic.claude-sonnet-4-6", output.clone(), 1.5),
        ("us.anthropic.claude-sonnet-4-6", output.clone(), 1.65),
        ("claude-opus-5-6[1m]", output, 2.0),
    ] {
        home.session(&[priced(model, usage)]);
        assert_like(
            &server.call("get_cost_estimate", json!({})),
            json!({"result": dollars, "by_model": [{"model": model}], "notes": null}),
        );
    }
}

#[test]
fn a_price_is_never_guessed_but_can_be_supplied() {
    let home = Home::new();
    let million = json!({"output_tokens": 1_000_000});
    home.session(&[
        priced("claude-opus-4-70", million.clone()),
        priced("us.anthropic.claude-opus-4-7", million),
    ]);
    let reply = home.server().call("get_cost_estimate", json!({}));
    assert_like(&reply, json!({"result": 27.5, "unpriced_models": ["claude-opus-4-70"]}));
    assert!(reply["notes"][0].as_str().unwrap().contains("--prices"));

    let own = json!({
        "models": {
            "claude-opus-4-70": {"input": 1, "output": 2},
            MODEL: {"input": 1, "output": 10},
        },
    });
    home.write("prices.json", own.to_string());
    assert_like(
        &home.server_with(&["--prices", "prices.json"]).call("get_cost_estimate", json!({})),
        json!({"result": 12, "unpriced_models": null}),
    );
    home.write("prices.json", r#"{"models": {"mine": {"input": 1, "outptu": 2}}}"#);
    let error = home.server_with(&["--prices", "prices.json"]).refuses(
        "invalid-argument",
        "get_cost_estimate",
        json!({}),
    );
    assert!(error.contains("outptu in mine"), "{error}");
}

#[test]
fn cost_splits_by_agent_model_and_local_day() {
    let home = Home::new();
    let at = |time: &str, model| {
        priced(model, json!({"output_tokens": 100_000})).with(json!({"timestamp": time}))
    };
    home.session(&[at("2026-03-01T22:30:00.000Z", MODEL), at("2026-03-02T10:00:00+02:00", MODEL)]);
    home.subagent("a1", &[at("2026-03-02T09:00:00.000Z", "claude-haiku-4-5")]);
    assert_like(
        &home.server().call("get_cost_estimate", json!({"session_id": SESSION})),
        json!({
            "result": 5.5,
            "by_model": [
                {"model": MODEL, "estimated_cost": 5},
                {"model": "claude-haiku-4-5", "estimated_cost": 0.5},
            ],
            "by_agent": [
                {"agent_id": "main", "estimated_cost": 5},
                {"agent_id": "a1", "output_tokens": 100_000},
            ],
            "by_day": [
                {"day": "2026-03-02", "estimated_cost": 3},
                {"day": "2026-03-01", "estimated_cost": 2.5},
            ],
        }),
    );
    let two_hours_east = Server::start(home.command().env("TZ", "EET-2").arg("mcp"))
        .call("get_cost_estimate", json!({}));
    assert_like(&two_hours_east["by_day"], json!([{"day": "2026-03-02", "estimated_cost": 5.5}]));
}

#[test]
fn a_response_counts_once_whichever_instances_read_its_copies() {
    let home = Home::new();
    let response = priced(MODEL, json!({}));
    for copy in 1..=20 {
        home.in_project(
            &format!("{copy}.jsonl"),
            jsonl(&[response.clone().using(json!({"output_tokens": copy * 10_000}))]),
        );
    }
    assert_like(&home.server().call("get_cost_estimate", json!({})), json!({"result": 5}));
}

#[test]
fn a_period_selects_responses_by_their_own_time() {
    let home = Home::new();
    let response = |output: u64| priced(MODEL, json!({"output_tokens": output}));
    let old = response(1_000_000).ago(7200);
    home.session(&[old.clone(), response(100_000).ago(60)]);
    home.in_project("copy.jsonl", jsonl(&[old.ago(0)]));
    assert_like(
        &home.server().call("get_cost_estimate", json!({"period_seconds": 3600})),
        json!({"result": 2.5}),
    );
}

#[test]
fn a_run_with_a_capture_and_a_transcript_is_in_each_total_once() {
    let home = Home::new();
    let call = runs("t1", "ls").using(json!({"input_tokens": 0, "output_tokens": 40_000}));
    let lines =
        [user("go"), call, result("t1", "src"), priced(MODEL, json!({"output_tokens": 80_000}))];
    home.session(&lines);
    let mut capture = vec![json!({"type": "system", "subtype": "init", "session_id": SESSION})];
    capture.extend(lines.iter().map(captured));
    let ending = json!({
        "type": "result",
        "subtype": "success",
        "session_id": SESSION,
        "modelUsage": {MODEL: {"inputTokens": 0, "outputTokens": 120_000}},
    });
    let finished_capture = [&capture[..], &[ending]].concat();

    for capture in [capture, finished_capture] {
        home.in_project("run.jsonl", jsonl(&capture));
        let mut server = home.server();
        for scope in [json!({}), json!({"session_id": SESSION})] {
            assert_like(&server.call("get_cost_estimate", scope.clone()), json!({"result": 3}));
            assert_like(&server.call("get_tool_metrics", scope)["result"], json!([{"calls": 1}]));
        }
        assert_like(
            &server.call("get_recent_sessions", json!({}))["result"],
            json!([{"source": "claude", "total_tokens": 120_000, "estimated_cost": 3}]),
        );
    }
}
