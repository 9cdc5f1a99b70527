//! What Claude Code's built-in tools do.

use crate::event::{Action, Body, Brief, Role};
use crate::json::Json;
use crate::words;

pub fn action(name: &str, input: Json) -> Action {
    let action = Action::of(name, input);
    match name {
        "Bash" => action.running(&input.get("command").decoded(), ""),
        "Write" | "Edit" | "MultiEdit" | "NotebookEdit" => action.editing(
            input
                .pick(["file_path", "notebook_path"])
                .into_iter()
                .filter_map(Json::string)
                .collect(),
        ),
        "Task" | "Agent" => {
            let [description, prompt, background] =
                input.pick(["description", "prompt", "run_in_background"]);
            let brief = Brief {
                description: description.string(),
                prompt: prompt.key(),
                background: background.is_true(),
            };
            action.with_role(Role::Launch(brief.into()))
        }
        "TaskStop" => action.with_role(Role::Stop(input.get("task_id").word().into())),
        "TaskOutput" | "AgentOutputTool" | "Workflow" => action.with_role(Role::Await),
        "BashOutput" | "TaskList" | "TaskGet" | "Sleep" | "Monitor" | "ScheduleWakeup" => {
            action.with_role(Role::Poll)
        }
        "AskUserQuestion" | "ExitPlanMode" => action.with_role(Role::Question),
        "SubagentHandback" => action.with_role(hand_back(Body::Blocks(input.get("message")))),
        "StructuredOutput" => action.with_role(hand_back(Body::Data(input))),
        _ => action,
    }
}

fn hand_back(report: Body) -> Role {
    Role::HandBack(words::gist(&report.start(2000), 250).into())
}
