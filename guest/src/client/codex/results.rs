//! What the output of a tool call means. It has no error flag: it says how the call went in a JSON
//! wrapper, or in its first lines.

use super::tools;
use crate::api::CallStatus;
use crate::event::{Body, CallResult, Expected, Job, Launched, Returned};
use crate::json::Json;
use crate::key::Key;
use crate::prelude::*;
use crate::words;

const FAILURE_STARTS: [&str; 13] = [
    "Script failed",
    "apply_patch verification failed",
    "failed to parse function arguments",
    "failed in sandbox",
    "execution error",
    "exec_command failed",
    "unsupported call",
    "write_stdin failed:",
    "collab spawn failed:",
    "collab tool failed:",
    "unable to locate image",
    "patch rejected",
    "approval request failed",
];

/// Lines that come before a command's output, and that say nothing of how it went.
const PREAMBLE: [&str; 4] = ["Chunk ID:", "Wall time", "Original token count:", "Output:"];
const MAX_PREAMBLE_LINES: usize = 6;

const PROCESS_RUNS: &str = "Process running with session ID ";
const PROCESS_EXITED: &str = "Process exited with code ";
const SCRIPT_RUNS: &str = "Script running with cell ID ";

/// How the result of `request_user_input` begins, as it stands in the log.
const ANSWERS_START: &[u8] = br#"{\"answers\":"#;

/// The members of a printed command result that differ on every run.
const CHANGING_MEMBERS: [&str; 3] = ["chunk_id", "wall_time_seconds", "original_token_count"];

pub fn of_output(call: Option<Key>, output: Json<'_>) -> CallResult<'_> {
    if let Some((text, status)) = from_wrapper(output) {
        let body = Body::Plain(text.into());
        return CallResult { call, status, body, is_from_person: false, details: output };
    }
    let body = Body::Blocks(output);
    let is_from_person = output.text().is_some_and(|text| text.raw().starts_with(ANSWERS_START));
    CallResult { call, status: status(&body), body, is_from_person, details: output }
}

/// Reads `{"output": …, "metadata": {"exit_code": …}}`, which is JSON within a string.
pub fn from_wrapper(output: Json) -> Option<(String, CallStatus)> {
    let wrapper = output.text().filter(|text| text.raw().starts_with(b"{"))?.decode();
    let [text, metadata] = Json::parse(wrapper.as_bytes()).ok()?.pick(["output", "metadata"]);
    let exit_code = metadata.get("exit_code").number()?;
    let status = if exit_code == 0.0 { CallStatus::Ok } else { CallStatus::Error };
    Some((text.text()?.decode().into_owned(), status))
}

fn status(body: &Body) -> CallStatus {
    let start = body.start(400);
    let header: Vec<&str> = start.lines().take_while(|line| *line != "Output:").collect();
    for line in &header {
        let code = line.strip_prefix(PROCESS_EXITED);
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
    if says("rejected by user") || (has_failed && is_refusal(&body.text())) {
        CallStatus::Denied
    } else if says("aborted by user") || start == "aborted" {
        CallStatus::Cancelled
    } else if has_failed {
        CallStatus::Error
    } else {
        CallStatus::Ok
    }
}

/// The cause of a failure may follow a long command, or all that a script printed.
fn is_refusal(failure: &str) -> bool {
    let cause = match failure.rsplit_once("Script error:") {
        Some((_, error)) => error,
        None if failure.starts_with("exec_command failed") => failure,
        None => words::start(failure, 400),
    };
    cause.contains("Rejected(")
}

pub fn returned<'t>(result: &CallResult, text: &'t str, expected: Expected) -> Returned<'t> {
    let mut returned = Returned::new(without_preamble(text), result.status);
    let header = || words::start(text, 400).lines().take_while(|line| *line != "Output:");
    if text.starts_with("Script ") {
        let cell = text.lines().next().and_then(|line| line.strip_prefix(SCRIPT_RUNS));
        returned.running.extend(cell.map(|number| job(tools::cell_job(number.trim()))));
        for block in result.details.items() {
            read_printed(block.get("text"), &mut returned);
        }
        let is_piece = expected == Expected::NewsOfJob || !returned.running.is_empty();
        if is_piece && let Some(output) = bare_output(result.details) {
            returned.text = output.into();
        }
        returned.text = without_changing_members(&returned.text).into();
    } else if text.starts_with("Chunk ID:") || text.starts_with("Wall time") {
        let process = header().find_map(|line| line.strip_prefix(PROCESS_RUNS));
        returned.running.extend(process.map(|number| job(tools::process_job(number.trim()))));
    }
    if returned.status == CallStatus::Ok {
        result.body.tell_images_apart(&mut returned.text);
    }
    let tells_of_an_end =
        header().any(|line| line.starts_with(PROCESS_EXITED) || line == "Script failed");
    match expected {
        // The poll itself went well.
        Expected::NewsOfJob if tells_of_an_end && returned.status == CallStatus::Error => {
            returned.status = CallStatus::Ok;
            returned.failed_command = Some(returned.text.to_string());
        }
        Expected::Launch | Expected::Anything => {
            let launched = Json::parse(text.as_bytes()).unwrap_or_default();
            let is_refusal = expected == Expected::Launch && !launched.is_object();
            if is_refusal && returned.status == CallStatus::Ok {
                returned.status = CallStatus::Error;
            }
            // Codex's subagents all run in the background, and end in their own logs.
            let [agent, name] = launched.pick(["agent_id", "task_name"]).map(Json::string);
            returned.launched = Some(Launched { agent, name, may_be_running: true, verdict: None });
        }
        Expected::NewsOfJob | Expected::Ordinary => {}
    }
    returned
}

/// Codex is not woken by a job's end, so the model has to poll.
fn job(id: String) -> Job {
    Job { id, is_in_background: false, group: None }
}

/// Reads the results of commands in a block that a script printed. A command's own output is a
/// string there, so whatever it printed is not taken for one.
fn read_printed(block: Json, returned: &mut Returned) {
    let Some(text) = block.text().filter(|text| matches!(text.raw(), [b'{' | b'[', ..])) else {
        return;
    };
    let text = text.decode();
    let mut values = vec![Json::parse(text.as_bytes()).unwrap_or_default()];
    while let Some(value) = values.pop() {
        let [wall_time, exit_code, process, output] =
            value.pick(["wall_time_seconds", "exit_code", "session_id", "output"]);
        if !wall_time.exists() || !output.exists() {
            values.extend(value.items().chain(value.members().map(|(_, member)| member)));
        } else if let Some(code) = exit_code.number() {
            if code != 0.0 && returned.failed_command.is_none() {
                returned.failed_command = Some(format!("Exit code {code}\n{}", output.decoded()));
            }
        } else {
            returned.running.extend(tools::process_id(process).map(job));
        }
    }
}

/// What a script printed, with only the output of each command's result. A command's output comes
/// in any number of such pieces, so what stands around them must not count.
fn bare_output(blocks: Json) -> Option<String> {
    let mut texts = blocks.items().map(|block| block.get("text").decoded());
    texts.next().filter(|header| header.trim_end().ends_with("Output:"))?;
    let bare = |text: Cow<str>| {
        let printed = Json::parse(text.as_bytes()).unwrap_or_default();
        match printed.pick(["wall_time_seconds", "output"]) {
            [time, output] if time.exists() && output.exists() => output.decoded().into_owned(),
            _ => text.to_string(),
        }
    };
    Some(texts.map(bare).collect::<Vec<_>>().join("\n"))
}

fn without_preamble(result: &str) -> Cow<'_, str> {
    let is_preamble = |line: &str| {
        PREAMBLE.iter().chain(&[PROCESS_RUNS, SCRIPT_RUNS]).any(|start| line.starts_with(start))
    };
    if !words::start(result, 100).lines().take(2).any(is_preamble) {
        return result.into();
    }
    let mut lines = result.splitn(MAX_PREAMBLE_LINES + 1, '\n');
    let mut kept: Vec<&str> = lines.by_ref().take(MAX_PREAMBLE_LINES).collect();
    kept.retain(|line| !is_preamble(line));
    kept.extend(lines);
    kept.join("\n").into()
}

/// A script may print a result within other JSON, or within a string within that, so this goes by
/// the text and not by its structure.
fn without_changing_members(text: &str) -> String {
    let mut text = text.to_owned();
    for name in CHANGING_MEMBERS {
        let mut parts = text.split(name);
        let mut kept = parts.next().unwrap_or_default().to_owned();
        for after_name in parts {
            let value = after_name.trim_start_matches(['\\', '"', '\'', ':', '=', ' ']);
            kept.push_str(value.trim_start_matches(is_in_id_or_number));
        }
        text = kept;
    }
    text
}

fn is_in_id_or_number(character: char) -> bool {
    character.is_ascii_alphanumeric() || matches!(character, '.' | '-' | '+')
}
