//! What a log copied from another, and so must not count again.

use super::Reader;
use super::find::Found;
use crate::event::Purpose;
use crate::layout::LogName;
use crate::path;
use crate::prelude::*;
use crate::transcript::{CallRecord, Detail, Response, Transcript};

/// The logs whose history a log may repeat.
#[derive(Clone, Default)]
pub struct Origins(Vec<Rc<Transcript>>);

impl Reader<'_> {
    pub fn origins(&mut self, path: &str, log: &Transcript, detail: Detail) -> Origins {
        let identity = &log.identity;
        let mut logs = Vec::new();
        if let LogName::Session(own) = LogName::of(path) {
            // A resume in old versions copied the history into a new file, under the old session's id.
            let others = identity.sessions.iter().filter(|id| *id != own && !id.contains('/'));
            logs.extend(others.map(|id| path::join(path::split(path).0, &format!("{id}.jsonl"))));
        }
        // A log that marks where its own lines begin needs no comparing.
        if let Some(origin) =
            identity.forked_from.as_ref().filter(|_| identity.first_own_ordinal == 0)
        {
            match self.find_id(origin) {
                Some(Found::Session { logs: found, .. }) => {
                    logs.extend(found.into_iter().filter(|found| found != path))
                }
                _ => self
                    .notes
                    .add("A fork's parent log is missing, so the fork's totals may include what it inherited."),
            }
        }
        Origins(
            logs.iter()
                .filter_map(|origin| self.read(origin, detail).ok())
                .map(|reading| reading.digest)
                .collect(),
        )
    }
}

impl Origins {
    /// The responses of `log` that it paid for itself.
    pub fn own_responses<'a>(&'a self, log: &'a Transcript) -> impl Iterator<Item = &'a Response> {
        let is_copy =
            |response: &Response| self.0.iter().any(|origin| origin.ledger.holds(response.key));
        // Running totals that match later on do so by chance.
        let rest = log.ledger.responses.iter().skip_while(move |response| {
            is_copy(response) && response.purpose != Purpose::Remainder
        });
        rest.filter(move |response| {
            !response.inherited && (response.key_is_local || !is_copy(response))
        })
    }

    pub fn is_own_call(&self, call: &CallRecord) -> bool {
        !call.inherited && !self.0.iter().any(|origin| origin.calls.holds(call.key))
    }
}
