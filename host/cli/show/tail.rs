//! `status`, `tools` and `line`.

use serde_json::Value;

use super::{ACCENT, BOLD, DIM, PLAIN, Screen, Show, dim, span, text};
use crate::api::{LineReply, StatusReply, TailReply, ToolsReply};

const MAX_LINES_LISTED: usize = 10;

impl Show for StatusReply {
    fn show(&self, screen: &mut Screen) {
        for entry in &self.entries {
            heading(screen, entry.line, entry.timestamp.as_deref(), entry.truncated);
            entry
                .texts
                .iter()
                .for_each(|text| screen.paragraph("  ", text.trim_matches('\n'), PLAIN));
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
                screen.paragraph("  ", &tool.name, BOLD);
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
        let more = self.next_offset.map(|offset| format!("There is more: --offset {offset}"));
        screen.notes(&[self.notes.clone(), more.into_iter().collect()].concat(), None);
    }
}

fn heading(screen: &mut Screen, line: u64, timestamp: Option<&str>, truncated: Option<bool>) {
    let time = timestamp.map(|timestamp| format!("  {}", text::second(timestamp)));
    screen.line([
        span(format!("line {line}"), ACCENT),
        dim(time.unwrap_or_default()),
        dim(truncated.map_or("", |_| "  (cut)")),
    ]);
}

fn arguments(screen: &mut Screen, json: &str) {
    let readable = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    match serde_json::from_str(json) {
        Ok(Value::Object(arguments)) => {
            for (name, value) in &arguments {
                match readable(value) {
                    lines if lines.contains('\n') => {
                        screen.paragraph("    ", &format!("{name}:"), PLAIN);
                        screen.paragraph("      ", &lines, DIM);
                    }
                    line => screen.paragraph("    ", &format!("{name}: {line}"), PLAIN),
                }
            }
        }
        Ok(other) => screen.paragraph("    ", &readable(&other), PLAIN),
        Err(_) => screen.paragraph("    ", json, PLAIN),
    }
}

fn ending<Entry>(screen: &mut Screen, reply: &TailReply<Entry>, entries: &str) {
    if reply.entries.is_empty() {
        let lines = text::count(reply.last_line);
        screen.line([dim(format!("No {entries} to show. The log has {lines} lines."))]);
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
