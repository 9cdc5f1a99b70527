//! The items of the conversation: messages, reasoning, calls and their outputs.

use super::tools;
use crate::event::{
    Body, Call, CallResult, Context, Ending, Event, Input, Launched, Origin, Status,
};
use crate::format::Emit;
use crate::json::{Json, Text};

/// How text begins that Codex put in the user's role, and what to call it.
const INJECTED: [(&str, &str); 9] = [
    ("# AGENTS.md instructions", "AGENTS.md"),
    ("<user_instructions>", "AGENTS.md"),
    ("<environment_context>", "Environment"),
    ("<turn_aborted>", "Interruption"),
    ("<subagent_notification>", "Subagent notification"),
    ("<user_shell_command>", "Shell output"),
    ("<skill>", "Skill"),
    ("<permissions instructions>", "Permissions"),
    ("<recommended_plugins>", "Plugins"),
];

const FAILURE_STARTS: [&str; 7] = [
    "Script failed",
    "apply_patch verification failed",
    "failed to parse function arguments",
    "failed in sandbox",
    "execution error",
    "exec_command failed",
    "unsupported call",
];

pub fn is_kind(kind: &str) -> bool {
    matches!(
        kind,
        "message"
            | "reasoning"
            | "function_call"
            | "function_call_output"
            | "custom_tool_call"
            | "custom_tool_call_output"
            | "local_shell_call"
    )
}

pub fn events<'a>(item: Json<'a>, emit: Emit<'_, 'a>) {
    let [kind, call, name, arguments, input, action, output, summary] =
        item.pick(["type", "call_id", "name", "arguments", "input", "action", "output", "summary"]);
    let kind_name = kind.word();
    let (name, input) = match &*kind_name {
        "message" => return message(item, emit),
        "reasoning" => return emit(Event::Thinking(Body::Blocks(summary))),
        "function_call_output" | "custom_tool_call_output" => {
            return emit(Event::Result(result(call, output)));
        }
        "function_call" => (name.text(), Input::Encoded(arguments)),
        "custom_tool_call" => (name.text(), Input::Value(input)),
        "local_shell_call" | "web_search_call" => (kind.text(), Input::Value(action)),
        _ => return,
    };
    let Some(name) = name else { return };
    // A web search runs at the provider, and gets no output item.
    let is_done = kind_name == "web_search_call";
    let id = if is_done { Some(item.fingerprint(&[])) } else { call.key() };
    emit(Event::Call(Call { id, response: None, name, input, interpret: tools::action }));
    if is_done {
        emit(Event::Result(CallResult { call: id, ..result(call, output) }));
    }
}

fn message<'a>(item: Json<'a>, emit: Emit<'_, 'a>) {
    let [role, content, phase] = item.pick(["role", "content", "phase"]);
    let role = role.word();
    for block in content.items() {
        let [kind, text] = block.pick(["type", "text"]);
        let body = Body::Blocks(block);
        let injected = |label: &'static str, body| {
            Event::Context(Context { origin: Origin::Client, label: label.into(), body })
        };
        match (&*role, text.text()) {
            ("assistant", Some(text)) if kind.word() == "output_text" => emit(Event::Text(text)),
            ("assistant", _) => {}
            ("user", _) => {
                let start = body.start(40);
                match INJECTED.iter().find(|(tag, _)| start.trim_start().starts_with(tag)) {
                    Some((_, label)) => emit(injected(label, body)),
                    None => emit(Event::Prompt(body)),
                }
            }
            _ => emit(injected("Instructions from the client", body)),
        }
    }
    match &*phase.word() {
        "commentary" => emit(Event::Underway),
        "final_answer" => emit(Event::End(Ending::Finished)),
        _ => {}
    }
}

/// An output has no error flag: it says how it went in a JSON wrapper or in its first lines.
fn result<'a>(call: Json<'a>, output: Json<'a>) -> CallResult<'a> {
    let (body, status) = unwrapped(output).unwrap_or_else(|| {
        let body = Body::Blocks(output);
        let status = status(&body.start(400));
        (body, status)
    });
    CallResult { call: call.key(), status, body, details: output, interpret: launched }
}

fn unwrapped<'a>(output: Json) -> Option<(Body<'a>, Status)> {
    let wrapper = output.text().filter(|text| text.raw().starts_with(b"{"))?.decode();
    let [text, metadata] = Json::parse(wrapper.as_bytes()).ok()?.pick(["output", "metadata"]);
    let status =
        if metadata.get("exit_code").number()? == 0.0 { Status::Ok } else { Status::Error };
    Some((Body::Plain(text.text().map(Text::decode)?.into_owned().into()), status))
}

fn status(start: &str) -> Status {
    let header = || start.lines().take_while(|line| *line != "Output:");
    let code = header().find_map(|line| {
        line.strip_prefix("Process exited with code ").or(line.strip_prefix("Exit code: "))
    });
    let failed = FAILURE_STARTS.iter().any(|failure| start.starts_with(failure));
    let says = |words| {
        (failed && start.contains(words))
            || header().take(2).any(|line| line.len() < 60 && line.contains(words))
    };
    match code {
        Some(code) if code.trim() == "0" => Status::Ok,
        Some(_) => Status::Error,
        None if says("rejected by user") => Status::Denied,
        None if says("aborted by user") || start == "aborted" => Status::Cancelled,
        None if failed => Status::Error,
        None => Status::Ok,
    }
}

/// Codex's subagents all run in the background, and end in their own logs.
fn launched(result: &CallResult) -> Launched {
    let agent = Json::parse(result.body.text().as_bytes())
        .ok()
        .and_then(|reply| reply.get("agent_id").string());
    Launched { agent, may_be_running: true }
}
