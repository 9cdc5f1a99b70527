//! From a path or an id to a log.

use core::cmp::Reverse;

use super::{DatedLog, MAIN, Reader, inline_id, names};
use crate::client::{self, CLIENTS, Finder, LogRef, LogRole, TaskLink};
use crate::key::Key;
use crate::prelude::*;
use crate::transcript::Detail;
use crate::{path, words};

const MIN_PREFIX: usize = 8;

/// What a path or an id names.
pub enum Found {
    Log(LogRef),
    /// A session or a thread by its id, with its own logs, newest first. There is at least one.
    Logs {
        id: String,
        logs: Vec<LogRef>,
    },
    /// A session whose own log is gone, by the log of one of its subagents.
    Orphan {
        id: String,
        subagent: LogRef,
    },
    /// An agent whose lines are mixed into another's log.
    Within {
        log: LogRef,
        agent: String,
    },
}

impl Found {
    /// A subagent whose lines in this log are all the log that it will ever have.
    pub fn subagent_apart(&self, reader: &mut Reader) -> Option<(&LogRef, &str)> {
        let Self::Within { log, agent } = self else { return None };
        let client = reader.head_if_log(&log.path)?.client?;
        if client.keeps_agents_in_one_log() { Some((log, agent)) } else { None }
    }

    /// The log that holds the lines of the agent, whether or not it is the agent's own.
    pub fn holding_log(self) -> Result<LogRef> {
        match self {
            Self::Within { log, .. } => Ok(log),
            found => own_log(found),
        }
    }
}

/// The one log that a path or an id names.
pub fn log_named(reader: &mut Reader, name: &str) -> Result<LogRef> {
    own_log(find(reader, name)?)
}

/// The one log that a path or an id names. For a subagent of a client that keeps all agents in one
/// log, it is that log, with the key of the subagent's id.
pub fn log_and_subagent(reader: &mut Reader, name: &str) -> Result<(LogRef, Option<Key>)> {
    let found = find(reader, name)?;
    match found.subagent_apart(reader) {
        Some((log, subagent)) => Ok((log.clone(), Some(Key::of(subagent)))),
        None => Ok((own_log(found)?, None)),
    }
}

/// The log that holds the lines of an agent, whether or not it is the agent's own.
pub fn log_holding(reader: &mut Reader, name: &str) -> Result<LogRef> {
    find(reader, name)?.holding_log()
}

fn own_log(found: Found) -> Result<LogRef> {
    match found {
        Found::Log(log) => Ok(log),
        Found::Logs { mut logs, .. } => Ok(logs.swap_remove(0)),
        Found::Orphan { id, .. } => Err(Error::NotFound(format!(
            "the log of session {id} is gone, and only its subagents' are left. Name one of those."
        ))),
        Found::Within { log, agent } => Err(Error::NotFound(format!(
            "agent {agent} has no log of its own: its lines are mixed into {}. Name that log, or \
             ask for the agent's trace.",
            log.path
        ))),
    }
}

/// The session's own log, if `log` is a capture of a session that has one in the roots. The capture
/// then yields to it: in lists, in totals, and as the caller's own session.
pub fn transcript_of_capture(reader: &mut Reader, log: &LogRef) -> Option<LogRef> {
    if log.named_by.is_some() {
        return None;
    }
    let head = reader.head_if_log(&log.path)?;
    if !head.client?.is_capture() {
        return None;
    }
    let transcripts = reader.logs_with_id(head.identity.session()?);
    newest_first(reader, transcripts).into_iter().next()
}

pub fn find(reader: &mut Reader, name: &str) -> Result<Found> {
    if name.trim().is_empty() {
        let cause = "the path or id is empty. Name a log, an agent or a session.";
        return Err(Error::InvalidArgument(cause.into()));
    }
    if let Some(link) = CLIENTS.into_iter().find_map(|client| client.task_link(name)) {
        return follow_task_link(reader, name, &link).map(Found::Log);
    }
    if name.contains('/') {
        // The whole name of an agent may look like a path, but has no ending as a file's has.
        let may_be_name = !name.contains('.') && reader.files.stat(name).is_err();
        let named = if may_be_name { names::log_of(reader, name) } else { None };
        return Ok(Found::Log(named.unwrap_or_else(|| LogRef::at(name))));
    }
    if let Some((session, line)) = name.rsplit_once('@')
        && line.parse::<u64>().is_ok()
    {
        return Ok(Found::Within { log: log_named(reader, session)?, agent: name.to_owned() });
    }
    find_by_id_or_prefix(reader, name)?
        .or_else(|| find_by_file_name(reader, name))
        .or_else(|| find_by_content(reader, name))
        .or_else(|| find_by_name(reader, name))
        .ok_or_else(|| not_found(reader, name))
}

/// It walks the roots only if neither the last place of the id nor its usual one has a log.
fn find_by_id_or_prefix(reader: &mut Reader, name: &str) -> Result<Option<Found>> {
    let near_last_place = reader.logs_near_last_place(name);
    if let Some(found) = with_id(reader, name, near_last_place) {
        return Ok(Some(found));
    }
    let mut found = find_in_usual_place(reader, name).or_else(|| find_id(reader, name));
    if found.is_none() {
        found = complete(reader, name)?.and_then(|id| find_id(reader, &id));
    }
    match &found {
        _ if !reader.has_walked() => {}
        Some(Found::Log(log)) => reader.remember_place(name, core::slice::from_ref(log)),
        Some(Found::Logs { logs, .. }) => reader.remember_place(name, logs),
        _ => {}
    }
    Ok(found)
}

fn follow_task_link(reader: &mut Reader, name: &str, link: &TaskLink) -> Result<LogRef> {
    for root in reader.files.roots() {
        let likely = path::join(root, &link.likely_path);
        if reader.files.stat(&likely).is_ok() {
            return Ok(LogRef::at(&likely));
        }
    }
    let mut named = reader.logs_near_last_place(&link.agent);
    if named.is_empty() {
        named = reader.catalog().named(&link.agent);
        reader.remember_place(&link.agent, &named);
    }
    newest_first(reader, named).into_iter().next().ok_or_else(|| {
        Error::NotFound(format!(
            "{name} names the task {}, and no agent's log has that id. An agent that was just \
             launched may not have written yet: ask again. A background shell job has no log: \
             read its file as text.",
            link.agent
        ))
    })
}

/// In a folder directly under a root, which takes a look at each of those and not at each log.
fn find_in_usual_place(reader: &mut Reader, id: &str) -> Option<Found> {
    let file_name = CLIENTS.into_iter().find_map(|client| client.main_log_name(id))?;
    if LogRef::at(&file_name).role != LogRole::Main {
        return None;
    }
    let mut logs = Vec::new();
    for root in reader.files.roots() {
        for folder in reader.folders_in(root).iter() {
            let path = path::join(folder, &file_name);
            if reader.files.stat(&path).is_ok() {
                logs.push(LogRef::at(&path));
            }
        }
    }
    if logs.is_empty() {
        return None;
    }
    Some(Found::Logs { id: id.to_owned(), logs: newest_first(reader, logs) })
}

/// By a whole id: in names first, then in the starts of the logs whose names give none.
pub fn find_id(reader: &mut Reader, id: &str) -> Option<Found> {
    // People also give a log's name, without its ending, for the id in it.
    let mut logs = reader.logs_with_id(LogRef::at(id).id.as_deref().unwrap_or(id));
    if logs.is_empty() {
        logs = reader.unnamed_logs_of(id);
    }
    with_id(reader, id, logs).or_else(|| {
        let subagent = reader.catalog().in_folder_of(id)?.clone();
        Some(Found::Orphan { id: id.to_owned(), subagent })
    })
}

/// What the logs that have one id stand for, if there are any.
fn with_id(reader: &mut Reader, id: &str, logs: Vec<LogRef>) -> Option<Found> {
    let mut logs = newest_first(reader, logs);
    let newest = logs.first()?;
    if newest.is_below_main() {
        return Some(Found::Log(logs.swap_remove(0)));
    }
    Some(Found::Logs { id: newest.id.clone().unwrap_or(id.to_owned()), logs })
}

/// The one id that starts with `prefix`.
fn complete(reader: &mut Reader, prefix: &str) -> Result<Option<String>> {
    if prefix.chars().count() < MIN_PREFIX {
        return Ok(None);
    }
    let catalog = reader.catalog();
    let without_whole_ids = catalog.unnamed().chain(catalog.perhaps_starting_with(prefix));
    let inner_ids: Vec<_> = without_whole_ids.filter_map(|log| reader.session_id_in(log)).collect();
    let mut ids: Vec<&str> = catalog.ids().chain(inner_ids.iter().map(String::as_str)).collect();
    ids.retain(|id| id.starts_with(prefix));
    ids.sort_unstable();
    ids.dedup();
    match ids.as_slice() {
        [] => Ok(None),
        [only] => Ok(Some(only.to_string())),
        [first, second, ..] => Err(Error::InvalidArgument(format!(
            "{prefix} is the start of {} ids, such as {first} and {second}. Give more of the id.",
            ids.len()
        ))),
    }
}

fn find_by_file_name(reader: &mut Reader, name: &str) -> Option<Found> {
    let catalog = reader.catalog();
    let mut logs = catalog.logs.iter().filter(|log| {
        let file_name = path::split(&log.path).1;
        file_name == name || client::stem(file_name) == Some(name)
    });
    match (logs.next(), logs.next()) {
        (Some(only), None) => Some(Found::Log(only.clone())),
        _ => None,
    }
}

/// It reads the start of every log, which a whole id is not worth.
fn find_by_name(reader: &mut Reader, name: &str) -> Option<Found> {
    if client::is_uuid(name) { None } else { names::log_of(reader, name).map(Found::Log) }
}

/// A session that only the lines of its subagents still name, or an agent within another's log.
fn find_by_content(reader: &mut Reader, id: &str) -> Option<Found> {
    let catalog = reader.catalog();
    let holds_all = |log: &&LogRef| log.named_by.is_some_and(|it| it.keeps_agents_in_one_log());
    for DatedLog { log, .. } in reader.by_age(catalog.logs.iter().filter(holds_all)) {
        if capture_holds(reader, log, id) == Some(true) {
            return Some(Found::Within { log: log.clone(), agent: id.to_owned() });
        }
    }
    for log in &catalog.logs {
        if log.is_below_main() && log.session.is_none() {
            if reader.session_id_in(log).as_deref() == Some(id) {
                return Some(Found::Orphan { id: id.to_owned(), subagent: log.clone() });
            }
        } else if log.named_by.is_none() && capture_holds(reader, log, id) == Some(true) {
            return Some(Found::Within { log: log.clone(), agent: id.to_owned() });
        }
    }
    None
}

fn capture_holds(reader: &mut Reader, log: &LogRef, agent: &str) -> Option<bool> {
    if !reader.head_if_log(&log.path)?.client?.is_capture() {
        return None;
    }
    let capture = reader.read_if_log(&log.path, Detail::Activity)?.digest;
    Some((1..capture.threads.len()).any(|thread| inline_id(&capture, thread, "") == agent))
}

fn newest_first(reader: &mut Reader, mut logs: Vec<LogRef>) -> Vec<LogRef> {
    if logs.len() > 1 {
        // One that cannot be looked at goes last, and reading it then says why.
        logs.sort_by_cached_key(|log| {
            let stat = reader.files.stat(&log.path).ok();
            Reverse(stat.map(|stat| (reader.written(&log.path, stat), stat.modified_nanos)))
        });
    }
    logs
}

fn not_found(reader: &Reader, name: &str) -> Error {
    let hint = match name {
        MAIN => " Every session's own agent is called so: give the session's id.",
        _ if name.chars().count() < MIN_PREFIX => " A prefix needs 8 characters.",
        _ => "",
    };
    Error::NotFound(format!(
        "no log has the session or agent id {} ({}).{hint} Take an id from `get_recent_sessions`, \
         or give a log's path.",
        words::shortened(name, 200),
        reader.roots_in_words()
    ))
}
