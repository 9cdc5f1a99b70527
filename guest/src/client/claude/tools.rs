//! What Claude Code's tools do.

use crate::action::{Action, CallRole};
use crate::event::{Body, Verdict};
use crate::excerpt::Quoter;
use crate::json::Json;
use crate::prelude::*;

pub fn action(name: &str, input: Json, quoter: Quoter) -> Action {
    let action = Action::of(name, input, incidental_arguments(name), quoter);
    match name {
        "Bash" if names_task_output(input.get("command")) => {
            action.running(&input.get("command").decoded(), "").with_role(CallRole::Poll)
        }
        "Read" if names_task_output(input.get("file_path")) => action.with_role(CallRole::Poll),
        "Bash" => action.running(&input.get("command").decoded(), ""),
        "PowerShell" => action.running_in_powershell(&input.get("command").decoded(), ""),
        "Write" | "Edit" | "MultiEdit" | "NotebookEdit" => {
            let files = input.pick(["file_path", "notebook_path"]);
            action.editing(files.into_iter().filter_map(Json::string).collect())
        }
        "Task" | "Agent" => {
            let [description, prompt, in_background] =
                input.pick(["description", "prompt", "run_in_background"]);
            action.launching(description, prompt, in_background.is_true())
        }
        "TaskStop" | "KillShell" | "KillBash" => {
            let task = task_id(input).unwrap_or_default();
            action.with_role(CallRole::Stop(task.into(), Verdict::Stopped))
        }
        "TaskOutput" => action.polling(task_id(input)).with_role(CallRole::Await),
        "BashOutput" => action.polling(task_id(input)),
        "AgentOutputTool" | "Workflow" => action.with_role(CallRole::Await),
        "ListAgents" | "TaskList" | "TaskGet" | "Sleep" | "Monitor" | "ScheduleWakeup" => {
            action.with_role(CallRole::Poll)
        }
        "AskUserQuestion" => action.with_role(CallRole::Question),
        "ExitPlanMode" => action.with_role(CallRole::Approval),
        "SubagentHandback" => action.handing_back(&Body::Blocks(input.get("message"))),
        "StructuredOutput" => action.handing_back(&Body::Data(input)),
        _ => match name.strip_prefix("mcp__").and_then(|name| name.rsplit_once("__")) {
            Some((server, tool)) => action.on_server(server, tool),
            None => action,
        },
    }
}

/// The agent is told to follow a background command by reading `tasks/<id>.output`.
fn names_task_output(argument: Json) -> bool {
    let text = argument.word();
    text.split_once("/tasks/").is_some_and(|(_, rest)| rest.contains(".output"))
}

fn task_id(input: Json) -> Option<String> {
    input.pick(["task_id", "shell_id", "bash_id"]).into_iter().find_map(Json::string)
}

fn incidental_arguments(tool: &str) -> &'static [&'static str] {
    match tool {
        "Bash" | "PowerShell" => &["description", "timeout"],
        "Task" | "Agent" => &["description"],
        _ => &[],
    }
}
