//! `user` lines, most of which no person wrote: results, notices, markers, the client's own text.

use super::results;
use crate::api::CallStatus;
use crate::client::Emit;
use crate::client::task_notification;
use crate::event::{Body, CallResult, Ending, Event, InjectionKind};
use crate::json::Json;
use crate::prelude::*;
use crate::words;

/// What stands before the notice that wakes a subagent.
const WAKE_UP: &str = "[SYSTEM NOTIFICATION";

/// An editor may put these before what was typed, in the same string.
const EDITOR_TAGS: [&str; 3] = ["ide_opened_file", "ide_selection", "ide_diagnostics"];

/// Enough characters to hold any of the marks that text is told by.
const MARK_CHARS: usize = 40;

/// How text begins that the client wrote, and what to call it.
const CLIENT_TEXT: [(&str, &str); 7] = [
    ("<system-reminder>", "System reminder"),
    ("<local-command-caveat>", "Local command"),
    ("<local-command-stdout>", "Local command output"),
    ("<local-command-stderr>", "Local command output"),
    ("<bash-stdout>", "Shell output"),
    ("<bash-stderr>", "Shell output"),
    ("<user-prompt-submit-hook>", "Hook output"),
];

pub fn events<'a>(line: Json<'a>, emit: Emit<'_, 'a>) {
    let [message, is_meta, is_summary, ends_turn] =
        line.pick(["message", "isMeta", "isCompactSummary", "toolEndsTurn"]);
    let content = message.get("content");
    if is_summary.is_true() {
        return emit(Event::aside("Summary of the earlier conversation", content));
    }
    if content.text().is_some() {
        said(content, is_meta.is_true(), emit);
    }
    for block in content.items() {
        let [kind, text, call, output, is_error] =
            block.pick(["type", "text", "tool_use_id", "content", "is_error"]);
        match &*kind.word() {
            "tool_result" => {
                let body = Body::Blocks(output);
                let mut status = CallStatus::Ok;
                if is_error.is_true() {
                    status = results::kind_of_error(&body, line);
                }
                let is_from_person = results::is_from_person(output, status);
                let call = call.key();
                emit(Event::Result(CallResult {
                    call,
                    status,
                    body,
                    is_from_person,
                    details: line,
                }));
            }
            "text" if text.text().is_some() => said(text, is_meta.is_true(), emit),
            "image" | "document" => emit(Event::Prompt(Body::Blocks(block))),
            _ => {}
        }
    }
    if ends_turn.is_true() {
        emit(Event::end(Ending::Finished));
    }
}

/// Text in the user's role, told apart by how it begins.
pub fn said<'a>(text: Json<'a>, is_meta: bool, emit: Emit<'_, 'a>) {
    let body = Body::Blocks(text);
    let start = body.start(MARK_CHARS);
    let start = start.trim_start();
    if is_notice(start, is_meta) {
        emit(Event::aside("Task notification", text));
        task_notification::events(&body.text(), false, emit);
        emit(Event::Woken);
    } else if is_meta && start.starts_with("Stop hook feedback:") {
        emit(Event::aside("Hook output", text));
        emit(Event::Underway);
    } else if start.starts_with("<ide_") {
        editor_state_and_prompt(&body.text(), emit);
    } else if start.starts_with("[Request interrupted by user") {
        emit(Event::aside("Interruption", text));
        emit(Event::end(Ending::Interrupted));
    } else if start.starts_with("<command-message>") {
        emit(Event::Prompt(Body::Plain(command(&body.text()).into())));
    } else if start.starts_with("<command-name>") || start.starts_with("<bash-input>") {
        let command = Body::Plain(command(&body.text()).into());
        emit(Event::injection(InjectionKind::Command, "", command));
    } else if let Some((_, label)) = CLIENT_TEXT.iter().find(|(tag, _)| start.starts_with(tag)) {
        emit(Event::aside(label, text));
    } else if is_meta {
        emit(Event::aside("Instructions from the client", text));
    } else {
        emit(Event::Prompt(body));
    }
}

/// What was put in the queue. A notice counts from now, and anything else only if it was typed.
pub fn queued<'a>(content: Json<'a>, emit: Emit<'_, 'a>) {
    let body = Body::Blocks(content);
    if is_notice(body.start(MARK_CHARS).trim_start(), false) {
        return task_notification::events(&body.text(), true, emit);
    }
    let in_blocks = content.items().map(|block| block.get("text"));
    for text in core::iter::once(content).chain(in_blocks).filter(|it| it.text().is_some()) {
        said(text, false, &mut |event| {
            if let Event::Prompt(typed) = event {
                emit(Event::QueuedPrompt(typed));
            }
        });
    }
}

fn is_notice(start: &str, is_meta: bool) -> bool {
    start.starts_with(task_notification::TAG) || (is_meta && start.starts_with(WAKE_UP))
}

fn editor_state_and_prompt(text: &str, emit: Emit) {
    let mut typed = text.trim_start();
    while let Some(tag) = EDITOR_TAGS.iter().find(|tag| typed.starts_with(&format!("<{tag}>"))) {
        typed = typed.split_once(&format!("</{tag}>")).map_or("", |(_, rest)| rest.trim_start());
    }
    let state = text[..text.len() - typed.len()].to_owned();
    emit(Event::injection(InjectionKind::Aside, "Editor state", Body::Plain(state.into())));
    if !typed.is_empty() {
        emit(Event::Prompt(Body::Plain(typed.to_owned().into())));
    }
}

/// A slash command or a `!` command, as it was typed.
fn command(text: &str) -> String {
    let tag = |name| words::tagged(text, name);
    let Some(name) = tag("command-name").or(tag("command-message")) else {
        return format!("! {}", tag("bash-input").unwrap_or(text));
    };
    format!("{name} {}", tag("command-args").unwrap_or_default()).trim_end().to_owned()
}
