//! What a log's name and place say about it. No file is opened here.
//!
//! ```text
//! <project>/<session>.jsonl
//! <project>/agent-<id>.jsonl                              a subagent, in Claude Code 2.0
//! <project>/<session>/subagents/**/agent-<id>.jsonl       a subagent, with agent-<id>.meta.json
//! <project>/<session>/subagents/model-calls/calls.jsonl.record
//! YYYY/MM/DD/rollout-<local time>-<thread>.jsonl          Codex
//! ```

use crate::path;
use crate::prelude::*;

pub const SUBAGENTS: &str = "subagents";
const CLIENT_REQUESTS: &str = "calls.jsonl.record";
const UUID_LENGTH: usize = 36;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LogName<'a> {
    Session(&'a str),
    Agent(&'a str),
    /// `day` is the local date on which the thread began, as YYYY-MM-DD.
    Rollout {
        thread: &'a str,
        day: &'a str,
    },
    /// The client's own requests to a model, such as for a compaction.
    ClientRequests,
    /// The id is only inside.
    Unnamed,
}

impl<'a> LogName<'a> {
    pub fn of(path: &'a str) -> Self {
        let name = path::split(path).1;
        let stem = stem(name).unwrap_or(name);
        let rollout = || {
            let rest = stem.strip_prefix("rollout-")?;
            let thread = rest.split('_').next()?;
            let thread =
                thread.get(thread.len().checked_sub(UUID_LENGTH)?..).filter(|id| is_uuid(id))?;
            Some(Self::Rollout { thread, day: rest.get(..10)? })
        };
        match stem.strip_prefix("agent-") {
            Some(id) => Self::Agent(id),
            None if is_uuid(stem) => Self::Session(stem),
            None if name == CLIENT_REQUESTS => Self::ClientRequests,
            None => rollout().unwrap_or(Self::Unnamed),
        }
    }

    pub fn id(self) -> Option<&'a str> {
        match self {
            Self::Session(id) | Self::Agent(id) | Self::Rollout { thread: id, .. } => Some(id),
            Self::ClientRequests | Self::Unnamed => None,
        }
    }

    /// The client's own helpers, which nobody launched.
    pub fn is_internal(self) -> bool {
        match self {
            Self::Agent(id) => id.starts_with("acompact") || id.starts_with("aprompt_suggestion"),
            other => other == Self::ClientRequests,
        }
    }
}

/// The name without `.jsonl` and any suffix of compression; `None` if it has no `.jsonl`.
pub fn stem(name: &str) -> Option<&str> {
    without_suffix(uncompressed(name), ".jsonl")
}

pub fn uncompressed(name: &str) -> &str {
    without_suffix(name, ".gz").or(without_suffix(name, ".zst")).unwrap_or(name)
}

fn without_suffix<'a>(name: &'a str, suffix: &str) -> Option<&'a str> {
    let (stem, end) = name.split_at_checked(name.len().checked_sub(suffix.len())?)?;
    end.eq_ignore_ascii_case(suffix).then_some(stem)
}

pub fn is_log(folder: &str, name: &str) -> bool {
    let is_workflow_journal = name == "journal.jsonl" && folder.contains("/workflows/");
    (stem(name).is_some() && !is_workflow_journal) || name == CLIENT_REQUESTS
}

/// For a log under `<project>/<session>/subagents`: the project's folder, and the session.
pub fn session_folder(path: &str) -> Option<(&str, &str)> {
    matches!(LogName::of(path), LogName::Agent(_) | LogName::ClientRequests).then_some(())?;
    Some(path::split(path.rsplit_once("/subagents/")?.0))
}

pub fn sidecar(agent_log: &str) -> Option<String> {
    Some(format!("{}.meta.json", stem(agent_log)?))
}

/// The path that Claude Code gives a parent: `…/<project>/<session>/tasks/<agent>.output`.
pub struct TaskOutput<'a> {
    pub agent: &'a str,
    /// Where the agent's log most likely is, within a root.
    pub likely: String,
}

impl<'a> TaskOutput<'a> {
    pub fn of(path: &'a str) -> Option<Self> {
        let mut parts = path.rsplit(['/', '\\']);
        let agent = parts.next()?.strip_suffix(".output")?;
        parts.next().filter(|folder| *folder == "tasks")?;
        let (session, project) =
            (parts.next().unwrap_or_default(), parts.next().unwrap_or_default());
        Some(Self { agent, likely: format!("{project}/{session}/{SUBAGENTS}/agent-{agent}.jsonl") })
    }
}

fn is_uuid(text: &str) -> bool {
    let fits = |(place, byte): (usize, u8)| {
        if [8, 13, 18, 23].contains(&place) { byte == b'-' } else { byte.is_ascii_hexdigit() }
    };
    text.len() == UUID_LENGTH && text.bytes().enumerate().all(fits)
}

#[cfg(test)]
mod tests {
    use super::*;

    const ID: &str = "019e5677-ffe8-7e81-ba9c-f68dbed1be95";

    #[test]
    fn names() {
        assert_eq!(LogName::of(&format!("/p/{ID}.JSONL.gz")), LogName::Session(ID));
        assert_eq!(
            LogName::of("/p/s/subagents/agent-abob-the-2nd.jsonl"),
            LogName::Agent("abob-the-2nd")
        );
        assert_eq!(LogName::of("/p/notes.jsonl"), LogName::Unnamed);
        let reverted = format!("/c/rollout-2026-05-23T20-12-45-{ID}_0a1b.jsonl.zst");
        assert_eq!(LogName::of(&reverted), LogName::Rollout { thread: ID, day: "2026-05-23" });
    }
}
