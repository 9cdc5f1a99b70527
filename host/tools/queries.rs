//! The guest's queries as tools: what a model is told of each, and what the host does around it.

use jiff::tz::TimeZone;
use jiff::{SignedDuration, Timestamp};
use schemars::JsonSchema;
use serde::de::DeserializeOwned;

use super::recorded::{self, Selection};
use super::{Invocation, Reply, Tool, wait};
use crate::Result;
use crate::api::*;

trait QueryTool: Query<Reply: DeserializeOwned + JsonSchema> + JsonSchema {
    const TITLE: &str;
    const DESCRIPTION: &str;

    fn run(self, call: &Invocation) -> impl Future<Output = Result<Reply>> + Send {
        call.ask_about_logs(self, call.context())
    }
}

impl<Q: QueryTool> Tool for Q {
    const NAME: &str = <Q as Query>::NAME;
    const TITLE: &str = <Q as QueryTool>::TITLE;
    const DESCRIPTION: &str = <Q as QueryTool>::DESCRIPTION;
    type Reply = <Q as Query>::Reply;

    fn run(self, call: &Invocation) -> impl Future<Output = Result<Reply>> + Send {
        QueryTool::run(self, call)
    }
}

impl QueryTool for AgentStates {
    const TITLE: &str = "The state of every agent";
    const DESCRIPTION: &str = "Start here to check on subagents or on a worker. Gives each agent \
        of a session as working, waiting, finished, stalled, looping, failed or interrupted, with \
        the reason, last words, pending call and cost, in about 400 bytes each; those marked \
        attention come first. Read-only. Never poll: pass wait_seconds, with until=\"attention\" \
        and the last cursor. For one agent's full messages use get_last_status.";

    async fn run(self, call: &Invocation) -> Result<Reply> {
        wait::for_agents(call, self).await
    }
}

impl QueryTool for LiveSessions {
    const TITLE: &str = "All live sessions";
    const DESCRIPTION: &str = "Which sessions are running on this machine, and which need a \
        person: a row for each, of any client, with its title, state and subagents. Read-only. \
        For the agents of one session use get_agent_states; for older sessions, \
        get_recent_sessions.";

    async fn run(self, call: &Invocation) -> Result<Reply> {
        wait::for_sessions(call, self).await
    }
}

impl QueryTool for LastStatus {
    const TITLE: &str = "What an agent last said";
    const DESCRIPTION: &str = "The last messages that one agent wrote, whole and oldest first, \
        without thinking or tool results. Read-only, and the safe way to read a subagent's .output \
        file. For its calls use get_last_tools; to check on several agents use get_agent_states.";
}

impl QueryTool for LastTools {
    const TITLE: &str = "The tools an agent last called";
    const DESCRIPTION: &str = "The last tool calls that one agent made, oldest first, with their \
        whole inputs and without results. Read-only. Inputs can hold whole files, so set \
        max_chars. For failures use get_problems.";
}

impl QueryTool for ReadLine {
    const TITLE: &str = "One line of a log";
    const DESCRIPTION: &str = "What one line of a log says (a prompt, a message, a call or its \
        result), as readable text, in pages. Read-only. Use it to open a line number that another \
        tool gave.";
}

impl QueryTool for Problems {
    const TITLE: &str = "Failures, loops and slow calls";
    const DESCRIPTION: &str = "What went wrong in a session: failed tool calls (equal ones folded, \
        with whether they were resolved), loops of the same call and result, and slow or hanging \
        calls. Read-only. Open a full error with read_line.";

    async fn run(self, call: &Invocation) -> Result<Reply> {
        wait::for_own_session(call, self).await
    }
}

impl QueryTool for ChangedFiles {
    const TITLE: &str = "The files that agents changed";
    const DESCRIPTION: &str = "The files that a session's agents changed, and which agents changed \
        each, so that overlaps show. A file that only a shell command wrote has certain: false. \
        Read-only. For the edits themselves use get_last_tools.";

    async fn run(self, call: &Invocation) -> Result<Reply> {
        wait::for_own_session(call, self).await
    }
}

impl QueryTool for SearchLogs {
    const TITLE: &str = "Search the logs";
    const DESCRIPTION: &str = "Finds text in the prompts, messages, calls and results of all \
        sessions or of one, newest log first, with a short snippet for each line. Read-only. Use \
        it instead of grep on logs, and read_line to open a match.";
}

impl QueryTool for RecentSessions {
    const TITLE: &str = "The newest sessions";
    const DESCRIPTION: &str = "The newest Claude Code, Codex and recorded sessions, each with its \
        id, first prompt, model, tokens and cost. Read-only. Use it to find a session_id for the \
        other tools; for what is running now use get_live_sessions.";

    async fn run(self, call: &Invocation) -> Result<Reply> {
        let limit = self.limit.unwrap_or(DEFAULT_RECENT_SESSIONS);
        // One more tells whether another page follows.
        let needed = self.offset.unwrap_or(0).saturating_add(limit).saturating_add(1);
        recorded::report(call, self, Selection::Newest(needed as usize), call.context()).await
    }
}

impl QueryTool for SessionMetrics {
    const TITLE: &str = "A session's totals";
    const DESCRIPTION: &str = "One session's totals, subagents included: tokens by kind, tool \
        calls, duration and cost in US dollars, and the same by agent. Read-only. For each \
        response use get_token_breakdown.";

    async fn run(self, call: &Invocation) -> Result<Reply> {
        recorded::report(call, self, Selection::All, call.context()).await
    }
}

impl QueryTool for TokenBreakdown {
    const TITLE: &str = "Tokens by response";
    const DESCRIPTION: &str = "One row for each model response of a session, in order: input, \
        output and cache tokens, latency and cost. Read-only. For totals use get_session_metrics.";

    async fn run(self, call: &Invocation) -> Result<Reply> {
        recorded::report(call, self, Selection::All, call.context()).await
    }
}

impl QueryTool for ToolMetrics {
    const TITLE: &str = "Tool calls by name and status";
    const DESCRIPTION: &str = "How often each tool was called, by status (ok, error, denied, \
        cancelled, pending), with durations, in one session or in all. Read-only. For the single \
        calls use get_agent_trace.";

    async fn run(self, call: &Invocation) -> Result<Reply> {
        recorded::report(call, self, Selection::All, call.context()).await
    }
}

impl QueryTool for AgentTrace {
    const TITLE: &str = "A session's tool calls";
    const DESCRIPTION: &str = "Every tool call of a session in order, with shortened arguments, \
        status and duration. Read-only. For only the latest calls use get_last_tools; for what \
        failed, get_problems.";

    async fn run(self, call: &Invocation) -> Result<Reply> {
        recorded::report(call, self, Selection::All, call.context()).await
    }
}

impl QueryTool for CostEstimate {
    const TITLE: &str = "Cost in dollars";
    const DESCRIPTION: &str = "The cost in US dollars at list prices, of one session or of all, \
        split by model, day and agent. A model with no known price is named and left out. \
        Read-only. For one session's tokens use get_session_metrics.";

    async fn run(self, call: &Invocation) -> Result<Reply> {
        let selection = self.period_seconds.map_or(Selection::All, Selection::OfTheLast);
        let context = Context { utc_offsets: local_offsets(), ..call.context() };
        recorded::report(call, self, selection, context).await
    }
}

impl QueryTool for ContextTimeline {
    const TITLE: &str = "What filled the context window";
    const DESCRIPTION: &str = "What entered one agent's context window, block by block, with \
        estimated tokens, totals by category and the largest files and commands. Read-only. \
        Compactions cut it into phases: ask for the one before to see what filled it. With limit 0 \
        only the totals come back.";

    async fn run(self, call: &Invocation) -> Result<Reply> {
        recorded::report(call, self, Selection::All, call.context()).await
    }
}

impl QueryTool for ExamineLog {
    const TITLE: &str = "How a log is read";
    const DESCRIPTION: &str = "A log's client, its records by type, and how its subagents link.";
}

/// The system's time zone over the last ten years, since the guest knows none.
fn local_offsets() -> Vec<UtcOffset> {
    let zone = TimeZone::system();
    let now = Timestamp::now();
    let start = now - SignedDuration::from_hours(10 * 366 * 24);
    let changes = zone.following(start).map(|change| change.timestamp());
    let offset = |time: Timestamp| UtcOffset {
        since: time.as_second() as f64,
        seconds: zone.to_offset(time).seconds(),
    };
    std::iter::once(start).chain(changes).take_while(|time| *time <= now).map(offset).collect()
}
