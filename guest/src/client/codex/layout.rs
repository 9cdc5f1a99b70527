//! Where Codex puts its logs. Every thread has a rollout, and only its content names a parent.
//!
//! ```text
//! sessions/YYYY/MM/DD/rollout-<local time>-<thread>.jsonl
//! archived_sessions/rollout-<local time>-<thread>.jsonl
//! ```

use super::Codex;
use crate::client::{FilePath, Finder, LogRef, LogRole, SessionPlace, is_uuid, stem};
use crate::path;
use crate::prelude::*;
use crate::time::{self, DAY_MILLIS, Time};

const UUID_LENGTH: usize = 36;
const DATE_SHAPE: &str = "YYYY/MM/DD";

pub fn log_at(FilePath { whole: path, name, .. }: FilePath) -> Option<LogRef> {
    let time_and_thread = stem(name).unwrap_or(name).strip_prefix("rollout-")?;
    // A thread that was reverted has `_<rollout id>` at the end.
    let time_and_thread = time_and_thread.split('_').next()?;
    let thread = time_and_thread.get(time_and_thread.len().checked_sub(UUID_LENGTH)?..)?;
    if !is_uuid(thread) {
        return None;
    }
    Some(LogRef::new(path, Some(&Codex), LogRole::Unknown, Some(thread)))
}

/// A thread that is reverted goes on in a new rollout.
pub fn of_same_thread(log: &LogRef, finder: &mut dyn Finder) -> Vec<LogRef> {
    let mut logs = finder.logs_under(log.folder(), &|_| false);
    logs.extend(begun_between(finder.now(), finder.now(), log.folder(), finder));
    logs.retain(|other| other.id == log.id);
    logs
}

/// The threads that descend from the session's. One may work on for days after the session's last
/// line, and launch others then.
pub fn members(session: &SessionPlace, finder: &mut dyn Finder) -> Vec<LogRef> {
    let mut ended = session.ended;
    loop {
        let members = descendants(session, ended, finder);
        match members.iter().filter_map(|log| finder.last_active(&log.path)).max() {
            Some(last_active) if day(last_active) > day(ended) => ended = last_active,
            _ => return members,
        }
    }
}

fn descendants(session: &SessionPlace, ended: Time, finder: &mut dyn Finder) -> Vec<LogRef> {
    let mut children = Map::<String, Vec<LogRef>>::default();
    for log in begun_between(session.began, ended, session.folder, finder) {
        if let Some(parent) = finder.parent_id_in(&log) {
            children.entry(parent).or_default().push(log);
        }
    }
    let mut members = Vec::new();
    let mut parents = vec![session.id.to_owned()];
    while let Some(parent) = parents.pop() {
        for child in children.remove(&parent).unwrap_or_default() {
            parents.extend(child.id.clone().or_else(|| finder.session_id_in(&child)));
            members.push(child);
        }
    }
    members
}

/// The rollouts that began in this time, and the logs whose names say nothing. `near` is the folder
/// of one rollout.
fn begun_between(first: Time, last: Time, near: &str, finder: &mut dyn Finder) -> Vec<LogRef> {
    // Local dates lie up to a day from UTC.
    let first_day = day(Time(first.0.saturating_sub(DAY_MILLIS)));
    let last_day = day(Time(last.0.saturating_add(DAY_MILLIS)));
    let is_in_range = |date: &str| (&*first_day..=&*last_day).contains(&date);

    let roots = finder.roots();
    let own_root = roots.iter().find(|root| path::within(near, root).is_some());
    let mut logs = Vec::new();
    for root in &roots {
        // `sessions` and `archived_sessions` lie side by side. Any other root may be another
        // client's and large, so only Codex's own kinds of folder are entered there.
        let is_near = own_root.is_some_and(|own| path::split(own).0 == path::split(root).0);
        let enter = |folder: &str| match date_of_folder(folder) {
            Some(date) => is_in_range(&date),
            None => is_near || may_lead_to_rollouts(path::split(folder).1),
        };
        logs.extend(finder.logs_under(root, &enter));
    }
    logs.retain(|log| match date_in_name(&log.path) {
        Some(date) if log.id.is_some() => is_in_range(date),
        _ => log.named_by.is_none(),
    });
    logs
}

fn may_lead_to_rollouts(folder_name: &str) -> bool {
    folder_name.ends_with("sessions") || folder_name.bytes().all(|byte| byte.is_ascii_digit())
}

/// YYYY-MM-DD, in UTC.
fn day(time: Time) -> String {
    match time::date(time) {
        Some(date) => date,
        None if time.0 < 0 => "0000-00-00".into(),
        None => "9999-99-99".into(),
    }
}

fn date_in_name(path: &str) -> Option<&str> {
    path::split(path).1.strip_prefix("rollout-")?.get(..DATE_SHAPE.len())
}

/// YYYY-MM-DD for a folder that ends in YYYY/MM/DD.
fn date_of_folder(folder: &str) -> Option<String> {
    let date = folder.get(folder.len().checked_sub(DATE_SHAPE.len())?..)?;
    let fits = |(byte, shape): (u8, u8)| match shape {
        b'/' => byte == b'/',
        _ => byte.is_ascii_digit(),
    };
    if date.bytes().zip(DATE_SHAPE.bytes()).all(fits) { Some(date.replace('/', "-")) } else { None }
}
