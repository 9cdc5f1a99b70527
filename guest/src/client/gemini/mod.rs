//! Gemini CLI: its chats, as lines or as one older document, and the stream that `-o stream-json`
//! prints.

mod document;
mod layout;
mod lines;
mod response;
mod revisions;
mod stream;
mod tools;

pub use self::stream::Stream;
use super::{
    Client, Emit, FilePath, Finder, History, LogRef, RecordType, Reshape, SessionPlace,
    Surroundings, Told, Tools,
};
use crate::event::Envelope;
use crate::json::Json;
use crate::notes::Gap;
use crate::prelude::*;

pub struct Gemini;

impl Client for Gemini {
    fn name(&self) -> &'static str {
        "gemini"
    }

    fn recognizes(&self, kind: &str, line: Json, _: bool) -> bool {
        lines::recognizes(kind, line)
    }

    fn reshaping(&self, start: &[u8]) -> Option<Reshape> {
        if document::begins(start) { Some(document::as_lines) } else { None }
    }

    fn history(&self, before: History, kind: &str, line: Json) -> History {
        revisions::of_line(before, kind, line)
    }

    fn envelope<'a>(&self, kind: &str, line: Json<'a>) -> Envelope<'a> {
        lines::envelope(kind, line)
    }

    fn events<'a>(&self, kind: &str, line: Json<'a>, emit: Emit<'_, 'a>) {
        lines::events(Told::default(), kind, line, emit);
    }

    fn new_events<'a>(&self, told: Told, kind: &str, line: Json<'a>, emit: Emit<'_, 'a>) {
        lines::events(told, kind, line, emit);
    }

    fn record_type(&self, kind: &str, line: Json) -> RecordType {
        lines::record_type(kind, line)
    }

    fn tools(&self) -> &'static dyn Tools {
        &tools::TOOLS
    }

    fn gaps(&self) -> &'static [Gap] {
        &[Gap::Approvals, Gap::HeadlessErrors]
    }

    fn resume_command(&self) -> &'static str {
        "gemini --resume"
    }

    fn log_at(&self, file: FilePath) -> Option<LogRef> {
        layout::log_at(file)
    }

    fn is_log_with_other_ending(&self, _: FilePath) -> bool {
        true
    }

    fn start_of_id<'a>(&self, file: FilePath<'a>) -> Option<&'a str> {
        layout::start_of_id(file)
    }

    fn surroundings(&self, file: FilePath, finder: &mut dyn Finder) -> Option<Surroundings> {
        layout::surroundings(file, finder)
    }

    fn members(&self, session: &SessionPlace, finder: &mut dyn Finder) -> Vec<LogRef> {
        layout::members(session, finder)
    }
}
