//! A home with a store, and what the store's tests put into it.

use std::io::Write;
use std::path::PathBuf;
use std::process::{Command, Output, Stdio};

use serde_json::{Value, json};

use crate::http::client::Served;
use crate::support::claude::MODEL;
use crate::support::{Home, Server, column};

pub struct Site {
    pub home: Home,
    pub environment: Vec<(&'static str, String)>,
}

impl Site {
    pub fn sqlite() -> Self {
        Self { home: Home::new(), environment: Vec::new() }
    }

    pub fn with(mut self, variable: &'static str, value: impl ToString) -> Self {
        self.environment.push((variable, value.to_string()));
        self
    }

    /// Where SQLite keeps the store by default.
    pub fn file(&self) -> PathBuf {
        self.home.path.join(".local/share/subwatch/store.db")
    }

    pub fn command(&self) -> Command {
        let mut command = self.home.command();
        command.envs(self.environment.iter().cloned());
        command
    }

    pub fn server(&self) -> Server {
        self.server_with(&[])
    }

    pub fn server_with(&self, flags: &[&str]) -> Server {
        Server::start(self.command().arg("mcp").args(flags))
    }

    pub fn served(&self) -> Served {
        Served::of(self.command().args(["serve", "--port", "0"]))
    }

    pub fn run(&self, arguments: &[&str], input: &str) -> Output {
        let mut command = self.command();
        command.args(arguments).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut process = command.spawn().unwrap();
        process.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
        process.wait_with_output().unwrap()
    }

    /// What a command prints, which has to succeed.
    #[track_caller]
    pub fn printed(&self, arguments: &[&str]) -> String {
        let output = self.run(arguments, "");
        assert!(
            output.status.success(),
            "{arguments:?}: {}",
            String::from_utf8_lossy(&output.stderr)
        );
        String::from_utf8(output.stdout).unwrap()
    }

    /// A command's error has to be of this kind, and to hold these words.
    #[track_caller]
    pub fn fails(&self, arguments: &[&str], kind: &str, words: &str) {
        let output = self.run(arguments, "");
        let error = String::from_utf8(output.stderr).unwrap();
        assert!(
            error.starts_with(&format!("{kind}: ")) && error.contains(words),
            "{arguments:?}: {error}"
        );
        assert_eq!((output.status.code(), &output.stdout[..]), (Some(1), &b""[..]));
    }

    /// Makes a database in the home folder, and returns its path.
    pub fn database(&self, name: &str, sql: &str) -> String {
        let path = self.home.write(name, "");
        rusqlite::Connection::open(&path).unwrap().execute_batch(sql).unwrap();
        path.to_str().unwrap().to_owned()
    }
}

/// The arguments of `record_session` for a run that costs $0.0155.
pub fn run(prompt: &str) -> Value {
    json!({"prompt": prompt, "model_id": MODEL, "loop_result": {
        "trace": [
            {"tool": "query", "args": {"table": "orders", "ids": [1, 2]}, "status": "timeout"},
            {"tool": "query", "args": {"table": "orders"}, "status": "ok"},
            {"tool": "chart", "args": {}, "status": "ok"},
        ],
        "turns": [
            {"input_tokens": 800, "output_tokens": 50, "latency_ms": 412.25},
            {"input_tokens": 1200, "output_tokens": 150, "latency_ms": 900,
             "cache_read_input_tokens": 1000},
        ],
        "input_tokens": 2000, "output_tokens": 200, "total_tokens": 2200, "latency_ms": 1500.5,
        "context_blocks": [
            {"category": "system", "label": "Rules", "char_count": 2000, "token_estimate": 500,
             "turn_n": null},
            {"category": "tool_result", "label": "query", "char_count": 40, "token_estimate": 10,
             "turn_n": 1, "status": "ok"},
        ],
    }})
}

/// A run of over 3 MB, most of it in characters that a cut between bytes would break.
pub fn large_run() -> Value {
    let call =
        |n| json!({"tool": "save", "args": {"n": n, "text": "값".repeat(180)}, "status": "ok"});
    let mut large = run("large");
    large["loop_result"]["trace"] = (0..5500).map(call).collect();
    assert!(large.to_string().len() > 3 << 20);
    large
}

#[track_caller]
pub fn record(server: &mut Server, run: Value) -> String {
    server.call("record_session", run)["result"].as_str().unwrap().to_owned()
}

#[track_caller]
pub fn recent(server: &mut Server, field: &str) -> Value {
    column(&server.call("get_recent_sessions", json!({"limit": 1000}))["result"], field)
}

/// Writes to the account `acme`, and returns the reply.
#[track_caller]
pub fn write(server: &mut Server, mut arguments: Value) -> Value {
    arguments["account_id"] = json!("acme");
    server.call("agent_log_write", arguments)
}

/// The bodies of the account `acme`, over all pages.
#[track_caller]
pub fn bodies(server: &mut Server, mut arguments: Value) -> Vec<String> {
    arguments["account_id"] = json!("acme");
    let mut bodies = Vec::new();
    loop {
        let page = server.call("agent_log_list", arguments.clone());
        assert!(!arguments["limit"].is_null() || page.to_string().len() < 40_000);
        bodies.extend(
            page["entries"]
                .as_array()
                .unwrap()
                .iter()
                .map(|entry| entry["body"].as_str().unwrap().into()),
        );
        arguments["cursor"] = page["next_cursor"].clone();
        if arguments["cursor"].is_null() {
            return bodies;
        }
    }
}
