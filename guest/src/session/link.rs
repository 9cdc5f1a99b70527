//! Who launched whom, and what each parent was told of its subagent's end.

use alloc::collections::VecDeque;

use super::agent::{Agent, MAIN};
use super::sidecar::Sidecar;
use crate::event::{Brief, Role, Status, Verdict};
use crate::key::Key;
use crate::prelude::*;
use crate::transcript::{CallRecord, Told};

/// A call that launches a subagent.
#[derive(Clone, Copy)]
struct Launch<'a> {
    by: usize,
    call: &'a CallRecord,
    brief: &'a Brief,
}

/// Sets each agent's parent, description and `told`. `sidecars` go with `agents` one to one.
pub fn link(agents: &mut [Agent], sidecars: &[Sidecar]) {
    let known = agents.to_vec();
    let by_id: Map<&str, usize> = known
        .iter()
        .enumerate()
        .filter(|(_, a)| !a.is_superseded)
        .map(|(index, a)| (&*a.id, index))
        .collect();
    let mut launches = Launches::of(&known);
    let mut found: Vec<_> =
        known.iter().zip(sidecars).map(|(agent, sidecar)| launches.named(agent, sidecar)).collect();
    found.iter().flatten().for_each(|launch| _ = launches.claimed.insert(launch.call.key));
    let news = news_of_ends(&known);

    for (index, (agent, sidecar)) in
        agents.iter_mut().zip(sidecars).enumerate().filter(|(_, (agent, _))| agent.id != MAIN)
    {
        if found[index].is_none() && !agent.is_internal {
            found[index] = launches.guessed(agent, sidecar);
        }
        let launch = found[index];
        let own_account = Some(&agent.log.identity).filter(|_| agent.thread_index == 0);
        let named_parent =
            sidecar.parent.as_ref().or(own_account.and_then(|identity| identity.parent.as_ref()));
        let launcher = launch.map(|launch| &known[launch.by].id);
        agent.parent = [named_parent, launcher]
            .into_iter()
            .flatten()
            .map(String::as_str)
            .chain([MAIN])
            .find_map(|id| by_id.get(id).copied());
        let described =
            [&sidecar.description, launch.map_or(&None, |launch| &launch.brief.description)];
        agent.description = described
            .into_iter()
            .find_map(Clone::clone)
            .or(own_account.and_then(|own| own.description.clone()));

        let by_result = launch.and_then(told_by_result);
        let told = by_result
            .into_iter()
            .chain(news.get(&*agent.id).copied())
            .max_by_key(|told| (told.time, told.line));
        agent.told = told.filter(|told| !has_written_since(agent, told));
    }
    break_cycles(agents);
}

struct Launches<'a> {
    by_call: Map<Key, Launch<'a>>,
    /// The last launch of each agent: one can be resumed by launching it again.
    by_agent: Map<&'a str, Launch<'a>>,
    /// By prompt and by description, in order.
    by_wording: Map<Key, VecDeque<Launch<'a>>>,
    claimed: Set<Key>,
}

impl<'a> Launches<'a> {
    fn of(agents: &'a [Agent]) -> Self {
        let mut all = Self {
            by_call: Map::default(),
            by_agent: Map::default(),
            by_wording: Map::default(),
            claimed: Set::default(),
        };
        for (by, agent) in agents.iter().enumerate() {
            for call in agent.calls() {
                let Role::Launch(brief) = &call.role else { continue };
                let launch = Launch { by, call, brief };
                all.by_call.entry(call.key).or_insert(launch);
                let in_result = call
                    .outcome
                    .as_ref()
                    .and_then(|outcome| outcome.launched.as_ref()?.agent.as_ref());
                all.by_agent.extend(
                    in_result
                        .or(agent.log.calls.launched.get(&call.key))
                        .map(|id| (id.as_str(), launch)),
                );
                for wording in
                    brief.prompt.into_iter().chain(brief.description.as_ref().map(Key::of))
                {
                    all.by_wording.entry(wording).or_default().push_back(launch);
                }
            }
        }
        all
    }

    /// By an id that one side gives for the other.
    fn named(&self, agent: &Agent, sidecar: &Sidecar) -> Option<Launch<'a>> {
        let by_call = sidecar
            .launched_by
            .or(agent.thread().launched_by)
            .and_then(|call| self.by_call.get(&call));
        by_call.or(self.by_agent.get(&*agent.id)).copied()
    }

    /// The first unclaimed launch with the agent's prompt or description that had not ended before it began.
    fn guessed(&mut self, agent: &Agent, sidecar: &Sidecar) -> Option<Launch<'a>> {
        let prompt = agent.thread().prompt.as_ref().map(|(_, key)| *key);
        let launch = prompt.into_iter().chain(sidecar.description.as_ref().map(Key::of)).find_map(
            |wording| {
                let candidates = self.by_wording.get_mut(&wording)?;
                while candidates
                    .front()
                    .is_some_and(|launch| self.claimed.contains(&launch.call.key))
                {
                    candidates.pop_front();
                }
                let is_open = |launch: &&Launch| {
                    told_by_result(**launch)
                        .is_none_or(|told| told.time >= agent.thread().first_time)
                };
                candidates
                    .iter()
                    .filter(|launch| !self.claimed.contains(&launch.call.key))
                    .find(is_open)
                    .copied()
            },
        )?;
        self.claimed.insert(launch.call.key);
        Some(launch)
    }
}

/// The result of a launch says how the agent ended, unless the agent runs in the background.
fn told_by_result(launch: Launch) -> Option<Told> {
    let outcome = launch.call.outcome.as_ref()?;
    let may_be_running = outcome.launched.as_ref().is_some_and(|launched| launched.may_be_running);
    let verdict = match outcome.status {
        _ if may_be_running => return None,
        Status::Ok if launch.brief.background => return None,
        Status::Ok => Verdict::Completed,
        Status::Error => Verdict::Failed,
        Status::Denied | Status::Cancelled | Status::Pending => Verdict::Stopped,
    };
    Some(Told { verdict, line: outcome.line, time: outcome.time })
}

/// The last notice of each agent's end, or the last call that stopped it, in any log of the session.
fn news_of_ends(agents: &[Agent]) -> Map<&str, Told> {
    let mut news = Map::<&str, Told>::default();
    for agent in agents {
        let notices = agent
            .log
            .notices
            .iter()
            .filter(|_| agent.thread_index == 0)
            .map(|(id, told)| (id.as_str(), *told));
        let stops = agent.calls().filter_map(|call| match (&call.role, &call.outcome) {
            (Role::Stop(id), Some(outcome)) if outcome.status == Status::Ok => Some((
                &**id,
                Told { verdict: Verdict::Stopped, line: outcome.line, time: outcome.time },
            )),
            _ => None,
        });
        for (id, told) in notices.chain(stops) {
            let latest = news.entry(id).or_insert(told);
            if (told.time, told.line) > (latest.time, latest.line) {
                *latest = told;
            }
        }
    }
    news
}

fn has_written_since(agent: &Agent, told: &Told) -> bool {
    let activity = &agent.thread().activity;
    if agent.thread_index > 0 {
        activity.line > told.line
    } else {
        told.time.is_some() && activity.time > told.time
    }
}

/// Parents come from files that anything may have written. An agent that is its own ancestor goes under `main`.
fn break_cycles(agents: &mut [Agent]) {
    let main = agents.iter().position(|agent| agent.id == MAIN && !agent.is_superseded);
    let mut visited_from = vec![None; agents.len()];
    for start in 0..agents.len() {
        let mut at = Some(start);
        while let Some(index) = at.filter(|index| visited_from[*index].is_none()) {
            visited_from[index] = Some(start);
            at = agents[index].parent;
        }
        if let Some(index) = at.filter(|index| visited_from[*index] == Some(start)) {
            agents[index].parent = main;
        }
    }
}
