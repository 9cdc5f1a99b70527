//! How one reply points at a block or a turn that another one gives.

use serde_json::{Value, json};

use crate::prelude::*;
use crate::testing::*;

/// Two calls on line 2, and both their results on line 3.
fn two_blocks_a_line() -> ClaudeLog {
    let call = |id, command| {
        let input = json!({"command": command});
        json!({"type": "tool_use", "id": id, "name": "Bash", "input": input})
    };
    let result = |id, text| json!({"type": "tool_result", "tool_use_id": id, "content": text});
    let calls = [call("pears", "wc pears"), call("plums", "wc plums")];
    let results = [result("pears", "twelve"), result("plums", "forty")];
    ClaudeLog::main()
        .prompt("Count")
        .shell("pears", "")
        .patched(json!({"message": {"content": calls}}))
        .result("pears", "")
        .patched(json!({"message": {"content": results}}))
}

fn about(log: &ClaudeLog, tool: &str, mut arguments: Value) -> Value {
    arguments["session_id"] = SESSION.into();
    ask(&files(&[log]), tool, arguments)
}

#[test]
fn a_part_gives_one_block_of_its_line() {
    let log = two_blocks_a_line();
    let read = |part: Value| {
        try_ask(&files(&[&log]), "read_line", json!({"path": SESSION, "line": 3, "part": part}))
    };
    assert_eq!(read(json!(null)).unwrap()["text"], "twelve\n\nforty");
    assert_eq!(read(json!(0)).unwrap()["text"], "twelve");
    assert_eq!(read(json!(1)).unwrap()["text"], "forty");
    let refusal = read(json!(2)).unwrap_err().to_string();
    assert!(refusal.contains("line 3 has no block 2: it has 2"), "{refusal}");
}

#[test]
fn all_replies_number_the_blocks_of_a_line_alike() {
    let log = two_blocks_a_line();
    let places = json!([[1, null], [2, null], [2, 1], [3, null], [3, 1]]);
    let entries = &ask(&files(&[&log]), "read_log", json!({"path": SESSION}))["entries"];
    assert_eq!(columns(entries, &["line", "part"]), places);

    let mut blocks = about(&log, "get_context_timeline", json!({}))["result"].take();
    blocks.as_array_mut().unwrap().retain(|block| block["line"].is_number());
    assert_eq!(columns(&blocks, &["line", "part"]), places);

    let calls = &about(&log, "get_agent_trace", json!({}))["result"];
    assert_eq!(
        columns(calls, &["line", "part", "result_line", "result_part"]),
        json!([[2, null, 3, null], [2, 1, 3, 1]])
    );
    let matches = &about(&log, "search_logs", json!({"query": "forty"}))["matches"];
    assert_eq!(columns(matches, &["line", "part"]), json!([[3, 1]]));
}

/// For each turn, the first and the last line of its response.
fn spans(log: &dyn AsRef<LogText>) -> Vec<(Value, Value)> {
    let asked = json!({"session_id": log.as_ref().path()});
    let turns = ask(&files(&[log]), "get_token_breakdown", asked)["result"].take();
    let span = |turn: &Value| {
        let or_line = |name| turn.get(name).unwrap_or(&turn["line"]).clone();
        (or_line("first_line"), or_line("last_line"))
    };
    turns.as_array().unwrap().iter().map(span).collect()
}

#[test]
fn a_turn_spans_all_lines_of_its_response() {
    let claude = ClaudeLog::main()
        .prompt("Go")
        .text("First a look.")
        .in_response("m1")
        .shell("look", "ls")
        .in_response("m1")
        .result("look", "a.rs")
        .answer("Done.");
    assert_eq!(spans(&claude), [(json!(2), json!(3)), (json!(5), json!(5))]);

    // Codex counts a response's tokens on a line after all of it.
    let before = CodexLog::main().prompt("Go");
    let first_line = before.log.lines.len() + 1;
    let codex = before.text("First a look.").shell("look", "ls").using(100, 20);
    let last_line = codex.log.lines.len();
    let [(first, last)] = &spans(&codex)[..] else { panic!("there is one turn") };
    assert!((first_line..first_line + 2).contains(&(first.as_u64().unwrap() as usize)), "{first}");
    assert_eq!(*last, last_line);
}

#[test]
fn a_block_has_the_number_that_its_turn_has_among_all_agents() {
    let main = ClaudeLog::main()
        .ago(50)
        .prompt("Go")
        .launch("start", "Help", "Help me")
        .launched("start", "a1")
        .ago(10)
        .answer("Done.");
    let helper = ClaudeLog::subagent("a1").ago(30).prompt("Help me").text("One.").answer("Two.");
    let home = files(&[&main, &helper]);
    let turns = &ask(&home, "get_token_breakdown", json!({"session_id": SESSION}))["result"];
    assert_eq!(column(turns, "agent_id"), json!(["main", "a1", "a1", "main"]));
    let of_last_block = |agent| {
        let asked = json!({"session_id": SESSION, "agent_id": agent});
        let blocks = &ask(&home, "get_context_timeline", asked)["result"];
        columns(blocks, &["turn_n", "session_turn_n"]).as_array().unwrap().last().cloned()
    };
    assert_eq!(of_last_block("main"), Some(json!([1, 3])));
    assert_eq!(of_last_block("a1"), Some(json!([1, 2])));
}

#[test]
fn a_turn_whose_cost_is_not_whole_says_so() {
    let log = ClaudeLog::main().prompt("Go").answer("One.").answer("Two.").by_model("homemade-7b");
    let turns = &about(&log, "get_token_breakdown", json!({}))["result"];
    assert_eq!(column(turns, "lower_bound"), json!([null, true]));
}

#[test]
fn the_trace_finds_and_gives_text_beyond_its_usual_cut() {
    let long = format!("echo {} Quokka", "word ".repeat(100));
    let log = ClaudeLog::main().prompt("Go").ran("ls", "a.rs").ran(&long, "ok");
    let calls = |arguments| about(&log, "get_agent_trace", arguments)["result"].take();
    assert_eq!(
        columns(&calls(json!({"query": "qUOKKA"})), &["line", "truncated"]),
        json!([[4, true]])
    );
    assert_eq!(column(&calls(json!({"query": "bash"})), "line"), json!([2, 4]));
    assert_eq!(calls(json!({"query": "wombat"})), json!([]));
    let whole = calls(json!({"query": "quokka", "max_chars": 1000}));
    assert_eq!(columns(&whole, &["args", "truncated"]), json!([[{"command": long}, null]]));
}
