//! Which session is meant when none is named.

use super::{DatedLog, Reader, Session, session_named, session_of_log, transcript_of_capture};
use crate::api::{Caller, ChosenBy, LogOrId};
use crate::client::{LogRef, LogRole, Record};
use crate::event::Event;
use crate::key::Key;
use crate::prelude::*;
use crate::transcript::Detail;
use crate::{log, path};

/// A caller's log was written a moment ago, so few logs can hold its call.
const RECENT_MILLIS: u64 = 15 * 60 * 1000;
const MAX_CANDIDATES: usize = 64;

/// Telling a session's folder takes a look into its log, so only the latest are looked at.
const MAX_SESSIONS_FOR_PROJECT: usize = 300;

/// How far from the end of its log a call may be by now.
const TAIL_BYTES: u64 = 1 << 20;

/// The named session, or else the caller's with the rule that chose it.
pub fn named_or_own_session(
    reader: &mut Reader,
    name: Option<&LogOrId>,
    caller: &Caller,
    detail: Detail,
) -> Result<(Session, Option<ChosenBy>)> {
    if let Some(LogOrId(name)) = name {
        return Ok((session_named(reader, name, detail)?, None));
    }
    let Some((log, rule)) = own_log(reader, caller) else {
        return Err(Error::NotFound(format!(
            "there is no session yet ({}). Name a log by its path.",
            reader.roots_in_words()
        )));
    };
    // A session's id leads to its transcript, so a reply's line numbers have to be those too.
    let log = transcript_of_capture(reader, &log).unwrap_or(log);
    Ok((session_of_log(reader, &log, detail)?, Some(rule)))
}

fn own_log(reader: &mut Reader, caller: &Caller) -> Option<(LogRef, ChosenBy)> {
    if let Some(session) = &caller.calling_session_id
        && let Some(log) = reader.logs_with_id(session).into_iter().next()
    {
        return Some((log, ChosenBy::ToolCall));
    }
    let catalog = reader.catalog();
    let logs = reader.by_age(catalog.logs.iter().filter(|log| log.role != LogRole::Helper));
    if let Some(call) = &caller.tool_use_id
        && let Some(log) = log_with_call(reader, &logs, Key::of(call))
    {
        return Some((log.clone(), ChosenBy::ToolCall));
    }
    if let Some(session) = &caller.session_id
        && let Some(log) = reader.logs_with_id(session).into_iter().next()
    {
        return Some((log, ChosenBy::Environment));
    }
    if let Some(folder) = &caller.folder
        && let Some(log) = latest_in_project(reader, &logs, folder)
    {
        return Some((log.clone(), ChosenBy::Project));
    }
    Some((latest_conversation(reader, &logs)?.clone(), ChosenBy::MostRecent))
}

fn log_with_call<'l>(reader: &mut Reader, logs: &[DatedLog<'l>], call: Key) -> Option<&'l LogRef> {
    for DatedLog { log, written, .. } in logs.iter().take(MAX_CANDIDATES) {
        if reader.now().millis_since(*written) >= RECENT_MILLIS {
            break;
        }
        let mut holds_call = false;
        let mut look_for_call = |record: Record| {
            record.output(&mut |event| {
                holds_call |= matches!(event, Event::Call(made) if made.id == Some(call));
            });
        };
        // The call may have been written since the logs were put in order.
        let peeked = reader.files.stat(&log.path).and_then(|stat| {
            log::peek_at_end(reader.files, &log.path, stat, TAIL_BYTES, &mut look_for_call)
        });
        if let Err(error) = peeked {
            reader.notes.unreadable(&log.path, &error);
        }
        if holds_call {
            return Some(log);
        }
    }
    None
}

/// The last session that began in `folder`, or else in the nearest folder above it.
fn latest_in_project<'l>(
    reader: &mut Reader,
    logs: &[DatedLog<'l>],
    folder: &str,
) -> Option<&'l LogRef> {
    let mut nearest: Option<(usize, &LogRef)> = None;
    let sessions = logs.iter().map(|dated| dated.log).filter(|log| !log.is_below_main());
    for log in sessions.take(MAX_SESSIONS_FOR_PROJECT) {
        let Some(head) = reader.head_if_log(&log.path) else { continue };
        let identity = &head.identity;
        let Some(cwd) = identity.cwd.as_ref().filter(|_| !identity.is_helper) else { continue };
        let Some(distance) = path::depth_below(folder, cwd) else { continue };
        if distance == 0 {
            return Some(log);
        }
        if nearest.is_none_or(|(least, _)| distance < least) {
            nearest = Some((distance, log));
        }
    }
    nearest.map(|(_, log)| log)
}

/// A client also touches logs that hold only titles and snapshots. One of those serves if there is
/// no other.
fn latest_conversation<'l>(reader: &mut Reader, logs: &[DatedLog<'l>]) -> Option<&'l LogRef> {
    let mut latest_without = None;
    for DatedLog { log, .. } in logs {
        match reader.read_or_note(&log.path, Detail::Activity) {
            Some(reading) if reading.digest.identity.is_helper => {}
            Some(reading) if reading.digest.has_conversation() => return Some(log),
            Some(_) => latest_without = latest_without.or(Some(*log)),
            None => {}
        }
    }
    latest_without
}
