//! The responses that count: each once, however many logs hold a copy.

use crate::event::{Purpose, Tokens};
use crate::key::Key;
use crate::layout::LogName;
use crate::prelude::*;
use crate::session::{Origins, Reader, Session};
use crate::time::Time;
use crate::transcript::{Detail, Response, Transcript};
use crate::wit::recorded::{RecordedSession, RecordedTurn};

pub struct Spent {
    /// An index into the session's agents.
    pub agent: usize,
    pub response: Response,
}

#[derive(Default)]
pub struct Spending {
    pub responses: Vec<Spent>,
    by_key: Map<Key, usize>,
}

impl Spending {
    pub fn of_session(session: &Session) -> Self {
        let mut agents = Map::<(&str, usize), usize>::default();
        agents.extend(
            session.agents.iter().enumerate().map(|(index, agent)| ((&*agent.path, agent.thread_index), index)),
        );
        let (mut spending, mut seen) = (Self::default(), Set::default());
        for agent in session.agents.iter().filter(|agent| seen.insert(&agent.path)) {
            for response in session.origins[&agent.path].own_responses(&agent.log) {
                if let Some(index) = agents.get(&(&*agent.path, response.thread)) {
                    spending.add(*index, response, lineage(&agent.path, &agent.log), agent.modified);
                }
            }
        }
        spending
    }

    /// Of every log that was written at or after `since`.
    pub fn of_all(reader: &mut Reader, since: Option<Time>) -> Self {
        let mut spending = Self::default();
        for_each_log(reader, Detail::Usage, since, &mut |path, log, modified, origins| {
            let lineage = lineage(path, log);
            origins.own_responses(log).for_each(|response| spending.add(0, response, lineage, modified));
        });
        spending
    }

    /// Of copies, the largest counts and the earliest time are the true ones.
    fn add(&mut self, agent: usize, response: &Response, lineage: Key, modified: Time) {
        let key = if response.key_is_local { response.key.and(lineage.0) } else { response.key };
        let time = response.time.or(Some(modified));
        let index = *self.by_key.entry(key).or_insert(self.responses.len());
        match self.responses.get_mut(index) {
            None => self.responses.push(Spent { agent, response: Response { time, ..response.clone() } }),
            Some(Spent { response: known, .. }) => {
                known.tokens = known.tokens.max(response.tokens);
                known.is_final |= response.is_final;
                known.time = known.time.min(time);
            }
        }
    }
}

/// Calls `visit` with each log's path, transcript, time of writing and origins.
pub fn for_each_log(
    reader: &mut Reader,
    detail: Detail,
    since: Option<Time>,
    visit: &mut dyn FnMut(&str, &Transcript, Time, &Origins),
) {
    let catalog = reader.catalog();
    for path in &catalog.paths {
        if since.is_some_and(|since| reader.files.stat(path).is_ok_and(|stat| stat.modified() < since)) {
            continue;
        }
        let Some(reading) = reader.read_or_note(path, detail) else { continue };
        let log = &reading.digest;
        // A capture of a run's output adds nothing to the transcript of that run, and its remainders would count twice.
        let is_capture = LogName::of(path) == LogName::Unnamed
            && log.ledger.responses.iter().any(|r| r.purpose == Purpose::Remainder);
        if !(is_capture && log.identity.sessions.iter().any(|id| !catalog.named(id).is_empty())) {
            let origins = reader.origins(path, log, detail);
            visit(path, log, reading.stat.modified(), &origins);
        }
    }
}

fn lineage(path: &str, log: &Transcript) -> Key {
    Key::of(log.identity.sessions.first().map_or(path, String::as_str))
}

pub fn turn_tokens(turn: &RecordedTurn) -> Tokens {
    let (input, output) = (turn.input_tokens, turn.output_tokens);
    Tokens {
        input,
        output,
        cache_read: turn.cache_read_input_tokens,
        cache_write: turn.cache_write_input_tokens,
        cache_write_1h: 0,
    }
}

pub fn session_tokens(session: &RecordedSession) -> Tokens {
    let (input, output) = (session.input_tokens, session.output_tokens);
    Tokens {
        input,
        output,
        cache_read: session.cache_read_input_tokens,
        cache_write: session.cache_write_input_tokens,
        cache_write_1h: 0,
    }
}
