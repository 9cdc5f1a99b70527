//! `problems`, `files` and `search`.

use super::{
    ACCENT, BAD, BOLD, DOUBTFUL, GOOD, PLAIN, Screen, Show, Table, dim, optional, plain, span, text,
};
use crate::api::{CallLoop, Failure, FilesReply, ProblemsReply, SearchReply, SlowCall};

impl Show for ProblemsReply {
    fn show(&self, screen: &mut Screen) {
        screen.session(&self.session_id, self.chosen_by);
        if !self.failures.is_empty() {
            screen.heading("Failures");
        }
        for failure in &self.failures {
            show_failure(screen, failure);
        }
        if !self.loops.is_empty() {
            screen.heading("Loops");
            screen.table(loop_table(&self.loops), "");
        }
        if !self.slow.is_empty() {
            screen.heading("Slow calls");
            screen.table(slow_call_table(&self.slow), "");
        }
        if self.failures.is_empty() && self.loops.is_empty() && self.slow.is_empty() {
            screen.line([span("No failures, loops or slow calls.", GOOD)]);
        }
        screen.notes(&self.notes, self.next_offset);
    }
}

fn show_failure(screen: &mut Screen, failure: &Failure) {
    let mut outcome =
        if failure.resolved == Some(true) { span("resolved", GOOD) } else { span("failed", BAD) };
    if failure.count > 1 {
        outcome.text += &format!(" {} times", failure.count);
    }
    screen.line([
        outcome,
        dim(format!("  {}, line {}  ", failure.agent_id, failure.result_line)),
        span(&failure.tool, BOLD),
        plain(format!(" {}", failure.summary)),
    ]);
    screen.line([plain("  "), dim(&failure.error)]);
}

fn loop_table(loops: &[CallLoop]) -> Table {
    let rows = loops.iter().map(|call| {
        [
            span(call.count, BAD),
            plain(&call.agent_id),
            optional(call.lines.last()),
            span(&call.tool, BOLD),
            plain(&call.summary),
        ]
    });
    Table::new([">times", "agent", ">last line", "tool", "call"], rows)
}

fn slow_call_table(calls: &[SlowCall]) -> Table {
    let rows = calls.iter().map(|call| {
        [
            plain(text::age(call.seconds)),
            span(if call.pending == Some(true) { "pending" } else { "" }, DOUBTFUL),
            plain(&call.agent_id),
            plain(call.line),
            span(&call.tool, BOLD),
            plain(&call.summary),
        ]
    });
    Table::new([">took", "", "agent", ">line", "tool", "call"], rows)
}

impl Show for FilesReply {
    fn show(&self, screen: &mut Screen) {
        screen.session(&self.session_id, self.chosen_by);
        screen.gap();
        let rows = self.files.iter().map(|file| {
            let agents_style = if file.agents.len() > 1 { DOUBTFUL } else { PLAIN };
            let doubt = if file.certain { "" } else { " ?" };
            [
                plain(file.edits),
                span(file.agents.join(", "), agents_style),
                plain(format!("{}{doubt}", file.path)),
            ]
        });
        screen.table(Table::new([">edits", "by", "file"], rows), "No file was changed.");
        let mut notes = Vec::new();
        if self.files.iter().any(|file| !file.certain) {
            notes.push("? marks a file that only a shell command seems to have written.".into());
        }
        notes.extend_from_slice(&self.notes);
        screen.notes(&notes, self.next_offset);
    }
}

impl Show for SearchReply {
    fn show(&self, screen: &mut Screen) {
        for in_log in self.matches.chunk_by(|a, b| a.path == b.path && a.agent_id == b.agent_id) {
            let first = &in_log[0];
            let all_ids = self.matches.iter().map(|other| &*other.session_id);
            screen.gap();
            screen.line([
                span(text::short_id(&first.session_id, all_ids), BOLD),
                plain(format!("  {}  ", first.agent_id)),
                dim(&first.path),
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
