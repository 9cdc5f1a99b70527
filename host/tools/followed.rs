//! Asking about one session again and again, while its log may move.

use super::{Invocation, Reply};
use crate::api::{AgentStates, LogOrId, StatesReply};
use crate::{ErrorKind, Result};

/// The names by which to stay with the session that a first reply was about.
pub struct Followed {
    name: LogOrId,
    /// It is tried if the first name finds nothing.
    other_name: LogOrId,
}

impl Followed {
    /// `asked_for` is the name that the caller gave.
    pub fn new(asked_for: Option<LogOrId>, first: &StatesReply) -> Self {
        if let Some(name) = asked_for {
            // An id is tried twice, since its log may move between being found and being read.
            return Self { other_name: name.clone(), name };
        }
        // Only a path tells a session from its copies, and only an id finds it after a move.
        let id = LogOrId(first.session_id.clone());
        Self { name: first.path.clone().map_or(id.clone(), LogOrId), other_name: id }
    }

    pub async fn states(&mut self, call: &Invocation, query: &AgentStates) -> Result<Reply> {
        let by_name =
            |name: &LogOrId| AgentStates { session_id: Some(name.clone()), ..query.clone() };
        match call.ask_about_now(by_name(&self.name), call.context()).await {
            Err(error) if error.kind() == ErrorKind::NotFound => {
                self.name = self.other_name.clone();
                call.ask_about_now(by_name(&self.name), call.context()).await
            }
            reply => reply,
        }
    }
}
