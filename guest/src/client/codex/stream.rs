//! `codex exec --json`. It has no times, no prompt, no model, and none of a subagent's calls.

use super::stream_tools::StreamTools;
use super::{Codex, steps, usage};
use crate::api::CallStatus;
use crate::client::{Client, Emit, RecordType, Tools};
use crate::event::{
    Body, Call, CallResult, Ending, Envelope, Event, Header, Notice, Total, TotalCovers, Verdict,
};
use crate::json::Json;
use crate::notes::Gap;
use crate::prelude::*;

const KNOWN: &str = "thread.started turn.started turn.completed turn.failed item.started \
    item.updated item.completed error";
const ITEMS: &str = "agent_message reasoning command_execution file_change mcp_tool_call \
    collab_tool_call web_search todo_list error";

pub struct Stream;

impl Client for Stream {
    fn name(&self) -> &'static str {
        Codex.name()
    }

    fn is_capture(&self) -> bool {
        true
    }

    fn recognizes(&self, kind: &str, line: Json, _: bool) -> bool {
        match kind {
            "thread.started" => line.get("thread_id").text().is_some(),
            "item.started" | "item.completed" => {
                RecordType::is_among(&line.get("item").get("type").word(), ITEMS)
            }
            _ => false,
        }
    }

    fn envelope<'a>(&self, _: &str, line: Json<'a>) -> Envelope<'a> {
        Envelope { session: line.get("thread_id"), ..Envelope::default() }
    }

    fn events<'a>(&self, kind: &str, line: Json<'a>, emit: Emit<'_, 'a>) {
        match kind {
            "thread.started" => emit(Event::Header(Header::default())),
            "turn.started" => emit(Event::Underway),
            "item.started" | "item.updated" | "item.completed" => {
                item(kind, line.get("item"), emit)
            }
            "turn.completed" => {
                let by_model = vec![(String::new(), usage::tokens(line.get("usage")))];
                emit(Event::Total(Total { by_model, covers: TotalCovers::Process }));
                emit(Event::end(Ending::Finished));
            }
            "turn.failed" => {
                emit(Event::api_failure(line.get("error").get("message"), Json::default()));
            }
            // If the client gives up, `turn.failed` follows.
            "error" => emit(Event::Retry(Body::Blocks(line.get("message")))),
            _ => {}
        }
    }

    fn record_type(&self, kind: &str, line: Json) -> RecordType {
        RecordType::new(kind, KNOWN).refined(line.get("item").get("type"), ITEMS)
    }

    fn tools(&self) -> &'static dyn Tools {
        &StreamTools
    }

    fn gaps(&self) -> &'static [Gap] {
        &[Gap::SubagentTokens]
    }

    fn resume_command(&self) -> &'static str {
        Codex.resume_command()
    }
}

fn item<'a>(stage: &str, item: Json<'a>, emit: Emit<'_, 'a>) {
    let [id, kind, text, tool] = item.pick(["id", "type", "text", "tool"]);
    let (has_started, has_completed) = (stage == "item.started", stage == "item.completed");
    // Some items are printed only at their end, and a todo list whenever it changes.
    let (name, input, begins, ends) = match &*kind.word() {
        "agent_message" if has_completed => {
            return Event::text(text).into_iter().chain([Event::Underway]).for_each(emit);
        }
        "reasoning" if has_completed => return emit(Event::Thinking(Body::Blocks(text))),
        "command_execution" => (kind, item.get("command"), has_started, has_completed),
        "mcp_tool_call" => (tool, item.get("arguments"), has_started, has_completed),
        "collab_tool_call" => (tool, item, has_started, has_completed),
        "file_change" => (kind, item.get("changes"), has_completed, has_completed),
        "web_search" => (kind, item.get("query"), has_completed, has_completed),
        "todo_list" => (kind, item.get("items"), !has_completed, !has_completed),
        _ => return,
    };
    if let Some(call) = Call::new(id, name, input).filter(|_| begins) {
        emit(Event::Call(Call { namespace: item.get("server"), ..call }));
    }
    if ends {
        let step = steps::step(id, item);
        let status = if step.was_killed { CallStatus::Cancelled } else { step.status };
        emit(Event::Result(CallResult::new(id, status, step.output, item)));
        news_of_subagents(item, emit);
    }
}

fn news_of_subagents(item: Json, emit: Emit) {
    for (agent, state) in item.get("agents_states").members() {
        let verdict = match &*state.get("status").word() {
            "completed" => Verdict::Completed,
            "errored" => Verdict::Failed,
            "shutdown" | "interrupted" => Verdict::Dismissed,
            _ => continue,
        };
        emit(Event::Notice(Notice::new(agent.decode().into_owned(), verdict)));
    }
}
