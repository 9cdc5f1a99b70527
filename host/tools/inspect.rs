//! The tools that report on tokens, cost and the context window.

use jiff::tz::TimeZone;
use jiff::{SignedDuration, Timestamp};
use schemars::JsonSchema;
use serde::Deserialize;

use super::recorded::{self, Scope};
use super::{Call, Tool};
use crate::Result;
use crate::types::{
    CostReply, InspectOptions, MetricsReply, SessionsReply, TimelineReply, TimelineView,
    TokensReply, ToolMetricsReply, TraceFilter, TraceReply, UtcOffset,
};

/// The guest's default for `get_recent_sessions`.
const RECENT_SESSIONS: u32 = 10;

fn options(call: &Call, offset: Option<u32>, limit: Option<u32>) -> InspectOptions {
    InspectOptions { offset, limit, prices: call.toolbox.prices.clone(), ..Default::default() }
}

/// The system's time zone over the last ten years, since the guest knows none.
fn local_offsets() -> Vec<UtcOffset> {
    let (zone, now) = (TimeZone::system(), Timestamp::now());
    let start = now - SignedDuration::from_hours(10 * 366 * 24);
    let changes =
        zone.following(start).map(|change| change.timestamp()).take_while(|time| *time <= now);
    let offset = |time: Timestamp| UtcOffset {
        since: time.as_second() as f64,
        seconds: zone.to_offset(time).seconds(),
    };
    std::iter::once(start).chain(changes).map(offset).collect()
}

#[derive(Deserialize, JsonSchema, clap::Args)]
#[serde(deny_unknown_fields)]
pub struct RecentSessions {
    /// Rows to pass over.
    #[arg(long)]
    pub offset: Option<u32>,
    /// The most rows to return. Default 10.
    #[arg(short = 'n', long)]
    pub limit: Option<u32>,
}

impl Tool for RecentSessions {
    const NAME: &str = "get_recent_sessions";
    const TITLE: &str = "The newest sessions";
    const DESCRIPTION: &str = "The newest Claude Code, Codex and recorded sessions, each with its id, first prompt, \
        model, tokens and cost. Read-only. Use it to find a session_id for the other tools.";
    type Reply = SessionsReply;

    async fn run(self, call: &Call) -> Result<SessionsReply> {
        let options = options(call, self.offset, self.limit);
        // One more tells whether another page follows.
        let needed = self
            .offset
            .unwrap_or(0)
            .saturating_add(self.limit.unwrap_or(RECENT_SESSIONS))
            .saturating_add(1);
        recorded::overview(call, Scope::Newest(needed as usize), options, |logs, options| {
            logs.recent_sessions(options)
        })
        .await
    }
}

#[derive(Deserialize, JsonSchema, clap::Args)]
#[serde(deny_unknown_fields)]
pub struct SessionMetrics {
    /// A session or subagent, by id or path.
    #[arg(value_name = "SESSION")]
    pub session_id: String,
    /// Rows to pass over in by_agent.
    #[arg(long)]
    pub offset: Option<u32>,
    /// The most rows in by_agent.
    #[arg(short = 'n', long)]
    pub limit: Option<u32>,
}

impl Tool for SessionMetrics {
    const NAME: &str = "get_session_metrics";
    const TITLE: &str = "A session's totals";
    const DESCRIPTION: &str = "One session's totals, subagents included: tokens by kind, tool calls, duration and \
        cost in US dollars, and the same by agent. Read-only. For each response use get_token_breakdown.";
    type Reply = MetricsReply;

    async fn run(self, call: &Call) -> Result<MetricsReply> {
        let options = options(call, self.offset, self.limit);
        recorded::one(call, self.session_id, options, |logs, id, options| {
            logs.session_metrics(id, options)
        })
        .await
    }

    fn subject(&mut self) -> Option<&mut String> {
        Some(&mut self.session_id)
    }
}

#[derive(Deserialize, JsonSchema, clap::Args)]
#[serde(deny_unknown_fields)]
pub struct TokenBreakdown {
    /// A session or subagent, by id or path.
    #[arg(value_name = "SESSION")]
    pub session_id: String,
    /// Rows to pass over.
    #[arg(long)]
    pub offset: Option<u32>,
    /// The most rows to return.
    #[arg(short = 'n', long)]
    pub limit: Option<u32>,
}

impl Tool for TokenBreakdown {
    const NAME: &str = "get_token_breakdown";
    const TITLE: &str = "Tokens by response";
    const DESCRIPTION: &str = "One row for each model response of a session, in order: input, output and cache \
        tokens, latency and cost. Read-only. For totals use get_session_metrics.";
    type Reply = TokensReply;

    async fn run(self, call: &Call) -> Result<TokensReply> {
        let options = options(call, self.offset, self.limit);
        recorded::one(call, self.session_id, options, |logs, id, options| {
            logs.token_breakdown(id, options)
        })
        .await
    }

    fn subject(&mut self) -> Option<&mut String> {
        Some(&mut self.session_id)
    }
}

#[derive(Deserialize, JsonSchema, clap::Args)]
#[serde(deny_unknown_fields)]
pub struct ToolMetrics {
    /// A session or subagent, by id or path. Default: all sessions.
    #[arg(value_name = "SESSION")]
    pub session_id: Option<String>,
    /// Rows to pass over.
    #[arg(long)]
    pub offset: Option<u32>,
    /// The most rows to return.
    #[arg(short = 'n', long)]
    pub limit: Option<u32>,
}

impl Tool for ToolMetrics {
    const NAME: &str = "get_tool_metrics";
    const TITLE: &str = "Tool calls by name and status";
    const DESCRIPTION: &str = "How often each tool was called, by status (ok, error, denied, cancelled, pending), \
        with durations, in one session or in all. Read-only. For the single calls use get_agent_trace.";
    type Reply = ToolMetricsReply;

    async fn run(self, call: &Call) -> Result<ToolMetricsReply> {
        let options = options(call, self.offset, self.limit);
        recorded::one_or_all(call, self.session_id, None, options, |logs, id, options| {
            logs.tool_metrics(id, options)
        })
        .await
    }

    fn subject(&mut self) -> Option<&mut String> {
        self.session_id.as_mut()
    }
}

#[derive(Deserialize, JsonSchema, clap::Args)]
#[serde(deny_unknown_fields)]
pub struct AgentTrace {
    /// A session or subagent, by id or path.
    #[arg(value_name = "SESSION")]
    pub session_id: String,
    /// Only calls of this tool.
    #[arg(long)]
    pub tool: Option<String>,
    /// Only calls with this status: ok, error, denied, cancelled or pending.
    #[arg(long)]
    pub status: Option<String>,
    /// Rows to pass over.
    #[arg(long)]
    pub offset: Option<u32>,
    /// The most rows to return.
    #[arg(short = 'n', long)]
    pub limit: Option<u32>,
}

impl Tool for AgentTrace {
    const NAME: &str = "get_agent_trace";
    const TITLE: &str = "A session's tool calls";
    const DESCRIPTION: &str = "Every tool call of a session in order, with shortened arguments, status and duration. \
        Read-only. For only the latest calls use get_last_tools; for what failed, get_problems.";
    type Reply = TraceReply;

    async fn run(self, call: &Call) -> Result<TraceReply> {
        let options = options(call, self.offset, self.limit);
        let filter = TraceFilter { tool: self.tool, status: self.status };
        recorded::one(call, self.session_id, options, move |logs, id, options| {
            logs.agent_trace(id, Some(&filter), options)
        })
        .await
    }

    fn subject(&mut self) -> Option<&mut String> {
        Some(&mut self.session_id)
    }
}

#[derive(Deserialize, JsonSchema, clap::Args)]
#[serde(deny_unknown_fields)]
pub struct CostEstimate {
    /// A session or subagent, by id or path. Default: all sessions.
    #[arg(value_name = "SESSION")]
    pub session_id: Option<String>,
    /// Only responses of the last so many seconds.
    #[arg(long, value_name = "SECONDS")]
    pub period_seconds: Option<f64>,
    /// Rows to pass over in each list.
    #[arg(long)]
    pub offset: Option<u32>,
    /// The most rows in each list.
    #[arg(short = 'n', long)]
    pub limit: Option<u32>,
}

impl Tool for CostEstimate {
    const NAME: &str = "get_cost_estimate";
    const TITLE: &str = "Cost in dollars";
    const DESCRIPTION: &str = "The cost in US dollars at list prices, of one session or of all, split by model, day \
        and agent. A model with no known price is named and left out. Read-only. For one session's tokens use \
        get_session_metrics.";
    type Reply = CostReply;

    async fn run(self, call: &Call) -> Result<CostReply> {
        let options = InspectOptions {
            utc_offsets: Some(local_offsets()),
            ..options(call, self.offset, self.limit)
        };
        let period = self.period_seconds;
        recorded::one_or_all(call, self.session_id, period, options, move |logs, id, options| {
            logs.cost_estimate(id, period, options)
        })
        .await
    }

    fn subject(&mut self) -> Option<&mut String> {
        self.session_id.as_mut()
    }
}

#[derive(Deserialize, JsonSchema, clap::Args)]
#[serde(deny_unknown_fields)]
pub struct ContextTimeline {
    /// A session or subagent, by id or path.
    #[arg(value_name = "SESSION")]
    pub session_id: String,
    /// The window's size in tokens. Default: the log's, else the model's.
    #[arg(long, value_name = "TOKENS")]
    pub context_window: Option<u64>,
    /// Which stretch between compactions, from 1. Default: the last.
    #[arg(long)]
    pub phase: Option<u32>,
    /// Which of the session's agents. Default: the topmost.
    #[arg(long = "agent", value_name = "AGENT")]
    pub agent_id: Option<String>,
    /// Rows to pass over.
    #[arg(long)]
    pub offset: Option<u32>,
    /// The most rows to return.
    #[arg(short = 'n', long)]
    pub limit: Option<u32>,
}

impl Tool for ContextTimeline {
    const NAME: &str = "get_context_timeline";
    const TITLE: &str = "What filled the context window";
    const DESCRIPTION: &str = "What entered one agent's context window, block by block, with estimated tokens, totals \
        by category and the largest files and commands. Read-only. Compactions cut it into phases: ask for the one \
        before to see what filled it. With limit 0 only the totals come back.";
    type Reply = TimelineReply;

    async fn run(self, call: &Call) -> Result<TimelineReply> {
        let options = options(call, self.offset, self.limit);
        let view = TimelineView {
            context_window: self.context_window,
            phase: self.phase,
            agent_id: self.agent_id,
        };
        recorded::one(call, self.session_id, options, move |logs, id, options| {
            logs.context_timeline(id, Some(&view), options)
        })
        .await
    }

    fn subject(&mut self) -> Option<&mut String> {
        Some(&mut self.session_id)
    }
}
