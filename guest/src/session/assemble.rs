//! Reading a session's logs, and making its agents of them.

use super::find::Found;
use super::members::Owner;
use super::sidecar::Sidecar;
use super::{Agent, MAIN, Reader, Session, inline_id, link};
use crate::layout::LogName;
use crate::prelude::*;
use crate::source::Reading;
use crate::transcript::{Detail, Transcript};

impl Reader<'_> {
    /// The session that `name` stands for, or the subagent with its own subagents.
    pub fn session(&mut self, name: &str, detail: Detail) -> Result<Session> {
        let owner = match self.find(name)? {
            Found::Log(log) => self.checked_owner(&log, detail)?,
            Found::Within { log, agent } => Owner { agent: Some(agent), ..self.owner(&log)? },
            Found::Session { id, logs, folder } => {
                match logs.first().map(|log| self.owner(log)).transpose()? {
                    Some(child) if child.agent.is_some() => child,
                    _ => Owner { session: id, agent: None, main_logs: logs, folder },
                }
            }
        };
        self.assemble(&owner, detail)
    }

    /// The session that a log is part of, from its top.
    pub fn whole_session_of(&mut self, log: &str, detail: Detail) -> Result<Session> {
        let owner = Owner { agent: None, ..self.owner(log)? };
        self.assemble(&owner, detail)
    }

    /// A log that was named has to be readable; others of its session only cost a note.
    fn checked_owner(&mut self, log: &str, detail: Detail) -> Result<Owner> {
        self.read(log, detail)?;
        self.owner(log)
    }

    fn assemble(&mut self, owner: &Owner, detail: Detail) -> Result<Session> {
        let logs = self.read_members(owner, detail)?;
        let mut session =
            Session { id: owner.session.clone(), agents: Vec::new(), origins: Map::default() };
        let mut sidecars = Vec::new();
        let mut seen_calls = Set::default();
        for (id, path, reading) in logs {
            let origins = self.origins(&path, &reading.digest, detail);
            let first = session.agents.len();
            session.agents.extend(agents_of(&id, &path, &reading, &owner.session));
            for (index, call) in reading.digest.calls.all.iter().enumerate() {
                // A forked subagent's log repeats the call that launched it.
                if origins.is_own_call(call) && seen_calls.insert(call.copy_key) {
                    session.agents[first + call.thread].call_indexes.push(index);
                }
            }
            let has_sidecar = matches!(LogName::of(&path), LogName::Agent(_));
            sidecars.push(if has_sidecar {
                self.sidecars.of(self.files, &path)
            } else {
                Sidecar::default()
            });
            sidecars.resize(session.agents.len(), Sidecar::default());
            session.origins.insert(path, origins);
        }
        mark_superseded(&mut session.agents);
        link::link(&mut session.agents, &sidecars);
        // A child thread whose ancestors are gone is the top of its own session.
        session.keep_tree(
            owner
                .agent
                .as_deref()
                .filter(|agent| *agent != owner.session || owner.main_logs.is_empty()),
        );
        if session.agents.is_empty() {
            let missing = owner.agent.as_ref().unwrap_or(&owner.session);
            return Err(Error::NotFound(format!(
                "no readable log holds {missing}. List the session's agents for their ids."
            )));
        }
        if owner.main_logs.is_empty() {
            self.notes.add("The session's own log is missing; only its subagents are left.");
        }
        Ok(session)
    }

    /// Each log of the session with its agent's id: the session's own first, then by their first lines' times.
    fn read_members(
        &mut self,
        owner: &Owner,
        detail: Detail,
    ) -> Result<Vec<(String, String, Reading<Transcript>)>> {
        let mut logs = Vec::new();
        for path in &owner.main_logs {
            let must_be_read = logs.is_empty() && owner.agent.is_none();
            let reading = if must_be_read {
                Some(self.read(path, detail)?)
            } else {
                self.read_or_note(path, detail)
            };
            logs.extend(reading.map(|reading| (MAIN.to_owned(), path.clone(), reading)));
        }
        let own_logs = logs.len();
        let format = logs.first().map_or("", |(.., reading)| reading.digest.identity.format);
        if format == "codex" {
            self.read_child_threads(owner, detail, &mut logs);
        } else if format != "stream-json" {
            for path in self.subagent_logs(owner) {
                let id = LogName::of(&path).id().unwrap_or("compaction").to_owned();
                logs.extend(self.read_or_note(&path, detail).map(|reading| (id, path, reading)));
            }
        }
        logs[own_logs..].sort_by_key(|(.., reading)| reading.digest.threads[0].first_time);
        Ok(logs)
    }

    fn read_child_threads(
        &mut self,
        owner: &Owner,
        detail: Detail,
        logs: &mut Vec<(String, String, Reading<Transcript>)>,
    ) {
        let began =
            logs.iter().filter_map(|(.., reading)| reading.digest.threads[0].first_time).min();
        let ended = logs
            .iter()
            .map(|(.., reading)| reading.digest.last_time().unwrap_or(reading.stat.modified()))
            .max();
        let mut children = Map::<String, Vec<String>>::default();
        for (parent, log) in
            self.child_threads(&owner.folder, began.unwrap_or_default(), ended.unwrap_or_default())
        {
            children.entry(parent).or_default().push(log);
        }
        let mut parents = vec![owner.session.clone()];
        while let Some(parent) = parents.pop() {
            for path in children
                .remove(&parent)
                .unwrap_or_default()
                .into_iter()
                .filter(|path| !owner.main_logs.contains(path))
            {
                let Some(reading) = self.read_or_note(&path, detail) else { continue };
                let id = LogName::of(&path)
                    .id()
                    .or(reading.digest.identity.sessions.first().map(String::as_str))
                    .unwrap_or(&path);
                parents.push(id.to_owned());
                logs.push((id.to_owned(), path, reading));
            }
        }
    }
}

/// The log's own agent, and those whose lines are mixed in.
fn agents_of(
    id: &str,
    path: &str,
    reading: &Reading<Transcript>,
    session: &str,
) -> impl Iterator<Item = Agent> {
    let log = &reading.digest;
    log.threads.iter().enumerate().map(move |(index, thread)| {
        let is_warm_up = (index > 0 || id != MAIN)
            && thread.prompt.as_ref().is_some_and(|(prompt, _)| prompt == "Warmup");
        Agent {
            id: if index == 0 { id.to_owned() } else { inline_id(log, index, session) },
            parent: None,
            description: None,
            path: path.to_owned(),
            log: log.clone(),
            thread_index: index,
            call_indexes: Vec::new(),
            modified: reading.stat.modified(),
            last_line: if index == 0 { reading.last_line } else { thread.last_line },
            told: None,
            is_internal: is_warm_up || LogName::of(path).is_internal(),
            is_superseded: false,
        }
    })
}

/// Of the logs of one agent, the one that was last active speaks for it.
fn mark_superseded(agents: &mut [Agent]) {
    let mut current = Map::<String, usize>::default();
    for index in 0..agents.len() {
        let Some(other) = current.insert(agents[index].id.clone(), index) else { continue };
        let older =
            if agents[other].last_active() < agents[index].last_active() { other } else { index };
        agents[older].is_superseded = true;
        current.insert(agents[index].id.clone(), other + index - older);
    }
}

impl Session {
    /// Keeps `top` and its descendants, or every agent, with parents before children.
    fn keep_tree(&mut self, top: Option<&str>) {
        let mut children = vec![Vec::new(); self.agents.len()];
        let mut pending = Vec::new();
        for (index, agent) in self.agents.iter().enumerate().rev() {
            match agent.parent {
                _ if top.is_some_and(|top| agent.id == top) => pending.push((index, None)),
                Some(parent) => children[parent].push(index),
                None => pending.extend(top.is_none().then_some((index, None))),
            }
        }
        let mut agents: Vec<_> = core::mem::take(&mut self.agents).into_iter().map(Some).collect();
        while let Some((index, parent)) = pending.pop() {
            pending.extend(children[index].iter().map(|child| (*child, Some(self.agents.len()))));
            self.agents.extend(agents[index].take().map(|agent| Agent { parent, ..agent }));
        }
    }
}
