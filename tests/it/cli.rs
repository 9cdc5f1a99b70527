//! How the commands behave. `screens` has what each of them prints.

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use serde_json::Value;
use serde_json::json;

use crate::http::client::eventually;
use crate::support::claude::*;
use crate::support::*;

fn on_fixtures(command: &str) -> String {
    Home::new().printed(&[command.split(' ').collect(), vec!["--root", FIXTURES]].concat())
}

#[test]
fn completions_know_the_flags_of_the_queries() {
    assert!(Home::new().printed(&["completions", "zsh"]).contains("--after-line"));
}

#[test]
fn json_is_the_tools_reply() {
    let over_mcp = Home::new()
        .server_with(&["--root", FIXTURES])
        .call("get_agent_trace", json!({"session_id": "5d0c0de5", "tool": "Bash"}));
    assert_eq!(
        on_fixtures("trace 5d0c0de5 --tool Bash --json").parse::<Value>().unwrap(),
        over_mcp
    );
}

#[test]
fn naming_a_file_grants_its_folder() {
    let home = Home::new();
    let log = home.write("elsewhere/run.jsonl", jsonl(&[says("hello")]));
    for name in ["elsewhere/run.jsonl", log.to_str().unwrap()] {
        assert!(home.printed(&["status", name]).contains("hello"), "{name}");
    }
}

#[cfg(unix)]
#[test]
fn naming_a_link_grants_the_folder_that_it_leads_to() {
    let home = Home::new();
    let log = home.write("elsewhere/run.jsonl", jsonl(&[says("hello")]));
    std::os::unix::fs::symlink(&log, home.path.join("link")).unwrap();
    for name in ["./link", "link"] {
        assert!(home.printed(&["status", name]).contains("hello"), "{name}");
    }
}

#[test]
fn log_text_never_controls_the_terminal() {
    let home = Home::new();
    let nasty = "a\x1b]0;title\x07\u{9b}2J\u{202e}\rNEEDLE";
    home.session(&[
        user(nasty),
        says(nasty).with(json!({"message": {"model": nasty}, "timestamp": nasty})),
        calls("t", nasty, json!({nasty: nasty})),
        failure("t", nasty),
    ]);
    for command in [
        "status",
        "tools",
        "agents",
        "problems",
        "metrics",
        "trace",
        "tool-metrics",
        "cost",
        "context",
    ] {
        for flags in [&[][..], &["--json"]] {
            let output = home
                .command()
                .env("CLICOLOR_FORCE", "1")
                .args([command, SESSION])
                .args(flags)
                .output()
                .unwrap();
            let printed = String::from_utf8(output.stdout).unwrap();
            assert!(
                printed.contains("NEEDLE")
                    && !printed.contains("\x1b]")
                    && !printed.contains(['\x07', '\u{9b}', '\r']),
                "{command}: {printed:?}"
            );
        }
    }
}

#[test]
fn the_exit_status_tells_an_error_from_wrong_usage() {
    let home = Home::new();
    home.write("bad.jsonl", "oops\n");
    let error = home.run(&["status", "bad.jsonl"]);
    let message = String::from_utf8(error.stderr).unwrap();
    assert_eq!((error.status.code(), error.stdout.len()), (Some(1), 0));
    assert!(
        message.starts_with("malformed-line: ")
            && message.contains("--after-line 1")
            && message.contains("--skip-malformed"),
        "{message}"
    );
    for usage in [&["status"][..], &["status", "bad.jsonl", "-n", "x"], &["nonsense"], &[]] {
        assert_eq!(home.run(usage).status.code(), Some(2), "{usage:?}");
    }
}

#[test]
fn follow_prints_each_change_once() {
    let home = Home::new();
    let path = home.session(&[user("go"), says("first")]);
    for (command, list, field, added, expected) in [
        ("status", "entries", "texts", says("second"), [json!([["first"]]), json!([["second"]])]),
        ("agents", "agents", "state", answers("done"), [json!(["working"]), json!(["finished"])]),
    ] {
        let mut follower = home
            .command()
            .args([command, SESSION, "--follow", "--json"])
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let mut lines = BufReader::new(follower.stdout.take().unwrap()).lines();
        let mut next =
            || column(&lines.next().unwrap().unwrap().parse::<Value>().unwrap()[list], field);
        let before = next();
        append(&path, jsonl(&[added]));
        let after = next();
        follower.kill().unwrap();
        follower.wait().unwrap();
        assert_eq!([before, after], expected);
    }
}

#[test]
fn following_waits_for_a_first_session() {
    let home = Home::new();
    let mut command = home.command();
    let command = command
        .args(["agents", "--follow", "--json"])
        .stdout(Stdio::piped())
        .stderr(Stdio::piped());
    let mut follower = command.spawn().unwrap();
    let warning = BufReader::new(follower.stderr.take().unwrap()).lines().next().unwrap().unwrap();
    home.session(&[user("go")]);
    let first = BufReader::new(follower.stdout.take().unwrap()).lines().next();
    follower.kill().unwrap();
    follower.wait().unwrap();
    assert!(warning.contains("waiting") && first.unwrap().unwrap().contains(SESSION), "{warning}");
}

#[test]
fn a_reader_that_has_left_is_no_error() {
    let home = Home::new();
    home.session(&[user("go"), says("first")]);
    for flags in [&[][..], &["--json"]] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let mut command = home.command();
        let output = command.args(["status", SESSION]).args(flags).stdout(writer).output().unwrap();
        assert!(output.status.success() && output.stderr.is_empty(), "{output:?}");
    }
}

#[test]
fn the_component_replaces_only_a_component() {
    let home = Home::new();
    let log = home.write("run.jsonl", "{}\n");
    assert_eq!(home.run(&["component", "run.jsonl"]).status.code(), Some(1));
    assert_eq!(std::fs::read(log).unwrap(), b"{}\n");
    let older = home.write("older.wasm", b"\0asm and more");
    home.printed(&["component", "older.wasm"]);
    assert!(std::fs::read(older).unwrap() == subwatch::COMPONENT);
}

#[test]
fn an_answer_that_would_puzzle_says_why() {
    for (command, words) in [
        (
            "problems 5d0c0de5",
            "Agent a5d0c0de5d0c0de04 failed (ended on an error at line 5: API Error: 529",
        ),
        ("trace 5d0c0de5 --status failed", "and the statuses error, ok, pending."),
    ] {
        assert!(on_fixtures(command).contains(words), "{}", on_fixtures(command));
    }
    assert!(!on_fixtures("trace 5d0c0de5 --status error").contains("statuses"));
    for (name, words) in
        [("main", "give the session's id"), ("./no-folder/a.jsonl", "nor does its folder")]
    {
        let error = String::from_utf8(Home::new().run(&["status", name]).stderr).unwrap();
        assert!(error.starts_with("not-found: ") && error.contains(words), "{error}");
    }
}

#[test]
fn a_list_shortens_ids_while_they_differ_and_a_search_gives_them_whole() {
    let home = Home::new();
    let ids = ["aaaaaaaa-1", "aaaaaaaa-2", "bbbbbbbb-1"]
        .map(|start| format!("{start}111-4222-8333-444455556666"));
    for id in &ids {
        home.in_project(
            &format!("{id}.jsonl"),
            jsonl(&[user("needle").with(json!({"sessionId": id}))]),
        );
    }
    for (command, last) in [(&["sessions"][..], "bbbbbbbb"), (&["search", "needle"], &ids[2])] {
        let printed = home.printed(command);
        let shown: Vec<_> = printed.lines().filter_map(|line| line.split(' ').next()).collect();
        assert!([&ids[0], &ids[1], last].iter().all(|id| shown.contains(id)), "{printed}");
    }
}

#[test]
fn an_error_spells_files_and_flags_as_they_were_typed() {
    let home = Home::new();
    home.session(&[user("go")]);
    for (command, words) in [
        (&["tools", "./after_line.jsonl"][..], "/after_line.jsonl"),
        (&["problems", SESSION, "--slow-seconds=-3"], "--slow-seconds is -3"),
        (&["context", SESSION, "--agent", "nobody"], "`subwatch agents`"),
    ] {
        let complaint = home.complaint(command);
        assert!(complaint.contains(words), "{complaint}");
    }
}

/// The other tests of `watch` need Linux. This command means the same to sh and to cmd.
#[test]
fn the_command_of_an_alert_reaches_the_shell_with_its_quotes() {
    let home = Home::new();
    home.session(&[user("go"), asks("ask", "Which one?")]);
    let arguments = ["watch", SESSION, "--exec", r#"echo told > "an alert""#];
    let _watch = Running::start(home.command().args(arguments));
    eventually("the command has run", || home.path.join("an alert").exists());
}
