//! The protocol on stdio, with good clients and bad ones.

use serde_json::json;

use crate::support::claude::*;
use crate::support::*;

#[test]
fn the_older_handshake_works() {
    let home = Home::new();
    let path = home.session(&[says("hi")]);
    for version in ["2024-11-05", "2025-06-18", "2025-11-25"] {
        let mut server = home.server();
        let params = json!({
            "protocolVersion": version,
            "capabilities": {},
            "clientInfo": {"name": "test", "version": "1"},
        });
        server.send_raw(
            json!({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": params})
                .to_string(),
        );
        let hello = server.receive(|message| message["id"] == 1);
        assert_like(
            &hello["result"],
            json!({"protocolVersion": version, "serverInfo": {"name": "subwatch"}}),
        );
        assert!((200..2048).contains(&hello["result"]["instructions"].as_str().unwrap().len()));
        server.send_raw(r#"{"jsonrpc":"2.0","method":"notifications/initialized"}"#);
        let params = json!({"name": "get_last_status", "arguments": {"path": path, "count": 1}});
        server.send_raw(
            json!({"jsonrpc": "2.0", "id": 2, "method": "tools/call", "params": params})
                .to_string(),
        );
        assert_eq!(server.finish(2).unwrap()["entries"][0]["texts"], json!(["hi"]));
    }
}

#[test]
fn the_list_of_tools_is_small_and_plain() {
    let mut tools = Home::new().server().request("tools/list", json!({}))["tools"].take();
    for unwanted in ["\"$schema\"", "\"$ref\"", "\"$defs\"", "\"format\"", "\"type\":["] {
        assert!(!tools.to_string().contains(unwanted), "{unwanted}");
    }
    for tool in tools.as_array_mut().unwrap() {
        let writes =
            ["record_session", "agent_log_write"].contains(&tool["name"].as_str().unwrap());
        assert_like(
            tool,
            json!({
                "annotations": {"readOnlyHint": !writes},
                "inputSchema": {"additionalProperties": false},
            }),
        );
        assert_eq!(
            tool.as_object_mut().unwrap().shift_remove("outputSchema").unwrap()["type"],
            "object"
        );
    }
    assert!(tools.to_string().len() < 19_000, "{}", tools.to_string().len());
}

#[test]
fn a_wrong_argument_is_named_with_what_it_takes() {
    let mut server = Home::new().server();
    for (tool, arguments, words) in [
        (
            "get_last_status",
            json!({"path": "a", "count": 1, "afterline": 3}),
            "afterline is not an argument of this tool. Use one of path, count, after_line",
        ),
        ("read_line", json!({"path": "a"}), "line is missing. Pass a whole number"),
        (
            "get_last_status",
            json!({"path": "a", "count": -1}),
            "count is -1. Pass a whole number, 0 or more.",
        ),
        ("get_last_status", json!({"path": "a", "count": "3"}), "count is \"3\""),
        ("get_last_status", json!({"path": "a", "count": 1.5}), "count is 1.5"),
        (
            "search_logs",
            json!({"query": "a", "kinds": ["text", 5]}),
            "kinds[1] is 5. Pass a string.",
        ),
        ("search_logs", json!({"query": "a", "kinds": ["txt"]}), "`kinds` holds txt"),
        ("get_agent_states", json!({"wait_seconds": 601}), "`wait_seconds` is 601"),
        ("get_problems", json!({"slow_seconds": -1}), "`slow_seconds` is -1"),
    ] {
        let error = server.refuses("invalid-argument", tool, arguments);
        assert!(error.contains(words), "{error}");
    }
}

#[test]
fn arguments_as_clients_really_send_them() {
    let home = Home::new();
    let path = home.session(&[says("half \u{FFFD}")]);
    let mut server = home.server();
    let reply = server.call(
        "get_last_status",
        json!({"path": path, "count": 1.0, "after_line": null, "max_chars": null}),
    );
    assert_eq!(reply["last_line"], 1);
    let meta = concat!(
        r#""_meta":{"io.modelcontextprotocol/protocolVersion":"2026-07-28","#,
        r#""io.modelcontextprotocol/clientCapabilities":{}}"#,
    );
    let params =
        format!(r#"{{"name":"search_logs","arguments":{{"query":"half \ud83d"}},{meta}}}"#);
    server.send_raw(format!(
        r#"{{"jsonrpc":"2.0","id":99,"method":"tools/call","params":{params}}}"#
    ));
    assert_like(&server.finish(99).unwrap()["matches"], json!([{"line": 1}]));
    server.refuses("too-large", "search_logs", json!({"query": "x".repeat(4 << 20)}));
}

#[test]
fn garbage_on_stdin_does_not_end_the_server() {
    let home = Home::new();
    let path = home.session(&[says("hi")]);
    let mut server = home.server();
    let stray = [
        r#"{"jsonrpc":"2.0","method":"notifications/initialized"}"#,
        r#"{"jsonrpc":"2.0","id":"x","result":{}}"#,
    ];
    let garbage = [
        &b"not json"[..],
        b"",
        b"\xFF\xFE\0",
        b"[]",
        b"{\"id\":",
        &vec![b'['; 20 << 20],
        stray[0].as_bytes(),
        stray[1].as_bytes(),
    ];
    for _before_and_after_the_first_call in 0..2 {
        garbage.iter().for_each(|line| server.send_raw(line));
        assert_eq!(texts(&mut server, &path), json!([[1, ["hi"]]]));
    }
}

#[test]
fn a_thousand_calls_at_once_are_each_answered() {
    let home = Home::new();
    let path = home.session(&(1..=1000).map(|line| says(&line.to_string())).collect::<Vec<_>>());
    let mut server = home.server();
    let calls: Vec<_> = (1..=1000)
        .map(|line| (line, server.begin("read_line", json!({"path": path, "line": line}))))
        .collect();
    for (line, id) in calls {
        assert_eq!(server.finish(id).unwrap()["text"], line.to_string());
    }
}

#[test]
fn a_client_that_goes_away_ends_the_server() {
    let home = Home::new();
    home.session(&launches("a1"));
    home.subagent("a1", &[user("job")]);
    for (method, params) in [
        ("server/discover", json!({})),
        ("tools/call", json!({"name": "get_agent_states", "arguments": {"wait_seconds": 600}})),
    ] {
        let mut server = home.server();
        server.send(method, params);
        server.close_input();
        assert!(server.process.wait().unwrap().success(), "{method}");
    }
}

#[test]
fn the_list_of_tools_refuses_a_cursor_that_it_never_gave_out() {
    let mut server = Home::new().server();
    let id = server.send("tools/list", json!({"cursor": "page-2"}));
    let refusal = server.receive(|message| message["id"] == id);
    assert_like(&refusal, json!({"error": {"code": -32602}, "result": null}));

    let list = server.request("tools/list", json!({"cursor": null}));
    assert!(list["tools"].is_array() && list["nextCursor"].is_null(), "{list}");
}

#[cfg(target_os = "linux")]
#[test]
fn polling_leaks_neither_memory_nor_handles() {
    let home = Home::new();
    let path = home.session(&launches("a1"));
    home.subagent("a1", &[user("job")]);
    let mut server = home.server();
    let process = format!("/proc/{}", server.process.id());
    let mut after_polls = |polls| {
        for _ in 0..polls {
            server.call("get_agent_states", json!({}));
            server.call("get_last_tools", json!({"path": path, "count": 5}));
            server.refuses("not-found", "get_last_status", json!({"path": "absent", "count": 5}));
        }
        let pages: u64 = std::fs::read_to_string(format!("{process}/statm"))
            .unwrap()
            .split(' ')
            .nth(1)
            .unwrap()
            .parse()
            .unwrap();
        (pages, std::fs::read_dir(format!("{process}/fd")).unwrap().count())
    };
    let ((early_pages, early_handles), (pages, handles)) = (after_polls(300), after_polls(1500));
    assert_eq!(handles, early_handles);
    assert!(pages < early_pages + 750, "from {early_pages} to {pages} pages");
}
