//! Sizing the blocks of one window, so that their running total meets what the log measured.
//!
//! Each response says how large the window was that it was sent, and how much it wrote itself.
//! Between two responses the blocks share the difference: estimates shrink to fit it, and what they
//! leave is a block of its own.

use crate::api::{Category, ContextBlock};
use crate::excerpt;
use crate::prelude::*;
use crate::transcript::{Block, Blocks, Transcript};
use crate::words::unless_first;

/// Code and tool output are denser than prose.
const CHARS_PER_TOKEN_OF_PROSE: u64 = 4;
const CHARS_PER_TOKEN_OF_CODE: u64 = 3;

/// About a screenshot's worth. The log does not give an image's size in pixels.
const TOKENS_PER_IMAGE: u64 = 1500;

/// The blocks of a phase (from 0), with estimates and running totals.
pub fn sized_blocks(blocks: &Blocks, log: &Transcript, phase: usize) -> Vec<ContextBlock> {
    let start = phase.checked_sub(1).map_or(0, |before| blocks.compactions[before]);
    let end = blocks.compactions.get(phase).copied().unwrap_or(blocks.list.len());
    let mut window = Window::default();
    for category in [Category::System, Category::Tools] {
        let is_in_force = |(written_in, block): &&(usize, Block)| {
            *written_in <= phase && block.category == category
        };
        if let Some((_, preamble)) = blocks.preambles.iter().rev().find(is_in_force) {
            window.rows.push(Row::of(preamble, None));
        }
    }
    let earlier_blocks = blocks.list[..start].iter();
    let mut responses = earlier_blocks.filter(|block| block.measurement.is_some()).count() as u32;
    for block in &blocks.list[start..end] {
        if let Some(measurement) = block.measurement {
            window.credit_output();
            window.settle(measurement.window);
            window.last_output = log.ledger.responses[measurement.response].tokens.output;
            responses += 1;
        }
        let turn = match block.category {
            Category::System | Category::Tools => None,
            Category::User => Some(responses),
            _ => Some(responses.saturating_sub(1)),
        };
        let mut row = Row::of(block, turn);
        if let Some(call) = block.call {
            row.block.status = Some(log.calls.all[call].status().name().into());
        }
        window.rows.push(row);
    }
    window.credit_output();
    window.accumulate();
    window.rows.into_iter().map(|row| row.block).collect()
}

pub fn is_visible(category: Category) -> bool {
    matches!(category, Category::User | Category::Answer)
}

#[derive(Default)]
struct Window {
    rows: Vec<Row>,
    /// How many rows lie before the last measurement, and that measurement.
    settled_rows: usize,
    measured: Option<u64>,
    /// What the last response wrote.
    last_output: u64,
}

impl Window {
    /// Where the last response wrote more than its blocks show, the rest is thinking that the log
    /// leaves out, or else the estimates were low.
    fn credit_output(&mut self) {
        let fresh = self.rows[self.settled_rows..].iter_mut();
        let mut written: Vec<&mut Row> = fresh.filter(|row| row.is_model_output()).collect();
        let estimated = sum(written.iter().map(|row| &**row));
        if self.last_output <= estimated {
            return;
        }
        match written.iter_mut().find(|row| row.category == Category::Thinking) {
            Some(thinking) => thinking.block.token_estimate += self.last_output - estimated,
            None if estimated > 0 => scale(written, estimated, self.last_output),
            None => {}
        }
    }

    /// Makes the running total after the rows so far equal `tokens`.
    fn settle(&mut self, tokens: u64) {
        let before = self.measured.unwrap_or(0);
        let fresh = &mut self.rows[self.settled_rows..];
        let estimated = sum(&*fresh);
        match tokens.checked_sub(before) {
            Some(growth) if growth < estimated => scale(fresh, estimated, growth),
            Some(growth) if growth > estimated => {
                let label = match self.measured {
                    None => "Not explained by the log: system prompt, tools and memory",
                    Some(_) => "Not explained by the log",
                };
                self.rows.push(Row::remark(label, growth - estimated));
            }
            Some(_) => {}
            None => {
                let loss = before - tokens;
                let label =
                    format!("The window shrank by {loss} tokens: the client dropped content");
                self.rows.push(Row::remark(&label, 0));
            }
        }
        self.accumulate();
        if let Some(last) = self.rows.last_mut() {
            last.block.cumulative_tokens = tokens;
        }
        self.settled_rows = self.rows.len();
        self.measured = Some(tokens);
    }

    fn accumulate(&mut self) {
        let mut total = self.measured.unwrap_or(0);
        for row in &mut self.rows[self.settled_rows..] {
            total = total.saturating_add(row.block.token_estimate);
            row.block.cumulative_tokens = total;
        }
    }
}

fn sum<'a>(rows: impl IntoIterator<Item = &'a Row>) -> u64 {
    rows.into_iter().map(|row| row.block.token_estimate).fold(0, u64::saturating_add)
}

/// Makes estimates that add up to `from` add up to exactly `to`. Scaling the running sum, and not
/// each estimate, lets no rounding error add up.
fn scale<'a>(rows: impl IntoIterator<Item = &'a mut Row>, from: u64, to: u64) {
    let mut seen: u64 = 0;
    let mut given = 0;
    for Row { block, .. } in rows {
        seen = seen.saturating_add(block.token_estimate);
        let due = (u128::from(seen) * u128::from(to) / u128::from(from)) as u64;
        block.token_estimate = due - given;
        given = due;
    }
}

struct Row {
    category: Category,
    block: ContextBlock,
}

impl Row {
    fn of(block: &Block, turn_n: Option<u32>) -> Self {
        let chars_per_token = match block.category {
            Category::Tools | Category::ToolCall | Category::ToolResult => CHARS_PER_TOKEN_OF_CODE,
            _ => CHARS_PER_TOKEN_OF_PROSE,
        };
        let of_text = block.size.chars.div_ceil(chars_per_token);
        let sized = ContextBlock {
            category: block.category.name().into(),
            label: block.label.clone(),
            char_count: block.size.chars,
            token_estimate: of_text + block.size.media * TOKENS_PER_IMAGE,
            turn_n,
            session_turn_n: None,
            status: block.status.map(|status| status.name().into()),
            cumulative_tokens: 0,
            cumulative_pct: 0.0,
            visible: is_visible(block.category),
            line: Some(block.line),
            part: unless_first(block.part),
        };
        Self { category: block.category, block: sized }
    }

    /// A `system` block that stands for no line.
    fn remark(label: &str, token_estimate: u64) -> Self {
        let block = ContextBlock {
            category: Category::System.name().into(),
            label: excerpt::composed(label),
            char_count: 0,
            token_estimate,
            turn_n: None,
            session_turn_n: None,
            status: None,
            cumulative_tokens: 0,
            cumulative_pct: 0.0,
            visible: false,
            line: None,
            part: None,
        };
        Self { category: Category::System, block }
    }

    fn is_model_output(&self) -> bool {
        matches!(
            self.category,
            Category::Thinking | Category::Reasoning | Category::ToolCall | Category::Answer
        )
    }
}
