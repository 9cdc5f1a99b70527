//! Queries on several cores, and asking them again.

use serde_json::{Value, json};

use crate::in_memory::{InMemory, NOW, call_in_shards};
use crate::prelude::*;
use crate::query::{Caches, QueryContext, scan};
use crate::shard::Shard;
use crate::testing::*;

fn id(number: u64) -> String {
    format!("{number:08}-0000-4000-8000-000000000000")
}

fn session(number: u64) -> ClaudeLog {
    let log = ClaudeLog::session(&id(number)).ago(100 * number).prompt("Feed the quokka");
    let log = log.patched(json!({"cwd": format!("/dev/project-{}", number % 3)}));
    log.ran("make", "ok").failed("make test", "no quokka").answer("Done.").using(number, 7)
}

fn origin() -> CodexLog {
    CodexLog::thread(&id(50)).header(json!({})).prompt("Go").answer("A quokka.").using(1000, 10)
}

fn fork() -> CodexLog {
    let fork = CodexLog::thread(&id(51)).header(json!({"forked_from_id": id(50)}));
    fork.history_of(&origin()).prompt("More").answer("Two.").using(500, 5)
}

/// It has a subagent, a copy of a log, a capture that yields, a fork and a damaged line.
fn home() -> InMemory {
    let main = ClaudeLog::main().prompt("Go").launch("c1", "Help", "Job").launched("c1", "a1");
    let subagent = ClaudeLog::subagent("a1").prompt("Job").shell("c2", "ls quokka").raw("{oops");
    let copy = session(1).named("backup/copy.jsonl");
    let capture = ClaudeLog::capture().answer("Done.").using(9, 9);
    let home = files(&[&main, &subagent, &copy, &capture, &origin(), &fork()]);
    (1..20).map(session).fold(home, |home, it| home.with(&it.log.name, it.log.text()))
}

fn new_caches(count: usize) -> Vec<Caches> {
    (0..count).map(|_| Caches::default()).collect()
}

fn in_shards(files: &Strained, caches: &mut [Caches], tool: &str, arguments: &Value) -> Value {
    call_in_shards(files, caches, tool, &arguments.to_string()).unwrap().parse().unwrap()
}

#[test]
fn the_reply_does_not_depend_on_the_number_of_shards() {
    let home = Strained::new(home());
    for (tool, arguments, rows) in [
        ("get_cost_estimate", json!({}), "by_model"),
        ("get_cost_estimate", json!({"by": "project", "since": "20m"}), "by_project"),
        ("get_cost_estimate", json!({"project": "project-1"}), "by_day"),
        ("get_tool_metrics", json!({}), "result"),
        ("get_recent_sessions", json!({"limit": 5}), "result"),
        ("get_recent_sessions", json!({"offset": 2, "project": "project-2"}), "result"),
        ("search_logs", json!({"query": "quokka", "limit": 100}), "matches"),
        ("search_logs", json!({"query": "no quo+kka", "regex": true, "offset": 3}), "matches"),
    ] {
        let whole = home.ask(&mut Caches::default(), tool, &arguments);
        assert_ne!(whole[rows], json!([]), "{tool} {arguments}");
        for count in [1, 2, 3, 8] {
            let merged = in_shards(&home, &mut new_caches(count), tool, &arguments);
            assert_eq!(merged, whole, "{tool} {arguments} in {count} shards");
        }
    }
}

#[test]
fn a_tail_in_shards_has_the_same_lines_and_finds_the_same_damage() {
    let mut random = fastrand::Rng::with_seed(16);
    for round in 0..60 {
        let mut log = ClaudeLog::main().prompt("Go");
        for _ in 0..random.usize(..60) {
            log = match random.u8(..40) {
                0 => log.raw("{oops"),
                1..4 => log.raw(""),
                4..8 => log.text(&"long ".repeat(random.usize(..700))),
                _ if round % 4 == 0 => log.prompt("Nothing is said near the end"),
                _ => log.text(&"x".repeat(random.usize(1..40))),
            };
        }
        let home = Strained::new(files(&[&log]));
        for skip_malformed in [false, true] {
            let arguments = json!({"path": SESSION, "count": 2, "skip_malformed": skip_malformed});
            let arguments = arguments.to_string();
            let whole = home.files.call_tool(&mut Caches::default(), "get_last_status", &arguments);
            let merged = call_in_shards(&home, &mut new_caches(3), "get_last_status", &arguments);
            assert_eq!(merged, whole, "round {round}");
        }
    }
}

#[test]
fn asking_again_reads_only_the_logs_that_have_changed() {
    for (tool, arguments) in [
        ("get_cost_estimate", json!({})),
        ("get_cost_estimate", json!({"by": "project"})),
        ("get_tool_metrics", json!({})),
    ] {
        let mut home = Strained::new(home());
        let mut caches = new_caches(2);
        let first = in_shards(&home, &mut caches, tool, &arguments);
        assert!(has_note(&first, "1 damaged line"), "{first}");
        home.bytes_read();
        assert_eq!(in_shards(&home, &mut caches, tool, &arguments), first);
        assert_eq!(home.bytes_read(), 0, "{tool} {arguments}");

        let grown = session(2).ran("ls", "a").answer("More.").using(1_000_000, 0).log;
        home.files = home.files.with(&grown.name, grown.text());
        let after_growth = in_shards(&home, &mut caches, tool, &arguments);
        assert!(home.bytes_read() <= 2 * grown.text().len());
        assert_ne!(after_growth, first);
        assert_eq!(after_growth, home.ask(&mut Caches::default(), tool, &arguments));
    }
}

#[test]
fn a_kept_summary_follows_the_log_that_a_fork_was_copied_from() {
    let mut caches = Caches::default();
    let mut input_tokens = |logs: &[&dyn AsRef<LogText>]| {
        let reply = Strained::new(files(logs)).ask(&mut caches, "get_cost_estimate", &json!({}));
        (reply["by_model"][0]["input_tokens"].clone(), has_note(&reply, "parent log is missing"))
    };
    assert_eq!(input_tokens(&[&origin(), &fork()]), (json!(1500), false));
    assert_eq!(input_tokens(&[&fork()]), (json!(1500), true));
    assert_eq!(input_tokens(&[&fork()]), (json!(1500), true));
    assert_eq!(input_tokens(&[&origin(), &fork()]), (json!(1500), false));
}

#[test]
fn a_search_that_is_stopped_returns_what_it_has_and_says_how_far_it_got() {
    let logs: Vec<_> = (1..=5).map(session).collect();
    let mut home = Strained::new(files(&logs.iter().map(|it| it as _).collect::<Vec<_>>()));
    for (hours, log) in (1..).zip(&logs) {
        home = home.dated(&log.log.name, hours * 3600, hours * 3600);
    }
    home.allow_reads(Some(2));
    let reply = in_shards(&home, &mut new_caches(1), "search_logs", &json!({"query": "Feed"}));
    assert_eq!(column(&reply["matches"], "session_id"), json!([id(1), id(2)]));
    let note = "The search ran out of time after 2 of 5 logs. It covers all that was written after \
                2027-01-15 05:01 UTC. Narrow it with `project`, `since` or `session_id`.";
    assert_eq!(reply["notes"], json!([note]));
}

#[test]
fn the_merge_searches_what_a_stopped_shard_has_left() {
    let home = Strained::new(home());
    let arguments = json!({"query": "quokka", "limit": 100}).to_string();
    let whole = home.files.call_tool(&mut Caches::default(), "search_logs", &arguments).unwrap();
    for reads in 0..30 {
        home.allow_reads(Some(reads));
        let shard = in_context(&home, |context| {
            scan::read_shard_of_tool(context, "search_logs", &arguments, Shard::WHOLE)
        });
        home.allow_reads(None);
        let merged = in_context(&home, |context| {
            scan::merge_shards_of_tool(context, "search_logs", &arguments, vec![shard])
        });
        assert_eq!(merged, whole, "after {reads} reads");
    }
}

fn in_context<T>(files: &Strained, work: impl FnOnce(&mut QueryContext) -> Result<T>) -> T {
    QueryContext::with(files, &mut Caches::default(), Some(NOW), Default::default(), work).unwrap()
}
