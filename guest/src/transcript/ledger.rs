//! The model's responses in one log, each once however many lines repeat its usage.

use super::At;
use crate::event::{Event, Purpose, ResponseId, Tokens, Usage};
use crate::key::Key;
use crate::prelude::*;
use crate::time::Time;

#[derive(Clone)]
pub struct Response {
    pub key: Key,
    /// Unrelated logs may share `key`.
    pub key_is_local: bool,
    pub model: Rc<str>,
    pub tokens: Tokens,
    pub thread: usize,
    /// Its first line.
    pub line: u64,
    pub time: Option<Time>,
    pub latency_ms: u32,
    pub is_final: bool,
    pub fast: bool,
    pub inherited: bool,
    pub purpose: Purpose,
}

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
    by_key: Map<Key, usize>,
    models: Map<Rc<str>, ModelTotals>,
    threads: Vec<ThreadState>,
}

/// What is needed to set the client's own running total against the responses.
#[derive(Default)]
struct ModelTotals {
    /// Of the responses so far.
    counted: Tokens,
    /// `counted` when the client's process began, and when it last gave its total.
    counted_at_start: Tokens,
    counted_at_report: Tokens,
    reported: Tokens,
    /// How many responses there were then.
    responses_at_report: usize,
}

#[derive(Clone, Copy, Default)]
struct ThreadState {
    last_response: Option<usize>,
    /// When the model last got something to answer, and whether it has answered since.
    asked_at: Option<Time>,
    has_answered: bool,
}

impl Ledger {
    /// Returns a measurement if the event is the first usage of a response in the conversation.
    pub fn apply(
        &mut self,
        at: At,
        line_key: Key,
        event: &Event,
        model: &mut String,
    ) -> Option<Measurement> {
        if self.threads.len() <= at.thread {
            self.threads.resize(at.thread + 1, ThreadState::default());
        }
        let state = &mut self.threads[at.thread];
        match event {
            Event::Prompt(_) | Event::Result(_) | Event::Notice(_) => {
                (state.asked_at, state.has_answered) = (at.time, false)
            }
            Event::Usage(usage) => return self.charge(at, line_key, usage, model),
            Event::FinalOutput(output) => {
                let index = state.last_response?;
                self.raise(index, Tokens { output: *output, ..Tokens::default() }, true);
            }
            Event::Total { model, tokens } => self.reconcile(at, line_key, model, *tokens),
            _ => {}
        }
        None
    }

    fn charge(
        &mut self,
        at: At,
        line_key: Key,
        usage: &Usage,
        current_model: &mut String,
    ) -> Option<Measurement> {
        let state = self.threads[at.thread];
        let is_conversation = usage.purpose == Purpose::Conversation;
        let key = match usage.id {
            ResponseId::Global(key) | ResponseId::InLineage(key) => key,
            // Without ids, lines are one response while they follow each other with the same input.
            ResponseId::Missing => state
                .last_response
                .map(|index| &self.responses[index])
                .filter(|last| {
                    is_conversation
                        && state.has_answered
                        && last.tokens.sent() == usage.tokens.sent()
                })
                .map_or(line_key.and(usage.tokens.total()), |last| last.key),
        };
        let latency = |since: Option<Time>| {
            at.time.zip(since).map_or(0, |(end, start)| end.millis_since(start) as u32)
        };
        let key_is_local = matches!(usage.id, ResponseId::InLineage(_));
        if let Some(&index) = self.by_key.get(&key) {
            // A running total that is written again is the same count, at a later time.
            if !key_is_local {
                self.raise(index, usage.tokens, usage.is_final);
                let response = &mut self.responses[index];
                response.latency_ms = response.latency_ms.saturating_add(latency(response.time));
                response.time = response.time.max(at.time);
            }
            return None;
        }
        let named = usage.model.word();
        if is_conversation {
            if !named.is_empty() && *current_model != named {
                *current_model = named.to_string();
            }
            self.threads[at.thread] = ThreadState {
                last_response: Some(self.responses.len()),
                has_answered: true,
                asked_at: at.time,
            };
        }
        let model = self.model(if named.is_empty() { current_model } else { &named });
        let latency_ms = if is_conversation { latency(state.asked_at) } else { 0 };
        let response = Response {
            key_is_local,
            latency_ms,
            is_final: usage.is_final,
            fast: usage.fast,
            ..Response::new(key, model, at, usage.purpose)
        };
        self.add(response, usage.tokens);
        is_conversation
            .then_some(Measurement { window: usage.context, response: self.responses.len() - 1 })
    }

    /// Adds what the client's own total for a model holds beyond the responses in the log.
    fn reconcile(&mut self, at: At, line_key: Key, model: &str, reported: Tokens) {
        let model = self.model(model);
        let totals = self.models.entry(model.clone()).or_default();
        // The total starts again with each process, and two runs may have been written to one file.
        if reported.total() < totals.reported.total()
            || reported.sent() < totals.counted.minus(totals.counted_at_start).sent()
        {
            totals.counted_at_start = totals.counted_at_report;
        }
        let remainder = reported.minus(totals.counted.minus(totals.counted_at_start));
        (totals.reported, totals.counted_at_report) = (reported, totals.counted.plus(remainder));
        let first_new = core::mem::replace(&mut totals.responses_at_report, self.responses.len());
        for response in
            self.responses[first_new..].iter_mut().filter(|response| response.model == model)
        {
            response.is_final = true;
        }
        if remainder.total() > 0 {
            let time = at.time.or(self.responses.last().and_then(|last| last.time));
            let response = Response::new(
                line_key.and(Key::of(&*model).0),
                model,
                At { time, ..at },
                Purpose::Remainder,
            );
            self.add(response, remainder);
        }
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
        if let Some(totals) = self.models.get_mut(&response.model) {
            totals.counted = totals.counted.plus(tokens.minus(response.tokens));
        }
        response.tokens = response.tokens.max(tokens);
        response.is_final |= is_final;
    }

    fn model(&mut self, name: &str) -> Rc<str> {
        let name = if name.is_empty() { "unknown" } else { name };
        let known = self.models.get_key_value(name).map(|(model, _)| model.clone());
        known.unwrap_or_else(|| {
            self.models.entry(name.into()).insert(ModelTotals::default()).key().clone()
        })
    }

    pub fn holds(&self, key: Key) -> bool {
        self.by_key.contains_key(&key)
    }

    pub fn weight(&self) -> usize {
        size_of::<Response>() * self.responses.capacity()
            + 17 * self.by_key.capacity()
            + 256 * self.models.len()
    }
}

impl Response {
    fn new(key: Key, model: Rc<str>, at: At, purpose: Purpose) -> Self {
        Self {
            key,
            key_is_local: false,
            model,
            tokens: Tokens::default(),
            thread: at.thread,
            line: at.place.line,
            time: at.time,
            latency_ms: 0,
            is_final: true,
            fast: false,
            inherited: at.inherited,
            purpose,
        }
    }
}
