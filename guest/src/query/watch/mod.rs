//! What is going on now: all live sessions, the agents that need attention, and a call that loops.

mod alerts;
mod board;
mod hook;

use super::QueryContext;
use crate::api::ProcessState;
use crate::client::{Finder, LogRef, LogRole, database};
use crate::prelude::*;
use crate::session::{self, DatedLog, Owner, Session};
use crate::state::live::sighting_of;
use crate::time::Time;
use crate::transcript::Detail;

/// The sessions that were written at or after `since`, and those whose client is alive.
fn live_sessions(context: &mut QueryContext, since: Time) -> Vec<Session> {
    let mut sessions = Vec::new();
    let mut seen_logs = Set::<String>::default();
    let mut seen_sessions = Set::default();
    for log in recent_logs(context, since) {
        let reader = &mut context.reader;
        if seen_logs.contains(&log.path) || session::transcript_of_capture(reader, &log).is_some() {
            continue;
        }
        let session = match Owner::of(reader, &log) {
            Ok(owner) if !seen_sessions.insert(owner.session.clone()) => continue,
            Ok(_) => session::session_of_log(reader, &log, Detail::Activity),
            Err(error) => Err(error),
        };
        match session {
            Ok(session) => {
                seen_logs.extend(session.agents.iter().map(|agent| agent.path.clone()));
                sessions.push(session);
            }
            Err(error) => reader.notes.unreadable(&log.path, &error),
        }
    }
    // A teammate logs as a session of its own, and is shown with its lead.
    let members = sessions.iter().flat_map(|session| &session.agents[1..]);
    let members: Set<String> = members.map(|agent| agent.id.clone()).collect();
    sessions.retain(|session| {
        let top = session.top();
        let is_alive = sighting_of(top, &context.live).is_some_and(|it| is_alive(it.process));
        let is_conversation = top.log.has_conversation() && !top.log.identity.is_helper;
        is_conversation
            && (is_alive || session.last_active() >= since)
            && !members.contains(&session.id)
    });
    sessions
}

fn is_alive(process: ProcessState) -> bool {
    matches!(process, ProcessState::Running | ProcessState::Stopped)
}

/// A file is never older than its lines, so its time rules most logs out. A copy's time is new, and
/// its last lines rule it out.
fn recent_logs(context: &mut QueryContext, since: Time) -> Vec<LogRef> {
    let mut logs: Vec<LogRef> = match &context.reader.recent {
        Some(recent) => recent.files.iter().filter_map(|path| LogRef::found_at(path)).collect(),
        None => context.reader.catalog().logs.clone(),
    };
    if context.reader.recent.is_some() {
        // The host sees only the file of a database, and not the sessions in it.
        for root in context.reader.roots().iter().filter(|root| database::may_be_one(root)) {
            logs.extend(context.reader.logs_under(root, &|_| false));
        }
    }
    logs.retain(|log| log.role != LogRole::Helper);
    let alive = context.live.sightings.iter().filter(|sighting| is_alive(sighting.process));
    let alive: Set<&str> = alive.map(|sighting| sighting.id.as_str()).collect();
    let mut recent = Vec::new();
    for DatedLog { log, stat, written } in context.reader.by_age(&logs) {
        let is_recent = written >= since
            && context.reader.last_time_in(&log.path, stat).is_none_or(|last| last >= since);
        if is_recent || log.id.as_deref().is_some_and(|id| alive.contains(id)) {
            recent.push(log.clone());
        }
    }
    recent
}

#[cfg(test)]
mod tests;
