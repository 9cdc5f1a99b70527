//! A prompt that was typed during a turn is logged when it is queued, and most often once more.

use alloc::collections::VecDeque;

use crate::api::{SearchMatch, TextKind};
use crate::client::Record;
use crate::event::Event;
use crate::prelude::*;
use crate::query::readable::{self, Arguments};

const MAX_QUEUED: usize = 100;

/// The matches in prompts that were queued, each with its index among all matches and its text. One
/// stands only if no later line delivers that prompt.
#[derive(Default)]
pub struct QueuedMatches(VecDeque<(usize, String)>);

impl QueuedMatches {
    pub fn add(&mut self, index: usize, text: &str) {
        self.0.push_back((index, on_own_lines(text)));
    }

    pub fn any_among_first(&self, count: usize) -> bool {
        self.0.front().is_some_and(|(index, _)| *index < count)
    }

    pub fn drop_delivered(&mut self, record: &Record, matches: &mut Vec<SearchMatch>) {
        if self.0.is_empty() {
            return;
        }
        // No queue is this long, so the oldest were never delivered.
        self.0.drain(..self.0.len().saturating_sub(MAX_QUEUED));
        record.events(&mut |event| {
            let is_delivery = !matches!(event, Event::QueuedPrompt(_));
            if !is_delivery || readable::kind(&event) != Some(TextKind::Prompt) {
                return;
            }
            // Several may be delivered as one, each on lines of its own.
            let delivered = on_own_lines(&readable::text(&event, Arguments::ValuesOnly));
            let mut dropped = 0;
            self.0.retain_mut(|(index, text)| {
                *index -= dropped;
                let is_delivered = delivered.contains(text.as_str());
                if is_delivered {
                    matches.remove(*index);
                    dropped += 1;
                }
                !is_delivered
            });
        });
    }
}

fn on_own_lines(text: &str) -> String {
    text.trim().lines().flat_map(|line| ["\n", line.trim()]).chain(["\n"]).collect()
}
