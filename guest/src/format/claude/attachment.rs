//! `attachment` lines: what the client adds to the conversation, and its own requests to a model.

use super::{assistant, user};
use crate::event::{Body, Context, Event, Origin, Purpose, ResponseId, Usage};
use crate::format::Emit;
use crate::json::Json;
use crate::prelude::*;

pub fn events<'a>(line: Json<'a>, emit: Emit<'_, 'a>) {
    let [attachment, rendered] = line.pick(["attachment", "rendered"]);
    let kind = attachment.get("type").word();
    let mut context =
        |origin, label: Cow<'a, str>, body| emit(Event::Context(Context { origin, label, body }));
    match &*kind {
        "prompt_snapshot" => {
            let [system, tools] = attachment.pick(["systemPrompt", "tools"]);
            context(Origin::SystemPrompt, "System prompt".into(), Body::Blocks(system));
            if tools.is_array() {
                context(Origin::Tools, "Tool definitions".into(), Body::Data(tools));
            }
        }
        "queued_command" => {
            let prompt = attachment.get("prompt");
            let texts =
                core::iter::once(prompt).chain(prompt.items().map(|block| block.get("text")));
            texts
                .filter(|text| text.text().is_some())
                .for_each(|text| user::said(text, false, emit));
        }
        "model_call" => model_call(attachment, emit),
        "hook_success" if !rendered.exists() => {}
        _ => {
            let [content, text, lines, file] =
                attachment.pick(["content", "text", "addedLines", "filename"]);
            let body = match [rendered, content, text, lines].into_iter().find(|body| body.exists())
            {
                Some(body) if body.is_object() => Body::Data(body),
                Some(body) => Body::Blocks(body),
                None => return,
            };
            let label =
                file.string().map_or_else(|| kind.replace('_', " "), |file| format!("file {file}"));
            context(Origin::Client, format!("Attached {label}").into(), body);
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
        let id = request.key().map_or(ResponseId::Missing, ResponseId::Global);
        let (tokens, fast) = (assistant::tokens(usage), usage.get("speed").word() == "fast");
        emit(Event::Usage(Usage {
            id,
            model,
            tokens,
            context: 0,
            is_final: true,
            fast,
            purpose: Purpose::Compaction,
        }));
    }
}
