//! The items of `codex exec --json`, as calls. They tell what was done, and not which tool did it.

use crate::action::{Action, CallRole, shell};
use crate::client::Tools;
use crate::client::usual_tools::{Command, Printed, UsualTools};
use crate::event::{
    Call, CallResult, CommandEnd, Expected, FileEdit, Launched, Returned, TodoChange, TodoItem,
};
use crate::excerpt::Quoter;
use crate::json::Json;
use crate::prelude::*;

static RESULTS: UsualTools = UsualTools {
    kinds: &[],
    printed: |result, output| Printed {
        output,
        command: Command::with_code(result.details.get("exit_code")),
    },
    launched: |result, _| Launched {
        agent: result.details.get("receiver_thread_ids").items().next().and_then(Json::string),
        may_be_running: result.details.get("status").is_spelled("completed"),
        ..Launched::default()
    },
    marks_of_a_cut: &[" tokens truncated", " chars truncated"],
};

pub struct StreamTools;

impl Tools for StreamTools {
    fn action(&self, call: &Call, quoter: Quoter) -> Action {
        let name = call.name.decode();
        call.input.with(|input| {
            let action = Action::of(&name, input, &[], quoter);
            match &*name {
                _ if call.namespace.exists() => action.on_server(&call.namespace.word(), &name),
                "command_execution" => action.running(&shell::without_shell(&input.decoded()), ""),
                "file_change" => {
                    action.editing(input.items().filter_map(|it| it.get("path").string()).collect())
                }
                "spawn_agent" => action.launching(input.get("prompt"), input.get("prompt"), true),
                "wait" | "wait_agent" => action.with_role(CallRole::Await),
                _ => action,
            }
        })
    }

    fn returned<'t>(&self, result: &CallResult, text: &'t str, expected: Expected) -> Returned<'t> {
        RESULTS.returned(result, text, expected)
    }

    fn command_end(&self, result: &CallResult) -> CommandEnd {
        RESULTS.command_end(result)
    }

    fn todo_in_call(&self, call: &Call) -> Option<TodoChange> {
        if call.name.decode() != "todo_list" {
            return None;
        }
        let item = |item: Json| TodoItem {
            id: String::new(),
            text: item.get("text").decoded().into_owned(),
            is_done: item.get("completed").is_true(),
        };
        Some(TodoChange::Replace(call.input.with(|items| items.items().map(item).collect())))
    }

    /// The stream names the files, and leaves out the text.
    fn edits(&self, _: &Call) -> Vec<FileEdit> {
        Vec::new()
    }
}
