//! Where each readable block of a log is. Its text is read again when someone asks for it.

use alloc::collections::VecDeque;

use super::At;
use crate::api::TextKind;
use crate::event::Event;
use crate::log::Place;
use crate::prelude::*;

/// No queue is this long, so older prompts were never delivered.
const MAX_QUEUED: usize = 100;

#[derive(Default)]
pub struct Outline {
    /// In the order of the log.
    passages: Vec<Passage>,
    /// The prompts that were typed in mid-turn and are yet to be delivered, each with its passage.
    queue: VecDeque<(usize, String)>,
}

#[derive(Clone, Copy)]
pub struct Passage {
    pub place: Place,
    /// Which block of its line it is, from 0.
    pub part: u32,
    pub kind: TextKind,
    /// The call that it is, or that it is the result of, as an index into the log's calls.
    pub call: Option<u32>,
    /// It is a queued prompt, which a later line repeats.
    is_delivered: bool,
}

impl Outline {
    pub fn passages(&self) -> impl Iterator<Item = &Passage> {
        self.passages.iter().filter(|passage| !passage.is_delivered)
    }

    /// Whether the line queued a prompt that a later line delivers.
    pub fn is_delivered_later(&self, line: u64) -> bool {
        let first = self.passages.partition_point(|passage| passage.place.line < line);
        let mut of_line = self.passages[first..].iter().take_while(|it| it.place.line == line);
        of_line.all(|passage| passage.is_delivered)
    }

    /// `call` is the call that the event begins or ends.
    pub(super) fn apply(&mut self, at: At, event: &Event, call: Option<usize>) {
        let Some(kind) = event.kind_in_conversation() else { return };
        match event {
            // The line only repeats a call.
            Event::Call(_) if call.is_none() => return,
            Event::Text(text) if text.is_empty() => return,
            Event::Thinking(body) if body.start(1).is_empty() => return,
            Event::QueuedPrompt(body) => {
                self.queue.drain(..self.queue.len().saturating_sub(MAX_QUEUED));
                self.queue.push_back((self.passages.len(), on_own_lines(&body.text())));
            }
            Event::Prompt(body) if !self.queue.is_empty() => self.deliver(&body.text()),
            Event::Injection(typed) if kind == TextKind::Prompt => self.deliver(&typed.body.text()),
            _ => {}
        }
        let call = call.map(|call| call as u32);
        self.passages.push(Passage {
            place: at.place,
            part: at.part,
            kind,
            call,
            is_delivered: false,
        });
    }

    /// Several may be delivered as one prompt, each on lines of its own.
    fn deliver(&mut self, prompt: &str) {
        let prompt = on_own_lines(prompt);
        self.queue.retain(|(passage, text)| {
            self.passages[*passage].is_delivered = prompt.contains(text.as_str());
            !self.passages[*passage].is_delivered
        });
    }

    pub(super) fn weight(&self) -> usize {
        size_of::<Passage>() * self.passages.capacity()
            + self.queue.iter().map(|(_, text)| text.len()).sum::<usize>()
    }
}

fn on_own_lines(text: &str) -> String {
    text.trim().lines().flat_map(|line| ["\n", line.trim()]).chain(["\n"]).collect()
}
