//! What entered one agent's context window, in order, and where the window was measured.

use super::ledger::Measurement;
use super::thread::COMMAND_CHARS;
use super::{At, CallRecord};
use crate::api::{CallStatus, Category};
use crate::event::{Body, Event, Injection, InjectionKind, Size};
use crate::excerpt::{self, Excerpt};
use crate::prelude::*;

const PROMPT_LABEL_CHARS: usize = 60;
const MAX_LABEL_CHARS: usize = 160;

#[derive(Clone)]
pub struct Block {
    pub category: Category,
    pub label: Excerpt,
    pub size: Size,
    pub line: u64,
    pub status: Option<CallStatus>,
    /// Set on a response's first block.
    pub measurement: Option<Measurement>,
}

impl Block {
    fn new(at: At, category: Category, label: Excerpt, size: Size) -> Self {
        Self { category, label, size, line: at.place.line, status: None, measurement: None }
    }
}

#[derive(Default)]
pub struct Blocks {
    pub list: Vec<Block>,
    /// The indexes at which a compaction starts a new window.
    pub compactions: Vec<usize>,
    /// The system prompt and the tool definitions, which lie at the start of a window wherever the
    /// log mentions them; each with the number of compactions before it.
    pub preambles: Vec<(usize, Block)>,
    /// The first of the model's blocks that no usage has been seen for.
    first_unmeasured: Option<usize>,
    /// Texts that are the answer, unless a call follows.
    open_texts: Vec<usize>,
    label_bytes: usize,
}

impl Blocks {
    /// `call` is the call that the event begins or ends. A response's first usage has `measurement`.
    pub(super) fn apply(
        &mut self,
        at: At,
        event: &Event,
        call: Option<&CallRecord>,
        measurement: Option<Measurement>,
    ) {
        match event {
            Event::Prompt(body) => {
                self.open_texts.clear();
                // Text that the client wrote in the model's name gets no usage, and is no part of
                // the next response.
                self.first_unmeasured = None;
                let label = excerpt::one_line(body, PROMPT_LABEL_CHARS);
                self.push(Block::new(at, Category::User, label, body.size()));
            }
            Event::Injection(injection) => self.inject(at, injection),
            Event::Text(text) => {
                self.open_texts.push(self.list.len());
                let size = Size { chars: text.char_count(), media: 0 };
                self.push_output(Block::new(at, Category::Answer, excerpt::whole("Answer"), size));
            }
            Event::Thinking(body) => {
                let label = excerpt::whole("Thinking");
                self.push_output(Block::new(at, Category::Thinking, label, body.size()));
            }
            Event::Call(event) => {
                let Some(call) = call else { return };
                for index in self.open_texts.drain(..) {
                    self.list[index].category = Category::Reasoning;
                    self.list[index].label = excerpt::whole("Text between calls");
                }
                let size = event.input.with(|input| Body::Data(input).size());
                self.push_output(Block::new(at, Category::ToolCall, call.label(), size));
            }
            Event::Result(result) => {
                let label = call.map_or_else(|| excerpt::whole("Tool result"), CallRecord::label);
                let block = Block::new(at, Category::ToolResult, label, result.body.size());
                self.push(Block { status: Some(result.status), ..block });
            }
            Event::Usage(_) => self.measure(at, measurement),
            Event::Compaction => {
                self.first_unmeasured = None;
                self.compactions.push(self.list.len());
            }
            Event::End { .. } => self.open_texts.clear(),
            _ => {}
        }
    }

    fn inject(&mut self, at: At, Injection { kind, label, body }: &Injection) {
        let label = match kind {
            InjectionKind::Command => excerpt::one_line(body, COMMAND_CHARS),
            _ => excerpt::head(&**label, MAX_LABEL_CHARS),
        };
        let block = |category| Block::new(at, category, label, body.size());
        match kind {
            InjectionKind::Aside => self.push(block(Category::System)),
            InjectionKind::Command => self.push(block(Category::User)),
            InjectionKind::SystemPrompt => self.set_preamble(block(Category::System)),
            InjectionKind::Tools => self.set_preamble(block(Category::Tools)),
        }
    }

    /// A usage that is only repeated covers the blocks of its own line, and no others.
    fn measure(&mut self, at: At, measurement: Option<Measurement>) {
        let line_has_blocks = self.list.last().is_some_and(|last| last.line == at.place.line);
        if (measurement.is_some() || line_has_blocks)
            && let Some(first) = self.first_unmeasured.take()
        {
            self.list[first].measurement = measurement.filter(|measured| measured.window > 0);
        }
    }

    fn push(&mut self, block: Block) {
        self.label_bytes += block.label.len();
        self.list.push(block);
    }

    fn push_output(&mut self, block: Block) {
        self.first_unmeasured.get_or_insert(self.list.len());
        self.push(block);
    }

    fn set_preamble(&mut self, block: Block) {
        let phase = self.compactions.len();
        let mut of_phase = self.preambles.iter().rev().take_while(|(other, _)| *other == phase);
        if !of_phase.any(|(_, other)| other.category == block.category) {
            self.preambles.push((phase, block));
        }
    }

    pub(super) fn weight(&self) -> usize {
        size_of::<Block>() * (self.list.capacity() + self.preambles.len()) + self.label_bytes
    }
}
