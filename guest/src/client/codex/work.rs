//! What Codex's calls, results and steps say of plans, edits and commands.

use super::{results, script};
use crate::action::patch;
use crate::api::CallStatus;
use crate::event::{CallResult, CommandEnd, FileEdit, Step, TextChange, TodoChange, TodoItem};
use crate::json::{Json, Text};
use crate::prelude::*;

const MARKS_OF_A_CUT: [&str; 3] = [" tokens truncated", " chars truncated", "[... omitted "];

pub fn todo_in_call(tool: &str, input: Json) -> Option<TodoChange> {
    match tool {
        "update_plan" if input.get("plan").is_array() => {
            let item = |item: Json| {
                let [step, status] = item.pick(["step", "status"]);
                TodoItem::new("", &step.decoded(), &status.word())
            };
            Some(TodoChange::Replace(input.get("plan").items().map(item).collect()))
        }
        "exec" => script::last_plan(&input.decoded()),
        _ => None,
    }
}

/// A patch may be the input, a string in a script, or a here-document of a command.
pub fn edits(tool: &str, input: Json) -> Vec<FileEdit> {
    if tool == "exec" {
        return script::strings(&input.decoded()).iter().flat_map(|it| patch::edits(it)).collect();
    }
    let mut edits = Vec::new();
    input.leaves(Text::default(), &mut |_, leaf| edits.extend(patch::edits(&leaf.decoded())));
    edits
}

pub fn edits_of_step(step: &Step) -> Vec<FileEdit> {
    let mut edits = Vec::new();
    for (file, change) in step.details.get("changes").members() {
        let [kind, content, diff, moved_to] =
            change.pick(["type", "content", "unified_diff", "move_path"]);
        for path in [file.decode().into_owned()].into_iter().chain(moved_to.string()) {
            if diff.text().is_some() {
                edits.push(FileEdit { path, change: TextChange::Diff(diff.decoded().into()) });
            } else if content.text().is_some() && kind.is_spelled("delete") {
                edits.push(FileEdit::replacing(&path, &content.decoded(), ""));
            } else if content.text().is_some() {
                edits.push(FileEdit::replacing(&path, "", &content.decoded()));
            }
        }
    }
    edits
}

pub fn command_end(result: &CallResult, text: &str) -> CommandEnd {
    let (header, output) = text.split_once("Output:\n").unwrap_or(("", text));
    if header.starts_with("Script ") {
        return of_script(result, output);
    }
    let has_exit_code =
        header.contains("Process exited with code ") || header.contains("Exit code: ");
    let output = if has_exit_code || header.starts_with("Chunk ID:") { output } else { text };
    let is_wrapped = results::from_wrapper(result.details).is_some();
    let has_timed_out = output.starts_with("command timed out");
    let has_succeeded = match result.status {
        CallStatus::Ok | CallStatus::Error if (has_exit_code || is_wrapped) && !has_timed_out => {
            Some(result.status == CallStatus::Ok)
        }
        _ => None,
    };
    CommandEnd {
        has_succeeded,
        output: output.to_owned(),
        is_whole: is_whole(output),
        lacks_start: false,
    }
}

pub fn end_of_step(step: &Step) -> CommandEnd {
    let output = step.output.text().into_owned();
    let has_succeeded = step.exit_code.filter(|_| !step.was_killed).map(|code| code == 0);
    CommandEnd { has_succeeded, is_whole: is_whole(&output), output, lacks_start: false }
}

fn is_whole(output: &str) -> bool {
    !MARKS_OF_A_CUT.iter().any(|mark| output.contains(mark))
}

/// A script prints what it likes. Only a command's result that it prints whole has a status.
fn of_script(result: &CallResult, printed: &str) -> CommandEnd {
    let texts: Vec<_> = result.details.items().map(|block| block.get("text").decoded()).collect();
    let values = texts.iter().filter_map(|text| Json::parse(text.as_bytes()).ok());
    let results: Vec<Json> = values.filter(|it| it.get("wall_time_seconds").exists()).collect();
    let [only] = results[..] else {
        return CommandEnd {
            has_succeeded: None,
            output: printed.to_owned(),
            is_whole: false,
            lacks_start: false,
        };
    };
    let [exit_code, output] = only.pick(["exit_code", "output"]);
    let output = output.decoded().into_owned();
    let has_succeeded = exit_code.number().filter(|code| *code >= 0.0).map(|code| code == 0.0);
    CommandEnd { has_succeeded, is_whole: is_whole(&output), output, lacks_start: false }
}
