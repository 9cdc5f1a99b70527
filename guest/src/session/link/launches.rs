//! Matching each subagent with the call that launched it.
//!
//! Invariant: a launch belongs to at most one agent that is found by its wording.
//!
//! Ids are matched for all agents before any wording is, so that a guess cannot take a launch that
//! an id gives to another. For example, `main` launches "Run the tests" twice. The second result
//! names the agent `b`, and agent `a` has that prompt and no sidecar. `b` gets the second launch,
//! and only the first is left for `a`.

use alloc::collections::VecDeque;

use crate::action::{Assignment, CallRole};
use crate::api::{CallStatus, LinkRule};
use crate::client::Sidecar;
use crate::event::{Launched, Verdict};
use crate::key::Key;
use crate::prelude::*;
use crate::session::{Agent, MAIN};
use crate::transcript::{CallRecord, EndNotice};

/// A call that launches a subagent.
#[derive(Clone, Copy)]
pub struct Launch<'a> {
    /// An index into the agents.
    pub by: usize,
    pub call: &'a CallRecord,
    pub assignment: &'a Assignment,
    /// What the parent's log says of the subagent.
    pub id: Option<&'a str>,
    pub name: Option<&'a str>,
}

impl Launch<'_> {
    /// The result of a launch says how the agent ended, unless the agent runs in the background.
    pub fn notice_by_result(self) -> Option<EndNotice> {
        let outcome = self.call.outcome.as_ref()?;
        let launched = outcome.launched.as_deref();
        if launched.is_some_and(|launched| launched.may_be_running) {
            return None;
        }
        let verdict = match self.call.status() {
            CallStatus::Ok if self.assignment.in_background => return None,
            CallStatus::Ok => launched.and_then(|it| it.verdict).unwrap_or(Verdict::Completed),
            CallStatus::Error => Verdict::Failed,
            CallStatus::Denied | CallStatus::Cancelled | CallStatus::Pending => Verdict::Stopped,
        };
        Some(EndNotice { verdict, line: outcome.line, time: outcome.time })
    }
}

#[derive(Default)]
pub struct Launches<'a> {
    by_call: Map<Key, Launch<'a>>,
    /// The last launch of each agent: one can be resumed by launching it again.
    by_agent: Map<&'a str, Launch<'a>>,
    by_name: Map<&'a str, Launch<'a>>,
    /// By prompt and by description, in order.
    by_wording: Map<Key, VecDeque<Launch<'a>>>,
    /// The calls that were matched with an agent.
    claimed: Set<Key>,
}

pub type Match<'a> = (Launch<'a>, LinkRule);

impl<'a> Launches<'a> {
    pub fn of(agents: &'a [Agent]) -> Self {
        let mut all = Self::default();
        for (by, agent) in agents.iter().enumerate() {
            for call in agent.calls() {
                let CallRole::Launch(assignment) = &call.role else { continue };
                let launched = call.outcome.as_ref().and_then(|it| it.launched.as_deref());
                let in_result = launched.and_then(|launched: &Launched| launched.agent.as_deref());
                let id = in_result.or(agent.log.calls.launched.get(&call.key).map(String::as_str));
                let name = launched.and_then(|launched| launched.name.as_deref());
                let launch = Launch { by, call, assignment, id, name };
                all.by_call.entry(call.key).or_insert(launch);
                all.by_agent.extend(id.map(|id| (id, launch)));
                all.by_name.extend(name.map(|name| (name, launch)));
                for wording in assignment.wordings.into_iter().flatten() {
                    all.by_wording.entry(wording).or_default().push_back(launch);
                }
            }
        }
        all
    }

    pub fn match_all(&mut self, agents: &[Agent], sidecars: &[Sidecar]) -> Vec<Option<Match<'a>>> {
        let pairs = || agents.iter().zip(sidecars);
        let mut matches: Vec<_> = pairs().map(|(agent, car)| self.by_ids(agent, car)).collect();
        self.claimed.extend(matches.iter().flatten().map(|(launch, _)| launch.call.key));
        for ((agent, sidecar), matched) in pairs().zip(&mut matches) {
            let is_launched = agent.id != MAIN && !agent.is_helper && sidecar.group.is_none();
            if matched.is_none() && is_launched {
                *matched = self.by_words(agent, sidecar);
            }
        }
        matches
    }

    /// By an id that one side gives for the other.
    fn by_ids(&self, agent: &Agent, sidecar: &Sidecar) -> Option<Match<'a>> {
        let by_call = |call: Option<Key>| self.by_call.get(&call?).copied();
        if let Some(launch) = by_call(sidecar.launched_by) {
            return Some((launch, LinkRule::Sidecar));
        }
        if let Some(launch) = by_call(agent.thread().launched_by) {
            return Some((launch, LinkRule::OwnLines));
        }
        let by_name = || self.by_name.get(agent.name.as_deref()?);
        Some((*self.by_agent.get(&*agent.id).or_else(by_name)?, LinkRule::LaunchResult))
    }

    /// The first unclaimed launch with the agent's prompt or description that had not ended before
    /// the agent began.
    fn by_words(&mut self, agent: &Agent, sidecar: &Sidecar) -> Option<Match<'a>> {
        let prompt = agent.thread().prompt.as_ref().map(|prompt| prompt.key);
        for wording in [prompt, sidecar.wording].into_iter().flatten() {
            let Some(candidates) = self.by_wording.get_mut(&wording) else { continue };
            let is_claimed = |launch: &Launch| self.claimed.contains(&launch.call.key);
            // Dropping these keeps a thousand equal launches from costing a million steps.
            while candidates.front().is_some_and(is_claimed) {
                candidates.pop_front();
            }
            let had_ended = |launch: Launch| {
                launch.notice_by_result().is_some_and(|end| end.time < agent.thread().first_time)
            };
            let free = candidates.iter().find(|launch| !is_claimed(launch) && !had_ended(**launch));
            if let Some(&launch) = free {
                self.claimed.insert(launch.call.key);
                return Some((launch, LinkRule::Wording));
            }
        }
        None
    }

    /// The launches that name an agent and were matched with none, in order.
    pub fn unclaimed(&self) -> Vec<Launch<'a>> {
        let known_only_by_name = self.by_name.values().filter(|launch| launch.id.is_none());
        let mut launches: Vec<_> =
            self.by_agent.values().chain(known_only_by_name).copied().collect();
        launches.retain(|launch| !self.claimed.contains(&launch.call.key));
        launches.sort_by_key(|launch| (launch.call.place.line, launch.call.part));
        launches
    }
}
