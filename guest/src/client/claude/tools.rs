//! What Claude Code's tools do.

use crate::action::{Action, CallRole};
use crate::event::{Body, Verdict};
use crate::json::Json;

pub fn action(name: &str, input: Json) -> Action {
    let action = Action::of(name, input, incidental_arguments(name));
    match name {
        "Bash" => action.running(&input.get("command").decoded(), ""),
        "Write" | "Edit" | "MultiEdit" | "NotebookEdit" => {
            let files = input.pick(["file_path", "notebook_path"]);
            action.editing(files.into_iter().filter_map(Json::string).collect())
        }
        "Task" | "Agent" => {
            let [description, prompt, in_background] =
                input.pick(["description", "prompt", "run_in_background"]);
            action.launching(description, prompt, in_background.is_true())
        }
        "TaskStop" => {
            action.with_role(CallRole::Stop(input.get("task_id").word().into(), Verdict::Stopped))
        }
        "TaskOutput" | "AgentOutputTool" | "Workflow" => action.with_role(CallRole::Await),
        "BashOutput" | "TaskList" | "TaskGet" | "Sleep" | "Monitor" | "ScheduleWakeup" => {
            action.with_role(CallRole::Poll)
        }
        "AskUserQuestion" | "ExitPlanMode" => action.with_role(CallRole::Question),
        "SubagentHandback" => action.handing_back(&Body::Blocks(input.get("message"))),
        "StructuredOutput" => action.handing_back(&Body::Data(input)),
        _ => match name.strip_prefix("mcp__").and_then(|name| name.rsplit_once("__")) {
            Some((server, tool)) => action.on_server(server, tool),
            None => action,
        },
    }
}

fn incidental_arguments(tool: &str) -> &'static [&'static str] {
    match tool {
        "Bash" => &["description", "timeout"],
        "Task" | "Agent" => &["description"],
        _ => &[],
    }
}
