//! The tool calls in one log, each paired with its result by id, whichever of the two comes first.
//!
//! An id is not always one call. A line may repeat a call that is already known, and a gateway may
//! give every call the same id. So the calls with one id form a chain, newest first.

use super::{At, Thread, result_fingerprint};
use crate::action::{Action, CallRole};
use crate::api::CallStatus;
use crate::event::{Call, CallResult, Event, Launched};
use crate::excerpt::{self, Excerpt};
use crate::key::Key;
use crate::log::Place;
use crate::path;
use crate::prelude::*;
use crate::time::Time;

const ERROR_CHARS: usize = 240;
const MAX_NAME_CHARS: usize = 200;

/// Bounds the walk along a chain. No response has more calls than this.
const MAX_PARALLEL_CALLS: usize = 256;

pub struct CallRecord {
    /// Its id, or a stand-in that differs for each call that shares the id.
    pub key: Key,
    /// The same for copies of this call in other logs, and for no other call that was given its id.
    pub copy_key: Key,
    response: Option<Key>,
    /// The call before it with the same id.
    earlier_with_id: Option<u32>,
    pub tool: Rc<str>,
    pub summary: Excerpt,
    /// Equal for calls that ask for the same thing.
    pub identity: Key,
    pub role: CallRole,
    /// The files that it changes if it succeeds.
    pub writes: Box<[String]>,
    pub writes_are_certain: bool,
    is_progress: bool,
    pub thread: usize,
    pub place: Place,
    /// Which of its line's calls it is, from 0, counting those that the line only repeats.
    pub index_in_line: u32,
    pub time: Option<Time>,
    /// How many prompts its agent had got.
    pub prompts_before: u32,
    pub is_inherited: bool,
    pub outcome: Option<Outcome>,
}

pub struct Outcome {
    pub status: CallStatus,
    pub line: u64,
    pub time: Option<Time>,
    /// Equal for results that differ only in what differs on every run.
    pub fingerprint: Key,
    /// The gist of the text, if the call failed.
    pub error: Excerpt,
    pub launched: Option<Box<Launched>>,
}

#[derive(Default)]
pub struct Calls {
    pub all: Vec<CallRecord>,
    /// Agent ids by the call that launched them, where a line of its own says so.
    pub launched: Map<Key, String>,
    latest_by_id: Map<Key, usize>,
    early_results: Map<Key, Outcome>,
    tools: Set<Rc<str>>,
    /// The last line that had calls, and how many so far.
    last_line_with_calls: (u64, u32),
    text_bytes: usize,
}

impl Calls {
    /// Returns the call that the event begins or ends.
    pub(super) fn apply(&mut self, at: At, event: &Event, thread: &Thread) -> Option<usize> {
        match event {
            Event::Call(call) => self.begin(at, call, thread),
            Event::Result(result) => self.end(at, result),
            Event::Launch { call, agent } => {
                self.launched.entry(*call).or_insert_with(|| agent.start(MAX_NAME_CHARS).into());
                None
            }
            _ => None,
        }
    }

    fn begin(&mut self, at: At, call: &Call, thread: &Thread) -> Option<usize> {
        let index_in_line = self.count_in_line(at.place.line);
        let id = call.id.unwrap_or(at.record.and(index_in_line.into()));
        let action = at.client.action(call);
        if self.with_id(id).any(|index| self.all[index].is_repeated_by(at, call, &action)) {
            return None;
        }
        let index = self.all.len();
        let earlier = self.latest_by_id.insert(id, index);
        let key = earlier.map_or(id, |earlier| self.all[earlier].key.and(1));
        let writes: Box<[String]> =
            action.writes.iter().map(|file| path::resolve(&thread.cwd, file)).collect();
        self.text_bytes += action.summary.len();
        self.text_bytes +=
            writes.iter().map(|file| size_of::<String>() + file.len()).sum::<usize>();
        let name = call.name.start(MAX_NAME_CHARS);
        let tool = self.tools.get_or_insert_with(&*name, |name| name.into());
        self.all.push(CallRecord {
            key,
            copy_key: key.and(action.identity.0).and(call.response.unwrap_or_default().0),
            response: call.response,
            earlier_with_id: earlier.map(|earlier| earlier as u32),
            tool: tool.clone(),
            summary: action.summary,
            identity: action.identity,
            role: action.role,
            writes,
            writes_are_certain: action.writes_are_certain,
            is_progress: action.is_progress,
            thread: at.thread,
            place: at.place,
            index_in_line,
            time: at.time,
            prompts_before: thread.activity.prompts,
            is_inherited: at.is_inherited,
            outcome: self.early_results.remove(&id),
        });
        Some(index)
    }

    fn count_in_line(&mut self, line: u64) -> u32 {
        let (last_line, count) = self.last_line_with_calls;
        let before = if last_line == line { count } else { 0 };
        self.last_line_with_calls = (line, before + 1);
        before
    }

    /// The indexes of the latest calls with this id, newest first.
    fn with_id(&self, id: Key) -> impl Iterator<Item = usize> {
        let earlier = |index: &usize| self.all[*index].earlier_with_id.map(|index| index as usize);
        let latest = self.latest_by_id.get(&id).copied();
        core::iter::successors(latest, earlier).take(MAX_PARALLEL_CALLS)
    }

    fn end(&mut self, at: At, result: &CallResult) -> Option<usize> {
        let id = result.call?;
        let Some(latest) = self.with_id(id).next() else {
            let outcome = self.outcome(at, result, true);
            self.early_results.insert(id, outcome);
            return None;
        };
        // Parallel calls that share an id are answered in their order.
        let is_awaited = |index: &usize| {
            let call = &self.all[*index];
            call.outcome.is_none() && call.response == self.all[latest].response
        };
        let index = self.with_id(id).take_while(is_awaited).last()?;
        let is_launch = matches!(self.all[index].role, CallRole::Launch(_));
        self.all[index].outcome = Some(self.outcome(at, result, is_launch));
        Some(index)
    }

    fn outcome(&mut self, at: At, result: &CallResult, may_be_launch: bool) -> Outcome {
        let text = result.body.text();
        let text = at.client.unwrap_result(&text);
        let mut outcome = Outcome {
            status: result.status,
            line: at.place.line,
            time: at.time,
            fingerprint: result_fingerprint::of(&text),
            error: Excerpt::default(),
            launched: None,
        };
        if result.status == CallStatus::Error {
            outcome.error = excerpt::ends(&text, ERROR_CHARS);
            self.text_bytes += outcome.error.len();
        }
        if may_be_launch {
            outcome.launched = Some(at.client.launched(result).into());
        }
        outcome
    }

    pub(super) fn weight(&self) -> usize {
        size_of::<CallRecord>() * self.all.capacity()
            + 17 * self.latest_by_id.capacity()
            + 128 * self.early_results.len()
            + self.text_bytes
    }
}

impl CallRecord {
    /// Whether a call with the same id is this one written again.
    fn is_repeated_by(&self, at: At, call: &Call, action: &Action) -> bool {
        if self.identity != action.identity {
            return false;
        }
        match (self.response, call.response) {
            (Some(own), Some(other)) => own == other,
            _ => self.outcome.is_none() || at.is_inherited,
        }
    }

    pub fn status(&self) -> CallStatus {
        self.outcome.as_ref().map_or(CallStatus::Pending, |outcome| outcome.status)
    }

    /// Wall time from the call to its result.
    pub fn millis(&self) -> Option<u64> {
        Some(self.outcome.as_ref()?.time?.millis_since(self.time?))
    }

    pub fn changed_files(&self) -> bool {
        self.status() == CallStatus::Ok && !self.writes.is_empty()
    }

    pub fn made_progress(&self) -> bool {
        self.status() == CallStatus::Ok && self.is_progress
    }

    /// The tool and the gist of its input.
    pub fn label(&self) -> Excerpt {
        excerpt::whole(format!("{} {}", self.tool, self.summary).trim_end())
    }
}
