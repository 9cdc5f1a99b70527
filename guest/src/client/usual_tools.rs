//! Most clients have the same few tools under other names. Such a client needs only a table.

use super::Tools;
use crate::action::{Action, CallRole, patch};
use crate::api::{AgentStates, CallStatus, Query, QueryInfo};
use crate::event::{
    Body, Call, CallResult, CommandEnd, Expected, FileEdit, Job, Launched, Returned, TodoChange,
    TodoItem, Verdict,
};
use crate::excerpt::Quoter;
use crate::json::Json;
use crate::prelude::*;

/// The arguments of a command that say why or for how long, and not what.
const INCIDENTAL_TO_COMMANDS: [&str; 4] = ["description", "timeout", "initial_wait", "shellId"];

pub struct UsualTools {
    /// The names of the tools of each kind, with spaces between.
    pub kinds: &'static [(Kind, &'static str)],
    /// Takes off what the client wraps around the text of a result.
    pub printed: for<'t> fn(&CallResult, &'t str) -> Printed<'t>,
    /// Reads the result of a launch.
    pub launched: fn(&CallResult, &str) -> Launched,
    /// The words by which the client says that it has left some of an output out.
    pub marks_of_a_cut: &'static [&'static str],
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Shell,
    PowerShell,
    /// It looks at a command that runs on.
    LookAtCommand,
    StopCommand,
    /// It writes or edits the one file that it names.
    Edit,
    Patch,
    Launch,
    AwaitAgent,
    Poll,
    Question,
    PlanApproval,
    Todo,
    HandBack,
    /// It runs a script, in which the tools of MCP servers are functions.
    Script,
}

pub struct Printed<'t> {
    /// Without what differs on every run.
    pub output: &'t str,
    pub command: Command,
}

/// What has become of the command behind a result.
#[derive(Debug, PartialEq, Eq)]
pub enum Command {
    /// There is none, or the result does not say.
    Unknown,
    Exited(i64),
    /// It runs on under this id, and the client wakes the agent at its end.
    RunsOn(String),
}

impl Command {
    pub fn has_failed(&self) -> bool {
        matches!(self, Self::Exited(code) if *code != 0)
    }

    /// By a value that is an exit code, if it is a number.
    pub fn with_code(code: Json) -> Self {
        code.number().map_or(Self::Unknown, |code| Self::Exited(code as i64))
    }
}

impl UsualTools {
    fn kind_of(&self, call: &Call) -> Option<Kind> {
        let name = call.name.decode();
        let row = self.kinds.iter().find(|(_, names)| names.split(' ').any(|it| it == name));
        row.map(|(kind, _)| *kind)
    }
}

impl Tools for UsualTools {
    fn action(&self, call: &Call, quoter: Quoter) -> Action {
        call.input.with(|input| action(self.kind_of(call), &call.name.decode(), input, quoter))
    }

    fn returned<'t>(&self, result: &CallResult, text: &'t str, expected: Expected) -> Returned<'t> {
        let Printed { output, command } = (self.printed)(result, text);
        let mut returned = Returned::new(output, result.status);
        result.body.tell_images_apart(&mut returned.text);
        if let Command::Exited(code) = command
            && code != 0
        {
            returned.text = format!("Exit code {code}\n{output}").into();
        }
        match (expected, command) {
            (Expected::Launch | Expected::Anything, _) => {
                returned.launched = Some((self.launched)(result, text));
            }
            // The look went well, and the failure is that of the call which started the command.
            (Expected::NewsOfJob, Command::Exited(code)) => {
                returned.status = CallStatus::Ok;
                returned.failed_command = Some(returned.text.to_string()).filter(|_| code != 0);
            }
            (Expected::NewsOfJob, _) => returned.polled_job_runs = true,
            (Expected::Ordinary, Command::RunsOn(id)) => {
                returned.running.push(Job { id, is_in_background: true, group: None });
            }
            (Expected::Ordinary, _) => {}
        }
        returned
    }

    fn command_end(&self, result: &CallResult) -> CommandEnd {
        let text = result.body.text();
        let Printed { output, command } = (self.printed)(result, &text);
        let has_succeeded = match command {
            Command::Exited(code) => CommandEnd::has_succeeded_with(code),
            Command::Unknown | Command::RunsOn(_) => None,
        };
        let is_whole = !self.marks_of_a_cut.iter().any(|mark| text.contains(mark));
        CommandEnd { has_succeeded, output: output.to_owned(), is_whole, lacks_start: false }
    }

    fn todo_in_call(&self, call: &Call) -> Option<TodoChange> {
        if self.kind_of(call) != Some(Kind::Todo) {
            return None;
        }
        call.input.with(|input| {
            let todos = Some(input.get("todos")).filter(|todos| todos.is_array())?;
            Some(TodoChange::Replace(todos.items().filter_map(todo_item).collect()))
        })
    }

    fn edits(&self, call: &Call) -> Vec<FileEdit> {
        call.input.with(|input| match self.kind_of(call) {
            Some(Kind::Patch) => patch::edits(&patch_in(input)),
            Some(Kind::Edit) => edits_of_one_file(input),
            _ => Vec::new(),
        })
    }
}

fn action(kind: Option<Kind>, name: &str, input: Json, quoter: Quoter) -> Action {
    let incidental: &[&str] = match kind {
        Some(Kind::Shell | Kind::PowerShell) => &INCIDENTAL_TO_COMMANDS,
        Some(Kind::Launch) => &["description"],
        _ => &[],
    };
    let action = Action::of(name, input, incidental, quoter);
    let Some(kind) = kind else { return on_its_server(action, name) };
    let command = || input.get("command").decoded();
    let folder = || input.first_text(["dir_path", "directory", "workdir", "cwd"]).word();
    let job = || input.first_text(["shellId", "sessionId"]).string();
    match kind {
        Kind::Shell => action.running(&command(), &folder()),
        Kind::PowerShell => action.running_in_powershell(&command(), &folder()),
        Kind::LookAtCommand => action.polling(job()),
        Kind::StopCommand => {
            action.with_role(CallRole::Stop(job().unwrap_or_default().into(), Verdict::Stopped))
        }
        // One editor has a command that only reads.
        Kind::Edit if command() == "view" => action,
        Kind::Edit => action.editing(file_in(input).into_iter().collect()),
        Kind::Patch => action.editing(patch::files(&patch_in(input), "")),
        Kind::Launch => {
            let [description, prompt, mode] = input.pick(["description", "prompt", "mode"]);
            let flags = input.pick(["background", "run_in_background"]);
            let in_background =
                mode.is_spelled("background") || flags.iter().any(|it| it.is_true());
            action.launching(description, prompt, in_background)
        }
        Kind::AwaitAgent => action.with_role(CallRole::Await),
        Kind::Poll => action.with_role(CallRole::Poll),
        Kind::Question => action.with_role(CallRole::Question),
        Kind::PlanApproval => action.with_role(CallRole::Approval),
        Kind::Todo => action,
        Kind::HandBack => action.handing_back(&report_in(input)),
        Kind::Script => in_script(action, &input.get("code").decoded()),
    }
}

/// Each client joins the name of a server and that of its tool in another way.
fn on_its_server(action: Action, name: &str) -> Action {
    let tool = QueryInfo::all().map(|query| query.name).find(|tool| name.ends_with(tool));
    action.on_server(name, tool.unwrap_or(name))
}

/// A supervisor that asks subwatch from a script again and again is in no loop.
fn in_script(action: Action, source: &str) -> Action {
    match source.contains("tools.subwatch.") {
        true if source.contains(AgentStates::NAME) => action.with_role(CallRole::Await),
        true => action.with_role(CallRole::Poll),
        false => action,
    }
}

fn file_in(input: Json) -> Option<String> {
    input.first_text(["file_path", "filePath", "notebook_path", "path"]).string()
}

fn patch_in(input: Json<'_>) -> Cow<'_, str> {
    let text = if input.is_object() { input.first_text(["patchText", "input"]) } else { input };
    text.decoded()
}

/// The words of a report, where it is nothing but one text.
fn report_in(input: Json<'_>) -> Body<'_> {
    let mut members = input.members();
    match (members.next(), members.next()) {
        (Some((_, only)), None) => report_in(only),
        _ if input.text().is_some() => Body::Blocks(input),
        _ => Body::Data(input),
    }
}

/// `None` for one that was given up.
fn todo_item(todo: Json) -> Option<TodoItem> {
    let status = todo.get("status").word();
    let text = todo.first_text(["content", "description"]).decoded();
    if status == "cancelled" { None } else { Some(TodoItem::new("", &text, &status)) }
}

fn edits_of_one_file(input: Json) -> Vec<FileEdit> {
    let Some(path) = file_in(input) else { return Vec::new() };
    let edit = |fields: Json| {
        let old = fields.first_text(["old_string", "oldString", "old_str", "oldText"]);
        let new = fields.first_text([
            "new_string",
            "newString",
            "new_str",
            "newText",
            "content",
            "file_text",
            "new_source",
        ]);
        FileEdit::replacing(&path, &old.decoded(), &new.decoded())
    };
    let several = input.get("edits");
    if several.is_array() { several.items().map(edit).collect() } else { vec![edit(input)] }
}
