//! What a tool call is for. Each client says which of these its own tools are.

pub mod patch;
mod shell;

use crate::api::{AgentStates, Query, QueryInfo};
use crate::event::Verdict;
use crate::excerpt::{self, Excerpt, WholeText};
use crate::json::Json;
use crate::key::Key;
use crate::prelude::*;

const SUMMARY_CHARS: usize = 160;
const DESCRIPTION_CHARS: usize = 250;

/// The arguments that best say what a call is about, best first.
const SUMMARY_KEYS: [&str; 12] = [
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

/// The one tool of subwatch that only reads and is no query of the guest.
const JOURNAL_LIST: &str = "agent_log_list";

#[derive(Debug)]
pub struct Action {
    /// The gist of the input: the command, the path, the pattern.
    pub summary: Excerpt,
    /// Equal for calls that ask for the same thing.
    pub identity: Key,
    pub role: CallRole,
    /// The files that it changes if it succeeds, absolute or relative to the agent's folder.
    pub writes: Vec<String>,
    /// False when `writes` was read from a shell command.
    pub writes_are_certain: bool,
    /// Its success changes the work. Saving a command's own output to a file does not.
    pub is_progress: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum CallRole {
    Work,
    /// It sleeps or looks at something again, so repeating it is no loop.
    Poll,
    /// It waits for a subagent.
    Await,
    /// It asks a person.
    Question,
    Launch(Box<Assignment>),
    /// It ends the agent with this id.
    Stop(Box<str>, Verdict),
    /// It gives the agent's final report.
    HandBack(Excerpt),
}

/// What a subagent was launched with.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Assignment {
    pub description: Option<Excerpt>,
    /// The keys of the whole prompt and of the whole description.
    pub wordings: [Option<Key>; 2],
    /// The call returns at once, so its result says nothing of the agent's end.
    pub in_background: bool,
}

impl Action {
    /// A call of a tool about which nothing more is known. Its `incidental` arguments say why or
    /// for how long and not what, so calls compare without them.
    pub fn of(tool: &str, input: Json, incidental: &[&str]) -> Self {
        Self {
            summary: summary(input),
            identity: input.fingerprint(incidental).and(Key::of(tool).0),
            role: CallRole::Work,
            writes: Vec::new(),
            writes_are_certain: false,
            is_progress: false,
        }
    }

    pub fn with_role(self, role: CallRole) -> Self {
        Self { role, ..self }
    }

    /// The call is one of `tool` on the MCP server `server`. A supervisor calls subwatch's own
    /// tools again and again, but other servers have a `search_logs` too.
    pub fn on_server(self, server: &str, tool: &str) -> Self {
        if tool == AgentStates::NAME {
            return self.with_role(CallRole::Await);
        }
        let only_reads = tool == JOURNAL_LIST || QueryInfo::named(tool).is_some();
        if only_reads && server.to_ascii_lowercase().contains("subwatch") {
            return self.with_role(CallRole::Poll);
        }
        self
    }

    pub fn launching(self, description: Json, prompt: Json, in_background: bool) -> Self {
        let assignment = Assignment {
            description: description_of(description),
            wordings: [prompt.key(), description.key()],
            in_background,
        };
        self.with_role(CallRole::Launch(assignment.into()))
    }

    pub fn handing_back(self, report: &impl WholeText) -> Self {
        self.with_role(CallRole::HandBack(excerpt::one_line(report, DESCRIPTION_CHARS)))
    }

    /// The call edits these files.
    pub fn editing(mut self, files: Vec<String>) -> Self {
        if !files.is_empty() {
            self.summary = excerpt::ends(&files.join(", "), SUMMARY_CHARS);
        }
        Self { is_progress: !files.is_empty(), writes: files, writes_are_certain: true, ..self }
    }

    /// The call runs this shell command in `folder`, which is empty for the agent's own.
    pub fn running(self, command: &str, folder: &str) -> Self {
        if command.trim_start().starts_with("apply_patch") {
            return self.editing(patch::files(command, folder));
        }
        let effects = shell::effects(command, folder);
        Self {
            summary: excerpt::one_line(command.trim_start(), SUMMARY_CHARS),
            role: if effects.waits { CallRole::Poll } else { self.role },
            writes: effects.writes,
            is_progress: effects.edits,
            ..self
        }
    }
}

/// What is kept of the words that describe an agent, if there are any.
pub fn description_of(words: Json) -> Option<Excerpt> {
    let text = words.text().filter(|text| !text.is_empty())?;
    Some(excerpt::one_line(&text, DESCRIPTION_CHARS))
}

fn summary(input: Json) -> Excerpt {
    let mut telling = input.pick(SUMMARY_KEYS).into_iter().find_map(Json::text);
    if telling.is_none() {
        input.leaves(&mut |leaf| telling = telling.or(leaf.text()));
    }
    let text = telling.unwrap_or_default();
    if text.start(1) == "/" {
        return excerpt::ends(&text.decode(), SUMMARY_CHARS);
    }
    excerpt::one_line(&text, SUMMARY_CHARS)
}
