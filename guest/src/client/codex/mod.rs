//! Codex: its rollouts (bare items, items in an envelope, and the paginated form of that), and the
//! stream that `codex exec --json` prints.

mod history;
mod item;
mod layout;
mod lines;
mod live;
mod record_types;
mod results;
mod script;
mod steps;
mod stream;
mod stream_tools;
mod tools;
mod usage;
mod user;
mod work;

pub use self::stream::Stream;
use super::{Client, Emit, FilePath, Finder, History, LogRef, RecordType, SessionPlace, Tools};
use crate::action::Action;
use crate::event::{
    Call, CallResult, CommandEnd, Envelope, Expected, FileEdit, FinishedCall, Returned, Step,
    TodoChange,
};
use crate::excerpt::Quoter;
use crate::json::Json;
use crate::prelude::*;

pub struct Codex;

impl Client for Codex {
    fn name(&self) -> &'static str {
        "codex"
    }

    fn recognizes(&self, kind: &str, line: Json, _: bool) -> bool {
        lines::recognizes(kind, line)
    }

    fn history(&self, before: History, kind: &str, line: Json) -> History {
        history::of_line(before, kind, line)
    }

    fn envelope<'a>(&self, kind: &str, line: Json<'a>) -> Envelope<'a> {
        lines::envelope(kind, line)
    }

    fn events<'a>(&self, kind: &str, line: Json<'a>, emit: Emit<'_, 'a>) {
        lines::events(kind, line, emit);
    }

    fn output<'a>(&self, kind: &str, line: Json<'a>, emit: Emit<'_, 'a>) {
        if kind == "response_item" || record_types::is_item_kind(kind) {
            lines::events(kind, line, emit);
        }
    }

    fn record_type(&self, kind: &str, line: Json) -> RecordType {
        record_types::of(kind, line)
    }

    fn tools(&self) -> &'static dyn Tools {
        &Codex
    }

    fn resume_command(&self) -> &'static str {
        "codex resume"
    }

    fn finished_call<'a>(&self, payload: Json<'a>) -> Option<FinishedCall<'a>> {
        live::finished_call(payload)
    }

    fn log_at(&self, file: FilePath) -> Option<LogRef> {
        layout::log_at(file)
    }

    /// A task name is a path, such as `/root/review/tests`.
    fn short_name<'n>(&self, whole_name: &'n str) -> Option<&'n str> {
        whole_name.rsplit_once('/').map(|(_, last_part)| last_part)
    }

    fn logs_with_same_id(&self, log: &LogRef, finder: &mut dyn Finder) -> Vec<LogRef> {
        layout::of_same_thread(log, finder)
    }

    fn members(&self, session: &SessionPlace, finder: &mut dyn Finder) -> Vec<LogRef> {
        layout::members(session, finder)
    }
}

impl Tools for Codex {
    fn action(&self, call: &Call, quoter: Quoter) -> Action {
        let namespace = call.namespace.word();
        call.input.with(|input| tools::action(&namespace, &call.name.decode(), input, quoter))
    }

    fn action_of_step(&self, step: &Step, quoter: Quoter) -> Option<Action> {
        steps::action(step, quoter)
    }

    fn returned<'t>(&self, result: &CallResult, text: &'t str, expected: Expected) -> Returned<'t> {
        results::returned(result, text, expected)
    }

    fn command_end(&self, result: &CallResult) -> CommandEnd {
        work::command_end(result, &result.body.text())
    }

    fn end_of_step(&self, step: &Step) -> CommandEnd {
        work::end_of_step(step)
    }

    fn todo_in_call(&self, call: &Call) -> Option<TodoChange> {
        call.input.with(|input| work::todo_in_call(&call.name.decode(), input))
    }

    fn edits(&self, call: &Call) -> Vec<FileEdit> {
        call.input.with(|input| work::edits(&call.name.decode(), input))
    }

    fn edits_of_step(&self, step: &Step) -> Vec<FileEdit> {
        work::edits_of_step(step)
    }

    fn outputs(&self, result: &CallResult, text: &str) -> Vec<String> {
        live::outputs(result, text)
    }
}
