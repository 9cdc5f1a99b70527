//! What the formats share in reading a tool call.

use super::{patch, shell};
use crate::event::{Action, Role};
use crate::json::Json;
use crate::prelude::*;
use crate::words;

const SUMMARY_CHARS: usize = 160;

/// Arguments that say why or for how long, and not what.
const INCIDENTAL: [&str; 6] =
    ["description", "timeout", "timeout_ms", "yield_time_ms", "max_output_tokens", "justification"];

/// The arguments that best say what a call is about, best first.
const TELLING: [&str; 12] = [
    "command",
    "cmd",
    "file_path",
    "notebook_path",
    "pattern",
    "url",
    "query",
    "path",
    "skill",
    "subject",
    "description",
    "prompt",
];

/// subwatch's own tools, which a supervisor calls again and again.
const WATCHING: [&str; 14] = [
    "get_last_status",
    "get_last_tools",
    "read_line",
    "get_problems",
    "get_changed_files",
    "search_logs",
    "get_recent_sessions",
    "get_session_metrics",
    "get_token_breakdown",
    "get_tool_metrics",
    "get_agent_trace",
    "get_cost_estimate",
    "get_context_timeline",
    "agent_log_list",
];

impl Action {
    /// A call of a tool about which nothing more is known.
    pub(super) fn of(name: &str, input: Json) -> Self {
        let role = match name.rsplit("__").next().unwrap_or(name) {
            "get_agent_states" => Role::Await,
            tool if WATCHING.contains(&tool) => Role::Poll,
            _ => Role::Work,
        };
        let identity = input.fingerprint(&INCIDENTAL).and(crate::key::Key::of(name).0);
        Self {
            summary: summary(input),
            identity,
            role,
            writes: Vec::new(),
            writes_are_certain: false,
        }
    }

    pub(super) fn with_role(self, role: Role) -> Self {
        Self { role, ..self }
    }

    /// The call edits these files.
    pub(super) fn editing(self, writes: Vec<String>) -> Self {
        let summary = if writes.is_empty() {
            self.summary
        } else {
            words::gist_of_ends(&writes.join(", "), SUMMARY_CHARS)
        };
        Self { summary, writes, writes_are_certain: true, ..self }
    }

    /// The call runs this shell command in `folder`, which is empty for the agent's own.
    pub(super) fn running(self, command: &str, folder: &str) -> Self {
        if command.trim_start().starts_with("apply_patch") {
            return self.editing(patch::files(command, folder));
        }
        let effects = shell::effects(command, folder);
        let role = if effects.waits { Role::Poll } else { self.role };
        Self { summary: words::gist(command, SUMMARY_CHARS), role, writes: effects.writes, ..self }
    }
}

fn summary(input: Json) -> String {
    let mut telling = input.pick(TELLING).into_iter().find_map(Json::text);
    if telling.is_none() {
        input.leaves(&mut |leaf| telling = telling.or(leaf.text()));
    }
    match telling.map(|text| text.start(SUMMARY_CHARS * 8)).unwrap_or_default() {
        path if path.starts_with('/') => words::gist_of_ends(&path, SUMMARY_CHARS),
        text => words::gist(&text, SUMMARY_CHARS),
    }
}
