//! Writing a value out again as clean, compact JSON.

use core::fmt::Write;

use super::{Json, Text};
use crate::prelude::*;
use crate::words;

/// The output passed its size limit.
#[derive(Debug)]
pub struct Overflow;

type Rewrite = for<'t> fn(&str, &'t str) -> Cow<'t, str>;

/// No name that says anything of its value is longer.
const MAX_KEY_CHARS: usize = 100;

/// Keeps key order and every digit, mends strings, and cuts them if asked.
pub struct Writer {
    pub out: String,
    /// Whether a string was cut.
    pub truncated: bool,
    /// What to write for a string, given its key. It sees the string before that is cut.
    pub rewrite: Option<Rewrite>,
    max_chars: usize,
    max_bytes: usize,
}

impl Writer {
    pub fn new(max_chars: usize, max_bytes: usize) -> Self {
        Self { out: String::new(), truncated: false, rewrite: None, max_chars, max_bytes }
    }

    /// `key` is the one that the value stands under, if any.
    pub fn value(&mut self, key: &str, value: Json) -> Result<(), Overflow> {
        if let Some(text) = value.text() {
            self.string(key, text, self.max_chars)
        } else if value.is_object() {
            self.list(['{', '}'], value.members(), |writer, (key, value)| {
                writer.string("", key, usize::MAX)?;
                writer.out.push(':');
                writer.value(&key.start(MAX_KEY_CHARS), value)
            })
        } else if value.is_array() {
            self.list(['[', ']'], value.items(), |writer, item| writer.value(key, item))
        } else {
            let literal = if value.exists() { str::from_utf8(value.raw()).ok() } else { None };
            self.out.push_str(literal.unwrap_or("null"));
            self.check()
        }
    }

    fn list<T>(
        &mut self,
        [open, close]: [char; 2],
        items: impl Iterator<Item = T>,
        write: impl Fn(&mut Self, T) -> Result<(), Overflow>,
    ) -> Result<(), Overflow> {
        self.out.push(open);
        for (index, item) in items.enumerate() {
            if index > 0 {
                self.out.push(',');
            }
            write(self, item)?;
        }
        self.out.push(close);
        self.check()
    }

    fn string(&mut self, key: &str, text: Text, mut room: usize) -> Result<(), Overflow> {
        self.out.push('"');
        let rewrite = self.rewrite;
        let mut write = |piece: &str| {
            let part = if piece.len() <= room { piece } else { words::start(piece, room) };
            escape(words::start(part, self.max_bytes), &mut self.out);
            room -= part.chars().count();
            self.truncated |= part.len() < piece.len();
            part.len() == piece.len() && self.out.len() <= self.max_bytes
        };
        match rewrite {
            Some(rewrite) => _ = write(&rewrite(key, &text.decode())),
            None => text.pieces(&mut write),
        }
        self.out.push('"');
        self.check()
    }

    fn check(&self) -> Result<(), Overflow> {
        if self.out.len() <= self.max_bytes { Ok(()) } else { Err(Overflow) }
    }
}

/// Spells each character as serde_json does, so that a reply is the same text in every host.
fn escape(text: &str, out: &mut String) {
    for character in text.chars() {
        match character {
            '"' => out.push_str("\\\""),
            '\\' => out.push_str("\\\\"),
            '\n' => out.push_str("\\n"),
            '\r' => out.push_str("\\r"),
            '\t' => out.push_str("\\t"),
            '\u{8}' => out.push_str("\\b"),
            '\u{C}' => out.push_str("\\f"),
            ..' ' => _ = write!(out, "\\u{:04x}", u32::from(character)),
            _ => out.push(character),
        }
    }
}
