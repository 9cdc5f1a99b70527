//! What the output of a tool call means. It has no error flag: it says how the call went in a JSON
//! wrapper, or in its first lines.

use crate::api::CallStatus;
use crate::event::{Body, CallResult, Launched};
use crate::json::Json;
use crate::key::Key;
use crate::prelude::*;
use crate::words;

const FAILURE_STARTS: [&str; 7] = [
    "Script failed",
    "apply_patch verification failed",
    "failed to parse function arguments",
    "failed in sandbox",
    "execution error",
    "exec_command failed",
    "unsupported call",
];

/// Lines that come before a command's output, and that say nothing of how it went.
const PREAMBLE: [&str; 4] = ["Chunk ID:", "Wall time", "Original token count:", "Output:"];
const MAX_PREAMBLE_LINES: usize = 6;

pub fn of_output(call: Option<Key>, output: Json<'_>) -> CallResult<'_> {
    if let Some((text, status)) = from_wrapper(output) {
        return CallResult { call, status, body: Body::Plain(text.into()), details: output };
    }
    let body = Body::Blocks(output);
    CallResult { call, status: status(&body.start(400)), body, details: output }
}

/// Reads `{"output": …, "metadata": {"exit_code": …}}`, which is JSON within a string.
fn from_wrapper(output: Json) -> Option<(String, CallStatus)> {
    let wrapper = output.text().filter(|text| text.raw().starts_with(b"{"))?.decode();
    let [text, metadata] = Json::parse(wrapper.as_bytes()).ok()?.pick(["output", "metadata"]);
    let exit_code = metadata.get("exit_code").number()?;
    let status = if exit_code == 0.0 { CallStatus::Ok } else { CallStatus::Error };
    Some((text.text()?.decode().into_owned(), status))
}

fn status(start: &str) -> CallStatus {
    let header: Vec<&str> = start.lines().take_while(|line| *line != "Output:").collect();
    for line in &header {
        let code = line.strip_prefix("Process exited with code ");
        if let Some(code) = code.or(line.strip_prefix("Exit code: ")) {
            return if code.trim() == "0" { CallStatus::Ok } else { CallStatus::Error };
        }
    }
    let has_failed = FAILURE_STARTS.iter().any(|failure| start.starts_with(failure));
    // A tool's own output may hold the same words, but hardly as a short line at its very start.
    let says = |words: &str| {
        let is_short_and_early = |line: &&str| line.len() < 60 && line.contains(words);
        (has_failed && start.contains(words)) || header.iter().take(2).any(is_short_and_early)
    };
    if says("rejected by user") {
        CallStatus::Denied
    } else if says("aborted by user") || start == "aborted" {
        CallStatus::Cancelled
    } else if has_failed {
        CallStatus::Error
    } else {
        CallStatus::Ok
    }
}

pub fn without_preamble(result: &str) -> Cow<'_, str> {
    let is_preamble = |line: &str| PREAMBLE.iter().any(|start| line.starts_with(start));
    if !words::start(result, 100).lines().take(2).any(is_preamble) {
        return result.into();
    }
    let mut lines = result.splitn(MAX_PREAMBLE_LINES + 1, '\n');
    let mut kept: Vec<&str> = lines.by_ref().take(MAX_PREAMBLE_LINES).collect();
    kept.retain(|line| !is_preamble(line));
    kept.extend(lines);
    kept.join("\n").into()
}

/// Codex's subagents all run in the background, and end in their own logs.
pub fn launched(result: &CallResult) -> Launched {
    let text = result.body.text();
    let agent = Json::parse(text.as_bytes()).unwrap_or_default().get("agent_id").string();
    Launched { agent, may_be_running: true }
}
