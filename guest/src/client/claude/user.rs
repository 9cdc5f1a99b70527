//! `user` lines, most of which no person wrote: results, notices, markers, the client's own text.

use super::results;
use crate::api::CallStatus;
use crate::client::Emit;
use crate::event::{Body, CallResult, Ending, Event, InjectionKind, Notice, Verdict};
use crate::json::Json;
use crate::key::Key;
use crate::prelude::*;
use crate::words;

const NOTICE: &str = "<task-notification>";

/// Enough characters to hold any of the marks that text is told by.
const MARK_CHARS: usize = 40;

/// How text begins that the client wrote, and what to call it.
const CLIENT_TEXT: [(&str, &str); 10] = [
    ("<system-reminder>", "System reminder"),
    ("<local-command-caveat>", "Local command"),
    ("<local-command-stdout>", "Local command output"),
    ("<local-command-stderr>", "Local command output"),
    ("<bash-stdout>", "Shell output"),
    ("<bash-stderr>", "Shell output"),
    ("<ide_opened_file>", "Editor state"),
    ("<ide_selection>", "Editor state"),
    ("<ide_diagnostics>", "Editor state"),
    ("<user-prompt-submit-hook>", "Hook output"),
];

pub fn events<'a>(line: Json<'a>, emit: Emit<'_, 'a>) {
    let [message, is_meta, is_summary, ends_turn] =
        line.pick(["message", "isMeta", "isCompactSummary", "toolEndsTurn"]);
    let content = message.get("content");
    if is_summary.is_true() {
        return emit(aside("Summary of the earlier conversation", content));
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
                emit(Event::Result(CallResult { call: call.key(), status, body, details: line }));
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
    if start.starts_with(NOTICE) {
        emit(aside("Task notification", text));
        notices(text, false, emit);
        emit(Event::Underway);
    } else if start.starts_with("[Request interrupted by user") {
        emit(aside("Interruption", text));
        emit(Event::end(Ending::Interrupted));
    } else if start.starts_with("<command-message>") {
        emit(Event::Prompt(Body::Plain(command(&body.text()).into())));
    } else if start.starts_with("<command-name>") || start.starts_with("<bash-input>") {
        let command = Body::Plain(command(&body.text()).into());
        emit(Event::injection(InjectionKind::Command, "", command));
    } else if let Some((_, label)) = CLIENT_TEXT.iter().find(|(tag, _)| start.starts_with(tag)) {
        emit(aside(label, text));
    } else if is_meta {
        emit(aside("Instructions from the client", text));
    } else {
        emit(Event::Prompt(body));
    }
}

fn aside<'a>(label: &'static str, text: Json<'a>) -> Event<'a> {
    Event::injection(InjectionKind::Aside, label, Body::Blocks(text))
}

/// A slash command or a `!` command, as it was typed.
fn command(text: &str) -> String {
    let tag = |name| words::tagged(text, name);
    let Some(name) = tag("command-name").or(tag("command-message")) else {
        return format!("! {}", tag("bash-input").unwrap_or(text));
    };
    format!("{name} {}", tag("command-args").unwrap_or_default()).trim_end().to_owned()
}

/// The notices that `text` is made of, if it is. One that an agent quotes in its result is not read.
pub fn notices<'a>(text: Json<'a>, is_queued: bool, emit: Emit<'_, 'a>) {
    let body = Body::Blocks(text);
    if !body.start(MARK_CHARS).trim_start().starts_with(NOTICE) {
        return;
    }
    let text = body.text();
    let (before_result, from_result) = text.split_once("<result>").unwrap_or((&text, ""));
    let after_result = from_result.rsplit_once("</result>").map_or("", |(_, after)| after);
    for notice in [before_result, after_result].iter().flat_map(|part| part.split(NOTICE).skip(1)) {
        if let Some(agent) = words::tagged(notice, "task-id")
            && let Some(verdict) = words::tagged(notice, "status").and_then(verdict)
        {
            let agent = agent.to_owned();
            emit(Event::Notice(Notice { agent, verdict, is_queued, key: Key::of(notice) }));
        }
    }
}

pub fn verdict(status: &str) -> Option<Verdict> {
    match status {
        "completed" => Some(Verdict::Completed),
        "failed" => Some(Verdict::Failed),
        "killed" | "stopped" => Some(Verdict::Stopped),
        _ => None,
    }
}
