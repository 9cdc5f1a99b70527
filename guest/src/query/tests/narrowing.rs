use serde_json::{Value, json};

use crate::in_memory::{InMemory, NOW};
use crate::prelude::*;
use crate::testing::*;

const DAY: u64 = 86_400;

fn id(number: u32) -> String {
    format!("0000000{number}-0000-4000-8000-000000000000")
}

/// It costs three dollars for each `millions`.
fn session(number: u32, folder: &str, prompt: &str, ago: u64, millions: u64) -> ClaudeLog {
    let log =
        ClaudeLog::session(&id(number)).ago(ago).prompt(prompt).patched(json!({"cwd": folder}));
    (0..millions * 10).fold(log, |log, _| log.answer("Done.").using(100_000, 0))
}

/// It is 2027-01-15 08:00 in UTC.
fn home() -> InMemory {
    let shop = session(1, "/dev/shop", "Add OAuth login", 60, 1);
    let title = json!({"type": "ai-title", "sessionId": id(1), "aiTitle": "Sign-in work"});
    let in_worktree =
        ClaudeLog::subagent("a1").named(&format!("project/{}/subagents/agent-a1.jsonl", id(1)));
    files(&[
        &shop.raw(title),
        &in_worktree.prompt("Help with the login").answer("Done.").using(100_000, 0),
        &session(2, "/dev/shop/web", "Mend the login page", 40 * DAY, 2),
        &session(3, "/dev/shopping", "List the login routes", 9 * 3600, 4),
    ])
}

/// The first digits of the sessions that are listed.
fn listed(context: Value, arguments: Value) -> String {
    let reply = ask_in(context, &home(), "get_recent_sessions", arguments);
    let rows = reply["result"].as_array().unwrap();
    rows.iter().map(|row| &row["session_id"].as_str().unwrap()[7..8]).collect()
}

#[test]
fn the_list_is_narrowed_by_project_time_and_words() {
    assert_eq!(
        crate::time::date_and_time(crate::time::Time::from_seconds(NOW)).unwrap(),
        "2027-01-15 08:00 UTC"
    );
    for (arguments, expected) in [
        (json!({"project": "/dev/shop/"}), "12"),
        (json!({"project": "shop"}), "1"),
        (json!({"since": "7d"}), "13"),
        (json!({"since": "1.5h"}), "1"),
        (json!({"since": "2027-01-15"}), "1"),
        (json!({"until": "2027-01-14"}), "32"),
        (json!({"since": "2027-01-14T23:00:00Z", "until": "2027-01-15T00:00:00+01:00"}), "3"),
        (json!({"query": "LOGIN mend"}), "2"),
        (json!({"query": "sign-in"}), "1"),
        (json!({"query": "00000003"}), "3"),
        (json!({"query": "login", "offset": 1, "limit": 1}), "3"),
    ] {
        assert_eq!(listed(json!({}), arguments.clone()), expected, "{arguments}");
    }
}

#[test]
fn a_date_is_a_day_of_the_callers_time_zone() {
    let in_tokyo = json!({"utc_offsets": [{"since": 0, "seconds": 9 * 3600}]});
    assert_eq!(listed(in_tokyo.clone(), json!({"since": "2027-01-15"})), "13");
    assert_eq!(listed(in_tokyo, json!({"until": "2027-01-15 08:30"})), "32");
}

#[test]
fn a_listed_session_has_its_title_and_how_to_resume_it() {
    let reply = ask(&home(), "get_recent_sessions", json!({"limit": 2}));
    assert_eq!(column(&reply["result"], "title"), json!(["Sign-in work", null]));
    assert_eq!(reply["result"][0]["resume"], format!("cd /dev/shop && claude --resume {}", id(1)));
}

#[test]
fn cost_is_narrowed_and_split_with_subagents_in_their_sessions_project() {
    let cost = |arguments| ask(&home(), "get_cost_estimate", arguments);
    assert_eq!(cost(json!({"project": "/dev/shop"}))["result"], 9.3);
    assert_eq!(cost(json!({"since": "2027-01-14", "until": "2027-01-14"}))["result"], 12);
    assert_eq!(cost(json!({"session_id": id(3), "project": "shop"}))["result"], 0);
    assert_eq!(
        columns(&cost(json!({"by": "project"}))["by_project"], &["project", "cost"]),
        json!([["/dev/shopping", 12], ["/dev/shop/web", 6], ["/dev/shop", 3.3]])
    );
    let by_month = cost(json!({"by": "month"}));
    assert_eq!(
        columns(&by_month["by_month"], &["month", "cost"]),
        json!([["2027-01", 15.3], ["2026-12", 6]])
    );
    assert_eq!(by_month.get("by_day"), None);
}

#[test]
fn the_list_and_the_cost_are_narrowed_to_a_client() {
    let codex =
        CodexLog::thread(&id(2)).header(json!({})).prompt("Go").answer("Done.").using(100_000, 0);
    let home = files(&[&session(1, "/dev/shop", "Go", 60, 1), &codex]);
    for (client, sources, cost) in [
        ("claude", json!(["claude"]), json!(3)),
        ("codex", json!(["codex"]), json!(0.125)),
        ("pi", json!([]), json!(0)),
    ] {
        let sessions = ask(&home, "get_recent_sessions", json!({"client": client}));
        assert_eq!(column(&sessions["result"], "source"), sources);
        assert_eq!(ask(&home, "get_cost_estimate", json!({"client": client}))["result"], cost);
    }
    let refusal = try_ask(&home, "get_cost_estimate", json!({"client": "Claude"})).unwrap_err();
    assert!(refusal.to_string().contains("Pass one of claude, codex, "), "{refusal}");
}

#[test]
fn a_search_is_narrowed_by_the_times_of_lines() {
    let found = |mut arguments: Value| {
        arguments["query"] = "login".into();
        let mut times = column(&ask(&home(), "search_logs", arguments)["matches"], "timestamp");
        times.as_array_mut().unwrap().sort_by_key(Value::to_string);
        times
    };
    assert_eq!(
        found(json!({"project": "shop"})),
        json!(["2027-01-15T07:59:00Z", "2027-01-15T07:59:00Z"])
    );
    assert_eq!(found(json!({"since": "2d", "until": "1h"})), json!(["2027-01-14T23:00:00Z"]));
}

#[test]
fn what_cannot_be_read_is_refused_by_name() {
    for (arguments, name) in [
        (json!({"since": "last tuesday"}), "`since`"),
        (json!({"until": "-3d"}), "`until`"),
        (json!({"until": "2027-02-30"}), "`until`"),
        (json!({"since": "1d", "until": "2d"}), "`since`"),
        (json!({"project": "."}), "`project`"),
        (json!({"project": "shop/web"}), "`project`"),
    ] {
        for tool in ["get_recent_sessions", "get_cost_estimate"] {
            let error = try_ask(&home(), tool, arguments.clone()).unwrap_err();
            assert!(matches!(&error, Error::InvalidArgument(cause) if cause.contains(name)));
        }
    }
}

#[test]
fn subwatchs_own_calls_and_replies_are_no_matches() {
    let claude = ClaudeLog::main()
        .call("a", "mcp__plugin_subwatch_subwatch__get_problems", json!({}))
        .result("a", "quokka")
        .ran("cd app && subwatch search quokka | head", "quokka")
        .ran("subwatch now; cat zoo.txt", "quokka")
        .call("b", "mcp__zoo__search_logs", json!({"query": "quokka"}));
    assert_eq!(
        claude.matches("quokka"),
        json!([["main", 6, "tool_result"], ["main", 7, "tool_call"]])
    );
    let source = "text(await tools.mcp__subwatch__search_logs({query: 'quokka'}))";
    let codex = CodexLog::main().script("a", source).printed("a", &["quokka".into()]);
    assert_eq!(codex.matches("quokka"), json!([]));
}
