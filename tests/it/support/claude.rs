//! Lines in the shapes that Claude Code writes.

use std::sync::atomic::{AtomicU64, Ordering};

use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};

pub const SESSION: &str = "12345678-2222-4333-8444-555555555555";

/// $5 in and $25 out per million tokens.
pub const MODEL: &str = "claude-opus-4-7";

pub trait Record: Sized {
    /// With these fields merged in, at any depth.
    fn with(self, fields: Value) -> Value;

    /// Written so many seconds ago, instead of now.
    fn ago(self, seconds: i64) -> Value {
        let time = Timestamp::now() - SignedDuration::from_secs(seconds);
        self.with(json!({"timestamp": time.to_string()}))
    }

    fn stopping(self, reason: &str) -> Value {
        self.with(json!({"message": {"stop_reason": reason}}))
    }

    fn using(self, usage: Value) -> Value {
        self.with(json!({"message": {"usage": usage}}))
    }
}

impl Record for Value {
    fn with(mut self, fields: Value) -> Value {
        match (&mut self, fields) {
            (Value::Object(own), Value::Object(fields)) => {
                for (key, value) in fields {
                    let field = own.entry(key).or_insert(Value::Null);
                    *field = field.take().with(value);
                }
                self
            }
            (_, other) => other,
        }
    }
}

fn serial() -> u64 {
    static LAST: AtomicU64 = AtomicU64::new(1);
    LAST.fetch_add(1, Ordering::Relaxed)
}

pub fn record(kind: &str, fields: Value) -> Value {
    let ending = json!({
        "type": kind,
        "uuid": format!("u{}", serial()),
        "cwd": "/home/dev/app",
        "sessionId": SESSION,
    });
    json!({"isSidechain": false}).with(fields).with(ending).ago(0)
}

pub fn user(content: impl Into<Value>) -> Value {
    record("user", json!({"message": {"role": "user", "content": content.into()}}))
}

/// A response of its own, with 10 tokens in and 1 out, and no stop reason.
pub fn assistant(content: Value) -> Value {
    let (id, usage) = (serial(), json!({"input_tokens": 10, "output_tokens": 1}));
    let message = json!({
        "model": MODEL,
        "id": format!("msg_{id}"),
        "type": "message",
        "content": content,
        "stop_reason": null,
        "usage": usage,
    });
    record("assistant", json!({"message": message, "requestId": format!("req_{id}")}))
}

pub fn says(text: &str) -> Value {
    assistant(json!([{"type": "text", "text": text}]))
}

/// The text that ends a turn.
pub fn answers(text: &str) -> Value {
    says(text).stopping("end_turn")
}

pub fn calls(id: &str, tool: &str, input: Value) -> Value {
    assistant(json!([{"type": "tool_use", "id": id, "name": tool, "input": input}]))
        .stopping("tool_use")
}

pub fn runs(id: &str, command: &str) -> Value {
    calls(id, "Bash", json!({"command": command}))
}

pub fn result(id: &str, text: &str) -> Value {
    user(json!([{"type": "tool_result", "tool_use_id": id, "content": text}]))
}

pub fn failure(id: &str, text: &str) -> Value {
    user(json!([{"type": "tool_result", "tool_use_id": id, "content": text, "is_error": true}]))
}

/// The call that launches `agent` in the background, and its result.
pub fn launches(agent: &str) -> [Value; 2] {
    let (id, input) = (
        format!("launch-{agent}"),
        json!({"description": format!("Job of {agent}"), "prompt": "job"}),
    );
    let launched = json!({"toolUseResult": {"status": "async_launched", "agentId": agent}});
    [calls(&id, "Agent", input), result(&id, "Launched.").with(launched)]
}

/// The same failing command, once for each of these numbers.
pub fn fails_again(numbers: std::ops::Range<u32>) -> Vec<Value> {
    let attempt = |id: String| [runs(&id, "pytest"), failure(&id, "Exit code 1\nboom")];
    numbers.flat_map(|number| attempt(format!("attempt-{number}"))).collect()
}

pub fn asks(id: &str, question: &str) -> Value {
    calls(id, "AskUserQuestion", json!({"questions": [{"question": question}]}))
}

pub fn api_error() -> Value {
    let fields = json!({"isApiErrorMessage": true, "message": {"model": "<synthetic>"}});
    says("API Error: 529 Overloaded").stopping("stop_sequence").with(fields)
}

/// The id of a session other than [`SESSION`].
pub fn numbered(number: u8) -> String {
    format!("{number:08}-2222-4333-8444-555555555555")
}

pub fn notice(agent: &str, status: &str) -> String {
    format!(
        "<task-notification>\n<task-id>{agent}</task-id>\n\
         <status>{status}</status>\n</task-notification>"
    )
}

/// The same line as `claude -p --output-format stream-json` prints it: no time, no request id.
pub fn captured(line: &Value) -> Value {
    json!({
        "type": line["type"],
        "message": line["message"],
        "parent_tool_use_id": null,
        "session_id": line["sessionId"],
        "uuid": line["uuid"],
    })
}

pub fn by_agent(id: &str, records: &[Value]) -> Vec<Value> {
    records
        .iter()
        .map(|record| record.clone().with(json!({"isSidechain": true, "agentId": id})))
        .collect()
}
