//! All that the host knows of the clients: where their logs and the traces of their processes lie,
//! and how they say who is calling.
//!
//! The guest knows everything else. These are here because the host decides what it grants.

use std::path::{Path, PathBuf};
use std::{env, fs};

use crate::api::Caller;

struct Client {
    /// The first of these variables that is set leads, with the path after it, to the client's own
    /// folder. That holds credentials too, and is never granted.
    home_variables: &'static [(&'static str, &'static str)],
    /// That folder without a variable, within the user's home.
    usual_homes: &'static [&'static str],
    /// The folders within it that hold logs.
    log_folders: &'static [&'static str],
    /// Names a folder that holds the logs instead.
    log_folder_variable: Option<&'static str>,
    /// The folder within it that shows its processes, and how.
    trace: Option<(Trace, &'static str)>,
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

/// A client of which nothing is known.
const BLANK: Client = Client {
    home_variables: &[],
    usual_homes: &[],
    log_folders: &[],
    log_folder_variable: None,
    trace: None,
    session_variable: None,
    pid_variable: None,
    call_id_key: None,
    session_key: None,
    agent_key: None,
};

const CLIENTS: [Client; 7] = [CLAUDE_CODE, CODEX, GEMINI_CLI, COPILOT, PI, QWEN_CODE, OPENCODE];

const CLAUDE_CODE: Client = Client {
    home_variables: &[("CLAUDE_CONFIG_DIR", "")],
    usual_homes: &[".claude", ".config/claude"],
    log_folders: &["projects"],
    trace: Some((Trace::ProcessRecords, "sessions")),
    session_variable: Some("CLAUDE_CODE_SESSION_ID"),
    pid_variable: Some("CLAUDE_PID"),
    call_id_key: Some("claudecode/toolUseId"),
    ..BLANK
};

const CODEX: Client = Client {
    home_variables: &[("CODEX_HOME", "")],
    usual_homes: &[".codex"],
    log_folders: &["sessions", "archived_sessions"],
    trace: Some((Trace::ThreadLocks, "thread-writer-locks")),
    session_variable: Some("CODEX_THREAD_ID"),
    session_key: Some("sessionId"),
    agent_key: Some("threadId"),
    ..BLANK
};

const GEMINI_CLI: Client = Client {
    home_variables: &[("GEMINI_CLI_HOME", ".gemini")],
    // It takes the second in its sandbox.
    usual_homes: if cfg!(target_os = "macos") {
        &[".gemini", ".cache/.gemini"]
    } else {
        &[".gemini"]
    },
    log_folders: &["tmp"],
    ..BLANK
};

const COPILOT: Client = Client {
    home_variables: &[("COPILOT_HOME", "")],
    usual_homes: &[".copilot"],
    log_folders: &["session-state"],
    session_variable: Some("COPILOT_AGENT_SESSION_ID"),
    ..BLANK
};

const PI: Client = Client {
    home_variables: &[("PI_CODING_AGENT_DIR", "")],
    usual_homes: &[".pi/agent"],
    log_folders: &["sessions"],
    log_folder_variable: Some("PI_CODING_AGENT_SESSION_DIR"),
    ..BLANK
};

const QWEN_CODE: Client = Client {
    home_variables: &[("QWEN_RUNTIME_DIR", ""), ("QWEN_HOME", "")],
    usual_homes: &[".qwen"],
    log_folders: &["projects"],
    session_variable: Some("QWEN_CODE_SESSION_ID"),
    ..BLANK
};

/// It has a database and no folder of logs.
const OPENCODE: Client = Client {
    home_variables: &[("XDG_DATA_HOME", "opencode")],
    usual_homes: &[".local/share/opencode"],
    session_key: Some("ai.opencode/sessionID"),
    ..BLANK
};

pub fn log_folders() -> Vec<PathBuf> {
    CLIENTS.iter().flat_map(Client::log_folders).collect()
}

/// Those of the clients whose processes are looked at.
pub fn log_folders_with_traces() -> Vec<PathBuf> {
    CLIENTS.iter().filter(|client| client.trace.is_some()).flat_map(Client::log_folders).collect()
}

/// The usual one, whether or not it exists, and one for each other channel that is installed.
pub fn opencode_databases() -> Vec<PathBuf> {
    let Some(home) = OPENCODE.homes().pop() else { return Vec::new() };
    if let Some(named) = path_in("OPENCODE_DB") {
        return vec![home.join(named)];
    }
    let is_of_channel = |name: &str| name.starts_with("opencode-") && name.ends_with(".db");
    let entries = fs::read_dir(&home).into_iter().flatten().flatten();
    let of_channels = entries.filter(|entry| entry.file_name().to_str().is_some_and(is_of_channel));
    [home.join("opencode.db")].into_iter().chain(of_channels.map(|entry| entry.path())).collect()
}

pub fn folders_with(trace: Trace) -> Vec<PathBuf> {
    let mut folders = Vec::new();
    for client in &CLIENTS {
        if let Some((_, name)) = client.trace.filter(|(own, _)| *own == trace) {
            folders.extend(client.homes().iter().map(|home| home.join(name)));
        }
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

/// The folder that holds a log and all that belongs to it.
pub fn folder_to_grant_for(log: &Path) -> Option<&Path> {
    let folder = log.parent()?;
    // Qwen Code keeps subagents beside this folder, and Gemini CLI the working folder's name.
    let project = folder.parent().filter(|_| folder.ends_with("chats"));
    let has_more =
        |project: &&Path| ["subagents", ".project_root"].iter().any(|it| project.join(it).exists());
    Some(project.filter(has_more).unwrap_or(folder))
}

fn path_in(variable: &str) -> Option<PathBuf> {
    env::var_os(variable).filter(|value| !value.is_empty()).map(PathBuf::from)
}

impl Client {
    fn log_folders(&self) -> Vec<PathBuf> {
        if let Some(folder) = self.log_folder_variable.and_then(path_in) {
            return vec![folder];
        }
        let within = |home: PathBuf| self.log_folders.iter().map(move |name| home.join(name));
        self.homes().into_iter().flat_map(within).collect()
    }

    fn homes(&self) -> Vec<PathBuf> {
        for (variable, rest) in self.home_variables {
            if let Some(folder) = path_in(variable) {
                return vec![folder.join(rest)];
            }
        }
        match env::home_dir() {
            Some(user) => self.usual_homes.iter().map(|name| user.join(name)).collect(),
            None => Vec::new(),
        }
    }
}
