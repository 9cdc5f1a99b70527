//! GitHub Copilot CLI. Its log and what `--output-format json` prints have the same lines, and its
//! subagents write among them.
//!
//! ```text
//! session-state/<session>/events.jsonl
//! ```

mod lines;
mod tools;
mod usage;

use super::{Client, Emit, FilePath, LogRef, LogRole, RecordType, Tools, is_uuid, stem};
use crate::event::Envelope;
use crate::json::Json;

pub struct Copilot;

impl Client for Copilot {
    fn name(&self) -> &'static str {
        "copilot"
    }

    fn is_capture(&self) -> bool {
        true
    }

    fn recognizes(&self, kind: &str, line: Json, _: bool) -> bool {
        lines::recognizes(kind, line)
    }

    fn envelope<'a>(&self, kind: &str, line: Json<'a>) -> Envelope<'a> {
        lines::envelope(kind, line)
    }

    fn events<'a>(&self, kind: &str, line: Json<'a>, emit: Emit<'_, 'a>) {
        lines::events(kind, line, emit);
    }

    fn record_type(&self, kind: &str, _: Json) -> RecordType {
        lines::record_type(kind)
    }

    fn tools(&self) -> &'static dyn Tools {
        &tools::TOOLS
    }

    fn keeps_agents_in_one_log(&self) -> bool {
        true
    }

    fn resume_command(&self) -> &'static str {
        "copilot --resume"
    }

    fn log_at(&self, file: FilePath) -> Option<LogRef> {
        if stem(file.name) != Some("events") || !is_uuid(file.folder_name) {
            return None;
        }
        Some(LogRef::new(file.whole, Some(&Copilot), LogRole::Main, Some(file.folder_name)))
    }
}
