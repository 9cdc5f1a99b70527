//! `brief` and `read`.

use anstyle::Style;

use super::{
    ACCENT, BAD, BOLD, DIM, DOUBTFUL, GOOD, PLAIN, Screen, Show, dim, plain, span, state_style,
    status_style, text,
};
use crate::api::{BriefReply, CheckOutcome, CheckRun, LogEntry, LogReply, TextKind};

const INDENT: &str = "  ";

impl Show for BriefReply {
    fn show(&self, screen: &mut Screen) {
        screen.chosen_session(self.session_id.as_deref(), self.chosen_by);
        show_headline(screen, self);
        for (title, words) in [
            ("Task", Some(&self.task).filter(|task| !task.is_empty())),
            ("Last asked", self.last_prompt.as_ref()),
            ("Last said", self.last_text.as_ref()),
        ] {
            if let Some(words) = words {
                screen.heading(title);
                screen.wrapped(INDENT, words);
            }
        }
        screen.heading("Checks");
        for check in &self.checks {
            show_check(screen, check);
        }
        if self.checks.is_empty() {
            screen.line([span("  It ran no test, build, lint or type check.", DOUBTFUL)]);
        }
        if let Some(todo) = &self.todo {
            screen.heading(&format!("To do ({} done)", todo.done));
            for item in &todo.open {
                screen.line([dim("  [ ] "), plain(item)]);
            }
            if todo.open.is_empty() {
                screen.line([dim("  Nothing is open.")]);
            }
        }
        if !self.files.is_empty() {
            screen.heading("Edits");
        }
        for file in &self.files {
            let edits = format!("{:>4}  ", file.edits);
            let path = text::fit_end(&file.path, screen.width.saturating_sub(edits.len()));
            screen.line([dim(edits), plain(path)]);
        }
        if let Some(command) = &self.resume {
            screen.heading("Resume");
            screen.paragraph(INDENT, command, PLAIN);
        }
        screen.notes(&self.notes, None);
    }
}

fn show_headline(screen: &mut Screen, brief: &BriefReply) {
    let reason = brief.reason.map(|reason| format!(" ({})", reason.name())).unwrap_or_default();
    let state = format!("● {}{reason}  ", brief.state.name());
    let figures = [
        brief.failures.map(|count| text::counted(count.into(), "failed call")),
        brief.context_pct.map(|percent| format!("{percent}% full")),
        brief.cost.map(|dollars| text::cost(dollars, brief.lower_bound)),
    ];
    let figures: Vec<String> = figures.into_iter().flatten().collect();
    screen.line([
        span(state, state_style(brief.state).bold()),
        span(&brief.agent_id, BOLD),
        dim(format!("  {}", figures.join(", ")).trim_end()),
    ]);
}

fn show_check(screen: &mut Screen, check: &CheckRun) {
    const UNDER_THE_COMMAND: &str = "           ";
    let style = match check.outcome {
        CheckOutcome::Passed => GOOD,
        CheckOutcome::Failed => BAD,
        CheckOutcome::Unknown => DOUBTFUL,
    };
    screen.line([span(format!("  {:<9}", check.outcome.name()), style), plain(&check.command)]);
    let since = match check.edits_since {
        0 => dim("no edit since"),
        edits => span(format!("{} since", text::counted(edits.into(), "edit")), DOUBTFUL),
    };
    screen.line([dim(format!("{UNDER_THE_COMMAND}line {}, ", check.line)), since]);
    for line in check.output.lines() {
        screen.line([dim(format!("{UNDER_THE_COMMAND}│ {line}"))]);
    }
}

impl Show for LogReply {
    fn show(&self, screen: &mut Screen) {
        for entry in &self.entries {
            show_entry(screen, entry);
        }
        let mut notes = self.notes.clone();
        if let (Some(first), Some(last)) = (self.entries.first(), self.entries.last()) {
            if self.more_before == Some(true) {
                notes.push(format!("Earlier: `to_line={}`", first.line - 1));
            }
            if self.more_after == Some(true) {
                notes.push(format!("Later: `from_line={}`", last.line + 1));
            }
        } else {
            let lines = text::counted(self.last_line, "line");
            screen.line([dim(format!("No such entries. The log has {lines}."))]);
        }
        screen.notes(&notes, None);
    }
}

fn show_entry(screen: &mut Screen, entry: &LogEntry) {
    let mut heading =
        vec![span(format!("{:>4}  ", entry.line), ACCENT), span(entry.kind.name(), BOLD)];
    heading.extend(entry.tool.as_ref().map(|tool| plain(format!("  {tool}"))));
    if let Some(status) = entry.status {
        heading.push(span(format!("  {}", status.name()), status_style(status.name())));
    }
    heading.extend(entry.agent_id.as_ref().map(|id| dim(format!("  by {id}"))));
    if entry.truncated == Some(true) {
        heading.push(dim("  (cut)"));
    }
    screen.line(heading);
    for line in entry.text.trim_matches('\n').lines() {
        screen.folded("      ", line, style_of(entry.kind));
    }
}

fn style_of(kind: TextKind) -> Style {
    match kind {
        TextKind::Prompt => GOOD,
        TextKind::Text | TextKind::ToolCall => PLAIN,
        _ => DIM,
    }
}
