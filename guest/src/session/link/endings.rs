//! What the logs of a session say of the end of its agents and jobs, and what is still to come.

use crate::action::CallRole;
use crate::api::CallStatus;
use crate::event::Verdict;
use crate::prelude::*;
use crate::session::agent::{Agent, Awaited, BackgroundWork};
use crate::time::Time;
use crate::transcript::{EndNotice, JobRecord};

/// A client's last line may reach its log this long before those of its subagents reach theirs.
const EXIT_LAG_MILLIS: i64 = 5000;

pub struct Endings<'a> {
    /// The last notice of each end, or the last call that stopped it, by id or name.
    notices: Map<&'a str, EndNotice>,
    /// The last job of each group of agents, with the index of the agent that started it.
    groups: Map<&'a str, (usize, &'a JobRecord)>,
    /// For each session, the time before which all was the work of a process that has ended.
    exits: Map<&'a str, Time>,
}

impl<'a> Endings<'a> {
    pub fn of(agents: &'a [Agent]) -> Self {
        let mut all =
            Self { notices: Map::default(), groups: Map::default(), exits: Map::default() };
        for (index, agent) in agents.iter().enumerate() {
            if agent.has_own_log() {
                for (subject, notice) in &agent.log.notices.by_subject {
                    all.add(subject, *notice);
                }
            }
            let whole_names = whole_names_of_launched(agent);
            for call in agent.calls().filter(|call| call.status() == CallStatus::Ok) {
                if let (CallRole::Stop(subject, verdict), Some(outcome)) =
                    (&call.role, &call.outcome)
                {
                    let verdict = *verdict;
                    let subject = whole_names.get(&**subject).copied().unwrap_or(subject);
                    all.add(subject, EndNotice { verdict, line: outcome.line, time: outcome.time });
                }
            }
            for record in agent.jobs() {
                all.groups
                    .extend(record.job.group.as_deref().map(|group| (group, (index, record))));
            }
            if !agent.is_superseded {
                all.exits.extend(agent.log.identity.session().zip(end_of_last_process(agent)));
            }
        }
        all
    }

    fn add(&mut self, subject: &'a str, notice: EndNotice) {
        let known = self.notices.entry(subject).or_insert(notice);
        if notice.order() > known.order() {
            *known = notice;
        }
    }

    /// The last notice about an agent or a job, under any of its names.
    pub fn latest<const N: usize>(&self, names: [Option<&str>; N]) -> Option<EndNotice> {
        let notices = names.into_iter().flatten().filter_map(|name| self.notices.get(name));
        notices.copied().max_by_key(EndNotice::order)
    }

    /// The index of the agent that started a group.
    pub fn starter_of(&self, group: &str) -> Option<usize> {
        Some(self.groups.get(group)?.0)
    }

    /// A group's agents end with it, though none of them is told.
    pub fn of_group(&self, group: &str) -> Option<EndNotice> {
        let (_, record) = self.groups.get(group)?;
        Some(EndNotice { verdict: Verdict::Dismissed, ..self.latest([Some(&record.job.id)])? })
    }

    /// Whether the process that ran the agent has written that it ended.
    pub fn has_exited(&self, agent: &Agent) -> bool {
        let exit = agent.log.identity.session().and_then(|session| self.exits.get(session));
        agent.thread().activity.has_exited() || exit.is_some_and(|exit| agent.last_active() < *exit)
    }

    /// The latest work that will wake the agent when it ends, or whose report is on its way.
    pub fn background_work(&self, agent: &Agent) -> Option<BackgroundWork> {
        let activity = &agent.thread().activity;
        let mut all = Vec::new();
        for record in agent.jobs().filter(|it| it.is_running && it.job.is_in_background) {
            let call = &agent.log.calls.all[record.call];
            let is_of_earlier_process =
                call.place.line < activity.exit_line && !activity.has_exited();
            if is_of_earlier_process || self.notices.contains_key(&*record.job.id) {
                continue;
            }
            let awaited = match record.job.group {
                Some(_) => Awaited::Workflow,
                None => Awaited::Command(call.summary.clone()),
            };
            all.push(BackgroundWork { awaited, since: record.began.unwrap_or(agent.modified) });
        }
        let mut report_times = Vec::new();
        if activity.has_reports_pending {
            report_times.push(activity.time);
        }
        if agent.has_own_log() {
            report_times.extend(agent.log.notices.undelivered.values());
        }
        for time in report_times {
            all.push(BackgroundWork {
                awaited: Awaited::Report,
                since: time.unwrap_or(agent.modified),
            });
        }
        all.into_iter().max_by_key(|work| work.since)
    }
}

fn end_of_last_process(agent: &Agent) -> Option<Time> {
    let activity = &agent.thread().activity;
    if activity.has_exited() {
        return Some(Time(agent.modified.0.saturating_add(EXIT_LAG_MILLIS)));
    }
    activity.resumed_at
}

/// By their short names, which a parent may use. The first agent with a short name keeps it.
fn whole_names_of_launched(parent: &Agent) -> Map<&str, &str> {
    let mut whole_names = Map::default();
    for launched in parent.calls().filter_map(|call| call.outcome.as_ref()?.launched.as_ref()) {
        if let Some(whole) = launched.name.as_deref()
            && let Some(short) = parent.client.and_then(|client| client.short_name(whole))
        {
            whole_names.entry(short).or_insert(whole);
        }
    }
    whole_names
}
