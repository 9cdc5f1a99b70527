//! Command lines, and what they ask for.

use serde_json::{Value, json};

use super::{Request, parse};
use crate::api::{ArgumentShape, Mask, QueryInfo};
use crate::testing::{ClaudeLog, SESSION, files, try_ask};

fn parsed(line: &str) -> Result<Request, String> {
    parse(&line.split_whitespace().map(String::from).collect::<Vec<_>>())
}

#[track_caller]
fn call(line: &str) -> (&'static str, Value) {
    match parsed(line) {
        Ok(Request::Call(tool, arguments, _)) => (tool, arguments.parse().unwrap()),
        other => panic!("`{line}` is no call: {other:?}"),
    }
}

#[track_caller]
fn help(line: &str) -> String {
    match parsed(line) {
        Ok(Request::Help(text)) => text,
        other => panic!("`{line}` gives no help: {other:?}"),
    }
}

#[test]
fn a_command_names_a_tool_and_its_operands_are_arguments() {
    assert_eq!(call("sessions"), ("get_recent_sessions", json!({})));
    assert_eq!(call("agents"), ("get_agent_states", json!({})));
    assert_eq!(call("agents s1"), ("get_agent_states", json!({"session_id": "s1"})));
    assert_eq!(call("line a.jsonl 7"), ("read_line", json!({"path": "a.jsonl", "line": 7})));
    assert_eq!(call("doctor a.jsonl"), ("examine_log", json!({"path": "a.jsonl"})));
}

#[test]
fn the_mask_stands_anywhere_before_the_operands_only() {
    let mask = |line| match parsed(line) {
        Ok(Request::Call(_, _, mask)) => Some(mask),
        _ => None,
    };
    assert_eq!(mask("agents"), Some(Mask::Summaries));
    assert_eq!(mask("--mask all agents"), Some(Mask::All));
    assert_eq!(mask("agents --mask=none s1"), Some(Mask::None));
    assert_eq!(mask("search -- --mask"), Some(Mask::Summaries));
    assert_eq!(mask("agents --mask some"), None);
}

#[test]
fn options_are_read_by_the_shapes_of_their_arguments() {
    for (line, arguments) in [
        ("status a --after-line 3", json!({"path": "a", "after_line": 3})),
        ("status --after-line=3 a", json!({"path": "a", "after_line": 3})),
        ("status --skip-malformed a", json!({"path": "a", "skip_malformed": true})),
        ("agents --stall-seconds 1.5", json!({"stall_seconds": 1.5})),
        ("agents --cursor -x=y", json!({"cursor": "-x=y"})),
        ("agents --cursor=x=y", json!({"cursor": "x=y"})),
        ("search a --kinds text,prompt", json!({"query": "a", "kinds": ["text", "prompt"]})),
    ] {
        assert_eq!(call(line).1, arguments, "{line}");
    }
}

#[test]
fn a_short_flag_stands_for_the_argument_that_the_command_has() {
    for (short, long) in [
        ("status a -n 2", "status a --count 2"),
        ("search a -e -s", "search a --regex --case-sensitive"),
        ("search a --session s1", "search a --session-id s1"),
        ("context s1 --agent a1", "context s1 --agent-id a1"),
        ("agents --wait 5", "agents --wait-seconds 5"),
    ] {
        assert_eq!(call(short), call(long), "{short}");
    }
    assert_eq!(call("status a --limit 2").1, json!({"path": "a", "count": 2}));
    assert_eq!(call("sessions -n 2").1, json!({"limit": 2}));
    assert_eq!(call("sessions --limit 2").1, json!({"limit": 2}));
}

#[test]
fn the_json_flag_changes_nothing() {
    assert_eq!(call("--json status a"), call("status a"));
    assert_eq!(call("status --json a"), call("status a"));
}

#[test]
fn words_after_two_dashes_are_operands() {
    assert_eq!(call("search -- --help").1, json!({"query": "--help"}));
    assert_eq!(call("search -e -- -n").1, json!({"query": "-n", "regex": true}));
}

#[test]
fn a_mistake_is_named_and_followed_by_the_usage_of_its_command() {
    for (line, mistake) in [
        ("status", "PATH is missing"),
        ("line a", "LINE is missing"),
        ("line a seven", "LINE needs a whole number"),
        ("status a b", "unexpected operand b"),
        ("status a --colour", "unknown option --colour"),
        ("status a -e", "unknown option -e"),
        ("status a -n", "-n needs a value"),
        ("status a -n -1", "-n needs a whole number"),
        ("status a --count=1.5", "--count needs a whole number"),
        ("agents --stall-seconds soon", "--stall-seconds needs a number of seconds"),
        ("agents --stall-seconds NaN", "--stall-seconds needs a number of seconds"),
    ] {
        let usage = help(&format!("{} --help", line.split(' ').next().unwrap()));
        assert_eq!(parsed(line), Err(format!("{mistake}\n{usage}")));
    }
}

#[test]
fn a_switch_takes_no_value() {
    assert!(parsed("search a --regex=false").is_err());
}

#[test]
fn without_a_known_command_the_error_is_the_overview() {
    let overview = help("--help");
    assert_eq!(parsed(""), Err(overview.clone()));
    assert_eq!(parsed("dance"), Err(format!("there is no command dance\n{overview}")));
}

#[test]
fn the_overview_has_a_row_for_every_command() {
    let overview = help("-h");
    for query in QueryInfo::all() {
        let start = format!("  {} ", query.command);
        let is_its_row = |row: &str| row.starts_with(&start) && row.ends_with(query.about);
        assert!(overview.lines().any(is_its_row), "{}", query.command);
    }
}

#[test]
fn help_shows_the_operands_and_options_even_beside_a_mistake() {
    assert!(help("agents -h").starts_with("usage: subwatch.wasm agents [SESSION_ID] [OPTIONS]\n"));
    insta::assert_snapshot!(help("line --colour --help"), @r"
    usage: subwatch.wasm line PATH LINE [OPTIONS]

    What one line of a log says.

      --part NUMBER
      --offset NUMBER
      --max-chars NUMBER
    ");
}

/// The command with a value for each of its operands.
fn with_operands(query: &QueryInfo) -> String {
    let value = |name: &&str| match query.argument(name).unwrap().shape {
        ArgumentShape::WholeNumber => "1",
        _ => SESSION,
    };
    let operands: Vec<_> = query.operands.iter().map(value).collect();
    format!("{} {}", query.command, operands.join(" "))
}

#[test]
fn every_option_in_a_commands_help_sets_its_argument() {
    for query in QueryInfo::all() {
        let usage = help(&format!("{} --help", query.command));
        let mut line = with_operands(query);
        for option in usage.lines().filter(|row| row.starts_with("  --")) {
            line += &option.replace("NUMBER", "1").replace("SECONDS", "1");
        }
        let (_, arguments) = call(&line);
        for argument in query.arguments.iter().filter(|it| it.name != super::ONLY_FOR_HOSTS) {
            assert!(arguments.get(argument.name).is_some(), "{line} lacks {}", argument.name);
        }
    }
}

#[test]
fn every_command_is_answered_with_its_operands_alone() {
    let files = files(&[&ClaudeLog::main().prompt("Go").answer("Done.")]);
    for query in QueryInfo::all() {
        let (tool, arguments) = call(&with_operands(query));
        assert_eq!(tool, query.name);
        let reply = try_ask(&files, tool, arguments);
        assert!(reply.is_ok(), "{}: {reply:?}", query.command);
    }
}
