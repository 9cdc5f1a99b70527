//! Writing Codex's logs.

use serde_json::{Value, json};

use super::{CODEX_MODEL, CWD, LogText, SESSION, merge};
use crate::prelude::*;

/// The source of a script that runs one command and prints its whole result.
pub fn running_source(command: &str) -> String {
    format!("text(await tools.exec_command({{cmd: {}}}))", json!(command))
}

/// The result of a command that has ended, as a script prints it. `run` makes it unique.
pub fn printed_exit(run: &str, code: i32, output: &str) -> Value {
    let mut result = printed(run, output);
    result["exit_code"] = code.into();
    result
}

/// The result of a command that goes on, as a script prints it. `run` makes it unique.
pub fn printed_running(run: &str, process: usize, output: &str) -> Value {
    let mut result = printed(run, output);
    result["session_id"] = process.into();
    result
}

fn printed(run: &str, output: &str) -> Value {
    let number = run.bytes().fold(0, |sum, byte| (sum * 31 + u32::from(byte)) % 0xff_ffff);
    json!({
        "chunk_id": format!("{number:06x}"),
        "wall_time_seconds": f64::from(number) / 1e6,
        "original_token_count": output.len().div_ceil(4),
        "output": output,
    })
}

/// The item of a command that ran in a script.
pub fn command_item(command: &str, code: i32, output: &str) -> Value {
    json!({
        "type": "CommandExecution",
        "command": ["/bin/bash", "-lc", command],
        "cwd": format!("file://{CWD}"),
        "status": if code == 0 { "completed" } else { "failed" },
        "exit_code": code,
        "aggregated_output": output,
    })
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

    /// The header of a child that has a task name, such as `/root/review`.
    pub fn header_of_task(self, parent: &str, task: &str) -> Self {
        let source = json!({"subagent": {"thread_spawn": {"parent_thread_id": parent}}});
        self.header(json!({"source": source, "agent_path": task}))
    }

    /// Two lines: a launch, and a result that gives only the task name.
    pub fn spawned(self, task: &str) -> Self {
        let name = task.rsplit('/').next().unwrap_or(task);
        let result = json!({"task_name": task}).to_string();
        self.times(1, |log, id| log.launch(id, name, "Go on.").result(id, &result))
    }

    /// What another agent wrote to this one. `kind` is `NEW_TASK`, `MESSAGE` or `FINAL_ANSWER`.
    pub fn mail(self, author: &str, kind: &str, body: &str) -> Self {
        let text = format!("Message Type: {kind}\nSender: {author}\nPayload:\n{body}");
        let content = json!([{"type": "input_text", "text": text}]);
        self.item(json!({"type": "agent_message", "author": author, "content": content}))
    }

    pub fn turn(self, id: &str) -> Self {
        self.event(json!({"type": "task_started", "turn_id": id}))
    }

    /// Merges fields into the payload of the last line.
    pub fn with(self, fields: Value) -> Self {
        self.patched(json!({"payload": fields}))
    }

    pub fn script(self, id: &str, source: &str) -> Self {
        let call = json!({"type": "custom_tool_call", "call_id": id, "name": "exec"});
        self.item(call).with(json!({"input": source}))
    }

    /// The output of a script that did not throw. A value that is no string is printed as JSON.
    pub fn printed(self, call: &str, values: &[Value]) -> Self {
        self.script_output(call, "Script completed", values)
    }

    pub fn threw(self, call: &str, error: &str) -> Self {
        self.script_output(call, "Script failed", &[format!("Script error:\n{error}").into()])
    }

    /// The output of a script, or of a wait for one, that goes on.
    pub fn cell_runs(self, call: &str, cell: usize) -> Self {
        let text = format!("Script running with cell ID {cell}\nWall time 10.0 seconds\nOutput:\n");
        self.result(call, &text)
    }

    pub fn wait_for_cell(self, id: &str, cell: usize) -> Self {
        self.call(id, "wait", json!({"cell_id": cell.to_string()}))
    }

    fn script_output(self, call: &str, first_line: &str, values: &[Value]) -> Self {
        let seconds = self.log.lines.len();
        let mut texts = vec![format!("{first_line}\nWall time {seconds}.5 seconds\nOutput:\n")];
        texts.extend(values.iter().map(|it| it.as_str().map_or(it.to_string(), str::to_owned)));
        let blocks: Value =
            texts.iter().map(|text| json!({"type": "input_text", "text": text})).collect();
        self.item(json!({"type": "custom_tool_call_output", "call_id": call, "output": blocks}))
    }

    /// A completed item. Unless it has an id, it gets one such as a script's items have.
    pub fn step(self, item: Value) -> Self {
        let id = self.log.next_id("exec");
        self.event(json!({"type": "item_completed", "item": {"id": id}}))
            .with(json!({"item": item}))
    }

    /// Says when the last item began.
    pub fn began_ago(self, seconds: u64) -> Self {
        let millis = LogText { seconds_ago: seconds, ..self.log.clone() }.millis();
        self.with(json!({"started_at_ms": millis}))
    }

    /// The output of a command, or of a poll, whose process goes on.
    pub fn process_runs(self, call: &str, process: usize, output: &str) -> Self {
        self.process_output(call, &format!("Process running with session ID {process}"), output)
    }

    pub fn process_exited(self, call: &str, code: i32, output: &str) -> Self {
        self.process_output(call, &format!("Process exited with code {code}"), output)
    }

    fn process_output(self, call: &str, status: &str, output: &str) -> Self {
        let number = self.log.lines.len();
        let header = format!("Chunk ID: {number:06x}\nWall time: {number}.25 seconds\n{status}");
        self.result(call, &format!("{header}\nOriginal token count: {number}\nOutput:\n{output}"))
    }

    pub fn poll(self, id: &str, process: usize) -> Self {
        self.call(id, "write_stdin", json!({"session_id": process, "chars": ""}))
    }

    /// The event that tells of the end of the process that `call` started.
    pub fn process_end(self, call: &str, process: usize, code: i32, output: &str) -> Self {
        self.event(json!({
            "type": "exec_command_end",
            "call_id": call,
            "process_id": process.to_string(),
            "exit_code": code,
            "aggregated_output": output,
        }))
    }

    /// The record of one response's usage, which moves no running total.
    pub fn usage_record(self, response: &str, input: u64, output: u64) -> Self {
        let usage = json!({"input_tokens": input, "output_tokens": output});
        self.line("token_usage_record", json!({"response_id": response, "usage": usage}))
    }
}
