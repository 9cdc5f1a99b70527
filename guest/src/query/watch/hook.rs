//! Telling an agent that the call which it has just made is part of a loop.
//!
//! A hook runs in a new process after every call, so only the end of the log is read. The newest
//! result is seldom there yet. If the payload shows it to equal that of the last equal call, that
//! call stands in for the new one.

use crate::api::{AfterCall, HookOutput, HookReply};
use crate::client::{self, Client, Finder, LogRef, Record, Surroundings};
use crate::event::{Event, FinishedCall};
use crate::excerpt::Quoter;
use crate::json::Json;
use crate::key::Key;
use crate::log::{self, Digest, Place};
use crate::prelude::*;
use crate::query::{Answer, QueryContext};
use crate::session::{Reader, log_named};
use crate::state::loops::{self, LoopKind};
use crate::transcript::{CallRecord, Detail, Transcript, Want, result_fingerprint};

/// How much of the log's end is read, each if the one before was too little.
const TAIL_BYTES: [u64; 3] = [256 << 10, 2 << 20, 16 << 20];

/// A tail is enough if so many other calls come before the first that could be part of the loop.
const MIN_CALLS_BEFORE_LOOP: usize = 12;

/// No log text leaves a hook, so none has to be masked.
const QUOTER: Quoter = Quoter::Verbatim;

/// The agent is told at this repeat, and then at each doubling.
const FIRST_TELLING: usize = 3;

impl Answer for AfterCall {
    fn answer(self, context: &mut QueryContext) -> Result<HookReply> {
        let payload = Json::parse(log::trimmed(self.payload.trim().as_bytes())).unwrap_or_default();
        Ok(HookReply { hook_specific_output: warning(&mut context.reader, payload) })
    }
}

/// `None` also for a payload that cannot be followed up: the agent could do nothing about that.
fn warning(reader: &mut Reader, payload: Json) -> Option<HookOutput> {
    let named = LogRef::at(&client::transcript_path_in(payload)?);
    let client = named.named_by?;
    let finished = client.finished_call(payload)?;
    let path = own_log(reader, named, &finished)?;
    let mut tails =
        TAIL_BYTES.into_iter().map_while(|bytes| Tail::read(reader, &path, client, bytes));
    let (kind, count) =
        tails.find(|tail| tail.is_enough_for(&finished))?.loop_made_by(&finished)?;
    if count % FIRST_TELLING != 0 || !(count / FIRST_TELLING).is_power_of_two() {
        return None;
    }
    // The words are fixed, so that no log text gains a hook's authority.
    let what = match kind {
        LoopKind::Repeats => {
            format!("has given the same result {count} times, with no edit between")
        }
        LoopKind::NoProgress => format!("has failed in the same way {count} times, despite edits"),
    };
    let additional_context = format!(
        "subwatch: this call {what}. Repeating it is unlikely to help. Try another approach, or \
         stop and report what blocks you. If you are waiting for something, put a sleep in the \
         same command."
    );
    Some(HookOutput { hook_event_name: finished.hook, additional_context })
}

/// A payload may name the log of the agent's parent, or name a log by way of a link.
fn own_log(reader: &mut Reader, named: LogRef, finished: &FinishedCall) -> Option<String> {
    let agent = finished.agent.as_ref().unwrap_or(&finished.session);
    if named.id.as_ref() == Some(agent) && reader.files.stat(&named.path).is_ok() {
        return Some(named.path);
    }
    let beside = reader.logs_under(client::stem(&named.path)?, &|_| true);
    let own = beside.into_iter().find(|log| log.id.as_ref() == Some(agent));
    Some(own.or_else(|| log_named(reader, agent).ok())?.path)
}

struct Tail {
    client: &'static dyn Client,
    transcript: Transcript,
    /// The fingerprints of what commands printed, each with its line.
    outputs: Vec<(u64, Key)>,
    is_whole_log: bool,
}

impl Tail {
    fn read(reader: &Reader, path: &str, client: &'static dyn Client, bytes: u64) -> Option<Self> {
        let surroundings = Surroundings::default();
        let want = Want { detail: Detail::Activity, quoter: QUOTER, surroundings };
        let transcript = Transcript::new(path, &want);
        let stat = reader.files.stat(path).ok()?;
        let is_whole_log = stat.size <= bytes;
        let mut tail = Self { client, transcript, outputs: Vec::new(), is_whole_log };
        let mut line = 0;
        log::peek_at_end(reader.files, path, stat, bytes, &mut |record| {
            line += 1;
            tail.transcript.absorb_record(Place { line, offset: 0 }, &record);
            tail.note_outputs(line, &record);
        })
        .ok()?;
        Some(tail)
    }

    fn note_outputs(&mut self, line: u64, record: &Record) {
        record.events(&mut |event| {
            let outputs = match &event {
                Event::Result(result) => self.client.tools().outputs(result, &result.body.text()),
                Event::Step(step) => vec![step.output.text().into_owned()],
                _ => return,
            };
            self.outputs.extend(outputs.iter().map(|output| (line, fingerprint(output))));
        });
    }

    /// Whether the loop that the call may end is sure to begin within the tail. Otherwise its count
    /// would stop growing, and the agent could be told the same thing after every call.
    fn is_enough_for(&self, finished: &FinishedCall) -> bool {
        let (calls, equal_places) = self.earlier_calls(finished);
        let last_result = equal_places.last().map(|place| calls[*place].fingerprint());
        let has_last_result = |place: &&usize| Some(calls[**place].fingerprint()) == last_result;
        let places: Vec<usize> =
            equal_places.iter().rev().take_while(has_last_result).copied().collect();
        let longest_gap = places.windows(2).map(|pair| pair[0] - pair[1]).max().unwrap_or(0);
        let calls_before = places.last().copied().unwrap_or(calls.len());
        self.is_whole_log || calls_before >= MIN_CALLS_BEFORE_LOOP.max(2 * longest_gap)
    }

    /// The agent's calls before this one, and the places among them of those that equal it.
    fn earlier_calls(&self, finished: &FinishedCall) -> (Vec<&CallRecord>, Vec<usize>) {
        let all = &self.transcript.calls;
        let logged = finished.call.id.and_then(|id| all.find(id));
        let name = finished.call.name.decode();
        let is_earlier = |call: &&CallRecord| {
            // The script that the call is part of has no result yet.
            let is_open_script = call.outcome.is_none() && *call.tool != *name;
            let is_this_one = logged.map_or(is_open_script, |it| it.key == call.key);
            call.thread == 0 && !is_this_one
        };
        let calls: Vec<&CallRecord> = all.all.iter().filter(is_earlier).collect();
        let action = self.client.tools().action(&finished.call, QUOTER);
        // A command within a script is no call of its own, so there only its text can be compared.
        let is_equal = |call: &CallRecord| match logged {
            Some(logged) => call.identity == logged.identity,
            None if call.identity == action.identity => true,
            None => call.is_command && call.summary == action.summary,
        };
        let equal_places = (0..calls.len()).filter(|place| is_equal(calls[*place])).collect();
        (calls, equal_places)
    }

    /// The kind and the length of the loop that the call ends.
    fn loop_made_by(&self, finished: &FinishedCall) -> Option<(LoopKind, usize)> {
        let (mut calls, equal_places) = self.earlier_calls(finished);
        // Without that one's result the log lags by two calls, and the count would be too low.
        let equal = Some(calls[*equal_places.last()?]).filter(|call| call.outcome.is_some())?;
        let is_after_prompt = equal.prompts_before != self.transcript.threads[0].activity.prompts;
        if is_after_prompt || finished.status.is_some_and(|status| status != equal.status()) {
            return None;
        }
        let mut unconfirmed = 0;
        match &finished.output {
            Some(output) if self.has_printed(equal, output) => {}
            Some(_) => return None,
            // Its result cannot be compared, so it only shows that the loop in the log goes on.
            None => unconfirmed = 1,
        }
        calls.push(equal);
        let found = loops::loop_at_end(&calls)?;
        Some((found.kind, found.calls.len() - unconfirmed))
    }

    fn has_printed(&self, call: &CallRecord, output: &str) -> bool {
        let lines = call.place.line..=call.outcome.as_ref().map_or(0, |outcome| outcome.line);
        let wanted = fingerprint(output);
        self.outputs.iter().any(|(line, printed)| lines.contains(line) && *printed == wanted)
    }
}

fn fingerprint(output: &str) -> Key {
    result_fingerprint::of(output.trim())
}
