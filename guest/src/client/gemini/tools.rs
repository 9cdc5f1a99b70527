//! Gemini CLI's tools and their results. It says `success` of a command or a subagent that failed.

use crate::api::CallStatus;
use crate::client::shell_report;
use crate::client::usual_tools::{Kind, UsualTools};
use crate::event::{Body, CallResult, Launched, Verdict};
use crate::json::Json;

const SHELL: &str = "run_shell_command";

pub static TOOLS: UsualTools = UsualTools {
    kinds: &[
        (Kind::Shell, SHELL),
        (Kind::Edit, "write_file replace"),
        (Kind::Launch, "invoke_agent delegate_to_agent"),
        (Kind::Poll, "read_background_output list_background_processes"),
        (Kind::Question, "ask_user"),
        (Kind::PlanApproval, "exit_plan_mode"),
        (Kind::Todo, "write_todos"),
        (Kind::HandBack, "complete_task"),
    ],
    printed: |_, text| shell_report::read(text),
    launched,
    marks_of_a_cut: &["Output too large", "characters omitted]", "[CONTENT TRUNCATED]"],
};

pub fn has_ended(call: Json) -> bool {
    matches!(&*call.get("status").word(), "success" | "error" | "cancelled")
}

pub fn result_of(call: Json<'_>) -> CallResult<'_> {
    let [id, name, status, parts, display] =
        call.pick(["id", "name", "status", "result", "resultDisplay"]);
    let first_part = parts.items().next().unwrap_or_default();
    let response = first_part.get("functionResponse").get("response");
    let text = response.first_text(["error", "output"]);
    let body = match text.exists() {
        true => Body::Blocks(text),
        false if response.exists() => Body::Data(response),
        false => Body::Blocks(display),
    };
    let status = match &*status.word() {
        "cancelled" if text.word().contains("User denied") => CallStatus::Denied,
        "cancelled" => CallStatus::Cancelled,
        "error" => CallStatus::Error,
        _ if name.is_spelled(SHELL) && shell_report::tells_of_failure(&text.decoded()) => {
            CallStatus::Error
        }
        _ if verdict(display) == Some(Verdict::Failed) => CallStatus::Error,
        _ => CallStatus::Ok,
    };
    let is_from_person = name.is_spelled("ask_user") && status == CallStatus::Ok;
    CallResult { is_from_person, ..CallResult::new(id, status, body, call) }
}

fn launched(result: &CallResult, _: &str) -> Launched {
    let [agent, display] = result.details.pick(["agentId", "resultDisplay"]);
    Launched { agent: agent.string(), verdict: verdict(display), ..Launched::default() }
}

/// `None` for a call that ran no subagent, or whose subagent reached its goal.
fn verdict(display: Json) -> Option<Verdict> {
    let [is_of_subagent, state, reason] =
        display.pick(["isSubagentProgress", "state", "terminateReason"]);
    match (&*state.word(), &*reason.word()) {
        _ if !is_of_subagent.is_true() => None,
        (_, "MAX_TURNS") => Some(Verdict::TurnLimit),
        ("cancelled", _) | (_, "ABORTED") => Some(Verdict::Stopped),
        ("error", _) => Some(Verdict::Failed),
        (_, "GOAL" | "") => None,
        _ => Some(Verdict::Failed),
    }
}
