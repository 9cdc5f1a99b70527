use serde_json::{Value, json};

use crate::prelude::*;
use crate::testing::*;

const BRIEF: &str = "get_agent_brief";

fn todo_write(log: ClaudeLog, id: &str, statuses: &[&str]) -> ClaudeLog {
    let item = |(n, status)| json!({"content": format!("Step {n}"), "status": status});
    log.call(
        id,
        "TodoWrite",
        json!({"todos": statuses.iter().enumerate().map(item).collect::<Value>()}),
    )
}

fn created(log: ClaudeLog, id: u32) -> ClaudeLog {
    let result = format!("Task #{id} created successfully: Job {id}");
    log.times(1, |log, call| log.call(call, "TaskCreate", json!({})).result(call, &result))
}

fn updated(log: ClaudeLog, fields: Value) -> ClaudeLog {
    log.times(1, |log, id| log.call(id, "TaskUpdate", fields.clone()).result(id, "Updated."))
}

#[test]
fn it_has_the_task_the_claim_and_the_files() {
    let log = ClaudeLog::main().prompt("Add tar.").edited("a.py").edited("b.py").edited("a.py");
    assert_eq!(log.reply(BRIEF).get("last_prompt"), None);
    let log = log.ran("ls > listing", "").failed("ls x", "no x").prompt("And zip.").answer("Done.");
    let brief = log.reply(BRIEF);
    assert_eq!(
        columns(&json!([brief]), &["state", "task", "last_prompt", "last_text", "failures"]),
        json!([["finished", "Add tar.", "And zip.", "Done.", 1]])
    );
    assert_eq!(
        columns(&brief["files"], &["path", "edits"]),
        json!([["/app/a.py", 2], ["/app/b.py", 1]])
    );
}

#[test]
fn a_subagents_brief_is_its_own_and_resumes_its_session() {
    let main = ClaudeLog::main().prompt("Go.").launch("l", "Lint", "Lint it.").launched("l", "a1");
    let worker = ClaudeLog::subagent("a1").prompt("Lint it.").patched(json!({"cwd": "/tree"}));
    let worker = worker.call("h", "SubagentHandback", json!({"message": "Clean."}));
    let brief = files(&[&main, &worker]).reply_with(BRIEF, json!({"session_id": "a1"}));
    assert_eq!(
        columns(&json!([brief]), &["agent_id", "task", "last_text", "resume"]),
        json!([["a1", "Lint it.", "Clean.", format!("cd /app && claude --resume {SESSION}")]])
    );
}

#[test]
fn a_folder_is_only_ever_one_word_of_the_resume_command() {
    for (folder, start) in [
        ("/my app/$(it's)", r"cd '/my app/$(it'\''s)' && "),
        (r"C:\My App", r#"cd "C:\My App" && "#),
        (r"C:\%PATH%", ""),
        ("/two\nlines", ""),
        ("--help", ""),
    ] {
        let log = CodexLog::thread(SESSION).header(json!({"cwd": folder})).prompt("Go.");
        assert_eq!(log.reply(BRIEF)["resume"], format!("{start}codex resume {SESSION}"));
    }
    let odd = ClaudeLog::session("a; reboot").prompt("Go.");
    assert_eq!(ask(&odd.files(), BRIEF, json!({})).get("resume"), None);
}

#[test]
fn the_todo_list_is_the_last_that_was_written_with_success() {
    let log = todo_write(ClaudeLog::main(), "a", &["pending"; 3]).result("a", "Done.");
    let log = todo_write(log, "b", &["completed", "in_progress"]).result("b", "Done.");
    let log = todo_write(log, "c", &["completed"; 2]).failure("c", "Invalid.");
    assert_eq!(log.reply(BRIEF)["todo"], json!({"done": 1, "open": ["Step 1"]}));
}

#[test]
fn tasks_are_added_changed_and_ticked_off_by_subagents() {
    let main = (1..=4).fold(ClaudeLog::main(), created);
    let main = updated(main, json!({"taskId": "2", "status": "deleted"}));
    let main = updated(main, json!({"taskId": "3", "subject": "Port it"}));
    let main = main.launch("l", "Help", "Do job 1.").launched("l", "a1");
    let worker = ClaudeLog::subagent("a1").ago(30).prompt("Do job 1.");
    let worker = updated(worker, json!({"taskId": "1", "status": "completed"}));
    let brief = files(&[&main, &worker]).reply(BRIEF);
    assert_eq!(brief["todo"], json!({"done": 1, "open": ["Port it", "Job 4"]}));
}

#[test]
fn a_plan_is_read_from_a_script_unless_that_computes_it() {
    let with_plan = |plan: &str| {
        let source = format!("await tools.update_plan({{explanation: 'So.', plan: {plan}}});");
        let earlier = json!({"plan": [{"step": "Old", "status": "pending"}]});
        let log = CodexLog::main().call("a", "update_plan", earlier).result("a", "Plan updated");
        log.script("b", &source).printed("b", &[]).reply(BRIEF)
    };
    let literal =
        with_plan(r#"[{step: "Read", status: "completed"}, {"status": 'pending', step: `Port`},]"#);
    assert_eq!(literal["todo"], json!({"done": 1, "open": ["Port"]}));
    for computed in ["steps", "[{step: name, status: 'pending'}]", "['a'].map(toStep)"] {
        let brief = with_plan(computed);
        assert!(brief.get("todo").is_none() && has_note(&brief, "computed"), "{brief}");
    }
}

#[test]
fn it_stays_small_whatever_the_log_holds_and_says_what_it_cut() {
    for letter in ["x", "상", "\u{1}"] {
        let long = letter.repeat(3000);
        let log = ClaudeLog::main().prompt(&long).raw("damaged").prompt(&format!("{long}!"));
        let log = log.times(40, |log, id| {
            log.failed(&format!("pytest {}{long}", &id[id.len() - 3..]), &long)
                .edited(&format!("{long}{id}"))
        });
        let todos: Value = (0..40).map(|_| json!({"content": long, "status": "pending"})).collect();
        let log = log.call("t", "TodoWrite", json!({"todos": todos})).result("t", "").text(&long);
        let brief = ask(&log.files(), BRIEF, json!({}));
        assert!(brief.to_string().len() < 3000, "{brief}");
        assert!(
            ["of 40 files", "of 40 open items", "older checks"]
                .iter()
                .all(|it| has_note(&brief, it))
        );
    }
}
