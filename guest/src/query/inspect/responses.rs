//! The responses that count: each once, however many logs hold a copy.

use serde::{Deserialize, Serialize};

use super::remainders::ReportedTotal;
use crate::client::{Client, LogRef};
use crate::event::Tokens;
use crate::key::Key;
use crate::notes::Gap;
use crate::prelude::*;
use crate::session::{CopiedFrom, Session};
use crate::time::Time;
use crate::transcript::{Response, Transcript};

pub struct CountedResponse {
    /// An index into the session's agents; 0 in a total over sessions.
    pub agent: usize,
    /// The session whose own count would hold it.
    pub session: Key,
    pub response: Response,
}

#[derive(Default, Serialize, Deserialize)]
pub struct UniqueResponses {
    #[serde(skip)]
    pub all: Vec<CountedResponse>,
    /// For each log in which the model wrote and nothing was counted, when it was last active.
    pub logs_without_counts: Vec<Time>,
    /// The tokens that the clients of these logs do not count, each with the name of its client.
    pub gaps: Vec<(String, Gap)>,
    /// Some log could not be read.
    pub lacks_a_log: bool,
    /// The folder of each session, where a query asks for those.
    #[serde(skip)]
    pub folders: Map<Key, Rc<str>>,
    reported_totals: Vec<ReportedTotal>,
    /// Sessions that hold the same response. One is a fork, and nothing says which.
    entangled_sessions: Vec<Key>,
    #[serde(skip)]
    by_key: Map<Key, usize>,
}

/// One log, as far as counting needs it.
pub struct Source<'a> {
    pub log: &'a LogRef,
    pub client: Option<&'static dyn Client>,
    pub transcript: &'a Transcript,
    pub copied_from: &'a CopiedFrom,
    pub modified: Time,
}

impl Source<'_> {
    fn lineage(&self) -> Key {
        Key::of(self.transcript.identity.session().unwrap_or(&self.log.path))
    }

    pub fn session(&self) -> Key {
        self.log.session.as_ref().map_or(self.lineage(), |(id, _)| Key::of(id))
    }
}

impl UniqueResponses {
    pub fn of_session(session: &Session) -> Self {
        let mut agent_of_thread = Map::<(&str, usize), usize>::default();
        for (index, agent) in session.agents.iter().enumerate() {
            agent_of_thread.insert((&agent.path, agent.thread_index), index);
        }
        let mut unique = Self { lacks_a_log: session.lacks_a_log, ..Self::default() };
        let mut seen_logs = Set::default();
        for agent in session.agents.iter().filter(|agent| seen_logs.insert(&agent.path)) {
            let source = Source {
                log: &LogRef::at(&agent.path),
                client: agent.client,
                transcript: &agent.log,
                copied_from: &agent.copied_from,
                modified: agent.modified,
            };
            unique.add_log(source, &|thread| agent_of_thread.get(&(&*agent.path, thread)).copied());
        }
        unique.with_remainders()
    }

    /// Growing by doubling would need three times the memory.
    pub fn with_room_for(responses: usize) -> Self {
        let mut unique = Self::default();
        unique.all.reserve_exact(responses);
        unique.by_key.reserve(responses);
        unique
    }

    /// Adds all that `other` has beside its responses.
    pub fn add_facts_of_logs(&mut self, mut other: Self) {
        self.logs_without_counts.append(&mut other.logs_without_counts);
        other.gaps.iter().for_each(|(client, gap)| self.add_gap(client, *gap));
        self.reported_totals.append(&mut other.reported_totals);
    }

    pub fn with_remainders(mut self) -> Self {
        let reported_totals = core::mem::take(&mut self.reported_totals);
        let mut by_session = Map::<Key, (&ReportedTotal, Vec<(Rc<str>, Tokens)>)>::default();
        by_session.extend(reported_totals.iter().map(|it| (it.session, (it, Vec::new()))));
        for session in &self.entangled_sessions {
            by_session.remove(session);
        }
        for CountedResponse { session, response, .. } in &self.all {
            let Some((reported, counted)) = by_session.get_mut(session) else { continue };
            if !reported.total.can_hold(response) {
                continue;
            }
            match counted.iter_mut().find(|(model, _)| *model == response.model) {
                Some((_, tokens)) => *tokens = tokens.plus(response.tokens),
                None => counted.push((response.model.clone(), response.tokens)),
            }
        }
        for (session, (reported, counted)) in by_session {
            for response in reported.remainders(&counted) {
                self.add(CountedResponse { agent: reported.agent, session, response });
            }
        }
        self
    }

    /// `agent_of` gives the agent of each thread that counts.
    pub fn add_log(&mut self, source: Source, agent_of: &dyn Fn(usize) -> Option<usize>) {
        let Source { transcript, copied_from, modified, .. } = source;
        let lineage = source.lineage();
        let session = source.session();
        if let Some(client) = source.client {
            let gaps = client.gaps().iter().filter(|gap| gap.is_in_tokens());
            gaps.for_each(|gap| self.add_gap(client.name(), *gap));
        }
        if transcript.ledger.lacks_counts() {
            self.logs_without_counts.push(transcript.last_time().unwrap_or(modified));
        }
        for response in copied_from.own_responses(transcript) {
            if let Some(agent) = agent_of(response.thread) {
                let response = comparable(response, lineage, modified);
                self.add(CountedResponse { agent, session, response });
            }
        }
        // A fork's count includes that of its origin.
        if let (Some(total), Some(agent)) = (&transcript.ledger.session_total, agent_of(0))
            && !copied_from.is_fork(transcript)
        {
            let mut total = total.clone();
            total.time = total.time.or(Some(modified));
            self.reported_totals.push(ReportedTotal { session, agent, total });
        }
    }

    fn add_gap(&mut self, client: &str, gap: Gap) {
        if !self.gaps.iter().any(|known| known.0 == client && known.1 == gap) {
            self.gaps.push((client.to_owned(), gap));
        }
    }

    /// Of copies, the largest counts and the earliest time are the true ones.
    pub fn add(&mut self, copy: CountedResponse) {
        let index = *self.by_key.entry(copy.response.key).or_insert(self.all.len());
        let Some(known) = self.all.get_mut(index) else { return self.all.push(copy) };
        let pair = [known.session, copy.session];
        if known.session != copy.session && !self.entangled_sessions.ends_with(&pair) {
            self.entangled_sessions.extend(pair);
        }
        known.response.tokens = known.response.tokens.max(copy.response.tokens);
        known.response.is_final |= copy.response.is_final;
        known.response.time = known.response.time.min(copy.response.time);
    }
}

/// The response with a time, and with a key that means the same in every log.
fn comparable(response: &Response, lineage: Key, modified: Time) -> Response {
    let key = if response.key_is_local { response.key.and(lineage.0) } else { response.key };
    let time = response.time.or(Some(modified));
    Response { key, key_is_local: false, time, ..response.clone() }
}
