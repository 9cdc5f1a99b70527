//! What a tool call is for. Each client says which of these its own tools are.

mod changes;
pub mod patch;
mod shell;

pub use self::changes::{Changes, Progress};
use crate::api::{AgentStates, LastStatus, LastTools, LiveSessions, Query, QueryInfo};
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

/// The tools that a supervisor polls, and that hardly another server has.
const UNMISTAKABLE: [&str; 3] = [LastStatus::NAME, LastTools::NAME, LiveSessions::NAME];

#[derive(Debug)]
pub struct Action {
    /// The gist of the input: the command, the path, the pattern.
    pub summary: Excerpt,
    /// Equal for calls that ask for the same thing.
    pub identity: Key,
    pub role: CallRole,
    /// What it changes if it succeeds.
    pub changes: Changes,
    /// It asks a question that the exit status answers, as `grep` does.
    pub is_probe: bool,
    /// It runs a shell command, so a process shows whether it has started.
    pub is_command: bool,
    /// It asks to leave the client's sandbox, which a person has to allow.
    pub asks_permission: bool,
    /// The id of the job that it looks at, or writes to.
    pub job: Option<String>,
    /// For a script, the keys of the commands that its source spells out. It may run none of them.
    pub script_commands: Option<Vec<Key>>,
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
    /// It asks a person to approve a plan.
    Approval,
    Launch(Box<Assignment>),
    /// It ends the agent or the job with this id.
    Stop(Box<str>, Verdict),
    /// It gives the agent's final report.
    HandBack(Excerpt),
}

impl CallRole {
    pub fn awaits_person(&self) -> bool {
        matches!(self, Self::Question | Self::Approval)
    }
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
            changes: Changes::default(),
            is_probe: false,
            is_command: false,
            asks_permission: false,
            job: None,
            script_commands: None,
        }
    }

    pub fn with_role(self, role: CallRole) -> Self {
        Self { role, ..self }
    }

    /// The call looks at the job with this id.
    pub fn polling(self, job: Option<String>) -> Self {
        Self { role: CallRole::Poll, job, ..self }
    }

    /// The call is one of `tool` on the MCP server `server`. A supervisor calls subwatch's own
    /// tools again and again, but other servers have a `search_logs` too.
    pub fn on_server(self, server: &str, tool: &str) -> Self {
        if tool == AgentStates::NAME {
            return self.with_role(CallRole::Await);
        }
        let only_reads = tool == JOURNAL_LIST || QueryInfo::named(tool).is_some();
        let is_ours =
            server.to_ascii_lowercase().contains("subwatch") || UNMISTAKABLE.contains(&tool);
        if only_reads && is_ours {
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
        self.changes.edited = files;
        self
    }

    /// The call runs this shell command in `folder`, which is empty for the agent's own.
    pub fn running(self, command: &str, folder: &str) -> Self {
        let effects = shell::effects(command, folder);
        let action = Self {
            summary: excerpt::one_line(command.trim_start(), SUMMARY_CHARS),
            role: if effects.waits { CallRole::Poll } else { self.role },
            changes: Changes::by_shell(effects.writes, effects.progress),
            is_probe: effects.is_probe,
            is_command: true,
            ..self
        };
        action.editing(effects.patched)
    }

    /// As [`running`](Self::running), in PowerShell, where `\` parts folders and escapes nothing.
    pub fn running_in_powershell(self, command: &str, folder: &str) -> Self {
        let summary = excerpt::one_line(command.trim_start(), SUMMARY_CHARS);
        Self { summary, ..self.running(&command.replace('\\', "/"), folder) }
    }

    /// The same for a call in a script's source and for the step that records it. A patch names
    /// its files from any folder and in any order, and a step does not.
    pub fn gist(&self) -> Key {
        let names = self.changes.edited.iter().filter_map(|file| file.rsplit(['/', '\\']).next());
        Key::of(names.min().unwrap_or(&self.summary))
    }

    /// The call runs a script whose source holds these calls.
    pub fn scripting(mut self, calls: Vec<Self>) -> Self {
        let summaries: Vec<&str> = calls.iter().map(|call| &*call.summary).collect();
        if summaries.iter().any(|summary| !summary.is_empty()) {
            self.summary = excerpt::one_line(&*summaries.join("; "), SUMMARY_CHARS);
        }
        self.script_commands = Some(calls.iter().map(Self::gist).collect());
        self.is_probe = calls.iter().any(|call| call.is_probe);
        self.asks_permission = calls.iter().any(|call| call.asks_permission);
        if let [only] = &calls[..] {
            self.is_command = only.is_command;
            self.job = only.job.clone();
        }
        for call in calls {
            if matches!(call.role, CallRole::Poll | CallRole::Await) {
                self.role = call.role;
            }
            self.changes.add(call.changes);
        }
        self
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
