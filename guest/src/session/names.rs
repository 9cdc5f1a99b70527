//! Finding an agent by the name that its team knows it by. Unlike ids, names come again.

use super::{DatedLog, Owner, Reader};
use crate::client::{CLIENTS, Finder, LogRef, LogRole};
use crate::notes::Note;
use crate::prelude::*;
use crate::words;

/// The log of the agent with this name: of several, one in the caller's session, or else the one
/// that was written last.
pub fn log_of(reader: &mut Reader, name: &str) -> Option<LogRef> {
    let catalog = reader.catalog();
    let mut found = Vec::new();
    let logs = catalog.logs.iter().filter(|log| log.role != LogRole::Helper);
    for DatedLog { log, .. } in reader.by_age(logs) {
        let Some(whole_name) = whole_name(reader, log) else { continue };
        if whole_name == name || CLIENTS.iter().any(|it| it.short_name(&whole_name) == Some(name)) {
            found.push(log);
        }
    }
    if found.len() > 1
        && let Some(session) = reader.callers_session.clone()
    {
        let mut is_callers =
            |log: &&LogRef| Owner::of(reader, log).is_ok_and(|it| it.session == session);
        let own: Vec<_> = found.iter().copied().filter(|log| is_callers(log)).collect();
        if !own.is_empty() {
            found = own;
        }
    }
    let latest = *found.first()?;
    if found.len() > 1 {
        reader.notes.add(Note::NameIsShared {
            name: words::shortened(name, 100),
            agents: found.len(),
            chosen: latest.id.clone().unwrap_or(latest.path.clone()),
        });
    }
    Some(latest.clone())
}

fn whole_name(reader: &mut Reader, log: &LogRef) -> Option<String> {
    if log.is_below_main() {
        return log.named_by?.sidecars(&[log], reader as &mut dyn Finder).pop()?.name;
    }
    reader.head_if_log(&log.path)?.identity.name.clone()
}
