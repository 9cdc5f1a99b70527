//! `Default` for the option records of `wit/`, which each side's parent module has in scope.
//!
//! A binding generator derives a trait for all types or for none, and an error has no default.

macro_rules! unset_by_default {
    ($($record:ident { $($field:ident),* })*) => {
        $(impl Default for super::$record {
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
