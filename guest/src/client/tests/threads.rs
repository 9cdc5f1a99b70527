//! Codex's threads: forks, task names, messages between agents and the client's own helpers.

use serde_json::{Value, json};

use crate::in_memory::InMemory;
use crate::testing::{
    CodexLog, OTHER_SESSION, Replies, SESSION, ask, column, columns, files, has_note, try_ask,
};

/// Ids of version 7 start with their time, so these are in the order in which they were made.
const PARENTS_FIRST_TURN: &str = "01a00000-0001-7000-8000-000000000000";
const PARENTS_SECOND_TURN: &str = "01a00000-0002-7000-8000-000000000000";
const CHILD: &str = "01a00000-0003-7000-8000-000000000000";
const CHILDS_TURN: &str = "01a00000-0004-7000-8000-000000000000";
const GRANDCHILD: &str = "01a00000-0005-7000-8000-000000000000";

fn parent(turns: [&str; 2]) -> CodexLog {
    let log = CodexLog::main().turn(turns[0]).prompt("Inherited question");
    let log = log.edit("e", "inherited.txt").result("e", "Done.").shell("c", "inherited-command");
    let log = log.failure("c", "Inherited error").using(100, 10).answer("Inherited answer");
    log.turn(turns[1]).prompt("Inherited request")
}

fn numbered(mut log: CodexLog) -> CodexLog {
    let lines = core::mem::take(&mut log.log.lines).into_iter().enumerate();
    lines.fold(log, |log, (ordinal, line)| log.raw(line).patched(json!({"ordinal": ordinal})))
}

/// A parent and its forked child, for each way in which a log shows where the copy ends.
fn forks(own_work: fn(CodexLog) -> CodexLog) -> Vec<(&'static str, InMemory)> {
    let copy = |parent: &CodexLog, fields: Value| {
        let mut child = CodexLog::thread(CHILD).header_of_task(SESSION, "/root/lint");
        child.log.lines.truncate(1);
        child.with(json!({"forked_from_id": SESSION})).with(fields).history_of(parent)
    };
    let abort = |log: CodexLog| log.event(json!({"type": "turn_aborted"}));
    let plain = parent(["one", "two"]);
    let timed = parent([PARENTS_FIRST_TURN, PARENTS_SECOND_TURN]);
    let mark = json!({"subagent_history_start_ordinal": plain.log.lines.len() + 2});
    let marked = numbered(own_work(abort(copy(&plain, mark)).turn("three")));
    let by_ids = own_work(abort(copy(&timed, json!({}))).turn(CHILDS_TURN));
    let by_open_turn = own_work(copy(&plain, json!({})).turn("three"));
    let by_pause = own_work(abort(copy(&plain, json!({}))).ago(58).turn("three"));
    vec![
        ("ordinals", files(&[&plain, &marked])),
        ("the times in turn ids", files(&[&timed, &by_ids])),
        ("a turn within a turn", files(&[&plain, &by_open_turn])),
        ("a pause", files(&[&plain, &by_pause])),
    ]
}

fn lint(log: CodexLog) -> CodexLog {
    let log = log.mail("/root", "NEW_TASK", "Own task").shell("own", "own-command");
    log.result("own", "Fine.").using(30, 3).answer("Own answer")
}

fn tail(files: &InMemory, tool: &str, after_line: u64) -> Value {
    ask(files, tool, json!({"path": CHILD, "count": 9, "after_line": after_line}))["entries"].take()
}

#[test]
fn a_fork_that_has_said_nothing_has_none_of_its_parents_words_calls_or_endings() {
    for (way, files) in forks(|log| log) {
        let row = files.row_of(CHILD);
        assert_eq!(files.state_of(CHILD), "working", "{way}");
        assert_eq!(json!([row["last_text"], row["calls"], row["errors"]]), json!([null, 0, 0]));
        assert_eq!(tail(&files, "get_last_status", 0), json!([]), "{way}");
        assert_eq!(tail(&files, "get_last_tools", 0), json!([]), "{way}");
    }
}

#[test]
fn a_forks_tail_is_its_own_from_whichever_line_it_is_read() {
    for (way, files) in forks(lint) {
        for after_line in 0..=14 {
            let texts = column(&tail(&files, "get_last_status", after_line), "texts");
            assert_eq!(texts, json!([["Own answer"]]), "{way}, after {after_line}");
            let tools = column(&tail(&files, "get_last_tools", after_line), "tools");
            let own = json!({"name": "exec_command", "input": {"cmd": "own-command"}});
            assert_eq!(tools, json!([[own]]), "{way}, after {after_line}");
        }
    }
}

#[test]
fn what_a_fork_copied_is_found_counted_and_blamed_only_in_its_parent() {
    for (way, files) in forks(lint) {
        let finders = |query| {
            column(&files.reply_with("search_logs", json!({"query": query}))["matches"], "agent_id")
        };
        assert_eq!(finders("Inherited answer"), json!(["main"]), "{way}");
        assert_eq!(finders("Own answer"), json!([CHILD]), "{way}");
        assert_eq!(finders("Own task"), json!([CHILD]), "{way}");
        assert_eq!(files.failures(&["agent_id"]), json!([["main"]]), "{way}");
        let changed = files.reply("get_changed_files");
        assert_eq!(column(&changed["files"], "agents"), json!([["main"]]), "{way}");
        assert_eq!(files.tokens(), json!([130, 13]), "{way}");
        let own = files.reply_with("get_session_metrics", json!({"session_id": CHILD}));
        assert_eq!(own["prompt_metrics"]["prompt"], "Own task", "{way}");
    }
}

#[test]
fn a_fork_that_copied_nothing_keeps_all_its_lines_and_needs_no_note() {
    let header = json!({"forked_from_id": OTHER_SESSION, "history_base": {"ordinal": 40}});
    let log = CodexLog::thread(SESSION).header(header).turn("one").prompt("Go on.").using(30, 3);
    let log = log.with(json!({"info": {"total_token_usage": {"input_tokens": 9030}}}));
    let log = log.answer("Own answer");
    assert_eq!(log.row_of("main")["last_text"], "Own answer");
    assert_eq!(log.tokens(), json!([30, 3]));
    assert_eq!(log.reply("get_session_metrics")["notes"], Value::Null);
}

fn task(id: &str, parent: &str, name: &str) -> CodexLog {
    CodexLog::thread(id).header_of_task(parent, name).prompt("Work.").text(name)
}

fn team() -> InMemory {
    let main = CodexLog::main().prompt("Check it.").spawned("/root/lint");
    let child = task(CHILD, SESSION, "/root/lint").spawned("/root/lint/docs");
    files(&[&main, &child, &task(GRANDCHILD, CHILD, "/root/lint/docs")])
}

#[test]
fn a_child_is_listed_once_and_described_by_its_task_name() {
    assert_eq!(team().agents(), json!([CHILD, GRANDCHILD, "main"]));
    let row = team().row_of(GRANDCHILD);
    assert_eq!(row["parent"], CHILD);
    assert!(row["description"].as_str().unwrap().ends_with("docs"), "{row}");
}

#[test]
fn a_task_name_or_its_last_part_serves_wherever_an_id_does() {
    let files = team();
    for name in ["/root/lint/docs", "docs"] {
        let tail = ask(&files, "get_last_status", json!({"path": name, "count": 1}));
        assert_eq!(tail["entries"][0]["texts"], json!(["/root/lint/docs"]), "{name}");
        let states = ask(&files, "get_agent_states", json!({"session_id": name}));
        assert_eq!(column(&states["agents"], "agent_id"), json!([GRANDCHILD]), "{name}");
        let timeline = files.reply_with("get_context_timeline", json!({"agent_id": name}));
        assert_eq!(timeline["agent_id"], GRANDCHILD, "{name}");
    }
    for name in ["doc", "ocs", "/root/docs"] {
        let reply = try_ask(&files, "get_agent_states", json!({"session_id": name}));
        assert!(reply.is_err(), "{name}");
    }
}

#[test]
fn a_task_name_that_two_sessions_use_is_answered_with_a_note() {
    let other_main = CodexLog::thread(OTHER_SESSION).header(json!({}));
    let (own, other) =
        (task(CHILD, SESSION, "/root/a"), task(GRANDCHILD, OTHER_SESSION, "/root/a"));
    let files = files(&[&CodexLog::main(), &own, &other_main, &other]);
    let reply = ask(&files, "get_agent_states", json!({"session_id": "a"}));
    assert!(has_note(&reply, "2 agents are called a"), "{reply}");
    let timeline = files.reply_with("get_context_timeline", json!({"agent_id": "a"}));
    assert_eq!(timeline["agent_id"], CHILD);
}

fn awaiting_a_child_without_a_log() -> CodexLog {
    CodexLog::main().prompt("Check it.").spawned("/root/lint").ago(30)
}

#[test]
fn a_child_without_a_log_keeps_its_parent_waiting_until_it_reports() {
    let after = |kind| awaiting_a_child_without_a_log().mail("/root/lint", kind, "Hm").answer("Ok");
    assert_eq!(after("MESSAGE").state(), "waiting subagents");
    assert_eq!(after("FINAL_ANSWER").state(), "finished");
    assert_eq!(after("FINAL_ANSWER").agents(), json!(["main"]));
}

#[test]
fn an_item_tells_of_the_end_of_a_child_without_a_log() {
    let activity = |id, kind| {
        let type_name = "SubAgentActivity";
        json!({"type": type_name, "id": id, "kind": kind, "agent_thread_id": CHILD})
    };
    for (kind, state) in [
        ("interacted", "waiting subagents"),
        ("completed", "finished"),
        ("interrupted", "finished"),
    ] {
        let log = CodexLog::main().launch("a", "lint", "Go.").step(activity("a", "started"));
        let log = log.result("a", r#"{"task_name":"/root/lint"}"#).step(activity("b", kind));
        assert_eq!(log.answer("Ok").state(), state, "{kind}");
    }
}

#[test]
fn closing_a_child_by_its_whole_task_name_ends_the_wait_for_it() {
    let log = awaiting_a_child_without_a_log();
    let log = log.call("c", "close_agent", json!({"target": "/root/lint"})).result("c", "{}");
    assert_eq!(log.answer("Ok").state(), "finished");
}

#[test]
fn closing_a_child_by_the_last_part_of_its_task_name_ends_the_wait_for_it() {
    let log = awaiting_a_child_without_a_log();
    let log = log.call("c", "close_agent", json!({"target": "lint"})).result("c", "{}");
    assert_eq!(log.answer("Ok").state(), "finished");
}

#[test]
fn a_report_is_found_by_a_default_search_and_is_neither_last_words_nor_a_prompt() {
    for kind in ["MESSAGE", "FINAL_ANSWER"] {
        let log = CodexLog::main().text("Waiting.").mail("/root/lint", kind, "Two long lines");
        assert_eq!(log.matches("long lines"), json!([["main", 4, "tool_result"]]), "{kind}");
        assert_eq!(log.row_of("main")["last_text"], "Waiting.", "{kind}");
    }
}

#[test]
fn neither_an_encrypted_task_nor_the_echo_of_an_answer_is_found() {
    let content = json!([{"type": "encrypted_content", "encrypted_content": "needle"}]);
    let log = CodexLog::main().mail("/root", "NEW_TASK", "").with(json!({"content": content}));
    let log = log.event(json!({"type": "agent_message", "message": "needle"})).text("needle");
    assert_eq!(log.matches("needle"), json!([["main", 5, "text"]]));
}

#[test]
fn a_tool_search_is_a_call_that_a_search_finds() {
    let call = json!({"type": "tool_search_call", "call_id": "a", "arguments": {"query": "maps"}});
    let output = json!({"type": "tool_search_output", "call_id": "a", "tools": []});
    let log = CodexLog::main().item(call).item(output);
    assert_eq!(log.matches("maps"), json!([["main", 3, "tool_call"]]));
    assert_eq!(log.statuses(), json!(["ok"]));
}

fn listed_sessions(files: &InMemory) -> Value {
    let reply = ask(files, "get_recent_sessions", json!({}));
    columns(&reply["result"], &["session_id", "total_tokens"])
}

#[test]
fn the_guardian_is_counted_once_and_is_neither_listed_nor_searched() {
    let usage = json!({"input_tokens": 50, "output_tokens": 5});
    let main = CodexLog::main().prompt("Clean up.").using(100, 10).answer("Clean.");
    let main = main.event(json!({"type": "raw_response_completed", "token_usage": usage}));
    let source = json!({"subagent": {"other": "guardian"}});
    for (header, tokens_of_session) in [
        (json!({"source": source, "thread_source": "subagent", "parent_thread_id": SESSION}), 165),
        (json!({"thread_source": "guardian_review", "parent_thread_id": SESSION}), 165),
        (json!({"source": source}), 110),
    ] {
        let guardian = CodexLog::thread(CHILD).header(header).prompt("Judge it.").using(50, 5);
        let files = files(&[&main, &guardian]);
        assert_eq!((files.agents(), files.state()), (json!(["main"]), "finished".into()));
        assert_eq!(listed_sessions(&files), json!([[SESSION, tokens_of_session]]));
        assert_eq!(ask(&files, "get_cost_estimate", json!({}))["by_model"][0]["total_tokens"], 165);
        assert_eq!(files.matches("Judge"), json!([]));
        assert_eq!(ask(&files, "search_logs", json!({"query": "Judge"}))["matches"], json!([]));
    }
}

#[test]
fn a_review_is_a_subagent_or_without_its_parent_a_session() {
    let header = json!({"source": {"subagent": "review"}, "parent_thread_id": SESSION});
    let review = CodexLog::thread(CHILD).header(header).prompt("Review it.").using(50, 5);
    assert_eq!(files(&[&CodexLog::main(), &review]).agents(), json!([CHILD, "main"]));
    assert_eq!(listed_sessions(&review.files()), json!([[CHILD, 55]]));
}
