//! The arguments and replies of the typed queries, generated from `wit/`, which documents them.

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

#[path = "../../api/unset_by_default.rs"]
mod unset_by_default;
