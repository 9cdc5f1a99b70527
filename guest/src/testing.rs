//! Builders for logs, and a way to ask a tool about them.
//!
//! ```text
//! let log = ClaudeLog::main().ago(90).prompt("Fix it").ago(5).shell("c1", "make");
//! let reply = ask(&files(&[&log]), "get_agent_states", json!({"session_id": SESSION}));
//! assert_eq!(reply["agents"][0]["state"], "working");
//! ```

use serde_json::{Value, json};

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

pub fn files(logs: &[&dyn AsRef<LogText>]) -> InMemory {
    let logs = logs.iter().map(|log| log.as_ref());
    logs.fold(InMemory::default(), |files, log| files.with(&log.name, log.text()))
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

    fn timestamp(&self) -> String {
        let second = NOW as i64 - self.seconds_ago as i64;
        jiff::Timestamp::from_second(second).expect("the time is in range").to_string()
    }

    /// An id that no other line of any log has.
    fn next_id(&self, prefix: &str) -> String {
        format!("{prefix}-{}-{}", self.name, self.lines.len() + 1)
    }
}

impl AsRef<LogText> for LogText {
    fn as_ref(&self) -> &LogText {
        self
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

shared_methods!(ClaudeLog, CodexLog);

/// A Claude Code transcript, or a capture of its stream. Each text or call is a response of its
/// own, which uses 10 input and 5 output tokens unless [`using`](Self::using) follows it.
#[derive(Clone)]
pub struct ClaudeLog {
    pub log: LogText,
    /// The fields that every line has.
    envelope: Value,
}

impl ClaudeLog {
    /// The main log of [`SESSION`].
    pub fn main() -> Self {
        Self::session(SESSION)
    }

    pub fn session(id: &str) -> Self {
        let log = LogText::new(format!("project/{id}.jsonl"));
        Self { log, envelope: json!({"sessionId": id, "cwd": CWD}) }
    }

    /// The log of a subagent of [`SESSION`].
    pub fn subagent(id: &str) -> Self {
        let log = LogText::new(format!("project/{SESSION}/subagents/agent-{id}.jsonl"));
        let envelope =
            json!({"sessionId": SESSION, "cwd": CWD, "isSidechain": true, "agentId": id});
        Self { log, envelope }
    }

    /// What `claude -p --output-format stream-json` printed for [`SESSION`].
    pub fn capture() -> Self {
        let log = LogText::new("capture.jsonl".into());
        let empty = Self { log, envelope: json!({"session_id": SESSION}) };
        empty.line(json!({"type": "system", "subtype": "init", "cwd": CWD}))
    }

    /// The `.meta.json` beside this subagent's log.
    pub fn sidecar(&self, fields: Value) -> LogText {
        let name = self.log.name.replace(".jsonl", ".meta.json");
        LogText { lines: vec![fields.to_string()], ..LogText::new(name) }
    }

    /// Adds a line with these fields in the usual envelope.
    pub fn line(self, fields: Value) -> Self {
        let own = json!({"uuid": self.log.next_id("line"), "timestamp": self.log.timestamp()});
        let envelope = self.envelope.clone();
        self.raw(envelope).patched(own).patched(fields)
    }

    pub fn prompt(self, text: &str) -> Self {
        self.line(json!({"type": "user", "message": {"role": "user", "content": text}}))
    }

    /// A response of one block.
    pub fn response(self, block: Value, stop_reason: Option<&str>) -> Self {
        let message = json!({
            "id": self.log.next_id("message"),
            "role": "assistant",
            "model": CLAUDE_MODEL,
            "content": [block],
            "stop_reason": stop_reason,
        });
        self.line(json!({"type": "assistant", "message": message})).using(10, 5)
    }

    /// A text that does not end the turn.
    pub fn text(self, text: &str) -> Self {
        self.response(json!({"type": "text", "text": text}), None)
    }

    /// A text that ends the turn.
    pub fn answer(self, text: &str) -> Self {
        self.response(json!({"type": "text", "text": text}), Some("end_turn"))
    }

    /// Sets the usage of the last line.
    pub fn using(self, input: u64, output: u64) -> Self {
        let usage = json!({"input_tokens": input, "output_tokens": output});
        self.patched(json!({"message": {"usage": usage}}))
    }

    /// Makes the last line a part of the response with this id.
    pub fn in_response(self, id: &str) -> Self {
        self.patched(json!({"requestId": format!("request-{id}"), "message": {"id": id}}))
    }

    pub fn call(self, id: &str, tool: &str, input: Value) -> Self {
        let block = json!({"type": "tool_use", "id": id, "name": tool, "input": input});
        self.response(block, Some("tool_use"))
    }

    pub fn shell(self, id: &str, command: &str) -> Self {
        self.call(id, "Bash", json!({"command": command}))
    }

    pub fn edit(self, id: &str, file: &str) -> Self {
        self.call(id, "Edit", json!({"file_path": file, "old_string": "a", "new_string": "b"}))
    }

    pub fn result(self, call: &str, text: &str) -> Self {
        self.outcome(call, text, false)
    }

    pub fn failure(self, call: &str, text: &str) -> Self {
        self.outcome(call, text, true)
    }

    fn outcome(self, call: &str, text: &str, is_error: bool) -> Self {
        let block = json!({
            "type": "tool_result", "tool_use_id": call, "content": text, "is_error": is_error,
        });
        self.line(json!({"type": "user", "message": {"role": "user", "content": [block]}}))
    }

    /// A call that launches a subagent.
    pub fn launch(self, call: &str, description: &str, prompt: &str) -> Self {
        self.call(call, "Agent", json!({"description": description, "prompt": prompt}))
    }

    /// The result of a launch, which says that the agent goes on in the background.
    pub fn launched(self, call: &str, agent: &str) -> Self {
        let details = json!({"toolUseResult": {"agentId": agent, "status": "async_launched"}});
        self.result(call, "Async agent launched successfully.").patched(details)
    }

    /// The result of a launch, which says that the agent is done.
    pub fn returned(self, call: &str, agent: &str) -> Self {
        let details = json!({"toolUseResult": {"agentId": agent, "status": "completed"}});
        self.result(call, "It is done.").patched(details)
    }

    /// Tells of an agent's end. `status` is `completed`, `failed` or `killed`.
    pub fn notice(self, agent: &str, status: &str) -> Self {
        self.prompt(&format!(
            "<task-notification><task-id>{agent}</task-id><status>{status}</status>\
             </task-notification>"
        ))
    }

    /// The line that ends a turn in a capture, with the totals of the process so far.
    pub fn totals(self, input: u64, output: u64) -> Self {
        let by_model = json!({CLAUDE_MODEL: {"inputTokens": input, "outputTokens": output}});
        self.line(json!({"type": "result", "subtype": "success", "modelUsage": by_model}))
    }
}

/// A Codex rollout. It begins with one of the `header` methods, and only [`using`](Self::using)
/// adds tokens.
#[derive(Clone)]
pub struct CodexLog {
    pub log: LogText,
    thread: String,
    total_input: u64,
    total_output: u64,
}

impl CodexLog {
    /// The rollout of [`SESSION`], with its header.
    pub fn main() -> Self {
        Self::thread(SESSION).header(json!({}))
    }

    /// An empty rollout. `id` has the shape of a UUID.
    pub fn thread(id: &str) -> Self {
        let name = format!("sessions/2027/01/15/rollout-2027-01-15T07-00-00-{id}.jsonl");
        Self { log: LogText::new(name), thread: id.to_owned(), total_input: 0, total_output: 0 }
    }

    /// Two lines: the header with these further fields, and the context that names the model.
    pub fn header(self, fields: Value) -> Self {
        let mut meta = json!({"id": self.thread, "cwd": CWD});
        merge(&mut meta, fields);
        let context = json!({"cwd": CWD, "model": CODEX_MODEL});
        self.line("session_meta", meta).line("turn_context", context)
    }

    pub fn header_of_child(self, parent: &str) -> Self {
        let spawn = json!({"parent_thread_id": parent});
        self.header(json!({"source": {"subagent": {"thread_spawn": spawn}}}))
    }

    pub fn line(self, kind: &str, payload: Value) -> Self {
        let timestamp = self.log.timestamp();
        self.raw(json!({"timestamp": timestamp, "type": kind, "payload": payload}))
    }

    pub fn item(self, payload: Value) -> Self {
        self.line("response_item", payload)
    }

    pub fn event(self, payload: Value) -> Self {
        self.line("event_msg", payload)
    }

    pub fn prompt(self, text: &str) -> Self {
        let content = json!([{"type": "input_text", "text": text}]);
        self.item(json!({"type": "message", "role": "user", "content": content}))
    }

    /// A text that does not end the turn.
    pub fn text(self, text: &str) -> Self {
        let content = json!([{"type": "output_text", "text": text}]);
        self.item(json!({"type": "message", "role": "assistant", "content": content}))
    }

    /// Two lines: a text, and the end of the turn.
    pub fn answer(self, text: &str) -> Self {
        self.text(text).event(json!({"type": "task_complete"}))
    }

    /// Adds the count of one response, with the running total.
    pub fn using(mut self, input: u64, output: u64) -> Self {
        self.total_input += input;
        self.total_output += output;
        let total = json!({"input_tokens": self.total_input, "output_tokens": self.total_output});
        let last = json!({"input_tokens": input, "output_tokens": output});
        let info = json!({"total_token_usage": total, "last_token_usage": last});
        self.event(json!({"type": "token_count", "info": info}))
    }

    /// Writes the last line once more.
    pub fn again(self) -> Self {
        let last = self.log.lines.last().expect("there is a line to repeat").clone();
        let timestamp = self.log.timestamp();
        self.raw(last).patched(json!({"timestamp": timestamp}))
    }

    /// Copies the lines and the running total of another thread, as a fork does.
    pub fn history_of(mut self, origin: &Self) -> Self {
        self.log.lines.extend(origin.log.lines.iter().cloned());
        Self { total_input: origin.total_input, total_output: origin.total_output, ..self }
    }

    pub fn call(self, id: &str, tool: &str, input: Value) -> Self {
        let input = input.to_string();
        self.item(json!({"type": "function_call", "call_id": id, "name": tool, "arguments": input}))
    }

    pub fn shell(self, id: &str, command: &str) -> Self {
        self.call(id, "exec_command", json!({"cmd": command}))
    }

    pub fn edit(self, id: &str, file: &str) -> Self {
        let patch = format!("*** Begin Patch\n*** Update File: {file}\n@@\n-a\n+b\n*** End Patch");
        self.item(json!({
            "type": "custom_tool_call", "call_id": id, "name": "apply_patch", "input": patch,
        }))
    }

    pub fn result(self, call: &str, text: &str) -> Self {
        self.item(json!({"type": "function_call_output", "call_id": call, "output": text}))
    }

    pub fn failure(self, call: &str, text: &str) -> Self {
        self.result(call, &format!("Process exited with code 1\nOutput:\n{text}"))
    }

    /// A call that launches a subagent.
    pub fn launch(self, call: &str, description: &str, prompt: &str) -> Self {
        self.call(call, "spawn_agent", json!({"task_name": description, "message": prompt}))
    }

    /// The result of a launch.
    pub fn launched(self, call: &str, agent: &str) -> Self {
        self.result(call, &json!({"agent_id": agent}).to_string())
    }

    /// Tells of an agent's end. `status` is `completed` or `errored`.
    pub fn notice(self, agent: &str, status: &str) -> Self {
        let notice = json!({"agent_id": agent, "status": {status: "That is all."}});
        self.prompt(&format!("<subagent_notification>{notice}</subagent_notification>"))
    }
}
