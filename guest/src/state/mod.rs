//! Deciding each agent's state.
//!
//! [`observe`] gathers what is known of an agent, [`decide`] picks the rule that fits, and
//! [`evidence`] puts that into words. Only the first looks at a session.

mod decide;
mod evidence;
pub mod loops;
mod observe;

pub use self::decide::Rule;
use self::observe::{Observations, Subagents};
use crate::api::State;
use crate::prelude::*;
use crate::session::{Agent, Session, UnloggedSubagent};
use crate::time::Time;

/// An agent that a supervisor would list, with its state.
pub struct Judged<'a> {
    pub subject: Subject<'a>,
    pub rule: Rule,
    observed: Observations<'a>,
}

#[derive(Clone, Copy)]
pub enum Subject<'a> {
    Logged(&'a Agent),
    Unlogged { subagent: &'a UnloggedSubagent, parent: &'a Agent },
}

impl<'a> Judged<'a> {
    fn new(subject: Subject<'a>, observed: Observations<'a>) -> Self {
        Self { subject, rule: decide::decide(&observed), observed }
    }

    pub fn id(&self) -> &'a str {
        match self.subject {
            Subject::Logged(agent) => &agent.id,
            Subject::Unlogged { subagent, .. } => &subagent.id,
        }
    }

    pub fn has_ended(&self) -> bool {
        matches!(self.rule.state(), State::Failed | State::Interrupted | State::Finished)
    }

    pub fn needs_attention(&self) -> bool {
        decide::needs_attention(self.rule, &self.observed)
    }

    pub fn idle_millis(&self) -> u64 {
        self.observed.idle_millis
    }

    pub fn evidence(&self) -> String {
        evidence::evidence(self.rule, &self.observed)
    }

    fn count_among(&self, subagents: &mut Subagents) {
        subagents.active += u64::from(!self.has_ended());
        subagents.stalled += u64::from(self.rule.state() == State::Stalled);
        // Its parent was waiting for it when the client exited.
        subagents.killed += u64::from(self.rule == Rule::Exited);
        if let Subject::Logged(agent) = self.subject {
            subagents.last_active = subagents.last_active.max(Some(agent.last_active()));
        }
    }
}

/// The session's agents in its own order, without helpers and logs that were superseded.
pub fn judge(session: &Session, now: Time, stall_millis: u64) -> Vec<Judged<'_>> {
    let mut subagents = vec![Subagents::default(); session.agents.len()];
    let mut all = Vec::new();
    // A parent's state depends on its children's. They come after it, so this meets them first.
    for (index, agent) in session.agents.iter().enumerate().rev() {
        for subagent in agent.unlogged_subagents.iter().rev() {
            let Some(observed) = observe::unlogged(subagent, agent, now, stall_millis) else {
                continue;
            };
            let judged = Judged::new(Subject::Unlogged { subagent, parent: agent }, observed);
            judged.count_among(&mut subagents[index]);
            all.push(judged);
        }
        if !agent.is_supervised() {
            continue;
        }
        let observed = observe::agent(agent, subagents[index], now, stall_millis);
        let judged = Judged::new(Subject::Logged(agent), observed);
        if let Some(parent) = agent.parent {
            judged.count_among(&mut subagents[parent]);
        }
        all.push(judged);
    }
    all.reverse();
    all
}
