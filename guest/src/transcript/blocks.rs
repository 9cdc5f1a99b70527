//! What entered one agent's context window, in order, and where the window was measured.

use super::{At, CallRecord, Measurement};
use crate::event::{Body, Event, Origin, Status};
use crate::prelude::*;
use crate::words;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Category {
    System,
    Tools,
    User,
    /// Text between calls.
    Reasoning,
    Thinking,
    ToolCall,
    ToolResult,
    Answer,
}

impl Category {
    pub fn name(self) -> &'static str {
        match self {
            Self::System => "system",
            Self::Tools => "tools",
            Self::User => "user",
            Self::Reasoning => "reasoning",
            Self::Thinking => "thinking",
            Self::ToolCall => "tool_call",
            Self::ToolResult => "tool_result",
            Self::Answer => "answer",
        }
    }
}

#[derive(Clone)]
pub struct Block {
    pub category: Category,
    pub label: Cow<'static, str>,
    pub chars: u64,
    /// Images and documents, whose size the log does not show.
    pub media: u64,
    pub line: u64,
    pub status: Option<Status>,
    /// Set on a response's first block.
    pub measured: Option<Measurement>,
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
    unmeasured: Option<usize>,
    /// Texts that are the answer, unless a call follows.
    open_texts: Vec<usize>,
    label_bytes: usize,
}

impl Blocks {
    /// `call` is the call that the event begins or ends; `measured` is set by a response's first usage.
    pub(super) fn apply(
        &mut self,
        at: At,
        event: &Event,
        call: Option<&CallRecord>,
        measured: Option<Measurement>,
    ) {
        let block = |category, label: Cow<'static, str>, (chars, media)| Block {
            category,
            label,
            chars,
            media,
            line: at.place.line,
            status: None,
            measured: None,
        };
        match event {
            Event::Prompt(body) => {
                self.open_texts.clear();
                self.push(block(
                    Category::User,
                    words::gist(&body.start(400), 60).into(),
                    body.size(),
                ));
            }
            Event::Context(context) => {
                let block = |category| {
                    block(category, words::clip(&context.label, 160).into(), context.body.size())
                };
                match context.origin {
                    Origin::Client => self.push(block(Category::System)),
                    Origin::Command => self.push(block(Category::User)),
                    Origin::SystemPrompt => self.set_preamble(block(Category::System)),
                    Origin::Tools => self.set_preamble(block(Category::Tools)),
                }
            }
            Event::Text(text) => {
                self.open_texts.push(self.list.len());
                self.push_output(block(Category::Answer, "Answer".into(), (text.char_count(), 0)));
            }
            Event::Thinking(body) => {
                self.push_output(block(Category::Thinking, "Thinking".into(), body.size()))
            }
            Event::Call(event) => {
                let Some(call) = call else { return };
                for index in self.open_texts.drain(..) {
                    (self.list[index].category, self.list[index].label) =
                        (Category::Reasoning, "Text between calls".into());
                }
                let size = event.input.with(|input| Body::Data(input).size());
                self.push_output(block(Category::ToolCall, call.label().into(), size));
            }
            Event::Result(result) => {
                let label = call.map_or("Tool result".into(), |call| call.label().into());
                self.push(Block {
                    status: Some(result.status),
                    ..block(Category::ToolResult, label, result.body.size())
                });
            }
            Event::Usage(_)
                if measured.is_none()
                    && self.list.last().is_none_or(|last| last.line != at.place.line) => {}
            Event::Usage(_) => {
                if let Some(first) = self.unmeasured.take() {
                    self.list[first].measured = measured.filter(|measured| measured.window > 0);
                }
            }
            Event::Compaction => {
                self.unmeasured = None;
                self.compactions.push(self.list.len());
            }
            Event::End(_) => self.open_texts.clear(),
            _ => {}
        }
        // Text that the client wrote in the model's name gets no usage, and is no part of the next response.
        if matches!(event, Event::Prompt(_)) {
            self.unmeasured = None;
        }
    }

    fn push(&mut self, block: Block) {
        self.label_bytes += block.label.len();
        self.list.push(block);
    }

    fn push_output(&mut self, block: Block) {
        self.unmeasured.get_or_insert(self.list.len());
        self.push(block);
    }

    fn set_preamble(&mut self, block: Block) {
        let phase = self.compactions.len();
        let mut of_phase = self.preambles.iter().rev().take_while(|(other, _)| *other == phase);
        if !of_phase.any(|(_, other)| other.category == block.category) {
            self.preambles.push((phase, block));
        }
    }

    pub fn weight(&self) -> usize {
        size_of::<Block>() * (self.list.capacity() + self.preambles.len()) + self.label_bytes
    }
}
