//! Calling the component: it resolves paths, supplies the time, and passes values.

use std::collections::BTreeMap;
use std::time::{Duration, Instant, SystemTime, UNIX_EPOCH};

use serde_json::value::RawValue;
use serde_json::{Map, Value};
use wasmtime::component::{ComponentNamedList, Lift, Lower};

use super::instance::Export;
use super::limits::Limits;
use super::pool::{self, Affinity, Room, Usage};
use super::route::{Route, Sharding};
use super::{Control, Sandbox};
use crate::api::{Query, QueryInfo, SearchLogs};
use crate::roots::ResolvedRoots;
use crate::{ErrorKind, Result, Roots};

const CALL_TOOL: Export = Export::of_world("call-tool");
const SHARDS: Option<&str> = Some("subwatch:logs/shards@0.1.0");
const READ_SHARD: Export = Export { interface: SHARDS, name: "read-shard-in-context" };
const MERGE_SHARDS: Export = Export { interface: SHARDS, name: "merge-shards" };

/// Shards that end within this time of each other are not worth stopping.
const MIN_TIME_FOR_LATE_SHARDS: Duration = Duration::from_millis(50);

/// One query over some roots, at one time; `wit/world.wit` describes each in full.
///
/// A `path` is a log's absolute path, a `tasks/<agent id>.output` path, an agent id or a session
/// id. A `session` is any of those, or a unique prefix of an id.
#[must_use]
pub struct Logs<'a> {
    sandbox: &'a Sandbox,
    pub(super) roots: ResolvedRoots,
    control: Control,
    pub(super) now: f64,
    context: Option<String>,
}

impl<'a> Logs<'a> {
    pub(super) fn new(sandbox: &'a Sandbox, roots: &Roots) -> Self {
        let control = Control::default();
        let logs = Self { sandbox, roots: roots.resolved(), control, now: 0.0, context: None };
        logs.at(SystemTime::now())
    }

    /// Lets another thread cancel the query and watch its progress.
    pub fn controlled_by(self, control: &Control) -> Self {
        Self { control: control.clone(), ..self }
    }

    /// Judges ages and periods as of this time, instead of now.
    pub fn at(self, time: SystemTime) -> Self {
        Self { now: time.duration_since(UNIX_EPOCH).unwrap_or_default().as_secs_f64(), ..self }
    }

    /// Gives [`call_tool`](Self::call_tool) what only a host knows, as a JSON object:
    /// `wit/world.wit` lists its fields.
    pub fn with_context(self, json: impl Into<String>) -> Self {
        Self { context: Some(json.into()), ..self }
    }

    /// The reply of a read-only tool, as the JSON that MCP gives. `name` is the tool's, such as
    /// `get_agent_states`, and `arguments` is a JSON object. It does not wait.
    pub fn call_tool(self, name: &str, arguments: &str) -> Result<String> {
        let mut arguments: Map<String, Value> =
            serde_json::from_str(arguments).map_err(|error| {
                let cause = format!("the arguments cannot be read: {error}. Pass a JSON object.");
                ErrorKind::InvalidArgument.because(cause)
            })?;
        arguments.retain(|_, value| !value.is_null());
        let subject = QueryInfo::named(name).and_then(QueryInfo::subject);
        let subject = subject.and_then(|argument| arguments.get_mut(argument));
        let subject = match subject {
            Some(Value::String(log_or_id)) => {
                *log_or_id = self.roots.locate(log_or_id)?;
                Some(log_or_id.clone())
            }
            // The guest refuses any other value.
            other => other.map(|value| value.to_string()),
        };
        let arguments = &*Value::Object(arguments).to_string();
        let context = self.context.as_deref();
        let mut limits = self.limits()?;
        limits.takes_partial_reply = name == SearchLogs::NAME;
        let sharding = match Route::of(name, subject.as_deref(), &self.sandbox.pool) {
            Route::OneInstance(affinity) => {
                let parameters = || (name, arguments, self.now, context);
                return self.call(Some(affinity), &limits, CALL_TOOL, parameters);
            }
            Route::Shards(sharding) => sharding,
        };
        let context_of_shards = context.map(without_recorded_sessions);
        let shards: Vec<Vec<u8>> =
            self.in_shards(name, &sharding, &limits, READ_SHARD, |index, count| {
                (name, arguments, self.now, context_of_shards.as_deref(), index, count)
            })?;
        self.call(sharding.merge, &limits, MERGE_SHARDS, || {
            (name, arguments, self.now, context, &shards)
        })
    }

    /// The query's time starts here, once the component is loaded.
    pub(super) fn limits(&self) -> Result<Limits> {
        self.sandbox.prepare()?;
        let settings = &self.sandbox.settings;
        Ok(Limits::starting_now(settings.memory_limit, settings.timeout, self.control.clone()))
    }

    /// Calls the export once for each shard, all at the same time. `parameters` gets a shard's
    /// index and their count.
    pub(super) fn in_shards<
        Parameters: ComponentNamedList + Lower,
        Shard: Lift + Send + 'static,
    >(
        &self,
        question: &str,
        sharding: &Sharding,
        limits: &Limits,
        export: Export,
        parameters: impl Fn(u32, u32) -> Parameters + Sync,
    ) -> Result<Vec<Shard>> {
        let count = pool::shard_count();
        let limits = limits.for_shards(sharding.may_stop_shards);
        let began = Instant::now();
        let span = tracing::Span::current();
        let read = |index| {
            let (subject, question) = (question.to_owned(), Some(question.to_owned()));
            let affinity = Affinity { room: Room::Shard(index), subject, question };
            let affinity = Some(affinity).filter(|_| sharding.keeps_shards);
            let shard =
                span.in_scope(|| self.call(affinity, &limits, export, || parameters(index, count)));
            // A shard that ends early may have found enough, which the others cannot know.
            if sharding.may_stop_shards {
                limits.hurry(began.elapsed().max(MIN_TIME_FOR_LATE_SHARDS));
            }
            shard
        };
        std::thread::scope(|scope| {
            let start =
                |index| std::thread::Builder::new().spawn_scoped(scope, move || read(index));
            let others: Vec<_> = (1..count).map(|index| (index, start(index))).collect();
            let mut shards = vec![read(0)];
            for (index, thread) in others {
                shards.push(match thread {
                    Ok(thread) => {
                        thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
                    }
                    // The system has no thread to spare.
                    Err(_) => read(index),
                });
            }
            shards.into_iter().collect()
        })
    }

    /// With no `affinity`, the instance is new and is dropped afterwards.
    pub(super) fn call<Parameters: ComponentNamedList + Lower, Reply: Lift + 'static>(
        &self,
        affinity: Option<Affinity>,
        limits: &Limits,
        export: Export,
        parameters: impl Fn() -> Parameters,
    ) -> Result<Reply> {
        let Self { sandbox, roots, .. } = self;
        let program = sandbox.program()?;
        // A caller with no roots must not share an instance that remembers another's logs.
        let (lease, idle) = match affinity.filter(|_| !roots.is_empty()) {
            Some(affinity) => {
                let (lease, idle) = sandbox.pool.lease(&affinity, limits)?;
                (Some(lease), idle)
            }
            None => (None, None),
        };
        let was_warm = idle.is_some();
        let began = Instant::now();
        let (reply, instance) = match program.run(idle, limits, roots, export, parameters()) {
            // What it remembered of other queries may have filled its memory.
            Err(error) if was_warm && error.kind() == ErrorKind::TooLarge => {
                program.run(None, limits, roots, export, parameters())?
            }
            outcome => outcome?,
        };
        let usage = Usage { bytes_read: instance.bytes_read(), memory: instance.memory() };
        tracing::debug!(
            export = export.name,
            took = ?began.elapsed(),
            bytes_read = usage.bytes_read,
            instance = if was_warm { "warm" } else { "new" },
            memory = usage.memory,
            "the guest answered"
        );
        if let Some(lease) = lease {
            lease.give_back(instance, usage);
        }
        reply
    }
}

/// Only the merge needs those, and they may be many.
fn without_recorded_sessions(context: &str) -> String {
    // The guest says what is wrong with any other text.
    let Ok(mut fields) = serde_json::from_str::<BTreeMap<String, &RawValue>>(context) else {
        return context.to_owned();
    };
    fields.remove("recorded");
    serde_json::to_string(&fields).unwrap_or_default()
}
