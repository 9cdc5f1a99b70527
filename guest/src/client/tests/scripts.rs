//! Codex's scripts: what their steps, what they print and their source say of a call.

use serde_json::{Value, json};

use crate::testing::{
    CodexLog, Replies, column, columns, command_item, printed_exit, running_source,
};

const PATCH_SOURCE: &str =
    r#"await tools.apply_patch("*** Begin Patch\n*** Add File: a.txt\n+a\n*** End Patch")"#;

fn start() -> CodexLog {
    CodexLog::main().prompt("Mend the build.")
}

fn file_item(path: &str, status: &str) -> Value {
    json!({"type": "FileChange", "status": status, "changes": {path: {"type": "update"}}})
}

fn mcp_item(status: &str, is_error: bool) -> Value {
    let result = json!({"content": [{"type": "text", "text": "No route"}], "isError": is_error});
    json!({"type": "McpToolCall", "server": "maps", "status": status, "result": result})
}

/// One script that prints nothing, with these items.
fn silent_script(source: &str, items: &[Value]) -> CodexLog {
    items.iter().cloned().fold(start().script("s", source), CodexLog::step).printed("s", &[])
}

#[test]
fn any_failed_item_makes_its_script_one_failed_call() {
    let mut completed_with_a_code = command_item("make", 1, "No rule");
    completed_with_a_code["status"] = "completed".into();
    let mut failed_patch = file_item("/app/a.txt", "failed");
    failed_patch["stderr"] = "Read-only".into();
    for (item, words) in [
        (command_item("make", 2, "No rule"), "No rule"),
        (completed_with_a_code, "No rule"),
        (failed_patch, "Read-only"),
        (mcp_item("failed", true), "No route"),
        (mcp_item("completed", true), "No route"),
    ] {
        let fine = command_item("ls", 0, "a.txt");
        let log = silent_script("await work()", &[fine.clone(), item.clone(), fine]);
        assert_eq!(log.statuses(), json!(["error"]), "{item}");
        let failures = log.failures(&["count", "result_line", "error"]);
        assert_eq!([&failures[0][0], &failures[0][1]], [1, 6], "{item}");
        assert!(failures[0][2].to_string().contains(words), "{failures}");
        assert_eq!(log.changed_files(), json!([]), "{item}");
    }
}

#[test]
fn a_script_whose_items_went_well_is_no_failure_whatever_their_output_says() {
    let output = "Script failed\nProcess exited with code 1\nRejected(";
    let log = start().script("s", "text(await work())").step(command_item("cat log", 0, output));
    let log = log.step(mcp_item("completed", false)).printed("s", &[output.into()]);
    assert_eq!(log.statuses(), json!(["ok"]));
}

#[test]
fn a_failure_is_named_after_the_command_that_failed() {
    let items = [command_item("ls", 0, ""), command_item("make lint", 1, "Too long")];
    let log = silent_script("for (const cmd of list) await tools.exec_command({cmd})", &items);
    assert_eq!(log.failures(&["tool", "summary"]), json!([["exec", "make lint"]]));
}

#[test]
fn the_line_of_a_failed_item_can_be_opened_and_is_not_found_twice() {
    let log = start().script("s", &running_source("make")).step(command_item("make", 2, "No rule"));
    let log = log.printed("s", &[printed_exit("s", 2, "No rule")]);
    let line = json!({"session_id": null, "path": log.log.path(), "line": 5});
    assert_eq!(log.reply_with("read_line", line)["text"], "No rule");
    assert_eq!(log.matches("No rule"), json!([["main", 6, "tool_result"]]));
}

#[test]
fn without_items_a_printed_exit_code_counts_at_any_depth() {
    for (code, status) in [(0, "ok"), (2, "error")] {
        let result = printed_exit("s", code, "No rule");
        for printed in [
            vec![result.clone()],
            vec![printed_exit("t", 0, "Fine"), result.clone()],
            vec![json!([{"status": "fulfilled", "value": result}])],
            vec![json!({"build": {"first": result}})],
            vec![format!("{result:#}").into()],
        ] {
            let log = start().script("s", &running_source("make")).printed("s", &printed);
            assert_eq!(log.statuses(), json!([status]), "{printed:?}");
        }
    }
}

#[test]
fn an_exit_code_in_the_data_that_a_command_prints_is_no_failure() {
    let saved_result = printed_exit("earlier", 1, "No rule").to_string();
    for printed in [
        printed_exit("s", 0, &saved_result),
        json!({"job": "nightly", "exit_code": 1}),
        json!({"job": "nightly", "exit_code": 1, "wall_time_seconds": 4.5}),
    ] {
        let log = start().script("s", &running_source("cat report.json"));
        assert_eq!(
            log.printed("s", core::slice::from_ref(&printed)).statuses(),
            json!(["ok"]),
            "{printed}"
        );
    }
}

#[test]
fn an_item_goes_before_a_saved_result_that_its_command_prints() {
    let saved = printed_exit("earlier", 1, "No rule");
    let log = start().script("s", "text((await tools.exec_command({cmd: 'cat saved'})).output)");
    let log = log.step(command_item("cat saved", 0, &saved.to_string())).printed("s", &[saved]);
    assert_eq!(log.statuses(), json!(["ok"]));
}

#[test]
fn items_give_the_files_that_a_script_computes_and_not_those_that_it_skips() {
    let mut moved = file_item("/app/old.txt", "completed");
    moved["changes"]["/app/old.txt"]["move_path"] = "/app/new.txt".into();
    let mut redirect = command_item("date > stamp.txt", 0, "");
    redirect["cwd"] = "file:///app/my%20docs".into();
    let log = silent_script(&format!("if (never) {PATCH_SOURCE}"), &[moved, redirect]);
    assert_eq!(
        columns(&log.reply("get_changed_files")["files"], &["path", "certain", "edits"]),
        json!([
            ["/app/my docs/stamp.txt", false, 1],
            ["/app/new.txt", true, 1],
            ["/app/old.txt", true, 1],
        ])
    );
}

#[test]
fn a_script_without_items_changed_nothing_in_a_rollout_that_has_them() {
    let user_item = json!({"type": "UserMessage"});
    let script = |log: CodexLog| log.script("s", PATCH_SOURCE).printed("s", &[]);
    assert_eq!(script(start()).changed_files(), json!(["/app/a.txt"]));
    assert_eq!(script(start().step(user_item.clone())).changed_files(), json!([]));
    assert_eq!(script(start()).step(user_item).changed_files(), json!([]));
    let after_a_plan = start().step(json!({"type": "Plan"}));
    assert_eq!(script(after_a_plan).changed_files(), json!(["/app/a.txt"]));
}

#[test]
fn a_patch_event_goes_before_the_source_of_its_script() {
    for (success, files, status) in
        [(true, json!(["/app/b.txt"]), "ok"), (false, json!([]), "error")]
    {
        let end = json!({"type": "patch_apply_end", "call_id": "inner", "success": success});
        let log = start().script("s", PATCH_SOURCE).event(end);
        let log = log.with(json!({"changes": {"/app/b.txt": {"type": "add"}}})).printed("s", &[]);
        assert_eq!((log.changed_files(), log.statuses()), (files, json!([status])));
    }
}

#[test]
fn a_change_stays_when_its_script_goes_on_to_fail() {
    let log = start().script("s", PATCH_SOURCE).step(file_item("/app/a.txt", "completed"));
    assert_eq!(log.threw("s", "TypeError").changed_files(), json!(["/app/a.txt"]));
}

#[test]
fn a_declined_item_changed_nothing_and_is_no_failure() {
    let mut command = command_item("rm a.txt", -1, "");
    command["status"] = "declined".into();
    for item in [file_item("/app/a.txt", "declined"), command] {
        let log = silent_script(PATCH_SOURCE, &[item]);
        assert_eq!(log.statuses(), json!(["denied"]));
        assert_eq!((log.changed_files(), log.failures(&["tool"])), (json!([]), json!([])));
    }
}

#[test]
fn the_item_of_a_direct_call_goes_by_its_id_and_counts_its_change_once() {
    let log = start().edit("a", "a.txt").call("b", "route", json!({}));
    let log = log.step(mcp_item("failed", true)).with(json!({"item": {"id": "b"}}));
    let log = log.result("a", "Done.").result("b", "No route");
    let log = log.step(file_item("/app/a.txt", "completed")).with(json!({"item": {"id": "a"}}));
    assert_eq!(log.statuses(), json!(["ok", "error"]));
    assert_eq!(column(&log.reply("get_changed_files")["files"], "edits"), json!([1]));
}

#[test]
fn the_items_of_parallel_scripts_go_to_the_script_that_names_their_command() {
    let (lint, build) = (command_item("make lint", 1, "Too long"), command_item("make", 0, ""));
    for [first, second] in [[lint.clone(), build.clone()], [build, lint]] {
        let log = start().script("a", &running_source("make lint"));
        let log = log.script("b", &running_source("make")).step(first).step(second);
        assert_eq!(log.printed("a", &[]).printed("b", &[]).statuses(), json!(["error", "ok"]));
    }
}

#[test]
fn the_patch_of_one_of_two_parallel_scripts_goes_to_the_script_that_holds_it() {
    let log = start().script("a", PATCH_SOURCE).script("b", &running_source("make"));
    let log = log.step(file_item("/app/a.txt", "failed")).step(command_item("make", 0, ""));
    assert_eq!(log.printed("a", &[]).printed("b", &[]).statuses(), json!(["error", "ok"]));
}

#[test]
fn a_command_that_a_person_ran_is_no_part_of_an_earlier_script() {
    for command in ["make docs", "make"] {
        let log = silent_script(&running_source("make"), &[command_item("make", 0, "")]);
        let log = log.answer("Built.").ago(20).step(command_item(command, 1, "No rule"));
        let log = log.with(json!({"item": {"source": "user_shell"}})).began_ago(21);
        assert_eq!(log.statuses(), json!(["ok"]), "{command}");
    }
}

#[test]
fn some_failures_are_only_a_bare_text() {
    for (tool, text, status) in [
        ("write_stdin", "write_stdin failed: no process 4", "error"),
        ("view_image", "unable to locate image at `/app/a.png`", "error"),
        ("spawn_agent", "collab spawn failed: too many threads", "error"),
        ("spawn_agent", "That name is taken.", "error"),
        ("spawn_agent", r#"{"task_name":"/root/lint"}"#, "ok"),
        ("read_notes", "Yesterday write_stdin failed: twice", "ok"),
        ("read_notes", "enum Verdict { Rejected(String) }", "ok"),
    ] {
        let log = start().call("a", tool, json!({})).result("a", text);
        assert_eq!(log.statuses(), json!([status]), "{text}");
    }
}

#[test]
fn a_refused_approval_is_denied_however_long_its_command_is() {
    for command in ["rm -r build".to_owned(), format!("rm {}", "build/old.o ".repeat(80))] {
        let text = format!("exec_command failed for `{command}`: Rejected(\"not now\")");
        let direct = start().shell("a", &command).result("a", &text);
        let in_script = start().script("a", &running_source(&command)).threw("a", &text);
        for log in [direct, in_script] {
            assert_eq!((log.statuses(), log.changed_files()), (json!(["denied"]), json!([])));
        }
    }
}

#[test]
fn a_script_that_prints_the_word_of_a_refusal_and_then_throws_has_failed() {
    let texts = ["Script failed\nOutput:\n", "Rejected(String),", "Script error:\nTypeError"];
    let blocks = texts.map(|text| json!({"type": "input_text", "text": text}));
    let log = start().script("a", "await work()").printed("a", &[]).with(json!({"output": blocks}));
    assert_eq!(log.statuses(), json!(["error"]));
}

#[test]
fn an_mcp_event_marks_a_failure_before_or_after_the_output() {
    for (result, status) in [
        (json!({"Ok": {"content": [], "isError": true}}), "error"),
        (json!({"Err": "The server is gone"}), "error"),
        (json!({"Ok": {"content": [], "isError": false}}), "ok"),
    ] {
        let end = json!({"type": "mcp_tool_call_end", "call_id": "a", "result": result});
        let call = start().call("a", "mcp__maps__route", json!({}));
        assert_eq!(call.clone().event(end.clone()).result("a", "Hm").statuses(), json!([status]));
        assert_eq!(call.result("a", "Hm").event(end).statuses(), json!([status]));
    }
}

#[test]
fn a_patch_through_the_shell_changes_its_files_for_certain() {
    let patch = "*** Begin Patch\n*** Add File: a.txt\n+x > y\n*** End Patch";
    let command = format!("cd lib && apply_patch <<'EOF'\n{patch}\nEOF");
    let in_list = json!({"command": ["bash", "-lc", command]});
    for log in [
        start().shell("a", &command).process_exited("a", 0, ""),
        start().call("a", "shell", in_list).process_exited("a", 0, ""),
        start().script("a", &running_source(&command)).printed("a", &[]),
    ] {
        let files = columns(&log.reply("get_changed_files")["files"], &["path", "certain"]);
        assert_eq!(files, json!([["/app/lib/a.txt", true]]));
    }
    assert_eq!(start().shell("a", &command).failure("a", "No match").changed_files(), json!([]));
    let only_saved = start().shell("a", &format!("cat <<'EOF'\n{patch}\nEOF"));
    assert_eq!(only_saved.process_exited("a", 0, "").changed_files(), json!([]));
}
