//! The parts of a line that a person would read.

use crate::event::{Call, Event, Origin};
use crate::json::{Json, Text};
use crate::prelude::*;

/// The kinds of passage. `system` is text that the client added.
pub const KINDS: [&str; 6] = ["prompt", "text", "thinking", "tool_call", "tool_result", "system"];

pub fn kind(event: &Event) -> Option<&'static str> {
    Some(match event {
        Event::Prompt(_) => "prompt",
        Event::Context(context) if context.origin == Origin::Command => "prompt",
        Event::Text(_) => "text",
        Event::Thinking(_) => "thinking",
        Event::Call(_) => "tool_call",
        Event::Result(_) => "tool_result",
        Event::Context(_) => "system",
        _ => return None,
    })
}

/// The text of an event. A call gives its name and arguments, with their keys if `keyed`.
pub fn text<'a>(event: &Event<'a>, keyed: bool) -> Cow<'a, str> {
    match event {
        Event::Prompt(body) | Event::Thinking(body) => body.text(),
        Event::Context(context) => context.body.text(),
        Event::Result(result) => result.body.text(),
        Event::Text(text) => text.decode(),
        Event::Call(call) => call_text(call, keyed).into(),
        _ => "".into(),
    }
}

fn call_text(call: &Call, keyed: bool) -> String {
    let mut text = call.name.decode().into_owned();
    call.input.with(|input| {
        if keyed {
            describe(input, &mut String::new(), &mut text);
        } else {
            input.leaves(&mut |leaf| text.extend(["\n", &leaf_text(leaf)]));
        }
    });
    text
}

/// A line for each value: `edits.0.old_string: …`.
fn describe(value: Json, path: &mut String, text: &mut String) {
    /// Keys repeat in every line below them, which could square the size.
    const MAX_KEY_CHARS: usize = 100;
    const MAX_BYTES: usize = 256 << 20;
    let own = path.len();
    let mut children = 0;
    let members = value.members().map(|(key, child)| (key.start(MAX_KEY_CHARS), child));
    for (name, child) in members
        .chain(value.items().enumerate().map(|(index, item)| (index.to_string().into(), item)))
    {
        path.extend([if own > 0 { "." } else { "" }, &name]);
        describe(child, path, text);
        path.truncate(own);
        children += 1;
    }
    if children == 0 && value.exists() && (own > 0 || !value.is_object()) && text.len() < MAX_BYTES
    {
        text.extend(["\n", path, if own > 0 { ": " } else { "" }, &leaf_text(value)]);
    }
}

fn leaf_text(leaf: Json<'_>) -> Cow<'_, str> {
    leaf.text().map_or_else(|| String::from_utf8_lossy(leaf.raw()), Text::decode)
}
