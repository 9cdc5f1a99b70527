//! What is remembered of a log between polls.

use alloc::collections::VecDeque;

use super::MAX_COUNT;
use crate::event::Event;
use crate::key::Key;
use crate::log::{Content, Damage, Digest, Entry, Place};
use crate::prelude::*;

const MAX_SKIPPED_LINES: usize = 100_000;

pub struct Want {
    pub after_line: u64,
    pub skip_malformed: bool,
    /// Entries are looked for from this offset on. The lines before it are only validated.
    pub first_offset: u64,
    /// Other cores have validated the lines before this place, which is not past `first_offset`.
    pub end_of_valid_lines: Option<Place>,
    /// Whose entries to find, where a client keeps all agents in one log. `None` is the main one.
    pub subagent: Option<Key>,
}

/// Where a log's last entries and its damaged lines are.
pub struct TailIndex {
    /// The lines up to this one were only counted.
    after_line: u64,
    first_offset: u64,
    end_of_valid_lines: Option<Place>,
    subagent: Option<Key>,
    /// The last line that was only validated.
    pub last_unread_line: u64,
    pub texts: VecDeque<Place>,
    pub calls: VecDeque<Place>,
    pub damaged: Vec<(u64, Damage)>,
    pub unlisted_damage: u64,
}

impl Digest for TailIndex {
    type Want = Want;

    fn new(_: &str, want: &Want) -> Self {
        Self {
            after_line: want.after_line,
            first_offset: want.first_offset,
            end_of_valid_lines: want.end_of_valid_lines,
            subagent: want.subagent,
            last_unread_line: want.end_of_valid_lines.map_or(0, |place| place.line - 1),
            texts: VecDeque::new(),
            calls: VecDeque::new(),
            damaged: Vec::new(),
            unlisted_damage: 0,
        }
    }

    fn serves(&self, want: &Want) -> bool {
        let has_the_damage = want.after_line == self.after_line
            || (want.after_line > self.after_line && self.damaged.len() < MAX_SKIPPED_LINES);
        has_the_damage
            && self.subagent == want.subagent
            && (want.first_offset > 0 || self.last_unread_line <= want.after_line)
    }

    fn suffices(&self, want: &Want) -> bool {
        !want.skip_malformed && self.damaged.last().is_some_and(|(line, _)| *line > want.after_line)
    }

    fn first_line(&self) -> u64 {
        self.after_line.saturating_add(1)
    }

    fn end_of_valid_lines(&self) -> Option<Place> {
        self.end_of_valid_lines
    }

    fn first_offset(&self) -> u64 {
        self.first_offset
    }

    #[inline]
    fn absorb(&mut self, Entry { place, content }: Entry) {
        match content {
            Content::PassedOver => self.last_unread_line = place.line,
            Content::Record(record)
                if record.is_copied || record.subagent_apart() != self.subagent => {}
            Content::Record(record) => record.output(&mut |event| match event {
                Event::Text(_) => remember(&mut self.texts, place),
                Event::Call(_) => remember(&mut self.calls, place),
                _ => {}
            }),
            Content::Damaged(damage) if self.damaged.len() < MAX_SKIPPED_LINES => {
                self.damaged.push((place.line, damage));
            }
            Content::Damaged(_) => self.unlisted_damage += 1,
            Content::Foreign | Content::Blank => {}
        }
    }

    fn weight(&self) -> usize {
        let places = self.texts.capacity() + self.calls.capacity() + self.damaged.capacity();
        size_of::<Place>() * places
    }
}

fn remember(places: &mut VecDeque<Place>, place: Place) {
    if places.back() == Some(&place) {
        return;
    }
    if places.len() == MAX_COUNT {
        places.pop_front();
    }
    places.push_back(place);
}
