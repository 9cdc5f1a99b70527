//! `gemini -o stream-json`. It has no exit codes, and counts tokens only at its end.

use super::{Gemini, tools};
use crate::api::CallStatus;
use crate::client::{Client, Emit, RecordType, Reshape, Tools};
use crate::event::{
    Body, Call, CallResult, Ending, Envelope, Event, Header, Tokens, Total, TotalCovers,
};
use crate::json::Json;
use crate::log::trimmed;
use crate::notes::Gap;
use crate::prelude::*;

/// The member that the last piece of a text gains. It holds all of the text.
const JOINED: &str = "joined_content";

pub struct Stream;

impl Client for Stream {
    fn name(&self) -> &'static str {
        Gemini.name()
    }

    fn is_capture(&self) -> bool {
        true
    }

    fn recognizes(&self, kind: &str, line: Json, _: bool) -> bool {
        let has_all = |names| line.pick::<3>(names).iter().all(|it| it.text().is_some());
        match kind {
            "init" => has_all(["timestamp", "session_id", "model"]),
            "tool_use" => has_all(["timestamp", "tool_id", "tool_name"]),
            "tool_result" => has_all(["timestamp", "tool_id", "status"]),
            _ => false,
        }
    }

    fn reshaping(&self, start: &[u8]) -> Option<Reshape> {
        // The client may print a warning or two before its first line.
        let start = &start[..start.len().min(2048)];
        memchr::memmem::find(start, br#"{"type":"init","timestamp":"#)?;
        Some(with_pieces_joined)
    }

    fn envelope<'a>(&self, _: &str, line: Json<'a>) -> Envelope<'a> {
        let [timestamp, session] = line.pick(["timestamp", "session_id"]);
        Envelope { timestamp, session, ..Envelope::default() }
    }

    fn events<'a>(&self, kind: &str, line: Json<'a>, emit: Emit<'_, 'a>) {
        match kind {
            "init" => {
                emit(Event::Header(Header::default()));
                emit(Event::Model(line.get("model")));
            }
            "message" if line.get("role").is_spelled("user") => {
                emit(Event::Prompt(Body::Blocks(line.get("content"))));
            }
            "message" => {
                let text = if is_piece(line) { line.get(JOINED) } else { line.get("content") };
                Event::text(text).into_iter().chain([Event::Underway]).for_each(emit);
            }
            "tool_use" => {
                let [id, name, input] = line.pick(["tool_id", "tool_name", "parameters"]);
                Call::new(id, name, input).map(Event::Call).into_iter().for_each(emit);
            }
            "tool_result" => emit(Event::Result(result_of_call(line))),
            "result" => end_of_run(line, emit),
            _ => {}
        }
    }

    fn record_type(&self, kind: &str, _: Json) -> RecordType {
        RecordType::new(kind, "init message tool_use tool_result error result")
    }

    fn tools(&self) -> &'static dyn Tools {
        &tools::TOOLS
    }

    fn gaps(&self) -> &'static [Gap] {
        &[Gap::ExitStatuses]
    }

    fn resume_command(&self) -> &'static str {
        Gemini.resume_command()
    }
}

fn result_of_call(line: Json<'_>) -> CallResult<'_> {
    let [id, status, output, error] = line.pick(["tool_id", "status", "output", "error"]);
    let status = if status.is_spelled("success") { CallStatus::Ok } else { CallStatus::Error };
    let text = if error.is_object() { error.get("message") } else { output };
    CallResult::new(id, status, Body::Blocks(text), line)
}

fn end_of_run<'a>(line: Json<'a>, emit: Emit<'_, 'a>) {
    let [status, error, stats] = line.pick(["status", "error", "stats"]);
    let models = stats.get("models").members();
    let mut by_model: Vec<_> =
        models.map(|(name, it)| (name.decode().into(), tokens(it))).collect();
    if by_model.is_empty() {
        by_model.push((String::new(), tokens(stats)));
    }
    emit(Event::Total(Total { by_model, covers: TotalCovers::Latest }));
    match &*error.get("type").word() {
        _ if status.is_spelled("success") => emit(Event::end(Ending::Finished)),
        "FatalTurnLimitedError" => emit(Event::end(Ending::TurnLimit)),
        "FatalCancellationError" => emit(Event::end(Ending::Interrupted)),
        _ => emit(Event::api_failure(error.get("message"), Json::default())),
    }
}

/// `output_tokens` leaves out the thoughts, and the total does not.
fn tokens(stats: Json) -> Tokens {
    let [sent, cached, total] =
        stats.pick(["input_tokens", "cached", "total_tokens"]).map(Json::count);
    Tokens::from_total(sent, cached, total)
}

fn is_piece(line: Json) -> bool {
    line.get("delta").is_true() && line.get("content").text().is_some()
}

/// A text is printed a few words to a line. Every line keeps its number and its members.
fn with_pieces_joined(text: &[u8]) -> Option<Vec<u8>> {
    let piece_in = |line| Json::parse(trimmed(line)).ok().filter(|line| is_piece(*line));
    let mut reshaped = Vec::new();
    let mut joined = Vec::new();
    let mut lines = text.split(|byte| *byte == b'\n').map(|line| (line, piece_in(line))).peekable();
    while let Some((line, piece)) = lines.next() {
        let next_is_piece = lines.peek().is_some_and(|(_, piece)| piece.is_some());
        if let Some(piece) = piece {
            joined.extend(piece.get("content").text()?.raw());
        }
        match piece {
            Some(last) if !next_is_piece => {
                let members = last.raw().strip_suffix(b"}")?;
                reshaped.extend(
                    [members, b",\"", JOINED.as_bytes(), b"\":\"", &joined, b"\"}"].concat(),
                );
                joined.clear();
            }
            _ => reshaped.extend(line),
        }
        if lines.peek().is_some() {
            reshaped.push(b'\n');
        }
    }
    Some(reshaped)
}
