//! Builders for logs, and a way to ask a tool about them.
//!
//! ```text
//! let log = ClaudeLog::main().ago(90).prompt("Fix it").ago(5).shell("c1", "make");
//! let reply = ask(&files(&[&log]), "get_agent_states", json!({"session_id": SESSION}));
//! assert_eq!(reply["agents"][0]["state"], "working");
//! ```

mod claude;
mod codex;
pub mod database;
mod replies;
mod strained;

use serde_json::Value;

pub use self::claude::{ClaudeLog, notification};
pub use self::codex::{CodexLog, command_item, printed_exit, printed_running, running_source};
pub use self::replies::Replies;
pub use self::strained::Strained;
use crate::in_memory::{InMemory, NOW, ROOT};
use crate::prelude::*;
use crate::query::Caches;

pub const SESSION: &str = "00000000-0000-4000-8000-000000000001";
pub const OTHER_SESSION: &str = "00000000-0000-4000-8000-000000000002";
pub const CWD: &str = "/app";
pub const CLAUDE_MODEL: &str = "claude-sonnet-4-5";
pub const CODEX_MODEL: &str = "gpt-5";

/// The reply of a tool that is expected to answer.
#[track_caller]
pub fn ask(files: &InMemory, tool: &str, arguments: Value) -> Value {
    try_ask(files, tool, arguments).expect("the tool answers")
}

pub fn try_ask(files: &InMemory, tool: &str, arguments: Value) -> Result<Value> {
    let reply = files.call_tool(&mut Caches::default(), tool, &arguments.to_string())?;
    Ok(reply.parse().expect("a reply is JSON"))
}

/// As [`ask`], with what a host would know.
#[track_caller]
pub fn ask_in(context: Value, files: &InMemory, tool: &str, arguments: Value) -> Value {
    let context = serde_json::from_str(&context.to_string()).expect("the context can be read");
    let reply = files.call_tool_in(context, &mut Caches::default(), tool, &arguments.to_string());
    reply.expect("the tool answers").parse().expect("a reply is JSON")
}

pub fn files(logs: &[&dyn AsRef<LogText>]) -> InMemory {
    let logs = logs.iter().map(|log| log.as_ref());
    let (sessions, logs): (Vec<_>, Vec<_>) = logs.partition(|log| log.is_in_database());
    let files =
        logs.iter().fold(InMemory::default(), |files, log| files.with(&log.name, log.text()));
    if sessions.is_empty() { files } else { files.with(database::NAME, database::of(&sessions)) }
}

/// For each row, a list of the named fields. A field that is left out is null.
#[track_caller]
pub fn columns(rows: &Value, names: &[&str]) -> Value {
    let fields = |row: &Value| names.iter().map(|name| row[name].clone()).collect::<Value>();
    rows.as_array().expect("the rows are a list").iter().map(fields).collect()
}

/// For each row, the named field.
#[track_caller]
pub fn column(rows: &Value, name: &str) -> Value {
    rows.as_array().expect("the rows are a list").iter().map(|row| row[name].clone()).collect()
}

pub fn has_note(reply: &Value, words: &str) -> bool {
    let mut notes = reply["notes"].as_array().into_iter().flatten();
    notes.any(|note| note.as_str().is_some_and(|note| note.contains(words)))
}

/// What the builders of all clients share.
#[derive(Clone)]
pub struct LogText {
    /// Its path within the root.
    pub name: String,
    pub lines: Vec<String>,
    seconds_ago: u64,
}

impl LogText {
    fn new(name: String) -> Self {
        Self { name, lines: Vec::new(), seconds_ago: 60 }
    }

    pub fn path(&self) -> String {
        format!("{ROOT}/{}", self.name)
    }

    pub fn text(&self) -> String {
        self.lines.iter().map(|line| format!("{line}\n")).collect()
    }

    /// Its lines are then the rows that [`database::of`] takes.
    pub fn is_in_database(&self) -> bool {
        self.name.starts_with(database::NAME)
    }

    pub fn millis(&self) -> u64 {
        (NOW as u64 - self.seconds_ago) * 1000
    }

    pub fn timestamp(&self) -> String {
        let second = NOW as i64 - self.seconds_ago as i64;
        jiff::Timestamp::from_second(second).expect("the time is in range").to_string()
    }

    /// An id that no other line of any log has.
    pub fn next_id(&self, prefix: &str) -> String {
        format!("{prefix}-{}-{}", self.name, self.lines.len() + 1)
    }
}

impl AsRef<LogText> for LogText {
    fn as_ref(&self) -> &LogText {
        self
    }
}

/// A log of any client, for tests that spell out its lines.
#[derive(Clone)]
pub struct AnyLog {
    pub log: LogText,
}

impl AnyLog {
    pub fn new(name: &str) -> Self {
        Self { log: LogText::new(name.to_owned()) }
    }
}

/// As a JSON merge patch: objects are merged, and null takes a field out.
fn merge(target: &mut Value, patch: Value) {
    match (target, patch) {
        (Value::Object(target), Value::Object(patch)) => {
            for (name, value) in patch {
                if value.is_null() {
                    target.shift_remove(&name);
                } else {
                    merge(target.entry(name).or_insert(Value::Null), value);
                }
            }
        }
        (target, patch) => *target = patch,
    }
}

macro_rules! shared_methods {
    ($($builder:ident),*) => {$(
        #[allow(dead_code, reason = "a method may be used with only one of the builders")]
        impl $builder {
            /// Dates the lines that follow, in seconds before [`NOW`]. At first that is 60.
            pub fn ago(mut self, seconds: u64) -> Self {
                self.log.seconds_ago = seconds;
                self
            }

            /// Adds a line just as it is given.
            pub fn raw(mut self, line: impl ToString) -> Self {
                self.log.lines.push(line.to_string());
                self
            }

            /// Merges fields into the last line. A null takes a field out.
            pub fn patched(mut self, patch: Value) -> Self {
                let last = self.log.lines.pop().expect("there is a line to patch");
                let mut line = last.parse().expect("the last line is JSON");
                merge(&mut line, patch);
                self.raw(line)
            }

            /// Applies `write` so many times. It also gets an id for a call, new each time.
            pub fn times(self, count: usize, write: impl Fn(Self, &str) -> Self) -> Self {
                (0..count).fold(self, |log, _| {
                    let id = log.log.next_id("call");
                    write(log, &id)
                })
            }

            /// Moves the log to another path within the root.
            pub fn named(mut self, name: &str) -> Self {
                self.log.name = name.to_owned();
                self
            }
        }

        impl AsRef<LogText> for $builder {
            fn as_ref(&self) -> &LogText {
                &self.log
            }
        }
    )*};
}

shared_methods!(ClaudeLog, CodexLog, AnyLog);
