//! The `.meta.json` beside a subagent's log, and the journal of a workflow.

use super::layout;
use crate::action::description_of;
use crate::client::{Finder, LogRef, Sidecar, stem};
use crate::event::Verdict;
use crate::excerpt::Excerpt;
use crate::json::Json;
use crate::key::Key;
use crate::path;
use crate::prelude::*;

pub fn of_all(logs: &[&LogRef], finder: &mut dyn Finder) -> Vec<Sidecar> {
    let mut journals = Map::<&str, Journal>::default();
    let mut sidecars = Vec::new();
    for log in logs {
        let run = layout::workflow_run(&log.path);
        let mut sidecar = beside(log, run.is_some(), finder).unwrap_or_default();
        if let (Some(run), Some(agent)) = (run, &log.id) {
            let folder = log.folder();
            let journal = journals.entry(folder).or_insert_with(|| Journal::read(folder, finder));
            sidecar.group = Some(run.to_owned());
            sidecar.verdict = journal.verdicts.get(agent).copied();
            sidecar.description = sidecar.description.or(journal.labels.get(agent).cloned());
        }
        sidecars.push(sidecar);
    }
    sidecars
}

/// `None` if the file is missing or damaged. The logs have other links.
fn beside(log: &LogRef, is_in_workflow: bool, finder: &mut dyn Finder) -> Option<Sidecar> {
    if !log.is_below_main() {
        return None;
    }
    let text = finder.json_file(&format!("{}.meta.json", stem(&log.path)?))?;
    let meta = Json::parse(&text).ok()?;
    let [call, parent, description, name, team, kind] =
        meta.pick(["toolUseId", "parentAgentId", "description", "name", "teamName", "agentType"]);
    // The agents of a workflow are all of one type, which would not tell them apart.
    let kind = if is_in_workflow { Json::default() } else { kind };
    let words = [description, name, kind].into_iter().find(|words| words.key().is_some());
    Some(Sidecar {
        launched_by: call.key(),
        parent: parent.string(),
        description: words.and_then(|words| description_of(words, finder.quoter())),
        wording: words.and_then(Json::key),
        name: layout::teammate_name(name, team),
        ..Sidecar::default()
    })
}

/// What a workflow has noted of its agents, by their ids.
#[derive(Default)]
struct Journal {
    verdicts: Map<String, Verdict>,
    labels: Map<String, Excerpt>,
}

impl Journal {
    fn read(folder: &str, finder: &mut dyn Finder) -> Self {
        let mut journal = Self::default();
        let quoter = finder.quoter();
        let mut agent_of_task = Map::<Key, String>::default();
        finder.json_lines(&path::join(folder, layout::WORKFLOW_JOURNAL), &mut |line| {
            let [kind, task, agent, label] = line.pick(["type", "key", "agentId", "label"]);
            let latest_attempt = task.key().and_then(|task| agent_of_task.get(&task)).cloned();
            let Some(agent) = agent.string().or(latest_attempt.clone()) else { return };
            match &*kind.word() {
                "started" => {
                    // An attempt that is retried gets no closing line.
                    if let Some(given_up) = latest_attempt.filter(|earlier| *earlier != agent) {
                        journal.verdicts.entry(given_up).or_insert(Verdict::Dismissed);
                    }
                    let label = description_of(label, quoter);
                    journal.labels.extend(label.map(|label| (agent.clone(), label)));
                    agent_of_task.extend(task.key().map(|task| (task, agent)));
                }
                "result" => _ = journal.verdicts.insert(agent, Verdict::Completed),
                "failed" => _ = journal.verdicts.insert(agent, Verdict::Failed),
                _ => {}
            }
        });
        journal
    }
}
