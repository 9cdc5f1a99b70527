//! What format 1 holds has to open, whole, in every later release. Never change its fixtures.

use serde_json::{Value, json};

use super::site::{Site, bodies, recent, record, run, write};
use crate::support::{assert_like, column};

#[test]
fn format_1_opens_on_sqlite() {
    let site = Site::sqlite();
    let file = site.database("old.db", include_str!("../../../fixtures/store/format-1.sql"));
    let token = "subwatch_17aafacd3ee3d31d5c033d3faf4b315a43877bcdcc62b7663e52e36bfd20fd73";
    holds_all_of_format_1(&site.with("METRICS_DB_PATH", file), token);
}

#[cfg(feature = "dynamodb")]
#[test]
fn format_1_opens_on_dynamodb() {
    let site = Site::dynamodb("");
    for item in include_str!("../../../fixtures/store/format-1.dynamodb.ndjson").lines() {
        site.ask_dynamodb("PutItem", json!({"Item": item.parse::<Value>().unwrap()}));
    }
    holds_all_of_format_1(
        &site,
        "subwatch_37c2e438c9a4453771125b15121ae68c77453d9653aad497876786dbf4c0d072",
    );
}

/// `guests_token` opens nothing but that fixture.
fn holds_all_of_format_1(site: &Site, guests_token: &str) {
    let mut owner = site.server();
    let mut guest = site.server_with(&["--user", "guest"]);
    assert_eq!(recent(&mut owner, "prompt"), json!(["A guest's run", "Count the crates"]));
    assert_eq!(recent(&mut guest, "prompt"), json!(["A guest's run"]));
    assert_eq!(column(&owner.call("get_tool_metrics", json!({}))["result"], "calls"), json!([2]));
    let id = recent(&mut owner, "session_id")[1].as_str().unwrap()[..8].to_owned();
    let mut ask = |tool| owner.call(tool, json!({"session_id": id}));
    assert_like(
        &ask("get_session_metrics")["prompt_metrics"],
        json!({
            "input_tokens": 150_000, "output_tokens": 20, "total_tokens": 150_020,
            "latency_ms": 99.5,
        }),
    );
    assert_like(
        &ask("get_token_breakdown")["result"],
        json!([{"latency_ms": 80.25, "cache_read_input_tokens": 7, "cache_write_input_tokens": 9}]),
    );
    assert_eq!(
        ask("get_agent_trace")["result"],
        json!([{"tool": "count", "args": {"dock": "é", "n": 2}, "status": "ok"}])
    );
    assert_like(
        &ask("get_context_timeline")["result"],
        json!([{
            "category": "tool_result", "label": "count", "char_count": 12, "token_estimate": 3,
            "turn_n": 0, "status": "ok",
        }]),
    );

    assert_eq!(bodies(&mut owner, json!({})), ["No subject", "Counted again", "Counted"]);
    assert_eq!(bodies(&mut owner, json!({"subject": "dock:1"})), ["Counted again", "Counted"]);
    assert_eq!(bodies(&mut owner, json!({"tags": ["audit"]})), ["Counted"]);
    assert_eq!(bodies(&mut guest, json!({})), ["A guest's note"]);
    let claim = write(&mut owner, json!({"body": "x", "subject": "dock:1", "unless_exists": true}));
    assert_like(
        &claim,
        json!({"created": false, "entry": {"body": "Counted", "tags": ["count", "audit"]}}),
    );
    assert_like(
        &site.printed(&["token", "list", "--json"]).parse::<Value>().unwrap(),
        json!({"users": [{"name": "guest"}]}),
    );
    assert_eq!(
        column(&site.served().get("/api/sessions").token(guests_token).json(), "prompt"),
        json!(["A guest's run"])
    );

    record(&mut owner, run("And it still takes more"));
    assert_eq!(recent(&mut owner, "prompt").as_array().unwrap().len(), 3);
}
