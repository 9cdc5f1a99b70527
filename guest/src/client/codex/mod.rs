//! Codex rollouts: bare items, items in an envelope, and the paginated form of that.

mod item;
mod layout;
mod lines;
mod record_types;
mod results;
mod tools;

use super::{Client, Emit, Finder, LogRef, RecordType, SessionPlace};
use crate::action::Action;
use crate::event::{Call, CallResult, Envelope, Launched};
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

    fn action(&self, call: &Call) -> Action {
        call.input.with(|input| tools::action(&call.namespace.word(), &call.name.decode(), input))
    }

    fn unwrap_result<'t>(&self, text: &'t str) -> Cow<'t, str> {
        results::without_preamble(text)
    }

    fn launched(&self, result: &CallResult) -> Launched {
        results::launched(result)
    }

    fn log_at(&self, path: &str) -> Option<LogRef> {
        layout::log_at(path)
    }

    fn members(&self, session: &SessionPlace, finder: &mut dyn Finder) -> Vec<LogRef> {
        layout::members(session, finder)
    }
}
