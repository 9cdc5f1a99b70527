//! Files as they really come: damaged, padded, half written, re-encoded.

use serde_json::json;

use crate::support::claude::*;
use crate::support::*;

#[test]
fn a_last_line_counts_once_it_parses() {
    let home = Home::new();
    let (path, second) = (home.session(&[says("first")]), says("second").to_string());
    let mut server = home.server();
    let mut last = || server.call("get_last_status", json!({"path": path, "count": 1}));
    append(&path, &second[..40]);
    assert_like(&last(), json!({"entries": [{"line": 1}], "last_line": 1}));
    append(&path, &second[40..]);
    assert_like(&last(), json!({"entries": [{"line": 2}], "last_line": 2}));
    append(&path, "\r\n\n");
    assert_like(&last(), json!({"entries": [{"line": 2}], "last_line": 3}));
}

#[test]
fn a_damaged_line_is_named_with_both_ways_past_it() {
    let home = Home::new();
    let path =
        home.in_project("a.jsonl", format!("{}\n{{\"cut\n{}\n{{}}{{}}\n", says("a"), says("b")));
    let mut server = home.server();
    let error =
        server.refuses("malformed-line", "get_last_tools", json!({"path": path, "count": 1}));
    assert!(
        ["line 2 ", "after_line=2", "skip_malformed"].iter().all(|words| error.contains(words)),
        "{error}"
    );
    assert!(
        server
            .refuses(
                "malformed-line",
                "get_last_status",
                json!({"path": path, "count": 1, "after_line": 2})
            )
            .contains("line 4 ")
    );
    assert_like(
        &server.call("get_last_status", json!({"path": path, "count": 1, "after_line": 4})),
        json!({"entries": [], "last_line": 4}),
    );
    let skipping =
        server.call("get_last_status", json!({"path": path, "count": 9, "skip_malformed": true}));
    assert_like(&skipping, json!({"entries": [{"line": 1}, {"line": 3}], "skipped_lines": [2, 4]}));
    server.refuses("malformed-line", "read_line", json!({"path": path, "line": 2}));
    assert_eq!(server.call("read_line", json!({"path": path, "line": 3}))["text"], "b");
}

#[test]
fn padding_and_blank_lines_keep_their_numbers() {
    let home = Home::new();
    let nuls = "\0".repeat(70_000);
    let path = home.in_project(
        "a.jsonl",
        format!("\u{FEFF}{}{nuls}\r\n\r\n \t\n{nuls}{}\n{nuls}", says("a"), says("b")),
    );
    assert_eq!(texts(&mut home.server(), path), json!([[1, ["a"]], [4, ["b"]]]));
}

#[test]
fn broken_characters_cost_a_character_and_not_the_line() {
    let home = Home::new();
    let line = [
        br#"{"type":"assistant","message":{"content":[{"type":"text","text":"a\ud83d "#,
        &b"\xFF"[..],
        br#""},"#,
        br#"{"type":"tool_use","name":"T","input":{"k\udc00":"v"#,
        b"\xC3",
        b"\"}}]}}\n",
    ]
    .concat();
    let (path, mut server) = (home.in_project("a.jsonl", line), home.server());
    assert_eq!(texts(&mut server, &path), json!([[1, ["a\u{FFFD} \u{FFFD}"]]]));
    let reply = server.call("get_last_tools", json!({"path": path, "count": 1}));
    assert_eq!(reply["entries"][0]["tools"][0]["input"], json!({"k\u{FFFD}": "v\u{FFFD}"}));
}

#[test]
fn only_the_top_level_type_says_what_a_line_is() {
    let home = Home::new();
    let lines = [
        concat!(
            r#"{ "message" : { "content" : [ { "text" : "a" , "type" : "text" } ] } , "#,
            r#""t\u0079pe" : "\u0061ssistant" }"#,
        ),
        r#"{"type":"progress","data":{"type":"assistant","message":{"content":"nested"}}}"#,
        r#"{"type":"api-request-blob","message":{"role":"assistant","content":"request"}}"#,
        r#"{"type":"assistant","message":{"content":"overruled"},"type":"user"}"#,
        concat!(
            r#"{"type":"assistant","message":{"content":"#,
            r#"[{"type":"text"},{"type":"text","text":7},null,{},{"type":"tool_use"}]}}"#,
        ),
        r#"{"type":"assistant","message":null}"#,
        r#"[{"type":"assistant"}]"#,
        "42",
        concat!(
            r#"{"type":"assistant","message":{"content":"#,
            r#"[{"type":"novel"},{"type":"text","text":"b"}]},"novel":{}}"#,
        ),
    ];
    let path = home.in_project("a.jsonl", lines.join("\n"));
    assert_eq!(texts(&mut home.server(), path), json!([[1, ["a"]], [9, ["b"]]]));
}

#[test]
fn every_encoding_reads_as_the_plain_file() {
    let home = Home::new();
    let halves = [jsonl(&[says("상태 😀"), user("😀x".repeat(60_000))]), jsonl(&[says("b")])];
    let text = halves.concat();
    let utf16 = |bytes: fn(u16) -> [u8; 2]| {
        format!("\u{FEFF}{text}").encode_utf16().flat_map(bytes).collect::<Vec<u8>>()
    };
    let skippable_frame = b"\x50\x2A\x4D\x18\x03\0\0\0abc".to_vec();
    let mut server = home.server();
    for (name, bytes) in [
        ("little.jsonl", utf16(u16::to_le_bytes)),
        ("big.jsonl", utf16(u16::to_be_bytes)),
        ("one.jsonl.gz", gzip(&text)),
        ("members.jsonl.gz", [gzip(&halves[0]), gzip(""), gzip(&halves[1]), vec![0; 9]].concat()),
        ("both.jsonl.gz", gzip(utf16(u16::to_le_bytes))),
        ("one.jsonl.zst", zstd(&text)),
        ("frames.jsonl.zst", [skippable_frame, zstd(&halves[0]), zstd(&halves[1])].concat()),
        ("misnamed.jsonl", gzip(&text)),
    ] {
        let path = home.in_project(name, bytes);
        assert_eq!(texts(&mut server, &path), json!([[1, ["상태 😀"]], [3, ["b"]]]), "{name}");
        assert_eq!(
            server.call("read_line", json!({"path": path, "line": 3}))["text"],
            "b",
            "{name}"
        );
        assert_like(
            &server.call("get_last_status", json!({"path": path, "count": 9, "after_line": 7})),
            json!({"last_line": 3}),
        );
    }
}

#[test]
fn what_is_no_log_says_why() {
    let home = Home::new();
    let cr_only = jsonl(&[says("a"), says("b")]).replace('\n', "\r");
    let mut spoiled = gzip(jsonl(&[says("a")]));
    spoiled[10..30].fill(0xFF);
    let without_lines = home.in_project("cr.jsonl", &cr_only);
    let folder = without_lines.parent().unwrap().to_owned();
    let mut cases = vec![
        (without_lines, "CR alone"),
        (home.in_project("spoiled.jsonl.gz", spoiled), "gzip"),
        (folder.clone(), "folder"),
    ];
    if cfg!(unix) {
        let pipe = folder.join("pipe.jsonl");
        assert!(std::process::Command::new("mkfifo").arg(&pipe).status().unwrap().success());
        cases.push((pipe, "FIFO"));
    }
    let mut server = home.server();
    for (path, cause) in cases {
        assert!(
            server
                .refuses("not-a-log", "get_last_status", json!({"path": path, "count": 1}))
                .contains(cause)
        );
    }
    let empty = json!({"path": home.in_project("empty.jsonl", ""), "count": 1});
    assert_eq!(server.call("get_last_status", empty), json!({"entries": [], "last_line": 0}));
}

/// The cost of all is read by two instances, and the tool metrics by one.
#[test]
fn notes_on_many_damaged_logs_are_few_however_the_logs_were_shared_out() {
    let home = Home::new();
    for number in 0..30 {
        let id = format!("session-{number}");
        let answer = answers("Done.").with(json!({"sessionId": id}));
        home.in_project(&format!("{id}.jsonl"), format!("{{\"torn\n{answer}\n"));
    }
    let mut server = home.server();
    let notes = server.call("get_cost_estimate", json!({}))["notes"].take();
    assert_eq!(notes, server.call("get_tool_metrics", json!({}))["notes"]);
    let [.., last] = notes.as_array().unwrap().as_slice() else { panic!("no notes") };
    assert!(last.as_str().unwrap().starts_with("25 more files"), "{notes}");
}
