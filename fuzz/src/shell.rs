//! Any command is read, masked and judged without a panic, and the files that it is said to write
//! are whole paths.

#![no_main]

use serde_json::json;
use subwatch_fuzz::{LOG, ask, one_log};

libfuzzer_sys::fuzz_target!(|command: &str| {
    let call =
        json!({"type": "tool_use", "id": "t", "name": "Bash", "input": {"command": command}});
    let result = json!({"type": "tool_result", "tool_use_id": "t", "content": command});
    let lines = [("assistant", call), ("user", result)]
        .map(|(kind, block)| json!({"type": kind, "cwd": "/app", "message": {"content": [block]}}));
    let files = one_log(format!("{}\n{}\n", lines[0], lines[1]));
    let brief = ask(&files, "get_agent_brief", json!({"session_id": LOG}));
    assert!(brief.expect("the log is fine").to_string().len() < 3000);
    let reply = ask(&files, "get_changed_files", json!({"session_id": LOG}));
    for file in reply.expect("the log is fine")["files"].as_array().expect("files are a list") {
        let path = file["path"].as_str().expect("a file has a path");
        let is_anchored = path.starts_with(['/', '\\', '~']) || path.get(1..2) == Some(":");
        assert!(is_anchored && (file["certain"] == true || !path.contains('\0')), "{path:?}");
    }
});
