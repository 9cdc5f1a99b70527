//! A running server, and a client small enough to misbehave on purpose.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use crate::support::Home;
use crate::support::claude::{launches, runs, user};

pub const OWNER: &str = "the-owners-token";

/// Only so that a test that would hang fails instead.
const TIMEOUT: Duration = Duration::from_secs(120);

pub struct Served {
    pub process: Child,
    pub port: u16,
    pub banner: String,
}

impl Served {
    pub fn start(home: &Home, flags: &[&str]) -> Self {
        Self::of(
            home.command().env("MCP_AUTH_TOKEN", OWNER).args(["serve", "--port", "0"]).args(flags),
        )
    }

    pub fn of(command: &mut Command) -> Self {
        let mut process = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        let lines = BufReader::new(process.stdout.as_mut().unwrap()).lines();
        let banner = lines.take(4).map(Result::unwrap).collect::<Vec<_>>().join("\n");
        let port = banner
            .split("/mcp")
            .next()
            .unwrap()
            .rsplit(':')
            .next()
            .unwrap()
            .parse()
            .expect("a banner");
        Self { process, port, banner }
    }

    pub fn connect(&self) -> TcpStream {
        let stream = TcpStream::connect(("127.0.0.1", self.port)).unwrap();
        stream.set_read_timeout(Some(TIMEOUT)).unwrap();
        stream
    }

    pub fn request(&self, method: &str, path: &str) -> Request<'_> {
        let request = Request {
            server: self,
            line: format!("{method} {path}"),
            headers: Vec::new(),
            body: Vec::new(),
        };
        request
            .header("Host", &format!("127.0.0.1:{}", self.port))
            .header("Connection", "close")
            .token(OWNER)
    }

    pub fn get(&self, path: &str) -> Request<'_> {
        self.request("GET", path)
    }

    pub fn post(&self, path: &str, body: impl ToString) -> Request<'_> {
        let body = body.to_string().into_bytes();
        let request = self.request("POST", path).header("Content-Length", &body.len().to_string());
        Request { body, ..request }.header("Content-Type", "application/json")
    }

    pub fn tool(&self, name: &str, arguments: Value) -> Request<'_> {
        self.post(&format!("/api/tools/{name}"), arguments)
    }

    pub fn rpc(&self, message: Value) -> Request<'_> {
        self.post("/mcp", message).header("Accept", "application/json, text/event-stream")
    }

    /// A call in MCP 2026-07-28.
    pub fn mcp_tool(&self, name: &str, arguments: Value) -> Request<'_> {
        let meta = json!({
            "io.modelcontextprotocol/protocolVersion": "2026-07-28",
            "io.modelcontextprotocol/clientCapabilities": {},
        });
        let params = json!({"name": name, "arguments": arguments, "_meta": meta});
        let request =
            self.rpc(json!({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params}));
        request
            .header("MCP-Protocol-Version", "2026-07-28")
            .header("Mcp-Method", "tools/call")
            .header("Mcp-Name", name)
    }

    /// Starts `request`, and returns once it holds the only permit that `--max-calls 1` gives. It
    /// starts again if a probe took the permit first.
    pub fn occupy(&self, request: &Request) -> TcpStream {
        let mut stream = request.begin();
        eventually("the call takes the only permit", || {
            let mut start = [0; 12];
            stream.set_nonblocking(true).unwrap();
            if stream.peek(&mut start).is_ok() && start.ends_with(b"429") {
                stream = request.begin();
            }
            self.get("/api/me").send().status == 429
        });
        stream.set_nonblocking(false).unwrap();
        stream
    }

    pub fn await_status(&self, status: u16) {
        eventually(&format!("the server answers {status}"), || {
            self.get("/api/me").send().status == status
        });
    }
}

impl Drop for Served {
    fn drop(&mut self) {
        _ = self.process.kill();
        _ = self.process.wait();
    }
}

pub struct Request<'a> {
    server: &'a Served,
    line: String,
    headers: Vec<(&'static str, String)>,
    body: Vec<u8>,
}

impl Request<'_> {
    pub fn header(self, name: &'static str, value: &str) -> Self {
        let mut request = self.without(name);
        request.headers.push((name, value.into()));
        request
    }

    pub fn without(mut self, name: &str) -> Self {
        self.headers.retain(|(known, _)| *known != name);
        self
    }

    pub fn token(self, token: &str) -> Self {
        self.header("Authorization", &format!("Bearer {token}"))
    }

    pub fn begin(&self) -> TcpStream {
        let headers: String =
            self.headers.iter().map(|(name, value)| format!("{name}: {value}\r\n")).collect();
        let mut stream = self.server.connect();
        stream
            .write_all(
                &[format!("{} HTTP/1.1\r\n{headers}\r\n", self.line).as_bytes(), &self.body]
                    .concat(),
            )
            .unwrap();
        stream
    }

    pub fn send(&self) -> Response {
        Response::read(self.begin())
    }

    /// The body of a success.
    #[track_caller]
    pub fn json(&self) -> Value {
        let response = self.send();
        assert_eq!(response.status, 200, "{}", response.body);
        serde_json::from_str(&response.body).unwrap()
    }

    /// The message of the error, which has to have this status and kind.
    #[track_caller]
    pub fn refused(&self, status: u16, kind: &str) -> String {
        let response = self.send();
        let body: Value = serde_json::from_str(&response.body).unwrap_or_default();
        assert_eq!(
            (response.status, &body["kind"]),
            (status, &json!(kind)),
            "{}: {:.300}",
            self.line,
            response.body
        );
        body["error"].as_str().unwrap().to_owned()
    }
}

pub struct Response {
    pub status: u16,
    head: String,
    /// As it came: an event stream keeps its chunk sizes.
    pub body: String,
}

impl Response {
    pub fn read(mut stream: TcpStream) -> Self {
        let mut text = String::new();
        stream.read_to_string(&mut text).unwrap();
        let (head, body) = text.split_once("\r\n\r\n").expect("a response");
        Self { status: head[9..12].parse().unwrap(), head: head.into(), body: body.into() }
    }

    pub fn header(&self, name: &str) -> Option<&str> {
        self.head.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix(": "))
    }
}

#[track_caller]
pub fn eventually(what: &str, mut holds: impl FnMut() -> bool) {
    let deadline = Instant::now() + TIMEOUT;
    while !holds() {
        assert!(Instant::now() < deadline, "it never happens that {what}");
        std::thread::sleep(Duration::from_millis(20));
    }
}

/// Writes a session whose subagent works on, and returns arguments with which `get_agent_states`
/// waits for it.
pub fn endless_wait(home: &Home) -> Value {
    let [launch, launched] = launches("a1");
    let path = home.session(&[user("go"), launch, launched]);
    home.subagent("a1", &[user("job"), runs("c1", "make")]);
    json!({"session_id": path, "wait_seconds": 600, "stall_seconds": 3600})
}

pub fn recording(prompt: &str) -> Value {
    let block = json!({
        "category": "user", "label": prompt, "char_count": 40, "token_estimate": 10, "turn_n": 0,
    });
    let loop_result = json!({
        "trace": [{"tool": "look", "args": {"at": "pears"}, "status": "ok"}],
        "turns": [{"input_tokens": 1000, "output_tokens": 200, "latency_ms": 900}],
        "input_tokens": 1000, "output_tokens": 200, "total_tokens": 1200, "latency_ms": 900,
        "context_blocks": [block],
    });
    json!({"prompt": prompt, "model_id": crate::support::claude::MODEL, "loop_result": loop_result})
}
