//! `subwatch wait`. What it prints is among the screens.

use serde_json::{Value, json};

use crate::support::claude::*;
use crate::support::*;

#[test]
fn the_exit_status_says_why_it_ended() {
    let home = Home::new();
    for (records, limit, status, outcome) in [
        (vec![answers("Done.")], "1d", 0, "done"),
        (vec![api_error()], "30m", 3, "attention"),
        (vec![user("[Request interrupted by user]")], "30m", 3, "done"),
        (fails_again(0..3), "30m", 4, "attention"),
        (vec![asks("ask", "Which one?")], "30m", 4, "attention"),
        (vec![runs("build", "make")], "0.3", 124, "timeout"),
    ] {
        home.session(&[vec![user("go")], records].concat());
        let output = home.run(&["wait", SESSION, "--for", limit, "--json"]);
        let reply: Value = serde_json::from_slice(&output.stdout).unwrap();
        assert_eq!((output.status.code(), &reply["outcome"]), (Some(status), &json!(outcome)));
    }
}

#[test]
fn it_holds_from_before_the_first_line_until_the_end() {
    let home = Home::new();
    let waiting =
        Running::start(home.command().args(["wait", SESSION]).env("SUBWATCH_LOG", "debug"));
    // The second query shows that the first found no log, and that this did not end the wait.
    let mut queries = std::iter::repeat_with(|| waiting.warning());
    for _ in 0..2 {
        queries.find(|line| line.contains("bytes_read")).unwrap();
    }
    home.session(&[user("go"), answers("Built.")]);
    let (status, printed) = waiting.end();
    assert_eq!(status, 0);
    assert!(printed.contains("Built."), "{printed}");
}

#[test]
fn a_stall_ends_it_although_no_file_changes() {
    let home = Home::new();
    home.session(&[user("go"), runs("build", "make")]);
    let output = home.run(&["wait", SESSION, "--stall-seconds", "1"]);
    assert_eq!(output.status.code(), Some(4));
    assert!(String::from_utf8(output.stdout).unwrap().contains("stalled"));
}

#[test]
fn an_agent_that_runs_it_in_a_shell_does_not_wait_for_itself() {
    let home = Home::new();
    home.session(&[&launches("a1")[..], &[runs("own", "subwatch wait 12345678")]].concat());
    home.subagent("a1", &[user("job"), answers("Done.")]);
    assert_eq!(home.run(&["wait", SESSION, "--for", "0"]).status.code(), Some(124));
    let mut own = home.command();
    own.env("CLAUDE_CODE_SESSION_ID", SESSION).args(["wait", SESSION]);
    assert_eq!(Running::start(&mut own).end().0, 0);
}

#[test]
fn a_part_of_an_id_that_fits_no_log_is_an_error() {
    assert!(Home::new().complaint(&["wait", "12345678"]).starts_with("not-found: "));
}
