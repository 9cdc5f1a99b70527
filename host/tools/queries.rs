//! The guest's queries as tools: what a model is told of each, and what the host does around it.

use jiff::tz::TimeZone;
use jiff::{SignedDuration, Timestamp};
use schemars::JsonSchema;
use serde::de::DeserializeOwned;

use super::recorded::{self, Selection};
use super::{Group, Invocation, Reply, Tool, wait};
use crate::Result;
use crate::api::*;

trait QueryTool: Query<Reply: DeserializeOwned + JsonSchema> + JsonSchema {
    const TITLE: &str;
    const DESCRIPTION: &str;
    const GROUP: Group = Group::Supervise;

    fn run(self, call: &Invocation) -> impl Future<Output = Result<Reply>> + Send {
        call.ask_about_logs(self, call.context())
    }
}

impl<Q: QueryTool> Tool for Q {
    const NAME: &str = <Q as Query>::NAME;
    const TITLE: &str = <Q as QueryTool>::TITLE;
    const DESCRIPTION: &str = <Q as QueryTool>::DESCRIPTION;
    const GROUP: Group = <Q as QueryTool>::GROUP;
    type Reply = <Q as Query>::Reply;

    fn run(self, call: &Invocation) -> impl Future<Output = Result<Reply>> + Send {
        QueryTool::run(self, call)
    }
}

impl QueryTool for AgentStates {
    const TITLE: &str = "The state of every agent";
    const DESCRIPTION: &str = "Start here to check on subagents or a worker. Gives each agent of a \
        session as working, waiting, finished, stalled, looping, failed or interrupted, with the \
        reason, last words and cost, in about 400 bytes each. Never poll: pass wait_seconds, with \
        until=\"attention\" and the last cursor.";

    async fn run(self, call: &Invocation) -> Result<Reply> {
        wait::for_agents(call, self).await
    }
}

impl QueryTool for LiveSessions {
    const TITLE: &str = "All live sessions";
    const DESCRIPTION: &str = "Which sessions run on this machine, and which need a person. For \
        the agents of one use get_agent_states; for older ones, get_recent_sessions.";

    async fn run(self, call: &Invocation) -> Result<Reply> {
        wait::for_sessions(call, self).await
    }
}

impl QueryTool for AgentBrief {
    const TITLE: &str = "An agent's brief";
    const DESCRIPTION: &str = "Use it to check an agent's claim or take over its work. In under 3 \
        KB: its task, last words, todo list, edited files, and the last run of each test, build or \
        lint command as passed, failed or unknown, with the edits since.";

    async fn run(self, call: &Invocation) -> Result<Reply> {
        wait::for_own_session(call, self).await
    }
}

impl QueryTool for ReadLog {
    const TITLE: &str = "Read a conversation";
    const DESCRIPTION: &str = "A part of one conversation, oldest first: its end, or around a line \
        that another tool gave. For what the person said, pass kinds [\"prompt\"].";
}

impl QueryTool for LastStatus {
    const TITLE: &str = "What an agent last said";
    const DESCRIPTION: &str = "The last messages that one agent wrote, whole and oldest first. The \
        safe way to read a subagent's .output file. To check them use get_agent_brief.";
}

impl QueryTool for LastTools {
    const TITLE: &str = "The tools an agent last called";
    const DESCRIPTION: &str = "The last tool calls of one agent, with whole inputs and no results. \
        Inputs can hold whole files, so set max_chars.";
}

impl QueryTool for ReadLine {
    const TITLE: &str = "One line of a log";
    const DESCRIPTION: &str = "All of one line of a log, in pages. For what read_log has cut.";
}

impl QueryTool for Problems {
    const TITLE: &str = "Failures, loops and slow calls";
    const DESCRIPTION: &str = "What went wrong in a session: failed calls (equal ones folded, with \
        whether they were resolved), loops, and slow or hanging calls.";

    async fn run(self, call: &Invocation) -> Result<Reply> {
        wait::for_own_session(call, self).await
    }
}

impl QueryTool for ChangedFiles {
    const TITLE: &str = "The files that agents changed";
    const DESCRIPTION: &str = "The files that a session's agents changed, and who changed each; \
        with path, one file's diffs. One that only a shell command wrote has certain: false.";

    async fn run(self, call: &Invocation) -> Result<Reply> {
        wait::for_own_session(call, self).await
    }
}

impl QueryTool for SearchLogs {
    const TITLE: &str = "Search the logs";
    const DESCRIPTION: &str = "Finds text in all sessions or one, newest log first, with a snippet \
        for each line. Use it instead of grep on logs, then read_log around a match with count 7.";

    async fn run(self, call: &Invocation) -> Result<Reply> {
        let context = with_time_zone(call, self.since.is_some() || self.until.is_some());
        call.ask_about_logs(self, context).await
    }
}

impl QueryTool for RecentSessions {
    const TITLE: &str = "The newest sessions";
    const GROUP: Group = Group::Inspect;
    const DESCRIPTION: &str = "The newest sessions, each with its id, title, first prompt, cost \
        and resume command. Use it to find a session_id; for what runs now use \
        get_live_sessions.";

    async fn run(self, call: &Invocation) -> Result<Reply> {
        let limit = self.limit.unwrap_or(DEFAULT_RECENT_SESSIONS);
        // One more tells whether another page follows.
        let needed = self.offset.unwrap_or(0).saturating_add(limit).saturating_add(1);
        let is_dated = self.since.is_some() || self.until.is_some();
        let passes_some_over = self.until.is_some() || self.query.is_some();
        let selection =
            if passes_some_over { Selection::All } else { Selection::Newest(needed as usize) };
        recorded::report(call, self, selection, with_time_zone(call, is_dated)).await
    }
}

impl QueryTool for SessionMetrics {
    const TITLE: &str = "A session's totals";
    const GROUP: Group = Group::Inspect;
    const DESCRIPTION: &str = "One session's totals, subagents included: tokens by kind, tool \
        calls, duration and cost in US dollars, and the same by agent.";

    async fn run(self, call: &Invocation) -> Result<Reply> {
        recorded::on_named_or_own(call, self).await
    }
}

impl QueryTool for TokenBreakdown {
    const TITLE: &str = "Tokens by response";
    const GROUP: Group = Group::Inspect;
    const DESCRIPTION: &str = "One row for each model response of a session: tokens, latency and \
        cost. Large, so set limit. For totals use get_session_metrics.";

    async fn run(self, call: &Invocation) -> Result<Reply> {
        recorded::on_named_or_own(call, self).await
    }
}

impl QueryTool for ToolMetrics {
    const TITLE: &str = "Tool calls by name and status";
    const GROUP: Group = Group::Inspect;
    const DESCRIPTION: &str = "How often each tool was called, by status, with durations, in one \
        session or in all. For single calls use get_agent_trace.";

    async fn run(self, call: &Invocation) -> Result<Reply> {
        recorded::report(call, self, Selection::All, call.context()).await
    }
}

impl QueryTool for AgentTrace {
    const TITLE: &str = "A session's tool calls";
    const GROUP: Group = Group::Inspect;
    const DESCRIPTION: &str = "Every tool call of a session, with shortened arguments, status and \
        duration. Large, so set limit. For what failed use get_problems.";

    async fn run(self, call: &Invocation) -> Result<Reply> {
        recorded::on_named_or_own(call, self).await
    }
}

impl QueryTool for CostEstimate {
    const TITLE: &str = "Cost in dollars";
    const GROUP: Group = Group::Inspect;
    const DESCRIPTION: &str = "The cost in US dollars at list prices, of one session or of all, \
        split by model, day and agent. A model with no known price is named and left out.";

    async fn run(self, call: &Invocation) -> Result<Reply> {
        let selection = self.period_seconds.map_or(Selection::All, Selection::OfTheLast);
        recorded::report(call, self, selection, with_time_zone(call, true)).await
    }
}

impl QueryTool for ContextTimeline {
    const TITLE: &str = "What filled the context window";
    const GROUP: Group = Group::Inspect;
    const DESCRIPTION: &str = "What entered one agent's context window, block by block, with \
        totals by category and the largest files and commands. Compactions cut it into phases. \
        Large: limit 0 gives only the totals.";

    async fn run(self, call: &Invocation) -> Result<Reply> {
        recorded::on_named_or_own(call, self).await
    }
}

impl QueryTool for ExamineLog {
    const TITLE: &str = "How a log is read";
    const DESCRIPTION: &str = "A log's client, its records by type, and how its subagents link.";
}

/// Finding the time zone takes a moment, so a query that has no dates goes without.
fn with_time_zone(call: &Invocation, has_dates: bool) -> Context {
    let utc_offsets = if has_dates { local_offsets() } else { Vec::new() };
    Context { utc_offsets, ..call.context() }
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
