use serde_json::{Value, json};

use crate::api::QueryInfo;
use crate::in_memory::InMemory;
use crate::prelude::*;
use crate::query::Caches;
use crate::testing::*;

const BODY: &str = "Zq7Kd2Wm9Xv4Tn8Rb3Yc6Hj1Lf5Gs0Pa2Ue4";
const EXACT_TOOLS: [&str; 3] = ["get_last_status", "get_last_tools", "read_line"];

/// A session that has the secret in every place from which a reply quotes.
fn leaky_session() -> InMemory {
    let key = &format!("{}_{BODY}", "ghp");
    let todos = json!({"todos": [{"content": key, "status": "pending"}]});
    let main = ClaudeLog::main()
        .prompt(&format!("Deploy with {key}"))
        .raw(json!({"type": "custom-title", "sessionId": SESSION, "customTitle": key}))
        .call("t", "TodoWrite", todos)
        .result("t", "Done.")
        .call("w", "Write", json!({"file_path": format!("{key}/a.py"), "content": key}))
        .result("w", "Done.")
        .call("m", "mcp__db__connect", json!({"password": BODY, key.as_str(): "Deploy"}))
        .failure("m", "Refused.")
        .launch("l", key, key)
        .launched("l", "a1")
        .times(3, |log, _| log.failed(&format!("pytest --url {key}"), &format!("bad {key}")))
        .text(key)
        .shell("p", key);
    let worker = ClaudeLog::subagent("a1").prompt(key).text(key);
    let worker = worker.patched(json!({"isApiErrorMessage": true}));
    files(&[&main, &worker, &worker.sidecar(json!({"description": key}))])
}

fn arguments(query: &QueryInfo) -> Value {
    match query.name {
        "search_logs" => json!({"query": "deploy|bad|connect", "regex": true}),
        "read_line" => json!({"path": SESSION, "line": 7}),
        "get_changed_files" => json!({"path": "a.py"}),
        "after_call" => json!({"payload": "{}"}),
        _ => query.subject().map_or(json!({}), |subject| json!({subject: SESSION})),
    }
}

/// The tools whose replies hold a piece of the secret.
fn leaking(mask: &str, caches: &mut Caches) -> Vec<&'static str> {
    let files = leaky_session();
    let leaks = |query: &&QueryInfo| {
        let context = serde_json::from_value(json!({"mask": mask})).unwrap();
        let reply = files.call_tool_in(context, caches, query.name, &arguments(query).to_string());
        let reply = reply.unwrap();
        (0..BODY.len() - 5).any(|start| reply.contains(&BODY[start..start + 6]))
    };
    QueryInfo::all().filter(leaks).map(|query| query.name).collect()
}

#[test]
fn no_tool_gives_a_piece_of_a_secret_unless_its_mode_says_so() {
    // The modes share their caches, as they do in one instance.
    let caches = &mut Caches::default();
    let without_masking = leaking("none", caches);
    assert_eq!(without_masking.len(), 15, "{without_masking:?}");
    assert_eq!(leaking("summaries", caches), EXACT_TOOLS);
    assert_eq!(leaking("all", caches), [""; 0]);
    assert_eq!(leaking("none", caches), without_masking);
}

#[test]
fn a_search_for_a_secret_finds_its_marker_unless_all_is_masked() {
    let snippets = |mask, query| {
        let arguments =
            json!({"query": query, "kinds": ["prompt"], "limit": 1, "session_id": SESSION});
        let log = ClaudeLog::main().prompt(&format!("Use {}_{BODY} now", "ghp"));
        column(
            &ask_in(json!({"mask": mask}), &log.files(), "search_logs", arguments)["matches"],
            "snippet",
        )
    };
    assert_eq!(snippets("summaries", &BODY[4..12]), json!(["Use [masked:github-token] now"]));
    assert_eq!(snippets("all", &BODY[4..12]), json!([]));
    assert_eq!(snippets("all", "masked:github"), json!(["Use [masked:github-token] now"]));
}
