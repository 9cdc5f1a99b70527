//! Between the records of `api/` and those of `wit/`, field by field.

use serde_json::value::RawValue;

use crate::api;
use crate::excerpt::Excerpt;
use crate::prelude::*;
use crate::wit::bindings::subwatch::logs::{common, inspect, recorded, supervise, tail};

pub trait Convert<Target> {
    fn convert(self) -> Target;
}

impl<T: Convert<Target>, Target> Convert<Option<Target>> for Option<T> {
    fn convert(self) -> Option<Target> {
        self.map(T::convert)
    }
}

impl<T: Convert<Target>, Target> Convert<Vec<Target>> for Vec<T> {
    fn convert(self) -> Vec<Target> {
        self.into_iter().map(T::convert).collect()
    }
}

impl Convert<String> for Excerpt {
    fn convert(self) -> String {
        self.to_string()
    }
}

impl Convert<common::Json> for api::AnyJson {
    fn convert(self) -> common::Json {
        common::Json { raw_json: self.0.get().into() }
    }
}

/// Text that is no JSON stands as null.
impl Convert<api::AnyJson> for common::Json {
    fn convert(self) -> api::AnyJson {
        api::AnyJson(RawValue::from_string(self.raw_json).unwrap_or_default())
    }
}

macro_rules! unchanged {
    ($($type:ty),*) => {
        $(impl Convert<$type> for $type {
            fn convert(self) -> Self {
                self
            }
        })*
    };
}

unchanged!(bool, i32, u32, u64, f64, String);

macro_rules! by_name {
    ($($type:ty),*) => {
        $(impl Convert<String> for $type {
            fn convert(self) -> String {
                self.name().into()
            }
        })*
    };
}

by_name!(api::ChosenBy, api::SideRequest, api::State, api::TextKind);

macro_rules! by_field {
    ($($source:ty => $module:ident::$target:ident { $($field:ident)* })*) => {
        $(impl Convert<$module::$target> for $source {
            fn convert(self) -> $module::$target {
                $module::$target { $($field: self.$field.convert()),* }
            }
        })*
    };
}

by_field! {
    api::StatusReply => tail::StatusReply { entries last_line skipped_lines notes }
    api::StatusEntry => tail::StatusEntry { line timestamp texts truncated }
    api::ToolsReply => tail::ToolsReply { entries last_line skipped_lines notes }
    api::ToolsEntry => tail::ToolsEntry { line timestamp tools truncated }
    api::ToolCall => tail::ToolCall { name input }
    api::LineReply => tail::LineReply { line kind text next_offset notes }

    api::StatesReply => supervise::StatesReply {
        session_id chosen_by path cursor agents active_subagents state_changed next_offset notes
    }
    api::AgentState => supervise::AgentState {
        agent_id parent description state evidence idle_seconds last_line last_text pending calls
        errors
    }
    api::PendingCall => supervise::PendingCall { tool summary line seconds }
    api::ProblemsReply => supervise::ProblemsReply {
        session_id chosen_by failures loops slow next_offset notes
    }
    api::Failure => supervise::Failure {
        agent_id tool summary error count lines result_line resolved
    }
    api::CallLoop => supervise::CallLoop { agent_id tool summary count lines }
    api::SlowCall => supervise::SlowCall { agent_id tool summary seconds line pending }
    api::FilesReply => supervise::FilesReply { session_id chosen_by files next_offset notes }
    api::ChangedFile => supervise::ChangedFile { path agents edits certain }
    api::SearchReply => supervise::SearchReply { matches next_offset notes }
    api::SearchMatch => supervise::SearchMatch { session_id agent_id path line kind snippet }

    api::SessionsReply => inspect::SessionsReply { result next_offset notes }
    api::SessionSummary => inspect::SessionSummary {
        session_id prompt model total_tokens estimated_cost timestamp source path cwd
    }
    api::MetricsReply => inspect::MetricsReply {
        session prompt_metrics by_agent unpriced_models next_offset notes
    }
    api::SessionIdentity => inspect::SessionIdentity { session_id model timestamp source path cwd }
    api::PromptMetrics => inspect::PromptMetrics {
        prompt input_tokens output_tokens cache_read_input_tokens cache_write_input_tokens
        total_tokens latency_ms tool_call_count estimated_cost
    }
    api::Usage => inspect::Usage {
        agent_id description model day input_tokens output_tokens cache_read_input_tokens
        cache_write_input_tokens total_tokens estimated_cost
    }
    api::TokensReply => inspect::TokensReply { result next_offset notes }
    api::Turn => inspect::Turn {
        turn_n input_tokens output_tokens latency_ms cache_read_input_tokens
        cache_write_input_tokens agent_id line model estimated_cost kind
    }
    api::ToolMetricsReply => inspect::ToolMetricsReply { result next_offset notes }
    api::ToolMetric => inspect::ToolMetric {
        tool_name status calls total_latency_ms max_latency_ms
    }
    api::TraceReply => inspect::TraceReply { result next_offset notes }
    api::TraceStep => inspect::TraceStep {
        tool args status agent_id line result_line latency_ms truncated
    }
    api::CostReply => inspect::CostReply {
        result by_model by_agent by_day unpriced_models next_offset notes
    }
    api::TimelineReply => inspect::TimelineReply {
        result context_window total_tokens phase phases by_category largest agent_id path
        next_offset notes
    }
    api::ContextBlock => inspect::ContextBlock {
        category label char_count token_estimate turn_n status cumulative_tokens cumulative_pct
        visible line
    }
    api::CategoryTotal => inspect::CategoryTotal { category token_estimate count }
    api::LabelTotal => inspect::LabelTotal { label category token_estimate count }

    inspect::UtcOffset => api::UtcOffset { since seconds }
    recorded::RecordedSession => api::RecordedSession {
        session_id prompt model timestamp input_tokens output_tokens cache_read_input_tokens
        cache_write_input_tokens total_tokens latency_ms tool_counts turns trace context_blocks
    }
    recorded::RecordedToolCount => api::RecordedToolCount { tool status calls }
    recorded::RecordedTurn => api::RecordedTurn {
        input_tokens output_tokens cache_read_input_tokens cache_write_input_tokens latency_ms
    }
    recorded::RecordedCall => api::RecordedCall { tool args status }
    recorded::RecordedBlock => api::RecordedBlock {
        category label char_count token_estimate turn_n status
    }
}
