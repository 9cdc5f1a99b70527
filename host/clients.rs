//! All that the host knows of the clients: where their logs and the traces of their processes lie,
//! and how they say who is calling.
//!
//! The guest knows everything else. These are here because the host decides what it grants.

use std::env;
use std::path::{Path, PathBuf};

use crate::api::Caller;

struct Client {
    /// Names the client's own folder, which holds credentials too and is never granted.
    home_variable: &'static str,
    /// That folder without the variable, within the user's home.
    usual_homes: &'static [&'static str],
    /// The folders within it that hold logs.
    log_folders: &'static [&'static str],
    /// The folder within it that shows its processes, and how.
    trace: (Trace, &'static str),
    /// Set for the commands and servers that the client starts.
    session_variable: Option<&'static str>,
    pid_variable: Option<&'static str>,
    /// The key in an MCP call's `_meta` that has the id of that call.
    call_id_key: Option<&'static str>,
    /// The keys there that have the ids of the calling session and the calling agent.
    session_key: Option<&'static str>,
    agent_key: Option<&'static str>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Trace {
    ProcessRecords,
    ThreadLocks,
}

impl Trace {
    pub const ALL: [Self; 2] = [Self::ProcessRecords, Self::ThreadLocks];
}

const CLIENTS: [Client; 2] = [
    Client {
        home_variable: "CLAUDE_CONFIG_DIR",
        usual_homes: &[".claude", ".config/claude"],
        log_folders: &["projects"],
        trace: (Trace::ProcessRecords, "sessions"),
        session_variable: Some("CLAUDE_CODE_SESSION_ID"),
        pid_variable: Some("CLAUDE_PID"),
        call_id_key: Some("claudecode/toolUseId"),
        session_key: None,
        agent_key: None,
    },
    Client {
        home_variable: "CODEX_HOME",
        usual_homes: &[".codex"],
        log_folders: &["sessions", "archived_sessions"],
        trace: (Trace::ThreadLocks, "thread-writer-locks"),
        session_variable: Some("CODEX_THREAD_ID"),
        pid_variable: None,
        call_id_key: None,
        session_key: Some("sessionId"),
        agent_key: Some("threadId"),
    },
];

pub fn log_folders() -> Vec<PathBuf> {
    let mut folders = Vec::new();
    for client in &CLIENTS {
        for home in client.homes() {
            folders.extend(client.log_folders.iter().map(|name| home.join(name)));
        }
    }
    folders
}

pub fn folders_with(trace: Trace) -> Vec<PathBuf> {
    let mut folders = Vec::new();
    for client in CLIENTS.iter().filter(|client| client.trace.0 == trace) {
        folders.extend(client.homes().iter().map(|home| home.join(client.trace.1)));
    }
    folders
}

/// The session of the client that started this process, if it says.
pub fn session_in_environment() -> Option<String> {
    CLIENTS.iter().find_map(|client| env::var(client.session_variable?).ok())
}

pub fn pid_in_environment() -> Option<u32> {
    CLIENTS.iter().find_map(|client| env::var(client.pid_variable?).ok()?.parse().ok())
}

/// What the `_meta` of an MCP call says of its caller.
pub fn caller_in(meta: impl Fn(&str) -> Option<String>) -> Caller {
    let first = |key: fn(&Client) -> Option<&str>| CLIENTS.iter().find_map(|it| meta(key(it)?));
    let calling_agent_id = first(|client| client.agent_key);
    Caller {
        tool_use_id: first(|client| client.call_id_key),
        // An agent's id leads to its session too.
        calling_session_id: first(|client| client.session_key).or(calling_agent_id.clone()),
        calling_agent_id,
        ..Caller::default()
    }
}

/// Whether this has the shape of a Codex task name, such as `/root/review`.
pub fn is_task_name(name: &str) -> bool {
    let is_in_name = |byte: u8| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'_' | b'/');
    name.strip_prefix("/root/").is_some_and(|rest| !rest.is_empty() && rest.bytes().all(is_in_name))
}

/// Whether this is the `tasks/<agent id>.output` that Claude Code gives a parent. It lies outside
/// the roots, and the guest finds the agent's log by its name alone.
pub fn is_task_link(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "output")
        && path.parent().is_some_and(|folder| folder.ends_with("tasks"))
}

impl Client {
    fn homes(&self) -> Vec<PathBuf> {
        if let Some(home) = env::var_os(self.home_variable).filter(|value| !value.is_empty()) {
            return vec![home.into()];
        }
        match env::home_dir() {
            Some(user) => self.usual_homes.iter().map(|name| user.join(name)).collect(),
            None => Vec::new(),
        }
    }
}
