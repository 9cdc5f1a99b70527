//! Gemini CLI: responses that are written again and again, and turns that nothing ends.

use serde_json::{Value, json};

use super::conformance::Samples;
use crate::in_memory::InMemory;
use crate::testing::{
    AnyLog, OTHER_SESSION, Replies, SESSION, ask, column, columns, files, has_note, try_ask,
};
use crate::wit::Error;

const NAME: &str = "app/chats/session-2027-01-15T07-00-00000000.jsonl";

fn chat(name: &str, session: &str, prompt: &str) -> AnyLog {
    let log = AnyLog::new(name);
    let header =
        json!({"sessionId": session, "projectHash": "h", "startTime": log.log.timestamp()});
    let log = message(log.raw(header), "user", json!([{"text": "<session_context>Linux"}]));
    message(log, "user", json!([{"text": prompt}]))
}

fn message(log: AnyLog, kind: &str, content: Value) -> AnyLog {
    let (id, timestamp) = (log.log.next_id("m"), log.log.timestamp());
    log.raw(json!({"id": id, "timestamp": timestamp, "type": kind, "content": content}))
}

fn response(log: AnyLog, text: &str) -> AnyLog {
    let tokens = json!({"input": 130, "cached": 30, "output": 15, "thoughts": 5});
    message(log, "gemini", json!(text))
        .patched(json!({"tokens": tokens, "model": "gemini-2.5-pro"}))
}

/// The last response once more, with these calls.
fn again_with(log: AnyLog, calls: Value) -> AnyLog {
    let last = log.log.lines.last().unwrap().clone();
    log.raw(last).patched(json!({"toolCalls": calls}))
}

fn scheduled(id: &str, name: &str, args: Value) -> Value {
    json!({"id": id, "name": name, "args": args, "status": "scheduled"})
}

fn shell(id: &str, command: &str) -> Value {
    scheduled(id, "run_shell_command", json!({"command": command}))
}

fn ended(call: &Value, status: &str, response: Value) -> Value {
    let mut call = call.clone();
    call["status"] = json!(status);
    call["result"] = json!([{"functionResponse": {"response": response}}]);
    call
}

fn exited(call: &Value, code: u32, process: u32) -> Value {
    let output =
        format!("Output: 2 tests failed\nExit Code: {code}\nProcess Group PGID: {process}");
    ended(call, "success", json!({"output": output}))
}

pub fn samples() -> Samples {
    let start = chat(NAME, SESSION, "Go");
    let make = shell("c1", "make test");
    let pending = again_with(response(start.clone(), ""), json!([make]));
    let edit = |id, path| scheduled(id, "replace", json!({"file_path": path}));
    let edits = json!([
        ended(&edit("c1", "/app/a.rs"), "success", json!({"output": "Done"})),
        ended(&edit("c2", "/app/b.rs"), "error", json!({"error": "No such text"})),
    ]);
    Samples {
        client: "gemini",
        finished_turn: again_with(response(start.clone(), "Done."), json!([])).log,
        failed_call: again_with(pending.clone(), json!([exited(&make, 2, 7)])).log,
        pending_call: Some(pending.log),
        changed_file: again_with(response(start.clone(), ""), edits).log,
        failed_turn: message(start, "error", json!("[API Error: Overloaded]")).log,
        unknown_record: json!({"type": "hologram", "id": null}),
    }
}

pub fn printed(log: AnyLog, kind: &str, fields: Value) -> AnyLog {
    let timestamp = log.log.timestamp();
    log.raw(json!({"type": kind, "timestamp": timestamp})).patched(fields)
}

pub fn samples_of_stream() -> Samples {
    let init = json!({"session_id": SESSION, "model": "gemini-2.5-pro"});
    let start = printed(AnyLog::new("out.jsonl"), "init", init);
    let start = printed(start, "message", json!({"role": "user", "content": "Go"}));
    let piece = |log, text| {
        printed(log, "message", json!({"role": "assistant", "content": text, "delta": true}))
    };
    let call = |log, id, name, input| {
        printed(log, "tool_use", json!({"tool_id": id, "tool_name": name, "parameters": input}))
    };
    let failure = |log, id| {
        let error = json!({"message": "2 tests failed"});
        printed(log, "tool_result", json!({"tool_id": id, "status": "error", "error": error}))
    };
    let counts =
        json!({"input_tokens": 130, "cached": 30, "output_tokens": 15, "total_tokens": 150});
    let end = json!({"status": "success", "stats": {"models": {"gemini-2.5-pro": counts}}});
    let pending = call(start.clone(), "c1", "run_shell_command", json!({"command": "make test"}));
    let edited = call(start.clone(), "c1", "replace", json!({"file_path": "/app/a.rs"}));
    let edited = printed(edited, "tool_result", json!({"tool_id": "c1", "status": "success"}));
    Samples {
        client: "gemini",
        finished_turn: printed(piece(piece(start.clone(), "Do"), "ne."), "result", end).log,
        failed_call: failure(pending.clone(), "c1").log,
        pending_call: Some(pending.log),
        changed_file: failure(
            call(edited, "c2", "replace", json!({"file_path": "/app/b.rs"})),
            "c2",
        )
        .log,
        failed_turn: printed(
            start,
            "result",
            json!({"status": "error", "error": {"message": "Overloaded"}}),
        )
        .log,
        unknown_record: json!({"type": "hologram"}),
    }
}

#[test]
fn a_response_without_calls_ends_the_turn_only_after_two_seconds() {
    let answered = |seconds| response(chat(NAME, SESSION, "Go").ago(seconds), "Done.");
    assert_eq!(answered(1).state(), "working");
    assert_eq!(answered(3).state(), "finished");
    answered(3).assert_evidence("main", "inferred");
    assert_eq!(again_with(answered(3), json!([shell("c1", "make")])).state(), "working");
    assert_eq!(response(chat(NAME, SESSION, "Go"), "").state(), "working");
}

#[test]
fn where_a_call_is_written_only_at_its_end_a_long_output_with_few_words_is_no_answer() {
    let old = chat(NAME, SESSION, "Go").raw(json!({"$set": {"messages": []}}));
    assert_eq!(response(old.clone(), "Looking.").state(), "working");
    assert_eq!(response(old, "All of the tests pass now, as asked.").state(), "finished");
}

#[test]
fn results_that_come_one_by_one_are_each_read_at_their_own_line() {
    let [first, second] = [shell("c1", "make"), shell("c2", "make test")];
    let log = again_with(response(chat(NAME, SESSION, "Go"), "Both."), json!([first, second]));
    let log = again_with(log, json!([first, exited(&second, 2, 7)]));
    let log = again_with(log, json!([exited(&first, 0, 8), exited(&second, 2, 7)]));
    let read = ask(&log.files(), "read_log", json!({"path": SESSION, "from_line": 4}));
    let expected = json!([
        [4, "text", null],
        [5, "tool_call", null],
        [5, "tool_call", null],
        [6, "tool_result", "error"],
        [7, "tool_result", "ok"]
    ]);
    assert_eq!(columns(&read["entries"], &["line", "kind", "status"]), expected);
}

#[test]
fn equal_failures_are_a_loop_although_their_process_groups_differ() {
    let mut log = chat(NAME, SESSION, "Go");
    for process in 0..4 {
        let call = shell(&format!("c{process}"), "make test");
        log = again_with(response(log, ""), json!([exited(&call, 2, process)]));
    }
    assert_eq!(log.state(), "looping repeats attention");
}

#[test]
fn the_messages_that_a_compaction_keeps_are_not_said_twice() {
    let log = response(chat(NAME, SESSION, "Go"), "Done.").ago(30);
    let log = message(log, "user", json!([{"text": "<state_snapshot>So far</state_snapshot>"}]));
    let log = message(
        message(log, "user", json!([{"text": "Go"}])),
        "gemini",
        json!([{"text": "Done."}]),
    );
    let log = message(log.ago(20), "user", json!([{"text": "Go on"}]));
    let read = ask(&log.files(), "read_log", json!({"path": SESSION}));
    let texts = json!(["Go", "Done.", "The context window was compacted.", "Go on"]);
    assert_eq!(column(&read["entries"], "text"), texts);
    assert_eq!(log.reply("get_session_metrics")["prompt_metrics"]["lower_bound"], true);
}

#[test]
fn a_subagent_is_found_by_its_folder_and_its_failure_by_its_parent() {
    let launch = scheduled("c1", "invoke_agent", json!({"prompt": "Audit it"}));
    let running = again_with(response(chat(NAME, SESSION, "Go"), ""), json!([launch]));
    let child =
        chat(&format!("app/chats/{SESSION}/{OTHER_SESSION}.jsonl"), OTHER_SESSION, "Audit it");
    assert_eq!(files(&[&running, &child]).state(), "waiting subagents");
    assert_eq!(files(&[&running, &child]).state_of(OTHER_SESSION), "working");

    let mut result = ended(&launch, "success", json!({"output": "It failed."}));
    result["resultDisplay"] = json!({"isSubagentProgress": true, "state": "error"});
    let both = files(&[&again_with(running, json!([result])), &child]);
    assert_eq!(both.row_of(OTHER_SESSION)["state"], "failed");
    assert_eq!(column(&both.reply("get_problems")["failures"], "tool"), json!(["invoke_agent"]));
}

#[test]
fn sessions_whose_ids_start_alike_are_told_apart_and_have_their_folder() {
    let other = chat(&NAME.replace("07-00", "07-01"), OTHER_SESSION, "Other");
    let files = files(&[&chat(NAME, SESSION, "Go"), &other]).with("app/.project_root", "/app\n");
    let read = ask(&files, "read_log", json!({"path": OTHER_SESSION}));
    assert_eq!(column(&read["entries"], "text"), json!(["Other"]));
    let by_prefix = try_ask(&files, "read_log", json!({"path": "00000000"}));
    assert!(matches!(by_prefix, Err(Error::InvalidArgument(_))), "{by_prefix:?}");
    let listed = ask(&files, "get_recent_sessions", json!({"query": "Other"}));
    let resume = format!("cd /app && gemini --resume {OTHER_SESSION}");
    assert_eq!(columns(&listed["result"], &["cwd", "resume"]), json!([["/app", resume]]));
}

#[test]
fn an_older_document_reads_as_its_lines_do_and_yields_to_them() {
    let log = samples().failed_call;
    let mut lines = log.lines.iter().map(|line| line.parse::<Value>().unwrap());
    let mut document = lines.next().unwrap();
    document["messages"] = lines.collect();
    let (name, text) = (NAME.strip_suffix('l').unwrap(), format!("{document:#}"));
    let alone = InMemory::default().with(name, &text);
    assert_eq!(
        alone.reply("get_problems")["failures"],
        files(&[&log]).reply("get_problems")["failures"]
    );

    let listed = ask(&files(&[&log]).with(name, &text), "get_recent_sessions", json!({}));
    assert_eq!(column(&listed["result"], "path"), json!([log.path()]));

    let cut = InMemory::default().with(name, &text[..text.len() - 9]);
    let refusal = try_ask(&cut, "get_last_status", json!({"path": format!("/logs/{name}")}));
    assert!(matches!(refusal, Err(Error::MalformedLine(_))), "{refusal:?}");
}

#[test]
fn the_stream_says_that_it_lacks_exit_statuses_and_yields_to_the_log() {
    let stream = AnyLog { log: samples_of_stream().failed_call };
    assert!(has_note(&stream.reply("get_problems"), "no exit statuses"));
    let log = samples().failed_call;
    let listed = ask(&files(&[&stream, &log]), "get_recent_sessions", json!({}));
    assert_eq!(column(&listed["result"], "path"), json!([log.path()]));
}
