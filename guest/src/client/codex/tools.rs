//! What Codex's tools do.

use super::lines::first_text;
use super::script;
use crate::action::{Action, CallRole, patch, shell};
use crate::event::Verdict;
use crate::excerpt::Quoter;
use crate::json::Json;
use crate::path;
use crate::prelude::*;

const SHELLS: [&str; 5] =
    ["shell", "shell_command", "exec_command", "container.exec", "local_shell_call"];

/// The arguments of a command that say why or for how long, and not what.
pub const INCIDENTAL_TO_COMMANDS: [&str; 5] =
    ["timeout", "timeout_ms", "yield_time_ms", "max_output_tokens", "justification"];

/// What a hook calls every tool that runs a command.
const SHELL_IN_HOOKS: &str = "Bash";

pub fn action(namespace: &str, name: &str, input: Json, quoter: Quoter) -> Action {
    let is_shell = SHELLS.contains(&name) || name == SHELL_IN_HOOKS;
    let incidental =
        if is_shell || name == "write_stdin" { &INCIDENTAL_TO_COMMANDS[..] } else { &[] };
    let action = Action::of(name, input, incidental, quoter);
    if let Some(server) = namespace.strip_prefix("mcp__") {
        return action.on_server(server, name);
    }
    if let Some((server, tool)) = name.rsplit_once("__") {
        return action.on_server(server, tool);
    }
    match name {
        _ if is_shell => {
            let [cmd, command, workdir, working_directory] =
                input.pick(["cmd", "command", "workdir", "working_directory"]);
            let folder = first_text([workdir, working_directory]).word();
            let asks_permission = input.get("sandbox_permissions").is_spelled("require_escalated")
                || input.get("with_escalated_permissions").is_true();
            let action = Action { asks_permission, ..action };
            running(action, if cmd.exists() { cmd } else { command }, &folder)
        }
        "apply_patch" => {
            let text = if input.is_object() { input.get("input") } else { input };
            action.editing(patch::files(&text.decoded(), ""))
        }
        "exec" if input.text().is_some() => script::action(action, &input.decoded(), quoter),
        "spawn_agent" => {
            let [task, message, role] = input.pick(["task_name", "message", "agent_type"]);
            action.launching(first_text([task, message, role]), message, true)
        }
        "wait" if input.get("cell_id").exists() => {
            action.polling(id_text(input.get("cell_id")).as_deref().map(cell_job))
        }
        "wait" | "wait_agent" => action.with_role(CallRole::Await),
        "close_agent" | "interrupt_agent" => {
            let agent = first_text(input.pick(["id", "target"])).word();
            action.with_role(CallRole::Stop(agent.into(), Verdict::Dismissed))
        }
        "write_stdin" => {
            let [process, typed] = input.pick(["session_id", "chars"]);
            let job = process_id(process);
            if typed.word().trim().is_empty() {
                action.polling(job)
            } else {
                Action { job, ..action }
            }
        }
        "list_agents" | "sleep" => action.with_role(CallRole::Poll),
        "request_user_input" => action.with_role(CallRole::Question),
        _ => action,
    }
}

/// The id of the job that a process is. Cells and processes are both numbered.
pub fn process_id(number: Json) -> Option<String> {
    id_text(number).as_deref().map(process_job)
}

pub fn process_job(number: &str) -> String {
    format!("process {number}")
}

pub fn cell_job(number: &str) -> String {
    format!("cell {number}")
}

fn id_text(id: Json) -> Option<String> {
    if id.number().is_some() { Some(id.count().to_string()) } else { id.string() }
}

/// A command is a string, or the arguments of a program, which is most often `bash -lc`.
pub fn running(action: Action, command: Json, folder: &str) -> Action {
    let arguments: Vec<_> = command.items().map(Json::decoded).collect();
    let line = match arguments.as_slice() {
        [] if path::is_windows(folder) => {
            return action.running_in_powershell(&command.decoded(), folder);
        }
        [] => command.decoded().into_owned(),
        [_, .., flag, script] if flag == "-Command" => {
            return action.running_in_powershell(script, folder);
        }
        [shell, flag, script]
            if shell.ends_with("sh") && flag.starts_with('-') && flag.ends_with('c') =>
        {
            script.to_string()
        }
        [program, patch] if program == "apply_patch" => {
            return action.editing(patch::files(patch, folder));
        }
        words => words.iter().map(|word| shell::quoted(word)).collect::<Vec<_>>().join(" "),
    };
    action.running(&line, folder)
}
