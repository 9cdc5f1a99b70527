//! Where the logs of Gemini CLI, Copilot CLI, pi, Qwen Code and OpenCode are found, and what lies
//! beside them and stays out of reach. What their lines mean is tested in the guest.

use std::fs;
use std::path::{Path, PathBuf};

use rusqlite::Connection;
use serde_json::{Value, json};

use crate::support::{Home, Server, jsonl};

const ID: &str = "0a1b2c3d-0000-4000-8000-000000000001";
const TIME: &str = "2026-09-21T14:00:00Z";
const SECRET: &str = "hidden-token";
const DATABASE: &str = ".local/share/opencode/opencode.db";

struct Client {
    source: &'static str,
    /// Its own folder within the user's home, and the folder of logs within that.
    home: &'static str,
    root: &'static str,
    /// Each variable that moves its logs, with the part of the usual path that it replaces.
    variables: &'static [(&'static str, &'static str)],
    log_name: String,
    lines: Vec<Value>,
}

fn clients() -> [Client; 4] {
    let event = |kind, data| {
        json!({
            "type": kind, "id": kind, "parentId": null, "timestamp": TIME, "data": data,
        })
    };
    [
        Client {
            source: "gemini",
            home: ".gemini",
            root: "tmp",
            variables: &[("GEMINI_CLI_HOME", "")],
            log_name: "app/chats/session-2026-09-21T14-00-0a1b2c3d.jsonl".into(),
            lines: vec![
                json!({"sessionId": ID, "projectHash": "h"}),
                json!({"type": "user", "id": "m1", "timestamp": TIME, "content": "Go"}),
            ],
        },
        Client {
            source: "copilot",
            home: ".copilot",
            root: "session-state",
            variables: &[("COPILOT_HOME", ".copilot")],
            log_name: format!("{ID}/events.jsonl"),
            lines: vec![event("user.message", json!({"content": "Go"}))],
        },
        Client {
            source: "pi",
            home: ".pi/agent",
            root: "sessions",
            variables: &[
                ("PI_CODING_AGENT_DIR", ".pi/agent"),
                ("PI_CODING_AGENT_SESSION_DIR", ".pi/agent/sessions"),
            ],
            log_name: format!("--app--/2026-09-21T14-00-00-000Z_{ID}.jsonl"),
            lines: vec![
                json!({"type": "session", "id": ID, "timestamp": TIME, "cwd": "/app"}),
                json!({"type": "message", "message": {"role": "user", "content": "Go"}}),
            ],
        },
        Client {
            source: "qwen",
            home: ".qwen",
            root: "projects",
            variables: &[("QWEN_RUNTIME_DIR", ".qwen"), ("QWEN_HOME", ".qwen")],
            log_name: format!("-app/chats/{ID}.jsonl"),
            lines: vec![json!({
                "type": "user", "uuid": "u", "sessionId": ID,
                "message": {"parts": [{"text": "Go"}]},
            })],
        },
    ]
}

impl Client {
    fn write_log(&self, home: &Home) -> PathBuf {
        home.write(&format!("{}/{}/{}", self.home, self.root, self.log_name), jsonl(&self.lines))
    }
}

fn sources(server: &mut Server) -> Value {
    let sessions = server.call("get_recent_sessions", json!({}));
    sessions["result"].as_array().unwrap().iter().map(|row| row["source"].clone()).collect()
}

/// It has the form of a log, so that nothing but its place keeps it from being read.
fn write_credentials(home: &Home, name: &str) -> PathBuf {
    home.write(name, jsonl(&[json!({"type": "user", "message": {"content": SECRET}})]))
}

fn assert_out_of_reach(server: &mut Server, path: &Path) {
    server.refuses("outside-roots", "read_line", json!({"path": path, "line": 1}));
    assert_eq!(server.call("search_logs", json!({"query": SECRET}))["matches"], json!([]));
}

/// All of its rows are in the write-ahead log, for as long as the connection is open.
fn open_database(home: &Home) -> Connection {
    let database = Connection::open(home.write(DATABASE, "")).unwrap();
    database.execute_batch("PRAGMA journal_mode = WAL; PRAGMA synchronous = OFF").unwrap();
    database.execute_batch(include_str!("../../fixtures/opencode.sql")).unwrap();
    database.execute_batch(include_str!("../../fixtures/opencode-session.sql")).unwrap();
    database
}

#[test]
fn each_client_is_found_in_its_usual_folder_and_where_its_variables_point() {
    for client in clients() {
        let (home, elsewhere) = (Home::new(), Home::new());
        client.write_log(&home);
        assert_eq!(sources(&mut home.server()), json!([client.source]));
        assert_eq!(sources(&mut elsewhere.server()), json!([]));
        for (variable, part) in client.variables {
            let mut server =
                Server::start(elsewhere.command().arg("mcp").env(variable, home.path.join(part)));
            assert_eq!(sources(&mut server), json!([client.source]), "{variable}");
        }
    }
}

#[test]
fn credentials_above_a_default_root_cannot_be_read() {
    let home = Home::new();
    let mut server = home.server();
    let roots = clients().map(|client| (client.home, client.root));
    for (own_folder, root) in
        roots.into_iter().chain([("claude", "projects"), ("codex", "sessions")])
    {
        let root = home.path.join(own_folder).join(root);
        fs::create_dir_all(&root).unwrap();
        assert_out_of_reach(
            &mut server,
            &write_credentials(&home, &format!("{own_folder}/auth.jsonl")),
        );
        assert_out_of_reach(&mut server, &root.join("../auth.jsonl"));
    }
}

#[test]
fn the_database_is_read_only_on_request_and_nothing_beside_it_ever() {
    let home = Home::new();
    let _writer = open_database(&home);
    let beside = write_credentials(&home, ".local/share/opencode/auth.jsonl");
    let session = home.path.join(DATABASE).join("ses_main");

    let mut unasked = home.server();
    assert_eq!(sources(&mut unasked), json!([]));
    assert_out_of_reach(&mut unasked, &session);
    assert!(home.printed(&["doctor"]).contains("--opencode"));
    assert!(!home.printed(&["doctor", "--opencode"]).contains("--opencode"));

    let by_variable = Server::start(home.command().arg("mcp").env("SUBWATCH_OPENCODE", "1"));
    for mut server in [home.server_with(&["--opencode"]), by_variable] {
        assert_eq!(sources(&mut server), json!(["opencode"]));
        assert_out_of_reach(&mut server, &beside);
        assert_out_of_reach(&mut server, &home.path.join(DATABASE).join("../auth.jsonl"));
        server.refuses(
            "not-a-log",
            "read_line",
            json!({"path": home.path.join(DATABASE), "line": 1}),
        );
    }
}

#[test]
fn a_wait_sees_rows_that_change_in_place_before_and_after_a_checkpoint() {
    let home = Home::new();
    let writer = open_database(&home);
    let mut server = home.server_with(&["--opencode"]);
    let states = json!({"session_id": "ses_main", "stall_seconds": 1e9});
    let main_of = |reply: &Value| {
        let mut agents = reply["agents"].as_array().unwrap().iter();
        let main = agents.find(|agent| agent["agent_id"] == "main").unwrap();
        json!([main["state"], main["last_text"]])
    };
    assert_eq!(
        main_of(&server.call("get_agent_states", states.clone())),
        json!(["working", "There are"])
    );

    let mut waiting = states.clone();
    (waiting["until"], waiting["wait_seconds"]) = (json!("done"), json!(30));
    let call = server.begin("get_agent_states", waiting);
    let finish =
        "BEGIN; UPDATE part SET data = json_set(data, '$.text', 'There are 7.') WHERE id = 'prt_2';
        UPDATE message SET data = json_set(data, '$.finish', 'stop') WHERE id = 'msg_2'; COMMIT";
    writer.execute_batch(finish).unwrap();
    assert_eq!(main_of(&server.finish(call).unwrap()), json!(["finished", "There are 7."]));

    writer.execute("UPDATE part SET data = replace(data, '7', '8')", []).unwrap();
    drop(writer);
    assert!(!home.path.join(format!("{DATABASE}-wal")).exists());
    assert_eq!(
        main_of(&server.call("get_agent_states", states)),
        json!(["finished", "There are 8."])
    );
}

#[test]
fn the_board_has_the_sessions_of_every_client() {
    let home = Home::new();
    let _writer = open_database(&home);
    for client in clients() {
        let log = client.write_log(&home);
        let board = home.printed(&["now", "--opencode", "--since-seconds", "1e9", "--json"]);
        let board: Value = board.parse().unwrap();
        let mut ids: Vec<_> = board["sessions"]
            .as_array()
            .unwrap()
            .iter()
            .map(|it| it["session_id"].as_str())
            .collect();
        ids.sort();
        assert_eq!(ids, [Some(ID), Some("ses_main")], "{}", client.source);
        fs::remove_file(log).unwrap();
    }
}

#[test]
fn a_client_that_says_who_is_calling_gets_its_own_session() {
    let [_, copilot, _, qwen] = clients();
    for (client, variable) in
        [(copilot, "COPILOT_AGENT_SESSION_ID"), (qwen, "QWEN_CODE_SESSION_ID")]
    {
        let home = Home::new();
        client.write_log(&home);
        let _writer = open_database(&home);
        let mut server =
            Server::start(home.command().args(["mcp", "--opencode"]).env(variable, ID));
        let own = server.call("get_agent_states", json!({}));
        assert_eq!([&own["session_id"], &own["chosen_by"]], [ID, "environment"]);

        let meta = json!({"ai.opencode/sessionID": "ses_child"});
        let call = server.send("tools/call", json!({"name": "get_agent_states", "_meta": meta}));
        let own = server.finish(call).unwrap();
        assert_eq!([&own["session_id"], &own["chosen_by"]], ["ses_main", "tool_call"]);
    }
}

#[test]
fn naming_a_log_on_the_command_line_brings_in_its_subagents() {
    let (home, copy) = (Home::new(), Home::new());
    let [.., qwen] = clients();
    let log = qwen.write_log(&copy);
    copy.write(
        &format!(".qwen/projects/-app/subagents/{ID}/agent-helper1.jsonl"),
        jsonl(&qwen.lines),
    );
    assert!(home.printed(&["agents", log.to_str().unwrap()]).contains("helper1"));
}
