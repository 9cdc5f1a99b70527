//! Claude Code: its transcripts, and the stream that `claude -p` prints.

mod assistant;
mod attachment;
mod cost_record;
mod layout;
mod lines;
mod live;
mod record_types;
mod results;
mod sidecar;
mod stream;
mod tools;
mod user;
mod work;

pub use self::stream::{Stream, is_stream_line};
use super::{
    Client, ClientStatus, Emit, FilePath, Finder, LogRef, RecordType, SessionPlace, Sidecar,
    TaskLink, Tools,
};
use crate::action::Action;
use crate::api::Sighting;
use crate::event::{
    Body, Call, CallResult, CommandEnd, Envelope, Expected, FileEdit, FinishedCall, Returned,
    TodoChange,
};
use crate::excerpt::Quoter;
use crate::json::Json;
use crate::prelude::*;

pub struct Claude;

impl Client for Claude {
    fn name(&self) -> &'static str {
        "claude"
    }

    fn recognizes(&self, kind: &str, line: Json, has_its_name: bool) -> bool {
        lines::recognizes(kind, line, has_its_name)
    }

    fn envelope<'a>(&self, _: &str, line: Json<'a>) -> Envelope<'a> {
        lines::envelope(line)
    }

    fn events<'a>(&self, kind: &str, line: Json<'a>, emit: Emit<'_, 'a>) {
        lines::events(kind, line, emit);
    }

    fn output<'a>(&self, kind: &str, line: Json<'a>, emit: Emit<'_, 'a>) {
        if kind == "assistant" {
            assistant::blocks(line.get("message").get("content"), None, emit);
        }
    }

    fn record_type(&self, kind: &str, line: Json) -> RecordType {
        record_types::in_transcript(kind, line)
    }

    fn tools(&self) -> &'static dyn Tools {
        &Claude
    }

    fn resume_command(&self) -> &'static str {
        "claude --resume"
    }

    fn finished_call<'a>(&self, payload: Json<'a>) -> Option<FinishedCall<'a>> {
        live::finished_call(payload)
    }

    fn status(&self, sighting: &Sighting) -> Option<ClientStatus> {
        Some(live::status(sighting))
    }

    fn is_helper_prompt(&self, prompt: &str) -> bool {
        prompt == "Warmup"
    }

    fn log_at(&self, file: FilePath) -> Option<LogRef> {
        layout::log_at(file)
    }

    fn is_log_with_other_ending(&self, file: FilePath) -> bool {
        file.name == layout::CLIENT_REQUESTS
    }

    fn is_bookkeeping(&self, path: &str) -> bool {
        layout::is_workflow_journal(path)
    }

    fn main_log_name(&self, session: &str) -> Option<String> {
        Some(format!("{session}.jsonl"))
    }

    fn task_link(&self, path: &str) -> Option<TaskLink> {
        layout::task_link(path)
    }

    /// A teammate's whole name is `<name>@<team>`.
    fn short_name<'n>(&self, whole_name: &'n str) -> Option<&'n str> {
        whole_name.split_once('@').map(|(own_name, _)| own_name)
    }

    fn logs_with_same_id(&self, log: &LogRef, finder: &mut dyn Finder) -> Vec<LogRef> {
        layout::in_every_project(log, finder)
    }

    fn members(&self, session: &SessionPlace, finder: &mut dyn Finder) -> Vec<LogRef> {
        layout::members(session, finder)
    }

    fn sidecars(&self, logs: &[&LogRef], finder: &mut dyn Finder) -> Vec<Sidecar> {
        sidecar::of_all(logs, finder)
    }
}

impl Tools for Claude {
    fn action(&self, call: &Call, quoter: Quoter) -> Action {
        call.input.with(|input| tools::action(&call.name.decode(), input, quoter))
    }

    fn returned<'t>(&self, result: &CallResult, text: &'t str, expected: Expected) -> Returned<'t> {
        results::returned(result, text, expected)
    }

    fn command_end(&self, result: &CallResult) -> CommandEnd {
        work::command_end(result, &result.body.text())
    }

    fn todo_in_call(&self, call: &Call) -> Option<TodoChange> {
        call.input.with(|input| work::todo_in_call(&call.name.decode(), input))
    }

    fn todo_in_result(&self, tool: &str, result: &Body) -> Option<TodoChange> {
        work::todo_in_result(tool, result)
    }

    fn edits(&self, call: &Call) -> Vec<FileEdit> {
        call.input.with(work::edits)
    }
}
