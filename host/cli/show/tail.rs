//! `status`, `tools` and `line`.

use serde_json::Value;

use super::{ACCENT, BOLD, DIM, PLAIN, Screen, Show, dim, span, text};
use crate::types::{LineReply, StatusReply, ToolsReply};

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
        ending(
            screen,
            self.entries.is_empty().then_some("messages"),
            self.last_line,
            &self.skipped_lines,
            &self.notes,
        );
    }
}

impl Show for ToolsReply {
    fn show(&self, screen: &mut Screen) {
        for entry in &self.entries {
            heading(screen, entry.line, entry.timestamp.as_deref(), entry.truncated);
            for tool in &entry.tools {
                screen.paragraph("  ", &tool.name, BOLD);
                arguments(screen, &tool.input.raw_json);
            }
            screen.gap();
        }
        ending(
            screen,
            self.entries.is_empty().then_some("tool calls"),
            self.last_line,
            &self.skipped_lines,
            &self.notes,
        );
    }
}

impl Show for LineReply {
    fn show(&self, screen: &mut Screen) {
        screen.line([span(format!("line {}", self.line), ACCENT), dim(format!("  {}", self.kind))]);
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

fn ending(
    screen: &mut Screen,
    lacking: Option<&str>,
    last_line: u64,
    skipped: &Option<Vec<u64>>,
    notes: &[String],
) {
    if let Some(entries) = lacking {
        screen.line([dim(format!(
            "No {entries} to show. The log has {} lines.",
            text::count(last_line)
        ))]);
    }
    let skipped = skipped.as_ref().map(|lines| {
        let first: Vec<String> = lines.iter().take(10).map(u64::to_string).collect();
        let more = if lines.len() > first.len() {
            format!(" and {} more", lines.len() - first.len())
        } else {
            String::new()
        };
        format!("Damaged lines were skipped: {}{more}.", first.join(", "))
    });
    screen.notes(&[skipped.as_slice(), notes].concat(), None);
}
