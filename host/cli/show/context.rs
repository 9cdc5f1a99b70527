//! `context`: the window as a bar, and what takes the most room in it.

use anstyle::{AnsiColor, Style};

use super::text::count;
use super::{BOLD, DIM, Screen, Show, Span, Table, dim, plain, span};
use crate::api::{Category, CategoryTotal, TimelineReply};

const MAX_BAR: usize = 72;

impl Show for TimelineReply {
    fn show(&self, screen: &mut Screen) {
        let percent =
            |tokens: u64| format!("{:.1}%", tokens as f64 * 100.0 / self.context_window as f64);
        let whose =
            self.agent_id.as_ref().map_or(String::new(), |agent| format!("  agent {agent},"));
        screen.line([
            span(
                format!(
                    "{} of {} tokens ({})",
                    count(self.total_tokens),
                    count(self.context_window),
                    percent(self.total_tokens)
                ),
                BOLD,
            ),
            dim(format!("{whose} phase {} of {}", self.phase, self.phases)),
        ]);
        screen.line(bar(self, screen.width.min(MAX_BAR)));
        screen.gap();
        let rows = self.by_category.iter().map(|total| {
            let tokens = total.token_estimate;
            [
                swatch(&total.category),
                plain(&total.category),
                plain(count(tokens)),
                plain(percent(tokens)),
                dim(total.count),
            ]
        });
        screen.table(
            Table::new(["", "category", ">~tokens", ">of window", ">blocks"], rows),
            "Nothing has entered this window.",
        );
        if !self.largest.is_empty() {
            screen.heading("Largest");
            let rows = self.largest.iter().map(|total| {
                [
                    swatch(&total.category),
                    plain(count(total.token_estimate)),
                    dim(total.count),
                    plain(&total.label),
                ]
            });
            screen.table(Table::new(["", ">~tokens", ">blocks", "what"], rows), "");
        }
        let mut notes = self.notes.clone();
        if self.phase > 1 {
            let before = self.phase - 1;
            notes.push(format!("What filled it before the last compaction: --phase {before}"));
        }
        screen.notes(&notes, None);
    }
}

/// Each category's share of the window, in `width` cells.
fn bar(timeline: &TimelineReply, width: usize) -> Vec<Span> {
    let entered: f64 = timeline.by_category.iter().map(|total| total.token_estimate as f64).sum();
    let filled =
        (timeline.total_tokens as f64 / timeline.context_window as f64).min(1.0) * width as f64;
    let mut tokens = 0.0;
    let mut drawn = 0;
    let segment = |CategoryTotal { category, token_estimate, .. }: &CategoryTotal| {
        tokens += *token_estimate as f64;
        let cells = ((tokens / entered * filled).ceil() as usize).min(width).saturating_sub(drawn);
        drawn += cells;
        let (glyph, style) = look(category);
        span(glyph.repeat(cells), style)
    };
    let mut segments: Vec<Span> = timeline.by_category.iter().map(segment).collect();
    segments.push(dim("·".repeat(width - drawn)));
    segments
}

fn swatch(category: &str) -> Span {
    let (glyph, style) = look(category);
    span(glyph, style)
}

/// A glyph as well as a colour, so that the bar reads without colour too.
fn look(category: &str) -> (&'static str, Style) {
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
