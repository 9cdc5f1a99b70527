//! What Codex records as having happened: completed items, and the events that came before those.

use percent_encoding::percent_decode_str;

use super::tools;
use crate::action::Action;
use crate::api::CallStatus;
use crate::client::Emit;
use crate::event::{Body, Event, Notice, Step, Verdict};
use crate::excerpt::Quoter;
use crate::json::Json;
use crate::path;
use crate::prelude::*;
use crate::time::Time;

pub fn completed_item<'a>(payload: Json<'a>, emit: Emit<'_, 'a>) {
    let [item, started] = payload.pick(["item", "started_at_ms"]);
    let [kind, id, source] = item.pick(["type", "id", "source"]);
    let kind = kind.word();
    // A plan has an item in rollouts that have no others.
    if kind != "Plan" {
        emit(Event::RecordsSteps);
    }
    match &*kind {
        // A person ran it, though a script may have run the same command.
        "CommandExecution" if source.is_spelled("user_shell") => {}
        "CommandExecution" | "FileChange" | "McpToolCall" => {
            let began = started.number().map(|millis| Time(millis as i64));
            emit(Event::Step(Step { began, ..step(id, item) }));
        }
        "SubAgentActivity" => subagent_activity(id, item, emit),
        _ => {}
    }
}

/// An item, or an event such as `exec_command_end`, which has much the same fields.
pub fn step<'a>(id: Json, fields: Json<'a>) -> Step<'a> {
    let [status, success, exit_code, process, output, stderr, result, error] = fields.pick([
        "status",
        "success",
        "exit_code",
        "process_id",
        "aggregated_output",
        "stderr",
        "result",
        "error",
    ]);
    // An event wraps an MCP result in `Ok` or `Err`, and an item does not.
    let [wrapped, refusal] = result.pick(["Ok", "Err"]);
    let [content, is_error] =
        if wrapped.exists() { wrapped } else { result }.pick(["content", "isError"]);
    let exit_code = exit_code.number().map(|code| code as i64);
    let has_failed = exit_code.is_some_and(|code| code != 0)
        || success.raw() == b"false"
        || is_error.is_true()
        || refusal.exists();
    let status = match &*status.word() {
        "declined" => CallStatus::Denied,
        "failed" => CallStatus::Error,
        _ if has_failed => CallStatus::Error,
        _ => CallStatus::Ok,
    };
    let texts = [output, stderr, content, refusal, error.get("message")];
    let output = texts.into_iter().find(|text| text.key().is_some() || text.is_array());
    Step {
        call: id.key(),
        job: tools::process_id(process),
        began: None,
        status,
        was_killed: exit_code.is_some_and(|code| code < 0),
        exit_code,
        output: Body::Blocks(output.unwrap_or_default()),
        details: fields,
    }
}

pub fn action(step: &Step, quoter: Quoter) -> Option<Action> {
    let [command, cwd, changes, server, tool, arguments] =
        step.details.pick(["command", "cwd", "changes", "server", "tool", "arguments"]);
    if tool.exists() {
        let namespace = format!("mcp__{}", server.word());
        return Some(tools::action(&namespace, &tool.word(), arguments, quoter));
    }
    let action = Action::blank(quoter);
    if command.exists() {
        return Some(tools::running(action, command, &folder_of(&cwd.word())));
    }
    if !changes.is_object() {
        return None;
    }
    let mut files = Vec::new();
    for (file, change) in changes.members() {
        files.push(file.decode().into_owned());
        files.extend(change.get("move_path").string());
    }
    Some(action.editing(files))
}

/// An item gives its folder as a URL, and an event as a path.
fn folder_of(cwd: &str) -> String {
    let Some(encoded) = cwd.strip_prefix("file://") else { return cwd.to_owned() };
    let folder = percent_decode_str(encoded).decode_utf8_lossy();
    folder.strip_prefix('/').filter(|rest| path::is_windows(rest)).unwrap_or(&folder).to_owned()
}

fn subagent_activity<'a>(id: Json, item: Json<'a>, emit: Emit<'_, 'a>) {
    let [kind, thread] = item.pick(["kind", "agent_thread_id"]);
    let Some(agent) = thread.text() else { return };
    let notice = |verdict| Event::Notice(Notice::new(thread.word().into_owned(), verdict));
    match (&*kind.word(), id.key()) {
        ("started", Some(call)) => emit(Event::Launch { call, agent }),
        ("completed", _) => emit(notice(Verdict::Reported)),
        ("interrupted", _) => emit(notice(Verdict::Dismissed)),
        _ => {}
    }
}
