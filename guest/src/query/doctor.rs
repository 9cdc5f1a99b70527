//! `doctor LOG`: how one log is read.

use alloc::collections::BTreeMap;
use core::cmp::Reverse;

use super::page::Page;
use super::{Answer, QueryContext};
use crate::api::{ExamineLog, LinkRule, LinkedAgent, LogReport, RecordTypeCount};
use crate::client::RecordType;
use crate::log::{Content, Log};
use crate::prelude::*;
use crate::session::{self, Session};
use crate::transcript::Detail;
use crate::words;

const MAX_TYPE_CHARS: usize = 100;

impl Answer for ExamineLog {
    fn answer(self, context: &mut QueryContext) -> Result<LogReport> {
        let reader = &mut context.reader;
        let path = session::log_holding(reader, &self.path.0)?.path;
        let session = session::session_named(reader, &path, Detail::Activity)?;
        let log = Log::open(reader.files, &path)?;
        let mut entries = log.entries()?;
        let mut counts = BTreeMap::<(String, bool), u64>::new();
        while let Some(entry) = entries.next()? {
            let (name, is_known) = match entry.content {
                Content::Record(record) => match record.record_type() {
                    RecordType { name, .. } if name.is_empty() => ("(no type)".into(), false),
                    RecordType { name, is_known } => (name, is_known),
                },
                Content::Foreign => ("(no record)".into(), false),
                Content::Damaged(_) => ("(damaged)".into(), false),
                Content::Blank | Content::PassedOver => continue,
            };
            *counts.entry((words::shortened(&name, MAX_TYPE_CHARS), is_known)).or_default() += 1;
        }
        let count = |((name, known), lines)| RecordTypeCount { name, lines, known };
        let mut record_types: Vec<_> = counts.into_iter().map(count).collect();
        record_types.sort_by_key(|count| Reverse(count.lines));

        let all = Page::new(None, Some(u32::MAX));
        Ok(LogReport {
            client: entries.client().map(|client| client.name().into()),
            lines: entries.last_line(),
            record_types: all.of(record_types, "record types", &mut reader.notes).rows,
            agents: linked_agents(&session),
            session_id: session.id,
            path,
            notes: context.take_notes(),
        })
    }
}

fn linked_agents(session: &Session) -> Vec<LinkedAgent> {
    let mut agents = Vec::new();
    for agent in &session.agents {
        agents.push(LinkedAgent {
            agent_id: agent.id.clone(),
            parent: agent.parent.map(|parent| session.agents[parent].id.clone()),
            linked_by: agent.linked_by,
            path: Some(agent.path.clone()),
        });
        agents.extend(agent.unlogged_subagents.iter().map(|subagent| LinkedAgent {
            agent_id: subagent.id.clone(),
            parent: Some(agent.id.clone()),
            linked_by: Some(LinkRule::LaunchResult),
            path: None,
        }));
    }
    agents
}
