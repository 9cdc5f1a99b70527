//! What a tool call is for. Each client says which of these its own tools are.

mod changes;
pub mod patch;
pub mod shell;

pub use self::changes::{Changes, Progress};
use crate::api::{AgentStates, LastStatus, LastTools, LiveSessions, Query, QueryInfo};
use crate::event::Verdict;
use crate::excerpt::{self, Excerpt, Quoter, WholeText};
use crate::json::{Json, Text};
use crate::key::Key;
use crate::prelude::*;

const SUMMARY_CHARS: usize = 160;
const DESCRIPTION_CHARS: usize = 250;

/// What is kept of an agent's last words.
pub const REPORT_CHARS: usize = 900;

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
    /// The shell commands that it runs, or that its script spells out.
    pub commands: Vec<ShellCommand>,
    /// It does nothing but call subwatch, so its result only quotes other logs.
    pub only_asks_subwatch: bool,
    /// It makes the excerpts in the other fields.
    pub quoter: Quoter,
}

#[derive(Debug)]
pub struct ShellCommand {
    pub line: String,
    /// Empty for the agent's own.
    pub folder: String,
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
    pub fn of(tool: &str, input: Json, incidental: &[&str], quoter: Quoter) -> Self {
        Self {
            summary: summary(input, quoter),
            identity: input.fingerprint(incidental).and(Key::of(tool).0),
            role: CallRole::Work,
            changes: Changes::default(),
            is_probe: false,
            is_command: false,
            asks_permission: false,
            job: None,
            script_commands: None,
            commands: Vec::new(),
            only_asks_subwatch: false,
            quoter,
        }
    }

    /// One that has no tool and no input, such as a step.
    pub fn blank(quoter: Quoter) -> Self {
        Self::of("", Json::default(), &[], quoter)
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
    pub fn on_server(mut self, server: &str, tool: &str) -> Self {
        self.only_asks_subwatch = server.to_ascii_lowercase().contains("subwatch");
        if tool == AgentStates::NAME {
            return self.with_role(CallRole::Await);
        }
        let only_reads = tool == JOURNAL_LIST || QueryInfo::named(tool).is_some();
        if only_reads && (self.only_asks_subwatch || UNMISTAKABLE.contains(&tool)) {
            return self.with_role(CallRole::Poll);
        }
        self
    }

    pub fn launching(self, description: Json, prompt: Json, in_background: bool) -> Self {
        let assignment = Assignment {
            description: description_of(description, self.quoter),
            wordings: [prompt.key(), description.key()],
            in_background,
        };
        self.with_role(CallRole::Launch(assignment.into()))
    }

    pub fn handing_back(self, report: &impl WholeText) -> Self {
        let report = self.quoter.ends(&report.first_chars(usize::MAX), REPORT_CHARS);
        self.with_role(CallRole::HandBack(report))
    }

    /// The call edits these files.
    pub fn editing(mut self, files: Vec<String>) -> Self {
        if !files.is_empty() {
            self.summary = self.quoter.ends(&files.join(", "), SUMMARY_CHARS);
        }
        self.changes.edited = files;
        self
    }

    /// The call runs this shell command in `folder`, which is empty for the agent's own.
    pub fn running(self, command: &str, folder: &str) -> Self {
        let effects = shell::effects(command, folder);
        let action = Self {
            summary: self.quoter.one_line(command.trim_start(), SUMMARY_CHARS),
            role: if effects.waits { CallRole::Poll } else { self.role },
            changes: Changes::by_shell(effects.writes, effects.progress),
            is_probe: effects.is_probe,
            is_command: true,
            commands: vec![ShellCommand { line: command.to_owned(), folder: folder.to_owned() }],
            only_asks_subwatch: effects.runs_subwatch && !effects.runs_others,
            ..self
        };
        action.editing(effects.patched)
    }

    /// As [`running`](Self::running), in PowerShell, where `\` parts folders and escapes nothing.
    pub fn running_in_powershell(self, command: &str, folder: &str) -> Self {
        let summary = self.quoter.one_line(command.trim_start(), SUMMARY_CHARS);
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
            self.summary = excerpt::composed(&summaries.join("; ")).one_line(SUMMARY_CHARS);
        }
        self.script_commands = Some(calls.iter().map(Self::gist).collect());
        self.is_probe = calls.iter().any(|call| call.is_probe);
        self.asks_permission = calls.iter().any(|call| call.asks_permission);
        self.only_asks_subwatch = !calls.is_empty() && calls.iter().all(|it| it.only_asks_subwatch);
        if let [only] = &calls[..] {
            self.is_command = only.is_command;
            self.job = only.job.clone();
        }
        for call in calls {
            if matches!(call.role, CallRole::Poll | CallRole::Await) {
                self.role = call.role;
            }
            self.changes.add(call.changes);
            self.commands.extend(call.commands);
        }
        self
    }
}

/// What is kept of the words that describe an agent, if there are any.
pub fn description_of(words: Json, quoter: Quoter) -> Option<Excerpt> {
    let text = words.text().filter(|text| !text.is_empty())?;
    Some(quoter.one_line(&text, DESCRIPTION_CHARS))
}

fn summary(input: Json, quoter: Quoter) -> Excerpt {
    let Some(text) = input.pick(SUMMARY_KEYS).into_iter().find_map(Json::text) else {
        return first_string(input, quoter);
    };
    if text.start(1) == "/" {
        return quoter.ends(&text.decode(), SUMMARY_CHARS);
    }
    quoter.one_line(&text, SUMMARY_CHARS)
}

/// Any argument may come first, so its name has a say in whether it is a secret.
fn first_string(input: Json, quoter: Quoter) -> Excerpt {
    let mut first = None;
    input.leaves(Text::default(), &mut |key, leaf| first = first.or(Some(key).zip(leaf.text())));
    let (key, text) = first.unwrap_or_default();
    let text = text.decode();
    let text = quoter.masked_member(&key.decode(), &text);
    if text.starts_with('/') {
        return Quoter::Verbatim.ends(&text, SUMMARY_CHARS);
    }
    Quoter::Verbatim.one_line(&*text, SUMMARY_CHARS)
}
