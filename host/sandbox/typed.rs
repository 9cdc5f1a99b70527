//! The component's typed exports as methods. Their records cannot change, so this file is closed:
//! what is new comes through [`Logs::call_tool`].

use super::Logs;
use super::bindings::exports::subwatch::logs::shares::Share;
use super::instance::Export;
use super::logs::SHARD_COUNT;
use super::types::*;
use crate::Result;

const SHARES: Option<&str> = Some("subwatch:logs/shares@0.1.0");
const READ_SHARE: Export = Export { interface: SHARES, name: "read-share" };
const COST_OF_SHARES: Export = Export { interface: SHARES, name: "cost-of-shares" };

impl Logs<'_> {
    /// The last `count` assistant lines after `after_line` that hold text.
    pub fn last_status(
        self,
        path: &str,
        count: u32,
        after_line: u64,
        options: Option<&TailOptions>,
    ) -> Result<StatusReply> {
        let path = self.roots.locate(path)?;
        self.call(Export::of_world("get-last-status"), (path, count, after_line, options))
    }

    /// The last `count` assistant lines after `after_line` that hold tool calls.
    pub fn last_tools(
        self,
        path: &str,
        count: u32,
        after_line: u64,
        options: Option<&TailOptions>,
    ) -> Result<ToolsReply> {
        let path = self.roots.locate(path)?;
        self.call(Export::of_world("get-last-tools"), (path, count, after_line, options))
    }

    /// What one line says, as readable text.
    pub fn read_line(
        self,
        path: &str,
        line: u64,
        options: Option<&LineOptions>,
    ) -> Result<LineReply> {
        self.call(Export::of_world("read-line"), (self.roots.locate(path)?, line, options))
    }

    /// The state of each agent of a session, or of the most recently written one.
    pub fn agent_states(
        self,
        session: Option<&str>,
        options: Option<&StatesOptions>,
    ) -> Result<StatesReply> {
        self.call(Export::of_world("get-agent-states"), (self.locate(session)?, self.now, options))
    }

    /// A session's failed calls, loops and slow calls.
    pub fn problems(
        self,
        session: Option<&str>,
        options: Option<&ProblemsOptions>,
    ) -> Result<ProblemsReply> {
        self.call(Export::of_world("get-problems"), (self.locate(session)?, self.now, options))
    }

    /// The files that a session's agents changed.
    pub fn changed_files(
        self,
        session: Option<&str>,
        options: Option<&FilesOptions>,
    ) -> Result<FilesReply> {
        self.call(Export::of_world("get-changed-files"), (self.locate(session)?, self.now, options))
    }

    /// The lines whose decoded text matches `query`.
    pub fn search(self, query: &str, options: Option<&SearchOptions>) -> Result<SearchReply> {
        let session_id = self.locate(options.and_then(|options| options.session_id.as_deref()))?;
        let options = options.map(|options| SearchOptions { session_id, ..options.clone() });
        self.call(Export::of_world("search-logs"), (query, self.now, options))
    }

    /// The newest sessions.
    pub fn recent_sessions(self, options: Option<&InspectOptions>) -> Result<SessionsReply> {
        self.call(Export::of_world("get-recent-sessions"), (self.now, options))
    }

    /// A session's tokens, calls, duration and cost.
    pub fn session_metrics(
        self,
        session: &str,
        options: Option<&InspectOptions>,
    ) -> Result<MetricsReply> {
        let session = self.roots.locate(session)?;
        self.call(Export::of_world("get-session-metrics"), (session, self.now, options))
    }

    /// The tokens of each model response of a session.
    pub fn token_breakdown(
        self,
        session: &str,
        options: Option<&InspectOptions>,
    ) -> Result<TokensReply> {
        let session = self.roots.locate(session)?;
        self.call(Export::of_world("get-token-breakdown"), (session, self.now, options))
    }

    /// Tool calls by name and status, in one session or in all.
    pub fn tool_metrics(
        self,
        session: Option<&str>,
        options: Option<&InspectOptions>,
    ) -> Result<ToolMetricsReply> {
        self.call(Export::of_world("get-tool-metrics"), (self.locate(session)?, self.now, options))
    }

    /// A session's tool calls, in order.
    pub fn agent_trace(
        self,
        session: &str,
        filter: Option<&TraceFilter>,
        options: Option<&InspectOptions>,
    ) -> Result<TraceReply> {
        let session = self.roots.locate(session)?;
        self.call(Export::of_world("get-agent-trace"), (session, self.now, filter, options))
    }

    /// The cost of one session or of all, over the last `period_seconds` or ever. That of all takes
    /// two threads.
    pub fn cost_estimate(
        self,
        session: Option<&str>,
        period_seconds: Option<f64>,
        options: Option<&InspectOptions>,
    ) -> Result<CostReply> {
        if session.is_some() {
            let parameters = (self.locate(session)?, period_seconds, self.now, options);
            return self.call(Export::of_world("get-cost-estimate"), parameters);
        }
        let shares: Vec<Share> =
            self.in_shards(READ_SHARE, |index| (index, SHARD_COUNT, period_seconds, self.now))?;
        self.call(COST_OF_SHARES, (shares, period_seconds, self.now, options))
    }

    /// What entered one agent's context window.
    pub fn context_timeline(
        self,
        session: &str,
        view: Option<&TimelineView>,
        options: Option<&InspectOptions>,
    ) -> Result<TimelineReply> {
        let session = self.roots.locate(session)?;
        self.call(Export::of_world("get-context-timeline"), (session, self.now, view, options))
    }

    /// The roots that exist, and how many logs each holds.
    pub fn roots(self) -> Result<RootsReply> {
        self.call(Export::of_world("get-roots"), ())
    }

    fn locate(&self, session: Option<&str>) -> Result<Option<String>> {
        session.map(|session| self.roots.locate(session)).transpose()
    }
}
