//! Deciding each agent's state.
//!
//! [`observe`] gathers what is known of an agent, [`decide`] picks the rule that fits, and
//! [`evidence`] puts that into words. Only the first looks at a session, and at what
//! [`live`] makes of the host's sightings of processes.

mod decide;
mod evidence;
pub mod live;
pub mod loops;
mod observe;

pub use self::decide::Rule;
pub use self::observe::Clock;
use self::observe::{Observations, Subagents};
use crate::api::{LiveEvidence, State};
use crate::excerpt::Excerpt;
use crate::prelude::*;
use crate::session::{Agent, Session, UnloggedSubagent};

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

    pub fn logged(&self) -> Option<&'a Agent> {
        match self.subject {
            Subject::Logged(agent) => Some(agent),
            Subject::Unlogged { .. } => None,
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

    /// The call or the error that its state is about, in the log's words.
    pub fn summary(&self) -> Option<Excerpt> {
        evidence::subject(self.rule, &self.observed)
    }

    /// Whether its process is gone, so that no call of it is pending.
    pub fn has_exited(&self) -> bool {
        self.observed.has_exited
    }

    /// Those that need looking at sooner sort first.
    pub fn urgency(&self) -> (bool, u8) {
        (!self.needs_attention(), self.rule.rank())
    }

    fn count_among(&self, subagents: &mut Subagents) {
        subagents.active += u64::from(!self.has_ended());
        subagents.stalled += u64::from(self.rule.state() == State::Stalled);
        let last_active = self.logged().map(Agent::last_active);
        subagents.last_active = subagents.last_active.max(last_active);
        if self.rule == Rule::Exited {
            subagents.last_killed = subagents.last_killed.max(last_active);
        }
    }
}

/// The session's agents in its own order, without helpers and logs that were superseded.
pub fn judge<'a>(session: &'a Session, evidence: &LiveEvidence, clock: Clock) -> Vec<Judged<'a>> {
    let live = live::facts(session, evidence, clock.now);
    let mut subagents = vec![Subagents::default(); session.agents.len()];
    let mut all = Vec::new();
    // A parent's state depends on its children's. They come after it, so this meets them first.
    for (index, agent) in session.agents.iter().enumerate().rev() {
        for subagent in agent.unlogged_subagents.iter().rev() {
            let Some(observed) = observe::unlogged(subagent, agent, live[index], clock) else {
                continue;
            };
            let judged = Judged::new(Subject::Unlogged { subagent, parent: agent }, observed);
            judged.count_among(&mut subagents[index]);
            all.push(judged);
        }
        if !agent.is_supervised() {
            continue;
        }
        let observed = observe::agent(agent, subagents[index], live[index], clock);
        let judged = Judged::new(Subject::Logged(agent), observed);
        if let Some(parent) = agent.parent {
            judged.count_among(&mut subagents[parent]);
        }
        all.push(judged);
    }
    all.reverse();
    all
}
