//! Premiums, Codex's usage records, and what a client's own count holds beyond its lines.

use serde_json::{Value, json};

use crate::in_memory::InMemory;
use crate::testing::{
    CLAUDE_MODEL, ClaudeLog, CodexLog, OTHER_SESSION, Replies, SESSION, ask, column, columns,
    files, has_note,
};

fn total_dollars(files: &InMemory, arguments: Value) -> Value {
    ask(files, "get_cost_estimate", arguments)["result"].take()
}

fn responses(log: &impl Replies, fields: &[&str]) -> Value {
    columns(&log.reply("get_token_breakdown")["result"], fields)
}

/// A tenth of a million tokens in, and a hundredth out.
fn claude_response(model: &str, usage: Value) -> ClaudeLog {
    let log = ClaudeLog::main().answer("Done.").by_model(model).using(100_000, 10_000);
    log.patched(json!({"message": {"usage": usage}}))
}

#[test]
fn claudes_premiums_multiply_the_list_price() {
    let cached = json!({
        "cache_read_input_tokens": 100_000,
        "cache_creation": {"ephemeral_5m_input_tokens": 10_000, "ephemeral_1h_input_tokens": 1000},
    });
    for (model, usage, dollars) in [
        ("claude-sonnet-5-6", json!({}), 0.3),
        ("claude-sonnet-5-6", cached, 0.339),
        ("claude-opus-5-6", json!({"speed": "standard", "inference_geo": "global"}), 0.6),
        ("claude-opus-5-6", json!({"speed": "fast"}), 1.2),
        ("claude-sonnet-5", json!({"inference_geo": "us"}), 0.33),
        ("claude-opus-5-6", json!({"speed": "fast", "inference_geo": "us"}), 1.32),
    ] {
        assert_eq!(claude_response(model, usage.clone()).dollars(), dollars, "{model} {usage}");
    }
}

#[test]
fn a_premium_that_is_not_known_makes_the_cost_a_lower_bound() {
    let log = claude_response("claude-haiku-4-5", json!({"speed": "fast"}));
    let reply = log.reply("get_cost_estimate");
    assert_eq!(json!([reply["result"], reply["lower_bound"]]), json!([0.15, true]));
    assert!(has_note(&reply, "premium"));
}

fn on_tier(log: CodexLog, tier: Value) -> CodexLog {
    let settings = json!({"service_tier": tier});
    log.event(json!({"type": "thread_settings_applied", "thread_settings": settings}))
}

#[test]
fn the_fast_tier_holds_until_the_next_settings() {
    let tiers = [json!("priority"), json!("default"), json!("fast"), Value::Null];
    let log = CodexLog::main().using(80_000, 0);
    let log = tiers.into_iter().fold(log, |log, tier| on_tier(log, tier).using(80_000, 0));
    let log = on_tier(log, "priority".into()).using(80_000, 0).prompt("More.").using(80_000, 0);
    let costs = column(&log.reply("get_token_breakdown")["result"], "estimated_cost");
    assert_eq!(costs, json!([0.1, 0.2, 0.1, 0.2, 0.1, 0.2, 0.2]));
}

#[test]
fn the_fast_tiers_premium_differs_by_model_and_covers_cache_reads() {
    for (model, standard, fast) in
        [("gpt-6.2-sol", 0.105, 0.21), ("gpt-5.5", 0.275, 0.6875), ("gpt-6-sol", 0.11, 0.22)]
    {
        let response = |log: CodexLog| {
            let log = log.usage_record("r", 100_000, 0);
            log.with(json!({"model": model, "usage": {"cached_input_tokens": 50_000}}))
        };
        assert_eq!(response(CodexLog::main()).dollars(), standard, "{model}");
        assert_eq!(response(on_tier(CodexLog::main(), "priority".into())).dollars(), fast);
        let on_its_line = response(CodexLog::main()).with(json!({"service_tier": "priority"}));
        assert_eq!(on_its_line.dollars(), fast, "{model}");
    }
}

#[test]
fn a_response_with_a_record_and_a_count_is_counted_once_in_either_order() {
    let record_first = |log: CodexLog, id: &str| log.usage_record(id, 100, 10).using(100, 10);
    let count_first = |log: CodexLog, id: &str| log.using(100, 10).usage_record(id, 100, 10);
    assert_eq!(CodexLog::main().times(3, record_first).tokens(), json!([300, 30]));
    assert_eq!(CodexLog::main().times(3, count_first).tokens(), json!([300, 30]));
    let before_an_upgrade = CodexLog::main().using(70, 7);
    assert_eq!(before_an_upgrade.times(2, record_first).tokens(), json!([270, 27]));
    assert_eq!(CodexLog::main().usage_record("r", 100, 10).again().tokens(), json!([100, 10]));
}

#[test]
fn a_response_is_timed_by_its_record_and_not_by_the_count_after_its_tool() {
    let log = CodexLog::main().prompt("Go.").ago(58).shell("a", "make").usage_record("r", 100, 10);
    let log = log.ago(20).result("a", "Built.").using(100, 10);
    let log = log.ago(17).text("Done.").usage_record("s", 120, 5).using(120, 5);
    assert_eq!(responses(&log, &["latency_ms"]), json!([[2000], [3000]]));
}

#[test]
fn a_compaction_by_the_server_counts_once_by_its_record() {
    let repeated = json!({"response_id": "c", "usage": {"input_tokens": 900, "output_tokens": 90}});
    let line = json!({"compaction_response_id": "c", "latest_token_usage_record": repeated});
    let log = CodexLog::main().usage_record("r", 100, 10).using(100, 10).usage_record("c", 900, 90);
    let log = log.line("compacted", line).usage_record("s", 50, 5).using(50, 5);
    let rows = responses(&log, &["input_tokens", "kind"]);
    assert_eq!(rows, json!([[100, null], [900, "compaction"], [50, null]]));
}

fn count(model: &str, input: u64, output: u64, searches: u64) -> Value {
    json!({model: {"inputTokens": input, "outputTokens": output, "webSearchRequests": searches}})
}

/// Its one line holds 1,000 tokens in and 100 out, which cost $0.0045.
fn one_run(log: ClaudeLog) -> ClaudeLog {
    log.prompt("Look it up.").answer("Found.").using(1000, 100)
}

fn remainders(log: &impl Replies) -> Value {
    let rows = responses(log, &["kind", "model", "input_tokens", "output_tokens"]);
    let rows = rows.as_array().unwrap().iter().filter(|row| row[0] == "remainder");
    rows.map(|row| Value::from(&row.as_array().unwrap()[1..])).collect()
}

#[test]
fn what_the_last_count_holds_beyond_the_lines_is_charged_with_its_search_fees() {
    let log = one_run(ClaudeLog::main()).cost_state(count(CLAUDE_MODEL, 5000, 100, 1));
    let log = log.cost_state(count(CLAUDE_MODEL, 11_000, 300, 2));
    assert_eq!(remainders(&log), json!([[CLAUDE_MODEL, 10_000, 200]]));
    assert_eq!(log.dollars(), 0.0575);
    assert_eq!(total_dollars(&log.files(), json!({})), 0.0575);
    let list = ask(&log.files(), "get_recent_sessions", json!({}));
    assert_eq!(column(&list["result"], "estimated_cost"), json!([0.0575]));
}

#[test]
fn a_count_covers_the_subagents_and_its_remainder_is_none_of_theirs() {
    let main = one_run(ClaudeLog::main()).cost_state(count(CLAUDE_MODEL, 2500, 200, 0));
    let files = files(&[&main, &one_run(ClaudeLog::subagent("a1"))]);
    assert_eq!(remainders(&files), json!([[CLAUDE_MODEL, 500, 0]]));
    assert_eq!(total_dollars(&files, json!({})), 0.0105);
    assert_eq!(total_dollars(&files, json!({"session_id": "a1"})), 0.0045);
}

#[test]
fn a_count_that_holds_no_more_than_the_lines_adds_and_takes_nothing() {
    for (input, output) in [(1000, 100), (400, 40), (0, 0)] {
        let log = one_run(ClaudeLog::main()).cost_state(count(CLAUDE_MODEL, input, output, 0));
        assert_eq!((remainders(&log), log.tokens()), (json!([]), json!([1000, 100])));
    }
}

#[test]
fn a_resumed_session_keeps_its_remainder_before_and_after_its_next_count() {
    let first = one_run(ClaudeLog::main()).cost_state(count(CLAUDE_MODEL, 1500, 100, 0));
    let resumed = one_run(first.ago(30));
    assert_eq!(resumed.tokens(), json!([2500, 200]));
    assert_eq!(resumed.cost_state(count(CLAUDE_MODEL, 2500, 200, 0)).tokens(), json!([2500, 200]));
}

#[test]
fn a_subagent_of_a_later_run_does_not_eat_the_remainder_of_an_earlier_one() {
    let first = one_run(ClaudeLog::main().ago(900)).cost_state(count(CLAUDE_MODEL, 1500, 100, 0));
    let files = files(&[&one_run(first.ago(60)), &one_run(ClaudeLog::subagent("a1"))]);
    assert_eq!(files.tokens(), json!([3500, 300]));
}

#[test]
fn a_count_under_another_name_of_the_model_does_not_double_the_lines() {
    for name in [
        "claude-sonnet-4-5[1m]",
        "claude-sonnet-4-5-20250929",
        "us.anthropic.claude-sonnet-4-5-20250929-v1:0",
        "house-alias",
    ] {
        let log = one_run(ClaudeLog::main()).cost_state(count(name, 1500, 100, 0));
        assert_eq!(log.tokens(), json!([1500, 100]), "{name}");
    }
}

#[test]
fn a_model_that_only_the_count_names_is_charged_at_its_own_price() {
    let mut by_model = count(CLAUDE_MODEL, 1000, 100, 0);
    by_model["claude-haiku-4-5"] = json!({"inputTokens": 500, "outputTokens": 100});
    let log = one_run(ClaudeLog::main()).cost_state(by_model);
    assert_eq!(
        (remainders(&log), log.dollars()),
        (json!([["claude-haiku-4-5", 500, 100]]), 0.0055)
    );
}

#[test]
fn a_fork_gets_no_remainder_with_or_without_its_origin() {
    let origin = ClaudeLog::session(OTHER_SESSION);
    let origin = one_run(origin).in_response("m").cost_state(count(CLAUDE_MODEL, 1500, 100, 0));
    let mark = json!({"forkedFrom": {"sessionId": OTHER_SESSION}});
    let fork = one_run(one_run(ClaudeLog::main()).in_response("m").patched(mark));
    let fork = fork.cost_state(count(CLAUDE_MODEL, 2500, 200, 0));
    assert_eq!(fork.tokens(), json!([1000, 100]));
    assert_eq!(files(&[&origin, &fork]).tokens(), json!([1000, 100]));
    assert_eq!(total_dollars(&files(&[&origin, &fork]), json!({})), 0.0105);
}

#[test]
fn a_period_takes_a_remainder_by_the_sessions_last_response_and_no_old_lines_with_it() {
    let old = one_run(ClaudeLog::main().ago(9000));
    let main = one_run(old.ago(100)).cost_state(count(CLAUDE_MODEL, 4000, 300, 0));
    let files = files(&[&main, &one_run(ClaudeLog::subagent("a1").ago(9000))]);
    for (seconds, dollars) in [(50, 0.0), (200, 0.0075), (10_000, 0.0165)] {
        for session in [None, Some(SESSION)] {
            let arguments = json!({"period_seconds": seconds, "session_id": session});
            assert_eq!(total_dollars(&files, arguments).as_f64(), Some(dollars), "{seconds}");
        }
    }
}

/// Ends a turn of a capture, whose session has used `so_far` and whose turn `new` input tokens.
fn result(log: ClaudeLog, so_far: u64, new: u64) -> ClaudeLog {
    let latest = count(CLAUDE_MODEL, new, new / 10, 0);
    log.totals(so_far, so_far / 10).patched(json!({"model_usage_since_last_result": latest}))
}

#[test]
fn a_resumed_capture_counts_only_what_is_new_in_each_of_its_results() {
    let log = result(ClaudeLog::capture().text("One.").using(1000, 1), 9000, 1000);
    assert_eq!(log.tokens(), json!([1000, 100]));
    let log = result(log.text("Two.").using(300, 1), 9500, 500);
    assert_eq!(log.tokens(), json!([1500, 150]));
    assert_eq!(result(log, 9500, 0).tokens(), json!([1500, 150]));
}

#[test]
fn the_captures_of_two_runs_add_up_to_their_session() {
    let run = |name, so_far, new| {
        result(
            ClaudeLog::capture().named(name).prompt("Go.").text("Hm.").using(new, 1),
            so_far,
            new,
        )
    };
    let files = files(&[&run("one.jsonl", 1000, 1000), &run("two.jsonl", 3000, 2000)]);
    assert_eq!(files.tokens(), json!([3000, 300]));
    assert_eq!(total_dollars(&files, json!({})), 0.0135);
}

#[test]
fn a_captures_result_brings_its_search_fees() {
    let log = one_run(ClaudeLog::capture()).totals(1000, 100);
    let log = log.patched(json!({"modelUsage": count(CLAUDE_MODEL, 1000, 100, 3)}));
    assert_eq!(log.dollars(), 0.0345);
}
