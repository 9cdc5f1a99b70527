//! What a log copied from another, and so must not count again.

use super::Reader;
use super::find::{Found, find_id};
use crate::client::{LogRef, LogRole};
use crate::key::Key;
use crate::notes::Note;
use crate::path;
use crate::prelude::*;
use crate::transcript::{CallRecord, Detail, Response, Transcript};

/// The logs whose history a log may repeat.
#[derive(Default)]
pub struct CopiedFrom {
    logs: Vec<Rc<Transcript>>,
    calls: Set<Key>,
}

/// What a log's own lines say of the logs that it was copied from. Most say nothing.
#[derive(Clone, Default, PartialEq)]
pub struct Origins {
    resumed_from: Vec<String>,
    /// The id of the session that it is a fork of.
    forked_from: Option<String>,
}

impl Origins {
    pub fn of(log: &LogRef, transcript: &Transcript) -> Self {
        let forked_from = transcript.identity.copied_from.clone();
        Self { resumed_from: resumed_from(log, transcript), forked_from }
    }

    /// Where those logs are now.
    pub fn paths(&self, reader: &mut Reader, log: &LogRef) -> Vec<String> {
        let mut paths = self.resumed_from.clone();
        if let Some(origin) = &self.forked_from {
            match find_id(reader, origin) {
                Some(Found::Logs { logs, .. }) => {
                    paths.extend(logs.into_iter().map(|log| log.path))
                }
                _ => reader.notes.add(Note::ForkOriginMissing),
            }
        }
        paths.retain(|path| *path != log.path);
        paths
    }
}

impl CopiedFrom {
    pub fn of(reader: &mut Reader, origins: &[String], detail: Detail) -> Self {
        let mut copied_from = Self::default();
        for path in origins {
            if let Some(origin) = reader.read_if_log(path, detail) {
                copied_from.calls.extend(origin.digest.calls.all.iter().map(call_key));
                copied_from.logs.push(origin.digest);
            }
        }
        copied_from
    }

    /// The responses of `log` that it paid for itself.
    pub fn own_responses<'a>(&'a self, log: &'a Transcript) -> impl Iterator<Item = &'a Response> {
        let responses = log.ledger.responses.iter();
        // A copy lies at the start. Running totals that match later on do so by chance.
        let rest =
            responses.skip_while(|response| self.holds(response) && !response.is_remainder());
        rest.filter(|response| {
            !response.is_inherited && (response.key_is_local || !self.holds(response))
        })
    }

    /// Whether the log starts with another session's history.
    pub fn is_fork(&self, log: &Transcript) -> bool {
        !self.logs.is_empty()
            || log.identity.sessions.len() > 1
            || log.ledger.responses.iter().any(|response| response.is_inherited)
    }

    pub fn is_own_call(&self, call: &CallRecord) -> bool {
        !call.is_inherited && (self.calls.is_empty() || !self.calls.contains(&call_key(call)))
    }

    fn holds(&self, response: &Response) -> bool {
        self.logs.iter().any(|origin| origin.ledger.holds(response.key))
    }
}

fn call_key(call: &CallRecord) -> Key {
    call.key.and(call.identity.0)
}

/// A resume may copy the history into a new file, with the old session's id still on its lines.
fn resumed_from(log: &LogRef, transcript: &Transcript) -> Vec<String> {
    let Some(client) = log.named_by.filter(|_| log.role == LogRole::Main) else {
        return Vec::new();
    };
    let is_another = |id: &&String| Some(*id) != log.id.as_ref() && !id.contains('/');
    let others = transcript.identity.sessions.iter().filter(is_another);
    let file_names = others.filter_map(|id| client.main_log_name(id));
    file_names.map(|name| path::join(log.folder(), &name)).collect()
}
