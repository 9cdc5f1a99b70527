//! Which logs belong to a session, in every layout, found without reading the others.

use super::Reader;
use super::catalog::{folders_in, logs_under, outermost_roots};
use super::find::Found;
use crate::layout::{self, LogName, SUBAGENTS};
use crate::path;
use crate::prelude::*;
use crate::time::{DAY_MILLIS, Time};
use crate::transcript::Detail;

/// Bounds the climb from a child thread, whose parents might form a cycle.
const MAX_ANCESTORS: usize = 64;

/// Whose a log is.
pub struct Owner {
    pub session: String,
    /// `None` for the session's own agent.
    pub agent: Option<String>,
    /// The session's own logs, newest first.
    pub main_logs: Vec<String>,
    /// Where the session's log is, or would be.
    pub folder: String,
}

impl Reader<'_> {
    pub fn owner(&mut self, log: &str) -> Result<Owner> {
        let (name, folder) = (LogName::of(log), path::split(log).0);
        let own = |session: &str| Owner {
            session: session.into(),
            agent: None,
            main_logs: vec![log.into()],
            folder: folder.into(),
        };
        if let LogName::Session(id) = name {
            return Ok(own(id));
        }
        let agent = name.id().unwrap_or("model-calls");
        if let Some((project, session)) = layout::session_folder(log) {
            return Ok(self.owner_of_subagent(agent, session, project));
        }
        let head = self.read(log, Detail::Identity)?.digest;
        let inner = head.identity.sessions.first().map(String::as_str);
        let file_name = path::split(log).1;
        let id = name.id().or(inner).or(layout::stem(file_name)).unwrap_or(file_name);
        Ok(match (name, inner, &head.identity.parent) {
            (LogName::Agent(_), session, _) => {
                self.owner_of_subagent(agent, session.unwrap_or(agent), folder)
            }
            (_, _, Some(parent)) => Owner {
                agent: Some(id.into()),
                ..self.root_thread(parent).unwrap_or_else(|| own(id))
            },
            _ => own(id),
        })
    }

    fn owner_of_subagent(&mut self, agent: &str, session: &str, project: &str) -> Owner {
        let beside = path::join(project, &format!("{session}.jsonl"));
        let main_logs = if self.files.stat(&beside).is_ok() {
            vec![beside]
        } else {
            self.catalog().named(session)
        };
        let main_logs = main_logs
            .into_iter()
            .filter(|log| !matches!(LogName::of(log), LogName::Agent(_)))
            .collect();
        Owner {
            session: session.into(),
            agent: Some(agent.into()),
            main_logs,
            folder: project.into(),
        }
    }

    /// The topmost ancestor that still has a log.
    fn root_thread(&mut self, parent: &str) -> Option<Owner> {
        let (mut next, mut top) = (Some(parent.to_owned()), None);
        for _ in 0..MAX_ANCESTORS {
            let Some(Found::Session { id, logs, folder }) = next.and_then(|id| self.find_id(&id))
            else {
                break;
            };
            next = logs.first().and_then(|log| self.head(log)?.identity.parent.clone());
            top = Some(Owner { session: id, agent: None, main_logs: logs, folder });
        }
        top
    }

    /// The logs of Claude Code's subagents: beside the session's, and in its folder.
    pub(super) fn subagent_logs(&mut self, owner: &Owner) -> Vec<String> {
        let mut logs = logs_under(self.files, &owner.folder, &|_| false, &mut self.notes);
        logs.retain(|log| {
            let is_agent = matches!(LogName::of(log), LogName::Agent(_))
                && layout::session_folder(log).is_none();
            is_agent
                && self
                    .head(log)
                    .is_some_and(|head| head.identity.sessions.first() == Some(&owner.session))
        });
        if let Some(catalog) = &self.catalog {
            logs.extend(catalog.in_session_folder(&owner.session));
            return logs;
        }
        // A move into a worktree leaves some of a session's subagents under another project.
        let others = folders_in(self.files, path::split(&owner.folder).0)
            .into_iter()
            .filter(|other| *other != owner.folder);
        for project in others.chain([owner.folder.clone()]) {
            let folder = path::join(&project, &format!("{}/{SUBAGENTS}", owner.session));
            let found = logs_under(self.files, &folder, &|_| true, &mut self.notes);
            logs.extend(found.into_iter().filter(|log| layout::session_folder(log).is_some()));
        }
        logs
    }

    /// The rollouts that began between two times, each with the thread that launched it.
    pub(super) fn child_threads(
        &mut self,
        home: &str,
        from: Time,
        until: Time,
    ) -> Vec<(String, String)> {
        // Local dates lie up to a day from UTC.
        let (first_day, last_day) = (
            day(Time(from.0.saturating_sub(DAY_MILLIS))),
            day(Time(until.0.saturating_add(DAY_MILLIS))),
        );
        let is_in_range =
            |date: &str| (&first_day[..date.len()]..=&last_day[..date.len()]).contains(&date);
        let logs = match &self.catalog {
            Some(catalog) => catalog.paths.clone(),
            None => {
                // `sessions` and `archived_sessions` lie side by side.
                let roots = outermost_roots(self.files);
                let own = roots
                    .iter()
                    .find(|root| path::within(home, root).is_some())
                    .map(|root| path::split(root).0);
                let enter =
                    |folder: &str| folder_date(folder).is_none_or(|date| is_in_range(&date));
                let near = roots.iter().filter(|root| Some(path::split(root).0) == own);
                near.flat_map(|root| logs_under(self.files, root, &enter, &mut self.notes))
                    .collect()
            }
        };
        let may_be_child = |log: &String| match LogName::of(log) {
            LogName::Rollout { day, .. } => is_in_range(day),
            other => other == LogName::Unnamed,
        };
        logs.into_iter()
            .filter(may_be_child)
            .filter_map(|log| Some((self.head(&log)?.identity.parent.clone()?, log)))
            .collect()
    }
}

/// YYYY-MM-DD, in UTC.
fn day(time: Time) -> String {
    crate::time::date(time)
        .unwrap_or_else(|| if time.0 < 0 { "0000-00-00" } else { "9999-99-99" }.into())
}

/// YYYY-MM-DD for a folder that ends in YYYY/MM/DD.
fn folder_date(folder: &str) -> Option<String> {
    let date = folder.get(folder.len().checked_sub(10)?..)?;
    let fits =
        |(byte, shape): (u8, u8)| if shape == b'/' { byte == b'/' } else { byte.is_ascii_digit() };
    date.bytes().zip(*b"YYYY/MM/DD").all(fits).then(|| date.replace('/', "-"))
}
