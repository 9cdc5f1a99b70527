//! Sizing the blocks of one window, so that their running total meets what the log measured.
//!
//! Each response says how large the window was that it was sent, and how much it wrote itself. Between
//! two responses the blocks share the difference: estimates shrink to fit it, and what they leave is a block of its own.

use crate::prelude::*;
use crate::transcript::{Block, Blocks, Category, Ledger};
use crate::wit::inspect::ContextBlock;

/// Code and tool output are denser than prose.
const CHARS_PER_TOKEN_OF_PROSE: u64 = 4;
const CHARS_PER_TOKEN_OF_CODE: u64 = 3;

/// About a screenshot's worth. The log does not give an image's size in pixels.
const TOKENS_PER_IMAGE: u64 = 1500;

/// The blocks of a phase (from 0), with estimates and running totals.
pub fn sized_blocks(blocks: &Blocks, ledger: &Ledger, phase: usize) -> Vec<ContextBlock> {
    let start = phase.checked_sub(1).map_or(0, |before| blocks.compactions[before]);
    let end = blocks.compactions.get(phase).copied().unwrap_or(blocks.list.len());
    let preamble = [Category::System, Category::Tools].into_iter().filter_map(|category| {
        blocks
            .preambles
            .iter()
            .rev()
            .find(|(written_in, block)| *written_in <= phase && block.category == category)
    });
    let mut window = Window {
        rows: preamble.map(|(_, block)| row(block, None)).collect(),
        settled: 0,
        measured: None,
        output: 0,
    };
    let mut responses =
        blocks.list[..start].iter().filter(|block| block.measured.is_some()).count() as u32;
    for block in &blocks.list[start..end] {
        if let Some(measured) = block.measured {
            window.credit_output();
            window.settle(measured.window);
            window.output = ledger.responses[measured.response].tokens.output;
            responses += 1;
        }
        let turn = match block.category {
            Category::System | Category::Tools => None,
            Category::User => Some(responses),
            _ => Some(responses.saturating_sub(1)),
        };
        window.rows.push(row(block, turn));
    }
    window.credit_output();
    window.accumulate();
    window.rows
}

pub fn is_visible(category: &str) -> bool {
    [Category::User, Category::Answer].iter().any(|visible| visible.name() == category)
}

struct Window {
    rows: Vec<ContextBlock>,
    /// How many rows lie before the last measurement, and that measurement.
    settled: usize,
    measured: Option<u64>,
    /// What the last response wrote.
    output: u64,
}

impl Window {
    /// Where the last response wrote more than its blocks show, the rest is thinking that the log
    /// leaves out, or else the estimates were low.
    fn credit_output(&mut self) {
        let is = |row: &ContextBlock, categories: &[Category]| {
            categories.iter().any(|category| category.name() == row.category)
        };
        let written =
            [Category::Thinking, Category::Reasoning, Category::ToolCall, Category::Answer];
        let mut own: Vec<_> =
            self.rows[self.settled..].iter_mut().filter(|row| is(row, &written)).collect();
        let estimated = sum(own.iter().map(|row| &**row));
        match own.iter_mut().find(|row| is(row, &[Category::Thinking])) {
            _ if self.output <= estimated => {}
            Some(thinking) => thinking.token_estimate += self.output - estimated,
            None if estimated > 0 => scale(own, estimated, self.output),
            None => {}
        }
    }

    /// Makes the running total after the rows so far equal `tokens`.
    fn settle(&mut self, tokens: u64) {
        let before = self.measured.unwrap_or(0);
        let fresh = &mut self.rows[self.settled..];
        let estimated = sum(&*fresh);
        match tokens.checked_sub(before) {
            Some(growth) if growth < estimated => scale(fresh, estimated, growth),
            Some(growth) if growth > estimated => {
                let label = match self.measured {
                    None => "Not explained by the log: system prompt, tools and memory",
                    Some(_) => "Not explained by the log",
                };
                self.rows.push(remark(label.into(), growth - estimated));
            }
            Some(_) => {}
            None => self.rows.push(remark(
                format!(
                    "The window shrank by {} tokens: the client dropped content",
                    before - tokens
                ),
                0,
            )),
        }
        self.accumulate();
        if let Some(last) = self.rows.last_mut() {
            last.cumulative_tokens = tokens;
        }
        (self.settled, self.measured) = (self.rows.len(), Some(tokens));
    }

    fn accumulate(&mut self) {
        let mut total = self.measured.unwrap_or(0);
        for row in &mut self.rows[self.settled..] {
            total = total.saturating_add(row.token_estimate);
            row.cumulative_tokens = total;
        }
    }
}

fn sum<'a>(rows: impl IntoIterator<Item = &'a ContextBlock>) -> u64 {
    rows.into_iter().fold(0, |sum, row| row.token_estimate.saturating_add(sum))
}

/// Makes estimates that add up to `from` add up to exactly `to`.
fn scale<'a>(rows: impl IntoIterator<Item = &'a mut ContextBlock>, from: u64, to: u64) {
    let (mut seen, mut given) = (0, 0);
    for row in rows {
        seen = row.token_estimate.saturating_add(seen);
        row.token_estimate = (u128::from(seen) * u128::from(to) / u128::from(from)) as u64 - given;
        given += row.token_estimate;
    }
}

fn row(block: &Block, turn_n: Option<u32>) -> ContextBlock {
    let is_code =
        matches!(block.category, Category::Tools | Category::ToolCall | Category::ToolResult);
    let chars_per_token = if is_code { CHARS_PER_TOKEN_OF_CODE } else { CHARS_PER_TOKEN_OF_PROSE };
    ContextBlock {
        category: block.category.name().into(),
        char_count: block.chars,
        turn_n,
        status: block.status.map(|status| status.name().into()),
        visible: is_visible(block.category.name()),
        line: Some(block.line),
        ..remark(
            block.label.to_string(),
            block.chars.div_ceil(chars_per_token) + block.media * TOKENS_PER_IMAGE,
        )
    }
}

/// A `system` block that stands for no line.
fn remark(label: String, token_estimate: u64) -> ContextBlock {
    ContextBlock {
        category: Category::System.name().into(),
        label,
        char_count: 0,
        token_estimate,
        turn_n: None,
        status: None,
        cumulative_tokens: 0,
        cumulative_pct: 0.0,
        visible: false,
        line: None,
    }
}
