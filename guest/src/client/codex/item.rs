//! The items of the conversation: messages, reasoning, calls and their outputs.

use super::results;
use crate::client::Emit;
use crate::event::{Body, Call, Ending, Event, InjectionKind, Input, Notice, Verdict};
use crate::json::Json;
use crate::key::Key;
use crate::prelude::*;
use crate::words;

const NOTIFICATION: &str = "<subagent_notification>";

/// How text begins that Codex put in the user's role, and what to call it.
const INJECTED: [(&str, &str); 9] = [
    ("# AGENTS.md instructions", "AGENTS.md"),
    ("<user_instructions>", "AGENTS.md"),
    ("<environment_context>", "Environment"),
    ("<turn_aborted>", "Interruption"),
    (NOTIFICATION, "Subagent notification"),
    ("<user_shell_command>", "Shell output"),
    ("<skill>", "Skill"),
    ("<permissions instructions>", "Permissions"),
    ("<recommended_plugins>", "Plugins"),
];

pub fn is_text_block(block: Json) -> bool {
    matches!(&*block.get("type").word(), "input_text" | "output_text")
}

pub fn events<'a>(item: Json<'a>, emit: Emit<'_, 'a>) {
    let [kind, call_id, name, namespace, arguments, input, action, output, summary] = item.pick([
        "type",
        "call_id",
        "name",
        "namespace",
        "arguments",
        "input",
        "action",
        "output",
        "summary",
    ]);
    let mut call = |id, name: Json<'a>, input| {
        if let Some(name) = name.text() {
            emit(Event::Call(Call { id, response: None, name, namespace, input }));
        }
    };
    match &*kind.word() {
        "function_call" => call(call_id.key(), name, Input::Encoded(arguments)),
        "custom_tool_call" => call(call_id.key(), name, Input::Value(input)),
        "local_shell_call" => call(call_id.key(), kind, Input::Value(action)),
        // A web search runs at the provider, and gets no output item.
        "web_search_call" => {
            let id = Some(item.fingerprint(&[]));
            call(id, kind, Input::Value(action));
            emit(Event::Result(results::of_output(id, output)));
        }
        "function_call_output" | "custom_tool_call_output" => {
            emit(Event::Result(results::of_output(call_id.key(), output)));
            awaited_agents(output, emit);
        }
        "message" => message(item, emit),
        "reasoning" => emit(Event::Thinking(Body::Blocks(summary))),
        _ => {}
    }
}

fn message<'a>(item: Json<'a>, emit: Emit<'_, 'a>) {
    let [role, content, phase] = item.pick(["role", "content", "phase"]);
    let role = role.word();
    for block in content.items() {
        let [kind, text] = block.pick(["type", "text"]);
        match (&*role, text.text()) {
            ("assistant", Some(text)) if kind.word() == "output_text" => emit(Event::Text(text)),
            ("assistant", _) => {}
            ("user", _) => said(Body::Blocks(block), emit),
            _ => {
                let label = "Instructions from the client";
                emit(Event::injection(InjectionKind::Aside, label, Body::Blocks(block)));
            }
        }
    }
    match &*phase.word() {
        "commentary" => emit(Event::Underway),
        "final_answer" => emit(Event::end(Ending::Finished)),
        _ => {}
    }
}

/// Text in the user's role, told apart by how it begins.
fn said<'a>(body: Body<'a>, emit: Emit<'_, 'a>) {
    let start = body.start(40);
    let start = start.trim_start();
    let Some((mark, label)) = INJECTED.iter().find(|(mark, _)| start.starts_with(mark)) else {
        return emit(Event::Prompt(body));
    };
    if *mark == NOTIFICATION
        && let Some(inside) = words::tagged(&body.text(), "subagent_notification")
        && let Ok(notification) = Json::parse(inside.as_bytes())
    {
        let [id, path, status] = notification.pick(["agent_id", "agent_path", "status"]);
        notice(id.string().or(path.string()), status, emit);
    }
    emit(Event::injection(InjectionKind::Aside, *label, body));
}

/// A wait for subagents gives `{"status": {<id>: <status>}, "timed_out": …}`.
fn awaited_agents(output: Json, emit: Emit) {
    let Some(text) = output.text() else { return };
    if !text.raw().starts_with(br#"{\"status\""#) {
        return;
    }
    let text = text.decode();
    let [by_agent, timed_out] =
        Json::parse(text.as_bytes()).unwrap_or_default().pick(["status", "timed_out"]);
    if timed_out.exists() {
        for (agent, status) in by_agent.members() {
            notice(Some(agent.start(200).into_owned()), status, emit);
        }
    }
}

/// A status is `{"completed": <report>}`, `{"errored": <cause>}` or a bare word.
fn notice(agent: Option<String>, status: Json, emit: Emit) {
    let [completed, errored] = status.pick(["completed", "errored"]);
    let verdict = match &*status.word() {
        _ if completed.exists() => Verdict::Completed,
        _ if errored.exists() => Verdict::Failed,
        "shutdown" => Verdict::Dismissed,
        _ => return,
    };
    if let Some(agent) = agent {
        emit(Event::Notice(Notice { agent, verdict, is_queued: false, key: Key::default() }));
    }
}
