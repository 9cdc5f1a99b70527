//! Searching what a reader sees.

use serde_json::Value;
use serde_json::json;

use crate::support::claude::*;
use crate::support::*;

fn lines(server: &mut Server, arguments: Value) -> Value {
    column(&server.all_rows("search_logs", "matches", arguments), "line")
}

#[test]
fn text_matches_however_it_is_escaped() {
    let home = Home::new();
    let escaped = user("PLACEHOLDER")
        .to_string()
        .replace("PLACEHOLDER", r#"s\u0061y \"NA\u00cfVE\"\n\uc0c1\ud0dc a\/b \ud83d\ude00"#);
    home.in_project("a.jsonl", format!("{}\n{escaped}\n", user("say \"NAÏVE\"\n상태 a/b 😀")));
    let mut server = home.server();
    for query in ["say", "SAY \"naïve\"\n상", "ï", "상태", "a/b", "😀", "\""] {
        assert_eq!(lines(&mut server, json!({"query": query})), json!([1, 2]), "{query}");
    }
    for pattern in ["^상태", "(?i)na.ve", "cat|say", "s[a-z]y"] {
        assert_eq!(
            lines(&mut server, json!({"query": pattern, "regex": true, "case_sensitive": true})),
            json!([1, 2]),
            "{pattern}"
        );
    }
    assert_eq!(lines(&mut server, json!({"query": "SAY", "case_sensitive": true})), json!([]));
    assert_eq!(lines(&mut server, json!({"query": "s.y"})), json!([]));
}

#[test]
fn a_word_is_found_across_the_edge_of_a_chunk() {
    let home = Home::new();
    let before_word = user("wombat").to_string().find("wombat").unwrap();
    for in_first_chunk in 0..8 {
        home.in_project(
            &format!("{in_first_chunk}.jsonl"),
            jsonl(&[user("-".repeat(65_536 - before_word - in_first_chunk) + "wombat")]),
        );
    }
    assert_eq!(lines(&mut home.server(), json!({"query": "wombat"})), json!(vec![1; 8]));
}

#[test]
fn each_kind_matches_once_a_line_and_copies_never() {
    let home = Home::new();
    let said = [
        user("needle needle"),
        says("needle"),
        assistant(json!([{"type": "thinking", "thinking": "needle"}])),
        calls("t", "Grep", json!({"filter": {"words": ["needle"]}})),
        result("t", "needle").with(json!({"toolUseResult": {"stdout": "needle"}})),
        user("<system-reminder>needle</system-reminder>"),
    ];
    let unsaid = [
        record("progress", json!({"data": {"message": says("needle")}})),
        calls("needle", "Tool", json!({"needle": 1})),
        user(json!([{"type": "image", "source": {"data": "needle"}}])),
        assistant(json!([{"type": "thinking", "thinking": "", "signature": "needle"}])),
    ];
    home.session(&[&said[..], &unsaid, &said].concat());
    let mut server = home.server();
    let matches = server.call("search_logs", json!({"query": "needle"}))["matches"].take();
    assert_eq!(
        column(&matches, "kind"),
        json!(["prompt", "text", "thinking", "tool_call", "tool_result"])
    );
    assert_eq!(
        lines(&mut server, json!({"query": "needle", "kinds": ["tool_result", "system"]})),
        json!([5, 6])
    );
}

#[test]
fn a_queued_prompt_matches_where_it_was_queued_until_it_is_delivered() {
    let home = Home::new();
    let queued = record("queue-operation", json!({"operation": "enqueue", "content": "needle"}));
    let log = home.session(&[says("Busy."), queued]);
    let mut server = home.server();
    assert_eq!(lines(&mut server, json!({"query": "needle"})), json!([2]));
    append(
        &log,
        jsonl(&[record("queue-operation", json!({"operation": "dequeue"})), user("needle")]),
    );
    assert_eq!(lines(&mut server, json!({"query": "needle"})), json!([4]));
}

#[test]
fn scope_order_and_paging() {
    let home = Home::new();
    let older = home.session(&[
        says("hit").ago(500),
        says(&format!("{} hit {}", "é".repeat(500), "ü".repeat(500))),
    ]);
    std::fs::File::open(&older)
        .unwrap()
        .set_modified(std::time::SystemTime::now() - std::time::Duration::from_secs(5))
        .unwrap();
    home.subagent("a1", &(0..30).map(|_| says("hit")).collect::<Vec<_>>());
    let mut server = home.server();
    assert_eq!(server.call("search_logs", json!({"query": "hit"}))["next_offset"], 20);
    let all = server.all_rows("search_logs", "matches", json!({"query": "hit"}));
    assert_like(&all[0], json!({"session_id": SESSION, "agent_id": "a1", "line": 1}));
    assert_like(
        &all[31],
        json!({
            "agent_id": "main",
            "path": older,
            "snippet": format!("…{} hit {}…", "é".repeat(69), "ü".repeat(69)),
        }),
    );
    assert_eq!(
        lines(&mut server, json!({"query": "hit", "session_id": "a1"})).as_array().unwrap().len(),
        30
    );
    assert_eq!(
        lines(&mut server, json!({"query": "hit", "since_seconds": 400, "offset": 30})),
        json!([2])
    );
}

#[test]
fn a_slash_command_is_found_as_it_is_shown() {
    let home = Home::new();
    let typed = "<command-name>/review</command-name>\n<command-args>the parser</command-args>";
    let path = home.session(&[user("hello"), user(typed)]);
    let mut server = home.server();
    let shown = server.call("read_line", json!({"path": path, "line": 2}))["text"].take();
    assert_eq!(shown, "/review the parser");
    assert_eq!(lines(&mut server, json!({"query": shown})), json!([2]));
}
