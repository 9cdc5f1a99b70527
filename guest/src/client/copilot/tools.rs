//! Copilot's tools and their results. It says `success` of a command that failed.

use crate::api::CallStatus;
use crate::client::usual_tools::{Command, Kind, Printed, UsualTools};
use crate::event::{Body, CallResult, Launched};
use crate::json::Json;
use crate::prelude::*;

pub static TOOLS: UsualTools = UsualTools {
    kinds: &[
        (Kind::Shell, "bash"),
        (Kind::PowerShell, "powershell"),
        (Kind::LookAtCommand, "read_bash read_powershell"),
        (Kind::StopCommand, "stop_bash stop_powershell"),
        (Kind::Edit, "create edit str_replace_editor"),
        (Kind::Patch, "apply_patch"),
        (Kind::Launch, "task"),
        (Kind::AwaitAgent, "read_agent"),
        (Kind::Poll, "list_agents list_bash list_powershell"),
        (Kind::Question, "ask_user"),
        (Kind::PlanApproval, "exit_plan_mode"),
    ],
    printed,
    launched: |_, text| Launched {
        may_be_running: text.starts_with("Agent started in background"),
        ..Launched::default()
    },
    marks_of_a_cut: &["Output too large to read at once"],
};

pub fn result_of(data: Json<'_>) -> CallResult<'_> {
    let [id, success, result, error] = data.pick(["toolCallId", "success", "result", "error"]);
    let text = if success.is_true() { result.get("content") } else { error.get("message") };
    let mut result = CallResult::new(id, CallStatus::Ok, Body::Blocks(text), data);
    result.status = match &*error.get("code").word() {
        "denied" | "rejected" => CallStatus::Denied,
        _ if !success.is_true() => CallStatus::Error,
        _ if printed(&result, &text.decoded()).command.has_failed() => CallStatus::Error,
        _ => CallStatus::Ok,
    };
    result.is_from_person =
        data.get("toolTelemetry").get("properties").get("elicitation_action").is_spelled("accept");
    result
}

/// The last line says, in angle brackets, what has become of the command.
fn printed<'t>(result: &CallResult, text: &'t str) -> Printed<'t> {
    let (output, last_line) = text.rsplit_once('\n').unwrap_or(("", text));
    let remark = last_line.strip_prefix('<').and_then(|line| line.strip_suffix('>'));
    match remark.and_then(command_in) {
        Some(command) => Printed { output, command },
        None => {
            let exit_code = result.details.get("shellExecution").get("exitCode");
            Printed { output: text, command: Command::with_code(exit_code) }
        }
    }
}

fn command_in(remark: &str) -> Option<Command> {
    let after_id = remark.split_once("shellId: ").map(|(_, rest)| rest);
    if let Some((before, code)) = remark.rsplit_once(" with exit code ")
        && (after_id.is_some() || before == "exited")
    {
        return code.parse().ok().map(Command::Exited);
    }
    let shell = after_id?.split(' ').next()?;
    let runs_on = remark.contains("is still running") || remark.contains("started in");
    if runs_on { Some(Command::RunsOn(shell.to_owned())) } else { None }
}
