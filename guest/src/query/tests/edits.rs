use serde_json::{Value, json};

use crate::testing::*;

fn changes(log: &impl Replies, path: &str, fields: &[&str]) -> Value {
    let reply = log.reply_with("get_changed_files", json!({"path": path}));
    assert_eq!(reply["files"].as_array().unwrap().len(), 1, "{reply}");
    columns(&reply["files"][0]["changes"], fields)
}

fn with_tool(log: ClaudeLog, tool: &str, input: Value) -> ClaudeLog {
    log.times(1, |log, id| log.call(id, tool, input.clone()).result(id, "Done."))
}

#[test]
fn each_kind_of_edit_gives_only_the_lines_that_changed() {
    let edit = |old, new| json!({"file_path": "src/a.py", "old_string": old, "new_string": new});
    let several = json!({"file_path": "src/a.py", "edits": [edit("x", "y"), edit("z", "")]});
    let log = with_tool(
        ClaudeLog::main(),
        "Write",
        json!({"file_path": "src/a.py", "content": "1\n2\n"}),
    );
    let log = with_tool(log, "Edit", edit("same\nold\nend", "same\nnew\nend"));
    let log = with_tool(log, "MultiEdit", several).edit("f", "src/a.py").failure("f", "No match.");
    let log = log.edited("src/ba.py").ran("sed -i s/a/b/ src/a.py", "");
    let expected = json!([
        [1, "+1\n+2", null],
        [3, "-old\n+new", null],
        [5, "-x\n+y\n@@\n-z", null],
        [11, "", "sed -i s/a/b/ src/a.py"],
    ]);
    for path in ["a.py", "./src/a.py", "/app/src/a.py"] {
        assert_eq!(changes(&log, path, &["line", "diff", "command"]), expected, "{path}");
    }
    let none = log.reply_with("get_changed_files", json!({"path": "/src/a.py"}));
    assert!(none["files"] == json!([]) && has_note(&none, "changed 2 files"));
}

#[test]
fn the_edits_of_several_agents_come_in_order_and_in_pages() {
    let main = ClaudeLog::main().ago(50).edited("a.py").launch("l", "Fix", "Fix it.");
    let main = main.returned("l", "a1").ago(10).edited("a.py");
    let worker = ClaudeLog::subagent("a1").ago(30).prompt("Fix it.").edited("a.py");
    let all = files(&[&main, &worker]);
    assert_eq!(changes(&all, "a.py", &["agent_id"]), json!([["main"], ["a1"], ["main"]]));
    let page =
        all.reply_with("get_changed_files", json!({"path": "a.py", "offset": 1, "limit": 1}));
    assert_eq!(
        (&page["files"][0]["changes"][0]["agent_id"], &page["next_offset"]),
        (&json!("a1"), &json!(2))
    );
}

#[test]
fn a_patch_gives_each_file_its_own_part_wherever_it_stands() {
    let patch = "*** Begin Patch\n*** Update File: a.py\n@@\n-a\n+b\n\
                 *** Add File: lib/a.py\n+new\n*** End Patch";
    let in_shell = format!("apply_patch <<'EOF'\n{patch}\nEOF");
    let in_script = format!("await tools.apply_patch({})", json!(patch));
    for log in [
        CodexLog::main().shell("a", &in_shell).process_exited("a", 0, ""),
        CodexLog::main().script("a", &in_script).printed("a", &[]),
    ] {
        assert_eq!(changes(&log, "/app/a.py", &["diff"]), json!([["@@\n-a\n+b"]]));
        assert_eq!(changes(&log, "lib/a.py", &["diff"]), json!([["+new"]]));
    }
}

#[test]
fn a_step_shows_a_patch_that_a_script_computed() {
    let change = json!({"/app/a.py": {"type": "update", "unified_diff": "@@ -1 +1 @@\n-a\n+b\n"}});
    let log = CodexLog::main()
        .script("a", "await tools.apply_patch(make())")
        .step(json!({"type": "FileChange", "changes": change, "status": "completed"}))
        .printed("a", &[]);
    assert_eq!(changes(&log, "a.py", &["line", "diff"]), json!([[3, "@@ -1 +1 @@\n-a\n+b"]]));
}
