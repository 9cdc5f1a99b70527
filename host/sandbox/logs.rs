//! The component's exports as methods. Each resolves paths, supplies the time, and passes typed values.

use std::time::{SystemTime, UNIX_EPOCH};

use wasmtime::Store;

use super::bindings::Subwatch;
use super::bindings::subwatch::logs::common::Error as GuestError;
use super::instance::{Limits, State};
use super::types::*;
use super::{Control, Sandbox};
use crate::roots::ResolvedRoots;
use crate::{Result, Roots};

/// One query over some roots, at one time; `wit/world.wit` describes each in full.
///
/// A `path` is a log's absolute path, a `tasks/<agent id>.output` path, an agent id or a session id.
/// A `session` is any of those, or a unique prefix of an id.
#[must_use]
pub struct Logs<'a> {
    sandbox: &'a Sandbox,
    roots: ResolvedRoots,
    control: Control,
    now: f64,
}

impl<'a> Logs<'a> {
    pub(super) fn new(sandbox: &'a Sandbox, roots: &Roots) -> Self {
        Self { sandbox, roots: roots.resolved(), control: Control::default(), now: 0.0 }
            .at(SystemTime::now())
    }

    /// Lets another thread cancel the query and watch its progress.
    pub fn controlled_by(self, control: &Control) -> Self {
        Self { control: control.clone(), ..self }
    }

    /// Judges ages and periods as of this time, instead of now.
    pub fn at(self, time: SystemTime) -> Self {
        Self { now: time.duration_since(UNIX_EPOCH).unwrap_or_default().as_secs_f64(), ..self }
    }

    /// The last `count` assistant lines after `after_line` that hold text.
    pub fn last_status(
        self,
        path: &str,
        count: u32,
        after_line: u64,
        options: Option<&TailOptions>,
    ) -> Result<StatusReply> {
        let path = self.roots.locate(path)?;
        self.call(|guest, store| {
            guest.call_get_last_status(store, &path, count, after_line, options.copied())
        })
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
        self.call(|guest, store| {
            guest.call_get_last_tools(store, &path, count, after_line, options.copied())
        })
    }

    /// What one line says, as readable text.
    pub fn read_line(
        self,
        path: &str,
        line: u64,
        options: Option<&LineOptions>,
    ) -> Result<LineReply> {
        let path = self.roots.locate(path)?;
        self.call(|guest, store| guest.call_read_line(store, &path, line, options.copied()))
    }

    /// The state of each agent of a session, or of the most recently written one.
    pub fn agent_states(
        self,
        session: Option<&str>,
        options: Option<&StatesOptions>,
    ) -> Result<StatesReply> {
        let session = self.locate_any(session)?;
        self.call(|guest, store| {
            guest.call_get_agent_states(store, session.as_deref(), self.now, options)
        })
    }

    /// A session's failed calls, loops and slow calls.
    pub fn problems(
        self,
        session: Option<&str>,
        options: Option<&ProblemsOptions>,
    ) -> Result<ProblemsReply> {
        let session = self.locate_any(session)?;
        self.call(|guest, store| {
            guest.call_get_problems(store, session.as_deref(), self.now, options)
        })
    }

    /// The files that a session's agents changed.
    pub fn changed_files(
        self,
        session: Option<&str>,
        options: Option<&FilesOptions>,
    ) -> Result<FilesReply> {
        let session = self.locate_any(session)?;
        self.call(|guest, store| {
            guest.call_get_changed_files(store, session.as_deref(), self.now, options)
        })
    }

    /// The lines whose decoded text matches `query`.
    pub fn search(self, query: &str, options: Option<&SearchOptions>) -> Result<SearchReply> {
        let session_id =
            self.locate_any(options.and_then(|options| options.session_id.as_deref()))?;
        let options = options.map(|options| SearchOptions { session_id, ..options.clone() });
        self.call(|guest, store| guest.call_search_logs(store, query, self.now, options.as_ref()))
    }

    /// The newest sessions.
    pub fn recent_sessions(self, options: Option<&InspectOptions>) -> Result<SessionsReply> {
        self.call(|guest, store| guest.call_get_recent_sessions(store, self.now, options))
    }

    /// A session's tokens, calls, duration and cost.
    pub fn session_metrics(
        self,
        session: &str,
        options: Option<&InspectOptions>,
    ) -> Result<MetricsReply> {
        let session = self.roots.locate(session)?;
        self.call(|guest, store| guest.call_get_session_metrics(store, &session, self.now, options))
    }

    /// The tokens of each model response of a session.
    pub fn token_breakdown(
        self,
        session: &str,
        options: Option<&InspectOptions>,
    ) -> Result<TokensReply> {
        let session = self.roots.locate(session)?;
        self.call(|guest, store| guest.call_get_token_breakdown(store, &session, self.now, options))
    }

    /// Tool calls by name and status, in one session or in all.
    pub fn tool_metrics(
        self,
        session: Option<&str>,
        options: Option<&InspectOptions>,
    ) -> Result<ToolMetricsReply> {
        let session = self.locate_any(session)?;
        self.call(|guest, store| {
            guest.call_get_tool_metrics(store, session.as_deref(), self.now, options)
        })
    }

    /// A session's tool calls, in order.
    pub fn agent_trace(
        self,
        session: &str,
        filter: Option<&TraceFilter>,
        options: Option<&InspectOptions>,
    ) -> Result<TraceReply> {
        let session = self.roots.locate(session)?;
        self.call(|guest, store| {
            guest.call_get_agent_trace(store, &session, self.now, filter, options)
        })
    }

    /// The cost of one session or of all, over the last `period_seconds` or ever. That of all takes two threads.
    pub fn cost_estimate(
        self,
        session: Option<&str>,
        period_seconds: Option<f64>,
        options: Option<&InspectOptions>,
    ) -> Result<CostReply> {
        if let Some(session) = self.locate_any(session)? {
            return self.call(|guest, store| {
                guest.call_get_cost_estimate(
                    store,
                    Some(&session),
                    period_seconds,
                    self.now,
                    options,
                )
            });
        }
        let read = |share| {
            self.call_for(Some(share), |guest, store| {
                guest.subwatch_logs_shares().call_read_share(
                    store,
                    share,
                    2,
                    period_seconds,
                    self.now,
                )
            })
        };
        let (first, second) = std::thread::scope(|scope| {
            let second = scope.spawn(|| read(1));
            (read(0), second.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
        });
        let shares = [first?, second?];
        self.call(|guest, store| {
            guest.subwatch_logs_shares().call_cost_of_shares(
                store,
                &shares,
                period_seconds,
                self.now,
                options,
            )
        })
    }

    /// What entered one agent's context window.
    pub fn context_timeline(
        self,
        session: &str,
        view: Option<&TimelineView>,
        options: Option<&InspectOptions>,
    ) -> Result<TimelineReply> {
        let session = self.roots.locate(session)?;
        self.call(|guest, store| {
            guest.call_get_context_timeline(store, &session, self.now, view, options)
        })
    }

    /// The roots that exist, and how many logs each holds.
    pub fn roots(self) -> Result<RootsReply> {
        self.call(|guest, store| guest.call_get_roots(store))
    }

    fn locate_any(&self, session: Option<&str>) -> Result<Option<String>> {
        session.map(|session| self.roots.locate(session)).transpose()
    }

    fn call<T>(
        &self,
        query: impl FnOnce(&Subwatch, &mut Store<State>) -> wasmtime::Result<Result<T, GuestError>>,
    ) -> Result<T> {
        self.call_for(None, query)
    }

    /// With a `share` of the logs, in the instance that read that share before.
    fn call_for<T>(
        &self,
        share: Option<u32>,
        query: impl FnOnce(&Subwatch, &mut Store<State>) -> wasmtime::Result<Result<T, GuestError>>,
    ) -> Result<T> {
        let Self { sandbox, roots, control, .. } = self;
        let limits = Limits {
            memory: sandbox.settings.memory_limit,
            timeout: sandbox.settings.timeout,
            control: control.clone(),
        };
        // A caller with no roots must not share an instance that remembers another's logs.
        let has_roots = roots.preopens().next().is_some();
        let idle = has_roots.then(|| sandbox.take_idle(share)).flatten();
        let share = share.or(idle.as_ref().and_then(|idle| idle.share));
        let (reply, mut instance) = sandbox.program()?.run(idle, limits, roots, query)?;
        if has_roots {
            instance.share = share;
            sandbox.keep_idle(instance);
        }
        Ok(reply?)
    }
}
