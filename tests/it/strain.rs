//! The real binary under strain. Work is judged by the bytes that it reads, which `/proc` counts.

use std::ffi::OsStr;
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, SystemTime};

use rustix::process::{Pid, Resource, Rlimit, prlimit};
use serde_json::{Value, json};

use crate::http::client::{Served, eventually};
use crate::support::claude::*;
use crate::support::*;

const LARGE: u64 = 40_000_000;

fn bytes_read(server: &Server) -> u64 {
    let counts = fs::read_to_string(format!("/proc/{}/io", server.process.id())).unwrap();
    counts.split_whitespace().nth(1).unwrap().parse().unwrap()
}

fn bytes_read_by(server: &mut Server, tool: &str, arguments: Value) -> u64 {
    let before = bytes_read(server);
    server.call(tool, arguments);
    bytes_read(server) - before
}

/// A session of [`LARGE`] bytes with an active subagent, written a minute ago.
fn large_session(home: &Home) -> PathBuf {
    let mut records = vec![user("go")];
    records.extend(launches("a1"));
    let output = "word ".repeat(20_000);
    for number in 0..LARGE / 100_000 {
        let id = format!("c{number}");
        records.extend([runs(&id, &format!("make {number}")), result(&id, &output)]);
    }
    records.push(says("last words"));
    home.subagent("a1", &[user("job"), runs("b1", "make")]);
    let path = home.session(&records);
    let file = fs::File::options().append(true).open(&path).unwrap();
    file.set_modified(SystemTime::now() - Duration::from_secs(60)).unwrap();
    path
}

fn link_many_times(log: &Path) {
    for number in 0..1000 {
        let name = format!("{number:08x}{}.jsonl", &SESSION[8..]);
        fs::hard_link(log, log.with_file_name(name)).unwrap();
    }
}

#[test]
fn a_poll_costs_only_new_bytes_whatever_was_asked_in_between() {
    let home = Home::new();
    let log = large_session(&home);
    let mut server = home.server();
    let poll = json!({"session_id": SESSION});
    assert!(bytes_read_by(&mut server, "get_agent_states", poll.clone()) > LARGE);
    for tool in ["get_cost_estimate", "get_tool_metrics", "get_recent_sessions"] {
        server.call(tool, json!({}));
        assert!(bytes_read_by(&mut server, tool, json!({})) < LARGE / 100, "{tool}");
    }
    let before = bytes_read(&server);
    let search = json!({"session_id": SESSION, "query": r"\w{40}\d", "regex": true});
    let search = server.begin("search_logs", search);
    eventually("the search reads", || bytes_read(&server) > before + 100_000);
    let cancel = json!({"method": "notifications/cancelled", "params": {"requestId": search}});
    server.send_raw(cancel.to_string().replacen('{', r#"{"jsonrpc":"2.0","#, 1));
    let mut last_count = 0;
    eventually("the search stops", || {
        std::thread::sleep(Duration::from_millis(300));
        std::mem::replace(&mut last_count, bytes_read(&server)) == last_count
    });
    append(&log, jsonl(&[says("one more line")]));
    assert!(bytes_read_by(&mut server, "get_agent_states", poll) < LARGE / 10);
    assert!(bytes_read_by(&mut server, "get_cost_estimate", json!({})) < LARGE / 10);
}

#[test]
fn waits_on_one_session_share_one_reading() {
    let home = Home::new();
    large_session(&home);
    let mut server = home.server();
    server.call("get_last_status", json!({"path": "a1"}));
    let before = bytes_read(&server);
    let wait = json!({"session_id": SESSION, "wait_seconds": 0.5});
    let waits: Vec<_> = (0..6).map(|_| server.begin("get_agent_states", wait.clone())).collect();
    for wait in waits {
        assert_eq!(server.finish(wait).unwrap()["active_subagents"], 1);
    }
    assert!(bytes_read(&server) - before < LARGE * 3 / 2);
}

#[test]
fn a_first_tail_of_a_large_log_still_validates_every_line() {
    let home = Home::new();
    let log = large_session(&home);
    let text = fs::read_to_string(&log).unwrap();
    let tail = json!({"path": log, "count": 1});
    let expected =
        json!({"entries": [{"texts": ["last words"]}], "last_line": text.lines().count()});
    assert_like(&home.server().call("get_last_status", tail.clone()), expected);

    let damaged = text.replacen("make 150\"", "make 150", 1);
    let line = damaged.lines().position(|line| line.contains("make 150")).unwrap() + 1;
    fs::write(&log, damaged).unwrap();
    let refusal = home.server().refuses("malformed-line", "get_last_status", tail);
    assert!(refusal.contains(&format!("line {line} ")), "{refusal}");
}

#[test]
fn a_search_that_runs_out_of_time_says_so_and_a_total_is_refused() {
    let home = Home::new();
    link_many_times(&large_session(&home));
    let mut server = home.server_with(&["--timeout", "1"]);
    let reply = server.call("search_logs", json!({"query": "quokka"}));
    assert!(reply["notes"][0].as_str().unwrap().contains(" of 1002 logs."), "{reply}");
    server.refuses("timeout", "get_cost_estimate", json!({}));
}

#[test]
fn a_wait_by_id_outlives_its_log_being_moved_and_compressed() {
    let home = Home::new();
    let main = home.session(&[[user("go")].as_slice(), &launches("a1")].concat());
    let subagent = home.subagent("a1", &[user("job"), runs("b1", "make")]);
    let mut server = home.server();
    let cursor = server.call("get_agent_states", json!({"session_id": SESSION}))["cursor"].take();
    let wait = json!({"session_id": SESSION, "cursor": cursor, "wait_seconds": 100});
    let wait = server.begin("get_agent_states", wait);
    std::thread::sleep(Duration::from_millis(500));
    home.write(
        &format!("claude/projects/moved/{SESSION}.jsonl.gz"),
        gzip(fs::read(&main).unwrap()),
    );
    fs::remove_file(main).unwrap();
    std::thread::sleep(Duration::from_millis(500));
    append(&subagent, jsonl(&by_agent("a1", &[result("b1", "ok"), answers("Done.")])));
    assert_like(
        &server.finish(wait).unwrap(),
        json!({"state_changed": true, "active_subagents": 0}),
    );
}

#[test]
fn following_says_when_the_log_was_replaced_and_not_when_it_was_moved() {
    let home = Home::new();
    let log = home.session(&[says("old 1"), says("old 2")]);
    let follower = Running::start(home.command().args(["status", SESSION, "--follow", "--json"]));
    let next = || column(&follower.line().parse::<Value>().unwrap()["entries"], "texts");
    assert_eq!(next(), json!([["old 1"], ["old 2"]]));

    let moved = home.write(&format!("claude/projects/moved/{SESSION}.tmp"), "");
    let moved = moved.with_extension("jsonl");
    fs::rename(&log, &moved).unwrap();
    append(&moved, jsonl(&[says("old 3")]));
    assert_eq!(next(), json!([["old 3"]]));

    let longer: Vec<_> = (1..=4).map(|number| says(&format!("new {number}"))).collect();
    fs::rename(home.write("next.tmp", jsonl(&longer)), &moved).unwrap();
    assert!(follower.warning().contains("replaced by one of 4 lines"));
    assert_eq!(next(), json!([["new 1"], ["new 2"], ["new 3"], ["new 4"]]));
}

#[test]
fn it_answers_within_4_gb_of_addresses() {
    let home = Home::new();
    home.session(&[user("go"), answers("Hi.")]);
    let subwatch = home.command();
    let mut limited = Command::new("/bin/sh");
    limited.env_clear().envs(subwatch.get_envs().filter_map(|(name, value)| Some((name, value?))));
    limited
        .args(["-c", "ulimit -v 4194304 && exec \"$0\" cost --json"])
        .arg(subwatch.get_program());
    let output = limited.output().unwrap();
    assert_eq!(String::from_utf8_lossy(&output.stderr), "");
    assert_eq!(String::from_utf8_lossy(&output.stdout), home.printed(&["cost", "--json"]));
}

#[test]
fn with_no_descriptors_left_nothing_looks_empty() {
    let home = Home::new();
    home.session(&[user("go"), answers("Hi.")]);
    let mut server = home.server();
    assert_ne!(server.call("get_cost_estimate", json!({}))["result"], 0);
    let pid = Pid::from_child(&server.process);
    prlimit(Some(pid), Resource::Nofile, Rlimit { current: Some(3), maximum: Some(3) }).unwrap();
    for tool in ["get_cost_estimate", "get_recent_sessions", "get_agent_states"] {
        assert!(server.refuses("too-large", tool, json!({})).contains("ulimit -n"));
    }
}

#[test]
fn symlinks_that_lead_out_and_names_that_are_not_unicode_are_mentioned() {
    let home = Home::new();
    let project = home.session(&[user("go"), answers("Hi.")]).parent().unwrap().to_owned();
    let elsewhere = home.write("disk2/app/a.jsonl", jsonl(&[user("go"), answers("Hi.")]));
    symlink(elsewhere.parent().unwrap(), project.with_file_name("linked")).unwrap();
    symlink(project.file_name().unwrap(), project.with_file_name("alias")).unwrap();
    fs::create_dir(project.join(OsStr::from_bytes(b"caf\xE9"))).unwrap();
    for command in [&["cost"][..], &["sessions"], &["search", "go"], &["tool-metrics"], &["doctor"]]
    {
        let printed = String::from_utf8(home.run(command).stdout).unwrap();
        assert!(printed.contains("linked is not followed"), "{printed}");
        assert!(printed.contains("what lies under 1 name in"), "{printed}");
        assert!(!printed.contains("alias"), "{printed}");
    }
    assert!(home.printed(&["cost"]).contains("at least"));
}

#[test]
fn rest_says_that_a_broken_store_is_left_out() {
    let home = Home::new();
    home.session(&[user("go"), answers("Hi.")]);
    let store = home.path.join("störe.db");
    let server = Served::start(&home, &["--db", store.to_str().unwrap()]);
    fs::write(&store, "this is no database, and long enough to show that").unwrap();
    let cost = server.get("/api/cost").json();
    assert_eq!(cost["lower_bound"], true);
    assert!(cost["notes"][0].as_str().unwrap().starts_with("Recorded sessions are left out"));
    for route in ["/api/sessions", "/api/tool-metrics"] {
        let response = server.get(route).send();
        let notes: Value = response.header("subwatch-notes").unwrap().parse().unwrap();
        assert_eq!(notes[0], cost["notes"][0]);
    }
}

#[test]
fn no_direction_mark_and_no_line_end_in_a_name_reaches_the_terminal() {
    const MARKS: [char; 7] =
        ['\u{202E}', '\u{2066}', '\u{200E}', '\u{200F}', '\u{061C}', '\u{2028}', '\u{85}'];
    let home = Home::new();
    let marked: String = MARKS.iter().flat_map(|mark| ['a', *mark]).collect();
    let call = calls("c1", "Tool\nforged", json!({"name\nforged": marked}));
    home.session(&[user(marked.clone()), says(&marked), call]);
    for command in ["status", "tools", "agents", "read", "trace", "brief", "tool-metrics"] {
        for flags in [&[][..], &["--json"]] {
            let printed = home.printed(&[&[command, SESSION], flags].concat());
            assert!(!printed.contains(MARKS), "{command}: {printed:?}");
            assert!(!printed.lines().any(|it| it.trim().starts_with("forged")), "{printed}");
        }
    }
    let reply: Value = home.printed(&["status", SESSION, "--json"]).parse().unwrap();
    assert_eq!(reply["entries"][0]["texts"][0], marked);
    assert_eq!(home.complaint(&["agents", "no\nforged"]).lines().count(), 1);
}
