//! Which session a log belongs to, found without reading more than the starts of logs.

use super::Reader;
use super::find::{Found, find_id};
use crate::client::{self, Client, Finder, LogRef, LogRole};
use crate::path;
use crate::prelude::*;
use crate::time::Time;

/// The id of a helper whose log's name gives none. Such a log holds the client's compactions.
const NAMELESS_HELPER: &str = "compaction";

/// Bounds the climb from a child thread, whose parents might form a cycle.
const MAX_ANCESTORS: usize = 64;

/// Whose a log is.
pub struct Owner {
    pub session: String,
    /// `None` for the session's own agent.
    pub agent: Option<String>,
    /// When that agent began, where only its own lines say whose it is.
    pub agent_began: Option<Time>,
    /// The session's own logs, newest first. There are none if only its subagents' are left.
    pub main_logs: Vec<LogRef>,
    /// Where the session's log is, or would be.
    pub folder: String,
    /// The client that named the log by which the session was found.
    pub named_by: Option<&'static dyn Client>,
}

impl Owner {
    pub fn of(reader: &mut Reader, log: &LogRef) -> Result<Self> {
        if let (LogRole::Main, Some(id)) = (log.role, &log.id) {
            return Ok(Self::of_main_logs(id, vec![log.clone()]));
        }
        if let Some((session, folder)) = &log.session {
            return Ok(Self::of_subagent(reader, log, session, folder));
        }
        let head = reader.head(&log.path)?;
        let id = agent_id(log, head.identity.session());
        if log.is_below_main() {
            let session = head.identity.session().unwrap_or(id);
            return Ok(Self::of_subagent(reader, log, session, log.folder()));
        }
        let own = || Self::of_main_logs(id, vec![log.clone()]);
        let Some(parent) = &head.identity.parent else { return Ok(own()) };
        let top = topmost_ancestor(reader, parent).unwrap_or_else(own);
        Ok(Self { agent: Some(id.to_owned()), agent_began: head.first_time, ..top })
    }

    /// `logs` is not empty.
    pub(super) fn of_main_logs(session: &str, logs: Vec<LogRef>) -> Self {
        Self {
            session: session.to_owned(),
            agent: None,
            agent_began: None,
            folder: logs[0].folder().to_owned(),
            named_by: logs[0].named_by,
            main_logs: logs,
        }
    }

    fn of_subagent(reader: &mut Reader, log: &LogRef, session: &str, folder: &str) -> Self {
        let file_name = log.named_by.and_then(|client| client.main_log_name(session));
        let mut main_logs = match file_name.map(|name| path::join(folder, &name)) {
            Some(usual) if reader.files.stat(&usual).is_ok() => vec![LogRef::at(&usual)],
            _ => reader.logs_with_id(session),
        };
        main_logs.retain(|log| !log.is_below_main());
        Self {
            session: session.to_owned(),
            agent: Some(agent_id(log, None).to_owned()),
            agent_began: None,
            main_logs,
            folder: folder.to_owned(),
            named_by: log.named_by,
        }
    }
}

/// The id of a log's own agent or thread. `inner` is the first session id in its lines.
pub(super) fn agent_id<'a>(log: &'a LogRef, inner: Option<&'a str>) -> &'a str {
    let file_name = path::split(&log.path).1;
    match &log.id {
        Some(id) => id,
        None if log.role == LogRole::Helper => NAMELESS_HELPER,
        None => inner.or(client::stem(file_name)).unwrap_or(file_name),
    }
}

/// The topmost ancestor that still has a log.
fn topmost_ancestor(reader: &mut Reader, parent: &str) -> Option<Owner> {
    let mut next = Some(parent.to_owned());
    let mut top = None;
    for _ in 0..MAX_ANCESTORS {
        let Some(Found::Logs { id, logs }) = next.and_then(|id| find_id(reader, &id)) else {
            break;
        };
        next = reader.parent_id_in(&logs[0]);
        top = Some(Owner::of_main_logs(&id, logs));
    }
    top
}
