//! `qwen -o stream-json`. It has the shape of Claude Code's stream, but its count of the input
//! includes the cached tokens, and its tools are Qwen Code's.

use super::{Qwen, tools};
use crate::api::CallStatus;
use crate::client::{Client, Emit, RecordType, Tools, claude, task_notification};
use crate::event::{
    Body, CallResult, Ending, Envelope, Event, ResponseId, Tokens, Total, TotalCovers, Usage,
};
use crate::json::Json;
use crate::notes::Gap;
use crate::prelude::*;

pub struct Stream;

impl Client for Stream {
    fn name(&self) -> &'static str {
        Qwen.name()
    }

    fn is_capture(&self) -> bool {
        true
    }

    /// Claude Code's stream is asked first, and leaves only the first line to this one.
    fn recognizes(&self, kind: &str, line: Json, _: bool) -> bool {
        claude::is_stream_line(kind, line)
    }

    fn envelope<'a>(&self, kind: &str, line: Json<'a>) -> Envelope<'a> {
        claude::Stream.envelope(kind, line)
    }

    fn events<'a>(&self, kind: &str, line: Json<'a>, emit: Emit<'_, 'a>) {
        match kind {
            "system" if line.get("subtype").is_spelled("init") => {
                emit(Event::Model(line.get("model")));
                emit(Event::Underway);
            }
            "user" => user(line.get("message").get("content"), emit),
            "assistant" => response(line, emit),
            "result" => end_of_run(line, emit),
            _ => {}
        }
    }

    fn record_type(&self, kind: &str, _: Json) -> RecordType {
        RecordType::new(kind, "system user assistant result stream_event")
    }

    fn tools(&self) -> &'static dyn Tools {
        &tools::TOOLS
    }

    fn gaps(&self) -> &'static [Gap] {
        &[Gap::CacheWrites]
    }

    fn resume_command(&self) -> &'static str {
        Qwen.resume_command()
    }
}

fn user<'a>(content: Json<'a>, emit: Emit<'_, 'a>) {
    let is_result = |block: &Json| block.get("type").is_spelled("tool_result");
    if !content.items().any(|block| is_result(&block)) {
        let body = Body::Blocks(content);
        if !body.text().starts_with(task_notification::TAG) {
            return emit(Event::Prompt(body));
        }
        task_notification::events(&body.text(), false, emit);
        return emit(Event::Report(body));
    }
    for block in content.items().filter(is_result) {
        let [id, text, is_error] = block.pick(["tool_use_id", "content", "is_error"]);
        let mut result = CallResult::new(id, CallStatus::Ok, Body::Blocks(text), Json::default());
        result.status = tools::status(&result, is_error.is_true());
        emit(Event::Result(result));
    }
}

/// Each block has a line and an id of its own. Only the last of a response has counts.
fn response<'a>(line: Json<'a>, emit: Emit<'_, 'a>) {
    let [id, model, content, counts] =
        line.get("message").pick(["id", "model", "content", "usage"]);
    for block in content.items() {
        let [kind, text, thinking, id, name, input] =
            block.pick(["type", "text", "thinking", "id", "name", "input"]);
        let event = match &*kind.word() {
            // The client prints its error as if the model had said it, and again at the end.
            "text" if text.word().starts_with("[API Error: ") => None,
            "text" => Event::text(text),
            "thinking" => Some(Event::Thinking(Body::Blocks(thinking))),
            "tool_use" => tools::call(id, name, input).map(Event::Call),
            _ => None,
        };
        event.into_iter().for_each(&mut *emit);
    }
    let tokens = tokens(counts);
    if tokens.total() > 0 {
        emit(Event::Usage(Usage::new(ResponseId::of(id), model, tokens)));
    } else if line.get("parent_tool_use_id").key().is_some() {
        // Those of a subagent are only in the total at the end.
        emit(Event::Usage(Usage {
            is_stand_in: true,
            ..Usage::unknown(ResponseId::of(id), model)
        }));
    }
    emit(Event::Underway);
}

fn end_of_run<'a>(line: Json<'a>, emit: Emit<'_, 'a>) {
    let [is_error, error, subtype, duration, counts] =
        line.pick(["is_error", "error", "subtype", "duration_ms", "usage"]);
    // A subagent that fails prints such a line too, and the run goes on.
    if is_error.is_true() && duration.count() == 0 {
        return;
    }
    let by_model = vec![(String::new(), tokens(counts))];
    emit(Event::Total(Total { by_model, covers: TotalCovers::Process }));
    emit(match is_error.is_true() {
        true if subtype.is_spelled("error_max_turns") => Event::end(Ending::TurnLimit),
        true => Event::api_failure(error.get("message"), Json::default()),
        false => Event::end(Ending::Finished),
    });
}

fn tokens(counts: Json) -> Tokens {
    let [sent, cached, output, total] = counts
        .pick(["input_tokens", "cache_read_input_tokens", "output_tokens", "total_tokens"])
        .map(Json::count);
    Tokens::from_total(sent, cached, total.max(sent.saturating_add(output)))
}
