//! The parts of a record that a person would read.

use crate::api::TextKind;
use crate::event::{Call, Event};
use crate::excerpt::Quoter;
use crate::json::{Json, Text};
use crate::prelude::*;
use crate::words;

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

/// The argument `kinds`, which may name any of `usual` and `on_request`.
pub fn kinds_argument(
    names: &Option<Vec<String>>,
    usual: &[TextKind],
    on_request: &[TextKind],
) -> Result<Vec<TextKind>> {
    let allowed = [usual, on_request].concat();
    let read = |name: &String| {
        TextKind::named(name).filter(|kind| allowed.contains(kind)).ok_or_else(|| {
            let allowed: Vec<&str> = allowed.iter().map(|kind| kind.name()).collect();
            let name = words::shortened(name, 40);
            Error::InvalidArgument(format!(
                "`kinds` holds {name}. Use any of {}.",
                allowed.join(", ")
            ))
        })
    };
    match names.as_deref() {
        None | Some([]) => Ok(usual.into()),
        Some(names) => names.iter().map(read).collect(),
    }
}

/// The whole text of an event. A call gives its name and arguments, and `quoter` masks each of
/// those, since that takes their keys. All other text is left as it is.
pub fn text<'a>(event: &Event<'a>, arguments: Arguments, quoter: Quoter) -> Cow<'a, str> {
    match event {
        Event::Prompt(body) | Event::QueuedPrompt(body) => body.text(),
        Event::Thinking(body) | Event::Report(body) => body.text(),
        Event::Step(step) => step.output.text(),
        Event::Injection(injection) => injection.body.text(),
        Event::Result(result) => result.body.text(),
        Event::Text(text) => text.decode(),
        Event::Call(call) => call_text(call, arguments, quoter).into(),
        _ => "".into(),
    }
}

/// The arguments of a call with their keys, and without the tool's name.
pub fn arguments(call: &Call, quoter: Quoter) -> String {
    let mut text = String::new();
    call.input.with(|input| describe(input, &mut String::new(), quoter, &mut text));
    text.trim_start_matches('\n').to_owned()
}

fn call_text(call: &Call, arguments: Arguments, quoter: Quoter) -> String {
    let mut text = call.name.decode().into_owned();
    call.input.with(|input| match arguments {
        Arguments::WithKeys => describe(input, &mut String::new(), quoter, &mut text),
        Arguments::ValuesOnly => add_values(input, quoter, &mut text),
    });
    text
}

/// Adds a line to `text` for each value within a call's `input`, without its key.
pub fn add_values(input: Json, quoter: Quoter, text: &mut String) {
    input.leaves(Text::default(), &mut |key, leaf| {
        text.extend(["\n", &quoter.masked_member(&key.start(MAX_KEY_CHARS), &leaf_text(leaf))]);
    });
}

/// Adds a line to `text` for each value within `value`, whose own keys are `path`.
fn describe(value: Json, path: &mut String, quoter: Quoter, text: &mut String) {
    let own_length = path.len();
    let is_top = own_length == 0;
    let members = value.members().map(|(key, child)| (key.start(MAX_KEY_CHARS), child));
    let items = value.items().enumerate().map(|(index, item)| (index.to_string().into(), item));
    let mut has_children = false;
    for (name, child) in members.chain(items) {
        has_children = true;
        path.push_str(if is_top { "" } else { "." });
        // A line end in a name would make its rest pass for another argument.
        path.extend(name.chars().map(|it| if it.is_control() { ' ' } else { it }));
        describe(child, path, quoter, text);
        path.truncate(own_length);
    }
    let is_no_arguments = !value.exists() || (is_top && value.is_object());
    if !has_children && !is_no_arguments && text.len() < MAX_BYTES {
        let leaf = leaf_text(value);
        text.extend([
            "\n",
            path,
            if is_top { "" } else { ": " },
            &quoter.masked_member(path, &leaf),
        ]);
    }
}

fn leaf_text(leaf: Json<'_>) -> Cow<'_, str> {
    match leaf.text() {
        Some(text) => text.decode(),
        None => String::from_utf8_lossy(leaf.raw()),
    }
}
