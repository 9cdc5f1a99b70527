//! `opencode run --format json`. It has no prompt, no model and no subagents, and shows a call only
//! once that has ended.

use super::{OpenCode, parts, tools};
use crate::client::{Client, Emit, RecordType, Tools};
use crate::event::{Ending, Envelope, Event, Header, ResponseId, Usage};
use crate::json::Json;
use crate::notes::Gap;

const KNOWN: &str = "step_start step_finish text reasoning tool_use error";

pub struct Stream;

impl Client for Stream {
    fn name(&self) -> &'static str {
        OpenCode.name()
    }

    fn is_capture(&self) -> bool {
        true
    }

    fn recognizes(&self, kind: &str, line: Json, _: bool) -> bool {
        let [session, timestamp] = line.pick(["sessionID", "timestamp"]);
        session.exists() && timestamp.number().is_some() && RecordType::is_among(kind, KNOWN)
    }

    fn envelope<'a>(&self, _: &str, line: Json<'a>) -> Envelope<'a> {
        Envelope { session: line.get("sessionID"), ..Envelope::default() }
    }

    fn events<'a>(&self, kind: &str, line: Json<'a>, emit: Emit<'_, 'a>) {
        let [timestamp, part, error] = line.pick(["timestamp", "part", "error"]);
        Event::clock(timestamp).into_iter().for_each(&mut *emit);
        match kind {
            "step_start" => {
                emit(Event::Header(Header::default()));
                emit(Event::Underway);
            }
            "text" | "reasoning" => {
                parts::begin(part, emit);
                emit(Event::Underway);
            }
            "tool_use" => {
                parts::begin(part, emit);
                parts::end_call(part, emit);
                if parts::was_stopped_by_person(part) {
                    emit(Event::end(Ending::Interrupted));
                }
            }
            "step_finish" => {
                let [id, reason, counts] = part.pick(["id", "reason", "tokens"]);
                let usage = Usage::new(ResponseId::of(id), Json::default(), parts::tokens(counts));
                emit(Event::Usage(usage));
                if !matches!(&*reason.word(), "tool-calls" | "unknown" | "error") {
                    emit(Event::end(Ending::Finished));
                }
            }
            "error" => emit(parts::failure(error)),
            _ => {}
        }
    }

    fn record_type(&self, kind: &str, _: Json) -> RecordType {
        RecordType::new(kind, KNOWN)
    }

    fn tools(&self) -> &'static dyn Tools {
        &tools::TOOLS
    }

    fn gaps(&self) -> &'static [Gap] {
        &[Gap::SubagentTokens]
    }

    fn resume_command(&self) -> &'static str {
        OpenCode.resume_command()
    }

    fn is_session_id(&self, id: &str) -> bool {
        OpenCode.is_session_id(id)
    }
}
