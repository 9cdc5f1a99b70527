//! The types of record that have been met, whether they are read or passed over on purpose.
//!
//! `doctor` marks any other, and `make test-clients` fails on one.

use crate::client::RecordType;
use crate::json::Json;

const TRANSCRIPT_KINDS: &str = "agent-name agent-setting ai-title api-request api-request-blob \
    api-request-route api-request-shape assistant atis-latch attachment bridge-session \
    call-started cost-state custom-title file-history-delta file-history-snapshot \
    fork-context-ref frame-link last-prompt mode permission-mode pr-link progress \
    queue-operation relocated summary system tools-used user worktree-state";

const SYSTEM_SUBTYPES: &str = "api_error away_summary compact_boundary local_command \
    microcompact_boundary stop_hook_summary turn_duration";

const ATTACHMENT_TYPES: &str = "agent_listing_delta auto_mode command_permissions \
    companion_intro date date_change deferred_tools_delta deferred_tools_record diagnostics \
    environment file goal_status hook_additional_context hook_non_blocking_error hook_success \
    hook_system_message max_turns_reached mcp_instructions_delta model model_call \
    opened_file_in_ide plan_mode plan_mode_exit prompt_snapshot queued_command \
    remote_session_change session_context silent_turn_reminder skill_listing task_reminder \
    total_tokens_reminder";

const STREAM_KINDS: &str = "assistant control_cancel_request control_request control_response \
    conversation_reset rate_limit_event result stream_event system user";

const STREAM_SYSTEM_SUBTYPES: &str = "api_retry background_tasks_changed compact_boundary \
    hook_response hook_started init task_notification task_progress task_started task_updated \
    thinking_tokens";

pub fn is_transcript_kind(kind: &str) -> bool {
    RecordType::is_among(kind, TRANSCRIPT_KINDS)
}

pub fn is_stream_kind(kind: &str) -> bool {
    RecordType::is_among(kind, STREAM_KINDS)
}

pub fn in_transcript(kind: &str, line: Json) -> RecordType {
    let of_line = RecordType::new(kind, TRANSCRIPT_KINDS);
    match kind {
        "system" => of_line.refined(line.get("subtype"), SYSTEM_SUBTYPES),
        "attachment" => of_line.refined(line.get("attachment").get("type"), ATTACHMENT_TYPES),
        _ => of_line,
    }
}

pub fn in_stream(kind: &str, line: Json) -> RecordType {
    let of_line = RecordType::new(kind, STREAM_KINDS);
    match kind {
        "system" => of_line.refined(line.get("subtype"), STREAM_SYSTEM_SUBTYPES),
        _ => of_line,
    }
}
