//! Qwen Code's tools and their results. It says `success` of a subagent that failed, and in older
//! versions of a command that did.

use crate::api::CallStatus;
use crate::client::shell_report;
use crate::client::usual_tools::{Kind, UsualTools};
use crate::event::{Body, Call, CallResult, Input, Launched, Verdict};
use crate::json::Json;
use crate::prelude::*;

pub static TOOLS: UsualTools = UsualTools {
    kinds: &[
        (Kind::Shell, "run_shell_command"),
        (Kind::Edit, "write_file edit notebook_edit"),
        (Kind::Launch, "agent task"),
        (Kind::Question, "ask_user_question"),
        (Kind::PlanApproval, "exit_plan_mode"),
        (Kind::Todo, "todo_write"),
    ],
    printed: |_, text| shell_report::read(text),
    launched,
    marks_of_a_cut: &["Tool output was too large", "[CONTENT TRUNCATED]"],
};

/// A tool that was loaded on demand is called through another.
pub fn call<'a>(id: Json, name: Json<'a>, input: Json<'a>) -> Option<Call<'a>> {
    let [inner_name, inner_input] = input.pick(["name", "arguments"]);
    if !name.is_spelled("tool_call") || inner_name.text().is_none() {
        return Call::new(id, name, input);
    }
    let call = Call::new(id, inner_name, inner_input)?;
    match inner_input.text() {
        Some(_) => Some(Call { input: Input::Encoded(inner_input), ..call }),
        None => Some(call),
    }
}

/// The model is not told why a subagent failed, but the log says.
pub fn body<'a>(response: Json<'a>, verdict: Json<'a>) -> Body<'a> {
    let [status, reason] = verdict.get("resultDisplay").pick(["status", "terminateReason"]);
    match response.first_text(["error", "output"]) {
        _ if status.is_spelled("failed") && reason.key().is_some() => Body::Blocks(reason),
        text if text.exists() => Body::Blocks(text),
        _ => Body::Data(response),
    }
}

/// The details of `result` are the client's verdict, which subagents' logs and the stream lack.
pub fn status(result: &CallResult, is_error: bool) -> CallStatus {
    let [status, error_type, display] =
        result.details.pick(["status", "errorType", "resultDisplay"]);
    let text = result.body.text();
    let is_cancelled = status.is_spelled("cancelled") || text.starts_with("[Operation Cancelled]");
    let has_failed = is_error
        || display.get("status").is_spelled("failed")
        || text == "Subagent execution failed."
        || shell_report::tells_of_failure(&text);
    let is_refused = is_cancelled && text.contains("User did not allow");
    if is_refused || error_type.is_spelled("execution_denied") {
        CallStatus::Denied
    } else if is_cancelled {
        CallStatus::Cancelled
    } else if has_failed {
        CallStatus::Error
    } else {
        CallStatus::Ok
    }
}

fn launched(result: &CallResult, text: &str) -> Launched {
    let [status, reason] = result.details.get("resultDisplay").pick(["status", "terminateReason"]);
    let in_background =
        status.is_spelled("background") || text.starts_with("Background agent launched");
    let after_label = text.split_once("task_id: ").filter(|_| in_background);
    let agent = after_label.and_then(|(_, rest)| rest.split_whitespace().next());
    let verdict = match &*reason.word() {
        "MAX_TURNS" => Some(Verdict::TurnLimit),
        _ if status.is_spelled("cancelled") => Some(Verdict::Stopped),
        _ => None,
    };
    Launched { agent: agent.map(str::to_owned), name: None, may_be_running: in_background, verdict }
}
