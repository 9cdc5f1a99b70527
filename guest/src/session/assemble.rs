//! Reading a session's logs, and making its agents of them.

use super::find::{Found, find};
use super::owner::agent_id;
use super::{Agent, CopiedFrom, MAIN, Origins, Owner, Reader, Session, inline_id, link};
use crate::client::{LogRef, LogRole, SessionPlace, Sidecar};
use crate::log::Reading;
use crate::notes::Note;
use crate::prelude::*;
use crate::transcript::{Detail, Transcript};

/// One log of a session, read.
struct Member {
    agent_id: String,
    log: LogRef,
    reading: Reading<Transcript>,
}

/// The session that `name` stands for, or the subagent with its own subagents.
pub fn session_named(reader: &mut Reader, name: &str, detail: Detail) -> Result<Session> {
    let owner = match find(reader, name)? {
        Found::Log(log) => {
            // A log that was named has to be readable. Others of its session only cost a note.
            reader.read(&log.path, detail)?;
            Owner::of(reader, &log)?
        }
        Found::Within { log, agent } => Owner { agent: Some(agent), ..Owner::of(reader, &log)? },
        Found::Orphan { subagent, .. } => Owner { agent: None, ..Owner::of(reader, &subagent)? },
        Found::Logs { id, logs } => match Owner::of(reader, &logs[0])? {
            child if child.agent.is_some() => child,
            _ => Owner::of_main_logs(&id, logs),
        },
    };
    assemble(reader, &owner, detail)
}

/// The session that a log is part of, from its top.
pub fn session_of_log(reader: &mut Reader, log: &LogRef, detail: Detail) -> Result<Session> {
    let owner = Owner { agent: None, ..Owner::of(reader, log)? };
    assemble(reader, &owner, detail)
}

fn assemble(reader: &mut Reader, owner: &Owner, detail: Detail) -> Result<Session> {
    let mut agents = Vec::new();
    let mut seen_calls = Set::default();
    let (members, lacks_a_log) = read_members(reader, owner, detail)?;
    let logs: Vec<&LogRef> = members.iter().map(|member| &member.log).collect();
    let client = members.first().and_then(|first| first.reading.client).or(owner.named_by);
    let mut sidecars_of_logs =
        client.map(|it| it.sidecars(&logs, reader)).unwrap_or_default().into_iter();
    let mut sidecars = Vec::new();
    for member in &members {
        let transcript = &member.reading.digest;
        let origins = Origins::of(&member.log, transcript).paths(reader, &member.log);
        let copied_from = Rc::new(CopiedFrom::of(reader, &origins, detail));
        let first = agents.len();
        for thread in 0..transcript.threads.len() {
            agents.push(agent_of(member, thread, &owner.session, &copied_from));
        }
        for (index, call) in transcript.calls.all.iter().enumerate() {
            // A forked subagent's log repeats the call that launched it.
            if copied_from.is_own_call(call) && seen_calls.insert(call.copy_key) {
                agents[first + call.thread].call_indexes.push(index);
            }
        }
        sidecars.extend(sidecars_of_logs.next());
        sidecars.resize(agents.len(), Sidecar::default());
    }
    mark_superseded(&mut agents);
    link::link(&owner.session, &mut agents, &sidecars);
    // A child thread whose ancestors are gone is the top of its own session.
    let is_its_own_session =
        owner.agent.as_ref() == Some(&owner.session) && !owner.main_logs.is_empty();
    let top = if is_its_own_session { None } else { owner.agent.as_deref() };
    let folder = members.first().and_then(|first| first.reading.digest.identity.cwd.clone());
    let agents = tree_under(top, agents);
    if agents.is_empty() {
        let missing = owner.agent.as_ref().unwrap_or(&owner.session);
        return Err(Error::NotFound(format!(
            "no readable log holds {missing}. Take an id from `get_agent_states`."
        )));
    }
    if owner.main_logs.is_empty() {
        reader.notes.add(Note::MainLogMissing);
    }
    Ok(Session { id: owner.session.clone(), folder, agents, lacks_a_log })
}

/// The session's own logs, and then the others by their first lines' times; and whether one of them
/// could not be read.
fn read_members(reader: &mut Reader, owner: &Owner, detail: Detail) -> Result<(Vec<Member>, bool)> {
    let mut members = Vec::new();
    let mut lacks_a_log = false;
    for log in &owner.main_logs {
        let must_be_read = members.is_empty() && owner.agent.is_none();
        let reading = match must_be_read {
            true => Some(reader.read(&log.path, detail)?),
            false => reader.read_or_note(&log.path, detail),
        };
        match reading {
            Some(reading) => {
                members.push(Member { agent_id: MAIN.to_owned(), log: log.clone(), reading });
            }
            None => lacks_a_log = true,
        }
    }
    let writer = members.first().and_then(|main| main.reading.client);
    let Some(client) = writer.or(owner.named_by) else { return Ok((members, lacks_a_log)) };

    let readings = || members.iter().map(|main| &main.reading);
    let began = readings().filter_map(|main| main.digest.threads[0].first_time).min();
    let ended = readings().map(|main| main.digest.last_time().unwrap_or(main.modified)).max();
    // A subagent that was asked for is found however long after the session it began.
    let ended = ended.max(owner.agent_began);
    // A cached transcript may hold more than was asked for, and that must not change an answer.
    let with_calls = readings().filter(|_| detail >= Detail::Activity);
    let launched_by_name = with_calls.flat_map(|main| main.digest.launched_by_name()).collect();
    let place = SessionPlace {
        id: &owner.session,
        folder: &owner.folder,
        began: began.unwrap_or_default(),
        ended: ended.unwrap_or_default(),
        launched_by_name,
    };
    let mut others = Vec::new();
    for log in client.members(&place, reader) {
        if owner.main_logs.iter().any(|main| main.path == log.path) {
            continue;
        }
        let Some(reading) = reader.read_or_note(&log.path, detail) else {
            lacks_a_log = true;
            continue;
        };
        let agent_id = agent_id(&log, reading.digest.identity.session()).to_owned();
        others.push(Member { agent_id, log, reading });
    }
    others.sort_by_key(|member| member.reading.digest.threads[0].first_time);
    members.append(&mut others);
    Ok((members, lacks_a_log))
}

/// Thread 0 is the log's own agent. The lines of the others are mixed in.
fn agent_of(member: &Member, index: usize, session: &str, copied_from: &Rc<CopiedFrom>) -> Agent {
    let Member { agent_id, log, reading } = member;
    let thread = &reading.digest.threads[index];
    let (id, last_line) = match index {
        0 => (agent_id.clone(), reading.last_line),
        _ => (inline_id(&reading.digest, index, session), thread.last_line),
    };
    let has_helper_prompt = thread.prompt.as_ref().is_some_and(|prompt| prompt.is_for_helper);
    let identity = Some(&reading.digest.identity).filter(|_| index == 0);
    let says_it_is_helper = has_helper_prompt || identity.is_some_and(|own| own.is_helper);
    Agent {
        is_helper: log.role == LogRole::Helper || (says_it_is_helper && id != MAIN),
        id,
        name: identity.and_then(|own| own.name.clone()),
        parent: None,
        linked_by: None,
        description: None,
        path: log.path.clone(),
        client: reading.client.or(log.named_by),
        log: reading.digest.clone(),
        copied_from: copied_from.clone(),
        thread_index: index,
        call_indexes: Vec::new(),
        modified: reading.modified,
        last_line,
        end_notice: None,
        background_work: None,
        has_exited: false,
        unlogged_subagents: Vec::new(),
        is_superseded: false,
    }
}

/// Of the logs of one agent, the one that was last active speaks for it.
fn mark_superseded(agents: &mut [Agent]) {
    let mut speakers = Map::<String, usize>::default();
    for index in 0..agents.len() {
        let speaker = speakers.entry(agents[index].id.clone()).or_insert(index);
        if agents[*speaker].last_active() < agents[index].last_active() {
            agents[*speaker].is_superseded = true;
            *speaker = index;
        } else if *speaker != index {
            agents[index].is_superseded = true;
        }
    }
}

/// `top` and its descendants, or every agent, with parents before their children.
fn tree_under(top: Option<&str>, agents: Vec<Agent>) -> Vec<Agent> {
    let mut children = vec![Vec::new(); agents.len()];
    // Each agent that is still to be placed, with the new index of its parent.
    let mut pending = Vec::new();
    for (index, agent) in agents.iter().enumerate().rev() {
        let is_top = match top {
            Some(top) => agent.id == top,
            None => agent.parent.is_none(),
        };
        if is_top {
            pending.push((index, None));
        } else if let Some(parent) = agent.parent {
            children[parent].push(index);
        }
    }
    let mut unplaced: Vec<_> = agents.into_iter().map(Some).collect();
    let mut tree = Vec::new();
    while let Some((index, parent)) = pending.pop() {
        pending.extend(children[index].iter().map(|child| (*child, Some(tree.len()))));
        tree.extend(unplaced[index].take().map(|agent| Agent { parent, ..agent }));
    }
    tree
}
