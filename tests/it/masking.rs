//! `--mask`, through each way in. The guest's own tests have the rules.

use serde_json::{Value, json};
use subwatch::Roots;

use crate::support::claude::*;
use crate::support::*;

const MARKER: &str = "[masked:github-token]";

/// It is put together here, so that the repository holds nothing that looks like a key.
fn token() -> String {
    ["ghp", "_", &"aB3dE5gH7".repeat(4)].concat()
}

fn home_with_a_leak() -> Home {
    let home = Home::new();
    let token = token();
    home.session(&[
        user(format!("Deploy with {token}")),
        calls("write", "Write", json!({"file_path": "/home/dev/app/.env", "content": token})),
        result("write", "Written."),
        runs("test", &format!("pytest --key {token}")),
        failure("test", &format!("Exit code 1\nbad credentials: {token}")),
        answers(&format!("The server refuses {token}.")),
    ]);
    home
}

fn summaries() -> [(&'static str, Value); 10] {
    let session = json!({"session_id": SESSION});
    [
        ("get_agent_states", session.clone()),
        ("get_agent_brief", session.clone()),
        ("get_problems", session.clone()),
        ("get_agent_trace", session.clone()),
        ("get_session_metrics", session),
        ("get_changed_files", json!({"session_id": SESSION, "path": ".env"})),
        ("get_recent_sessions", json!({})),
        ("get_live_sessions", json!({})),
        ("read_log", json!({"path": SESSION})),
        ("search_logs", json!({"query": "refuses"})),
    ]
}

fn exact_quotes() -> [(&'static str, Value); 3] {
    [
        ("get_last_status", json!({"path": SESSION})),
        ("get_last_tools", json!({"path": SESSION})),
        ("read_line", json!({"path": SESSION, "line": 5})),
    ]
}

#[test]
fn each_mode_masks_its_own_set_of_tools() {
    let home = home_with_a_leak();
    for (flags, masks_summaries, masks_exact_quotes) in [
        (&[][..], true, false),
        (&["--mask", "all"], true, true),
        (&["--mask", "none"], false, false),
    ] {
        let mut server = home.server_with(flags);
        let summaries = summaries().map(|call| (call, masks_summaries));
        let exact_quotes = exact_quotes().map(|call| (call, masks_exact_quotes));
        for ((tool, arguments), is_masked) in summaries.into_iter().chain(exact_quotes) {
            let reply = server.call(tool, arguments).to_string();
            let found = (reply.contains(MARKER), reply.contains(&token()[..8]));
            assert_eq!(found, (is_masked, !is_masked), "{flags:?} {tool}: {reply}");
        }
    }
}

#[test]
fn only_masking_all_keeps_a_search_from_guessing_at_a_secret() {
    let home = home_with_a_leak();
    let guess = json!({"query": &token()[..12], "kinds": ["prompt"]});
    let found = home.server().call("search_logs", guess.clone());
    assert_eq!(column(&found["matches"], "snippet"), json!([format!("Deploy with {MARKER}")]));
    let found = home.server_with(&["--mask", "all"]).call("search_logs", guess);
    assert_eq!(found["matches"], json!([]));
}

#[test]
fn commands_mask_as_tools_do() {
    let home = home_with_a_leak();
    assert!(home.printed(&["problems"]).contains(MARKER));
    assert!(home.printed(&["sessions", "--csv"]).contains(MARKER));
    assert!(home.printed(&["problems", "--mask", "none"]).contains(&token()));
    assert_eq!(home.run(&["problems", "--mask", "some"]).status.code(), Some(2));
}

/// One instance answers all three, so its caches must not hand one mode's text to another.
#[test]
fn the_typed_exports_never_mask_and_call_tool_takes_the_mode() {
    let home = home_with_a_leak();
    let roots = Roots::new([&home.path]);
    let sandbox = own_sandbox();
    let by_default = sandbox.logs(&roots).call_tool("get_recent_sessions", "{}").unwrap();
    assert!(by_default.contains(MARKER), "{by_default}");

    let typed = sandbox.logs(&roots).recent_sessions(None).unwrap();
    assert!(format!("{typed:?}").contains(&token()), "{typed:?}");

    let unmasked = sandbox.logs(&roots).with_context(r#"{"mask": "none"}"#);
    assert!(unmasked.call_tool("get_recent_sessions", "{}").unwrap().contains(&token()));
    assert_eq!(sandbox.logs(&roots).call_tool("get_recent_sessions", "{}").unwrap(), by_default);
}

#[test]
fn the_store_gives_back_what_it_was_given() {
    let home = Home::new();
    home.printed(&["journal", "write", "deploys", &token(), "--mask", "all"]);
    assert!(home.printed(&["journal", "list", "deploys", "--mask", "all"]).contains(&token()));
}
