//! From a path or an id to a log.

use super::catalog::folders_in;
use super::{MAIN, Reader};
use crate::layout::{self, LogName, TaskOutput};
use crate::prelude::*;
use crate::transcript::Detail;
use crate::{path, words};

const MIN_PREFIX: usize = 8;

/// What a path or an id names.
pub enum Found {
    Log(String),
    /// A session by its id: its own logs, newest first. There are none if only its subagents are left.
    Session {
        id: String,
        logs: Vec<String>,
        folder: String,
    },
    /// An agent whose lines are mixed into another's log.
    Within {
        log: String,
        agent: String,
    },
}

impl Found {
    fn own_log(self) -> Result<String> {
        match self {
            Self::Log(log) => Ok(log),
            Self::Session { id, logs, .. } => logs.into_iter().next().ok_or_else(|| {
                Error::NotFound(format!(
                    "the log of session {id} is gone, and only its subagents' are left. Name one of those."
                ))
            }),
            Self::Within { log, agent } => Err(Error::NotFound(format!(
                "agent {agent} has no log of its own: its lines are mixed into {log}. Name that log, or ask for the agent's trace."
            ))),
        }
    }
}

impl Reader<'_> {
    /// The log that holds the lines of an agent, whether or not it is the agent's own.
    pub fn find_log_holding(&mut self, name: &str) -> Result<String> {
        match self.find(name)? {
            Found::Within { log, .. } => Ok(log),
            found => found.own_log(),
        }
    }

    /// The one log that a path or an id names.
    pub fn find_log(&mut self, name: &str) -> Result<String> {
        self.find(name)?.own_log()
    }

    pub fn find(&mut self, name: &str) -> Result<Found> {
        if name.trim().is_empty() {
            return Err(Error::InvalidArgument(
                "the path or id is empty. Name a log, an agent or a session.".into(),
            ));
        }
        if let Some(output) = TaskOutput::of(name) {
            return self.find_task(name, &output).map(Found::Log);
        }
        if name.contains('/') {
            return Ok(Found::Log(name.to_owned()));
        }
        if let Some((session, _)) =
            name.rsplit_once('@').filter(|(_, line)| line.parse::<u64>().is_ok())
        {
            return Ok(Found::Within { log: self.find_log(session)?, agent: name.to_owned() });
        }
        if let Some(found) = self.find_in_projects(name).or_else(|| self.find_id(name)) {
            return Ok(found);
        }
        let whole_id = self.complete(name)?;
        whole_id
            .and_then(|id| self.find_id(&id))
            .or_else(|| self.find_the_hard_way(name))
            .ok_or_else(|| self.not_found(name))
    }

    fn find_task(&mut self, name: &str, output: &TaskOutput) -> Result<String> {
        let mut likely =
            self.files.roots().into_iter().map(|root| path::join(root, &output.likely));
        if let Some(log) = likely.find(|log| self.files.stat(log).is_ok()) {
            return Ok(log);
        }
        let named = self.catalog().named(output.agent);
        self.newest_first(named).into_iter().next().ok_or_else(|| {
            Error::NotFound(format!(
                "{name} names the task {}, and no agent's log has that id. An agent that was just launched may not have written \
                 yet: ask again. A background shell job has no log: read its file as text.",
                output.agent
            ))
        })
    }

    /// Where Claude Code puts a session, which takes a look at each project and not at each log.
    fn find_in_projects(&mut self, id: &str) -> Option<Found> {
        let name = format!("{id}.jsonl");
        matches!(LogName::of(&name), LogName::Session(_)).then_some(())?;
        let projects = self.files.roots().into_iter().flat_map(|root| folders_in(self.files, root));
        let logs = projects.map(|project| path::join(&project, &name));
        let logs = self.newest_first(logs.filter(|log| self.files.stat(log).is_ok()).collect());
        Some(Found::Session {
            id: id.to_owned(),
            folder: path::split(logs.first()?).0.to_owned(),
            logs,
        })
    }

    /// By a whole id: in names first, then in the starts of the logs whose names give none.
    pub(super) fn find_id(&mut self, id: &str) -> Option<Found> {
        let catalog = self.catalog();
        let mut logs = catalog.named(id.strip_prefix("agent-").unwrap_or(id));
        let subagent = catalog.in_session_folder(id).into_iter().next();
        if logs.is_empty() {
            logs = self
                .unnamed()
                .into_iter()
                .filter(|(_, inner)| inner == id)
                .map(|(log, _)| log)
                .collect();
        }
        let logs = self.newest_first(logs);
        let folder = match (logs.first(), &subagent) {
            (Some(log), _) if matches!(LogName::of(log), LogName::Agent(_)) => {
                return Some(Found::Log(log.clone()));
            }
            (Some(log), _) => path::split(log).0,
            (None, subagent) => layout::session_folder(subagent.as_ref()?)?.0,
        };
        Some(Found::Session { id: id.to_owned(), folder: folder.to_owned(), logs })
    }

    /// The one id that starts with `prefix`.
    fn complete(&mut self, prefix: &str) -> Result<Option<String>> {
        if prefix.chars().count() < MIN_PREFIX {
            return Ok(None);
        }
        let (catalog, unnamed) = (self.catalog(), self.unnamed());
        let ids = catalog
            .session_ids()
            .chain(catalog.agent_ids())
            .chain(unnamed.iter().map(|(_, id)| id.as_str()));
        let mut ids: Vec<&str> = ids.filter(|id| id.starts_with(prefix)).collect();
        ids.sort_unstable();
        ids.dedup();
        match ids.as_slice() {
            [] | [_] => Ok(ids.first().map(|id| id.to_string())),
            [first, second, ..] => Err(Error::InvalidArgument(format!(
                "{prefix} is the start of {} ids, such as {first} and {second}. Give more of the id.",
                ids.len()
            ))),
        }
    }

    /// A file's name, a session of which only subagents of the old layout are left, or an agent within a capture.
    fn find_the_hard_way(&mut self, name: &str) -> Option<Found> {
        let catalog = self.catalog();
        let is_named = |log: &&String| {
            [Some(path::split(log).1), layout::stem(path::split(log).1)].contains(&Some(name))
        };
        if let [only] = catalog.paths.iter().filter(is_named).collect::<Vec<_>>().as_slice() {
            return Some(Found::Log((*only).clone()));
        }
        catalog.paths.iter().find_map(|log| match LogName::of(log) {
            LogName::Agent(_) if layout::session_folder(log).is_none() => {
                let is_of_session = self.head(log)?.identity.sessions.first()? == name;
                is_of_session.then(|| Found::Session {
                    id: name.to_owned(),
                    logs: Vec::new(),
                    folder: path::split(log).0.to_owned(),
                })
            }
            LogName::Unnamed if self.head(log)?.identity.format == "stream-json" => {
                let capture = self.read(log, Detail::Activity).ok()?.digest;
                let holds_it = (1..capture.threads.len())
                    .any(|thread| super::agent::inline_id(&capture, thread, "") == name);
                holds_it.then(|| Found::Within { log: log.clone(), agent: name.to_owned() })
            }
            _ => None,
        })
    }

    /// The logs whose names give no id, each with the id inside it.
    fn unnamed(&mut self) -> Vec<(String, String)> {
        let catalog = self.catalog();
        let unnamed = catalog.paths.iter().filter(|log| LogName::of(log) == LogName::Unnamed);
        unnamed
            .filter_map(|log| {
                Some((log.clone(), self.head(log)?.identity.sessions.first()?.clone()))
            })
            .collect()
    }

    fn newest_first(&self, mut logs: Vec<String>) -> Vec<String> {
        if logs.len() > 1 {
            logs.sort_by_cached_key(|log| {
                core::cmp::Reverse(self.files.stat(log).map_or(0, |stat| stat.modified_nanos))
            });
        }
        logs
    }

    fn not_found(&self, name: &str) -> Error {
        let hint = match name {
            MAIN => " Every session's own agent is called so: give the session's id.",
            _ if name.chars().count() < MIN_PREFIX => " A prefix needs 8 characters.",
            _ => " A recorded session has no log.",
        };
        let (name, roots) = (words::clip(name, 200), self.roots_in_words());
        Error::NotFound(format!(
            "no log has the session or agent id {name} ({roots}).{hint} List the recent sessions, or give a log's path."
        ))
    }

    pub fn roots_in_words(&self) -> String {
        match self.files.roots().as_slice() {
            [] => "no log folder exists yet".into(),
            roots => format!("looked in {}", roots.join(", ")),
        }
    }
}
