//! `problems`, `files` and `search`.

use super::{
    ACCENT, BAD, BOLD, DOUBTFUL, GOOD, PLAIN, Screen, Show, Table, dim, plain, span, text,
};
use crate::api::{FilesReply, ProblemsReply, SearchReply};

impl Show for ProblemsReply {
    fn show(&self, screen: &mut Screen) {
        screen.session(&self.session_id, self.chosen_by);
        if !self.failures.is_empty() {
            screen.heading("Failures");
        }
        for failure in &self.failures {
            let (mark, style) =
                if failure.resolved.is_some() { ("resolved", GOOD) } else { ("failed", BAD) };
            let times =
                if failure.count > 1 { format!(" {} times", failure.count) } else { String::new() };
            let place = format!("  {}, line {}  ", failure.agent_id, failure.result_line);
            screen.line([
                span(format!("{mark}{times}"), style),
                dim(place),
                span(&failure.tool, BOLD),
                plain(format!(" {}", failure.summary)),
            ]);
            screen.line([plain("  "), dim(&failure.error)]);
        }
        if !self.loops.is_empty() {
            screen.heading("Loops");
            let rows = self.loops.iter().map(|row| {
                let line = row.lines.last().map(u64::to_string).unwrap_or_default();
                [
                    span(row.count, BAD),
                    plain(&row.agent_id),
                    plain(line),
                    span(&row.tool, BOLD),
                    plain(&row.summary),
                ]
            });
            screen.table(Table::new([">times", "agent", ">last line", "tool", "call"], rows), "");
        }
        if !self.slow.is_empty() {
            screen.heading("Slow calls");
            let rows = self.slow.iter().map(|row| {
                let pending = span(row.pending.map_or("", |_| "pending"), DOUBTFUL);
                [
                    plain(text::age(row.seconds)),
                    pending,
                    plain(&row.agent_id),
                    plain(row.line),
                    span(&row.tool, BOLD),
                    plain(&row.summary),
                ]
            });
            screen.table(Table::new([">took", "", "agent", ">line", "tool", "call"], rows), "");
        }
        if self.failures.is_empty() && self.loops.is_empty() && self.slow.is_empty() {
            screen.line([span("No failures, loops or slow calls.", GOOD)]);
        }
        screen.notes(&self.notes, self.next_offset);
    }
}

impl Show for FilesReply {
    fn show(&self, screen: &mut Screen) {
        screen.session(&self.session_id, self.chosen_by);
        screen.gap();
        let rows = self.files.iter().map(|file| {
            let agents =
                span(file.agents.join(", "), if file.agents.len() > 1 { DOUBTFUL } else { PLAIN });
            [
                plain(file.edits),
                agents,
                plain(format!("{}{}", file.path, if file.certain { "" } else { " ?" })),
            ]
        });
        screen.table(Table::new([">edits", "by", "file"], rows), "No file was changed.");
        let mut legend = Vec::new();
        if self.files.iter().any(|file| !file.certain) {
            legend.push("? marks a file that only a shell command seems to have written.".into());
        }
        screen.notes(&[legend.as_slice(), &self.notes].concat(), self.next_offset);
    }
}

impl Show for SearchReply {
    fn show(&self, screen: &mut Screen) {
        for in_log in self.matches.chunk_by(|a, b| a.path == b.path && a.agent_id == b.agent_id) {
            screen.gap();
            screen.line([
                span(
                    text::short_id(
                        &in_log[0].session_id,
                        self.matches.iter().map(|other| &*other.session_id),
                    ),
                    BOLD,
                ),
                plain(format!("  {}  ", in_log[0].agent_id)),
                dim(&in_log[0].path),
            ]);
            for found in in_log {
                screen.line([
                    span(format!("{:>6}", found.line), ACCENT),
                    dim(format!("  {:<11}  ", found.kind.name())),
                    plain(&found.snippet),
                ]);
            }
        }
        if self.matches.is_empty() {
            screen.line([dim("No matches.")]);
        }
        screen.notes(&self.notes, self.next_offset);
    }
}
