//! The items of the conversation: messages, reasoning, calls and their outputs.

use memchr::memmem;

use super::{results, user};
use crate::api::CallStatus;
use crate::client::Emit;
use crate::event::{Body, Call, CallResult, Ending, Event, InjectionKind, Input};
use crate::json::{Json, Text};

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
        "tool_search_call" => call(call_id.key(), kind, Input::Value(arguments)),
        "tool_search_output" => {
            let body = Body::Data(item.get("tools"));
            emit(Event::Result(CallResult {
                call: call_id.key(),
                status: CallStatus::Ok,
                body,
                is_from_person: false,
                details: item,
            }));
        }
        // A web search runs at the provider, and gets no output item.
        "web_search_call" => {
            let id = Some(item.fingerprint(&[]));
            call(id, kind, Input::Value(action));
            emit(Event::Result(results::of_output(id, output)));
        }
        "function_call_output" | "custom_tool_call_output" => {
            emit(Event::Result(results::of_output(call_id.key(), output)));
            user::awaited_agents(output, emit);
        }
        "message" => message(item, emit),
        "agent_message" => user::agent_message(item, emit),
        "additional_tools" => {
            let tools = Body::Data(item.get("tools"));
            emit(Event::injection(InjectionKind::Tools, "Tool definitions", tools));
        }
        "reasoning" => emit(Event::Thinking(Body::Blocks(summary))),
        _ => {}
    }
}

/// The summary of a compaction looks like a final answer, but the turn goes on.
pub fn summary<'a>(item: Json<'a>, emit: Emit<'_, 'a>) {
    emit(Event::aside("Summary of the earlier conversation", item.get("content")));
}

fn message<'a>(item: Json<'a>, emit: Emit<'_, 'a>) {
    let [role, content, phase] = item.pick(["role", "content", "phase"]);
    let role = role.word();
    let mut has_plan = false;
    for block in content.items() {
        let [kind, text] = block.pick(["type", "text"]);
        match (&*role, text.text()) {
            ("assistant", Some(text)) if kind.word() == "output_text" => {
                has_plan |= holds_plan(text);
                emit(Event::Text(text));
            }
            ("assistant", _) => {}
            ("user", _) => user::said(Body::Blocks(block), emit),
            _ => emit(Event::aside("Instructions from the client", block)),
        }
    }
    match &*phase.word() {
        "commentary" => emit(Event::Underway),
        _ if has_plan => emit(Event::end(Ending::PlanProposed)),
        "final_answer" => emit(Event::end(Ending::Finished)),
        _ => {}
    }
}

/// An answer that only mentions the tag does not start a line with it.
fn holds_plan(text: Text) -> bool {
    if memmem::find(text.raw(), b"proposed_plan").is_none() {
        return false;
    }
    let text = text.decode();
    text.contains("</proposed_plan>")
        && text.lines().any(|line| line.starts_with("<proposed_plan>"))
}
