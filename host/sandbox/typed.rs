//! The component's typed exports as methods. Their records cannot change, so this file is closed:
//! what is new comes through [`Logs::call_tool`].

use wasmtime::component::{ComponentNamedList, Lift, Lower};

use super::Logs;
use super::bindings::exports::subwatch::logs::shares::Share;
use super::instance::Export;
use super::pool::{Affinity, Room};
use super::route::Sharding;
use super::types::*;
use crate::Result;

const SHARES: Option<&str> = Some("subwatch:logs/shares@0.1.0");
const READ_SHARE: Export = Export { interface: SHARES, name: "read-share" };
const COST_OF_SHARES: Export = Export { interface: SHARES, name: "cost-of-shares" };

const SEARCH_LOGS: &str = "search-logs";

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
        self.about(Some(&path), "get-last-status", (&path, count, after_line, options))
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
        self.about(Some(&path), "get-last-tools", (&path, count, after_line, options))
    }

    /// What one line says, as readable text.
    pub fn read_line(
        self,
        path: &str,
        line: u64,
        options: Option<&LineOptions>,
    ) -> Result<LineReply> {
        let path = self.roots.locate(path)?;
        self.about(Some(&path), "read-line", (&path, line, options))
    }

    /// The state of each agent of a session, or of the most recently written one.
    pub fn agent_states(
        self,
        session: Option<&str>,
        options: Option<&StatesOptions>,
    ) -> Result<StatesReply> {
        let session = self.locate(session)?;
        self.about(session.as_deref(), "get-agent-states", (&session, self.now, options))
    }

    /// A session's failed calls, loops and slow calls.
    pub fn problems(
        self,
        session: Option<&str>,
        options: Option<&ProblemsOptions>,
    ) -> Result<ProblemsReply> {
        let session = self.locate(session)?;
        self.about(session.as_deref(), "get-problems", (&session, self.now, options))
    }

    /// The files that a session's agents changed.
    pub fn changed_files(
        self,
        session: Option<&str>,
        options: Option<&FilesOptions>,
    ) -> Result<FilesReply> {
        let session = self.locate(session)?;
        self.about(session.as_deref(), "get-changed-files", (&session, self.now, options))
    }

    /// The lines whose decoded text matches `query`.
    pub fn search(self, query: &str, options: Option<&SearchOptions>) -> Result<SearchReply> {
        let session_id = self.locate(options.and_then(|options| options.session_id.as_deref()))?;
        let options = options.map(|options| SearchOptions { session_id, ..options.clone() });
        let session = options.as_ref().and_then(|options| options.session_id.as_deref());
        self.about_one_or_all(session, SEARCH_LOGS, (query, self.now, &options))
    }

    /// The newest sessions.
    pub fn recent_sessions(self, options: Option<&InspectOptions>) -> Result<SessionsReply> {
        self.about_one_or_all(None, "get-recent-sessions", (self.now, options))
    }

    /// A session's tokens, calls, duration and cost.
    pub fn session_metrics(
        self,
        session: &str,
        options: Option<&InspectOptions>,
    ) -> Result<MetricsReply> {
        let session = self.roots.locate(session)?;
        self.about(Some(&session), "get-session-metrics", (&session, self.now, options))
    }

    /// The tokens of each model response of a session.
    pub fn token_breakdown(
        self,
        session: &str,
        options: Option<&InspectOptions>,
    ) -> Result<TokensReply> {
        let session = self.roots.locate(session)?;
        self.about(Some(&session), "get-token-breakdown", (&session, self.now, options))
    }

    /// Tool calls by name and status, in one session or in all.
    pub fn tool_metrics(
        self,
        session: Option<&str>,
        options: Option<&InspectOptions>,
    ) -> Result<ToolMetricsReply> {
        let session = self.locate(session)?;
        self.about_one_or_all(session.as_deref(), "get-tool-metrics", (&session, self.now, options))
    }

    /// A session's tool calls, in order.
    pub fn agent_trace(
        self,
        session: &str,
        filter: Option<&TraceFilter>,
        options: Option<&InspectOptions>,
    ) -> Result<TraceReply> {
        let session = self.roots.locate(session)?;
        self.about(Some(&session), "get-agent-trace", (&session, self.now, filter, options))
    }

    /// The cost of one session or of all, over the last `period_seconds` or ever. That of all uses
    /// every core.
    pub fn cost_estimate(
        self,
        session: Option<&str>,
        period_seconds: Option<f64>,
        options: Option<&InspectOptions>,
    ) -> Result<CostReply> {
        if let Some(session) = self.locate(session)? {
            let parameters = (Some(&session), period_seconds, self.now, options);
            return self.about(Some(&session), "get-cost-estimate", parameters);
        }
        let limits = self.limits()?;
        let parameters = |index, count| (index, count, period_seconds, self.now);
        let shares: Vec<Share> =
            self.in_shards(READ_SHARE.name, &Sharding::OF_TOTALS, &limits, READ_SHARE, parameters)?;
        self.call(None, &limits, COST_OF_SHARES, || (&shares, period_seconds, self.now, options))
    }

    /// What entered one agent's context window.
    pub fn context_timeline(
        self,
        session: &str,
        view: Option<&TimelineView>,
        options: Option<&InspectOptions>,
    ) -> Result<TimelineReply> {
        let session = self.roots.locate(session)?;
        self.about(Some(&session), "get-context-timeline", (&session, self.now, view, options))
    }

    /// The roots that exist, and how many logs each holds.
    pub fn roots(self) -> Result<RootsReply> {
        self.about_one_or_all(None, "get-roots", ())
    }

    /// With no subject, the export is about the caller's own session.
    fn about<Reply: Lift + 'static>(
        &self,
        subject: Option<&str>,
        export: &'static str,
        parameters: impl ComponentNamedList + Lower + Copy,
    ) -> Result<Reply> {
        self.in_room(Room::Sessions, subject, export, parameters)
    }

    /// With no subject, the export is about all logs.
    fn about_one_or_all<Reply: Lift + 'static>(
        &self,
        subject: Option<&str>,
        export: &'static str,
        parameters: impl ComponentNamedList + Lower + Copy,
    ) -> Result<Reply> {
        let room = if subject.is_some() { Room::Sessions } else { Room::Lists };
        self.in_room(room, subject, export, parameters)
    }

    fn in_room<Reply: Lift + 'static>(
        &self,
        room: Room,
        subject: Option<&str>,
        export: &'static str,
        parameters: impl ComponentNamedList + Lower + Copy,
    ) -> Result<Reply> {
        let subject = subject.unwrap_or(export).to_owned();
        let question = (export != SEARCH_LOGS).then(|| export.to_owned());
        let affinity = Affinity { room, subject, question };
        self.call(Some(affinity), &self.limits()?, Export::of_world(export), || parameters)
    }

    fn locate(&self, session: Option<&str>) -> Result<Option<String>> {
        session.map(|session| self.roots.locate(session)).transpose()
    }
}
