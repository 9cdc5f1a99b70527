//! The `.meta.json` beside a subagent's log.

use crate::json::Json;
use crate::key::Key;
use crate::layout;
use crate::prelude::*;
use crate::source::{Files, LogFile, Stat, trimmed};

const MAX_REMEMBERED: usize = 20_000;

#[derive(Clone, Default)]
pub struct Sidecar {
    pub launched_by: Option<Key>,
    pub parent: Option<String>,
    pub description: Option<String>,
}

#[derive(Default)]
pub struct Sidecars(Map<String, (Stat, Sidecar)>);

impl Sidecars {
    /// Empty if the file is missing or damaged: the logs have other links.
    pub fn of(&mut self, files: &dyn Files, agent_log: &str) -> Sidecar {
        self.find(files, agent_log).unwrap_or_default()
    }

    fn find(&mut self, files: &dyn Files, agent_log: &str) -> Option<Sidecar> {
        let path = layout::sidecar(agent_log)?;
        let stat = files.stat(&path).ok()?;
        if let Some((_, sidecar)) = self.0.get(&path).filter(|(known, _)| *known == stat) {
            return Some(sidecar.clone());
        }
        let bytes = LogFile::open_known(files, &path, stat).ok()?.chunks(0).ok()?.next().ok()?;
        let [call, parent, description, name, kind] = Json::parse(trimmed(&bytes)).ok()?.pick([
            "toolUseId",
            "parentAgentId",
            "description",
            "name",
            "agentType",
        ]);
        let description = description.string().or(name.string()).or(kind.string());
        let sidecar = Sidecar { launched_by: call.key(), parent: parent.string(), description };
        if self.0.len() >= MAX_REMEMBERED {
            self.0.clear();
        }
        self.0.insert(path, (stat, sidecar.clone()));
        Some(sidecar)
    }
}
