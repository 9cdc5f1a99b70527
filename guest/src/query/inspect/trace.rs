//! `get_agent_trace`. Arguments are not remembered: those of one page are read from the logs again.

use alloc::collections::BTreeSet;

use super::{Choice, RECORDED, Subject, interleave};
use crate::api::{AgentTrace, AnyJson, RecordedSession, TraceReply, TraceStep};
use crate::excerpt::{self, Excerpt, Part, Quoter};
use crate::json::Json;
use crate::log::Log;
use crate::notes::Note;
use crate::prelude::*;
use crate::query::page::{Page, Rows};
use crate::query::{Answer, QueryContext};
use crate::session::{Agent, Reader, Session};
use crate::source::Files;
use crate::transcript::{CallRecord, Detail};
use crate::words::{self, flag};

/// The cuts to try, as characters of each string, until the arguments fit.
const CUTS: [usize; 2] = [200, 40];
const MAX_ARGUMENT_BYTES: usize = 2000;

/// How many calls' arguments are read at a time.
const READ_AHEAD: usize = 256;

impl Answer for AgentTrace {
    fn answer(self, context: &mut QueryContext) -> Result<TraceReply> {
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
    let notes = &mut reader.notes;
    let mut calls: Vec<_> = session.trace.iter().collect();
    calls.retain(|call| admits(query, &call.tool, &call.status));
    Page::new(query.offset, query.limit).noted_rows(calls, "calls", notes, |_, call| {
        let arguments = Json::parse(call.args.0.get().as_bytes()).ok();
        let arguments = arguments.and_then(|arguments| cut(arguments, RECORDED));
        step(&call.tool, &call.status, arguments, &excerpt::composed("…"))
    })
}

fn of_transcript(query: &AgentTrace, session: &Session, reader: &mut Reader) -> Rows<TraceStep> {
    let mut calls = Vec::new();
    for (index, agent) in session.agents.iter().enumerate() {
        let wanted = agent.calls().filter(|call| admits(query, &call.tool, call.status().name()));
        calls.extend(wanted.map(|call| (index, call)));
    }
    let calls = interleave(calls, |(agent, call)| (*agent, call.time));
    let mut arguments = ArgumentReader {
        files: reader.files,
        quoter: reader.quoter,
        calls: &calls,
        agents: &session.agents,
        read: Map::default(),
        errors: Vec::new(),
    };
    let page = Page::new(query.offset, query.limit);
    let page =
        page.noted_rows(&calls, "calls", &mut reader.notes, |index, (agent, call)| TraceStep {
            agent_id: Some(session.agents[*agent].id.clone()),
            line: Some(call.place.line),
            result_line: call.outcome.as_ref().map(|outcome| outcome.line),
            latency_ms: call.millis().map(|millis| millis as f64),
            ..step(&call.tool, call.status().name(), arguments.take(index), &call.summary)
        });
    for (path, error) in arguments.errors {
        reader.notes.unreadable(path, &error);
    }
    page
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
        result_line: None,
        latency_ms: None,
        truncated: flag(arguments.is_cut),
    }
}

fn cut(arguments: Json, quoter: Quoter) -> Option<Part<AnyJson>> {
    CUTS.into_iter().find_map(|chars| quoter.json(arguments, chars, MAX_ARGUMENT_BYTES).ok())
}

/// It reads ahead within each log, because a compressed one is unpacked from its start each time.
struct ArgumentReader<'a> {
    files: &'a dyn Files,
    quoter: Quoter,
    /// Each with the index of its agent.
    calls: &'a [(usize, &'a CallRecord)],
    agents: &'a [Agent],
    /// By the index of the call.
    read: Map<usize, Option<Part<AnyJson>>>,
    errors: Vec<(&'a str, Error)>,
}

impl ArgumentReader<'_> {
    fn take(&mut self, index: usize) -> Option<Part<AnyJson>> {
        if !self.read.contains_key(&index)
            && let Err(error) = self.read_from(index)
        {
            self.errors.push((&self.agents[self.calls[index].0].path, error));
        }
        self.read.remove(&index).flatten()
    }

    fn read_from(&mut self, first: usize) -> Result<()> {
        let agent = self.calls[first].0;
        let log = Log::open(self.files, &self.agents[agent].path)?;
        let mut entries = log.entries()?;
        let ahead = self.calls.iter().enumerate().skip(first).take(READ_AHEAD);
        for (index, (_, call)) in ahead.filter(|(_, (other, _))| *other == agent) {
            let mut arguments = None;
            if let Some(record) = entries.record_at(call.place)? {
                record.with_call(call.index_in_line, |made| {
                    arguments = made.input.with(|input| cut(input, self.quoter));
                });
            }
            self.read.insert(index, arguments);
        }
        Ok(())
    }
}
