//! A session's agents: their states, problems, changes and words.

use alloc::collections::BTreeMap;
use alloc::string::String;
use alloc::vec::Vec;

use super::{LogOrId, Notes, Seconds, TextKind};
use crate::Excerpt;

arguments! {
    pub struct AgentStates {
        /// A session id, 8 or more of its first characters, a subagent's id, or a log's path.
        /// Default: your own session.
        #[arg(value_name = "SESSION")]
        pub session_id: Option<LogOrId>,
        /// From an earlier reply: only agents that changed since come back.
        #[arg(long)]
        pub cursor: Option<String>,
        /// Hold the reply until a subagent's state changes, for up to this long (at most 600).
        #[arg(long, visible_alias = "wait", value_name = "SECONDS")]
        pub wait_seconds: Option<Seconds>,
        /// What to wait for instead: `change` of any agent, `attention` (an agent needs it, or all
        /// have ended), or `done` (all have ended).
        #[arg(long, value_name = "WHAT")]
        pub until: Option<Until>,
        /// The silence after which an agent is stalled. Default 300.
        #[arg(long, value_name = "SECONDS")]
        pub stall_seconds: Option<Seconds>,
    }
    paged("The most rows to return.")
}

records! {
    pub struct StatesReply {
        pub session_id: String,
        /// Which rule chose the session when none was named: `tool_call`, `environment`,
        /// `project` or `most_recent`.
        pub chosen_by: Option<ChosenBy>,
        /// The log of the topmost agent; it selects the same agents again.
        pub path: Option<String>,
        /// Pass it back to get only what changed.
        pub cursor: String,
        /// Those that need attention first.
        pub agents: Vec<AgentState>,
        /// How many subagents have not ended.
        pub active_subagents: u32,
        /// With a cursor: whether a subagent's state differs from the cursor's.
        pub state_changed: Option<bool>,
        /// With `until`: `changed`, `attention`, `done` or `timeout`.
        pub outcome: Option<WaitOutcome>,
        pub next_offset: Option<u32>,
        pub notes: Notes,
    }

    pub struct AgentState {
        /// `main` for the session's own agent.
        pub agent_id: String,
        pub parent: Option<String>,
        pub description: Option<Excerpt>,
        /// `failed`, `interrupted`, `waiting`, `finished`, `stalled`, `looping` or `working`.
        pub state: State,
        /// For `waiting`: `approval`, `question`, `subagents`, `background` or `timer`. For
        /// `interrupted`: `stopped`, `killed` or `turn_limit`. For `failed`: `usage_limit` or
        /// `error`. For `stalled`: `silent` or `suspended`. For `looping`: `repeats` or
        /// `no_progress`. For `working`: `retrying`.
        pub reason: Option<Reason>,
        /// Set when a person or its parent should look at it.
        pub attention: Option<bool>,
        /// What in the logs shows that state.
        pub evidence: String,
        pub idle_seconds: u64,
        pub last_line: u64,
        /// The start of what it last said.
        pub last_text: Option<Excerpt>,
        pub pending: Option<PendingCall>,
        pub calls: u32,
        pub errors: u32,
        /// How full its context window is.
        pub context_pct: Option<u32>,
        /// Its own, without its subagents', in US dollars.
        pub cost: Option<f64>,
        /// Set when the true cost may be higher.
        pub lower_bound: Option<bool>,
    }

    /// A tool call that has no result yet.
    pub struct PendingCall {
        pub tool: String,
        pub summary: Excerpt,
        pub line: u64,
        /// Its age.
        pub seconds: u64,
    }
}

names! {
    pub enum State {
        Failed = "failed",
        Interrupted = "interrupted",
        Waiting = "waiting",
        Finished = "finished",
        Stalled = "stalled",
        Looping = "looping",
        Working = "working",
    }
}

names! {
    /// Why an agent is in its state.
    pub enum Reason {
        Approval = "approval",
        Question = "question",
        Subagents = "subagents",
        Background = "background",
        Timer = "timer",
        Stopped = "stopped",
        Killed = "killed",
        TurnLimit = "turn_limit",
        UsageLimit = "usage_limit",
        Error = "error",
        Silent = "silent",
        Suspended = "suspended",
        Repeats = "repeats",
        NoProgress = "no_progress",
        Retrying = "retrying",
    }
}

names! {
    /// The rule that chose a session when none was named.
    pub enum ChosenBy {
        ToolCall = "tool_call",
        Environment = "environment",
        Project = "project",
        MostRecent = "most_recent",
    }
}

names! {
    pub enum Until {
        Change = "change",
        Attention = "attention",
        Done = "done",
    }
}

impl core::str::FromStr for Until {
    type Err = &'static str;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        Self::named(name).ok_or("expected change, attention or done")
    }
}

names! {
    /// Why a wait with `until` has ended.
    pub enum WaitOutcome {
        Changed = "changed",
        Attention = "attention",
        Done = "done",
        Timeout = "timeout",
    }
}

arguments! {
    pub struct Problems {
        /// A session or subagent, by id or path. Default: your own session.
        #[arg(value_name = "SESSION")]
        pub session_id: Option<LogOrId>,
        /// A call that takes this long is slow. Default 60.
        #[arg(long, value_name = "SECONDS")]
        pub slow_seconds: Option<Seconds>,
    }
    paged("The most rows in each list.")
}

records! {
    pub struct ProblemsReply {
        pub session_id: String,
        /// Which rule chose the session when none was named.
        pub chosen_by: Option<ChosenBy>,
        /// Unresolved ones first, then the newest.
        pub failures: Vec<Failure>,
        /// Newest first.
        pub loops: Vec<CallLoop>,
        /// Pending ones first, then the slowest.
        pub slow: Vec<SlowCall>,
        /// What the subagents in these lists are for, by their ids.
        pub descriptions: Option<BTreeMap<String, Excerpt>>,
        pub next_offset: Option<u32>,
        pub notes: Notes,
    }

    /// Equal calls that failed in the same way.
    pub struct Failure {
        pub agent_id: String,
        pub tool: String,
        pub summary: Excerpt,
        pub error: Excerpt,
        pub count: u32,
        /// The lines of the last 20 calls.
        pub lines: Vec<u64>,
        /// The line that holds the last error in full.
        pub result_line: u64,
        /// Set when the same call later succeeded.
        pub resolved: Option<bool>,
    }

    /// The same call with the same result, again and again.
    pub struct CallLoop {
        pub agent_id: String,
        pub tool: String,
        pub summary: Excerpt,
        pub count: u32,
        /// The lines of the last 20 calls.
        pub lines: Vec<u64>,
    }

    pub struct SlowCall {
        pub agent_id: String,
        pub tool: String,
        pub summary: Excerpt,
        /// Wall time, which includes any wait for approval.
        pub seconds: u64,
        pub line: u64,
        /// Set when it has no result yet.
        pub pending: Option<bool>,
    }
}

arguments! {
    pub struct ChangedFiles {
        /// A session or subagent, by id or path. Default: your own session.
        #[arg(value_name = "SESSION")]
        pub session_id: Option<LogOrId>,
        /// Only this file (absolute, or an ending such as src/a.py), with its diffs.
        #[arg(long, value_name = "FILE")]
        pub path: Option<String>,
    }
    paged("The most files, or with `path` changes.")
}

records! {
    pub struct FilesReply {
        pub session_id: String,
        /// Which rule chose the session when none was named.
        pub chosen_by: Option<ChosenBy>,
        pub files: Vec<ChangedFile>,
        pub next_offset: Option<u32>,
        pub notes: Notes,
    }

    pub struct ChangedFile {
        pub path: Excerpt,
        pub agents: Vec<String>,
        pub edits: u32,
        /// False when only a shell command seems to have written it.
        pub certain: bool,
        /// With `path`, oldest first.
        pub changes: Option<Vec<Change>>,
    }

    pub struct Change {
        pub agent_id: String,
        /// The line of the call.
        pub line: u64,
        /// Lines that begin with `-` or `+`. It is empty where the log does not show them.
        pub diff: Excerpt,
        /// Set when a shell command seems to have written the file.
        pub command: Option<Excerpt>,
        /// Set when the diff was cut.
        pub truncated: Option<bool>,
    }
}

arguments! {
    pub struct SearchLogs {
        /// The text to look for.
        pub query: String,
        /// Read the query as a regular expression.
        #[serde(default)]
        #[arg(short = 'e', long)]
        pub regex: bool,
        /// Tell capitals from small letters.
        #[serde(default)]
        #[arg(short = 's', long)]
        pub case_sensitive: bool,
        /// Only this session or subagent, by id or path. Default: all logs.
        #[arg(long = "session", alias = "session-id", value_name = "SESSION")]
        pub session_id: Option<LogOrId>,
        /// Any of prompt, text, thinking, tool_call, tool_result (the default is these five) and
        /// system.
        #[arg(long, value_delimiter = ',')]
        pub kinds: Option<Vec<String>>,
        /// Only lines of the last so many seconds.
        #[arg(long, value_name = "SECONDS")]
        pub since_seconds: Option<Seconds>,
    }
    narrowed paged("The most matches to return. Default 20.")
}

records! {
    pub struct SearchReply {
        /// Newest log first, and in the order of the lines within a log.
        pub matches: Vec<SearchMatch>,
        pub next_offset: Option<u32>,
        pub notes: Notes,
    }

    pub struct SearchMatch {
        pub session_id: String,
        pub agent_id: String,
        pub path: String,
        pub line: u64,
        /// Which block of its line it is, unless the first.
        pub part: Option<u32>,
        /// As the log wrote it.
        pub timestamp: Option<String>,
        pub kind: TextKind,
        /// The text around the match.
        pub snippet: Excerpt,
    }
}
