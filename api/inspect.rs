//! Tokens, cost, traces and the context window, of transcripts and of recorded sessions.

use alloc::string::String;
use alloc::vec::Vec;

use super::{AnyJson, ChosenBy, LogOrId, Notes, Nullable, Seconds};
use crate::Excerpt;

pub const DEFAULT_RECENT_SESSIONS: u32 = 10;

arguments! {
    pub struct RecentSessions {
        /// Words in the title, first prompt or id.
        #[arg(long, value_name = "WORDS")]
        pub query: Option<String>,
        /// Only sessions with this `source`, such as claude, codex or recorded.
        #[arg(long)]
        pub client: Option<String>,
    }
    narrowed paged("The most rows to return. Default 10.")
}

records! {
    pub struct SessionsReply {
        /// Newest first.
        pub result: Vec<SessionSummary>,
        pub next_offset: Option<u32>,
        pub notes: Notes,
    }

    pub struct SessionSummary {
        pub session_id: String,
        /// The start of the first prompt.
        pub prompt: Excerpt,
        pub model: String,
        pub total_tokens: u64,
        /// US dollars, without models that have no price.
        pub estimated_cost: f64,
        /// Set when the true cost may be higher.
        pub lower_bound: Option<bool>,
        /// The last activity, in seconds since the epoch.
        pub timestamp: f64,
        /// `claude`, `stream-json`, `codex`, `gemini`, `copilot`, `pi`, `qwen`, `opencode` or
        /// `recorded`.
        pub source: String,
        pub path: Option<String>,
        pub cwd: Option<String>,
        /// The name that a person or the client gave it.
        pub title: Option<Excerpt>,
        /// The shell command that resumes it.
        pub resume: Option<String>,
    }
}

arguments! {
    pub struct SessionMetrics {
        /// A session or subagent, by id or path. Default: your own session.
        #[arg(value_name = "SESSION")]
        pub session_id: Option<LogOrId>,
    }
    paged("The most rows in by_agent.")
}

records! {
    pub struct MetricsReply {
        pub session: SessionIdentity,
        /// Which rule chose the session when none was named.
        pub chosen_by: Option<ChosenBy>,
        pub prompt_metrics: PromptMetrics,
        /// Costliest first, when there are subagents.
        pub by_agent: Option<Vec<Usage>>,
        pub unpriced_models: Option<Vec<String>>,
        pub next_offset: Option<u32>,
        pub notes: Notes,
    }

    pub struct SessionIdentity {
        pub session_id: String,
        /// The main agent's last.
        pub model: String,
        /// The last activity, in seconds since the epoch.
        pub timestamp: f64,
        pub source: String,
        pub path: Option<String>,
        pub cwd: Option<String>,
    }

    pub struct PromptMetrics {
        pub prompt: Excerpt,
        /// The uncached part of the input.
        pub input_tokens: u64,
        pub output_tokens: u64,
        pub cache_read_input_tokens: u64,
        pub cache_write_input_tokens: u64,
        pub total_tokens: u64,
        /// From the first line to the last; 0 where the log has no times.
        pub latency_ms: f64,
        pub tool_call_count: u64,
        pub estimated_cost: f64,
        /// Set when the true cost may be higher.
        pub lower_bound: Option<bool>,
    }

    /// What one agent, model or day used.
    pub struct Usage {
        /// Set in `by_agent`.
        pub agent_id: Option<String>,
        pub description: Option<Excerpt>,
        /// Set in `by_model`.
        pub model: Option<String>,
        /// Set in `by_day`, as YYYY-MM-DD.
        pub day: Option<String>,
        pub input_tokens: u64,
        pub output_tokens: u64,
        pub cache_read_input_tokens: u64,
        pub cache_write_input_tokens: u64,
        pub total_tokens: u64,
        pub estimated_cost: f64,
        /// Set when the true cost may be higher.
        pub lower_bound: Option<bool>,
    }
}

arguments! {
    pub struct TokenBreakdown {
        /// A session or subagent, by id or path. Default: your own session.
        #[arg(value_name = "SESSION")]
        pub session_id: Option<LogOrId>,
    }
    paged("The most rows to return.")
}

records! {
    pub struct TokensReply {
        /// Set when no session was named.
        pub session_id: Option<String>,
        /// Which rule then chose it.
        pub chosen_by: Option<ChosenBy>,
        pub result: Vec<Turn>,
        pub next_offset: Option<u32>,
        pub notes: Notes,
    }

    /// One model response.
    pub struct Turn {
        /// Its place in the session, from 0.
        pub turn_n: u32,
        pub input_tokens: u64,
        pub output_tokens: u64,
        /// From the line that prompted it to its last line; 0 where the log has no times.
        pub latency_ms: f64,
        pub cache_read_input_tokens: u64,
        pub cache_write_input_tokens: u64,
        pub agent_id: Option<String>,
        pub line: Option<u64>,
        /// Set when its text, thinking or calls begin before `line`.
        pub first_line: Option<u64>,
        /// Set when they end after `line`.
        pub last_line: Option<u64>,
        pub model: Option<String>,
        /// Left out when the model has no price.
        pub estimated_cost: Option<f64>,
        /// Set when the true cost may be higher.
        pub lower_bound: Option<bool>,
        /// Set when the row is no part of the conversation: `compaction`, `advisor`, `helper`,
        /// or `remainder` for what the client's totals hold beyond its lines.
        pub kind: Option<SideRequest>,
    }
}

names! {
    /// A request to a model that is no part of the conversation.
    pub enum SideRequest {
        Compaction = "compaction",
        Advisor = "advisor",
        /// The client's own work, such as taking notes for its memory.
        Helper = "helper",
        /// What the client's own total holds beyond the responses in the log.
        Remainder = "remainder",
    }
}

arguments! {
    pub struct ToolMetrics {
        /// A session or subagent, by id or path. Default: all sessions.
        #[arg(value_name = "SESSION")]
        pub session_id: Option<LogOrId>,
    }
    paged("The most rows to return.")
}

records! {
    pub struct ToolMetricsReply {
        /// By name, then status.
        pub result: Vec<ToolMetric>,
        pub next_offset: Option<u32>,
        pub notes: Notes,
    }

    pub struct ToolMetric {
        pub tool_name: String,
        /// `ok`, `error`, `denied`, `cancelled` or `pending`; a recorded call keeps its own.
        pub status: String,
        pub calls: u64,
        /// Over the calls whose duration is known.
        pub total_latency_ms: Option<f64>,
        pub max_latency_ms: Option<f64>,
    }
}

names! {
    pub enum CallStatus {
        Ok = "ok",
        Error = "error",
        /// A person or a permission rule refused it.
        Denied = "denied",
        Cancelled = "cancelled",
        Pending = "pending",
    }
}

arguments! {
    pub struct AgentTrace {
        /// A session or subagent, by id or path. Default: your own session.
        #[arg(value_name = "SESSION")]
        pub session_id: Option<LogOrId>,
        /// Only calls of this tool.
        #[arg(long)]
        pub tool: Option<String>,
        /// Only calls with this status: ok, error, denied, cancelled or pending.
        #[arg(long)]
        pub status: Option<String>,
        /// Only calls whose tool or whole arguments hold this text, in any case.
        #[arg(long, value_name = "TEXT")]
        pub query: Option<String>,
        /// Cut each string of the arguments to this length. Default 200, or less for many.
        #[arg(long, value_name = "CHARS")]
        pub max_chars: Option<u32>,
    }
    paged("The most rows to return.")
}

records! {
    pub struct TraceReply {
        /// Set when no session was named.
        pub session_id: Option<String>,
        /// Which rule then chose it.
        pub chosen_by: Option<ChosenBy>,
        pub result: Vec<TraceStep>,
        pub next_offset: Option<u32>,
        pub notes: Notes,
    }

    pub struct TraceStep {
        pub tool: String,
        pub args: AnyJson,
        /// `ok`, `error`, `denied`, `cancelled` or `pending`; a recorded call keeps its own.
        pub status: String,
        pub agent_id: Option<String>,
        pub line: Option<u64>,
        /// Which block of its line it is, unless the first.
        pub part: Option<u32>,
        pub result_line: Option<u64>,
        /// The same for its result.
        pub result_part: Option<u32>,
        pub latency_ms: Option<f64>,
        /// Set when something in `args` was cut.
        pub truncated: Option<bool>,
    }
}

arguments! {
    pub struct CostEstimate {
        /// A session or subagent, by id or path. Default: all sessions.
        #[arg(value_name = "SESSION")]
        pub session_id: Option<LogOrId>,
        /// Only responses of the last so many seconds.
        #[arg(long, value_name = "SECONDS")]
        pub period_seconds: Option<Seconds>,
        /// Split by `project` or `month` instead of by day.
        #[arg(long, value_name = "WHAT")]
        pub by: Option<CostSplit>,
        /// Only sessions with this `source`, such as claude, codex or recorded.
        #[arg(long)]
        pub client: Option<String>,
    }
    narrowed paged("The most rows in each list.")
}

names! {
    pub enum CostSplit {
        Project = "project",
        Month = "month",
    }
}

impl core::str::FromStr for CostSplit {
    type Err = &'static str;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        Self::named(name).ok_or("expected project or month")
    }
}

records! {
    pub struct CostReply {
        /// US dollars at list prices.
        pub result: f64,
        /// Set when the true cost may be higher.
        pub lower_bound: Option<bool>,
        /// Costliest first.
        pub by_model: Vec<Usage>,
        /// Costliest first, for one session that has subagents.
        pub by_agent: Option<Vec<Usage>>,
        /// Newest first.
        pub by_day: Option<Vec<Usage>>,
        /// Newest first.
        pub by_month: Option<Vec<MonthCost>>,
        /// Costliest first.
        pub by_project: Option<Vec<ProjectCost>>,
        /// Models that have no price, and are left out of the sum.
        pub unpriced_models: Option<Vec<String>>,
        pub next_offset: Option<u32>,
        pub notes: Notes,
    }

    pub struct MonthCost {
        /// YYYY-MM, in local time.
        pub month: String,
        pub cost: f64,
        /// Set when the true cost may be higher.
        pub lower_bound: Option<bool>,
    }

    pub struct ProjectCost {
        /// The folder in which its sessions began.
        pub project: String,
        pub cost: f64,
        /// Set when the true cost may be higher.
        pub lower_bound: Option<bool>,
    }
}

arguments! {
    pub struct ContextTimeline {
        /// A session or subagent, by id or path. Default: your own session.
        #[arg(value_name = "SESSION")]
        pub session_id: Option<LogOrId>,
        /// The window's size in tokens. Default: the log's, else the model's.
        #[arg(long, value_name = "TOKENS")]
        pub context_window: Option<u64>,
        /// Which stretch between compactions, from 1. Default: the last.
        #[arg(long)]
        pub phase: Option<u32>,
        /// Which of the session's agents. Default: the topmost.
        #[arg(long = "agent", value_name = "AGENT")]
        pub agent_id: Option<String>,
    }
    paged("The most rows to return.")
}

records! {
    pub struct TimelineReply {
        /// Set when no session was named.
        pub session_id: Option<String>,
        /// Which rule then chose it.
        pub chosen_by: Option<ChosenBy>,
        /// In the order in which they entered.
        pub result: Vec<ContextBlock>,
        pub context_window: u64,
        /// The running total at the end of this phase.
        pub total_tokens: u64,
        pub phase: u32,
        /// How many phases compactions cut the log into.
        pub phases: u32,
        /// The whole phase, largest first.
        pub by_category: Vec<CategoryTotal>,
        /// The ten labels of the whole phase that take the most room.
        pub largest: Vec<LabelTotal>,
        pub agent_id: Option<String>,
        /// The log that the lines are in.
        pub path: Option<String>,
        pub next_offset: Option<u32>,
        pub notes: Notes,
    }

    pub struct ContextBlock {
        /// `system`, `tools`, `user`, `reasoning`, `thinking`, `tool_call`, `tool_result` or
        /// `answer`.
        pub category: String,
        /// Names the file or command.
        pub label: Excerpt,
        pub char_count: u64,
        /// An estimate.
        pub token_estimate: u64,
        /// The agent's response that it belongs to, from 0; a prompt belongs to the next.
        pub turn_n: Nullable<u32>,
        /// The `turn_n` of that response in `get_token_breakdown`, which counts all agents' in one.
        pub session_turn_n: Option<u32>,
        /// A tool result's status.
        pub status: Nullable<String>,
        pub cumulative_tokens: u64,
        pub cumulative_pct: f64,
        /// Whether the end user sees it.
        pub visible: bool,
        pub line: Option<u64>,
        /// Which block of its line it is, unless the first.
        pub part: Option<u32>,
    }

    pub struct CategoryTotal {
        pub category: String,
        pub token_estimate: u64,
        pub count: u32,
    }

    pub struct LabelTotal {
        pub label: Excerpt,
        pub category: String,
        pub token_estimate: u64,
        pub count: u32,
    }
}

names! {
    /// What a block of a context window is. A recorded session may give any other name too.
    pub enum Category {
        System = "system",
        Tools = "tools",
        User = "user",
        /// Text between calls.
        Reasoning = "reasoning",
        Thinking = "thinking",
        ToolCall = "tool_call",
        ToolResult = "tool_result",
        Answer = "answer",
    }
}
