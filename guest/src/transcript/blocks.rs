//! What entered one agent's context window, in order, and where the window was measured.

use super::ledger::Measurement;
use super::thread::COMMAND_CHARS;
use super::{At, CallRecord, Calls};
use crate::api::{CallStatus, Category};
use crate::event::{Body, Envelope, Event, Injection, InjectionKind, Size};
use crate::excerpt::{self, Excerpt};
use crate::key::Key;
use crate::prelude::*;

const PROMPT_LABEL_CHARS: usize = 60;
const MAX_LABEL_CHARS: usize = 160;

#[derive(Clone)]
pub struct Block {
    pub category: Category,
    pub label: Excerpt,
    pub size: Size,
    pub line: u64,
    pub part: u32,
    /// For a result, the index of its call, whose status may still change.
    pub call: Option<usize>,
    /// For a result, what it says by itself.
    pub status: Option<CallStatus>,
    /// Set on a response's first block.
    pub measurement: Option<Measurement>,
}

impl Block {
    fn new(at: At, category: Category, label: Excerpt, size: Size) -> Self {
        Self {
            category,
            label,
            size,
            line: at.place.line,
            part: at.part,
            call: None,
            status: None,
            measurement: None,
        }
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
    /// A measurement that came before the blocks of its response.
    early_measurement: Option<Measurement>,
    /// Texts that are the answer, unless a call follows.
    open_texts: Vec<usize>,
    label_bytes: usize,
    lines_by_record: Map<Key, u64>,
    /// The line of the record that the present one follows.
    line_followed: Option<u64>,
    last_compaction_line: u64,
    /// Its length and its key.
    system_prompt: Option<(u64, Key)>,
}

impl Blocks {
    pub(super) fn note(&mut self, envelope: &Envelope, at: At) {
        let followed = envelope.follows.key();
        self.line_followed = followed.and_then(|record| self.lines_by_record.get(&record)).copied();
        if let Some(id) = envelope.id.or(envelope.message) {
            self.lines_by_record.entry(id).or_insert(at.place.line);
        }
    }

    /// `call` is the call that the event begins or ends. A response's first usage has
    /// `measurement`.
    pub(super) fn apply(
        &mut self,
        at: At,
        event: &Event,
        call_index: Option<usize>,
        calls: &Calls,
        measurement: Option<Measurement>,
    ) {
        let call = call_index.map(|index| &calls.all[index]);
        match event {
            Event::Prompt(body) => {
                self.rewind();
                self.open_texts.clear();
                // Text that the client wrote in the model's name gets no usage, and is no part of
                // the next response.
                self.first_unmeasured = None;
                let label = at.quoter.one_line(body, PROMPT_LABEL_CHARS);
                self.push(Block::new(at, Category::User, label, body.size()));
            }
            Event::Report(body) => {
                let label = excerpt::composed("Message from another agent");
                self.push(Block::new(at, Category::ToolResult, label, body.size()));
            }
            Event::Injection(injection) => self.inject(at, injection),
            Event::Text(text) => {
                self.open_texts.push(self.list.len());
                let size = Size { chars: text.char_count(), media: 0 };
                self.push_output(Block::new(
                    at,
                    Category::Answer,
                    excerpt::composed("Answer"),
                    size,
                ));
            }
            Event::Thinking(body) => {
                let label = excerpt::composed("Thinking");
                self.push_output(Block::new(at, Category::Thinking, label, body.size()));
            }
            Event::Call(event) => {
                let Some(call) = call else { return };
                for index in self.open_texts.drain(..) {
                    self.list[index].category = Category::Reasoning;
                    self.list[index].label = excerpt::composed("Text between calls");
                }
                let size = event.input.with(|input| Body::Data(input).size());
                self.push_output(Block::new(at, Category::ToolCall, call.label(), size));
            }
            Event::Result(result) => {
                let label =
                    call.map_or_else(|| excerpt::composed("Tool result"), CallRecord::label);
                let block = Block::new(at, Category::ToolResult, label, result.body.size());
                self.push(Block { call: call_index, status: Some(result.status), ..block });
            }
            Event::Usage(usage) if usage.precedes_blocks => {
                let measurement = measurement.filter(|measured| measured.window > 0);
                self.early_measurement = measurement.or(self.early_measurement);
            }
            Event::Usage(_) => self.measure(at, measurement),
            Event::RewindTo(message) => self.rewind_to(*message),
            Event::Rollback { prompts } => self.roll_back(*prompts),
            Event::Compaction(_) => {
                self.last_compaction_line = at.place.line;
                self.first_unmeasured = None;
                self.compactions.push(self.list.len());
            }
            Event::End { .. } => self.open_texts.clear(),
            _ => {}
        }
    }

    /// A rewind writes no mark: the next prompt just follows a record before the last prompt.
    /// The results of parallel calls and, in old logs, commands to the client also follow earlier
    /// records, and mean nothing by it.
    fn rewind(&mut self) {
        let Some(line) = self.line_followed.take() else { return };
        let kept = self.list.partition_point(|block| block.line <= line);
        let skips_prompt = self.list[kept..].iter().any(|block| block.category == Category::User);
        if skips_prompt && line >= self.last_compaction_line {
            self.drop_from(kept);
        }
    }

    fn rewind_to(&mut self, message: Key) {
        let Some(&line) = self.lines_by_record.get(&message) else { return };
        if line > self.last_compaction_line {
            self.drop_from(self.list.partition_point(|block| block.line < line));
        }
    }

    fn roll_back(&mut self, prompts: u64) {
        let start_of_phase = self.compactions.last().copied().unwrap_or(0);
        for _ in 0..prompts {
            let mut of_phase = self.list[start_of_phase..].iter();
            let Some(prompt) = of_phase.rfind(|block| block.category == Category::User) else {
                return;
            };
            // A prompt with an image is several blocks of one line.
            self.drop_from(self.list.partition_point(|block| block.line < prompt.line));
        }
    }

    fn drop_from(&mut self, first: usize) {
        self.list.truncate(first);
        self.first_unmeasured = None;
        self.open_texts.clear();
    }

    fn inject(&mut self, at: At, Injection { kind, label, body }: &Injection) {
        let label = match kind {
            InjectionKind::Command => at.quoter.one_line(body, COMMAND_CHARS),
            _ => at.quoter.head(&**label, MAX_LABEL_CHARS),
        };
        let block = |category| Block::new(at, category, label, body.size());
        match kind {
            InjectionKind::Aside if self.repeats_system_prompt(body) => {}
            InjectionKind::Aside => self.push(block(Category::System)),
            InjectionKind::Command => self.push(block(Category::User)),
            InjectionKind::SystemPrompt => {
                self.system_prompt = Some((body.size().chars, Key::of(&*body.text())));
                self.set_preamble(block(Category::System));
            }
            InjectionKind::Tools => self.set_preamble(block(Category::Tools)),
        }
    }

    /// A log may hold it again as a message, though it is sent once.
    fn repeats_system_prompt(&self, body: &Body) -> bool {
        let Some((chars, key)) = self.system_prompt else { return false };
        body.size().chars == chars && Key::of(&*body.text()) == key
    }

    /// A usage that is only repeated covers the blocks of its own line, and no others.
    fn measure(&mut self, at: At, measurement: Option<Measurement>) {
        let line_has_blocks = self.list.last().is_some_and(|last| last.line == at.place.line);
        if (measurement.is_some() || line_has_blocks)
            && let Some(first) = self.first_unmeasured.take()
        {
            let measurement = measurement.filter(|measured| measured.window > 0);
            self.list[first].measurement = measurement.or(self.list[first].measurement);
        }
    }

    fn push(&mut self, block: Block) {
        self.label_bytes += block.label.len();
        self.list.push(block);
    }

    fn push_output(&mut self, block: Block) {
        self.first_unmeasured.get_or_insert(self.list.len());
        let measurement = self.early_measurement.take();
        self.push(Block { measurement, ..block });
    }

    fn set_preamble(&mut self, block: Block) {
        let phase = self.compactions.len();
        let mut of_phase = self.preambles.iter().rev().take_while(|(other, _)| *other == phase);
        if !of_phase.any(|(_, other)| other.category == block.category) {
            self.preambles.push((phase, block));
        }
    }

    pub(super) fn weight(&self) -> usize {
        size_of::<Block>() * (self.list.capacity() + self.preambles.len())
            + 17 * self.lines_by_record.capacity()
            + self.label_bytes
    }
}
