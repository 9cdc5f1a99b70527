//! Claude Code transcripts.

mod assistant;
mod attachment;
mod tools;
mod user;

pub(super) use assistant::tokens;
pub(super) use user::verdict;

use super::{Emit, Format, time};
use crate::event::{Ending, Envelope, Event, Lane};
use crate::json::Json;
use crate::prelude::*;

pub struct Claude;

impl Format for Claude {
    fn name(&self) -> &'static str {
        "claude"
    }

    /// Claude Code keeps adding kinds of line, so it takes all that no other format knows.
    fn claims(&self, kind: &str, _: Json) -> bool {
        !kind.is_empty()
    }

    fn envelope<'a>(&self, _: &str, line: Json<'a>) -> Envelope<'a> {
        let [timestamp, uuid, parent, session, cwd, sidechain, agent, requested_in, forked_from] =
            line.pick([
                "timestamp",
                "uuid",
                "parentUuid",
                "sessionId",
                "cwd",
                "isSidechain",
                "agentId",
                "requestSessionId",
                "forkedFrom",
            ]);
        let lane = match agent.text() {
            _ if !sidechain.is_true() => Lane::Main,
            Some(agent) => Lane::Agent(agent),
            None => Lane::After(parent.key()),
        };
        let requested_elsewhere =
            requested_in.key().is_some_and(|origin| session.key().is_some_and(|own| own != origin));
        let inherited =
            requested_elsewhere || forked_from.is_object() || forked_from.key().is_some();
        Envelope {
            time: time(timestamp),
            id: uuid.key(),
            session,
            cwd,
            lane,
            ordinal: None,
            inherited,
        }
    }

    fn events<'a>(&self, kind: &str, line: Json<'a>, emit: Emit<'_, 'a>) {
        match kind {
            "assistant" => assistant::events(line, emit),
            "user" => user::events(line, emit),
            "attachment" => attachment::events(line, emit),
            "system" => system(line, emit),
            "queue-operation" => {
                let [operation, content] = line.pick(["operation", "content"]);
                if operation.word() == "enqueue" {
                    user::notices(content, true, emit);
                }
            }
            "progress" => {
                let [call, data] = line.pick(["parentToolUseID", "data"]);
                if let Some((call, agent)) = call.key().zip(data.get("agentId").text()) {
                    emit(Event::Launch { call, agent });
                }
            }
            _ => {}
        }
    }

    fn may_hold_output(&self, kind: &str) -> bool {
        kind == "assistant"
    }

    fn output<'a>(&self, _: &str, line: Json<'a>, emit: Emit<'_, 'a>) {
        assistant::blocks(line.get("message").get("content"), None, emit);
    }
}

fn system<'a>(line: Json<'a>, emit: Emit<'_, 'a>) {
    let [subtype, error] = line.pick(["subtype", "error"]);
    match &*subtype.word() {
        "compact_boundary" => emit(Event::Compaction),
        "turn_duration" => emit(Event::End(Ending::Closed)),
        "api_error" => {
            let [formatted, status] = error.pick(["formatted", "status"]);
            emit(Event::Retry(
                formatted
                    .string()
                    .or(status.number().map(|code| code.to_string()))
                    .unwrap_or_default(),
            ));
        }
        _ => {}
    }
}
