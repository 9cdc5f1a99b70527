//! The arguments and replies of the queries, generated from `wit/`, which documents each field.

pub use super::bindings::subwatch::logs::common::Json;
pub use super::bindings::subwatch::logs::inspect::{
    CategoryTotal, ContextBlock, CostReply, InspectOptions, LabelTotal, MetricsReply,
    PromptMetrics, SessionIdentity, SessionSummary, SessionsReply, TimelineReply, TimelineView,
    TokensReply, ToolMetric, ToolMetricsReply, TraceFilter, TraceReply, TraceStep, Turn, Usage,
    UtcOffset,
};
pub use super::bindings::subwatch::logs::recorded::{
    RecordedBlock, RecordedCall, RecordedSession, RecordedToolCount, RecordedTurn,
};
pub use super::bindings::subwatch::logs::roots::{Root, RootsReply};
pub use super::bindings::subwatch::logs::supervise::{
    AgentState, CallLoop, Caller, ChangedFile, Failure, FilesOptions, FilesReply, PendingCall,
    ProblemsOptions, ProblemsReply, SearchMatch, SearchOptions, SearchReply, SlowCall,
    StatesOptions, StatesReply,
};
pub use super::bindings::subwatch::logs::tail::{
    LineOptions, LineReply, StatusEntry, StatusReply, TailOptions, ToolCall, ToolsEntry, ToolsReply,
};

/// bindgen derives a trait for all types or for none, and an error has no default.
macro_rules! unset_by_default {
    ($($record:ident { $($field:ident),* })*) => {
        $(impl Default for $record {
            fn default() -> Self {
                Self { $($field: None),* }
            }
        })*
    };
}

unset_by_default! {
    TailOptions { skip_malformed, max_chars }
    LineOptions { offset, max_chars }
    Caller { tool_use_id, session_id }
    StatesOptions { cursor, stall_seconds, caller, offset, limit }
    ProblemsOptions { slow_seconds, caller, offset, limit }
    FilesOptions { caller, offset, limit }
    SearchOptions { regex, case_sensitive, session_id, kinds, since_seconds, offset, limit }
    InspectOptions { offset, limit, prices, recorded, utc_offsets }
    TraceFilter { tool, status }
    TimelineView { context_window, phase, agent_id }
}
