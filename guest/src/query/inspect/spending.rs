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
            session
                .agents
                .iter()
                .enumerate()
                .map(|(index, agent)| ((&*agent.path, agent.thread_index), index)),
        );
        let (mut spending, mut seen) = (Self::default(), Set::default());
        for agent in session.agents.iter().filter(|agent| seen.insert(&agent.path)) {
            for response in session.origins[&agent.path].own_responses(&agent.log) {
                if let Some(index) = agents.get(&(&*agent.path, response.thread)) {
                    spending.add(
                        *index,
                        comparable(response, lineage(&agent.path, &agent.log), agent.modified),
                    );
                }
            }
        }
        spending
    }

    /// Of the logs that `is_wanted` admits, and that were written at or after `since`.
    pub fn of_all(
        reader: &mut Reader,
        since: Option<Time>,
        is_wanted: &dyn Fn(&str) -> bool,
    ) -> Self {
        let (mut spending, files) = (Self::default(), reader.files);
        let is_old = |path: &str| {
            since.is_some_and(|since| files.stat(path).is_ok_and(|stat| stat.modified() < since))
        };
        for_each_log(
            reader,
            Detail::Usage,
            &|path| is_wanted(path) && !is_old(path),
            &mut |path, log, modified, origins| {
                let lineage = lineage(path, log);
                origins
                    .own_responses(log)
                    .for_each(|response| spending.add(0, comparable(response, lineage, modified)));
            },
        );
        spending
    }

    /// Of copies, the largest counts and the earliest time are the true ones.
    pub fn add(&mut self, agent: usize, response: Response) {
        let index = *self.by_key.entry(response.key).or_insert(self.responses.len());
        match self.responses.get_mut(index) {
            None => self.responses.push(Spent { agent, response }),
            Some(Spent { response: known, .. }) => {
                known.tokens = known.tokens.max(response.tokens);
                known.is_final |= response.is_final;
                known.time = known.time.min(response.time);
            }
        }
    }
}

/// Calls `visit` with each log's path, transcript, time of writing and origins.
pub fn for_each_log(
    reader: &mut Reader,
    detail: Detail,
    is_wanted: &dyn Fn(&str) -> bool,
    visit: &mut dyn FnMut(&str, &Transcript, Time, &Origins),
) {
    let catalog = reader.catalog();
    for path in catalog.paths.iter().filter(|path| is_wanted(path)) {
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

/// The response with a time, and with a key that means the same in every log.
fn comparable(response: &Response, lineage: Key, modified: Time) -> Response {
    let key = if response.key_is_local { response.key.and(lineage.0) } else { response.key };
    Response {
        key,
        key_is_local: false,
        time: response.time.or(Some(modified)),
        ..response.clone()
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
