//! Where Claude Code puts its logs.
//!
//! ```text
//! <project>/<session>.jsonl
//! <project>/agent-<id>.jsonl                          a subagent, in version 2.0
//! <project>/<session>/subagents/**/agent-<id>.jsonl   a subagent, with agent-<id>.meta.json
//! <project>/<session>/subagents/model-calls/calls.jsonl.record
//! ```

use super::Claude;
use crate::client::{Finder, LogRef, LogRole, SessionPlace, TaskLink, is_uuid, stem};
use crate::path;
use crate::prelude::*;

/// The client's own requests to a model, such as for a compaction.
const CLIENT_REQUESTS: &str = "calls.jsonl.record";

const HELPER_IDS: [&str; 2] = ["acompact", "aprompt_suggestion"];

pub fn log_at(path: &str) -> Option<LogRef> {
    let name = path::split(path).1;
    let stem = stem(name).unwrap_or(name);
    let (role, id) = match stem.strip_prefix("agent-") {
        Some(id) if HELPER_IDS.iter().any(|start| id.starts_with(start)) => {
            (LogRole::Helper, Some(id))
        }
        Some(id) => (LogRole::Subagent, Some(id)),
        None if name == CLIENT_REQUESTS => (LogRole::Helper, None),
        None if is_uuid(stem) => (LogRole::Main, Some(stem)),
        None => return None,
    };
    let mut log = LogRef::new(path, Some(&Claude), role, id);
    if log.is_below_main()
        && let Some((session_folder, _)) = path.rsplit_once("/subagents/")
    {
        let (project, session) = path::split(session_folder);
        log.session = Some((session.to_owned(), project.to_owned()));
    }
    Some(log)
}

pub fn is_workflow_journal(path: &str) -> bool {
    path.ends_with("/journal.jsonl") && path.contains("/workflows/")
}

/// Reads `…/<project>/<session>/tasks/<agent>.output`.
pub fn task_link(path: &str) -> Option<TaskLink> {
    let mut parts = path.rsplit(['/', '\\']);
    let agent = parts.next()?.strip_suffix(".output")?;
    if parts.next() != Some("tasks") {
        return None;
    }
    let session = parts.next().unwrap_or_default();
    let project = parts.next().unwrap_or_default();
    let likely_path = format!("{project}/{session}/subagents/agent-{agent}.jsonl");
    Some(TaskLink { agent: agent.to_owned(), likely_path })
}

pub fn members(session: &SessionPlace, finder: &mut dyn Finder) -> Vec<LogRef> {
    let mut members = Vec::new();
    for log in finder.logs_under(session.folder, &|_| false) {
        let lies_beside = log.is_below_main() && log.id.is_some() && log.session.is_none();
        if lies_beside && finder.session_id_in(&log).as_deref() == Some(session.id) {
            members.push(log);
        }
    }
    for project in projects_with(session, finder) {
        let folder = path::join(&project, &format!("{}/subagents", session.id));
        let logs = finder.logs_under(&folder, &|_| true);
        members.extend(logs.into_iter().filter(|log| log.session.is_some()));
    }
    members
}

/// The projects that have a folder for the session. A move into a worktree leaves some of its
/// subagents under another project, which may be in another root.
///
/// A project lies directly in a root, or as deep in one as the session's own does.
fn projects_with(session: &SessionPlace, finder: &mut dyn Finder) -> Vec<String> {
    let mut parents = finder.roots();
    let own_place = parents.iter().find_map(|root| path::within(session.folder, root));
    let own_depth = own_place.map_or(1, |place| place.split('/').count());
    let mut projects = vec![session.folder.to_owned()];
    for depth in 1..=own_depth {
        let mut folders = Vec::new();
        for parent in &parents {
            folders.push(finder.folders_in(parent));
        }
        let folders = folders.iter().flat_map(|folders| folders.iter());
        if depth == 1 || depth == own_depth {
            let others = folders.clone().filter(|project| *project != session.folder);
            projects.extend(others.filter(|other| finder.has_folder(other, session.id)).cloned());
        }
        if depth < own_depth {
            parents = folders.cloned().collect();
        }
    }
    projects
}
