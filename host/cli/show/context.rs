//! `context`: the window as a bar, and what takes the most room in it.

use anstyle::{AnsiColor, Style};

use super::text::count;
use super::{BOLD, DIM, Screen, Show, Span, Table, dim, plain, span};
use crate::api::{Category, TimelineReply};

const MAX_BAR: usize = 72;

impl Show for TimelineReply {
    fn show(&self, screen: &mut Screen) {
        screen.chosen_session(self.session_id.as_deref(), self.chosen_by);
        screen.line(headline(self));
        screen.line(bar(self, screen.width.min(MAX_BAR)));
        screen.gap();
        screen.table(category_table(self), "Nothing has entered this window.");
        if !self.largest.is_empty() {
            screen.heading("Largest");
            screen.table(largest_table(self), "");
        }
        let mut notes = self.notes.clone();
        if self.phase > 1 {
            let before = self.phase - 1;
            notes.push(format!("What filled it before the last compaction: --phase {before}"));
        }
        screen.notes(&notes, None);
    }
}

fn headline(timeline: &TimelineReply) -> Vec<Span> {
    let used = count(timeline.total_tokens);
    let size = count(timeline.context_window);
    let percent = percent_of_window(timeline, timeline.total_tokens);
    let mut spans = vec![span(format!("{used} of {size} tokens ({percent})"), BOLD)];
    if let Some(agent) = &timeline.agent_id {
        spans.push(dim(format!("  agent {agent},")));
    }
    spans.push(dim(format!(" phase {} of {}", timeline.phase, timeline.phases)));
    spans
}

fn category_table(timeline: &TimelineReply) -> Table {
    let rows = timeline.by_category.iter().map(|total| {
        [
            swatch(&total.category),
            plain(&total.category),
            plain(count(total.token_estimate)),
            plain(percent_of_window(timeline, total.token_estimate)),
            dim(total.count),
        ]
    });
    Table::new(["", "category", ">~tokens", ">of window", ">blocks"], rows)
}

fn largest_table(timeline: &TimelineReply) -> Table {
    let rows = timeline.largest.iter().map(|total| {
        let tokens = count(total.token_estimate);
        [swatch(&total.category), plain(tokens), dim(total.count), plain(&total.label)]
    });
    Table::new(["", ">~tokens", ">blocks", "what"], rows)
}

fn percent_of_window(timeline: &TimelineReply, tokens: u64) -> String {
    format!("{:.1}%", tokens as f64 * 100.0 / timeline.context_window as f64)
}

/// Each category's share of the window, in `width` cells.
fn bar(timeline: &TimelineReply, width: usize) -> Vec<Span> {
    let all_tokens: f64 =
        timeline.by_category.iter().map(|total| total.token_estimate as f64).sum();
    let share_in_use = (timeline.total_tokens as f64 / timeline.context_window as f64).min(1.0);
    let cells_in_use = share_in_use * width as f64;
    let mut segments = Vec::new();
    let mut tokens_so_far = 0.0;
    let mut cells_so_far = 0;
    for total in &timeline.by_category {
        // Each segment's end is rounded, and not its length, so that the errors do not add up.
        tokens_so_far += total.token_estimate as f64;
        let end = (tokens_so_far / all_tokens * cells_in_use).ceil() as usize;
        let cells = end.min(width).saturating_sub(cells_so_far);
        cells_so_far += cells;
        let (glyph, style) = glyph_and_style(&total.category);
        segments.push(span(glyph.repeat(cells), style));
    }
    segments.push(dim("·".repeat(width - cells_so_far)));
    segments
}

fn swatch(category: &str) -> Span {
    let (glyph, style) = glyph_and_style(category);
    span(glyph, style)
}

/// A glyph as well as a colour, so that the bar reads without colour too.
fn glyph_and_style(category: &str) -> (&'static str, Style) {
    let (glyph, colour) = match Category::named(category) {
        Some(Category::System) => ("░", AnsiColor::White),
        Some(Category::Tools) => ("▒", AnsiColor::BrightBlack),
        Some(Category::User) => ("▀", AnsiColor::Green),
        Some(Category::Reasoning) => ("▚", AnsiColor::Cyan),
        Some(Category::Thinking) => ("▞", AnsiColor::Magenta),
        Some(Category::ToolCall) => ("▓", AnsiColor::Yellow),
        Some(Category::ToolResult) => ("█", AnsiColor::Blue),
        Some(Category::Answer) => ("▄", AnsiColor::BrightGreen),
        None => return ("▌", DIM),
    };
    (glyph, colour.on_default())
}
