//! What the three tail tools return.

use serde_json::{Value, json};

use crate::support::claude::*;
use crate::support::*;

#[test]
fn count_applies_after_filtering() {
    let home = Home::new();
    let mixed = assistant(json!([
        {"type": "thinking", "thinking": "private"},
        {"type": "text", "text": "b"},
        {"type": "tool_use", "id": "t1", "name": "Bash", "input": {"command": "ls"}},
        {"type": "text", "text": "c"},
    ]));
    let path = home.session(&[
        user("go"),
        says("a"),
        mixed,
        result("t1", "x"),
        runs("t2", "pwd"),
        assistant(json!("d")),
    ]);
    let mut server = home.server();
    assert_eq!(texts(&mut server, &path), json!([[2, ["a"]], [3, ["b", "c"]], [6, ["d"]]]));
    let mut lines = |tool, count, after_line: u64| {
        let arguments = json!({"path": path, "count": count, "after_line": after_line});
        column(&server.call(tool, arguments)["entries"], "line")
    };
    assert_eq!(lines("get_last_status", 2, 0), json!([3, 6]));
    assert_eq!(lines("get_last_status", 9, 3), json!([6]));
    assert_eq!(lines("get_last_status", 0, 0), json!([]));
    assert_eq!(lines("get_last_status", 9, u64::MAX), json!([]));
    assert_eq!(lines("get_last_tools", 9, 0), json!([3, 5]));
}

#[test]
fn entries_far_from_the_end_are_found() {
    let home = Home::new();
    let progress = jsonl(&[record("progress", json!({"data": "x".repeat(1 << 20)}))]).repeat(20);
    let path = home.in_project(
        "a.jsonl",
        jsonl(&[says("early"), runs("t", "ls")]) + &progress + &jsonl(&[says("late")]),
    );
    let mut server = home.server();
    let mut lines = |tool, count| {
        column(&server.call(tool, json!({"path": path, "count": count}))["entries"], "line")
    };
    assert_eq!(
        [lines("get_last_status", 1), lines("get_last_status", 2), lines("get_last_tools", 1)],
        [json!([23]), json!([1, 23]), json!([2])]
    );
}

/// The host reads a long scan ahead, in batches that the file's end may cut anywhere.
#[test]
fn a_long_log_is_read_whole_and_in_order() {
    let home = Home::new();
    let mut server = home.server();
    for lines in [66, 80, 81, 150] {
        let text = |line| format!("{line:>8}{}", ".".repeat(65_000));
        let path = home.session(&(1..=lines).map(|line| says(&text(line))).collect::<Vec<_>>());
        let reply =
            server.call("get_last_status", json!({"path": path, "count": 1000, "max_chars": 8}));
        assert_eq!(
            column(&reply["entries"], "texts"),
            Value::from_iter((1..=lines).map(|line| [format!("{line:>8}")]))
        );
    }
}

#[test]
fn a_reply_has_no_empty_fields() {
    let home = Home::new();
    let path =
        home.in_project("a.jsonl", "{\"type\":\"assistant\",\"message\":{\"content\":\"hi\"}}\n");
    let reply = home.server().call("get_last_status", json!({"path": path, "count": 1}));
    assert_eq!(reply, json!({"entries": [{"line": 1, "texts": ["hi"]}], "last_line": 1}));
}

#[test]
fn an_input_keeps_its_order_its_digits_and_its_nulls() {
    let home = Home::new();
    let input = concat!(
        r#"{"z":123456789012345678901234567890,"a":[1.10,2.0,null],"#,
        r#""notes":[],"raw_json":"1","status":null}"#,
    );
    let path = home.session(&[calls("t", "Odd", input.parse().unwrap())]);
    let reply = home.server().call("get_last_tools", json!({"path": path, "count": 1}));
    assert_eq!(reply["entries"][0]["tools"][0]["input"].to_string(), input);
}

#[test]
fn only_max_chars_cuts() {
    let home = Home::new();
    let long = "é".repeat(50_000);
    let path = home.session(&[
        says(&long),
        says("abc"),
        calls("t", "Write", json!({"path": "/x", "parts": [long]})),
    ]);
    let mut server = home.server();
    assert_eq!(texts(&mut server, &path)[0][1][0], long);
    let cut = json!({"path": path, "count": 2, "max_chars": 3});
    let entries =
        json!([{"texts": ["ééé"], "truncated": true}, {"texts": ["abc"], "truncated": null}]);
    assert_like(&server.call("get_last_status", cut.clone())["entries"], entries);
    let entry = json!({
        "tools": [{"name": "Write", "input": {"path": "/x", "parts": ["ééé"]}}],
        "truncated": true,
    });
    assert_like(&server.call("get_last_tools", cut)["entries"][0], entry);
}

#[test]
fn stream_json_has_entries_too() {
    let mut server = Home::new().server_with(&["--root", FIXTURES]);
    let expected =
        json!([[2, ["A subagent will count the routes."]], [9, ["There are 180 routes."]]]);
    assert_eq!(texts(&mut server, format!("{FIXTURES}/stream-json/count-routes.jsonl")), expected);
}

#[test]
fn read_line_gives_what_a_person_would_read() {
    let home = Home::new();
    let image = json!({"type": "image", "source": {"type": "base64", "data": "QkFTRTY0"}});
    let path = home.session(&[
        user(json!([{"type": "text", "text": "Look"}, image])),
        assistant(json!([{"type": "thinking", "thinking": "Hm.", "signature": "U0lH"}])),
        calls("t", "Edit", json!({"file_path": "/a", "edits": [{"new": "x\ny", "all": true}]})),
        user(json!([{
            "type": "tool_result",
            "tool_use_id": "t",
            "content": [{"type": "text", "text": "done"}, image],
        }])),
        record("file-history-snapshot", json!({})),
    ]);
    let mut server = home.server();
    for (line, kind, text) in [
        (1, "prompt", "Look\n\n[image]"),
        (2, "thinking", "Hm."),
        (3, "tool_call", "Edit\nfile_path: /a\nedits.0.new: x\ny\nedits.0.all: true"),
        (4, "tool_result", "done\n[image]"),
        (5, "other", ""),
    ] {
        assert_like(
            &server.call("read_line", json!({"path": path, "line": line})),
            json!({"line": line, "kind": kind, "text": text}),
        );
    }
    assert!(
        server
            .refuses("not-found", "read_line", json!({"path": path, "line": 6}))
            .contains("last complete line is 5")
    );
    server.refuses("invalid-argument", "read_line", json!({"path": path, "line": 0}));
}

#[test]
fn read_line_pages_by_characters() {
    let home = Home::new();
    let path = home.session(&[says("😀가나다라")]);
    let mut server = home.server();
    let mut page = |offset: u64| {
        server.call("read_line", json!({"path": path, "line": 1, "offset": offset, "max_chars": 3}))
    };
    assert_like(&page(0), json!({"text": "😀가나", "next_offset": 3}));
    assert_like(&page(2), json!({"text": "나다라", "next_offset": null}));
    assert_like(&page(u64::MAX), json!({"text": "", "next_offset": null}));
}

#[test]
fn a_captured_line_has_the_time_at_which_it_was_written() {
    let home = Home::new();
    let time = "2026-05-06T07:08:09.000Z";
    let lines = [says("Looking."), runs("t1", "ls")];
    let lines = lines.map(|line| captured(&line).with(json!({"written_at": time})));
    let path = home.in_project("run.jsonl", jsonl(&lines));
    let mut server = home.server();
    for tool in ["get_last_status", "get_last_tools"] {
        let reply = server.call(tool, json!({"path": path}));
        assert_eq!(column(&reply["entries"], "timestamp"), json!([time]), "{tool}");
    }
}
