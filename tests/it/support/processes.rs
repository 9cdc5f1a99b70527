//! Processes that stand in for a client, and the traces that a client leaves of itself.

use std::fs;
use std::io::{BufRead, BufReader};
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};

use rustix::process::{Pid, Signal, kill_process};
use serde_json::{Value, json};

use super::Home;
use super::claude::{Record, SESSION};

pub struct StandIn(Child);

impl StandIn {
    pub fn start() -> Self {
        Self(Command::new("sleep").arg("600").spawn().unwrap())
    }

    /// One that holds a Codex thread's lock by the time that this returns.
    pub fn holding_lock(home: &Home, thread: &str) -> Self {
        let lock = home.write(&format!("codex/thread-writer-locks/{thread}.lock"), "");
        let mut flock = Command::new("flock");
        flock.arg("--no-fork").arg(lock).args(["sh", "-c", "echo held; exec sleep 600"]);
        let mut child = flock.stdout(Stdio::piped()).spawn().unwrap();
        BufReader::new(child.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        Self(child)
    }

    pub fn pid(&self) -> u32 {
        self.0.id()
    }

    pub fn signal(&self, signal: Signal) {
        kill_process(Pid::from_child(&self.0), signal).unwrap();
    }
}

impl Drop for StandIn {
    fn drop(&mut self) {
        _ = self.0.kill();
        _ = self.0.wait();
    }
}

impl Home {
    /// Writes Claude Code's record of a process that is busy in [`SESSION`], but for `fields`.
    pub fn register(&self, pid: u32, fields: Value) -> PathBuf {
        let stat = fs::read_to_string(format!("/proc/{pid}/stat")).unwrap();
        let start = stat.rsplit_once(") ").unwrap().1.split(' ').nth(19).unwrap();
        let machine = fs::read_to_string("/etc/machine-id").unwrap_or_default();
        let namespace = fs::read_link("/proc/self/ns/pid").unwrap();
        let now = jiff::Timestamp::now().as_millisecond();
        let record = json!({
            "pid": pid,
            "procStart": start,
            "pidDomain": format!("linux:{}:{}", machine.trim(), namespace.display()),
            "sessionId": SESSION,
            "startedAt": now - 600_000,
            "status": "busy",
            "statusUpdatedAt": now,
        });
        // A reader that met it half written would make the test depend on timing.
        let draft = self.write("claude/sessions/draft", record.with(fields).to_string());
        let path = draft.with_file_name(format!("{pid}.json"));
        fs::rename(draft, &path).unwrap();
        path
    }
}

pub fn at_a_prompt() -> Value {
    json!({"status": "waiting", "waitingFor": "permission prompt"})
}
