//! All sessions at a glance, and being told that an agent needs attention.

use alloc::collections::BTreeMap;
use alloc::string::String;
use alloc::vec::Vec;

use super::{LogOrId, Notes, Reason, Seconds, State};
use crate::Excerpt;

/// How long a session counts as live after its last line, unless a caller says otherwise.
pub const DEFAULT_LIVE_SECONDS: f64 = 3600.0;

arguments! {
    pub struct LiveSessions {
        /// Only the sessions in or under this folder, or in a folder with this name.
        #[arg(long, value_name = "FOLDER")]
        pub project: Option<String>,
        /// Sessions written within so many seconds, beside those whose client runs. Default 3600.
        #[arg(long, value_name = "SECONDS")]
        pub since_seconds: Option<Seconds>,
        /// From an earlier reply: only sessions that changed since come back.
        #[arg(long)]
        pub cursor: Option<String>,
        /// Hold the reply until a session starts or changes state, up to this long (at most 600).
        #[arg(long, visible_alias = "wait", value_name = "SECONDS")]
        pub wait_seconds: Option<Seconds>,
    }
    paged("The most rows to return.")
}

records! {
    pub struct LiveReply {
        /// Pass it back to get only what changed.
        pub cursor: String,
        /// Those that need attention first, and then the most recently active.
        pub sessions: Vec<LiveSession>,
        /// With a cursor: whether a session is new, or its state differs from the cursor's.
        pub state_changed: Option<bool>,
        pub next_offset: Option<u32>,
        pub notes: Notes,
    }

    /// It tells of the agent that most needs attention, or else of `main`.
    pub struct LiveSession {
        pub session_id: String,
        pub source: String,
        pub cwd: Option<String>,
        /// The name that a person or the client gave it, or else its first prompt.
        pub title: Excerpt,
        pub state: State,
        pub reason: Option<Reason>,
        pub attention: Option<bool>,
        /// Set when the row tells of a subagent.
        pub agent_id: Option<String>,
        pub evidence: String,
        pub idle_seconds: u64,
        /// How many subagents are in each state.
        pub subagents: Option<BTreeMap<String, u32>>,
        pub context_pct: Option<u32>,
        /// Of the whole session, in US dollars.
        pub cost: Option<f64>,
        /// Set when the true cost may be higher.
        pub lower_bound: Option<bool>,
    }
}

arguments! {
    pub struct Alerts {
        /// A session or subagent, by id or path. Default: all live sessions.
        #[arg(value_name = "SESSION")]
        pub session_id: Option<LogOrId>,
        /// The silence after which an agent is stalled. Default 300.
        #[arg(long, value_name = "SECONDS")]
        pub stall_seconds: Option<Seconds>,
    }
}

records! {
    pub struct AlertsReply {
        /// Every agent that needs attention now.
        pub alerts: Vec<Alert>,
        pub notes: Notes,
    }

    pub struct Alert {
        pub session_id: String,
        pub agent_id: String,
        pub state: State,
        pub reason: Option<Reason>,
        pub evidence: String,
        /// The call or the error that it is about, in the log's words.
        pub summary: Option<Excerpt>,
    }
}

arguments! {
    pub struct AfterCall {
        /// What a client gave its PostToolUse or PostToolUseFailure hook.
        pub payload: String,
    }
}

records! {
    /// What the hook prints, in the shape that the clients read. It is empty while all is well.
    #[serde(rename_all = "camelCase")]
    pub struct HookReply {
        pub hook_specific_output: Option<HookOutput>,
    }

    #[serde(rename_all = "camelCase")]
    pub struct HookOutput {
        pub hook_event_name: String,
        pub additional_context: String,
    }
}
