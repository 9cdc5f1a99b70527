//! From logs to a session: the tree of agents that the reports are about.

mod age;
mod agent;
mod assemble;
mod caches;
mod caller;
mod catalog;
mod find;
mod folders;
mod inheritance;
mod link;
mod names;
mod owner;
mod places;
mod reader;
mod resume;

pub use self::age::DatedLog;
pub use self::agent::{Agent, Awaited, MAIN, UnloggedSubagent, inline_id};
pub use self::assemble::{session_named, session_of_log};
pub use self::caches::SessionCaches;
pub use self::caller::named_or_own_session;
pub use self::find::{find, log_and_subagent, log_holding, log_named, transcript_of_capture};
pub use self::inheritance::{CopiedFrom, Origins};
pub use self::owner::Owner;
pub use self::reader::{Head, Reader};
use crate::prelude::*;
use crate::time::Time;

pub struct Session {
    pub id: String,
    /// The folder in which it began, also where only one of its subagents was asked for.
    pub folder: Option<String>,
    /// Never empty. The topmost comes first, and every parent before its children.
    pub agents: Vec<Agent>,
    /// One of its logs could not be read, so its totals are too low.
    pub lacks_a_log: bool,
}

impl Session {
    pub fn top(&self) -> &Agent {
        &self.agents[0]
    }

    /// Without the client's helpers.
    pub fn launched_agents(&self) -> impl Iterator<Item = &Agent> {
        self.agents.iter().filter(|agent| !agent.is_helper)
    }

    pub fn last_active(&self) -> Time {
        let times = self.launched_agents().filter_map(|agent| agent.thread().last_time);
        times.max().unwrap_or(self.top().modified)
    }
}
