//! `problems`, `files` and `search`.

use super::{
    ACCENT, BAD, BOLD, DIM, DOUBTFUL, GOOD, PLAIN, Screen, Show, Table, dim, optional, plain, span,
    text,
};
use crate::api::{
    CallLoop, ChangedFile, Failure, FilesReply, ProblemsReply, SearchReply, SlowCall,
};

/// A table has little room for what an agent is for.
const NAME_COLUMNS: usize = 24;

/// The columns of a match's line and kind.
const BEFORE_SNIPPET: usize = 21;

impl Show for ProblemsReply {
    fn show(&self, screen: &mut Screen) {
        screen.session(&self.session_id, self.chosen_by);
        if !self.failures.is_empty() {
            screen.heading("Failures");
        }
        for failure in &self.failures {
            show_failure(screen, failure, self);
        }
        if !self.loops.is_empty() {
            screen.heading("Loops");
            screen.table(loop_table(&self.loops, self), "");
        }
        if !self.slow.is_empty() {
            screen.heading("Slow calls");
            screen.table(slow_call_table(&self.slow, self), "");
        }
        if self.failures.is_empty() && self.loops.is_empty() && self.slow.is_empty() {
            screen.line([span("No failures, loops or slow calls.", GOOD)]);
        }
        if let Some(descriptions) = &self.descriptions {
            screen.heading("Agents");
            let rows = descriptions.iter().map(|(id, description)| [plain(id), plain(description)]);
            screen.table(Table::new(["id", "task"], rows), "");
        }
        screen.notes(&self.notes, self.next_offset);
    }
}

/// What the agent is for says more than its id, which is listed at the end.
fn agent_name(id: &str, reply: &ProblemsReply) -> String {
    let Some(all) = &reply.descriptions else { return id.to_owned() };
    let shown = |description: &str| text::fit(description, NAME_COLUMNS);
    match all.get(id).map(|description| shown(description)) {
        Some(name) if all.values().filter(|other| shown(other) == name).count() == 1 => name,
        _ => id.to_owned(),
    }
}

fn show_failure(screen: &mut Screen, failure: &Failure, reply: &ProblemsReply) {
    let mut outcome =
        if failure.resolved == Some(true) { span("resolved", GOOD) } else { span("failed", BAD) };
    if failure.count > 1 {
        outcome.text += &format!(" {} times", failure.count);
    }
    screen.line([
        outcome,
        dim(format!("  {}, line {}  ", agent_name(&failure.agent_id, reply), failure.result_line)),
        span(&failure.tool, BOLD),
        plain(format!(" {}", failure.summary)),
    ]);
    screen.line([plain("  "), dim(&failure.error)]);
}

fn loop_table(loops: &[CallLoop], reply: &ProblemsReply) -> Table {
    let rows = loops.iter().map(|call| {
        [
            span(call.count, BAD),
            plain(agent_name(&call.agent_id, reply)),
            optional(call.lines.last()),
            span(&call.tool, BOLD),
            plain(&call.summary),
        ]
    });
    Table::new([">times", "agent", ">last line", "tool", "call"], rows)
}

fn slow_call_table(calls: &[SlowCall], reply: &ProblemsReply) -> Table {
    let rows = calls.iter().map(|call| {
        [
            plain(text::age(call.seconds)),
            span(if call.pending == Some(true) { "pending" } else { "" }, DOUBTFUL),
            plain(agent_name(&call.agent_id, reply)),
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
        if self.files.iter().any(|file| file.changes.is_some()) {
            self.files.iter().for_each(|file| show_changes(screen, file));
            return screen.notes(&self.notes, self.next_offset);
        }
        let rows = self.files.iter().map(|file| {
            let agents_style = if file.agents.len() > 1 { DOUBTFUL } else { PLAIN };
            let doubt = if file.certain { "" } else { " ?" };
            [
                plain(file.edits),
                span(text::fit(&file.agents.join(", "), screen.width / 3), agents_style),
                plain(format!("{}{doubt}", file.path)),
            ]
        });
        let table = Table::new([">edits", "by", "file"], rows).ending_on_paths();
        screen
            .table(table, if self.notes.is_empty() { "No file was changed." } else { "No files." });
        let mut notes = Vec::new();
        if self.files.iter().any(|file| !file.certain) {
            notes.push("? marks a file that only a shell command seems to have written.".into());
        }
        notes.extend_from_slice(&self.notes);
        screen.notes(&notes, self.next_offset);
    }
}

fn show_changes(screen: &mut Screen, file: &ChangedFile) {
    screen.heading(&text::fit_end(&file.path, screen.width));
    for change in file.changes.iter().flatten() {
        let cut = if change.truncated == Some(true) { "  (cut)" } else { "" };
        screen.line([span(format!("{}, line {}", change.agent_id, change.line), ACCENT), dim(cut)]);
        if let Some(command) = &change.command {
            screen.line([dim("  probably, by: "), plain(command)]);
        }
        for line in change.diff.lines() {
            let style = match line.chars().next() {
                Some('+') => GOOD,
                Some('-') => BAD,
                _ => DIM,
            };
            screen.paragraph("  ", line, style);
        }
    }
}

impl Show for SearchReply {
    fn show(&self, screen: &mut Screen) {
        for in_log in self.matches.chunk_by(|a, b| a.path == b.path && a.agent_id == b.agent_id) {
            let first = &in_log[0];
            screen.gap();
            screen.line([
                span(&first.session_id, BOLD),
                plain(format!("  {}  ", first.agent_id)),
                dim(first.timestamp.as_deref().map(text::second).unwrap_or_default()),
            ]);
            for found in in_log {
                // The match is in the middle of a snippet, so that is folded and not cut.
                let snippet =
                    text::fold(&found.snippet, screen.width.saturating_sub(BEFORE_SNIPPET));
                screen.line([
                    span(format!("{:>6}", found.line), ACCENT),
                    dim(format!("  {:<11}  ", found.kind.name())),
                    plain(snippet[0]),
                ]);
                for part in &snippet[1..] {
                    screen.line([plain(" ".repeat(BEFORE_SNIPPET)), plain(part)]);
                }
            }
        }
        if self.matches.is_empty() {
            screen.line([dim("No matches.")]);
        }
        let mut notes = self.notes.clone();
        if let Some(first) = self.matches.first() {
            let log = if first.agent_id == "main" { &first.session_id } else { &first.agent_id };
            notes.push(format!("To read on: subwatch read {log} --around {}", first.line));
        }
        screen.notes(&notes, self.next_offset);
    }
}
