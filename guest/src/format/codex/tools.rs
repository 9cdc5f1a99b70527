//! What Codex's built-in tools do.

use crate::event::{Action, Brief, Role};
use crate::format::patch;
use crate::json::Json;
use crate::prelude::*;

pub fn action(name: &str, input: Json) -> Action {
    let action = Action::of(name, input);
    match name {
        "shell" | "shell_command" | "exec_command" | "container.exec" | "local_shell_call" => {
            let [cmd, command, workdir, working_directory] =
                input.pick(["cmd", "command", "workdir", "working_directory"]);
            let folder = workdir.string().or(working_directory.string()).unwrap_or_default();
            action.running(&command_line(if cmd.exists() { cmd } else { command }), &folder)
        }
        "apply_patch" => {
            let text = if input.is_object() { input.get("input") } else { input };
            action.editing(patch::files(&text.decoded(), ""))
        }
        "exec" => script(action, &input.decoded()),
        "spawn_agent" => {
            let [name, role, message] = input.pick(["task_name", "agent_type", "message"]);
            let description = name.string().or(message.string()).or(role.string());
            action.with_role(Role::Launch(
                Brief { description, prompt: message.key(), background: true }.into(),
            ))
        }
        "wait" | "wait_agent" => action.with_role(Role::Await),
        "close_agent" | "interrupt_agent" => {
            let agent =
                input.pick(["id", "target"]).into_iter().find_map(Json::string).unwrap_or_default();
            action.with_role(Role::Stop(agent.into()))
        }
        "write_stdin" if input.get("chars").word().is_empty() => action.with_role(Role::Poll),
        "list_agents" | "sleep" => action.with_role(Role::Poll),
        "request_user_input" => action.with_role(Role::Question),
        _ => action,
    }
}

/// A command is a string, or the arguments of a program, which is most often `bash -lc`.
fn command_line(command: Json) -> String {
    let arguments: Vec<_> = command.items().map(Json::decoded).collect();
    match arguments.as_slice() {
        [] => command.decoded().into_owned(),
        [_, flag, script]
            if flag.starts_with('-') && flag.ends_with('c') && arguments[0].ends_with("sh") =>
        {
            script.to_string()
        }
        [program, patch] if program == "apply_patch" => format!("apply_patch\n{patch}"),
        words => {
            let is_plain =
                |word: &str| word.chars().all(|c| c.is_alphanumeric() || "-_./=:,@%+".contains(c));
            let quoted = |word: &str| {
                if is_plain(word) {
                    word.to_owned()
                } else {
                    format!("'{}'", word.replace('\'', "'\\''"))
                }
            };
            words.iter().map(|word| quoted(word)).collect::<Vec<_>>().join(" ")
        }
    }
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
    Json::parse_start(source.as_bytes())?.text().map(|text| text.decode().into_owned())
}
