//! What Claude Code's calls and results say of todo lists, edits and commands.

use super::results;
use crate::api::CallStatus;
use crate::event::{Body, CallResult, CommandEnd, FileEdit, TodoChange, TodoItem};
use crate::json::Json;
use crate::prelude::*;
use crate::words;

/// How an error begins that is not a command's own.
const NOT_AN_EXIT: [&str; 4] = ["<tool_use_error>", "PreToolUse", "Blocked", "Permission "];

const MARKS_OF_A_CUT: [&str; 4] =
    ["<persisted-output>", " lines truncated]", " characters truncated]", "[Truncated"];

pub fn todo_in_call(tool: &str, input: Json) -> Option<TodoChange> {
    let [todos, id, subject, status] = input.pick(["todos", "taskId", "subject", "status"]);
    match tool {
        "TodoWrite" if todos.is_array() => {
            let item = |todo: Json| {
                let [content, status] = todo.pick(["content", "status"]);
                TodoItem::new("", &content.decoded(), &status.word())
            };
            Some(TodoChange::Replace(todos.items().map(item).collect()))
        }
        "TodoWrite" => Some(TodoChange::Unknown),
        "TaskUpdate" => {
            let id = id.string().or(id.number().map(|_| id.count().to_string()))?;
            if status.is_spelled("deleted") {
                return Some(TodoChange::Remove { id });
            }
            let is_done = status.string().map(|status| status == "completed");
            Some(TodoChange::Update { id, text: subject.string(), is_done })
        }
        _ => None,
    }
}

/// A task gets its id in the result, and a list of tasks also shows what teammates have done.
pub fn todo_in_result(tool: &str, result: &Body) -> Option<TodoChange> {
    match tool {
        "TaskCreate" => {
            let text = result.text();
            let (id, subject) =
                text.strip_prefix("Task #")?.split_once(" created successfully: ")?;
            Some(TodoChange::Add(TodoItem::new(id, subject, "pending")))
        }
        "TaskList" => {
            let mut tasks: Vec<TodoItem> = result.text().lines().filter_map(listed_task).collect();
            tasks.sort_by_key(|task| task.id.parse::<u64>().ok());
            if tasks.is_empty() { None } else { Some(TodoChange::Replace(tasks)) }
        }
        _ => None,
    }
}

/// Such as `#3 [in_progress] Port the parser`.
fn listed_task(line: &str) -> Option<TodoItem> {
    let (id, rest) = line.strip_prefix('#')?.split_once(" [")?;
    let (status, subject) = rest.split_once("] ")?;
    Some(TodoItem::new(id, subject, status))
}

pub fn edits(input: Json) -> Vec<FileEdit> {
    let [file, notebook, several] = input.pick(["file_path", "notebook_path", "edits"]);
    let Some(path) = file.string().or(notebook.string()) else { return Vec::new() };
    let edit = |fields: Json| {
        let new = fields.pick(["new_string", "content", "new_source"]).map(Json::decoded).concat();
        FileEdit::replacing(&path, &fields.get("old_string").decoded(), &new)
    };
    if several.is_array() { several.items().map(edit).collect() } else { vec![edit(input)] }
}

pub fn command_end(result: &CallResult, text: &str) -> CommandEnd {
    let is_whole = !MARKS_OF_A_CUT.iter().any(|mark| text.contains(mark));
    if text.starts_with("<status>") || text.starts_with("<retrieval_status>") {
        // A look at a command in the background, which may give only what is new.
        let streams = ["stdout", "output", "stderr"].map(|name| words::tagged(text, name));
        let output = streams.into_iter().flatten().collect::<Vec<_>>().join("\n");
        let has_succeeded = words::tagged(text, "exit_code").and_then(exited_well);
        return CommandEnd { has_succeeded, output, is_whole, lacks_start: false };
    }
    let copy = results::structured_copy(result);
    let [is_interrupted, meaning] = copy.pick(["interrupted", "returnCodeInterpretation"]);
    if results::job(copy, text).is_some() {
        return CommandEnd { is_whole: true, ..CommandEnd::default() };
    }
    let first_line = text.lines().next().unwrap_or_default();
    let has_no_status = is_interrupted.is_true()
        || meaning.key().is_some()
        || words::start(text, 100).contains("Command timed out after");
    let has_succeeded = match (result.status, first_line.strip_prefix("Exit code ")) {
        _ if has_no_status => None,
        (CallStatus::Ok, _) => Some(true),
        (CallStatus::Error, Some(code)) => exited_well(code),
        (CallStatus::Error, None) if !NOT_AN_EXIT.iter().any(|it| text.starts_with(it)) => {
            Some(false)
        }
        _ => None,
    };
    CommandEnd { has_succeeded, output: text.to_owned(), is_whole, lacks_start: false }
}

fn exited_well(code: &str) -> Option<bool> {
    code.parse().map_or(Some(false), CommandEnd::has_succeeded_with)
}
