//! The model's responses in one log, each once however many lines repeat its usage.

use super::{At, Response, SessionTotal};
use crate::api::SideRequest;
use crate::event::{Event, ResponseId, Tokens, Total, TotalCovers, UNKNOWN_MODEL, Usage};
use crate::key::Key;
use crate::prelude::*;
use crate::time::Time;

/// The size of the window that a response was sent.
#[derive(Clone, Copy)]
pub struct Measurement {
    pub window: u64,
    /// An index into the responses.
    pub response: usize,
}

#[derive(Default)]
pub struct Ledger {
    pub responses: Vec<Response>,
    pub session_total: Option<SessionTotal>,
    by_key: Map<Key, usize>,
    models: Map<Rc<str>, ModelTotals>,
    threads: Vec<ThreadState>,
    model_has_written: bool,
    is_on_fast_tier: bool,
    /// Some response had a record of its own, so a running total only repeats those.
    has_own_records: bool,
}

/// What is needed to set the client's own running total against the responses.
#[derive(Default)]
struct ModelTotals {
    /// The sum of the responses so far, remainders included.
    counted: Tokens,
    /// `counted` when the client's process began.
    counted_at_start: Tokens,
    /// The client's last total; and `counted` and the number of responses after it.
    reported: Tokens,
    counted_at_report: Tokens,
    responses_at_report: usize,
}

#[derive(Clone, Copy, Default)]
struct ThreadState {
    last_response: Option<usize>,
    /// When the model last got something to answer, and whether it has answered since.
    asked_at: Option<Time>,
    has_answered: bool,
    /// The first and the last line of what the model has written that no response has claimed.
    unclaimed_lines: Option<[u64; 2]>,
    /// The last response's usage came before its blocks, so it claims each at once.
    usage_came_first: bool,
}

impl Ledger {
    /// Returns a measurement if the event is the first usage of a response in the conversation.
    /// `model` is the thread's current one.
    pub(super) fn apply(
        &mut self,
        at: At,
        event: &Event,
        model: &mut String,
    ) -> Option<Measurement> {
        if self.threads.len() <= at.thread {
            self.threads.resize(at.thread + 1, ThreadState::default());
        }
        let thread = &mut self.threads[at.thread];
        match event {
            Event::Prompt(_) | Event::Result(_) | Event::Notice(_) => {
                if let (Event::Prompt(_), Some(total)) = (event, &mut self.session_total) {
                    total.resumed_at = total.resumed_at.or(at.time);
                }
                thread.asked_at = at.time;
                thread.has_answered = false;
                // Text that the client wrote in the model's name never gets a usage.
                if matches!(event, Event::Prompt(_)) {
                    thread.unclaimed_lines = None;
                }
            }
            Event::Text(_) | Event::Call(_) => {
                self.model_has_written |= !at.is_inherited;
                self.note_output(at);
            }
            Event::Thinking(_) => self.note_output(at),
            // The text of an error is the client's, and costs nothing.
            Event::End { ending, .. } if ending.is_failure() => self.model_has_written = false,
            Event::Usage(usage) => return self.charge(at, usage, model),
            Event::FinalOutput(output) => {
                let index = thread.last_response?;
                self.raise(index, Tokens { output: *output, ..Tokens::default() }, true);
            }
            Event::Total(total) => self.take_total(at, total, model),
            Event::FastTier(is_fast) => self.is_on_fast_tier = *is_fast,
            Event::Compaction(compaction) if compaction.took_last_response => {
                self.responses[thread.last_response?].side_request = Some(SideRequest::Compaction);
            }
            _ => {}
        }
        None
    }

    /// Whether the model wrote in a log that has no counts at all, so that its cost is unknown.
    pub fn lacks_counts(&self) -> bool {
        self.model_has_written && self.responses.is_empty()
    }

    fn note_output(&mut self, at: At) {
        let line = at.place.line;
        let thread = &mut self.threads[at.thread];
        match thread.last_response {
            Some(index) if thread.usage_came_first => self.responses[index].reach(line),
            _ => thread.unclaimed_lines.get_or_insert([line; 2])[1] = line,
        }
    }

    fn charge(&mut self, at: At, usage: &Usage, current_model: &mut String) -> Option<Measurement> {
        let key = self.key_of(at, usage);
        let key_is_local = matches!(usage.id, ResponseId::InLineage(_));
        if let Some(&index) = self.by_key.get(&key) {
            // A running total that is written again is the same count, at a later time.
            if !key_is_local {
                self.raise(index, usage.tokens, usage.is_final);
                let response = &mut self.responses[index];
                let later_by = millis_between(response.time, at.time);
                response.latency_ms = response.latency_ms.saturating_add(later_by);
                response.time = response.time.max(at.time);
                let unclaimed = &mut self.threads[at.thread].unclaimed_lines;
                if unclaimed.take_if(|[_, last]| *last == at.place.line).is_some() {
                    response.reach(at.place.line);
                }
            }
            return None;
        }
        if let Some(index) = self.already_counted(at, usage) {
            // A fork's copy may hold only this form of it.
            self.by_key.insert(key, index);
            return None;
        }
        let named_model = usage.model.word();
        let model = self.model(if named_model.is_empty() { current_model } else { &named_model });
        let index = self.responses.len();
        let mut response = Response::new(key, model, at, usage.side_request);
        response.key_is_local = key_is_local;
        response.is_final = usage.is_final;
        response.premiums = usage.premiums;
        response.premiums.is_fast |= self.is_on_fast_tier;
        if usage.side_request.is_some() {
            self.add(response, usage.tokens);
            return None;
        }
        if !named_model.is_empty() && *current_model != named_model {
            *current_model = named_model.into_owned();
        }
        response.latency_ms = millis_between(self.threads[at.thread].asked_at, at.time);
        for line in self.threads[at.thread].unclaimed_lines.into_iter().flatten() {
            response.reach(line);
        }
        self.threads[at.thread] = ThreadState {
            last_response: Some(index),
            asked_at: at.time,
            has_answered: true,
            unclaimed_lines: None,
            usage_came_first: usage.precedes_blocks,
        };
        self.add(response, usage.tokens);
        Some(Measurement { window: usage.context, response: index })
    }

    /// The response that this is the other form of, in a log that has both records and totals.
    fn already_counted(&mut self, at: At, usage: &Usage) -> Option<usize> {
        let last = self.threads[at.thread].last_response;
        if usage.is_stand_in {
            return last.filter(|_| self.has_own_records);
        }
        // A total may come before the first record.
        let is_first_record = !core::mem::replace(&mut self.has_own_records, true);
        last.filter(|last| is_first_record && self.responses[*last].tokens == usage.tokens)
    }

    /// Without ids, lines are one response while they follow each other with the same input.
    fn key_of(&self, at: At, usage: &Usage) -> Key {
        if let ResponseId::Global(key) | ResponseId::InLineage(key) = usage.id {
            return key;
        }
        let thread = self.threads[at.thread];
        if let Some(last) = thread.last_response.map(|index| &self.responses[index])
            && usage.side_request.is_none()
            && thread.has_answered
            && last.tokens.sent() == usage.tokens.sent()
        {
            return last.key;
        }
        at.record.and(usage.tokens.total())
    }

    fn take_total(&mut self, at: At, total: &Total, current_model: &str) {
        if total.covers != TotalCovers::Session {
            for (model, tokens) in &total.by_model {
                let model = if model.is_empty() { current_model } else { model };
                self.reconcile(at, model, *tokens, total.covers);
            }
            return;
        }
        self.session_total = Some(SessionTotal {
            by_model: total.by_model.iter().map(|(model, it)| (self.model(model), *it)).collect(),
            line: at.place.line,
            time: self.responses.last().and_then(|last| last.time),
            resumed_at: None,
        });
    }

    /// Adds what the client's own total for a model holds beyond the responses in the log.
    ///
    /// Invariant: after a report, what was counted since the client's process began is at least the
    /// reported total. For example, in output tokens:
    ///
    /// | The log shows     | Reported | Counted before | Remainder |
    /// |-------------------|---------:|---------------:|----------:|
    /// | responses of 1, 1 |      500 |              2 |       498 |
    /// | a response of 1   |      800 |            501 |       299 |
    /// | a response of 1   |      100 |              1 |        99 |
    ///
    /// The last total has fallen, so it is that of a new process, and counting starts again. Totals
    /// that hold only what is new are added up first, and so never fall.
    fn reconcile(&mut self, at: At, model: &str, mut reported: Tokens, covers: TotalCovers) {
        let model = self.model(model);
        if covers == TotalCovers::Conversation {
            reported = reported.plus(self.tokens_of_compactions(&model));
        }
        let totals = self.models.entry(model.clone()).or_default();
        let is_new_process = reported.total() < totals.reported.total()
            || reported.sent() < totals.counted.minus(totals.counted_at_start).sent();
        if covers == TotalCovers::Latest {
            reported = reported.plus(totals.reported);
        } else if is_new_process {
            totals.counted_at_start = totals.counted_at_report;
        }
        let remainder = reported.minus(totals.counted.minus(totals.counted_at_start));
        totals.reported = reported;
        totals.counted_at_report = totals.counted.plus(remainder);
        let first_new = core::mem::replace(&mut totals.responses_at_report, self.responses.len());
        // Their placeholders are now made up for.
        for response in &mut self.responses[first_new..] {
            response.is_final |= response.model == model;
        }
        if remainder != Tokens::default() {
            let time = at.time.or(self.responses.last().and_then(|last| last.time));
            let key = at.record.and(Key::of(&*model).0);
            let side_request = Some(SideRequest::Remainder);
            self.add(Response::new(key, model, At { time, ..at }, side_request), remainder);
        }
    }

    fn tokens_of_compactions(&self, model: &str) -> Tokens {
        let is_one = |it: &&Response| it.side_request == Some(SideRequest::Compaction);
        let compactions = self.responses.iter().filter(is_one).filter(|it| *it.model == *model);
        compactions.map(|response| response.tokens).fold(Tokens::default(), Tokens::plus)
    }

    fn add(&mut self, response: Response, tokens: Tokens) {
        let index = self.responses.len();
        self.by_key.insert(response.key, index);
        self.responses.push(response);
        self.raise(index, tokens, false);
    }

    /// Counts grow from line to line of a response, and never fall.
    fn raise(&mut self, index: usize, tokens: Tokens, is_final: bool) {
        let response = &mut self.responses[index];
        let growth = tokens.minus(response.tokens);
        if let Some(totals) = self.models.get_mut(&response.model) {
            totals.counted = totals.counted.plus(growth);
        }
        response.tokens = response.tokens.max(tokens);
        response.is_final |= is_final;
    }

    /// The one copy of a model's name.
    fn model(&mut self, name: &str) -> Rc<str> {
        let name = if name.is_empty() { UNKNOWN_MODEL } else { name };
        if let Some((known, _)) = self.models.get_key_value(name) {
            return known.clone();
        }
        let model = Rc::<str>::from(name);
        self.models.insert(model.clone(), ModelTotals::default());
        model
    }

    pub fn holds(&self, key: Key) -> bool {
        self.by_key.contains_key(&key)
    }

    pub(super) fn weight(&self) -> usize {
        size_of::<Response>() * self.responses.capacity()
            + 17 * self.by_key.capacity()
            + 256 * self.models.len()
    }
}

fn millis_between(start: Option<Time>, end: Option<Time>) -> u32 {
    match (start, end) {
        (Some(start), Some(end)) => end.millis_since(start).try_into().unwrap_or(u32::MAX),
        _ => 0,
    }
}
