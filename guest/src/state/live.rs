//! What the host's sightings of processes prove of a session's agents. Doubt leaves the log's word.

use crate::action::CallRole;
use crate::api::{self, LiveEvidence, ProcessState, Sighting};
use crate::client::ClientStatus;
use crate::path;
use crate::prelude::*;
use crate::session::{Agent, MAIN, Session};
use crate::time::Time;
use crate::transcript::{CallRecord, LastEvent};

/// A log and a record are written apart, and a command takes a moment to start. What has not held
/// for this long may be only that.
const SETTLING_MILLIS: u64 = 1000;

/// A process's start is known only roughly, since the clock may have been set since.
const START_SLACK_MILLIS: u64 = 2000;

#[derive(Clone, Copy, Default)]
pub struct LiveFacts<'a> {
    /// Of the process that runs it.
    pub process: ProcessState,
    /// Its client has had no turn under way since the agent's last line.
    pub is_idle: bool,
    /// When its client began, if an earlier one is known to have ended.
    pub restarted_at: Option<Time>,
    pub prompt: Option<Prompt<'a>>,
    /// Whether a process runs its oldest open call, where that is a command and can be seen.
    pub command_runs: Option<bool>,
}

/// The client is asking a person on the agent's behalf.
#[derive(Clone, Copy)]
pub struct Prompt<'a> {
    pub is_for_approval: bool,
    /// `None` if the log does not show what it is about.
    pub call: Option<&'a CallRecord>,
    /// No client says that it is open.
    pub is_inferred: bool,
}

/// One for each of the session's agents.
pub fn facts<'a>(session: &'a Session, evidence: &LiveEvidence, now: Time) -> Vec<LiveFacts<'a>> {
    let mut all = vec![LiveFacts::default(); session.agents.len()];
    let sightings: Vec<_> = session.agents.iter().map(|it| sighting_of(it, evidence)).collect();
    for ((agent, sighting), facts) in session.agents.iter().zip(&sightings).zip(&mut all) {
        let Some(sighting) = *sighting else { continue };
        facts.process = sighting.process;
        facts.is_idle = agent.id == MAIN && has_been_idle(agent, sighting, now);
        facts.restarted_at = restarted_at(session, sighting, evidence);
        let command = agent.open_calls().next().filter(|call| call.is_command);
        facts.command_runs = command.and_then(|call| runs(call, sighting, Fit::AnyWord));
        if status(agent, sighting).is_none() && !is_being_reviewed(session) {
            facts.prompt = inferred_prompt(agent, sighting);
        }
    }
    // The record of the topmost agent also tells of the prompts of teammates in other processes.
    if let Some(sighting) = sightings[0]
        && let Some((index, prompt)) = stated_prompt(session, sighting, now)
    {
        all[index].prompt = Some(prompt);
        for (agent, facts) in session.agents.iter().zip(&mut all) {
            let queued = unstarted_call(agent, sighting).filter(|it| is_held_up(it, sighting));
            if prompt.is_for_approval && queued.is_some() {
                facts.prompt = Some(Prompt { call: queued, ..prompt });
            }
        }
    }
    all
}

/// The best sighting of the process that writes the agent's log.
pub fn sighting_of<'e>(agent: &Agent, evidence: &'e LiveEvidence) -> Option<&'e Sighting> {
    evidence.folders.iter().find_map(|folder| path::within(&agent.path, folder))?;
    let id = agent.process_id()?;
    let of_session = evidence.sightings.iter().filter(|sighting| sighting.id == id);
    of_session.max_by_key(|it| (it.process, it.status_since.map(Time::from_seconds)))
}

fn status(agent: &Agent, sighting: &Sighting) -> Option<ClientStatus> {
    agent.client?.status(sighting)
}

fn has_been_idle(agent: &Agent, sighting: &Sighting, now: Time) -> bool {
    let Some(since) = sighting.status_since.map(Time::from_seconds) else { return false };
    sighting.process == ProcessState::Running
        && status(agent, sighting) == Some(ClientStatus::Idle)
        && now.millis_since(since.max(agent.last_active())) >= SETTLING_MILLIS
}

fn restarted_at(session: &Session, sighting: &Sighting, evidence: &LiveEvidence) -> Option<Time> {
    let is_earlier =
        |other: &Sighting| other.id == sighting.id && other.process == ProcessState::Gone;
    let has_ended_before = evidence.sightings.iter().any(is_earlier)
        || session.agents.iter().any(|agent| agent.thread().activity.exit_line > 0);
    let started_at = sighting.started_at.filter(|_| sighting.process >= ProcessState::Stopped);
    started_at.filter(|_| has_ended_before).map(Time::from_seconds)
}

/// A record says that a prompt is open, but not whose. That is the agent whose call a missing
/// process shows to be held up, or else the one whose call came last before the prompt.
fn stated_prompt<'a>(
    session: &'a Session,
    sighting: &Sighting,
    now: Time,
) -> Option<(usize, Prompt<'a>)> {
    let is_for_approval = match status(session.top(), sighting)? {
        _ if sighting.process == ProcessState::Gone => return None,
        ClientStatus::AsksApproval => true,
        ClientStatus::AsksQuestion => false,
        ClientStatus::Idle | ClientStatus::Unknown => return None,
    };
    let prompt = |call| Prompt { is_for_approval, call, is_inferred: false };
    let since = sighting.status_since.map_or(now, Time::from_seconds);
    let mut candidates = Vec::new();
    for (index, agent) in session.agents.iter().enumerate().filter(|(_, it)| it.is_supervised()) {
        if agent.open_calls().any(|call| call.role.awaits_person()) {
            // The log itself shows who is asking.
            return Some((index, prompt(agent.open_calls().find(|it| it.role.awaits_person()))));
        }
        let Some(call) = unstarted_call(agent, sighting) else { continue };
        let is_before_prompt = call.time <= Some(since);
        if is_before_prompt || agent.age_of(call, now) >= SETTLING_MILLIS {
            candidates.push((
                (is_held_up(call, sighting), is_before_prompt, call.time),
                index,
                call,
            ));
        }
    }
    if let Some((_, index, call)) = candidates.into_iter().max_by_key(|(fit, ..)| *fit) {
        return Some((index, prompt(Some(call))));
    }
    // A subagent's own view of the session cannot tell that it is the one.
    let is_settled = now.millis_since(since) >= SETTLING_MILLIS;
    if is_settled && session.top().id == MAIN { Some((0, prompt(None))) } else { None }
}

/// The agent's next call, unless one of its calls is known to run. Those behind it wait their turn.
fn unstarted_call<'a>(agent: &'a Agent, sighting: &Sighting) -> Option<&'a CallRecord> {
    let is_for_subagent =
        |call: &&CallRecord| matches!(call.role, CallRole::Launch(_) | CallRole::Await);
    let mut calls = agent.open_calls().filter(|call| !is_for_subagent(call)).peekable();
    let next = *calls.peek()?;
    let has_started =
        |call: &CallRecord| call.has_started || runs(call, sighting, Fit::AllWords) == Some(true);
    if calls.any(has_started) { None } else { Some(next) }
}

fn is_held_up(call: &CallRecord, sighting: &Sighting) -> bool {
    call.is_command && runs(call, sighting, Fit::AllWords) == Some(false)
}

/// Where the client keeps no record, a prompt shows only by a command that needs one and has no
/// process.
fn inferred_prompt<'a>(agent: &'a Agent, sighting: &Sighting) -> Option<Prompt<'a>> {
    let mut calls = agent.open_calls().map(|call| agent.log.calls.origin_of(call));
    let call = calls.find(|call| call.asks_permission && !call.has_started)?;
    if sighting.process != ProcessState::Running || runs(call, sighting, Fit::AnyWord)? {
        return None;
    }
    Some(Prompt { is_for_approval: true, call: Some(call), is_inferred: true })
}

/// Whether a helper of the client is judging a request, in a person's place.
fn is_being_reviewed(session: &Session) -> bool {
    let is_at_work = |agent: &Agent| !matches!(agent.thread().activity.last, LastEvent::End(..));
    session.agents.iter().any(|agent| agent.is_helper && is_at_work(agent))
}

/// How much of a command has to be in a process's command line.
#[derive(Clone, Copy)]
enum Fit {
    /// A shell that runs it has all of it.
    AllWords,
    /// A shell may replace itself with the command's last program.
    AnyWord,
}

/// Whether a process runs the call's command. `None` if it is too early to tell.
fn runs(call: &CallRecord, sighting: &Sighting, fit: Fit) -> Option<bool> {
    let commands = sighting.commands.as_ref()?;
    let made_at = call.time?;
    let mut words: Vec<u32> = api::word_hashes(&call.summary).collect();
    if call.summary.ends_with('…') {
        words.pop();
    }
    let is_running = commands.running.iter().any(|process| {
        let has_word = |word: &u32| process.words.contains(word);
        made_at.millis_since(Time::from_seconds(process.started_at)) <= START_SLACK_MILLIS
            && match fit {
                Fit::AllWords => words.iter().all(has_word),
                Fit::AnyWord => words.iter().any(has_word),
            }
    });
    let has_had_time =
        Time::from_seconds(commands.seen_at).millis_since(made_at) >= SETTLING_MILLIS;
    if is_running || has_had_time { Some(is_running) } else { None }
}

#[cfg(test)]
mod tests;
