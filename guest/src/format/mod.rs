//! From a line to events. Another agent's log format is one more module, and one more entry in [`FORMATS`].

mod claude;
mod codex;
mod patch;
mod shell;
mod stream_json;
mod tools;

use crate::event::{Envelope, Event};
use crate::json::Json;
use crate::prelude::*;
use crate::time::Time;

/// In the order in which they may claim a line.
const FORMATS: [&dyn Format; 3] = [&codex::Codex, &stream_json::StreamJson, &claude::Claude];

type Emit<'e, 'a> = &'e mut dyn FnMut(Event<'a>);

/// Reads each line by itself. What spans lines is the transcript's business.
trait Format {
    fn name(&self) -> &'static str;

    /// Whether a line is in this format. `kind` is its top-level `type`.
    fn claims(&self, kind: &str, line: Json) -> bool;

    fn envelope<'a>(&self, kind: &str, line: Json<'a>) -> Envelope<'a>;

    fn events<'a>(&self, kind: &str, line: Json<'a>, emit: Emit<'_, 'a>);

    /// Whether lines of this kind can hold the model's texts and calls.
    fn may_hold_output(&self, kind: &str) -> bool;

    /// The [`Event::Text`]s and [`Event::Call`]s of such a line, without the cost of the others.
    fn output<'a>(&self, kind: &str, line: Json<'a>, emit: Emit<'_, 'a>);
}

/// A line in a known format.
pub struct Record<'a> {
    format: &'static dyn Format,
    kind: Cow<'a, str>,
    line: Json<'a>,
}

impl<'a> Record<'a> {
    pub fn of(line: Json<'a>) -> Option<Self> {
        let kind = line.get("type").word();
        let format = FORMATS.into_iter().find(|format| format.claims(&kind, line))?;
        Some(Self { format, kind, line })
    }

    pub fn format_name(&self) -> &'static str {
        self.format.name()
    }

    pub fn kind(&self) -> &str {
        &self.kind
    }

    pub fn envelope(&self) -> Envelope<'a> {
        self.format.envelope(&self.kind, self.line)
    }

    pub fn events(&self, emit: Emit<'_, 'a>) {
        self.format.events(&self.kind, self.line, emit);
    }
}

/// The model's texts and calls in a line, and perhaps other events of its response.
pub fn output<'a>(line: Json<'a>, emit: Emit<'_, 'a>) {
    let kind = line.get("type").word();
    if let Some(format) = FORMATS.into_iter().find(|format| format.may_hold_output(&kind)) {
        format.output(&kind, line, emit);
    }
}

/// The line's time, as it was written.
pub fn timestamp(line: Json) -> Option<String> {
    line.get("timestamp").string()
}

fn time(timestamp: Json) -> Option<Time> {
    Time::parse(timestamp.text()?.raw()).or_else(|| Time::parse(timestamp.word().as_bytes()))
}
