//! Which logs make up a session, in every layout, and which session is meant.

use serde_json::json;

use crate::support::claude::*;
use crate::support::*;

fn parents(server: &mut Server, session: &str) -> serde_json::Value {
    let agents = server.all_rows("get_agent_states", "agents", json!({"session_id": session}));
    agents
        .as_array()
        .unwrap()
        .iter()
        .map(|agent| (agent["agent_id"].as_str().unwrap(), agent["parent"].clone()))
        .collect()
}

#[test]
fn subagents_are_found_in_every_layout() {
    let home = Home::new();
    let log = |id, prompt| jsonl(&by_agent(id, &[user(prompt), answers("Done.")]));
    home.session(&[user("go"), answers("Done.")]);
    home.in_project("agent-beside.jsonl", log("beside", "job"));
    home.in_project(
        "agent-foreign.jsonl",
        log("foreign", "job").replace(SESSION, "another-session"),
    );
    home.in_project("agent-warm.jsonl", log("warm", "Warmup"));
    home.subagent("acompact-1", &[user("Summarise."), answers("Summary.")]);
    home.in_project(
        &format!("{SESSION}/subagents/workflows/wf_1/agent-step.jsonl"),
        log("step", "job"),
    );
    home.in_project(
        &format!("{SESSION}/subagents/workflows/wf_1/journal.jsonl"),
        "{\"type\":\"started\"}\n",
    );
    home.write(
        &format!("claude/projects/-a-worktree/{SESSION}/subagents/agent-moved.jsonl"),
        log("moved", "job"),
    );
    home.subagent("moved", &[user("job").ago(900)]);
    let mut server = home.server();
    let expected =
        json!({"main": "finished", "beside": "finished", "step": "finished", "moved": "finished"});
    assert_eq!(states(&mut server, SESSION), expected, "by looking in the projects");
    assert_eq!(states(&mut server, &SESSION[..8]), expected, "from the list of all logs");
    let metrics = server.call("get_session_metrics", json!({"session_id": SESSION}));
    assert_eq!(metrics["prompt_metrics"]["output_tokens"], 6, "the client's own agents count");
}

#[test]
fn nested_subagents_are_linked_with_or_without_a_sidecar() {
    let home = Home::new();
    home.session(&launches("outer"));
    let by_text = [
        calls("t1", "Agent", json!({})),
        result("t1", "Async agent launched.\nagentId: by-text (use it)"),
    ];
    let others =
        [calls("t2", "Agent", json!({"prompt": "A unique job."})), calls("t3", "Agent", json!({}))];
    home.subagent("outer", &[by_text, others].concat());
    for (agent, prompt) in [
        ("by-text", "job"),
        ("by-prompt", "A unique job."),
        ("by-call", "job"),
        ("by-parent", "job"),
        ("lost", "job"),
    ] {
        home.subagent(agent, &[user(prompt)]);
    }
    for (agent, sidecar) in [
        ("by-call", r#"{"toolUseId":"t3"}"#),
        ("by-parent", "{\n \"parentAgentId\": \"by-call\"\n}"),
        ("lost", "{\"cut"),
    ] {
        home.in_project(&format!("{SESSION}/subagents/agent-{agent}.meta.json"), sidecar);
    }
    let mut server = home.server();
    let expected = json!({
        "main": null,
        "outer": "main",
        "lost": "main",
        "by-text": "outer",
        "by-prompt": "outer",
        "by-call": "outer",
        "by-parent": "by-call",
    });
    assert_eq!(parents(&mut server, SESSION), expected);
    assert_eq!(
        parents(&mut server, "by-call"),
        json!({"by-call": null, "by-parent": "by-call"}),
        "a subagent selects its own tree"
    );
}

#[test]
fn a_cycle_among_parents_loses_no_agent() {
    let home = Home::new();
    home.session(&[user("go")]);
    for (agent, parent) in [("a", "b"), ("b", "a"), ("c", "c")] {
        home.subagent(agent, &[user("job")]);
        home.in_project(
            &format!("{SESSION}/subagents/agent-{agent}.meta.json"),
            json!({"parentAgentId": parent}).to_string(),
        );
    }
    assert_eq!(
        parents(&mut home.server(), SESSION),
        json!({"main": null, "a": "main", "b": "a", "c": "main"})
    );
}

#[test]
fn subagents_within_the_parents_log_are_told_apart() {
    let home = Home::new();
    let inline = |line: serde_json::Value, id, parent: Option<&str>| {
        line.with(json!({"isSidechain": true, "uuid": id, "parentUuid": parent}))
    };
    home.session(&[
        calls("t1", "Task", json!({"description": "First", "prompt": "one"})),
        calls("t2", "Task", json!({"description": "Second", "prompt": "two"})),
        inline(user("one"), "x1", None),
        inline(user("two"), "y1", None),
        inline(says("Two is slow."), "y2", Some("y1")),
        inline(says("One is done."), "x2", Some("x1")),
        result("t1", "One is done."),
    ]);
    let mut server = home.server();
    let (first, second) = (format!("{SESSION}@3"), format!("{SESSION}@4"));
    assert_eq!(
        states(&mut server, SESSION),
        json!({"main": "waiting", &first: "finished", &second: "working"})
    );
    assert_eq!(
        server.call("read_line", json!({"path": second, "line": 5}))["text"],
        "Two is slow."
    );
    server.refuses("not-found", "get_last_status", json!({"path": second, "count": 1}));
    let alone = server.call("get_agent_states", json!({"session_id": second}));
    assert_like(
        &alone["agents"],
        json!([{"description": "Second", "last_text": "Two is slow.", "last_line": 5}]),
    );
    assert_eq!(
        column(&server.call("search_logs", json!({"query": "is done"}))["matches"], "agent_id"),
        json!([first, "main"])
    );
}

#[test]
fn subagents_within_a_capture_are_told_apart() {
    let mut server = Home::new().server_with(&["--root", FIXTURES]);
    assert_eq!(
        states(&mut server, "57ea0000"),
        json!({"main": "finished", "a57ea000000000001": "finished"})
    );
    assert_eq!(
        column(
            &server.call("get_agent_trace", json!({"session_id": "a57ea000000000001"}))["result"],
            "tool"
        ),
        json!(["Bash"])
    );
}

#[test]
fn subagents_outlive_their_sessions_log() {
    let home = Home::new();
    home.subagent("a1", &[user("job"), answers("Done.")]);
    let mut server = home.server();
    assert_eq!(states(&mut server, SESSION), json!({"a1": "finished"}));
    assert_like(&server.call("get_cost_estimate", json!({})), json!({"result": 0.000_075}));
    assert_eq!(server.call("get_recent_sessions", json!({}))["result"], json!([]));
}

#[test]
fn with_no_session_named_the_reply_says_which_rule_chose() {
    let home = Home::new();
    let [named, newest] = ["aaaaaaaa", "bbbbbbbb"].map(|start| SESSION.replace("12345678", start));
    let mine = home.session(&[user("mine")]);
    for (age, id) in [(0, &named), (60, &newest)] {
        let log = home.in_project(&format!("{id}.jsonl"), jsonl(&[user("other")]));
        std::fs::File::open(log)
            .unwrap()
            .set_modified(std::time::SystemTime::now() + std::time::Duration::from_secs(age))
            .unwrap();
    }
    assert_like(
        &home.server().call("get_problems", json!({})),
        json!({"session_id": newest, "chosen_by": "most_recent"}),
    );

    let mut server = Server::start(home.command().env("CLAUDE_CODE_SESSION_ID", &named).arg("mcp"));
    assert_like(
        &server.call("get_changed_files", json!({})),
        json!({"session_id": named, "chosen_by": "environment"}),
    );
    // The call reaches the log only after it was made.
    let id = server.send(
        "tools/call",
        json!({"name": "get_agent_states", "_meta": {"claudecode/toolUseId": "toolu_mine"}}),
    );
    std::thread::sleep(std::time::Duration::from_millis(100));
    append(&mine, jsonl(&[calls("toolu_mine", "mcp__subwatch__get_agent_states", json!({}))]));
    assert_like(
        &server.finish(id).unwrap(),
        json!({"session_id": SESSION, "chosen_by": "tool_call"}),
    );
}

#[test]
fn recent_sessions_go_by_their_last_lines() {
    let home = Home::new();
    let id = |start| SESSION.replace("12345678", start);
    home.session(&[
        user("<command-name>/model</command-name>").ago(950),
        user("Old, but its subagent works.").ago(900),
    ]);
    home.subagent("a1", &[says("Still here.").ago(10)]);
    home.in_project(
        &format!("{}.jsonl", id("aaaaaaaa")),
        jsonl(&[user("Newer.").ago(100), json!({"type": "last-prompt"})]),
    );
    home.in_project(&format!("{}.jsonl", id("bbbbbbbb")), jsonl(&[user("Written last.").ago(500)]));
    home.in_project(&format!("{}.jsonl", id("cccccccc")), "");
    home.in_project(&format!("{}.jsonl", id("dddddddd")), "{\"type\":\"summary\"}\n");
    let mut server = home.server();
    let sessions = server.all_rows("get_recent_sessions", "result", json!({"limit": 2}));
    assert_eq!(
        column(&sessions, "prompt"),
        json!(["Old, but its subagent works.", "Newer.", "Written last."])
    );
    assert_like(
        &sessions[0],
        json!({
            "session_id": SESSION,
            "total_tokens": 11,
            "source": "claude",
            "cwd": "/home/dev/app",
        }),
    );
}

#[test]
fn the_most_recent_session_is_read_from_its_transcript_and_not_from_a_capture() {
    let home = Home::new();
    let transcript = home.session(&[user("go"), answers("done")]);
    std::fs::File::open(&transcript).unwrap().set_modified(std::time::UNIX_EPOCH).unwrap();
    let message = json!({"id": "m", "model": "m", "content": "done", "usage": {"input_tokens": 1}});
    let captured = json!({
        "type": "assistant",
        "session_id": SESSION,
        "parent_tool_use_id": null,
        "message": message,
    });
    let capture = home.in_project("capture.jsonl", jsonl(&[captured]));
    let mut server = home.server();
    assert_like(
        &server.call("get_agent_states", json!({})),
        json!({"session_id": SESSION, "path": transcript}),
    );
    std::fs::remove_file(transcript).unwrap();
    assert_like(
        &server.call("get_agent_states", json!({})),
        json!({"session_id": SESSION, "path": capture}),
    );
}

#[test]
fn a_subagent_in_a_second_root_is_found_by_every_name_of_its_session() {
    let home = Home::new();
    let path = home.write(&format!("first/app/{SESSION}.jsonl"), jsonl(&[user("go")]));
    home.write(
        &format!("second/app/{SESSION}/subagents/agent-a1.jsonl"),
        jsonl(&by_agent("a1", &[user("job")])),
    );
    for name in [SESSION, &SESSION[..8], path.to_str().unwrap()] {
        // A server that has answered before would remember the second root's logs.
        let mut server = home.server_with(&["--root", "first", "--root", "second"]);
        assert_eq!(parents(&mut server, name), json!({"main": null, "a1": "main"}), "{name}");
    }
}

#[test]
fn a_launched_subagent_has_one_row_before_and_after_its_log_appears() {
    let home = Home::new();
    home.session(&launches("a1"));
    let mut server = home.server();
    let mut check = |state: &str, active_subagents: u32| {
        let reply = server.call("get_agent_states", json!({}));
        let mut rows = reply["agents"].as_array().unwrap().clone();
        rows.retain(|row| row["agent_id"] != "main");
        assert_like(&rows.into(), json!([{"agent_id": "a1", "parent": "main", "state": state}]));
        assert_eq!(reply["active_subagents"], active_subagents);
    };
    check("working", 1);
    home.subagent("a1", &[user("job"), answers("Done.")]);
    check("finished", 0);
}
