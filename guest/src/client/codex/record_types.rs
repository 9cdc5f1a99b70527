//! The types of record that have been met, whether they are read or passed over on purpose.
//!
//! `doctor` marks any other, and `make test-clients` fails on one.

use crate::client::RecordType;
use crate::json::Json;

const ENVELOPES: &str = "compacted event_msg inter_agent_communication_metadata response_item \
    session_meta token_usage_record turn_context world_state";

const ITEMS: &str = "additional_tools agent_message configuration_update custom_tool_call \
    custom_tool_call_output function_call function_call_output image_generation_call \
    local_shell_call message reasoning tool_search_call tool_search_output web_search_call";

const EVENTS: &str = "agent_message agent_reasoning context_compacted error exec_command_end \
    item_completed mcp_tool_call_end patch_apply_end raw_response_completed stream_error \
    task_complete task_started thread_name_updated thread_rolled_back thread_settings_applied \
    token_count turn_aborted turn_complete turn_started user_message";

const COMPLETED_ITEMS: &str = "AgentMessage CollabAgentToolCall CommandExecution \
    ContextCompaction FileChange McpToolCall Plan Reasoning SubAgentActivity UserMessage";

pub fn is_envelope_kind(kind: &str) -> bool {
    RecordType::is_among(kind, ENVELOPES)
}

pub fn is_item_kind(kind: &str) -> bool {
    RecordType::is_among(kind, ITEMS)
}

pub fn of(kind: &str, line: Json) -> RecordType {
    let [subtype, item] = line.get("payload").pick(["type", "item"]);
    let of_line = RecordType::new(kind, ENVELOPES);
    match kind {
        "response_item" => of_line.refined(subtype, ITEMS),
        "event_msg" => of_line.refined(subtype, EVENTS).refined(item.get("type"), COMPLETED_ITEMS),
        // The bare form has no envelope, and its header and state lines have no type.
        "" if line.get("instructions").exists() => RecordType::new("header", "header"),
        "" => RecordType::new(&line.get("record_type").word(), "state"),
        _ if is_item_kind(kind) => RecordType::new(kind, ITEMS),
        _ => of_line,
    }
}
