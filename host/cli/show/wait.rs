//! `wait`: why it has ended, and the agents that this is about.

use super::agents::show_agent;
use super::{BAD, DOUBTFUL, GOOD, Screen, Show, span};
use crate::api::{AgentState, State, StatesReply};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum WaitEnd {
    Finished,
    /// The topmost agent failed or was interrupted.
    EndedBadly,
    NeedsAttention,
    TimeIsUp,
}

impl Show for (WaitEnd, &StatesReply) {
    fn show(&self, screen: &mut Screen) {
        let (end, reply) = *self;
        screen.line([match end {
            WaitEnd::Finished => span("Done: no agent is left to wait for.", GOOD.bold()),
            WaitEnd::EndedBadly => span("The session did not finish.", BAD.bold()),
            WaitEnd::NeedsAttention => span("An agent needs attention.", DOUBTFUL.bold()),
            WaitEnd::TimeIsUp => span("The time is up.", DOUBTFUL.bold()),
        }]);
        let is_at_work =
            |agent: &AgentState| matches!(agent.state, State::Working | State::Waiting);
        for agent in &reply.agents {
            let is_awaited = end == WaitEnd::TimeIsUp && is_at_work(agent);
            if agent.parent.is_none() || agent.attention.is_some() || is_awaited {
                show_agent(screen, agent, "", "  ");
            }
        }
        screen.notes(&reply.notes, None);
    }
}
