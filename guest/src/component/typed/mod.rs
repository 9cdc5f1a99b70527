//! The typed exports. Their records cannot change, so each is a thin adapter on its query, and
//! nothing here has to follow when a query gains an argument or a field.

mod arguments;
mod convert;

use self::arguments::{caller_context, inspect_context};
use self::convert::Convert;
use super::Component;
use crate::api::{self, Context, LogOrId, Mask, Seconds};
use crate::prelude::*;
use crate::query::{self, Answer, QueryContext};
use crate::shard::Shard;
use crate::wit::bindings::Guest;
use crate::wit::bindings::exports::subwatch::logs::shares::{self, Share};
use crate::wit::bindings::subwatch::logs::inspect::*;
use crate::wit::bindings::subwatch::logs::roots::RootsReply;
use crate::wit::bindings::subwatch::logs::supervise::*;
use crate::wit::bindings::subwatch::logs::tail::*;

fn ask<Q: Answer<Reply: Convert<R>>, R>(
    query: Q,
    now: Option<f64>,
    from_host: Context,
) -> Result<R> {
    in_context(now, from_host, |context| Ok(query.answer(context)?.convert()))
}

/// These exports give log text as it is.
fn in_context<T>(
    now: Option<f64>,
    from_host: Context,
    work: impl FnOnce(&mut QueryContext) -> Result<T>,
) -> Result<T> {
    super::in_context(now, Context { mask: Mask::None, ..from_host }, work)
}

/// The arguments of a query with these fields set. Any that it gains later keep their defaults.
macro_rules! with {
    ($query:ident { $($field:ident $(: $value:expr)?),* $(,)? }) => {{
        #[allow(clippy::needless_update, reason = "the query may gain arguments")]
        let query = api::$query { $($field $(: $value)?,)* ..Default::default() };
        query
    }};
}

impl Guest for Component {
    fn call_tool(
        name: String,
        arguments: String,
        now: f64,
        context: Option<String>,
    ) -> Result<String> {
        super::call_tool(&name, &arguments, now, context)
    }

    fn get_last_status(
        path: String,
        count: u32,
        after_line: u64,
        options: Option<TailOptions>,
    ) -> Result<StatusReply> {
        let TailOptions { skip_malformed, max_chars } = options.unwrap_or_default();
        let path = LogOrId(path);
        let skip_malformed = skip_malformed.unwrap_or(false);
        let query = with!(LastStatus { path, count, after_line, skip_malformed, max_chars });
        ask(query, None, Context::default())
    }

    fn get_last_tools(
        path: String,
        count: u32,
        after_line: u64,
        options: Option<TailOptions>,
    ) -> Result<ToolsReply> {
        let TailOptions { skip_malformed, max_chars } = options.unwrap_or_default();
        let path = LogOrId(path);
        let skip_malformed = skip_malformed.unwrap_or(false);
        let query = with!(LastTools { path, count, after_line, skip_malformed, max_chars });
        ask(query, None, Context::default())
    }

    fn read_line(path: String, line: u64, options: Option<LineOptions>) -> Result<LineReply> {
        let LineOptions { offset, max_chars } = options.unwrap_or_default();
        let query = with!(ReadLine { path: LogOrId(path), line, offset, max_chars });
        ask(query, None, Context::default())
    }

    fn get_agent_states(
        session: Option<String>,
        now: f64,
        options: Option<StatesOptions>,
    ) -> Result<StatesReply> {
        let StatesOptions { cursor, stall_seconds, caller, offset, limit } =
            options.unwrap_or_default();
        let session_id = session.map(LogOrId);
        let stall_seconds = stall_seconds.map(Seconds);
        let query = with!(AgentStates { session_id, cursor, stall_seconds, offset, limit });
        ask(query, Some(now), caller_context(caller))
    }

    fn get_problems(
        session: Option<String>,
        now: f64,
        options: Option<ProblemsOptions>,
    ) -> Result<ProblemsReply> {
        let ProblemsOptions { slow_seconds, caller, offset, limit } = options.unwrap_or_default();
        let slow_seconds = slow_seconds.map(Seconds);
        let query =
            with!(Problems { session_id: session.map(LogOrId), slow_seconds, offset, limit });
        ask(query, Some(now), caller_context(caller))
    }

    fn get_changed_files(
        session: Option<String>,
        now: f64,
        options: Option<FilesOptions>,
    ) -> Result<FilesReply> {
        let FilesOptions { caller, offset, limit } = options.unwrap_or_default();
        let query = with!(ChangedFiles { session_id: session.map(LogOrId), offset, limit });
        ask(query, Some(now), caller_context(caller))
    }

    fn search_logs(text: String, now: f64, options: Option<SearchOptions>) -> Result<SearchReply> {
        let options = options.unwrap_or_default();
        let query = with!(SearchLogs {
            query: text,
            regex: options.regex.unwrap_or(false),
            case_sensitive: options.case_sensitive.unwrap_or(false),
            session_id: options.session_id.map(LogOrId),
            kinds: options.kinds,
            since_seconds: options.since_seconds.map(Seconds),
            offset: options.offset,
            limit: options.limit,
        });
        ask(query, Some(now), Context::default())
    }

    fn get_recent_sessions(now: f64, options: Option<InspectOptions>) -> Result<SessionsReply> {
        let (offset, limit, context) = inspect_context(options);
        ask(with!(RecentSessions { offset, limit }), Some(now), context)
    }

    fn get_session_metrics(
        session: String,
        now: f64,
        options: Option<InspectOptions>,
    ) -> Result<MetricsReply> {
        let (offset, limit, context) = inspect_context(options);
        let query = with!(SessionMetrics { session_id: Some(LogOrId(session)), offset, limit });
        ask(query, Some(now), context)
    }

    fn get_token_breakdown(
        session: String,
        now: f64,
        options: Option<InspectOptions>,
    ) -> Result<TokensReply> {
        let (offset, limit, context) = inspect_context(options);
        let query = with!(TokenBreakdown { session_id: Some(LogOrId(session)), offset, limit });
        ask(query, Some(now), context)
    }

    fn get_tool_metrics(
        session: Option<String>,
        now: f64,
        options: Option<InspectOptions>,
    ) -> Result<ToolMetricsReply> {
        let (offset, limit, context) = inspect_context(options);
        let query = with!(ToolMetrics { session_id: session.map(LogOrId), offset, limit });
        ask(query, Some(now), context)
    }

    fn get_agent_trace(
        session: String,
        now: f64,
        filter: Option<TraceFilter>,
        options: Option<InspectOptions>,
    ) -> Result<TraceReply> {
        let (offset, limit, context) = inspect_context(options);
        let TraceFilter { tool, status } = filter.unwrap_or_default();
        let query =
            with!(AgentTrace { session_id: Some(LogOrId(session)), tool, status, offset, limit });
        ask(query, Some(now), context)
    }

    fn get_cost_estimate(
        session: Option<String>,
        period_seconds: Option<f64>,
        now: f64,
        options: Option<InspectOptions>,
    ) -> Result<CostReply> {
        let (offset, limit, context) = inspect_context(options);
        let session_id = session.map(LogOrId);
        let period_seconds = period_seconds.map(Seconds);
        ask(with!(CostEstimate { session_id, period_seconds, offset, limit }), Some(now), context)
    }

    fn get_context_timeline(
        session: String,
        now: f64,
        view: Option<TimelineView>,
        options: Option<InspectOptions>,
    ) -> Result<TimelineReply> {
        let (offset, limit, context) = inspect_context(options);
        let TimelineView { context_window, phase, agent_id } = view.unwrap_or_default();
        let session_id = Some(LogOrId(session));
        let query =
            with!(ContextTimeline { session_id, context_window, phase, agent_id, offset, limit });
        ask(query, Some(now), context)
    }

    fn get_roots() -> Result<RootsReply> {
        in_context(None, Context::default(), |context| Ok(query::roots::roots(context)))
    }
}

impl shares::Guest for Component {
    /// A share's notes travel within its bytes.
    fn read_share(index: u32, count: u32, period_seconds: Option<f64>, now: f64) -> Result<Share> {
        let query = with!(CostEstimate { period_seconds: period_seconds.map(Seconds) });
        let responses = in_context(Some(now), Context::default(), |context| {
            query::scan::read_shard(context, &query, Shard::new(index, count)?)
        })?;
        Ok(Share { responses, notes: Vec::new() })
    }

    fn cost_of_shares(
        shares: Vec<Share>,
        period_seconds: Option<f64>,
        now: f64,
        options: Option<InspectOptions>,
    ) -> Result<CostReply> {
        let (offset, limit, context) = inspect_context(options);
        let period_seconds = period_seconds.map(Seconds);
        let query = with!(CostEstimate { period_seconds, offset, limit });
        let shards = shares.into_iter().map(|share| share.responses).collect();
        in_context(Some(now), context, |context| {
            Ok(query::scan::merge_shards(context, query, shards)?.convert())
        })
    }
}
