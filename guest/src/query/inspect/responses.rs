//! The responses that count: each once, however many logs hold a copy.

use super::for_each_log;
use crate::client::LogRef;
use crate::key::Key;
use crate::prelude::*;
use crate::session::{Reader, Session};
use crate::time::Time;
use crate::transcript::{Detail, Response, Transcript};

pub struct CountedResponse {
    /// An index into the session's agents; 0 in a total over sessions.
    pub agent: usize,
    pub response: Response,
}

#[derive(Default)]
pub struct UniqueResponses {
    pub all: Vec<CountedResponse>,
    /// The logs in which the model wrote and nothing was counted.
    pub logs_without_counts: u64,
    by_key: Map<Key, usize>,
}

impl UniqueResponses {
    pub fn of_session(session: &Session) -> Self {
        let mut agent_of_thread = Map::<(&str, usize), usize>::default();
        for (index, agent) in session.agents.iter().enumerate() {
            agent_of_thread.insert((&agent.path, agent.thread_index), index);
        }
        let mut unique = Self::default();
        let mut seen_logs = Set::default();
        for agent in session.agents.iter().filter(|agent| seen_logs.insert(&agent.path)) {
            unique.logs_without_counts += u64::from(agent.log.ledger.lacks_counts());
            let lineage = lineage(&agent.path, &agent.log);
            for response in agent.copied_from.own_responses(&agent.log) {
                if let Some(index) = agent_of_thread.get(&(&*agent.path, response.thread)) {
                    unique.add(*index, comparable(response, lineage, agent.modified));
                }
            }
        }
        unique
    }

    /// Of the logs that `is_wanted` admits, and that were written at or after `since`.
    pub fn of_all(
        reader: &mut Reader,
        since: Option<Time>,
        is_wanted: &dyn Fn(&LogRef) -> bool,
    ) -> Self {
        let files = reader.files;
        let is_old = |log: &LogRef| {
            since.is_some_and(|since| files.stat(&log.path).is_ok_and(|it| it.modified() < since))
        };
        let is_wanted = |log: &LogRef| is_wanted(log) && !is_old(log);
        let mut unique = Self::default();
        for_each_log(reader, Detail::Usage, &is_wanted, &mut |log, reading, copied_from| {
            let transcript = &reading.digest;
            if transcript.ledger.lacks_counts() {
                let last_active = transcript.last_time().unwrap_or(reading.modified());
                unique.logs_without_counts += u64::from(Some(last_active) >= since);
            }
            let lineage = lineage(&log.path, transcript);
            for response in copied_from.own_responses(transcript) {
                unique.add(0, comparable(response, lineage, reading.modified()));
            }
        });
        unique
    }

    /// Of copies, the largest counts and the earliest time are the true ones.
    pub fn add(&mut self, agent: usize, response: Response) {
        let index = *self.by_key.entry(response.key).or_insert(self.all.len());
        let Some(CountedResponse { response: known, .. }) = self.all.get_mut(index) else {
            return self.all.push(CountedResponse { agent, response });
        };
        known.tokens = known.tokens.max(response.tokens);
        known.is_final |= response.is_final;
        known.time = known.time.min(response.time);
    }
}

/// The response with a time, and with a key that means the same in every log.
fn comparable(response: &Response, lineage: Key, modified: Time) -> Response {
    let key = if response.key_is_local { response.key.and(lineage.0) } else { response.key };
    let time = response.time.or(Some(modified));
    Response { key, key_is_local: false, time, ..response.clone() }
}

fn lineage(path: &str, log: &Transcript) -> Key {
    Key::of(log.identity.session().unwrap_or(path))
}
