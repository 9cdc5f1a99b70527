//! Recorded sessions in the inspector's tools.

use serde_json::{Value, json};

use super::site::{Site, large_run, recent, record, run};
use crate::support::claude::{MODEL, Record, SESSION, answers, runs, user};
use crate::support::{assert_like, column, jsonl};

on_each_backend!(
    every_report_shows_a_recorded_session,
    lists_and_totals_join_transcripts_and_recorded_sessions,
    the_list_pages,
    a_prefix_finds_a_session_unless_a_transcript_shares_it,
    a_bad_field_is_named_and_nothing_is_stored,
    values_come_back_as_they_were_given,
    a_session_of_3_mb_comes_back_whole,
    totals_hold_long_turns_and_thousands_of_tools,
    the_command_records_standard_input,
);

fn every_report_shows_a_recorded_session(site: &Site) {
    let id = record(&mut site.server(), run("Chart the orders"));
    let mut server = site.server();
    let mut ask = |tool| server.call(tool, json!({"session_id": id}));
    assert_like(
        &ask("get_session_metrics"),
        json!({
            "session": {"session_id": id, "model": MODEL, "source": "recorded"},
            "prompt_metrics": {
                "prompt": "Chart the orders", "input_tokens": 2000, "output_tokens": 200,
                "cache_read_input_tokens": 1000, "total_tokens": 2200, "latency_ms": 1500.5,
                "tool_call_count": 3, "estimated_cost": 0.0155,
            },
        }),
    );
    assert_like(
        &ask("get_token_breakdown")["result"],
        json!([
            {"turn_n": 0, "latency_ms": 412.25, "cache_read_input_tokens": 0},
            {"turn_n": 1, "input_tokens": 1200},
        ]),
    );
    assert_eq!(ask("get_agent_trace")["result"], run("")["loop_result"]["trace"]);
    assert_eq!(
        column(&ask("get_tool_metrics")["result"], "status"),
        json!(["ok", "ok", "timeout"])
    );
    assert_like(&ask("get_cost_estimate")["result"], json!(0.0155));
    assert_like(
        &ask("get_context_timeline")["result"],
        json!([
            {"label": "Rules", "turn_n": null},
            {"turn_n": 1, "status": "ok", "cumulative_tokens": 510},
        ]),
    );
}

fn lists_and_totals_join_transcripts_and_recorded_sessions(site: &Site) {
    let records = [user("From a log"), runs("t1", "ls"), answers("Done")];
    site.home.session(&records.map(|record| record.ago(7200)));
    let mut server = site.server();
    let logged = server.call("get_cost_estimate", json!({}))["result"].as_f64().unwrap();
    assert!(logged > 0.0);
    record(&mut server, run("Recorded"));
    assert_eq!(recent(&mut server, "source"), json!(["recorded", "claude"]));
    assert_like(&server.call("get_cost_estimate", json!({}))["result"], json!(logged + 0.0155));
    assert_like(
        &server.call("get_cost_estimate", json!({"period_seconds": 3600}))["result"],
        json!(0.0155),
    );
    let tools = server.call("get_tool_metrics", json!({}));
    assert_eq!(column(&tools["result"], "tool_name"), json!(["Bash", "chart", "query", "query"]));
    server.refuses("invalid-argument", "get_cost_estimate", json!({"period_seconds": -5}));
}

fn the_list_pages(site: &Site) {
    let mut server = site.server();
    let mut ids: Vec<_> = (0..12).map(|n| record(&mut server, run(&format!("run {n}")))).collect();
    ids.reverse();
    let first = server.call("get_recent_sessions", json!({}));
    assert_eq!(
        (column(&first["result"], "session_id"), &first["next_offset"]),
        (json!(ids[..10]), &json!(10))
    );
    assert_eq!(
        column(
            &server.all_rows("get_recent_sessions", "result", json!({"limit": 4})),
            "session_id"
        ),
        json!(ids)
    );
}

fn a_prefix_finds_a_session_unless_a_transcript_shares_it(site: &Site) {
    let mut server = site.server();
    let id = record(&mut server, run("Recorded"));
    let by = |name: &str| json!({"session_id": name});
    assert_eq!(server.call("get_session_metrics", by(&id[..8]))["session"]["session_id"], id);
    server.refuses("not-found", "get_session_metrics", by(&id[..7]));
    server.refuses("not-found", "get_session_metrics", by(&format!("{}%", &id[..8])));
    server.refuses("not-found", "get_session_metrics", by(&id.repeat(40)));

    let twin = format!("{}-ffff-1333-8444-555555555555", &id[..8]);
    site.home.in_project(
        &format!("{twin}.jsonl"),
        jsonl(&[user("From a log"), answers("Hi")]).replace(SESSION, &twin),
    );
    let error = server.refuses("invalid-argument", "get_agent_trace", by(&id[..8]));
    assert!(error.contains(&id) && error.contains(&twin), "{error}");
    assert_eq!(server.call("get_session_metrics", by(&id[..15]))["session"]["source"], "recorded");
    assert_eq!(server.call("get_session_metrics", by(&twin[..15]))["session"]["source"], "claude");
}

fn a_bad_field_is_named_and_nothing_is_stored(site: &Site) {
    let mut server = site.server();
    let deep = (0..101).fold(json!(1), |inner, _| json!([inner]));
    for (pointer, value, kind, named) in [
        (
            "/loop_result/turns/1/input_tokens",
            json!("many"),
            "invalid-argument",
            "loop_result.turns[1].input_tokens",
        ),
        (
            "/loop_result/turns/1/latency_ms",
            json!(-1),
            "invalid-argument",
            "loop_result.turns[1].latency_ms",
        ),
        (
            "/loop_result/latency_ms",
            "1e999".parse().unwrap(),
            "invalid-argument",
            "loop_result.latency_ms",
        ),
        ("/loop_result/total_tokens", json!(-3), "invalid-argument", "loop_result.total_tokens"),
        (
            "/loop_result/trace/2",
            json!({"tool": "t", "args": {}}),
            "invalid-argument",
            "loop_result.trace[2].status",
        ),
        (
            "/loop_result/context_blocks/0/label",
            json!(7),
            "invalid-argument",
            "loop_result.context_blocks[0].label",
        ),
        ("/loop_result/trace/0/args", deep, "too-large", "loop_result.trace[0].args"),
        ("/model_id", Value::Null, "invalid-argument", "model_id is missing"),
        ("/prompt", json!("x".repeat(4 << 20)), "too-large", "4 MiB"),
    ] {
        let mut bad = run("Bad");
        *bad.pointer_mut(pointer).unwrap() = value;
        let error = server.refuses(kind, "record_session", bad);
        assert!(error.contains(named), "{pointer}: {error}");
    }
    assert!(
        server
            .refuses("invalid-argument", "record_session", run("").with(json!({"cost": 1})))
            .contains("cost")
    );
    assert_eq!(recent(&mut server, "session_id"), json!([]));
}

fn values_come_back_as_they_were_given(site: &Site) {
    let args = r#"{"z":123456789012345678901234567890,"a":[1.50,null],"raw_json":"\u0000'"}"#;
    let args: Value = args.parse().unwrap();
    let trace = json!([
        {"tool": "t", "args": args, "status": "", "took": 3},
        {"tool": "t", "args": "text", "status": "ok"},
    ]);
    let latency = 1234.5678901234567;
    let more = json!({
        "trace": trace, "latency_ms": latency, "total_tokens": u64::MAX, "input_tokens": 2000.0,
        "context_blocks": null, "answer": "ignored",
    });
    let mut server = site.server();
    let odd_run = run("'; DROP TABLE journal; --").with(json!({"loop_result": more}));
    let session = json!({"session_id": record(&mut server, odd_run)});
    let metrics = server.call("get_session_metrics", session.clone())["prompt_metrics"].take();
    assert_eq!(
        (metrics["latency_ms"].as_f64(), metrics["total_tokens"].as_u64()),
        (Some(latency), Some(u64::MAX))
    );
    assert_eq!(metrics["prompt"], "'; DROP TABLE journal; --");
    let trace = server.call("get_agent_trace", session.clone());
    assert_eq!(column(&trace["result"], "args").to_string(), json!([args, "text"]).to_string());
    assert_eq!(server.call("get_context_timeline", session)["result"], json!([]));
}

pub fn a_session_of_3_mb_comes_back_whole(site: &Site) {
    let mut server = site.server();
    let large = large_run();
    let id = record(&mut server, large.clone());
    let trace = server.call("get_agent_trace", json!({"session_id": id, "limit": 10_000}));
    assert!(trace["result"] == large["loop_result"]["trace"]);
    assert_eq!(recent(&mut server, "session_id"), json!([id]));
}

fn totals_hold_long_turns_and_thousands_of_tools(site: &Site) {
    let prices = json!({"models": {"tiered": {"input": 1.0, "output": 1.0,
        "long_context": {"above": 200_000, "input": 2.0, "output": 2.0}}}});
    let prices = site.home.write("prices.json", prices.to_string());
    let mut server = site.server_with(&["--prices", prices.to_str().unwrap()]);
    let turns = [300_000, 1000]
        .map(|tokens| json!({"input_tokens": tokens, "output_tokens": 0, "latency_ms": 1}));
    let trace: Value = (0..5000)
        .map(|n| json!({"tool": format!("{n:0100}"), "args": {}, "status": "ok"}))
        .collect();
    let wide = json!({"turns": turns, "trace": trace, "input_tokens": 301_000, "output_tokens": 0});
    let id =
        record(&mut server, run("Wide").with(json!({"model_id": "tiered", "loop_result": wide})));
    for arguments in [json!({}), json!({"session_id": id})] {
        assert_like(&server.call("get_cost_estimate", arguments)["result"], json!(0.601));
    }
    assert_eq!(
        server.call("get_tool_metrics", json!({"limit": 9999}))["result"].as_array().unwrap().len(),
        5000
    );
}

fn the_command_records_standard_input(site: &Site) {
    // A byte order mark, as PowerShell writes, and half of an emoji, as JavaScript cuts one.
    let input = format!("\u{FEFF}{:#}", run("From a pipe?")).replace('?', r"\ud83d");
    let id = String::from_utf8(site.run(&["record"], &input).stdout).unwrap();
    let shown = site.printed(&["metrics", id.trim_end()]);
    assert!(shown.contains("From a pipe\u{FFFD}") && shown.contains("$0.0155"), "{shown}");
    site.fails(&["record"], "invalid-argument", "record --help");
}
