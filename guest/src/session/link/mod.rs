//! Who launched whom, and what each parent was told of its subagent's end.
//!
//! Invariant: no agent is its own ancestor.

mod endings;
mod launches;

use self::endings::Endings;
use self::launches::{Launch, Launches, Match};
use super::agent::{Agent, MAIN, UnloggedSubagent};
use crate::api::{CallStatus, LinkRule};
use crate::client::Sidecar;
use crate::excerpt::Excerpt;
use crate::prelude::*;
use crate::transcript::EndNotice;

/// Sets all that the other agents' logs say of each agent. `sidecars` go with `agents` one to one.
pub fn link(session: &str, agents: &mut [Agent], sidecars: &[Sidecar]) {
    for (agent, sidecar) in agents.iter_mut().zip(sidecars) {
        agent.name = agent.name.take().or(sidecar.name.clone());
    }
    // A copy shares the transcripts, and lets them be read while the agents change.
    let known = agents.to_vec();
    let mut by_id = Map::<&str, usize>::default();
    for (index, agent) in known.iter().enumerate().filter(|(_, agent)| !agent.is_superseded) {
        by_id.insert(&agent.id, index);
        // A child knows `main` by the id of the session.
        if agent.id == MAIN {
            by_id.insert(session, index);
        }
    }
    let mut launches = Launches::of(&known);
    let matches = launches.match_all(&known, sidecars);
    let links = Links { known: &known, by_id, endings: Endings::of(&known) };

    for ((agent, sidecar), matched) in agents.iter_mut().zip(sidecars).zip(matches) {
        agent.has_exited = links.endings.has_exited(agent);
        agent.background_work = links.endings.background_work(agent);
        if agent.id != MAIN {
            let launch = matched.map(|(launch, _)| launch);
            links.set_parent(agent, sidecar, matched);
            agent.description = description(agent, sidecar, launch);
            agent.end_notice = links.end_notice(agent, sidecar, launch);
        }
    }
    for launch in launches.unclaimed() {
        let latest_notice = links.endings.latest([launch.id, launch.name]);
        let has_ended = latest_notice.is_some_and(|notice| notice.time >= launch.call.time);
        if !has_ended && !launch.id.is_some_and(|id| links.by_id.contains_key(id)) {
            add_if_running(&mut agents[launch.by], launch);
        }
    }
    break_cycles(agents);
}

struct Links<'a> {
    known: &'a [Agent],
    /// Indexes into the agents.
    by_id: Map<&'a str, usize>,
    endings: Endings<'a>,
}

impl Links<'_> {
    fn set_parent(&self, agent: &mut Agent, sidecar: &Sidecar, matched: Option<Match>) {
        let index_of = |id: Option<&String>| self.by_id.get(id?.as_str()).copied();
        let by_group = sidecar.group.as_ref().and_then(|group| self.endings.starter_of(group));
        let by_sidecar = index_of(sidecar.parent.as_ref()).or(by_group);
        let by_own_lines = index_of(agent.own_identity().and_then(|own| own.parent.as_ref()));
        let by_launch = index_of(matched.map(|(launch, _)| &self.known[launch.by].id));
        agent.parent = by_sidecar.or(by_own_lines).or(by_launch).or(self.by_id.get(MAIN).copied());
        agent.linked_by = Some(match matched {
            _ if by_sidecar.is_some() => LinkRule::Sidecar,
            _ if by_own_lines.is_some() => LinkRule::OwnLines,
            Some((_, rule)) => rule,
            None if agent.is_helper => LinkRule::Helper,
            None => LinkRule::Place,
        });
    }

    /// The last word on the agent's end, unless it has written since.
    fn end_notice(
        &self,
        agent: &Agent,
        sidecar: &Sidecar,
        launch: Option<Launch>,
    ) -> Option<EndNotice> {
        if let Some(verdict) = sidecar.verdict {
            return Some(EndNotice { verdict, line: 0, time: None });
        }
        let notices = [
            launch.and_then(Launch::notice_by_result),
            self.endings.latest([Some(&agent.id), agent.name.as_deref()]),
            sidecar.group.as_ref().and_then(|group| self.endings.of_group(group)),
        ];
        let latest = notices.into_iter().flatten().max_by_key(EndNotice::order);
        latest.filter(|notice| !has_written_since(agent, notice))
    }
}

fn description(agent: &Agent, sidecar: &Sidecar, launch: Option<Launch>) -> Option<Excerpt> {
    let by_launch = launch.and_then(|launch| launch.assignment.description.as_ref());
    let by_own_lines = agent.own_identity().and_then(|own| own.description.as_ref());
    sidecar.description.as_ref().or(by_launch).or(by_own_lines).cloned()
}

fn has_written_since(agent: &Agent, notice: &EndNotice) -> bool {
    let activity = &agent.thread().activity;
    if !agent.has_own_log() {
        return activity.line > notice.line;
    }
    notice.time.is_some() && activity.time > notice.time
}

/// An agent in the foreground runs only while its parent waits for the call.
fn add_if_running(parent: &mut Agent, launch: Launch) {
    let is_running = match launch.call.status() {
        CallStatus::Pending => parent.open_calls().any(|open| open.key == launch.call.key),
        CallStatus::Ok => launch.notice_by_result().is_none(),
        CallStatus::Error | CallStatus::Denied | CallStatus::Cancelled => false,
    };
    if is_running && let Some(id) = launch.id.or(launch.name) {
        parent.unlogged_subagents.push(UnloggedSubagent {
            id: id.to_owned(),
            is_known_only_by_name: launch.id.is_none(),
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
