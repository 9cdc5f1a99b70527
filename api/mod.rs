//! The arguments and replies of the queries, written once and compiled into the guest and the host.
//!
//! They cross the sandbox as JSON, so they can grow by optional fields. The doc comment of a field
//! is also its text in the tool's schema and in `--help`.

#[macro_use]
mod macros;

mod argument;
mod context;
mod doctor;
mod inspect;
mod live;
mod reading;
mod supervise;
mod tail;
mod terminal;
mod watch;

pub use self::argument::*;
pub use self::context::*;
pub use self::doctor::*;
pub use self::inspect::*;
pub use self::live::*;
pub use self::reading::*;
pub use self::supervise::*;
pub use self::tail::*;
pub use self::terminal::*;
pub use self::watch::*;

/// Passes the table of queries to the macro `$user`. Each side makes its dispatch from it.
///
/// A row is the arguments and the reply; the tool's name; the command's name, with its operands;
/// and the command's line in `--help`. The order is the one in which MCP clients list the tools.
macro_rules! with_queries {
    ($user:ident) => {
        $user! {
            AgentStates -> StatesReply, "get_agent_states", "agents" [session_id],
                "The state of each agent of a session, and why";
            LiveSessions -> LiveReply, "get_live_sessions", "now" [],
                "All live sessions at a glance, with those that need you on top";
            AgentBrief -> BriefReply, "get_agent_brief", "brief" [session_id],
                "What an agent was asked, what it claims, and whether its checks back that";
            ReadLog -> LogReply, "read_log", "read" [path],
                "A part of an agent's conversation";
            LastStatus -> StatusReply, "get_last_status", "status" [path],
                "What an agent last said";
            LastTools -> ToolsReply, "get_last_tools", "tools" [path],
                "The tools that an agent last called";
            ReadLine -> LineReply, "read_line", "line" [path, line],
                "What one line of a log says";
            Problems -> ProblemsReply, "get_problems", "problems" [session_id],
                "A session's failed calls, loops and slow calls";
            ChangedFiles -> FilesReply, "get_changed_files", "files" [session_id],
                "The files that a session's agents changed";
            SearchLogs -> SearchReply, "search_logs", "search" [query],
                "Find text in prompts, messages, calls and results";
            RecentSessions -> SessionsReply, "get_recent_sessions", "sessions" [],
                "The newest sessions";
            SessionMetrics -> MetricsReply, "get_session_metrics", "metrics" [session_id],
                "A session's tokens, calls, duration and cost";
            TokenBreakdown -> TokensReply, "get_token_breakdown", "tokens" [session_id],
                "The tokens of each model response of a session";
            ToolMetrics -> ToolMetricsReply, "get_tool_metrics", "tool-metrics" [session_id],
                "Tool calls counted by name and status";
            AgentTrace -> TraceReply, "get_agent_trace", "trace" [session_id],
                "A session's tool calls, in order";
            CostEstimate -> CostReply, "get_cost_estimate", "cost" [session_id],
                "Cost in dollars, by model, day and agent";
            ContextTimeline -> TimelineReply, "get_context_timeline", "context" [session_id],
                "What fills an agent's context window";
        }
    };
}

/// As [`with_queries`], for the queries that are no MCP tools.
macro_rules! with_unlisted_queries {
    ($user:ident) => {
        $user! {
            ExamineLog -> LogReport, "examine_log", "doctor" [path],
                "How a log is read: its client, its record types and its subagents";
            Alerts -> AlertsReply, "get_alerts", "alerts" [session_id],
                "The agents that need attention now";
            AfterCall -> HookReply, "after_call", "hook" [payload],
                "What to tell an agent whose last call makes a loop";
        }
    };
}

pub(crate) use {with_queries, with_unlisted_queries};

/// A question about logs. The type is its arguments.
pub trait Query: Arguments {
    const NAME: &'static str;
    type Reply: serde::Serialize;
}

/// What is known of a query by its name.
pub struct QueryInfo {
    pub name: &'static str,
    pub command: &'static str,
    pub about: &'static str,
    /// The arguments that the command takes by their place. The others are flags.
    pub operands: &'static [&'static str],
    pub arguments: &'static [ArgumentInfo],
}

macro_rules! describe_queries {
    ($($query:ident -> $reply:ident, $name:literal, $command:literal [$($operand:ident),*],
        $about:literal;)*) => {{
        $(impl Query for $query {
            const NAME: &'static str = $name;
            type Reply = $reply;
        })*
        &[$(QueryInfo {
            name: $name,
            command: $command,
            about: $about,
            operands: &[$(stringify!($operand)),*],
            arguments: $query::FIELDS,
        }),*]
    }};
}

#[allow(non_local_definitions, reason = "one pass over the table makes the impls and the list")]
const QUERY_LISTS: [&[QueryInfo]; 2] =
    [with_queries!(describe_queries), with_unlisted_queries!(describe_queries)];

impl QueryInfo {
    pub fn all() -> impl Iterator<Item = &'static Self> {
        QUERY_LISTS.into_iter().flatten()
    }

    pub fn named(name: &str) -> Option<&'static Self> {
        Self::all().find(|query| query.name == name)
    }

    pub fn argument(&self, name: &str) -> Option<&'static ArgumentInfo> {
        self.arguments.iter().find(|argument| argument.name == name)
    }

    /// The name of the argument that names a log or a session, if there is one.
    pub fn subject(&self) -> Option<&'static str> {
        let mut arguments = self.arguments.iter();
        arguments.find(|argument| argument.shape == ArgumentShape::LogOrId).map(|found| found.name)
    }
}
