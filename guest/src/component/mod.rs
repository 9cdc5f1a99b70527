//! The component's edge: its exports, and the WASI calls behind [`Files`](crate::source::Files).

mod command;
mod preopens;
mod runtime;

use self::preopens::Preopens;
use crate::prelude::*;
use crate::wit::bindings::Guest;
use crate::wit::inspect::*;
use crate::wit::roots::RootsReply;
use crate::wit::shares::{self, Share};
use crate::wit::supervise::*;
use crate::wit::tail::*;
use crate::{Inspector, Logs};

struct Component;

#[allow(unsafe_code, reason = "generated glue for the canonical ABI")]
mod exports {
    use super::Component;

    crate::wit::bindings::export!(Component);
    wasip2::cli::command::export!(Component);
}

/// The preopens are asked for anew on each call: the host may have changed them.
fn query<T>(ask: impl FnOnce(Logs) -> Result<T>) -> Result<T> {
    runtime::with_instance(|instance| ask(Logs { files: &Preopens::current(), instance }))
}

fn inspect<T>(
    now: f64,
    options: Option<InspectOptions>,
    ask: impl FnOnce(Inspector) -> Result<T>,
) -> Result<T> {
    query(|logs| ask(logs.inspector(now, options)?))
}

impl Guest for Component {
    fn get_last_status(
        path: String,
        count: u32,
        after_line: u64,
        options: Option<TailOptions>,
    ) -> Result<StatusReply> {
        query(|logs| logs.last_status(&path, count, after_line, options))
    }

    fn get_last_tools(
        path: String,
        count: u32,
        after_line: u64,
        options: Option<TailOptions>,
    ) -> Result<ToolsReply> {
        query(|logs| logs.last_tools(&path, count, after_line, options))
    }

    fn read_line(path: String, line: u64, options: Option<LineOptions>) -> Result<LineReply> {
        query(|logs| logs.read_line(&path, line, options))
    }

    fn get_agent_states(
        session_id: Option<String>,
        now: f64,
        options: Option<StatesOptions>,
    ) -> Result<StatesReply> {
        query(|logs| logs.agent_states(session_id.as_deref(), now, options))
    }

    fn get_problems(
        session_id: Option<String>,
        now: f64,
        options: Option<ProblemsOptions>,
    ) -> Result<ProblemsReply> {
        query(|logs| logs.problems(session_id.as_deref(), now, options))
    }

    fn get_changed_files(
        session_id: Option<String>,
        now: f64,
        options: Option<FilesOptions>,
    ) -> Result<FilesReply> {
        query(|logs| logs.changed_files(session_id.as_deref(), now, options))
    }

    fn search_logs(text: String, now: f64, options: Option<SearchOptions>) -> Result<SearchReply> {
        query(|logs| logs.search(&text, now, options))
    }

    fn get_recent_sessions(now: f64, options: Option<InspectOptions>) -> Result<SessionsReply> {
        inspect(now, options, |inspector| inspector.recent_sessions())
    }

    fn get_session_metrics(
        session_id: String,
        now: f64,
        options: Option<InspectOptions>,
    ) -> Result<MetricsReply> {
        inspect(now, options, |inspector| inspector.session_metrics(&session_id))
    }

    fn get_token_breakdown(
        session_id: String,
        now: f64,
        options: Option<InspectOptions>,
    ) -> Result<TokensReply> {
        inspect(now, options, |inspector| inspector.token_breakdown(&session_id))
    }

    fn get_tool_metrics(
        session_id: Option<String>,
        now: f64,
        options: Option<InspectOptions>,
    ) -> Result<ToolMetricsReply> {
        inspect(now, options, |inspector| inspector.tool_metrics(session_id.as_deref()))
    }

    fn get_agent_trace(
        session_id: String,
        now: f64,
        filter: Option<TraceFilter>,
        options: Option<InspectOptions>,
    ) -> Result<TraceReply> {
        inspect(now, options, |inspector| inspector.agent_trace(&session_id, filter))
    }

    fn get_cost_estimate(
        session_id: Option<String>,
        period_seconds: Option<f64>,
        now: f64,
        options: Option<InspectOptions>,
    ) -> Result<CostReply> {
        inspect(now, options, |inspector| {
            inspector.cost_estimate(session_id.as_deref(), period_seconds)
        })
    }

    fn get_context_timeline(
        session_id: String,
        now: f64,
        view: Option<TimelineView>,
        options: Option<InspectOptions>,
    ) -> Result<TimelineReply> {
        inspect(now, options, |inspector| inspector.context_timeline(&session_id, view))
    }

    fn get_roots() -> Result<RootsReply> {
        query(|logs| Ok(logs.roots()))
    }
}

impl shares::Guest for Component {
    fn read_share(index: u32, count: u32, period_seconds: Option<f64>, now: f64) -> Result<Share> {
        inspect(now, None, |inspector| inspector.read_share(index, count, period_seconds))
    }

    fn cost_of_shares(
        shares: Vec<Share>,
        period_seconds: Option<f64>,
        now: f64,
        options: Option<InspectOptions>,
    ) -> Result<CostReply> {
        inspect(now, options, |inspector| inspector.cost_of_shares(shares, period_seconds))
    }
}
