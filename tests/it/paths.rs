//! From a path or an id to a log, and never out of the roots.

use std::fs;
#[cfg(unix)]
use std::os::unix::fs::symlink;

use serde_json::json;

use crate::support::claude::*;
use crate::support::*;

const AGENT: &str = "a0123456789abcdef";

#[test]
fn the_path_that_a_parent_is_given_works_in_every_form() {
    let home = Home::new();
    let log = home.subagent(AGENT, &[user("job"), says("working")]);
    let output =
        home.write(&format!("tmp/claude-1/-another-slug/{SESSION}/tasks/{AGENT}.output"), "");
    let (mut server, expected) = (home.server(), json!([[2, ["working"]]]));
    assert_eq!(texts(&mut server, &output), expected, "an empty file");
    fs::remove_file(&output).unwrap();
    assert_eq!(texts(&mut server, &output), expected, "missing");
    #[cfg(unix)]
    {
        symlink(&log, &output).unwrap();
        assert_eq!(texts(&mut server, &output), expected, "a symlink");
    }
    assert_eq!(texts(&mut server, AGENT), expected, "the id");
    assert_eq!(
        texts(&mut server, format!("~/{}", log.strip_prefix(&home.path).unwrap().display())),
        expected,
        "from home"
    );

    let shell_job = home.write("tmp/tasks/b12345.output", "plain output\n");
    assert!(
        server
            .refuses("not-found", "get_last_status", json!({"path": shell_job, "count": 1}))
            .contains("shell job")
    );
}

#[test]
fn outside_the_roots_the_words_are_always_the_same() {
    let home = Home::new();
    let secret = home.write("claude/projects-other/secret.jsonl", jsonl(&[says("secret")]));
    let project = home.session(&[]).parent().unwrap().to_owned();
    let links = ["link.jsonl", "dangling.jsonl", "folder/secret.jsonl", "folder/absent.jsonl"];
    let mut paths = vec!["../../projects-other/secret.jsonl", "no/../../../x"];
    #[cfg(unix)]
    {
        symlink(&secret, project.join("link.jsonl")).unwrap();
        symlink(secret.with_file_name("absent.jsonl"), project.join("dangling.jsonl")).unwrap();
        symlink(secret.parent().unwrap(), project.join("folder")).unwrap();
    }
    if cfg!(unix) {
        paths.extend(links);
    }
    let mut server = home.server();
    let refusal = |path: &str| {
        let arguments = json!({"path": project.join(path), "count": 1});
        server.refuses("outside-roots", "get_last_status", arguments)
    };
    let errors: Vec<String> = paths.into_iter().map(refusal).collect();
    assert!(errors.iter().all(|error| *error == errors[0]), "{errors:?}");
    server.refuses("outside-roots", "get_agent_states", json!({"session_id": secret}));
    server.refuses(
        "not-found",
        "get_last_status",
        json!({"path": project.join("absent.jsonl"), "count": 1}),
    );
    server.refuses(
        "invalid-argument",
        "get_last_status",
        json!({"path": "some/log.jsonl", "count": 1}),
    );
    assert_eq!(server.call("search_logs", json!({"query": "secret"}))["matches"], json!([]));
}

/// Windows has another form for paths of over 260 characters.
#[test]
fn a_log_deep_in_a_root_is_read_and_a_missing_one_there_is_not_found() {
    let home = Home::new();
    let folder = "a-long-name-of-a-project-folder/".repeat(10);
    let log = home.in_project(&format!("{folder}deep.jsonl"), jsonl(&[says("hi")]));
    let mut server = home.server();
    assert_eq!(texts(&mut server, &log), json!([[1, ["hi"]]]));
    let matches = server.call("search_logs", json!({"query": "hi"}))["matches"].take();
    assert_like(&matches, json!([{"path": log}]));
    let missing = json!({"path": log.with_file_name("absent.jsonl"), "count": 1});
    server.refuses("not-found", "get_last_status", missing);
    assert!(home.printed(&["status", log.to_str().unwrap()]).contains("hi"));
}

#[cfg(windows)]
#[test]
fn either_slash_and_any_letter_case_lead_into_a_root() {
    let home = Home::new();
    let log = home.session(&[says("hi")]);
    let shouted = log.to_str().unwrap().to_uppercase().replace('/', "\\");
    let mut server = home.server();
    assert_eq!(texts(&mut server, &shouted), json!([[1, ["hi"]]]));
    server.refuses("not-found", "get_last_status", json!({"path": shouted + "X", "count": 1}));
}

#[cfg(unix)]
#[test]
fn a_symlink_into_a_root_works_and_a_cycle_ends() {
    let home = Home::new();
    let log = home.session(&[says("hi")]);
    symlink(&log, home.path.join("shortcut")).unwrap();
    symlink("loop.jsonl", log.with_file_name("loop.jsonl")).unwrap();
    symlink("..", log.with_file_name("up")).unwrap();
    let mut server = home.server();
    assert_eq!(texts(&mut server, home.path.join("shortcut")), json!([[1, ["hi"]]]));
    server.refuses(
        "not-found",
        "get_last_status",
        json!({"path": log.with_file_name("loop.jsonl"), "count": 1}),
    );
    assert_like(
        &server.call("search_logs", json!({"query": "hi"}))["matches"],
        json!([{"path": log}]),
    );
}

#[test]
fn a_default_root_is_picked_up_when_it_appears() {
    let home = Home::new();
    let mut server = Server::start(
        home.command().env_remove("CLAUDE_CONFIG_DIR").env_remove("CODEX_HOME").arg("mcp"),
    );
    server.refuses("not-found", "get_agent_states", json!({}));
    for root in [
        ".claude/projects/p",
        ".config/claude/projects/p",
        ".codex/sessions/2026",
        ".codex/archived_sessions",
    ] {
        assert_eq!(
            texts(&mut server, home.write(&format!("{root}/a.jsonl"), jsonl(&[says(root)]))),
            json!([[1, [root]]])
        );
    }
}

#[test]
fn root_replaces_the_defaults() {
    let home = Home::new();
    let log = home.session(&[says("hi")]);
    home.server_with(&["--root", FIXTURES]).refuses(
        "outside-roots",
        "get_last_status",
        json!({"path": log, "count": 1}),
    );
}

#[test]
fn ids_and_their_prefixes() {
    let home = Home::new();
    home.session(&[says("named")]);
    home.in_project("12345678-9999-4333-8444-555555555555.jsonl", jsonl(&[says("other")]));
    home.in_project(
        "deep/er/saved.jsonl",
        jsonl(&[says("inner").with(json!({"sessionId": "an-id-inside"}))]),
    );
    let mut server = home.server();
    assert_eq!(texts(&mut server, SESSION), json!([[1, ["named"]]]));
    assert_eq!(texts(&mut server, "an-id-inside"), json!([[1, ["inner"]]]));
    assert_eq!(
        server.call("get_problems", json!({"session_id": "12345678-2"}))["session_id"],
        SESSION
    );
    assert!(
        server
            .refuses("invalid-argument", "get_problems", json!({"session_id": "12345678"}))
            .contains("2 ids")
    );
    assert!(
        server
            .refuses("not-found", "get_problems", json!({"session_id": "an-id"}))
            .contains("8 characters")
    );
}
