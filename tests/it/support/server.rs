//! A client for `subwatch mcp` that speaks plain JSON-RPC.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdin, Command, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use serde_json::{Value, json};

/// Only so that a test that would hang fails instead.
pub const PATIENCE: Duration = Duration::from_secs(120);

pub struct Server {
    pub process: Child,
    input: Option<ChildStdin>,
    output: Receiver<Value>,
    /// Messages that came while another was awaited.
    pub unclaimed: Vec<Value>,
    last_id: u64,
}

impl Server {
    pub fn start(command: &mut Command) -> Self {
        let mut process = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let (lines, (sender, output)) =
            (BufReader::new(process.stdout.take().unwrap()).lines(), channel());
        std::thread::spawn(move || {
            lines
                .map_while(Result::ok)
                .map_while(|line| line.parse().ok())
                .try_for_each(|message| sender.send(message))
        });
        Self { input: process.stdin.take(), process, output, unclaimed: Vec::new(), last_id: 0 }
    }

    pub fn send_raw(&mut self, line: impl AsRef<[u8]>) {
        self.input.as_mut().unwrap().write_all(&[line.as_ref(), b"\n"].concat()).unwrap();
    }

    pub fn close_input(&mut self) {
        self.input = None;
    }

    /// Sends a request of MCP 2026-07-28, and returns its id.
    pub fn send(&mut self, method: &str, mut params: Value) -> u64 {
        params["_meta"]["io.modelcontextprotocol/protocolVersion"] = json!("2026-07-28");
        params["_meta"]["io.modelcontextprotocol/clientCapabilities"] = json!({});
        self.last_id += 1;
        self.send_raw(
            json!({"jsonrpc": "2.0", "id": self.last_id, "method": method, "params": params})
                .to_string(),
        );
        self.last_id
    }

    /// The first message that fits.
    pub fn receive(&mut self, fits: impl Fn(&Value) -> bool) -> Value {
        loop {
            if let Some(place) = self.unclaimed.iter().position(&fits) {
                return self.unclaimed.remove(place);
            }
            self.unclaimed.push(self.output.recv_timeout(PATIENCE).expect("the server answers"));
        }
    }

    pub fn request(&mut self, method: &str, params: Value) -> Value {
        let id = self.send(method, params);
        self.receive(|message| message["id"] == id)["result"].take()
    }

    pub fn begin(&mut self, tool: &str, arguments: Value) -> u64 {
        self.send("tools/call", json!({"name": tool, "arguments": arguments}))
    }

    /// The reply to a call that was begun, or the text of its error.
    pub fn finish(&mut self, id: u64) -> Result<Value, String> {
        let mut message = self.receive(|message| message["id"] == id);
        let text = message["result"]["content"][0]["text"]
            .as_str()
            .unwrap_or_else(|| panic!("{message}"))
            .to_owned();
        let reply = message["result"]["structuredContent"].take();
        if message["result"]["isError"] == true {
            assert_eq!(reply, Value::Null, "an error is text only");
            return Err(text);
        }
        assert_eq!(reply.to_string(), text, "the text is the same JSON");
        Ok(reply)
    }

    pub fn try_call(&mut self, tool: &str, arguments: Value) -> Result<Value, String> {
        let id = self.begin(tool, arguments);
        self.finish(id)
    }

    #[track_caller]
    pub fn call(&mut self, tool: &str, arguments: Value) -> Value {
        self.try_call(tool, arguments).unwrap()
    }

    /// The text of the error, which has to be of this kind.
    #[track_caller]
    pub fn refuses(&mut self, kind: &str, tool: &str, arguments: Value) -> String {
        let error = self
            .try_call(tool, arguments)
            .map(|reply| format!("{:.300}", reply.to_string()))
            .unwrap_err();
        assert!(error.starts_with(&format!("{kind}: ")), "expected {kind}, got {error}");
        error
    }

    /// The rows of every page, each of which has to be under 40,000 characters.
    #[track_caller]
    pub fn all_rows(&mut self, tool: &str, list: &str, mut arguments: Value) -> Value {
        let mut rows = Vec::new();
        loop {
            let mut page = self.call(tool, arguments.clone());
            assert!(page.to_string().chars().count() < 40_000);
            rows.append(page[list].as_array_mut().unwrap());
            arguments["offset"] = page["next_offset"].take();
            if arguments["offset"].is_null() {
                return rows.into();
            }
        }
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        _ = self.process.kill();
        _ = self.process.wait();
    }
}
