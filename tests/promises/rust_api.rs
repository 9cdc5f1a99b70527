//! The Rust API that programs may rely on. If this file does not compile, a promise is broken.
//!
//! Add lines for what is new, and never change or remove one. `tests/it/promises/` includes it.

#![allow(clippy::type_complexity, reason = "each signature is spelled out")]

use std::borrow::Cow;
use std::fmt::{Debug, Display};
use std::hash::Hash;
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use schemars::JsonSchema;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use subwatch::types::*;
use subwatch::{
    COMPONENT, Control, Error, ErrorKind, Logs, LoopBlock, LoopCall, LoopResult, LoopTurn, OWNER,
    Result, Roots, Sandbox, SandboxBuilder, Store,
};

/// The type has these traits, and is `Send`, `Sync` and `Unpin`.
macro_rules! implements {
    ($type:ty: $($bounds:tt)+) => {
        const _: () = {
            const fn check<T: Send + Sync + Unpin + $($bounds)+>() {}
            check::<$type>();
        };
    };
}

/// The struct has these fields and no other, since a program may build it or match it whole.
macro_rules! fields {
    ($record:ident { $($field:ident: $type:ty),+ $(,)? }) => {
        const _: fn($record) = |$record { $($field),+ }| {
            $(let _: $type = $field;)+
        };
    };
}

trait Unwinds: UnwindSafe + RefUnwindSafe {}
impl<T: UnwindSafe + RefUnwindSafe> Unwinds for T {}

/// What every record has.
trait Data: Clone + Debug + PartialEq + Serialize + JsonSchema + Unwinds {}
impl<T: Clone + Debug + PartialEq + Serialize + JsonSchema + Unwinds> Data for T {}

// Errors

implements! { Error: Clone + Debug + Display + Eq + std::error::Error + Unwinds }
const _: fn(&Error) -> ErrorKind = Error::kind;
const _: fn(&Error) -> &str = Error::message;
const _: fn(Result<u8>) -> std::result::Result<u8, Error> = |result| result;
const _: fn(Result<u8, String>) -> std::result::Result<u8, String> = |result| result;

implements! { ErrorKind: Copy + Debug + Eq + Hash + Unwinds }
const _: fn(ErrorKind) -> &'static str = ErrorKind::name;

#[test]
fn the_error_kinds_and_the_owner_keep_their_names() {
    assert_eq!(ErrorKind::InvalidArgument.name(), "invalid-argument");
    assert_eq!(ErrorKind::NotFound.name(), "not-found");
    assert_eq!(ErrorKind::OutsideRoots.name(), "outside-roots");
    assert_eq!(ErrorKind::NotALog.name(), "not-a-log");
    assert_eq!(ErrorKind::MalformedLine.name(), "malformed-line");
    assert_eq!(ErrorKind::TooLarge.name(), "too-large");
    assert_eq!(ErrorKind::Timeout.name(), "timeout");
    assert_eq!(ErrorKind::Forbidden.name(), "forbidden");
    assert_eq!(ErrorKind::Storage.name(), "storage");
    assert_eq!(ErrorKind::Internal.name(), "internal");
    assert_eq!(OWNER, "owner");
}

// The sandbox

const _: &[u8] = COMPONENT;

implements! { Roots: Clone + Debug + Default + Eq + Unwinds }
fn _roots_new(folders: impl IntoIterator<Item = impl Into<PathBuf>>) -> Roots {
    Roots::new(folders)
}
const _: fn() -> Roots = Roots::standard;
const _: fn(Roots) -> Roots = Roots::with_opencode;
const _: fn(&Roots) -> &[PathBuf] = Roots::folders;

implements! { Control: Clone + Debug + Default + Unwinds }
const _: fn(&Control) = Control::cancel;
const _: fn(&Control) -> u64 = Control::bytes_read;

implements! { SandboxBuilder: Clone + Unwinds }
fn _cache_folder(builder: SandboxBuilder, folder: impl Into<PathBuf>) -> SandboxBuilder {
    builder.cache_folder(folder)
}
fn _component(builder: SandboxBuilder, wasm: impl Into<Cow<'static, [u8]>>) -> SandboxBuilder {
    builder.component(wasm)
}
const _: fn(SandboxBuilder, usize) -> SandboxBuilder = SandboxBuilder::memory_limit;
const _: fn(SandboxBuilder, Duration) -> SandboxBuilder = SandboxBuilder::timeout;
const _: fn(SandboxBuilder) -> Sandbox = SandboxBuilder::build;

implements! { Sandbox: Debug }
const _: fn() -> SandboxBuilder = Sandbox::builder;
const _: for<'a> fn(&'a Sandbox, &Roots) -> Logs<'a> = Sandbox::logs;
const _: fn(&Sandbox) -> Result<()> = Sandbox::prepare;
const _: fn(&Sandbox) -> Result<Vec<String>> = Sandbox::imports;

implements! { Logs<'static>: Sized }
const _: fn(Logs<'static>, &Control) -> Logs<'static> = Logs::controlled_by;
const _: fn(Logs<'static>, SystemTime) -> Logs<'static> = Logs::at;
const _: fn(Logs<'static>, &str, u32, u64, Option<&TailOptions>) -> Result<StatusReply> =
    Logs::last_status;
const _: fn(Logs<'static>, &str, u32, u64, Option<&TailOptions>) -> Result<ToolsReply> =
    Logs::last_tools;
const _: fn(Logs<'static>, &str, u64, Option<&LineOptions>) -> Result<LineReply> = Logs::read_line;
const _: fn(Logs<'static>, Option<&str>, Option<&StatesOptions>) -> Result<StatesReply> =
    Logs::agent_states;
const _: fn(Logs<'static>, Option<&str>, Option<&ProblemsOptions>) -> Result<ProblemsReply> =
    Logs::problems;
const _: fn(Logs<'static>, Option<&str>, Option<&FilesOptions>) -> Result<FilesReply> =
    Logs::changed_files;
const _: fn(Logs<'static>, &str, Option<&SearchOptions>) -> Result<SearchReply> = Logs::search;
const _: fn(Logs<'static>, Option<&InspectOptions>) -> Result<SessionsReply> =
    Logs::recent_sessions;
const _: fn(Logs<'static>, &str, Option<&InspectOptions>) -> Result<MetricsReply> =
    Logs::session_metrics;
const _: fn(Logs<'static>, &str, Option<&InspectOptions>) -> Result<TokensReply> =
    Logs::token_breakdown;
const _: fn(Logs<'static>, Option<&str>, Option<&InspectOptions>) -> Result<ToolMetricsReply> =
    Logs::tool_metrics;
const _: fn(
    Logs<'static>,
    &str,
    Option<&TraceFilter>,
    Option<&InspectOptions>,
) -> Result<TraceReply> = Logs::agent_trace;
const _: fn(
    Logs<'static>,
    Option<&str>,
    Option<f64>,
    Option<&InspectOptions>,
) -> Result<CostReply> = Logs::cost_estimate;
const _: fn(
    Logs<'static>,
    &str,
    Option<&TimelineView>,
    Option<&InspectOptions>,
) -> Result<TimelineReply> = Logs::context_timeline;
const _: fn(Logs<'static>) -> Result<RootsReply> = Logs::roots;
const _: fn(Logs<'static>, &str, &str) -> Result<String> = Logs::call_tool;
fn _with_context(logs: Logs<'static>, json: impl Into<String>) -> Logs<'static> {
    logs.with_context(json)
}

// The store

implements! { Store: Clone + Debug }
const _: fn() -> Store = Store::standard;
fn _store_at(file: impl Into<PathBuf>) -> Store {
    Store::at(file)
}
const _: fn(&Store, &str, &str, &str, LoopResult) -> Result<String> = Store::record_session;

fields! { LoopResult {
    trace: Vec<LoopCall>,
    turns: Vec<LoopTurn>,
    input_tokens: u64,
    output_tokens: u64,
    total_tokens: u64,
    latency_ms: f64,
    context_blocks: Option<Vec<LoopBlock>>,
} }
implements! { LoopResult: Data + Default + DeserializeOwned }

fields! { LoopCall { tool: String, args: Value, status: String } }
implements! { LoopCall: Data + Default + DeserializeOwned }

fields! { LoopTurn {
    input_tokens: u64,
    output_tokens: u64,
    latency_ms: f64,
    cache_read_input_tokens: Option<u64>,
    cache_write_input_tokens: Option<u64>,
} }
implements! { LoopTurn: Data + Default + DeserializeOwned }

fields! { LoopBlock {
    category: String,
    label: String,
    char_count: u64,
    token_estimate: u64,
    turn_n: Option<u32>,
    status: Option<String>,
} }
implements! { LoopBlock: Data + Default + DeserializeOwned }

// subwatch::types

fields! { Json { raw_json: String } }
implements! { Json: Data }

fields! { UtcOffset { since: f64, seconds: i32 } }
implements! { UtcOffset: Data + Copy }

fields! { InspectOptions {
    offset: Option<u32>,
    limit: Option<u32>,
    prices: Option<String>,
    recorded: Option<Vec<RecordedSession>>,
    utc_offsets: Option<Vec<UtcOffset>>,
} }
implements! { InspectOptions: Data + Default }

fields! { SessionSummary {
    session_id: String,
    prompt: String,
    model: String,
    total_tokens: u64,
    estimated_cost: f64,
    timestamp: f64,
    source: String,
    path: Option<String>,
    cwd: Option<String>,
} }
implements! { SessionSummary: Data }

fields! { SessionsReply {
    result: Vec<SessionSummary>,
    next_offset: Option<u32>,
    notes: Vec<String>,
} }
implements! { SessionsReply: Data }

fields! { SessionIdentity {
    session_id: String,
    model: String,
    timestamp: f64,
    source: String,
    path: Option<String>,
    cwd: Option<String>,
} }
implements! { SessionIdentity: Data }

fields! { PromptMetrics {
    prompt: String,
    input_tokens: u64,
    output_tokens: u64,
    cache_read_input_tokens: u64,
    cache_write_input_tokens: u64,
    total_tokens: u64,
    latency_ms: f64,
    tool_call_count: u64,
    estimated_cost: f64,
} }
implements! { PromptMetrics: Data }

fields! { Usage {
    agent_id: Option<String>,
    description: Option<String>,
    model: Option<String>,
    day: Option<String>,
    input_tokens: u64,
    output_tokens: u64,
    cache_read_input_tokens: u64,
    cache_write_input_tokens: u64,
    total_tokens: u64,
    estimated_cost: f64,
} }
implements! { Usage: Data }

fields! { MetricsReply {
    session: SessionIdentity,
    prompt_metrics: PromptMetrics,
    by_agent: Option<Vec<Usage>>,
    unpriced_models: Option<Vec<String>>,
    next_offset: Option<u32>,
    notes: Vec<String>,
} }
implements! { MetricsReply: Data }

fields! { Turn {
    turn_n: u32,
    input_tokens: u64,
    output_tokens: u64,
    latency_ms: f64,
    cache_read_input_tokens: u64,
    cache_write_input_tokens: u64,
    agent_id: Option<String>,
    line: Option<u64>,
    model: Option<String>,
    estimated_cost: Option<f64>,
    kind: Option<String>,
} }
implements! { Turn: Data }

fields! { TokensReply { result: Vec<Turn>, next_offset: Option<u32>, notes: Vec<String> } }
implements! { TokensReply: Data }

fields! { ToolMetric {
    tool_name: String,
    status: String,
    calls: u64,
    total_latency_ms: Option<f64>,
    max_latency_ms: Option<f64>,
} }
implements! { ToolMetric: Data }

fields! { ToolMetricsReply {
    result: Vec<ToolMetric>,
    next_offset: Option<u32>,
    notes: Vec<String>,
} }
implements! { ToolMetricsReply: Data }

fields! { TraceFilter { tool: Option<String>, status: Option<String> } }
implements! { TraceFilter: Data + Default }

fields! { TraceStep {
    tool: String,
    args: Json,
    status: String,
    agent_id: Option<String>,
    line: Option<u64>,
    result_line: Option<u64>,
    latency_ms: Option<f64>,
    truncated: Option<bool>,
} }
implements! { TraceStep: Data }

fields! { TraceReply { result: Vec<TraceStep>, next_offset: Option<u32>, notes: Vec<String> } }
implements! { TraceReply: Data }

fields! { CostReply {
    result: f64,
    by_model: Vec<Usage>,
    by_agent: Option<Vec<Usage>>,
    by_day: Option<Vec<Usage>>,
    unpriced_models: Option<Vec<String>>,
    next_offset: Option<u32>,
    notes: Vec<String>,
} }
implements! { CostReply: Data }

fields! { TimelineView {
    context_window: Option<u64>,
    phase: Option<u32>,
    agent_id: Option<String>,
} }
implements! { TimelineView: Data + Default }

fields! { ContextBlock {
    category: String,
    label: String,
    char_count: u64,
    token_estimate: u64,
    turn_n: Option<u32>,
    status: Option<String>,
    cumulative_tokens: u64,
    cumulative_pct: f64,
    visible: bool,
    line: Option<u64>,
} }
implements! { ContextBlock: Data }

fields! { CategoryTotal { category: String, token_estimate: u64, count: u32 } }
implements! { CategoryTotal: Data }

fields! { LabelTotal { label: String, category: String, token_estimate: u64, count: u32 } }
implements! { LabelTotal: Data }

fields! { TimelineReply {
    result: Vec<ContextBlock>,
    context_window: u64,
    total_tokens: u64,
    phase: u32,
    phases: u32,
    by_category: Vec<CategoryTotal>,
    largest: Vec<LabelTotal>,
    agent_id: Option<String>,
    path: Option<String>,
    next_offset: Option<u32>,
    notes: Vec<String>,
} }
implements! { TimelineReply: Data }

fields! { RecordedTurn {
    input_tokens: u64,
    output_tokens: u64,
    cache_read_input_tokens: u64,
    cache_write_input_tokens: u64,
    latency_ms: f64,
} }
implements! { RecordedTurn: Data + Copy }

fields! { RecordedCall { tool: String, args: Json, status: String } }
implements! { RecordedCall: Data }

fields! { RecordedToolCount { tool: String, status: String, calls: u64 } }
implements! { RecordedToolCount: Data }

fields! { RecordedBlock {
    category: String,
    label: String,
    char_count: u64,
    token_estimate: u64,
    turn_n: Option<u32>,
    status: Option<String>,
} }
implements! { RecordedBlock: Data }

fields! { RecordedSession {
    session_id: String,
    prompt: String,
    model: String,
    timestamp: f64,
    input_tokens: u64,
    output_tokens: u64,
    cache_read_input_tokens: u64,
    cache_write_input_tokens: u64,
    total_tokens: u64,
    latency_ms: f64,
    tool_counts: Vec<RecordedToolCount>,
    turns: Vec<RecordedTurn>,
    trace: Vec<RecordedCall>,
    context_blocks: Vec<RecordedBlock>,
} }
implements! { RecordedSession: Data }

fields! { Root { path: String, logs: u64, bytes: u64, last_written: Option<f64> } }
implements! { Root: Data }

fields! { RootsReply { roots: Vec<Root>, notes: Vec<String> } }
implements! { RootsReply: Data }

fields! { Caller { tool_use_id: Option<String>, session_id: Option<String> } }
implements! { Caller: Data + Default }

fields! { StatesOptions {
    cursor: Option<String>,
    stall_seconds: Option<f64>,
    caller: Option<Caller>,
    offset: Option<u32>,
    limit: Option<u32>,
} }
implements! { StatesOptions: Data + Default }

fields! { PendingCall { tool: String, summary: String, line: u64, seconds: u64 } }
implements! { PendingCall: Data }

fields! { AgentState {
    agent_id: String,
    parent: Option<String>,
    description: Option<String>,
    state: String,
    evidence: String,
    idle_seconds: u64,
    last_line: u64,
    last_text: Option<String>,
    pending: Option<PendingCall>,
    calls: u32,
    errors: u32,
} }
implements! { AgentState: Data }

fields! { StatesReply {
    session_id: String,
    chosen_by: Option<String>,
    path: Option<String>,
    cursor: String,
    agents: Vec<AgentState>,
    active_subagents: u32,
    state_changed: Option<bool>,
    next_offset: Option<u32>,
    notes: Vec<String>,
} }
implements! { StatesReply: Data }

fields! { ProblemsOptions {
    slow_seconds: Option<f64>,
    caller: Option<Caller>,
    offset: Option<u32>,
    limit: Option<u32>,
} }
implements! { ProblemsOptions: Data + Default }

fields! { Failure {
    agent_id: String,
    tool: String,
    summary: String,
    error: String,
    count: u32,
    lines: Vec<u64>,
    result_line: u64,
    resolved: Option<bool>,
} }
implements! { Failure: Data }

fields! { CallLoop {
    agent_id: String,
    tool: String,
    summary: String,
    count: u32,
    lines: Vec<u64>,
} }
implements! { CallLoop: Data }

fields! { SlowCall {
    agent_id: String,
    tool: String,
    summary: String,
    seconds: u64,
    line: u64,
    pending: Option<bool>,
} }
implements! { SlowCall: Data }

fields! { ProblemsReply {
    session_id: String,
    chosen_by: Option<String>,
    failures: Vec<Failure>,
    loops: Vec<CallLoop>,
    slow: Vec<SlowCall>,
    next_offset: Option<u32>,
    notes: Vec<String>,
} }
implements! { ProblemsReply: Data }

fields! { FilesOptions { caller: Option<Caller>, offset: Option<u32>, limit: Option<u32> } }
implements! { FilesOptions: Data + Default }

fields! { ChangedFile { path: String, agents: Vec<String>, edits: u32, certain: bool } }
implements! { ChangedFile: Data }

fields! { FilesReply {
    session_id: String,
    chosen_by: Option<String>,
    files: Vec<ChangedFile>,
    next_offset: Option<u32>,
    notes: Vec<String>,
} }
implements! { FilesReply: Data }

fields! { SearchOptions {
    regex: Option<bool>,
    case_sensitive: Option<bool>,
    session_id: Option<String>,
    kinds: Option<Vec<String>>,
    since_seconds: Option<f64>,
    offset: Option<u32>,
    limit: Option<u32>,
} }
implements! { SearchOptions: Data + Default }

fields! { SearchMatch {
    session_id: String,
    agent_id: String,
    path: String,
    line: u64,
    kind: String,
    snippet: String,
} }
implements! { SearchMatch: Data }

fields! { SearchReply { matches: Vec<SearchMatch>, next_offset: Option<u32>, notes: Vec<String> } }
implements! { SearchReply: Data }

fields! { TailOptions { skip_malformed: Option<bool>, max_chars: Option<u32> } }
implements! { TailOptions: Data + Copy + Default }

fields! { StatusEntry {
    line: u64,
    timestamp: Option<String>,
    texts: Vec<String>,
    truncated: Option<bool>,
} }
implements! { StatusEntry: Data }

fields! { StatusReply {
    entries: Vec<StatusEntry>,
    last_line: u64,
    skipped_lines: Option<Vec<u64>>,
    notes: Vec<String>,
} }
implements! { StatusReply: Data }

fields! { ToolCall { name: String, input: Json } }
implements! { ToolCall: Data }

fields! { ToolsEntry {
    line: u64,
    timestamp: Option<String>,
    tools: Vec<ToolCall>,
    truncated: Option<bool>,
} }
implements! { ToolsEntry: Data }

fields! { ToolsReply {
    entries: Vec<ToolsEntry>,
    last_line: u64,
    skipped_lines: Option<Vec<u64>>,
    notes: Vec<String>,
} }
implements! { ToolsReply: Data }

fields! { LineOptions { offset: Option<u64>, max_chars: Option<u32> } }
implements! { LineOptions: Data + Copy + Default }

fields! { LineReply {
    line: u64,
    kind: String,
    text: String,
    next_offset: Option<u64>,
    notes: Vec<String>,
} }
implements! { LineReply: Data }
