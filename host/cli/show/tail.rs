//! `status`, `tools` and `line`.

use serde_json::Value;

use super::{ACCENT, BOLD, DIM, PLAIN, Screen, Show, dim, span, text};
use crate::api::{LineReply, StatusReply, TailReply, ToolsReply};

const MAX_LINES_LISTED: usize = 10;

impl Show for StatusReply {
    fn show(&self, screen: &mut Screen) {
        for entry in &self.entries {
            heading(screen, entry.line, entry.timestamp.as_deref(), entry.truncated);
            for text in &entry.texts {
                screen.paragraph("  ", text.trim_matches('\n'), PLAIN);
            }
            screen.gap();
        }
        ending(screen, self, "messages");
    }
}

impl Show for ToolsReply {
    fn show(&self, screen: &mut Screen) {
        for entry in &self.entries {
            heading(screen, entry.line, entry.timestamp.as_deref(), entry.truncated);
            for tool in &entry.tools {
                screen.name("  ", &tool.name, BOLD);
                arguments(screen, tool.input.0.get());
            }
            screen.gap();
        }
        ending(screen, self, "tool calls");
    }
}

impl Show for LineReply {
    fn show(&self, screen: &mut Screen) {
        screen.line([
            span(format!("line {}", self.line), ACCENT),
            dim(format!("  {}", self.kind.name())),
        ]);
        screen.paragraph("", &self.text, PLAIN);
        let mut notes = self.notes.clone();
        if let Some(offset) = self.next_offset {
            notes.push(format!("There is more: --offset {offset}"));
        }
        screen.notes(&notes, None);
    }
}

fn heading(screen: &mut Screen, line: u64, timestamp: Option<&str>, truncated: Option<bool>) {
    let mut spans = vec![span(format!("line {line}"), ACCENT)];
    if let Some(timestamp) = timestamp {
        spans.push(dim(format!("  {}", text::second(timestamp))));
    }
    if truncated == Some(true) {
        spans.push(dim("  (cut)"));
    }
    screen.line(spans);
}

fn arguments(screen: &mut Screen, json: &str) {
    let arguments = match serde_json::from_str(json) {
        Ok(Value::Object(arguments)) => arguments,
        Ok(other) => return screen.paragraph("    ", &without_quotes(other), PLAIN),
        Err(_) => return screen.paragraph("    ", json, PLAIN),
    };
    for (name, value) in arguments {
        let value = without_quotes(value);
        if value.contains('\n') {
            screen.name("    ", &format!("{name}:"), PLAIN);
            screen.paragraph("      ", &value, DIM);
        } else {
            screen.name("    ", &format!("{name}: {value}"), PLAIN);
        }
    }
}

fn without_quotes(value: Value) -> String {
    match value {
        Value::String(text) => text,
        other => other.to_string(),
    }
}

fn ending<Entry>(screen: &mut Screen, reply: &TailReply<Entry>, entries: &str) {
    if reply.entries.is_empty() {
        let lines = text::counted(reply.last_line, "line");
        screen.line([dim(format!("No {entries} to show. The log has {lines}."))]);
    }
    let mut notes = Vec::new();
    if let Some(lines) = &reply.skipped_lines {
        let listed: Vec<_> = lines.iter().take(MAX_LINES_LISTED).map(u64::to_string).collect();
        let more = match lines.len() - listed.len() {
            0 => String::new(),
            others => format!(" and {others} more"),
        };
        notes.push(format!("Damaged lines were skipped: {}{more}.", listed.join(", ")));
    }
    notes.extend_from_slice(&reply.notes);
    screen.notes(&notes, None);
}
