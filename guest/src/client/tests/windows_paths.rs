//! A file on Windows has many spellings, and one row among the changed files.

use serde_json::{Value, json};

use crate::testing::{ClaudeLog, CodexLog, Replies, SESSION, columns, command_item};

const FOLDER: &str = r"C:\app";

fn edits(log: &impl Replies) -> Value {
    columns(&log.reply("get_changed_files")["files"], &["path", "edits"])
}

fn codex() -> CodexLog {
    CodexLog::thread(SESSION).line("session_meta", json!({"id": SESSION, "cwd": FOLDER}))
}

#[test]
fn claude_codes_tools_and_both_its_shells_name_the_same_file() {
    let mut log = ClaudeLog::main();
    for (tool, input) in [
        ("Edit", json!({"file_path": r"C:\app\src\a.txt"})),
        ("Write", json!({"file_path": "c:/App/src/A.txt"})),
        ("Edit", json!({"file_path": r"src\a.txt"})),
        ("Bash", json!({"command": "echo hi > /c/app/src/a.txt"})),
        ("PowerShell", json!({"command": r"Get-Date > .\src\a.txt 2>$null"})),
        ("PowerShell", json!({"command": r#"cd src; 'hi' >> "C:\app\src\a.txt""#})),
        ("PowerShell", json!({"command": r"Set-Content -Path src\a.txt -Value hi"})),
    ] {
        log = log.times(1, |log, id| {
            log.call(id, tool, input.clone()).patched(json!({"cwd": FOLDER})).result(id, "Done.")
        });
    }
    assert_eq!(edits(&log), json!([[r"C:\app\src\a.txt", 7]]));
}

#[test]
fn codexs_patches_and_items_name_the_same_file() {
    let mut command = command_item("", 0, "");
    command["command"] = json!(["pwsh.exe", "-NoProfile", "-Command", r"Get-Date > src\a.txt"]);
    command["cwd"] = "file:///C:/app".into();
    let patch = json!({"type": "FileChange", "changes": {r"C:\app\src\a.txt": {}}});
    let log = codex().edit("a", "src/a.txt").result("a", "Done.");
    let log = log.script("s", "await work()").step(command).step(patch).printed("s", &[]);
    assert_eq!(edits(&log), json!([[r"C:\app\src\a.txt", 3]]));
}

#[test]
fn a_backslash_in_a_command_that_codex_runs_in_a_windows_folder_parts_folders() {
    let input = json!({"cmd": r"Get-Date > src\a.txt", "workdir": FOLDER});
    let log = codex().call("a", "exec_command", input).process_exited("a", 0, "");
    assert_eq!(edits(&log), json!([[r"C:\app\src\a.txt", 1]]));
}
