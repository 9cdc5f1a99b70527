//! What reaches a thread from outside: text in the user's role, and other agents' messages.

use crate::client::Emit;
use crate::event::{Body, Event, InjectionKind, Notice, Verdict};
use crate::json::Json;
use crate::prelude::*;
use crate::words;

const NOTIFICATION: &str = "<subagent_notification>";

/// How text begins that Codex put in the user's role, and what to call it.
const INJECTED: [(&str, &str); 14] = [
    ("# AGENTS.md instructions", "AGENTS.md"),
    ("<user_instructions>", "AGENTS.md"),
    ("<environment_context>", "Environment"),
    ("<turn_aborted>", "Interruption"),
    (NOTIFICATION, "Subagent notification"),
    ("<user_shell_command>", "Shell output"),
    ("<skill>", "Skill"),
    ("<permissions instructions>", "Permissions"),
    ("<recommended_plugins>", "Plugins"),
    ("<codex_internal_context", "Reminder from the client"),
    ("<goal_context>", "Reminder from the client"),
    ("<image name=", "Image tag"),
    ("<image>", "Image tag"),
    ("</image>", "Image tag"),
];

/// How a prompt begins that an editor has put its own context before, and where that ends.
const EDITOR_CONTEXT: [&str; 2] =
    ["# Context from my IDE setup:", "# Files mentioned by the user:"];
const REQUEST: &str = "## My request for Codex:";

/// Text in the user's role, told apart by how it begins.
pub fn said<'a>(body: Body<'a>, emit: Emit<'_, 'a>) {
    let start = body.start(40);
    let start = start.trim_start();
    if EDITOR_CONTEXT.iter().any(|mark| start.starts_with(mark))
        && let Some((context, request)) = body.text().split_once(REQUEST)
    {
        let context = Body::Plain(context.to_owned().into());
        emit(Event::injection(InjectionKind::Aside, "Editor state", context));
        return emit(Event::Prompt(Body::Plain(request.trim().to_owned().into())));
    }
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

/// It has a few lines of header, and then its text after `Payload:`, unless that is encrypted.
pub fn agent_message<'a>(item: Json<'a>, emit: Emit<'_, 'a>) {
    let [author, content] = item.pick(["author", "content"]);
    let texts: Vec<_> = content.items().map(|block| block.get("text").decoded()).collect();
    let message = texts.concat();
    let kind = message.lines().next().and_then(|line| line.strip_prefix("Message Type: "));
    if kind == Some("NEW_TASK") {
        let (header, task) = message.split_once("Payload:").unwrap_or((&message, ""));
        let task = if task.trim().is_empty() { header } else { task };
        return emit(Event::Prompt(Body::Plain(task.trim().to_owned().into())));
    }
    if let (Some("FINAL_ANSWER"), Some(author)) = (kind, author.string()) {
        emit(Event::Notice(Notice::new(author, Verdict::Reported)));
    }
    emit(Event::Report(Body::Plain(message.into())));
}

/// A wait for subagents gives `{"status": {<id>: <status>}, "timed_out": …}`.
pub fn awaited_agents(output: Json, emit: Emit) {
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
        emit(Event::Notice(Notice::new(agent, verdict)));
    }
}
