//! Reading and checking one agent's work: its conversation, and its brief.

use alloc::string::String;
use alloc::vec::Vec;

use super::{CallStatus, ChosenBy, LogOrId, Notes, Reason, State, TextKind};
use crate::Excerpt;

arguments! {
    pub struct ReadLog {
        /// A log's path, or an agent's or session's id.
        #[arg(value_name = "LOG")]
        pub path: LogOrId,
        /// Start at this line. Default: the last entries.
        #[arg(long, visible_alias = "from", value_name = "LINE")]
        pub from_line: Option<u64>,
        /// End at this line.
        #[arg(long, visible_alias = "to", value_name = "LINE")]
        pub to_line: Option<u64>,
        /// The entries on both sides of this line.
        #[arg(long, value_name = "LINE")]
        pub around: Option<u64>,
        /// How many entries. Default 30.
        #[arg(short = 'n', long, alias = "limit")]
        pub count: Option<u32>,
        /// Any of prompt, text, tool_call, tool_result, compaction (the default), thinking, system.
        #[arg(long, value_delimiter = ',')]
        pub kinds: Option<Vec<String>>,
        /// Cut each text to this length. Default 400.
        #[arg(long, value_name = "CHARS")]
        pub max_chars: Option<u32>,
    }
}

records! {
    pub struct LogReply {
        /// Oldest first.
        pub entries: Vec<LogEntry>,
        /// The file's last complete line.
        pub last_line: u64,
        /// Set when the log has earlier entries of these kinds.
        pub more_before: Option<bool>,
        /// Set when it has later ones.
        pub more_after: Option<bool>,
        pub notes: Notes,
    }

    /// One block of the conversation.
    pub struct LogEntry {
        pub line: u64,
        /// Which block of its line it is, unless the first.
        pub part: Option<u32>,
        pub kind: TextKind,
        /// Of a call, its arguments.
        pub text: Excerpt,
        pub tool: Option<String>,
        /// On a result, and on a call that has none.
        pub status: Option<CallStatus>,
        /// Set when the line is a subagent's that is mixed into this log.
        pub agent_id: Option<String>,
        /// Set when the text was cut.
        pub truncated: Option<bool>,
    }
}

arguments! {
    pub struct AgentBrief {
        /// An agent or session, by id or path. Default: your own session.
        #[arg(value_name = "SESSION")]
        pub session_id: Option<LogOrId>,
    }
}

records! {
    pub struct BriefReply {
        /// Set when no session was named.
        pub session_id: Option<String>,
        /// Which rule then chose it.
        pub chosen_by: Option<ChosenBy>,
        pub agent_id: String,
        pub state: State,
        pub reason: Option<Reason>,
        /// Its first prompt.
        pub task: Excerpt,
        /// Set when it was asked something else later.
        pub last_prompt: Option<Excerpt>,
        /// What it claims.
        pub last_text: Option<Excerpt>,
        pub todo: Option<Todo>,
        /// The last edited first. A path within the session's folder is absolute too.
        pub files: Vec<EditedFile>,
        /// The last run of each command that tests, builds, lints or checks types, newest first.
        pub checks: Vec<CheckRun>,
        /// How many different calls failed, and did not succeed later.
        pub failures: Option<u32>,
        pub context_pct: Option<u32>,
        /// Its own, without its subagents', in US dollars.
        pub cost: Option<f64>,
        /// Set when the true cost may be higher.
        pub lower_bound: Option<bool>,
        /// The shell command that resumes the session.
        pub resume: Option<String>,
        pub notes: Notes,
    }

    pub struct Todo {
        pub done: u32,
        pub open: Vec<Excerpt>,
    }

    pub struct EditedFile {
        pub path: Excerpt,
        pub edits: u32,
    }

    pub struct CheckRun {
        pub command: Excerpt,
        /// The line of the call.
        pub line: u64,
        /// `passed`, `failed` or `unknown`.
        pub outcome: CheckOutcome,
        /// Its last lines.
        pub output: Excerpt,
        /// How many edits the agent made afterwards.
        pub edits_since: u32,
    }
}

names! {
    pub enum CheckOutcome {
        Passed = "passed",
        Failed = "failed",
        Unknown = "unknown",
    }
}
