//! Hostile input ends in a right answer or a clear error, and the next call works.

use std::fs;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use crate::support::claude::*;
use crate::support::*;

const MAX_LINE: usize = 256 << 20;

/// A gzip file whose first line has `length` bytes, and whose second says "after".
fn with_a_line_of(length: usize) -> Vec<u8> {
    let (start, end) = (r#"{"type":"assistant","message":{"content":""#, r#""}}"#);
    let (filler, piece) = (length - start.len() - end.len(), 1 << 20);
    let rest = format!("{}{end}\n{}\n", "x".repeat(filler % piece), says("after"));
    [gzip(start), gzip("x".repeat(piece)).repeat(filler / piece), gzip(rest)].concat()
}

#[test]
fn a_line_may_have_256_mib_and_no_more() {
    let home = Home::new();
    let mut server = home.server();
    let fits = home.in_project("fits.jsonl.gz", with_a_line_of(MAX_LINE));
    let reply = server.call("get_last_status", json!({"path": fits, "count": 2, "max_chars": 5}));
    assert_like(
        &reply["entries"],
        json!([{"texts": ["xxxxx"], "truncated": true}, {"texts": ["after"]}]),
    );
    assert!(
        server
            .refuses("too-large", "get_last_status", json!({"path": fits, "count": 2}))
            .contains("max_chars")
    );

    let over = home.in_project("over.jsonl.gz", with_a_line_of(MAX_LINE + 1));
    assert!(
        server
            .refuses("too-large", "get_last_status", json!({"path": over, "count": 2}))
            .contains("line 1 ")
    );
    let skipping =
        server.call("get_last_status", json!({"path": over, "count": 2, "skip_malformed": true}));
    assert_like(&skipping, json!({"entries": [{"line": 2}], "skipped_lines": [1]}));
    let report = server.call("get_agent_states", json!({"session_id": over}));
    assert!(
        report["notes"][0].as_str().unwrap().contains("1 damaged line")
            && report["agents"][0]["last_text"] == "after"
    );
}

#[test]
fn nesting_may_be_100_deep_and_no_more() {
    let home = Home::new();
    let nested = |depth: usize| {
        let input = format!("{}{}", "[".repeat(depth - 4), "]".repeat(depth - 4));
        let call = format!(r#"{{"type":"tool_use","name":"T","input":{input}}}"#);
        format!(r#"{{"type":"assistant","message":{{"content":[{call}]}}}}"#) + "\n"
    };
    let mut server = home.server();
    let path = home.in_project("a.jsonl", nested(100));
    assert!(
        server.call("get_last_tools", json!({"path": path, "count": 1}))["entries"][0]["tools"][0]
            ["input"]
            .is_array()
    );
    append(&path, nested(101) + &nested(1_000_000));
    assert!(
        server
            .refuses("too-large", "get_last_tools", json!({"path": path, "count": 1}))
            .contains("line 2 ")
    );
    let skipping = json!({"path": path, "count": 1, "skip_malformed": true});
    assert_eq!(server.call("get_last_tools", skipping)["skipped_lines"], json!([2, 3]));
}

#[test]
fn a_file_that_expands_without_end_runs_into_the_timeout() {
    let home = Home::new();
    // A zstd frame of blocks that each repeat one byte 128 Ki times: 128 GiB of empty lines.
    let bomb = [b"\x28\xB5\x2F\xFD\x00\x38".to_vec(), b"\x02\x00\x10\n".repeat(1 << 20)].concat();
    let (bomb, small) = (home.in_project("bomb.jsonl.zst", bomb), home.session(&[says("fine")]));
    let mut server = home.server_with(&["--timeout", "2"]);
    let (scan, poll) = (
        server.begin("get_last_status", json!({"path": bomb, "count": 1})),
        server.begin("read_line", json!({"path": small, "line": 1})),
    );
    assert_eq!(
        server.receive(|message| message["id"].is_u64())["id"],
        poll,
        "a quick call passes a long one"
    );
    assert!(server.finish(scan).unwrap_err().starts_with("timeout: "));
    assert_eq!(texts(&mut server, small), json!([[1, ["fine"]]]));
}

#[test]
fn a_costly_regex_is_refused_or_runs_in_linear_time() {
    let home = Home::new();
    home.session(&[says(&"a".repeat(100_000))]);
    let mut server = home.server();
    assert_eq!(
        server.call("search_logs", json!({"query": "(a+)+[bc]$", "regex": true}))["matches"],
        json!([])
    );
    for query in ["(\\w{1000}){1000}".to_owned(), "(".repeat(10_000) + &")".repeat(10_000)] {
        server.refuses("invalid-argument", "search_logs", json!({"query": query, "regex": true}));
    }
}

#[test]
fn huge_numbers_neither_wrap_nor_crash() {
    let home = Home::new();
    let huge = json!({
        "input_tokens": u64::MAX,
        "output_tokens": 1e30,
        "cache_read_input_tokens": -5,
        "cache_creation_input_tokens": "many",
    });
    let path = home.session(&[
        user("go"),
        says("a").using(huge.clone()),
        says("b").using(huge).with(json!({"timestamp": "9999-12-30T00:00:00Z"})),
    ]);
    let mut server = home.server();
    server.refuses("too-large", "get_last_status", json!({"path": path, "count": 100_001}));
    server.refuses("too-large", "get_last_status", json!({"path": path, "count": 1e30}));
    let metrics = server.call("get_session_metrics", json!({"session_id": SESSION}));
    assert_like(
        &metrics["prompt_metrics"],
        json!({"total_tokens": u64::MAX, "cache_read_input_tokens": 0}),
    );
    for tool in
        ["get_token_breakdown", "get_agent_trace", "get_context_timeline", "get_tool_metrics"]
    {
        let past_the_end = json!({"session_id": SESSION, "offset": 1e20, "limit": u64::MAX});
        assert_eq!(server.call(tool, past_the_end)["result"], json!([]));
    }
    assert!(
        server.call("get_cost_estimate", json!({"period_seconds": 1e300}))["result"]
            .as_f64()
            .unwrap()
            > 1e12
    );
    assert_eq!(
        server.call("get_context_timeline", json!({"session_id": SESSION}))["total_tokens"],
        u64::MAX
    );
}

#[test]
fn a_log_that_is_cut_replaced_or_deleted_in_mid_read_is_never_misread() {
    let home = Home::new();
    let texts = ["a".repeat(3001), "b".repeat(2003)];
    let version = |text: &str| jsonl(&(0..600).map(|_| says(text)).collect::<Vec<_>>());
    let versions = [version(&texts[0]), version(&texts[1])];
    let (path, done) = (home.session(&[]), AtomicBool::new(false));
    let mut server = home.server();
    let arguments = json!({"path": path, "count": 50});
    let is_whole = |outcome: &Result<Value, String>| {
        outcome.as_ref().is_ok_and(|reply| reply["last_line"] == 600)
    };
    let outcomes: Vec<_> = std::thread::scope(|scope| {
        scope.spawn(|| {
            for round in (0..100_000).take_while(|_| !done.load(Ordering::Relaxed)) {
                match round % 5 {
                    0 => fs::remove_file(&path).unwrap(),
                    1 => fs::rename(home.write("next", &versions[round % 2]), &path).unwrap(),
                    _ => fs::write(&path, &versions[round % 2]).unwrap(),
                }
                std::thread::sleep(Duration::from_millis(round as u64 % 7));
            }
        });
        // On a busy machine, 300 calls may all fall in one moment without the log.
        let (mut outcomes, mut saw_whole_log, began) = (Vec::new(), false, Instant::now());
        while outcomes.len() < 300 || (!saw_whole_log && began.elapsed().as_secs() < 30) {
            let outcome = server.try_call("get_last_status", arguments.clone());
            saw_whole_log |= is_whole(&outcome);
            outcomes.push(outcome);
        }
        done.store(true, Ordering::Relaxed);
        outcomes
    });
    assert!(outcomes.iter().any(is_whole), "no call read the whole log");

    // The last 50 lines of one version, as far as it was written.
    let entries = |text: &str, last_line: u64| -> Value {
        let lines = last_line.saturating_sub(50) + 1..=last_line;
        lines.map(|line| json!({"line": line, "texts": [text]})).collect()
    };
    for outcome in outcomes {
        match outcome {
            Ok(reply) => {
                let text = &texts[usize::from(reply["entries"][0]["texts"][0] == texts[1])];
                assert_like(&reply["entries"], entries(text, reply["last_line"].as_u64().unwrap()));
            }
            Err(error) => {
                assert!(error.starts_with("not-found: ") || error.contains("rewritten"), "{error}")
            }
        }
    }

    // Once the log is left alone, nothing of an earlier version is remembered.
    for (version, text) in versions.iter().zip(&texts) {
        fs::write(&path, version).unwrap();
        let reply = server.call("get_last_status", arguments.clone());
        assert_like(&reply["entries"], entries(text, 600));
    }
}

#[cfg(unix)]
#[test]
fn what_may_not_be_read_costs_a_note_or_a_clear_error() {
    use std::os::unix::fs::PermissionsExt;
    use std::os::unix::process::CommandExt;

    const NOBODY: u32 = 65534;
    let home = Home::new();
    home.session(&[user("go"), answers("done")]);
    let (file, folder) = (
        home.subagent("a1", &[user("job")]),
        home.write("claude/projects/closed/x.jsonl", "").with_file_name(""),
    );
    let set_mode = |path: &std::path::Path, mode| {
        fs::set_permissions(path, fs::Permissions::from_mode(mode)).unwrap()
    };
    [(&file, 0), (&folder, 0), (&home.path, 0o755)]
        .iter()
        .for_each(|(path, mode)| set_mode(path, *mode));
    let mut command = home.command();
    // Nothing is closed to root, so the server runs as another user, from a place that it can
    // reach.
    if fs::read(&file).is_ok() {
        fs::copy(command.get_program(), home.path.join("subwatch")).unwrap();
        command = std::process::Command::new("sh");
        let script = "for try in 1 2 3 4 5; do \
            ./subwatch --version >/dev/null 2>&1 && break; sleep 1; \
            done; exec ./subwatch \"$0\"";
        command.args(["-c", script]);
        command
            .env_clear()
            .env("HOME", &home.path)
            .env("CLAUDE_CONFIG_DIR", home.path.join("claude"))
            .current_dir(&home.path)
            .uid(NOBODY)
            .gid(NOBODY);
    }
    let mut server = Server::start(command.arg("mcp"));
    assert!(
        server
            .refuses("forbidden", "get_last_status", json!({"path": file, "count": 1}))
            .contains("permission")
    );
    let report = server.call("get_cost_estimate", json!({}));
    assert!(report["result"].as_f64().unwrap() > 0.0);
    assert!(
        ["agent-a1.jsonl", "closed"].iter().all(|name| report["notes"].to_string().contains(name)),
        "{report}"
    );
    assert_eq!(states(&mut server, SESSION), json!({"main": "finished"}));
    set_mode(&folder, 0o755);
}
