//! What the tests share: a private home folder, a client for `subwatch mcp`, and builders for log
//! lines.

pub mod claude;
pub mod json_cases;
#[cfg(target_os = "linux")]
pub mod processes;
mod running;
mod server;

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::sync::LazyLock;

pub use running::Running;
use serde_json::{Value, json};
pub use server::Server;
use subwatch::Sandbox;
use tempfile::TempDir;

pub const FIXTURES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/fixtures");

/// One compile cache serves every test.
const CACHE: &str = env!("CARGO_TARGET_TMPDIR");

/// The sandbox as a library. Making it fills the cache, so that the binaries need not each compile.
pub static SANDBOX: LazyLock<Sandbox> = LazyLock::new(|| {
    let sandbox = cached_sandbox();
    sandbox.prepare().unwrap();
    sandbox
});

fn cached_sandbox() -> Sandbox {
    Sandbox::builder().cache_folder(Path::new(CACHE).join("subwatch")).build()
}

/// A sandbox whose instance no other test takes.
pub fn own_sandbox() -> Sandbox {
    LazyLock::force(&SANDBOX);
    cached_sandbox()
}

/// A home folder of its own, so that no test sees this machine's logs.
pub struct Home {
    pub path: PathBuf,
    _folder: TempDir,
}

impl Home {
    pub fn new() -> Self {
        let folder = TempDir::new().unwrap();
        Self { path: as_in_replies(dunce::canonicalize(folder.path()).unwrap()), _folder: folder }
    }

    /// `subwatch`, with nothing of this process's environment.
    pub fn command(&self) -> Command {
        LazyLock::force(&SANDBOX);
        let mut command = Command::new(env!("CARGO_BIN_EXE_subwatch"));
        command.env_clear().env("TZ", "UTC").current_dir(&self.path);
        command.env("HOME", &self.path).env("XDG_CACHE_HOME", CACHE);
        command.env("CLAUDE_CONFIG_DIR", self.path.join("claude"));
        command.env("CODEX_HOME", self.path.join("codex"));
        if cfg!(windows) {
            command.env("USERPROFILE", &self.path).env("LOCALAPPDATA", CACHE);
            command.env("APPDATA", self.path.join(".local/share"));
            // No socket opens without it.
            command.env("SYSTEMROOT", std::env::var_os("SYSTEMROOT").unwrap());
        }
        command
    }

    pub fn run(&self, arguments: &[&str]) -> Output {
        self.command().args(arguments).output().unwrap()
    }

    /// What a command prints, which has to succeed.
    pub fn printed(&self, arguments: &[&str]) -> String {
        let output = self.run(arguments);
        assert!(
            output.status.success(),
            "{arguments:?}: {}",
            String::from_utf8_lossy(&output.stderr)
        );
        String::from_utf8(output.stdout).unwrap()
    }

    /// What a command prints on standard error, which has to fail with status 1.
    pub fn complaint(&self, arguments: &[&str]) -> String {
        let output = self.run(arguments);
        assert_eq!(output.status.code(), Some(1), "{arguments:?}: {output:?}");
        String::from_utf8(output.stderr).unwrap()
    }

    /// `subwatch mcp` over this home's logs.
    pub fn server(&self) -> Server {
        self.server_with(&[])
    }

    pub fn server_with(&self, flags: &[&str]) -> Server {
        Server::start(self.command().arg("mcp").args(flags))
    }

    /// Writes a file, making its folders.
    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) -> PathBuf {
        let path = as_in_replies(self.path.join(name));
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, bytes).unwrap();
        path
    }

    /// Writes a file in the one Claude Code project.
    pub fn in_project(&self, name: &str, bytes: impl AsRef<[u8]>) -> PathBuf {
        self.write(&format!("claude/projects/-home-dev-app/{name}"), bytes)
    }

    /// Writes the log of the session [`claude::SESSION`].
    pub fn session(&self, records: &[Value]) -> PathBuf {
        self.in_project(&format!("{}.jsonl", claude::SESSION), jsonl(records))
    }

    /// Writes the log of the session [`claude::numbered`], which works in the folder `project`.
    pub fn other_session(&self, number: u8, project: &str, records: &[Value]) -> PathBuf {
        let id = claude::numbered(number);
        let fields = json!({"sessionId": id, "cwd": self.path.join(project)});
        let own = |record: &Value| claude::Record::with(record.clone(), fields.clone());
        let records: Vec<_> = records.iter().map(own).collect();
        self.in_project(&format!("{id}.jsonl"), jsonl(&records))
    }

    /// Writes the log of a subagent of [`claude::SESSION`].
    pub fn subagent(&self, id: &str, records: &[Value]) -> PathBuf {
        self.in_project(
            &format!("{}/subagents/agent-{id}.jsonl", claude::SESSION),
            jsonl(&claude::by_agent(id, records)),
        )
    }
}

/// Replies have `/` between a path's parts on every system.
pub fn as_in_replies(path: impl AsRef<Path>) -> PathBuf {
    path.as_ref().to_str().unwrap().replace(std::path::MAIN_SEPARATOR, "/").into()
}

pub fn jsonl(records: &[Value]) -> String {
    records.iter().map(|record| format!("{record}\n")).collect()
}

pub fn append(path: &Path, bytes: impl AsRef<[u8]>) {
    fs::OpenOptions::new().append(true).open(path).unwrap().write_all(bytes.as_ref()).unwrap();
}

/// One field of each row.
pub fn column(rows: &Value, field: &str) -> Value {
    rows.as_array()
        .unwrap_or_else(|| panic!("no list: {rows}"))
        .iter()
        .map(|row| row[field].clone())
        .collect()
}

/// Equal, except that objects may have more keys and numbers may round. An expected null also
/// matches a missing key.
#[track_caller]
pub fn assert_like(actual: &Value, expected: Value) {
    fn is_like(actual: &Value, expected: &Value) -> bool {
        match (actual, expected) {
            (Value::Object(_), Value::Object(wanted)) => {
                wanted.iter().all(|(key, value)| is_like(&actual[key], value))
            }
            (Value::Array(a), Value::Array(b)) => {
                a.len() == b.len() && a.iter().zip(b).all(|(a, b)| is_like(a, b))
            }
            (Value::Number(a), Value::Number(b)) => {
                a.as_f64().zip(b.as_f64()).is_some_and(|(a, b)| (a - b).abs() < 1e-7)
            }
            _ => actual == expected,
        }
    }
    assert!(
        is_like(actual, &expected),
        "\nexpected {expected}\n     got {:.3000}",
        actual.to_string()
    );
}

/// `[[line, [text, …]], …]` for every entry of a log.
#[track_caller]
pub fn texts(server: &mut Server, path: impl AsRef<Path>) -> Value {
    let reply = server.call("get_last_status", json!({"path": path.as_ref(), "count": 1000}));
    reply["entries"]
        .as_array()
        .unwrap()
        .iter()
        .map(|entry| json!([entry["line"], entry["texts"]]))
        .collect()
}

/// `{agent id: state}` for a session.
#[track_caller]
pub fn states(server: &mut Server, session: &str) -> Value {
    let agents = server.all_rows("get_agent_states", "agents", json!({"session_id": session}));
    agents
        .as_array()
        .unwrap()
        .iter()
        .map(|agent| (agent["agent_id"].as_str().unwrap(), agent["state"].clone()))
        .collect()
}

pub fn gzip(bytes: impl AsRef<[u8]>) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes.as_ref()).unwrap();
    encoder.finish().unwrap()
}

pub fn zstd(bytes: impl AsRef<[u8]>) -> Vec<u8> {
    ruzstd::encoding::compress_to_vec(bytes.as_ref(), ruzstd::encoding::CompressionLevel::Fastest)
}
