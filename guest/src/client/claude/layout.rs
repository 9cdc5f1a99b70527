//! Where Claude Code puts its logs.
//!
//! ```text
//! <project>/<session>.jsonl
//! <project>/agent-<id>.jsonl                          a subagent, in version 2.0
//! <project>/<session>/subagents/**/agent-<id>.jsonl   a subagent, with agent-<id>.meta.json
//! <project>/<session>/subagents/workflows/<run>/      a workflow's agents, and journal.jsonl
//! <project>/<session>/subagents/model-calls/calls.jsonl.record
//! ```

use super::Claude;
use crate::client::{FilePath, Finder, LogRef, LogRole, SessionPlace, TaskLink, is_uuid, stem};
use crate::json::Json;
use crate::path;
use crate::prelude::*;
use crate::time::Time;

/// The client's own requests to a model, such as for a compaction.
pub const CLIENT_REQUESTS: &str = "calls.jsonl.record";

pub const WORKFLOW_JOURNAL: &str = "journal.jsonl";

/// A teammate writes its first line within this time of its launch. Teams and names are used again,
/// so a later log is that of another launch.
const TEAMMATE_START_MILLIS: u64 = 5 * 60 * 1000;

const HELPER_IDS: [&str; 2] = ["acompact", "aprompt_suggestion"];

pub fn log_at(FilePath { whole: path, name, .. }: FilePath) -> Option<LogRef> {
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
    path::split(path).1 == WORKFLOW_JOURNAL && path.contains("/workflows/")
}

/// The id of the workflow's run in whose folder a log lies.
pub fn workflow_run(path: &str) -> Option<&str> {
    Some(path.rsplit_once("/subagents/workflows/")?.1.split_once('/')?.0)
}

/// `<name>@<team>`, as the result of a teammate's launch spells it.
pub fn teammate_name(name: Json, team: Json) -> Option<String> {
    let team = team.string()?;
    Some(format!("{}@{team}", name.string()?))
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

/// A move into a worktree puts a log at the same place in another project.
pub fn in_every_project(log: &LogRef, finder: &mut dyn Finder) -> Vec<LogRef> {
    let own_project = log.session.as_ref().map_or(log.folder(), |(_, project)| project);
    let Some(place) = path::within(&log.path, own_project) else { return Vec::new() };
    let mut parents = finder.roots();
    parents.push(path::split(own_project).0.to_owned());
    parents.sort_unstable();
    parents.dedup();
    let mut paths = vec![log.path.clone()];
    for parent in parents {
        paths.extend(finder.folders_in(&parent).iter().map(|project| path::join(project, place)));
    }
    paths.retain(|path| finder.modified(path).is_some());
    paths.iter().map(|path| LogRef::at(path)).collect()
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
        members.extend(subagents(&project, session.id, finder));
    }
    for (name, launched_at) in &session.launched_by_name {
        // A teammate within the lead's process has the name in its id.
        let start_of_id = format!("a{}-", name.split('@').next().unwrap_or_default());
        if members.iter().filter_map(|log| log.id.as_ref()).any(|id| id.starts_with(&start_of_id)) {
            continue;
        }
        if let Some(teammate) = teammate(session, name, *launched_at, finder) {
            let id = teammate.id.as_deref().unwrap_or_default();
            members.extend(subagents(teammate.folder(), id, finder));
            members.push(teammate);
        }
    }
    members
}

fn subagents(project: &str, session: &str, finder: &mut dyn Finder) -> Vec<LogRef> {
    let folder = path::join(project, &format!("{session}/subagents"));
    let mut logs = finder.logs_under(&folder, &|_| true);
    logs.retain(|log| log.session.is_some());
    logs
}

/// A teammate in a process of its own logs as a session, and nothing there names its lead's.
fn teammate(
    lead: &SessionPlace,
    name: &str,
    launched_at: Time,
    finder: &mut dyn Finder,
) -> Option<LogRef> {
    let mut projects = vec![lead.folder.to_owned()];
    for root in finder.roots() {
        projects.extend(finder.folders_in(&root).iter().filter(|it| *it != lead.folder).cloned());
    }
    for project in projects {
        let mut candidates = Vec::new();
        for log in finder.logs_under(&project, &|_| false) {
            if log.role == LogRole::Main
                && log.id.as_deref() != Some(lead.id)
                && finder.modified(&log.path) >= Some(launched_at)
                && let Some((own_name, began)) = finder.name_in(&log)
                && own_name == name
                && began >= launched_at
                && began.millis_since(launched_at) < TEAMMATE_START_MILLIS
            {
                candidates.push((began, log));
            }
        }
        if let Some((_, first)) = candidates.into_iter().min_by_key(|(began, _)| *began) {
            return Some(first);
        }
    }
    None
}

/// The projects that have a folder for the session. A move into a worktree leaves some of its
/// subagents under another project, which may be in another root.
///
/// A project lies directly in a root, or as deep in one as the session's own does.
fn projects_with(session: &SessionPlace, finder: &mut dyn Finder) -> Vec<String> {
    let mut projects = vec![session.folder.to_owned()];
    if let Some(known) = finder.known_parents_of(session.id) {
        projects.extend(known.into_iter().filter(|project| project != session.folder));
        return projects;
    }
    let mut parents = finder.roots();
    let own_place = parents.iter().find_map(|root| path::within(session.folder, root));
    let own_depth = own_place.map_or(1, |place| place.split('/').count());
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
