//! `attachment` lines: what the client adds to the conversation, and its own requests to a model.

use super::{assistant, cost_record, user};
use crate::api::SideRequest;
use crate::client::Emit;
use crate::event::{Body, Ending, Event, InjectionKind, ResponseId, Usage};
use crate::json::Json;
use crate::prelude::*;

pub fn events<'a>(line: Json<'a>, emit: Emit<'_, 'a>) {
    let [attachment, rendered] = line.pick(["attachment", "rendered"]);
    match &*attachment.get("type").word() {
        "prompt_snapshot" => prompt_snapshot(attachment, emit),
        "queued_command" => queued_command(attachment.get("prompt"), emit),
        "model_call" => model_call(attachment, emit),
        "max_turns_reached" => emit(Event::end(Ending::TurnLimit)),
        "model" => {
            let id = attachment.get("identity").get("modelId").word();
            emit(Event::WindowChosen(cost_record::window_of_variant(&id)));
            aside("model", attachment, rendered, emit);
        }
        // These are for the person, unless the line has the words that the model got.
        "hook_success" | "hook_system_message" if !rendered.exists() => {}
        kind => aside(kind, attachment, rendered, emit),
    }
}

fn prompt_snapshot<'a>(attachment: Json<'a>, emit: Emit<'_, 'a>) {
    let [system, tools] = attachment.pick(["systemPrompt", "tools"]);
    emit(Event::injection(InjectionKind::SystemPrompt, "System prompt", Body::Blocks(system)));
    if tools.is_array() {
        emit(Event::injection(InjectionKind::Tools, "Tool definitions", Body::Data(tools)));
    }
}

fn queued_command<'a>(prompt: Json<'a>, emit: Emit<'_, 'a>) {
    let in_blocks = prompt.items().map(|block| block.get("text"));
    for text in core::iter::once(prompt).chain(in_blocks) {
        if text.text().is_some() {
            user::said(text, false, emit);
        }
    }
}

/// One line says what was sent, and a later one what came back.
fn model_call<'a>(attachment: Json<'a>, emit: Emit<'_, 'a>) {
    let [sent, came] = attachment.pick(["sent", "came"]);
    if sent.is_object() {
        emit(Event::Model(sent.get("model")));
    }
    let [request, model, usage] = came.pick(["requestId", "model", "usage"]);
    if usage.is_object() {
        let id = ResponseId::of(request);
        emit(Event::Usage(Usage {
            premiums: assistant::premiums(usage),
            side_request: Some(SideRequest::Compaction),
            ..Usage::new(id, model, assistant::tokens(usage))
        }));
    }
}

fn aside<'a>(kind: &str, attachment: Json<'a>, rendered: Json<'a>, emit: Emit<'_, 'a>) {
    let [content, text, lines, file] =
        attachment.pick(["content", "text", "addedLines", "filename"]);
    let body = match [rendered, content, text, lines].into_iter().find(|body| body.exists()) {
        Some(body) if body.is_object() => Body::Data(body),
        Some(body) => Body::Blocks(body),
        None => return,
    };
    let label = match file.string() {
        Some(file) => format!("Attached file {file}"),
        None => format!("Attached {}", kind.replace('_', " ")),
    };
    emit(Event::injection(InjectionKind::Aside, label, body));
}
