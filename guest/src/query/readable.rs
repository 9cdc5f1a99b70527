//! The parts of a record that a person would read.

use crate::api::TextKind;
use crate::event::{Call, Event, InjectionKind};
use crate::json::Json;
use crate::prelude::*;

/// Keys repeat in every line below them, which could square the size.
const MAX_KEY_CHARS: usize = 100;
const MAX_BYTES: usize = 256 << 20;

/// How the arguments of a call are written out.
#[derive(Clone, Copy)]
pub enum Arguments {
    /// A line for each value: `edits.0.old_string: …`.
    WithKeys,
    ValuesOnly,
}

/// `None` for an event that has no text.
pub fn kind(event: &Event) -> Option<TextKind> {
    match event {
        Event::Prompt(_) | Event::QueuedPrompt(_) => Some(TextKind::Prompt),
        Event::Injection(typed) if typed.kind == InjectionKind::Command => Some(TextKind::Prompt),
        Event::Injection(_) => Some(TextKind::System),
        Event::Text(_) => Some(TextKind::Text),
        Event::Thinking(_) => Some(TextKind::Thinking),
        Event::Call(_) => Some(TextKind::ToolCall),
        Event::Result(_) | Event::Report(_) | Event::Step(_) => Some(TextKind::ToolResult),
        _ => None,
    }
}

/// The whole text of an event. A call gives its name and arguments.
pub fn text<'a>(event: &Event<'a>, arguments: Arguments) -> Cow<'a, str> {
    match event {
        Event::Prompt(body) | Event::QueuedPrompt(body) => body.text(),
        Event::Thinking(body) | Event::Report(body) => body.text(),
        Event::Step(step) => step.output.text(),
        Event::Injection(injection) => injection.body.text(),
        Event::Result(result) => result.body.text(),
        Event::Text(text) => text.decode(),
        Event::Call(call) => call_text(call, arguments).into(),
        _ => "".into(),
    }
}

fn call_text(call: &Call, arguments: Arguments) -> String {
    let mut text = call.name.decode().into_owned();
    call.input.with(|input| match arguments {
        Arguments::WithKeys => describe(input, &mut String::new(), &mut text),
        Arguments::ValuesOnly => input.leaves(&mut |leaf| text.extend(["\n", &leaf_text(leaf)])),
    });
    text
}

/// Adds a line to `text` for each value within `value`, whose own keys are `path`.
fn describe(value: Json, path: &mut String, text: &mut String) {
    let own_length = path.len();
    let is_top = own_length == 0;
    let members = value.members().map(|(key, child)| (key.start(MAX_KEY_CHARS), child));
    let items = value.items().enumerate().map(|(index, item)| (index.to_string().into(), item));
    let mut has_children = false;
    for (name, child) in members.chain(items) {
        has_children = true;
        path.extend([if is_top { "" } else { "." }, &name]);
        describe(child, path, text);
        path.truncate(own_length);
    }
    let is_no_arguments = !value.exists() || (is_top && value.is_object());
    if !has_children && !is_no_arguments && text.len() < MAX_BYTES {
        text.extend(["\n", path, if is_top { "" } else { ": " }, &leaf_text(value)]);
    }
}

fn leaf_text(leaf: Json<'_>) -> Cow<'_, str> {
    match leaf.text() {
        Some(text) => text.decode(),
        None => String::from_utf8_lossy(leaf.raw()),
    }
}
