//! `get_agent_trace`.

use alloc::collections::BTreeSet;

use super::inputs::InputReader;
use super::{Choice, RECORDED, Subject, interleave};
use crate::api::{AgentTrace, AnyJson, RecordedCall, RecordedSession, TraceReply, TraceStep};
use crate::excerpt::{self, Excerpt, Part, Quoter};
use crate::json::Json;
use crate::notes::Note;
use crate::prelude::*;
use crate::query::page::{Page, Rows};
use crate::query::{Answer, QueryContext, readable};
use crate::session::{Agent, Reader, Session};
use crate::transcript::{CallRecord, Detail};
use crate::words::{self, flag, unless_first};

/// The cuts to try, as characters of each string, until the arguments fit.
const CUTS: [usize; 2] = [200, 40];
const MAX_ARGUMENT_BYTES: usize = 2000;

/// With `max_chars`. A row of this size still fits into a reply.
const MAX_BYTES_ON_REQUEST: usize = 6 << 20;

impl Answer for AgentTrace {
    fn answer(self, context: &mut QueryContext) -> Result<TraceReply> {
        if self.max_chars == Some(0) {
            return Err(Error::InvalidArgument("`max_chars` is 0. Pass 1 or more.".into()));
        }
        let (subject, Choice { session_id, chosen_by }) =
            Subject::named_or_own(context, self.session_id.as_ref(), Detail::Activity)?;
        let page = match &subject {
            Subject::Transcript(session) => of_transcript(&self, session, &mut context.reader),
            Subject::Recorded(session) => of_recorded(&self, session, &mut context.reader),
        };
        if page.rows.is_empty()
            && let Some(note) = why_none_fits(&self, &subject)
        {
            context.note(note);
        }
        let notes = context.take_notes();
        Ok(TraceReply {
            session_id,
            chosen_by,
            result: page.rows,
            next_offset: page.next_offset,
            notes,
        })
    }
}

fn admits(query: &AgentTrace, tool: &str, status: &str) -> bool {
    query.tool.as_ref().is_none_or(|wanted| wanted == tool)
        && query.status.as_ref().is_none_or(|wanted| wanted == status)
}

fn of_recorded(
    query: &AgentTrace,
    session: &RecordedSession,
    reader: &mut Reader,
) -> Rows<TraceStep> {
    fn arguments(call: &RecordedCall) -> Option<Json<'_>> {
        Json::parse(call.args.0.get().as_bytes()).ok()
    }
    let mut calls: Vec<_> = session.trace.iter().collect();
    calls.retain(|call| admits(query, &call.tool, &call.status));
    if let Some(sought) = &query.query {
        calls.retain(|call| {
            mentions(&call.tool, arguments(call).unwrap_or_default(), sought, RECORDED)
        });
    }
    Page::new(query.offset, query.limit).noted_rows(calls, "calls", &mut reader.notes, |_, call| {
        let arguments = arguments(call).and_then(|it| cut(it, query.max_chars, RECORDED));
        step(&call.tool, &call.status, arguments, &excerpt::composed("…"))
    })
}

fn of_transcript(query: &AgentTrace, session: &Session, reader: &mut Reader) -> Rows<TraceStep> {
    let quoter = reader.quoter;
    let mut calls = Vec::new();
    for (index, agent) in session.agents.iter().enumerate() {
        let wanted = agent.calls().filter(|call| admits(query, &call.tool, call.status().name()));
        calls.extend(wanted.map(|call| (index, call)));
    }
    let mut calls = interleave(calls, |(agent, call)| (*agent, call.time));
    if let Some(sought) = &query.query {
        let has_it = |call: &CallRecord, input: Json| mentions(&call.tool, input, sought, quoter);
        let mut inputs = InputReader::new(reader.files, session, &calls, &has_it);
        let places = (0..calls.len()).filter(|place| inputs.take(*place) == Some(true));
        let mentioning = places.map(|place| calls[place]).collect();
        inputs.note_errors(&mut reader.notes);
        calls = mentioning;
    }
    let shortened = |_: &CallRecord, input: Json| cut(input, query.max_chars, quoter);
    let mut inputs = InputReader::new(reader.files, session, &calls, &shortened);
    let page = Page::new(query.offset, query.limit);
    let page =
        page.noted_rows(&calls, "calls", &mut reader.notes, |place, (agent, call)| TraceStep {
            agent_id: Some(session.agents[*agent].id.clone()),
            line: Some(call.place.line),
            part: unless_first(call.part),
            result_line: call.outcome.as_ref().map(|outcome| outcome.line),
            result_part: call.outcome.as_ref().and_then(|outcome| unless_first(outcome.part)),
            latency_ms: call.millis().map(|millis| millis as f64),
            ..step(&call.tool, call.status().name(), inputs.take(place).flatten(), &call.summary)
        });
    inputs.note_errors(&mut reader.notes);
    page
}

fn mentions(tool: &str, input: Json, sought: &str, quoter: Quoter) -> bool {
    let mut text = tool.to_owned();
    readable::add_values(input, quoter, &mut text);
    text.to_lowercase().contains(&sought.to_lowercase())
}

/// The tools and statuses that there are, if there are calls and the filter admits none.
fn why_none_fits(query: &AgentTrace, subject: &Subject) -> Option<Note> {
    let kinds: Set<(&str, &str)> = match subject {
        Subject::Transcript(session) => {
            let calls = session.agents.iter().flat_map(Agent::calls);
            calls.map(|call| (&*call.tool, call.status().name())).collect()
        }
        Subject::Recorded(session) => {
            session.trace.iter().map(|call| (&*call.tool, &*call.status)).collect()
        }
    };
    if kinds.is_empty() || kinds.iter().any(|(tool, status)| admits(query, tool, status)) {
        return None;
    }
    let listed = |names: BTreeSet<&str>| words::shortened(&Vec::from_iter(names).join(", "), 1000);
    let (tools, statuses) = kinds.into_iter().unzip();
    Some(Note::NoCallFits { tools: listed(tools), statuses: listed(statuses) })
}

/// `summary` stands in for arguments that cannot be had or made small.
fn step(
    tool: &str,
    status: &str,
    arguments: Option<Part<AnyJson>>,
    summary: &Excerpt,
) -> TraceStep {
    let arguments =
        arguments.unwrap_or_else(|| Part { content: excerpt::json_summary(summary), is_cut: true });
    TraceStep {
        tool: tool.into(),
        args: arguments.content,
        status: status.into(),
        agent_id: None,
        line: None,
        part: None,
        result_line: None,
        result_part: None,
        latency_ms: None,
        truncated: flag(arguments.is_cut),
    }
}

fn cut(arguments: Json, max_chars: Option<u32>, quoter: Quoter) -> Option<Part<AnyJson>> {
    let as_asked = |chars| quoter.json(arguments, chars as usize, MAX_BYTES_ON_REQUEST).ok();
    let small = |chars| quoter.json(arguments, chars, MAX_ARGUMENT_BYTES).ok();
    max_chars.and_then(as_asked).or_else(|| CUTS.into_iter().find_map(small))
}
