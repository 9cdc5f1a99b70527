//! The tool calls in one log, each paired with its result by id, whichever of the two comes first.

use super::{At, Thread, likeness};
use crate::event::{Call, CallResult, Event, Launched, Role, Status};
use crate::key::Key;
use crate::prelude::*;
use crate::source::Place;
use crate::time::Time;
use crate::{path, words};

const ERROR_CHARS: usize = 240;

pub struct CallRecord {
    pub key: Key,
    /// The same for copies of this call in other logs, and for no other call that was given its id.
    pub copy_key: Key,
    pub tool: Rc<str>,
    pub summary: Box<str>,
    /// Equal for calls that ask for the same thing.
    pub identity: Key,
    pub role: Role,
    /// The files that it changes if it succeeds.
    pub writes: Box<[String]>,
    pub writes_are_certain: bool,
    pub thread: usize,
    pub place: Place,
    /// Which of its line's calls it is, from 0.
    pub index_in_line: u32,
    pub time: Option<Time>,
    /// How many prompts its agent had got.
    pub prompts_before: u32,
    pub inherited: bool,
    pub outcome: Option<Outcome>,
}

pub struct Outcome {
    pub status: Status,
    pub line: u64,
    pub time: Option<Time>,
    /// Equal for results that differ only in durations, timestamps and chunk ids.
    pub likeness: Key,
    /// The gist of the text, if the call failed.
    pub error: Box<str>,
    pub launched: Option<Box<Launched>>,
}

#[derive(Default)]
pub struct Calls {
    pub all: Vec<CallRecord>,
    /// Agent ids by the call that launched them, where a line of its own says so.
    pub launched: Map<Key, String>,
    by_key: Map<Key, usize>,
    early_results: Map<Key, Outcome>,
    tools: Set<Rc<str>>,
    text_bytes: usize,
}

impl Calls {
    /// Returns the call that the event begins or ends.
    pub fn apply(
        &mut self,
        at: At,
        line_key: Key,
        event: &Event,
        thread: &Thread,
    ) -> Option<usize> {
        match event {
            Event::Call(call) => self.begin(at, line_key, call, thread),
            Event::Result(result) => self.end(at, result),
            Event::Launch { call, agent } => {
                self.launched.entry(*call).or_insert_with(|| agent.start(200).into_owned());
                None
            }
            _ => None,
        }
    }

    fn begin(&mut self, at: At, line_key: Key, call: &Call, thread: &Thread) -> Option<usize> {
        let index = self.all.len();
        let index_in_line = self
            .all
            .last()
            .filter(|last| last.place == at.place)
            .map_or(0, |last| last.index_in_line + 1);
        let key = call.id.unwrap_or(line_key.and(index_in_line.into()));
        // A gateway may give many calls one id. Once the earlier one has its result, a later line is a new call.
        let is_new = |earlier: &CallRecord| {
            earlier.outcome.as_ref().is_some_and(|outcome| outcome.time < at.time) && !at.inherited
        };
        let action = call.action();
        let earlier = self.by_key.get(&key).map(|index| &self.all[*index]);
        if earlier.is_some_and(|earlier| !is_new(earlier) || earlier.identity == action.identity) {
            return None;
        }
        let own_key = if earlier.is_some() { key.and(line_key.0) } else { key };
        self.by_key.insert(key, index);
        let writes: Box<[String]> =
            action.writes.iter().map(|file| path::resolve(&thread.cwd, file)).collect();
        self.text_bytes +=
            action.summary.len() + writes.iter().map(|file| file.len() + 24).sum::<usize>();
        self.all.push(CallRecord {
            key: own_key,
            copy_key: own_key.and(action.identity.0).and(call.response.unwrap_or_default().0),
            tool: self.tools.get_or_insert_with(&*call.name.start(200), |name| name.into()).clone(),
            summary: action.summary.into(),
            identity: action.identity,
            role: action.role,
            writes,
            writes_are_certain: action.writes_are_certain,
            thread: at.thread,
            place: at.place,
            index_in_line,
            time: at.time,
            prompts_before: thread.activity.prompts,
            inherited: at.inherited,
            outcome: self.early_results.remove(&key),
        });
        Some(index)
    }

    fn end(&mut self, at: At, result: &CallResult) -> Option<usize> {
        let key = result.call?;
        let index = self.by_key.get(&key).copied();
        let call = index.map(|index| &mut self.all[index]);
        if call.as_ref().is_some_and(|call| call.outcome.is_some()) {
            return None;
        }
        let text = result.body.text();
        let may_launch = call.as_ref().is_none_or(|call| matches!(call.role, Role::Launch(_)));
        let outcome = Outcome {
            status: result.status,
            line: at.place.line,
            time: at.time,
            likeness: likeness::key(&text),
            error: if result.status == Status::Error {
                error_gist(&text).into()
            } else {
                Box::default()
            },
            launched: may_launch.then(|| (result.interpret)(result).into()),
        };
        self.text_bytes += outcome.error.len();
        match call {
            Some(call) => call.outcome = Some(outcome),
            None => _ = self.early_results.insert(key, outcome),
        }
        index
    }

    pub fn holds(&self, key: Key) -> bool {
        self.by_key.contains_key(&key)
    }

    pub fn weight(&self) -> usize {
        size_of::<CallRecord>() * self.all.capacity()
            + 17 * self.by_key.capacity()
            + 128 * self.early_results.len()
            + self.text_bytes
    }
}

fn error_gist(text: &str) -> String {
    let text = words::tagged(words::start(text, 4000), "tool_use_error").unwrap_or(text);
    words::gist_of_ends(&likeness::without_preamble(text), ERROR_CHARS)
}

impl CallRecord {
    pub fn status(&self) -> Status {
        self.outcome.as_ref().map_or(Status::Pending, |outcome| outcome.status)
    }

    /// Wall time from the call to its result.
    pub fn millis(&self) -> Option<u64> {
        Some(self.outcome.as_ref()?.time?.millis_since(self.time?))
    }

    pub fn changed_files(&self) -> bool {
        self.status() == Status::Ok && !self.writes.is_empty()
    }

    /// The tool and the gist of its input.
    pub fn label(&self) -> String {
        format!("{} {}", self.tool, self.summary).trim_end().to_owned()
    }
}
