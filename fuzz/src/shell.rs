//! Any command is read without a panic, and the files that it is said to write are whole paths.

#![no_main]

use serde_json::json;
use subwatch_fuzz::{LOG, NOW, OneLog};
use subwatch_guest::Instance;

libfuzzer_sys::fuzz_target!(|command: &str| {
    let call =
        json!({"type": "tool_use", "id": "t", "name": "Bash", "input": {"command": command}});
    let result = json!({"type": "tool_result", "tool_use_id": "t", "content": command});
    let lines = [("assistant", call), ("user", result)]
        .map(|(kind, block)| json!({"type": kind, "cwd": "/app", "message": {"content": [block]}}));
    let log = OneLog(format!("{}\n{}\n", lines[0], lines[1]).as_bytes().into());
    for file in log
        .logs(&mut Instance::default())
        .changed_files(Some(LOG), NOW, None)
        .expect("the log is fine")
        .files
    {
        let is_anchored =
            file.path.starts_with(['/', '\\', '~']) || file.path.get(1..2) == Some(":");
        assert!(is_anchored && (file.certain || !file.path.contains('\0')), "{:?}", file.path);
    }
});
