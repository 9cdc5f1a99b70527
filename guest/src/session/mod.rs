//! From logs to a session: the tree of agents that the reports are about.

mod agent;
mod assemble;
mod caller;
mod catalog;
mod find;
mod inheritance;
mod link;
mod members;
mod reader;
mod sidecar;

pub use agent::{Agent, MAIN, inline_id};
pub use inheritance::Origins;
pub use reader::{Reader, Remembered};

use crate::prelude::*;
use crate::time::Time;

pub struct Session {
    pub id: String,
    /// Never empty. The topmost comes first, and every parent before its children.
    pub agents: Vec<Agent>,
    /// By the path of each log.
    pub origins: Map<String, Origins>,
}

impl Session {
    pub fn top(&self) -> &Agent {
        &self.agents[0]
    }

    pub fn last_active(&self) -> Time {
        let times = self
            .agents
            .iter()
            .filter(|agent| !agent.is_internal)
            .filter_map(|agent| agent.thread().last_time);
        times.max().unwrap_or(self.top().modified)
    }
}
