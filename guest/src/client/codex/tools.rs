//! What Codex's tools do.

use super::lines::first_text;
use crate::action::{Action, CallRole, patch};
use crate::event::Verdict;
use crate::json::Json;
use crate::prelude::*;

const SHELLS: [&str; 5] =
    ["shell", "shell_command", "exec_command", "container.exec", "local_shell_call"];

/// The arguments of a command that say why or for how long, and not what.
const INCIDENTAL_TO_COMMANDS: [&str; 5] =
    ["timeout", "timeout_ms", "yield_time_ms", "max_output_tokens", "justification"];

pub fn action(namespace: &str, name: &str, input: Json) -> Action {
    let is_shell = SHELLS.contains(&name);
    let incidental =
        if is_shell || name == "write_stdin" { &INCIDENTAL_TO_COMMANDS[..] } else { &[] };
    let action = Action::of(name, input, incidental);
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
            action.running(&command_line(if cmd.exists() { cmd } else { command }), &folder)
        }
        "apply_patch" => {
            let text = if input.is_object() { input.get("input") } else { input };
            action.editing(patch::files(&text.decoded(), ""))
        }
        "exec" => script(action, &input.decoded()),
        "spawn_agent" => {
            let [task, message, role] = input.pick(["task_name", "message", "agent_type"]);
            action.launching(first_text([task, message, role]), message, true)
        }
        "wait" | "wait_agent" => action.with_role(CallRole::Await),
        "close_agent" | "interrupt_agent" => {
            let agent = first_text(input.pick(["id", "target"])).word();
            action.with_role(CallRole::Stop(agent.into(), Verdict::Dismissed))
        }
        "write_stdin" if input.get("chars").word().is_empty() => action.with_role(CallRole::Poll),
        "list_agents" | "sleep" => action.with_role(CallRole::Poll),
        "request_user_input" => action.with_role(CallRole::Question),
        _ => action,
    }
}

/// A command is a string, or the arguments of a program, which is most often `bash -lc`.
fn command_line(command: Json) -> String {
    let arguments: Vec<_> = command.items().map(Json::decoded).collect();
    match arguments.as_slice() {
        [] => command.decoded().into_owned(),
        [shell, flag, script]
            if shell.ends_with("sh") && flag.starts_with('-') && flag.ends_with('c') =>
        {
            script.to_string()
        }
        [program, patch] if program == "apply_patch" => format!("apply_patch\n{patch}"),
        words => words.iter().map(|word| shell_quoted(word)).collect::<Vec<_>>().join(" "),
    }
}

fn shell_quoted(word: &str) -> String {
    if word.chars().all(|c| c.is_alphanumeric() || "-_./=:,@%+".contains(c)) {
        return word.to_owned();
    }
    format!("'{}'", word.replace('\'', "'\\''"))
}

/// `exec` runs JavaScript that calls the other tools. Its string literals show the usual two.
fn script(action: Action, source: &str) -> Action {
    if let Some(start) = source.find("\"*** Begin Patch") {
        return action.editing(patch::files(&literal(&source[start..]).unwrap_or_default(), ""));
    }
    let argument = |name: &str| {
        let (_, rest) = source.split_once("exec_command(")?.1.split_once(name)?;
        literal(rest.trim_start_matches('"').strip_prefix(':')?.trim_start())
    };
    match argument("cmd") {
        Some(command) => action.running(&command, &argument("workdir").unwrap_or_default()),
        None => action,
    }
}

/// The double-quoted string that `source` starts with.
fn literal(source: &str) -> Option<String> {
    Some(Json::parse_start(source.as_bytes())?.text()?.decode().into_owned())
}
