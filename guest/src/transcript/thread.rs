//! One agent's lines in a log.

use super::activity::Activity;
use super::work::Work;
use super::{At, Blocks};
use crate::event::{Envelope, Event, InjectionKind, ResponseId};
use crate::excerpt::Excerpt;
use crate::key::Key;
use crate::prelude::*;
use crate::time::Time;

const PROMPT_CHARS: usize = 1000;
const TITLE_CHARS: usize = 200;
pub(super) const COMMAND_CHARS: usize = 80;

#[derive(Default)]
pub struct Thread {
    /// The agent id that its lines give.
    pub id: Option<String>,
    pub launched_by: Option<Key>,
    pub first_line: u64,
    pub last_line: u64,
    pub first_time: Option<Time>,
    pub last_time: Option<Time>,
    pub prompt: Option<FirstPrompt>,
    /// The first command given to the client, which is all that some sessions have.
    pub command: Option<Excerpt>,
    /// The session's name, and whether a person gave it.
    pub title: Option<(Excerpt, bool)>,
    /// The model of the last response.
    pub model: String,
    pub window: WindowSigns,
    pub activity: Activity,
    pub work: Work,
    pub blocks: Blocks,
    /// The working folder of its last line.
    pub(super) cwd: String,
    last_usage: Option<ResponseId>,
}

/// What the log shows of the size of an agent's context window.
#[derive(Clone, Copy, Default)]
pub struct WindowSigns {
    /// The size that it was set up with, where that is not the model's default.
    pub chosen: Option<u64>,
    /// What it held after the last response. It is unknown from a compaction to the next response.
    pub fill: Option<u64>,
    /// The most that it was ever sent.
    pub peak: u64,
    /// The most that it held when the client compacted it for being full.
    pub full_at: Option<u64>,
}

pub struct FirstPrompt {
    pub start: Excerpt,
    /// The key of all of it.
    pub key: Key,
    /// The client gives this prompt to its own helpers.
    pub is_for_helper: bool,
    /// It is an image or a document, which the next prompt replaces.
    is_media: bool,
}

impl Thread {
    pub(super) fn new(id: Option<String>, launched_by: Option<Key>) -> Self {
        Self { id, launched_by, ..Self::default() }
    }

    pub(super) fn note(&mut self, envelope: &Envelope, at: At) {
        if self.first_line == 0 {
            self.first_line = at.place.line;
        }
        self.last_line = at.place.line;
        if let Some(time) = at.time {
            self.note_time(time);
        }
        if envelope.cwd.text().is_some() && !envelope.cwd.is_spelled(&self.cwd) {
            self.cwd = envelope.cwd.word().into_owned();
        }
    }

    pub(super) fn note_time(&mut self, time: Time) {
        self.first_time = Some(self.first_time.map_or(time, |first| first.min(time)));
        self.last_time = self.last_time.max(Some(time));
    }

    pub(super) fn apply(&mut self, at: At, event: &Event) {
        match event {
            Event::Prompt(_) if at.is_copied => {}
            Event::Prompt(body) if self.prompt.as_ref().is_none_or(|prompt| prompt.is_media) => {
                let text = body.text();
                self.prompt = Some(FirstPrompt {
                    start: at.quoter.head(&*text, PROMPT_CHARS),
                    key: Key::of(&*text),
                    is_for_helper: at.client.is_helper_prompt(&text),
                    is_media: body.is_media(),
                });
            }
            Event::Injection(injection)
                if injection.kind == InjectionKind::Command && self.command.is_none() =>
            {
                self.command = Some(at.quoter.one_line(&injection.body, COMMAND_CHARS));
            }
            Event::Model(model) => self.model = model.word().into_owned(),
            Event::WindowChosen(tokens) => self.window.chosen = *tokens,
            Event::Title { is_persons: false, .. } if matches!(self.title, Some((_, true))) => {}
            Event::Title { text, is_persons } if !text.is_empty() => {
                self.title = Some((at.quoter.one_line(text, TITLE_CHARS), *is_persons));
            }
            Event::Compaction(compaction) => {
                self.window.full_at = self.window.full_at.max(compaction.full_at);
                self.window.fill = None;
            }
            Event::Usage(usage) if usage.side_request.is_none() && usage.context > 0 => {
                // A running total is written again after a compaction, with the old window.
                if self.last_usage.replace(usage.id) != Some(usage.id) || !usage.is_stand_in {
                    self.window.fill = Some(usage.context.saturating_add(usage.tokens.output));
                }
                self.window.peak = self.window.peak.max(usage.context);
            }
            _ => {}
        }
    }

    pub(super) fn weight(&self) -> usize {
        size_of::<Self>() + 2 * PROMPT_CHARS + self.work.weight() + self.blocks.weight()
    }
}
