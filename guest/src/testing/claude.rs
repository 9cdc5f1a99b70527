//! Writing Claude Code's logs.

use serde_json::{Value, json};

use super::{CLAUDE_MODEL, CWD, LogText, SESSION};
use crate::prelude::*;

/// The text that tells of the end of a subagent, a command or a workflow.
pub fn notification(task: &str, status: &str, summary: &str) -> String {
    format!(
        "<task-notification>\n<task-id>{task}</task-id>\n<status>{status}</status>\n\
         <summary>{summary}</summary>\n</task-notification>"
    )
}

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

    /// Two lines: a command, and its success.
    pub fn ran(self, command: &str, output: &str) -> Self {
        self.times(1, |log, id| log.shell(id, command).result(id, output))
    }

    /// Two lines: a command, and its failure.
    pub fn failed(self, command: &str, output: &str) -> Self {
        let text = format!("Exit code 1\n{output}");
        self.times(1, |log, id| log.shell(id, command).failure(id, &text))
    }

    /// Two lines: an edit, and its success.
    pub fn edited(self, file: &str) -> Self {
        self.times(1, |log, id| log.edit(id, file).result(id, "Updated."))
    }

    /// Two lines: a command, and a result whose text alone says that it goes on as `task`.
    pub fn backgrounded(self, command: &str, task: &str) -> Self {
        self.ran(command, &format!("Command running in background with ID: {task}. See its file."))
    }

    /// Gives the last result its structured copy.
    pub fn detailed(self, details: Value) -> Self {
        self.patched(json!({"toolUseResult": details}))
    }

    /// Names the model of the last response.
    pub fn by_model(self, model: &str) -> Self {
        self.patched(json!({"message": {"model": model}}))
    }

    pub fn system(self, subtype: &str, fields: Value) -> Self {
        self.line(json!({"type": "system", "subtype": subtype})).patched(fields)
    }

    pub fn attachment(self, attachment: Value) -> Self {
        self.line(json!({"type": "attachment", "attachment": attachment}))
    }

    /// A text in the user's role that is marked as the client's.
    pub fn meta(self, text: &str) -> Self {
        self.prompt(text).patched(json!({"isMeta": true}))
    }

    pub fn enqueue(self, content: impl Into<Value>) -> Self {
        self.queue("enqueue").patched(json!({"content": content.into()}))
    }

    pub fn queue(self, operation: &str) -> Self {
        self.line(json!({"type": "queue-operation", "operation": operation, "uuid": null}))
    }

    /// Delivers a queued text in mid-turn.
    pub fn queued_command(self, text: &str) -> Self {
        self.attachment(json!({"type": "queued_command", "prompt": text}))
    }

    /// The line that the client writes as it exits, with its own count by model.
    pub fn cost_state(self, by_model: Value) -> Self {
        let session = self.envelope["sessionId"].clone();
        self.raw(json!({"type": "cost-state", "sessionId": session, "modelUsage": by_model}))
    }
}
