//! Who launched whom, and what each parent was told of its subagent's end.
//!
//! Invariants: a launch belongs to at most one agent that is found by its wording, and no agent is
//! its own ancestor.
//!
//! Ids are matched for all agents before any wording is, so that a guess cannot take a launch that
//! an id gives to another. For example, `main` launches "Run the tests" twice. The second result
//! names the agent `b`, and agent `a` has that prompt and no sidecar. `b` gets the second launch,
//! and only the first is left for `a`.

use alloc::collections::VecDeque;

use super::agent::{Agent, MAIN, UnloggedSubagent};
use crate::action::{Assignment, CallRole};
use crate::api::{CallStatus, LinkRule};
use crate::client::Sidecar;
use crate::event::Verdict;
use crate::key::Key;
use crate::prelude::*;
use crate::transcript::{CallRecord, EndNotice};

/// A call that launches a subagent.
#[derive(Clone, Copy)]
struct Launch<'a> {
    /// An index into the agents.
    by: usize,
    call: &'a CallRecord,
    assignment: &'a Assignment,
}

/// Sets each agent's parent, description, end notice and subagents that have no log. `sidecars` go
/// with `agents` one to one.
pub fn link(agents: &mut [Agent], sidecars: &[Sidecar]) {
    // A copy shares the transcripts, and lets them be read while the agents change.
    let known = agents.to_vec();
    let mut by_id = Map::<&str, usize>::default();
    for (index, agent) in known.iter().enumerate().filter(|(_, agent)| !agent.is_superseded) {
        by_id.insert(&agent.id, index);
    }
    let mut launches = Launches::of(&known);
    let matches = launches.match_all(&known, sidecars);
    let notices = latest_notices(&known);

    for ((agent, sidecar), matched) in agents.iter_mut().zip(sidecars).zip(matches) {
        if agent.id == MAIN {
            continue;
        }
        let launch = matched.map(|(launch, _)| launch);
        let own_account = Some(&agent.log.identity).filter(|_| agent.has_own_log());
        let index_of = |id: Option<&String>| by_id.get(id?.as_str()).copied();
        let by_sidecar = index_of(sidecar.parent.as_ref());
        let by_own_lines = index_of(own_account.and_then(|identity| identity.parent.as_ref()));
        let by_launch = index_of(launch.map(|launch| &known[launch.by].id));
        agent.parent = by_sidecar.or(by_own_lines).or(by_launch).or(by_id.get(MAIN).copied());
        agent.linked_by = Some(match matched {
            _ if by_sidecar.is_some() => LinkRule::Sidecar,
            _ if by_own_lines.is_some() => LinkRule::OwnLines,
            Some((_, rule)) => rule,
            None if agent.is_helper => LinkRule::Helper,
            None => LinkRule::Place,
        });
        let descriptions = [
            sidecar.description.as_ref(),
            launch.and_then(|launch| launch.assignment.description.as_ref()),
            own_account.and_then(|identity| identity.description.as_ref()),
        ];
        agent.description = descriptions.into_iter().flatten().next().cloned();
        let all_notices = [launch.and_then(notice_by_result), notices.get(&*agent.id).copied()];
        let latest = all_notices.into_iter().flatten().max_by_key(EndNotice::order);
        agent.end_notice = latest.filter(|notice| !has_written_since(agent, notice));
    }
    for (id, launch) in launches.unclaimed() {
        let is_told_since = |notice: &EndNotice| notice.time >= launch.call.time;
        if !by_id.contains_key(id) && !notices.get(id).is_some_and(is_told_since) {
            add_if_running(&mut agents[launch.by], id, launch);
        }
    }
    break_cycles(agents);
}

#[derive(Default)]
struct Launches<'a> {
    by_call: Map<Key, Launch<'a>>,
    /// The last launch of each agent: one can be resumed by launching it again.
    by_agent: Map<&'a str, Launch<'a>>,
    /// By prompt and by description, in order.
    by_wording: Map<Key, VecDeque<Launch<'a>>>,
    /// The calls that were matched with an agent.
    claimed: Set<Key>,
}

type Match<'a> = (Launch<'a>, LinkRule);

impl<'a> Launches<'a> {
    fn of(agents: &'a [Agent]) -> Self {
        let mut all = Self::default();
        for (by, agent) in agents.iter().enumerate() {
            for call in agent.calls() {
                let CallRole::Launch(assignment) = &call.role else { continue };
                let launch = Launch { by, call, assignment };
                all.by_call.entry(call.key).or_insert(launch);
                let launched = call.outcome.as_ref().and_then(|outcome| outcome.launched.as_ref());
                let in_result = launched.and_then(|launched| launched.agent.as_ref());
                if let Some(id) = in_result.or(agent.log.calls.launched.get(&call.key)) {
                    all.by_agent.insert(id, launch);
                }
                for wording in assignment.wordings.into_iter().flatten() {
                    all.by_wording.entry(wording).or_default().push_back(launch);
                }
            }
        }
        all
    }

    fn match_all(&mut self, agents: &[Agent], sidecars: &[Sidecar]) -> Vec<Option<Match<'a>>> {
        let pairs = || agents.iter().zip(sidecars);
        let mut matches: Vec<_> = pairs().map(|(agent, car)| self.by_ids(agent, car)).collect();
        self.claimed.extend(matches.iter().flatten().map(|(launch, _)| launch.call.key));
        for ((agent, sidecar), matched) in pairs().zip(&mut matches) {
            if matched.is_none() && agent.id != MAIN && !agent.is_helper {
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
        Some((*self.by_agent.get(&*agent.id)?, LinkRule::LaunchResult))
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
                notice_by_result(launch).is_some_and(|end| end.time < agent.thread().first_time)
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
    fn unclaimed(&self) -> Vec<(&'a str, Launch<'a>)> {
        let mut launches: Vec<_> =
            self.by_agent.iter().map(|(id, launch)| (*id, *launch)).collect();
        launches.retain(|(_, launch)| !self.claimed.contains(&launch.call.key));
        launches.sort_by_key(|(_, launch)| (launch.call.place.line, launch.call.index_in_line));
        launches
    }
}

/// The result of a launch says how the agent ended, unless the agent runs in the background.
fn notice_by_result(launch: Launch) -> Option<EndNotice> {
    let outcome = launch.call.outcome.as_ref()?;
    if outcome.launched.as_ref().is_some_and(|launched| launched.may_be_running) {
        return None;
    }
    let verdict = match outcome.status {
        CallStatus::Ok if launch.assignment.in_background => return None,
        CallStatus::Ok => Verdict::Completed,
        CallStatus::Error => Verdict::Failed,
        CallStatus::Denied | CallStatus::Cancelled | CallStatus::Pending => Verdict::Stopped,
    };
    Some(EndNotice { verdict, line: outcome.line, time: outcome.time })
}

/// The last notice of each agent's end, or the last call that stopped it, in any log of the session.
fn latest_notices(agents: &[Agent]) -> Map<&str, EndNotice> {
    let mut latest = Map::<&str, EndNotice>::default();
    let mut add = |id, notice: EndNotice| {
        let known = latest.entry(id).or_insert(notice);
        if notice.order() > known.order() {
            *known = notice;
        }
    };
    for agent in agents {
        if agent.has_own_log() {
            agent.log.notices.by_agent.iter().for_each(|(id, notice)| add(id.as_str(), *notice));
        }
        for call in agent.calls().filter(|call| call.status() == CallStatus::Ok) {
            if let (CallRole::Stop(id, verdict), Some(outcome)) = (&call.role, &call.outcome) {
                add(id, EndNotice { verdict: *verdict, line: outcome.line, time: outcome.time });
            }
        }
    }
    latest
}

fn has_written_since(agent: &Agent, notice: &EndNotice) -> bool {
    let activity = &agent.thread().activity;
    if !agent.has_own_log() {
        return activity.line > notice.line;
    }
    notice.time.is_some() && activity.time > notice.time
}

/// An agent in the foreground runs only while its parent waits for the call.
fn add_if_running(parent: &mut Agent, id: &str, launch: Launch) {
    let is_running = match launch.call.status() {
        CallStatus::Pending => parent.open_calls().any(|open| open.key == launch.call.key),
        CallStatus::Ok => notice_by_result(launch).is_none(),
        CallStatus::Error | CallStatus::Denied | CallStatus::Cancelled => false,
    };
    if is_running {
        parent.unlogged_subagents.push(UnloggedSubagent {
            id: id.to_owned(),
            description: launch.assignment.description.clone(),
            launched_at: launch.call.time.unwrap_or(parent.modified),
        });
    }
}

/// Parents come from files that anything may have written. An agent that is its own ancestor goes
/// under `main`.
fn break_cycles(agents: &mut [Agent]) {
    let main = agents.iter().position(|agent| agent.id == MAIN && !agent.is_superseded);
    // A climb that meets its own trail has gone round. One that meets an earlier trail has not.
    let mut trail_of = vec![None; agents.len()];
    for start in 0..agents.len() {
        let mut at = Some(start);
        while let Some(index) = at
            && trail_of[index].is_none()
        {
            trail_of[index] = Some(start);
            at = agents[index].parent;
        }
        if let Some(index) = at
            && trail_of[index] == Some(start)
        {
            agents[index].parent = main;
        }
    }
}

#[cfg(test)]
mod tests;
