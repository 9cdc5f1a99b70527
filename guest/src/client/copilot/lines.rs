//! What each type of line means. Its fields are in `data`.

use super::{tools, usage};
use crate::client::{Emit, RecordType};
use crate::event::{
    Author, Body, Call, Compaction, Ending, Envelope, Event, Header, InjectionKind, Notice, Verdict,
};
use crate::json::Json;

/// Those that are read, and those that were seen to hold nothing that matters here.
const KNOWN: &str = "abort result user.message system.message system.notification \
    assistant.message assistant.turn_start assistant.turn_end assistant.message_start \
    assistant.message_delta assistant.tool_call_delta assistant.reasoning \
    assistant.reasoning_delta assistant.idle tool.execution_start tool.execution_complete \
    tool.execution_partial_result tool.shell_output permission.requested permission.completed \
    subagent.started subagent.configured subagent.completed subagent.failed session.start \
    session.resume session.shutdown session.error session.info session.warning \
    session.usage_record session.usage_checkpoint session.model_change session.auto_mode_resolved \
    session.compaction_start session.compaction_complete session.context_changed \
    session.permissions_changed session.skills_loaded session.mcp_servers_loaded \
    session.tools_updated session.background_tasks_changed session.title_changed";

pub fn recognizes(kind: &str, line: Json) -> bool {
    let [data, id, timestamp, parent] = line.pick(["data", "id", "timestamp", "parentId"]);
    let has_envelope = data.is_object() && id.exists() && timestamp.exists() && parent.exists();
    has_envelope && RecordType::is_among(kind, KNOWN)
}

pub fn record_type(kind: &str) -> RecordType {
    // These trace the request for a compaction.
    RecordType::new(kind, if kind.starts_with("model.") { kind } else { KNOWN })
}

pub fn envelope<'a>(kind: &str, line: Json<'a>) -> Envelope<'a> {
    let [id, timestamp, agent, data] = line.pick(["id", "timestamp", "agentId", "data"]);
    let (session, cwd) = match kind {
        "session.start" | "session.resume" => {
            (data.get("sessionId"), data.get("context").get("cwd"))
        }
        "session.context_changed" => (Json::default(), data.get("cwd")),
        "result" => (line.get("sessionId"), Json::default()),
        _ => Default::default(),
    };
    let author = agent.text().map_or(Author::Main, Author::Agent);
    Envelope { timestamp, id: id.key(), session, cwd, author, ..Envelope::default() }
}

pub fn events<'a>(kind: &str, line: Json<'a>, emit: Emit<'_, 'a>) {
    let [id, agent, data] = line.pick(["id", "agentId", "data"]);
    match kind {
        "session.start" => emit(Event::Header(Header::default())),
        "user.message" => emit(Event::Prompt(Body::Blocks(data.get("content")))),
        "system.message" => {
            let prompt = Body::Blocks(data.get("content"));
            emit(Event::injection(InjectionKind::SystemPrompt, "system prompt", prompt));
        }
        "system.notification" => notification(data, emit),
        // The client calls each request a turn.
        "assistant.turn_start" => emit(Event::Underway),
        "assistant.message" => message(id, data, emit),
        "tool.execution_complete" => emit(Event::Result(tools::result_of(data))),
        "permission.requested" | "permission.completed" => approval(kind, data, emit),
        "session.usage_record" => usage::record(id, data.get("usage"), emit),
        "session.compaction_complete" => compaction(id, data, emit),
        "session.title_changed" => {
            if let Some(text) = data.get("title").text() {
                emit(Event::Title { text, is_persons: false });
            }
        }
        "session.error" => emit(Event::api_failure(data.get("message"), data.get("statusCode"))),
        "abort" => emit(Event::end(Ending::Interrupted)),
        "session.shutdown" => {
            usage::at_shutdown(data, emit);
            emit(Event::Exit);
        }
        "result" => emit(Event::Exit),
        _ if kind.starts_with("subagent.") => subagent(kind, agent, data, emit),
        _ => {}
    }
}

fn message<'a>(id: Json<'a>, data: Json<'a>, emit: Emit<'_, 'a>) {
    let [text, reasoning, requests, piece, pieces, phase] = data.pick([
        "content",
        "reasoningText",
        "toolRequests",
        "chunkIndex",
        "chunkCount",
        "phase",
    ]);
    if reasoning.key().is_some() {
        emit(Event::Thinking(Body::Blocks(reasoning)));
    }
    Event::text(text).into_iter().for_each(&mut *emit);
    for request in requests.items() {
        let [id, name, input] = request.pick(["toolCallId", "name", "arguments"]);
        Call::new(id, name, input).map(Event::Call).into_iter().for_each(&mut *emit);
    }
    let is_last_piece = piece.count().saturating_add(1) >= pieces.count();
    if is_last_piece {
        usage::of_message(id, data, emit);
    }
    if requests.items().next().is_none() {
        let is_answer = is_last_piece && !phase.is_spelled("commentary");
        emit(if is_answer { Event::end(Ending::Finished) } else { Event::Underway });
    }
}

fn approval(kind: &str, data: Json, emit: Emit) {
    let Some(request) = data.get("requestId").key() else { return };
    if kind == "permission.completed" {
        emit(Event::ApprovalAnswered { request });
    } else if let Some(call) = data.get("permissionRequest").get("toolCallId").key() {
        emit(Event::ApprovalAsked { request, call });
    }
}

fn compaction<'a>(id: Json<'a>, data: Json<'a>, emit: Emit<'_, 'a>) {
    let [success, summary, used] = data.pick(["success", "summaryContent", "compactionTokensUsed"]);
    usage::of_compaction(id, used, emit);
    if success.is_true() {
        emit(Event::Compaction(Compaction::default()));
        emit(Event::aside("summary", summary));
    }
}

/// These lines count as the subagent's own. Its launch has a successful result even if it failed.
fn subagent<'a>(kind: &str, agent: Json<'a>, data: Json<'a>, emit: Emit<'_, 'a>) {
    let [call, error, cancelled] = data.pick(["toolCallId", "error", "cancelled"]);
    let (Some(call), Some(id)) = (call.key(), agent.text()) else { return };
    let notice = |verdict| Event::Notice(Notice::new(agent.word().into(), verdict));
    match kind {
        "subagent.started" => emit(Event::Launch { call, agent: id }),
        "subagent.completed" if cancelled.is_true() => emit(notice(Verdict::Stopped)),
        "subagent.completed" => emit(notice(Verdict::Completed)),
        "subagent.failed" => {
            emit(Event::api_failure(error, Json::default()));
            emit(Event::WorkFailed { call, cause: Body::Blocks(error) });
            emit(notice(Verdict::Failed));
        }
        _ => {}
    }
}

fn notification<'a>(data: Json<'a>, emit: Emit<'_, 'a>) {
    let [content, about] = data.pick(["content", "kind"]);
    let [shell, exit_code] = about.pick(["shellId", "exitCode"]);
    if let Some(shell) = shell.string() {
        let has_failed = exit_code.number().is_some_and(|code| code != 0.0);
        let verdict = if has_failed { Verdict::Failed } else { Verdict::Completed };
        emit(Event::Notice(Notice {
            summary: content.word().into(),
            ..Notice::new(shell, verdict)
        }));
    }
    emit(Event::aside("notification", content));
    emit(Event::Woken);
}
