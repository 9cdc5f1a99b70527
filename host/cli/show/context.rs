//! `context`: the window as a bar, and what takes the most room in it.

use anstyle::{AnsiColor, Style};

use super::text::count;
use super::{BOLD, DIM, Screen, Show, Span, Table, dim, plain, span};
use crate::types::{CategoryTotal, TimelineReply};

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
        // The single blocks are not drawn, so their paging is of no interest.
        let notes = self.notes.iter().filter(|note| !note.starts_with("Showing ")).cloned();
        let earlier = (self.phase > 1).then(|| {
            format!("What filled it before the last compaction: --phase {}", self.phase - 1)
        });
        screen.notes(&notes.chain(earlier).collect::<Vec<_>>(), None);
    }
}

/// Each category's share of the window, in `width` cells.
fn bar(timeline: &TimelineReply, width: usize) -> Vec<Span> {
    let entered: f64 = timeline.by_category.iter().map(|total| total.token_estimate as f64).sum();
    let filled =
        (timeline.total_tokens as f64 / timeline.context_window as f64).min(1.0) * width as f64;
    let (mut tokens, mut drawn) = (0.0, 0);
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
    let (glyph, colour) = match category {
        "system" => ("░", AnsiColor::White),
        "tools" => ("▒", AnsiColor::BrightBlack),
        "user" => ("▀", AnsiColor::Green),
        "reasoning" => ("▚", AnsiColor::Cyan),
        "thinking" => ("▞", AnsiColor::Magenta),
        "tool_call" => ("▓", AnsiColor::Yellow),
        "tool_result" => ("█", AnsiColor::Blue),
        "answer" => ("▄", AnsiColor::BrightGreen),
        _ => return ("▌", DIM),
    };
    (glyph, colour.on_default())
}
