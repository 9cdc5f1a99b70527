//! `get-agent-trace`. Arguments are not remembered: those of one page are read from the logs again.

use alloc::collections::BTreeSet;

use super::{Inspector, Subject};
use crate::event::Event;
use crate::format;
use crate::json::{Json, Writer, quoted};
use crate::prelude::*;
use crate::session::{Agent, Session};
use crate::source::{Files, LogFile, Records};
use crate::transcript::{CallRecord, Detail};
use crate::wit::common::Json as RawJson;
use crate::wit::inspect::{TraceFilter, TraceReply, TraceStep};
use crate::words;

/// The cuts to try, as characters of each string, until the arguments fit.
const CUTS: [usize; 2] = [200, 40];
const MAX_ARGS_BYTES: usize = 2000;

impl Inspector<'_> {
    pub fn agent_trace(mut self, session: &str, filter: Option<TraceFilter>) -> Result<TraceReply> {
        let TraceFilter { tool, status } =
            filter.unwrap_or(TraceFilter { tool: None, status: None });
        let is_wanted = |own_tool: &str, own_status: &str| {
            tool.as_ref().is_none_or(|tool| tool == own_tool)
                && status.as_ref().is_none_or(|status| status == own_status)
        };
        let subject = self.subject(session, Detail::Activity)?;
        let (result, next_offset) = match &subject {
            Subject::Transcript(session) => self.steps(session, &is_wanted),
            Subject::Recorded(session) => {
                let calls: Vec<_> = session
                    .trace
                    .iter()
                    .filter(|call| is_wanted(&call.tool, &call.status))
                    .collect();
                self.page.noted_rows(calls, "calls", &mut self.reader.notes, |_, call| {
                    let args = Json::parse(call.args.raw_json.as_bytes()).ok().and_then(cut);
                    step(&call.tool, &call.status, args, "…")
                })
            }
        };
        if result.is_empty()
            && let Some(note) = why_none_fits(&subject, &is_wanted)
        {
            self.reader.notes.add(note);
        }
        Ok(TraceReply { result, next_offset, notes: self.reader.notes.take() })
    }

    fn steps(
        &mut self,
        session: &Session,
        is_wanted: &dyn Fn(&str, &str) -> bool,
    ) -> (Vec<TraceStep>, Option<u32>) {
        let calls = session
            .agents
            .iter()
            .enumerate()
            .flat_map(|(index, agent)| agent.calls().map(move |call| (index, call)));
        let mut calls: Vec<_> =
            calls.filter(|(_, call)| is_wanted(&call.tool, call.status().name())).collect();
        super::interleave(&mut calls, |(agent, call)| (*agent, call.time));
        let mut arguments = Arguments {
            files: self.reader.files,
            calls: &calls,
            agents: &session.agents,
            read: Map::default(),
        };
        self.page.noted_rows(&calls, "calls", &mut self.reader.notes, |index, (agent, call)| {
            TraceStep {
                agent_id: Some(session.agents[*agent].id.clone()),
                line: Some(call.place.line),
                result_line: call.outcome.as_ref().map(|outcome| outcome.line),
                latency_ms: call.millis().map(|millis| millis as f64),
                ..step(&call.tool, call.status().name(), arguments.take(index), &call.summary)
            }
        })
    }
}

/// The tools and statuses that there are, if there are calls and the filter admits none.
fn why_none_fits(subject: &Subject, is_wanted: &dyn Fn(&str, &str) -> bool) -> Option<String> {
    let kinds: Set<(&str, &str)> = match subject {
        Subject::Transcript(session) => session
            .agents
            .iter()
            .flat_map(Agent::calls)
            .map(|call| (&*call.tool, call.status().name()))
            .collect(),
        Subject::Recorded(session) => {
            session.trace.iter().map(|call| (&*call.tool, &*call.status)).collect()
        }
    };
    if kinds.is_empty() || kinds.iter().any(|(tool, status)| is_wanted(tool, status)) {
        return None;
    }
    let listed = |names: BTreeSet<&str>| words::clip(&Vec::from_iter(names).join(", "), 1000);
    let (tools, statuses) = kinds.into_iter().unzip();
    Some(format!(
        "The session's calls have the tools {}, and the statuses {}.",
        listed(tools),
        listed(statuses)
    ))
}

/// JSON text, and whether something in it was cut.
type Args = (String, bool);

/// `gist` stands in for arguments that cannot be had or made small.
fn step(tool: &str, status: &str, args: Option<Args>, gist: &str) -> TraceStep {
    let (raw_json, truncated) =
        args.unwrap_or_else(|| (format!(r#"{{"summary":{}}}"#, quoted(gist)), true));
    TraceStep {
        tool: tool.into(),
        args: RawJson { raw_json },
        status: status.into(),
        agent_id: None,
        line: None,
        result_line: None,
        latency_ms: None,
        truncated: truncated.then_some(true),
    }
}

fn cut(args: Json) -> Option<Args> {
    CUTS.into_iter().find_map(|max_chars| {
        let mut writer = Writer::new(max_chars, MAX_ARGS_BYTES);
        writer.value(args).ok().map(|()| (writer.out, writer.truncated))
    })
}

/// Reads ahead within each log, because a compressed one has to be unpacked from its start each time.
struct Arguments<'a> {
    files: &'a dyn Files,
    calls: &'a [(usize, &'a CallRecord)],
    agents: &'a [Agent],
    read: Map<usize, Option<Args>>,
}

impl Arguments<'_> {
    const READ_AHEAD: usize = 256;

    fn take(&mut self, index: usize) -> Option<Args> {
        if !self.read.contains_key(&index) {
            // A log that has changed or gone leaves its calls with their gists.
            _ = self.read_from(index);
        }
        self.read.remove(&index).flatten()
    }

    fn read_from(&mut self, first: usize) -> Result<()> {
        let agent = self.calls[first].0;
        let log = LogFile::open(self.files, &self.agents[agent].path)?;
        let mut records = Records::new(&log)?;
        let ahead = self.calls.iter().enumerate().skip(first).take(Self::READ_AHEAD);
        for (index, (_, call)) in ahead.filter(|(_, (other, _))| *other == agent) {
            let (mut args, mut before) = (None, 0);
            format::output(records.at(call.place)?.unwrap_or_default(), &mut |event| {
                if let Event::Call(made) = event {
                    if before == call.index_in_line {
                        args = made.input.with(cut);
                    }
                    before += 1;
                }
            });
            self.read.insert(index, args);
        }
        Ok(())
    }
}
