//! What the result of a tool call means.

use super::user;
use crate::api::CallStatus;
use crate::event::{Body, CallResult, Launched};
use crate::json::Json;
use crate::prelude::*;
use crate::words;

const REFUSAL_STARTS: [&str; 6] = [
    "The user doesn't want to",
    "Claude requested permissions to",
    "Permission prompt was aborted",
    "Permission to use ",
    "This command requires approval",
    "This Bash command contains multiple operations",
];

const CANCELLATION_STARTS: [&str; 4] = [
    "Sibling tool call errored",
    "Cancelled: parallel tool call",
    "[Tool call not completed",
    "[Request interrupted by user",
];

const BACKGROUND_LAUNCH_STARTS: [&str; 2] = ["Async agent launched", "Spawned successfully"];

/// The error flag also covers refusals and cancellations, which are nobody's failure.
pub fn kind_of_error(body: &Body, line: Json) -> CallStatus {
    let start = body.start(300);
    let start = start.trim_start().trim_start_matches("<tool_use_error>");
    let starts_with_any = |marks: &[&str]| marks.iter().any(|mark| start.starts_with(mark));
    let [denial, ended, version] =
        line.pick(["toolDenialKind", "toolCallEnded", "version"]).map(Json::word);
    if starts_with_any(&REFUSAL_STARTS) || is_typed_refusal(start, &version) {
        return CallStatus::Denied;
    }
    if starts_with_any(&CANCELLATION_STARTS) || denial == "interrupted" || ended == "end_unknown" {
        return CallStatus::Cancelled;
    }
    let first_line = start.lines().next().unwrap_or_default();
    if !denial.is_empty() || first_line.contains("was blocked. For security") {
        return CallStatus::Denied;
    }
    CallStatus::Error
}

/// Early in 2.0, the reason that a person typed for a refusal was the whole result. It is told from
/// a program's output by being one line of prose with none of the marks of an error.
fn is_typed_refusal(text: &str, version: &str) -> bool {
    const MARKS_OF_AN_ERROR: [&str; 12] = [
        "\n",
        ": ",
        "error",
        "fail",
        "not ",
        "cannot",
        "no such",
        "denied",
        "invalid",
        "exit code",
        "timed out",
        "exceeds",
    ];
    let patch = version.strip_prefix("2.0.").and_then(|patch| patch.parse::<u32>().ok());
    if patch.is_none_or(|patch| patch >= 37) {
        return false;
    }
    let text = text.to_lowercase();
    text.split(' ').count() >= 3
        && !text.ends_with("</tool_use_error>")
        && !MARKS_OF_AN_ERROR.iter().any(|mark| text.contains(mark))
}

pub fn unwrapped(text: &str) -> &str {
    if !text.trim_start().starts_with("<tool_use_error>") {
        return text;
    }
    words::tagged(text, "tool_use_error").unwrap_or(text)
}

/// A subagent's own log has no structured copy of a result, so the text has to serve there.
pub fn launched(result: &CallResult) -> Launched {
    let [copy, stream_copy, ended] =
        result.details.pick(["toolUseResult", "tool_use_result", "toolCallEnded"]);
    let copy = if copy.exists() { copy } else { stream_copy };
    let [agent, status] = copy.pick(["agentId", "status"]);
    let text = result.body.text();
    let may_be_running = match &*status.word() {
        "" => BACKGROUND_LAUNCH_STARTS.iter().any(|start| text.trim_start().starts_with(start)),
        status => user::verdict(status).is_none(),
    };
    Launched {
        agent: agent.string().or_else(|| agent_named_in(&text)),
        may_be_running: may_be_running || ended.word() == "end_unknown",
    }
}

fn agent_named_in(text: &str) -> Option<String> {
    let (_, rest) = text.rsplit_once("agentId: ")?;
    let id = rest.split(|character: char| character.is_whitespace() || character == '(').next()?;
    Some(words::start(id, 200).to_owned())
}
