//! Calling the component: it resolves paths, supplies the time, and passes values.

use std::time::{Instant, SystemTime, UNIX_EPOCH};

use serde_json::{Map, Value};
use wasmtime::component::{ComponentNamedList, Lift, Lower};

use super::instance::{Export, Limits};
use super::{Control, Sandbox};
use crate::api::{CostEstimate, Query, QueryInfo};
use crate::roots::ResolvedRoots;
use crate::{ErrorKind, Result, Roots};

const CALL_TOOL: Export = Export::of_world("call-tool");
const SHARDS: Option<&str> = Some("subwatch:logs/shards@0.1.0");
const READ_SHARD: Export = Export { interface: SHARDS, name: "read-shard" };
const MERGE_SHARDS: Export = Export { interface: SHARDS, name: "merge-shards" };

pub(super) const SHARD_COUNT: u32 = 2;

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
        let is_cost_of_all = name == CostEstimate::NAME && subject.is_none();
        if let Some(Value::String(log_or_id)) = subject {
            *log_or_id = self.roots.locate(log_or_id)?;
        }
        let arguments = &*Value::Object(arguments).to_string();
        let context = self.context.as_deref();
        if !is_cost_of_all {
            return self.call(CALL_TOOL, (name, arguments, self.now, context));
        }
        let shards: Vec<Vec<u8>> =
            self.in_shards(READ_SHARD, |index| (name, arguments, self.now, index, SHARD_COUNT))?;
        self.call(MERGE_SHARDS, (name, arguments, self.now, context, shards))
    }

    pub(super) fn call<Reply: Lift + 'static>(
        &self,
        export: Export,
        parameters: impl ComponentNamedList + Lower,
    ) -> Result<Reply> {
        self.call_for_shard(None, export, parameters)
    }

    /// Calls the export once for each shard, all at the same time.
    pub(super) fn in_shards<
        Parameters: ComponentNamedList + Lower,
        Shard: Lift + Send + 'static,
    >(
        &self,
        export: Export,
        parameters: impl Fn(u32) -> Parameters + Sync,
    ) -> Result<Vec<Shard>> {
        let span = tracing::Span::current();
        let read =
            |index| span.in_scope(|| self.call_for_shard(Some(index), export, parameters(index)));
        std::thread::scope(|scope| {
            let others: Vec<_> =
                (1..SHARD_COUNT).map(|index| scope.spawn(move || read(index))).collect();
            let mut shards = vec![read(0)];
            for other in others {
                shards.push(other.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
            }
            shards.into_iter().collect()
        })
    }

    fn call_for_shard<Reply: Lift + 'static>(
        &self,
        shard: Option<u32>,
        export: Export,
        parameters: impl ComponentNamedList + Lower,
    ) -> Result<Reply> {
        let Self { sandbox, roots, control, .. } = self;
        let limits = Limits {
            memory: sandbox.settings.memory_limit,
            timeout: sandbox.settings.timeout,
            control: control.clone(),
        };
        let program = sandbox.program()?;
        // A caller with no roots must not share an instance that remembers another's logs.
        let idle = if roots.is_empty() { None } else { sandbox.take_idle(shard) };
        let shard = shard.or(idle.as_ref().and_then(|idle| idle.shard));
        let read_before = idle.as_ref().map(|idle| idle.bytes_read());
        let began = Instant::now();
        let (reply, mut instance) = program.run(idle, limits, roots, export, parameters)?;
        tracing::debug!(
            export = export.name,
            took = ?began.elapsed(),
            bytes_read = instance.bytes_read() - read_before.unwrap_or(0),
            instance = if read_before.is_some() { "warm" } else { "new" },
            memory = instance.memory(),
            "the guest answered"
        );
        if !roots.is_empty() {
            instance.shard = shard;
            sandbox.keep_idle(instance);
        }
        Ok(reply?)
    }
}
