//! Wrong file times, reads that fail, and logs that move.

use serde_json::{Value, json};

use crate::in_memory::{NOW, ROOT};
use crate::prelude::*;
use crate::query::Caches;
use crate::testing::*;

const DAY: i64 = 86_400;
const IN_1970: i64 = NOW as i64;
const NEXT_YEAR: i64 = -365 * DAY;

fn ask_anew(files: &Strained, tool: &str, arguments: Value) -> Value {
    files.ask(&mut Caches::default(), tool, &arguments)
}

fn session(id: &str, seconds_ago: i64) -> ClaudeLog {
    ClaudeLog::session(id).ago(seconds_ago as u64).prompt("Go").answer("Hi.").using(100_000, 0)
}

#[test]
fn a_wrong_file_time_neither_chooses_the_session_nor_empties_a_period() {
    let (current, old) = (session(SESSION, 10), session(OTHER_SESSION, 30 * DAY));
    for (time_of_current, time_of_old) in
        [((10, 10), (NEXT_YEAR, 30 * DAY)), ((IN_1970, 100), (30 * DAY, 30 * DAY))]
    {
        let home = Strained::new(files(&[&current, &old]))
            .dated(&current.log.name, time_of_current.0, time_of_current.1)
            .dated(&old.log.name, time_of_old.0, time_of_old.1);
        let states = ask_anew(&home, "get_agent_states", json!({}));
        assert_eq!(states["session_id"], SESSION);
        assert_eq!(columns(&states["agents"], &["idle_seconds"]), json!([[10]]));
        let live = ask_anew(&home, "get_live_sessions", json!({}));
        assert_eq!(column(&live["sessions"], "session_id"), json!([SESSION]));
        let newest = ask_anew(&home, "get_recent_sessions", json!({"limit": 1}));
        assert_eq!(column(&newest["result"], "session_id"), json!([SESSION]));
        assert_eq!(ask_anew(&home, "get_cost_estimate", json!({"since": "1h"}))["result"], 0.3);
        let found = ask_anew(&home, "search_logs", json!({"query": "Hi", "since": "1h"}));
        assert_eq!(column(&found["matches"], "session_id"), json!([SESSION]));
    }
}

#[test]
fn a_copy_that_was_given_an_earlier_time_counts_in_the_period_of_its_lines() {
    let log = session(SESSION, 600);
    let home = Strained::new(files(&[&log])).dated(&log.log.name, 400 * DAY, 60);
    assert_eq!(
        ask_anew(&home, "get_cost_estimate", json!({"period_seconds": 3600}))["result"],
        0.3
    );
    let listed = ask_anew(&home, "get_recent_sessions", json!({"since": "1h"}));
    assert_eq!(column(&listed["result"], "session_id"), json!([SESSION]));
}

#[test]
fn the_logs_before_a_period_are_not_read() {
    let log = session(SESSION, 30 * DAY);
    let home = Strained::new(files(&[&log])).dated(&log.log.name, 30 * DAY, 31 * DAY);
    assert_eq!(ask_anew(&home, "get_cost_estimate", json!({"since": "7d"}))["result"], 0);
    assert_eq!(home.bytes_read(), 0);
}

#[test]
fn the_board_reads_only_the_end_of_an_old_log_that_was_just_copied() {
    let log = session(SESSION, 30 * DAY).times(200, |log, _| log.ran("make", "ok"));
    let home = Strained::new(files(&[&log])).dated(&log.log.name, 60, 60);
    assert_eq!(ask_anew(&home, "get_live_sessions", json!({}))["sessions"], json!([]));
    assert!(home.bytes_read() < log.log.text().len() / 2);
}

#[test]
fn the_newest_sessions_do_not_depend_on_the_limit() {
    let id = |number: i64| format!("{number:08}-0000-4000-8000-000000000000");
    let mut home = Strained::new(files(&[]));
    for number in 1..=6 {
        let mut log = session(&id(number), number * DAY);
        if number % 2 == 0 {
            log = log.patched(json!({"timestamp": format!("203{number}-01-01T00:00:00Z")}));
        }
        home.files = home.files.with(&log.log.name, log.log.text());
        home = home.dated(&log.log.name, number * DAY, number * DAY);
    }
    for limit in 1..=6 {
        let listed = ask_anew(&home, "get_recent_sessions", json!({"limit": limit}));
        assert_eq!(column(&listed["result"], "session_id"), (1..=limit).map(id).collect::<Value>());
    }
}

#[test]
fn a_stopped_query_keeps_what_it_has_read() {
    let log = ClaudeLog::main().prompt("Go").times(20, |log, _| log.ran("ls", &"x".repeat(60_000)));
    let size = log.log.text().len();
    let home = Strained::new(files(&[&log]));
    let arguments = json!({"session_id": SESSION});
    let mut caches = Caches::default();
    for reads in [8, 0, 1, 2, 8] {
        home.allow_reads(Some(reads));
        assert!(home.try_ask(&mut caches, "get_agent_states", &arguments).is_err());
    }
    home.allow_reads(None);
    home.bytes_read();
    let resumed = home.ask(&mut caches, "get_agent_states", &arguments);
    assert!(home.bytes_read() < size * 2 / 3);
    assert_eq!(resumed, ask_anew(&home, "get_agent_states", arguments));
}

#[test]
fn a_log_that_cannot_be_reached_is_neither_free_nor_missing() {
    let other = session(OTHER_SESSION, 10).named(&format!("other/{OTHER_SESSION}.jsonl"));
    let mut home = Strained::new(files(&[&session(SESSION, 10), &other]));
    home.failing = Some(format!("{ROOT}/other"));
    let cost = ask_anew(&home, "get_cost_estimate", json!({}));
    assert_eq!((&cost["result"], &cost["lower_bound"]), (&json!(0.3), &json!(true)));
    assert_eq!(cost["notes"], json!(["Left out: no descriptor is left."]));
    let by_id = json!({"session_id": OTHER_SESSION});
    let error = home.try_ask(&mut Caches::default(), "get_agent_states", &by_id).unwrap_err();
    assert_eq!(error, Error::Other("no descriptor is left.".into()));
}

#[test]
fn a_session_that_lacks_a_log_has_a_cost_of_at_least_so_much() {
    let subagent = ClaudeLog::subagent("a1").prompt("Job").answer("Done.").using(100_000, 0);
    let mut home = Strained::new(files(&[&session(SESSION, 10), &subagent]));
    home.failing = Some(subagent.log.path());
    let cost = ask_anew(&home, "get_cost_estimate", json!({"session_id": SESSION}));
    assert_eq!((&cost["result"], &cost["lower_bound"]), (&json!(0.3), &json!(true)));
}

#[test]
fn following_an_agent_lists_no_other_project_and_sees_it_go_on_in_one() {
    let subagent = ClaudeLog::subagent("a1").text("Here.");
    let unrelated = session(OTHER_SESSION, 10).named(&format!("other/{OTHER_SESSION}.jsonl"));
    let mut home = Strained::new(files(&[&subagent, &unrelated]));
    let mut caches = Caches::default();
    let mut last_words = |home: &Strained| {
        let reply = home.ask(&mut caches, "get_last_status", &json!({"path": "a1", "count": 1}));
        let listed_other = home.folders_listed().contains(&format!("{ROOT}/other"));
        (reply["entries"][0]["texts"][0].clone(), listed_other)
    };
    assert_eq!(last_words(&home), (json!("Here."), true));
    assert_eq!(last_words(&home), (json!("Here."), false));

    let in_worktree = format!("worktree/{SESSION}/subagents/agent-a1.jsonl");
    home.files = home.files.with(&in_worktree, ClaudeLog::subagent("a1").text("There.").log.text());
    home = home.dated(&in_worktree, 5, 5);
    assert_eq!(last_words(&home), (json!("There."), false));

    home.files =
        files(&[&subagent.text("Moved.").named("archive/deep/agent-a1.jsonl"), &unrelated]);
    assert_eq!(last_words(&home), (json!("Moved."), true));
}

#[test]
fn a_thread_that_began_days_after_the_last_line_of_its_root_is_found() {
    let id = |number: u64| format!("{number:08}-0000-4000-8000-000000000000");
    let thread = |number: u64, day: u64| {
        let name = format!(
            "sessions/2027/01/{day:02}/rollout-2027-01-{day:02}T07-00-00-{}.jsonl",
            id(number)
        );
        CodexLog::thread(&id(number)).named(&name).ago((15 - day) * DAY as u64)
    };
    let home = files(&[
        &thread(1, 1).header(json!({})).prompt("Go"),
        &thread(2, 1).header_of_child(&id(1)).ago(10 * DAY as u64).prompt("Go on"),
        &thread(3, 5).header_of_child(&id(2)).prompt("Help"),
        &thread(4, 12).header_of_child(&id(1)).prompt("Review"),
    ]);
    let agents = |number| {
        let states = ask(&home, "get_agent_states", json!({"session_id": id(number)}));
        column(&states["agents"], "agent_id").as_array().unwrap().clone()
    };
    assert!(agents(1).contains(&json!(id(3))));
    assert_eq!(agents(4), [json!(id(4))]);
}
