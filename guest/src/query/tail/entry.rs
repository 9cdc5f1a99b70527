//! Decoding one line for a tail query, within the size of a reply.

use alloc::collections::VecDeque;

use super::TailIndex;
use crate::api::{StatusEntry, ToolCall, ToolsEntry};
use crate::client::Record;
use crate::event::Event;
use crate::excerpt::Quoter;
use crate::json::Overflow;
use crate::log::Place;
use crate::prelude::*;
use crate::words::flag;

/// How an entry is quoted, and how much it may hold.
pub struct Room {
    pub quoter: Quoter,
    /// In each string.
    pub max_chars: usize,
    /// In the rest of the reply.
    pub bytes: usize,
}

impl Room {
    fn spend(&mut self, bytes: usize) -> Result<(), Overflow> {
        // With the quotes and the comma, so that a million empty texts are not free.
        self.bytes = self.bytes.checked_sub(bytes + 3).ok_or(Overflow)?;
        Ok(())
    }
}

pub trait TailEntry: Sized {
    fn places(index: &TailIndex) -> &VecDeque<Place>;

    /// `None` for a record that is no such entry.
    fn decode(line: u64, record: &Record, room: &mut Room) -> Result<Option<Self>, Overflow>;
}

impl TailEntry for StatusEntry {
    fn places(index: &TailIndex) -> &VecDeque<Place> {
        &index.texts
    }

    fn decode(line: u64, record: &Record, room: &mut Room) -> Result<Option<Self>, Overflow> {
        let mut texts = Vec::new();
        let mut is_cut = false;
        try_each_event(record, |event| {
            let Event::Text(text) = event else { return Ok(()) };
            // A text that is longer than the room overflows it, however long it is.
            let part = room.quoter.page(&text, 0, room.max_chars.min(room.bytes));
            room.spend(part.content.len())?;
            is_cut |= part.is_cut;
            texts.push(part.content);
            Ok(())
        })?;
        if texts.is_empty() {
            return Ok(None);
        }
        let timestamp = record.envelope().timestamp.string();
        Ok(Some(Self { line, timestamp, texts, truncated: flag(is_cut) }))
    }
}

impl TailEntry for ToolsEntry {
    fn places(index: &TailIndex) -> &VecDeque<Place> {
        &index.calls
    }

    fn decode(line: u64, record: &Record, room: &mut Room) -> Result<Option<Self>, Overflow> {
        let mut tools = Vec::new();
        let mut is_cut = false;
        try_each_event(record, |event| {
            let Event::Call(call) = event else { return Ok(()) };
            let name = call.name.start(room.bytes).into_owned();
            let input =
                call.input.with(|input| room.quoter.json(input, room.max_chars, room.bytes))?;
            room.spend(name.len() + input.content.0.get().len())?;
            is_cut |= input.is_cut;
            tools.push(ToolCall { name, input: input.content });
            Ok(())
        })?;
        if tools.is_empty() {
            return Ok(None);
        }
        let timestamp = record.envelope().timestamp.string();
        Ok(Some(Self { line, timestamp, tools, truncated: flag(is_cut) }))
    }
}

/// Stops at the first overflow.
fn try_each_event(
    record: &Record,
    mut visit: impl FnMut(Event) -> Result<(), Overflow>,
) -> Result<(), Overflow> {
    let mut outcome = Ok(());
    record.output(&mut |event| {
        if outcome.is_ok() {
            outcome = visit(event);
        }
    });
    outcome
}
