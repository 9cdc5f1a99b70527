//! The payload of a hook that runs after a call, as far as the clients agree on it.

use crate::event::{Call, FinishedCall, Input};
use crate::json::Json;
use crate::prelude::*;

pub const AFTER_SUCCESS: &str = "PostToolUse";
pub const AFTER_FAILURE: &str = "PostToolUseFailure";

/// The name of that file tells which client sent the payload.
pub fn transcript_path_in(payload: Json) -> Option<String> {
    Some(payload.get("transcript_path").string()?.replace('\\', "/"))
}

/// The call, with its status and output left for the client to fill in.
pub fn finished_call(payload: Json<'_>) -> Option<FinishedCall<'_>> {
    let [hook, session, agent, id, name, input] = payload.pick([
        "hook_event_name",
        "session_id",
        "agent_id",
        "tool_use_id",
        "tool_name",
        "tool_input",
    ]);
    let call = Call {
        id: id.key(),
        response: None,
        name: name.text()?,
        namespace: Json::default(),
        input: Input::Value(input),
    };
    Some(FinishedCall {
        hook: hook.string().filter(|hook| hook == AFTER_SUCCESS || hook == AFTER_FAILURE)?,
        session: session.string()?,
        agent: agent.string(),
        call,
        status: None,
        output: None,
    })
}
