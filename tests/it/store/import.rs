//! `subwatch import`.

use std::fs;

use serde_json::json;

use super::site::{Site, recent, record, run};
use crate::support::{assert_like, column};

pub const INSPECTOR: &str = include_str!("../../../fixtures/store/inspector.sql");

const REFUNDS: &str = "aaaaaaaa-1111-4111-8111-111111111111";

on_each_backend!(sessions_keep_their_ids_and_times_and_are_added_once, an_older_layout_imports_too);

fn sessions_keep_their_ids_and_times_and_are_added_once(site: &Site) {
    let source = site.database("metrics.db", INSPECTOR);
    let bytes = fs::read(&source).unwrap();
    let mut server = site.server();
    let own = record(&mut server, run("Newer"));
    assert_eq!(site.printed(&["import", "metrics.db"]), "Imported 3 sessions.\n");
    assert_eq!(
        site.printed(&["import", &source]),
        "Imported 0 sessions; the store already had 3.\n"
    );
    assert!(fs::read(&source).unwrap() == bytes);

    let paged = server.all_rows("get_recent_sessions", "result", json!({"limit": 1}));
    assert_eq!(
        column(&paged, "session_id"),
        json!([own, "open", "aaaaaaaa-2222-4222-8222-222222222222", REFUNDS])
    );
    assert_eq!(paged[3]["timestamp"].as_f64(), Some(1_750_000_000.123_456_7));
    let mut ask = |tool| server.call(tool, json!({"session_id": REFUNDS}))["result"].take();
    assert_like(
        &ask("get_token_breakdown"),
        json!([
            {"input_tokens": 1000, "latency_ms": 310.5},
            {"input_tokens": 2000, "cache_read_input_tokens": 500},
        ]),
    );
    assert_eq!(
        column(&ask("get_agent_trace"), "args"),
        json!([{"city": "Zürich"}, "{\"rate\": NaN}"])
    );
    assert_like(
        &ask("get_context_timeline"),
        json!([{"turn_n": null}, {"status": "error", "cumulative_tokens": 130}]),
    );
    let metrics = server.call("get_session_metrics", json!({"session_id": "open"}));
    assert_eq!(metrics["prompt_metrics"]["prompt"], "");
    server.refuses("invalid-argument", "get_session_metrics", json!({"session_id": "aaaaaaaa"}));
    assert_like(
        &server.call("get_cost_estimate", json!({"period_seconds": 3600}))["result"],
        json!(0.0155),
    );
}

fn an_older_layout_imports_too(site: &Site) {
    let older = "DROP TABLE context_blocks; \
                 ALTER TABLE turns DROP COLUMN cache_read_input_tokens; \
                 ALTER TABLE turns DROP COLUMN cache_write_input_tokens; \
                 ALTER TABLE sessions DROP COLUMN owner;";
    site.printed(&[
        "import",
        &site.database("metrics.db", &format!("{INSPECTOR}{older}")),
        "--user",
        "guest",
    ]);
    let mut server = site.server_with(&["--user", "guest"]);
    assert_eq!(recent(&mut server, "total_tokens"), json!([0, 11, 3300]));
    let turns = server.call("get_token_breakdown", json!({"session_id": REFUNDS}));
    assert_eq!(column(&turns["result"], "cache_read_input_tokens"), json!([0, 0]));
}

#[test]
fn another_file_is_refused_and_no_store_is_made() {
    let site = Site::sqlite();
    site.home.write("notes.txt", "Not a database at all.");
    site.database("other.db", "CREATE TABLE sessions (id)");
    site.printed(&["journal", "write", "acme", "x", "--db", "own.db"]);
    site.fails(&["import", "missing.db"], "not-found", "missing.db does not exist");
    site.fails(&["import", "."], "invalid-argument", "not a file");
    site.fails(&["import", "notes.txt"], "invalid-argument", "not a database");
    site.fails(&["import", "other.db"], "invalid-argument", "lacks the inspector's tables");
    site.fails(&["import", "own.db"], "invalid-argument", "--db");
    assert!(!site.file().exists() && !site.home.path.join("missing.db").exists());
}
