use serde_json::{Value, json};

use crate::prelude::*;
use crate::testing::*;

fn read(log: &impl Replies, mut arguments: Value) -> Value {
    arguments["path"] = SESSION.into();
    ask(&log.files(), "read_log", arguments)
}

fn lines(log: &impl Replies, arguments: Value) -> Value {
    column(&read(log, arguments)["entries"], "line")
}

fn nine_texts() -> ClaudeLog {
    ClaudeLog::main().times(9, |log, id| log.text(id))
}

#[test]
fn bounds_are_inclusive_and_the_end_is_the_default() {
    let log = nine_texts();
    for (arguments, expected) in [
        (json!({"count": 2}), json!([8, 9])),
        (json!({"count": 2, "to_line": 5}), json!([4, 5])),
        (json!({"count": 2, "from_line": 5}), json!([5, 6])),
        (json!({"from_line": 3, "to_line": 4}), json!([3, 4])),
        (json!({"count": 3, "around": 5}), json!([4, 5, 6])),
        (json!({"count": 1, "around": 5}), json!([5])),
        (json!({"count": 3, "around": 1}), json!([1, 2, 3])),
        (json!({"count": 3, "around": 99}), json!([7, 8, 9])),
        (json!({"from_line": 10}), json!([])),
        (json!({"count": 0}), json!([])),
    ] {
        assert_eq!(lines(&log, arguments.clone()), expected, "{arguments}");
    }
}

#[test]
fn a_reply_says_on_which_sides_there_is_more() {
    let sides = |arguments| {
        let reply = read(&nine_texts(), arguments);
        json!([reply["more_before"], reply["more_after"], reply["last_line"]])
    };
    assert_eq!(sides(json!({})), json!([null, null, 9]));
    assert_eq!(sides(json!({"count": 2})), json!([true, null, 9]));
    assert_eq!(sides(json!({"to_line": 8})), json!([null, true, 9]));
}

#[test]
fn calls_and_results_name_their_tool_and_a_cut_result_keeps_both_ends() {
    let output = format!("START{}END", ".".repeat(50));
    let log = ClaudeLog::main().shell("a", "make").failure("a", &output).shell("b", "ls -l");
    let reply = read(&log, json!({"max_chars": 14}));
    assert_eq!(
        columns(&reply["entries"], &["kind", "tool", "status", "text", "truncated"]),
        json!([
            ["tool_call", "Bash", null, "command: make", null],
            ["tool_result", "Bash", "error", "START..…...END", true],
            ["tool_call", "Bash", "pending", "command: ls -l", null],
        ])
    );
}

#[test]
fn a_persons_words_are_prompts_however_they_came_and_each_comes_once() {
    let refusal = "The user doesn't want to proceed. To tell you how, the user said:\nUse teal.";
    let log = ClaudeLog::main()
        .prompt("Paint it teal.")
        .call("q", "AskUserQuestion", json!({}))
        .result("q", "User has answered your questions: \"Shade?\"=\"Dark teal\".")
        .enqueue("Matt teal, please.")
        .enqueue("Or no teal at all.")
        .queued_command("Matt teal, please.")
        .shell("s", "paint")
        .failure("s", refusal)
        .system("compact_boundary", json!({}))
        .prompt("They want teal.")
        .patched(json!({"isCompactSummary": true}));
    assert_eq!(lines(&log, json!({"kinds": ["prompt", "compaction"]})), json!([1, 3, 5, 6, 8, 9]));
    assert_eq!(lines(&log, json!({"kinds": ["system"]})), json!([10]));
    let search = log.reply_with("search_logs", json!({"query": "teal", "kinds": ["prompt"]}));
    assert_eq!(column(&search["matches"], "line"), json!([1, 3, 5, 6, 8]));

    let answers = json!({"answers": {"shade": {"answers": ["Teal"]}}}).to_string();
    let rollout = CodexLog::main().call("q", "request_user_input", json!({})).result("q", &answers);
    assert_eq!(lines(&rollout, json!({"kinds": ["prompt"]})), json!([4]));
}

#[test]
fn thinking_comes_only_when_asked_for_and_a_split_line_is_noted() {
    let blocks = json!([
        {"type": "thinking", "thinking": "Hm."},
        {"type": "text", "text": "One."},
        {"type": "text", "text": "Two."},
    ]);
    let log = ClaudeLog::main().text("").patched(json!({"message": {"content": blocks}}));
    assert_eq!(column(&read(&log, json!({}))["entries"], "text"), json!(["One.", "Two."]));
    assert_eq!(read(&log, json!({"kinds": ["thinking"]}))["entries"][0]["text"], "Hm.");
    assert!(has_note(&read(&log, json!({"count": 1})), "Line 1 has more"));
    assert!(!has_note(&read(&log, json!({"count": 2})), "Line 1 has more"));
}

#[test]
fn a_scripts_result_has_the_status_of_its_steps() {
    let log = CodexLog::main()
        .script("a", &running_source("make"))
        .step(command_item("make", 2, "no rule"))
        .printed("a", &["done".into()]);
    let entries = &read(&log, json!({}))["entries"];
    assert_eq!(columns(entries, &["line", "status"]), json!([[3, null], [5, "error"]]));
}

#[test]
fn bad_arguments_are_refused_by_name() {
    for (arguments, name) in [
        (json!({"path": SESSION, "kinds": ["other"]}), "`kinds`"),
        (json!({"path": SESSION, "max_chars": 0}), "`max_chars`"),
        (json!({"path": SESSION, "from_line": 5, "to_line": 4}), "`from_line`"),
    ] {
        let error = try_ask(&nine_texts().files(), "read_log", arguments).unwrap_err();
        assert!(matches!(&error, Error::InvalidArgument(cause) if cause.contains(name)));
    }
}
