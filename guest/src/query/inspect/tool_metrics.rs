//! `get_tool_metrics`.

use alloc::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::Subject;
use super::summaries::{self, Summary};
use crate::api::{CallStatus, Query, RecordedSession, ToolMetric, ToolMetrics, ToolMetricsReply};
use crate::client::LogRef;
use crate::key::Key;
use crate::log::Reading;
use crate::prelude::*;
use crate::query::page::Page;
use crate::query::scan::{self, Part, Scan};
use crate::query::{Answer, QueryContext};
use crate::session::{Agent, CopiedFrom};
use crate::shard::Shard;
use crate::transcript::{Detail, Transcript};

impl Answer for ToolMetrics {
    fn answer(self, context: &mut QueryContext) -> Result<ToolMetricsReply> {
        let Some(name) = &self.session_id else { return self.in_one_shard(context) };
        let mut counts = Counts::default();
        match Subject::named(context, name, Detail::Activity)? {
            Subject::Recorded(session) => counts.add_recorded(&session),
            Subject::Transcript(session) => {
                for call in session.agents.iter().flat_map(Agent::calls) {
                    counts.add_call(&call.tool, call.status(), call.millis());
                }
            }
        }
        Ok(counts.into_reply(&self, context))
    }
}

impl Scan for ToolMetrics {
    fn read_shard(&self, context: &mut QueryContext, shard: Shard, part: &mut Part) -> Result<()> {
        if self.session_id.is_some() {
            return Err(scan::not_in_shards(Self::NAME));
        }
        summaries::read_shard::<LogCalls, ()>(context, shard, part, &mut |_, _, _| Some(()))
    }

    /// Each call counts once, however many logs hold a copy.
    fn merge(self, context: &mut QueryContext, parts: &[Part]) -> Result<ToolMetricsReply> {
        let mut counts = Counts::default();
        let mut finished = Set::default();
        let mut pending = Map::default();
        for summary in summaries::in_order::<LogCalls, ()>(parts)? {
            for (tool, calls) in summary?.0.by_tool {
                for CountedCall { key, status, millis } in calls {
                    if status == CallStatus::Pending {
                        pending.insert(key, tool.clone());
                    } else if finished.insert(key) {
                        counts.add_call(&tool, status, millis);
                    }
                }
            }
        }
        // A copy may have been made before the result came.
        for (_, tool) in pending.iter().filter(|(key, _)| !finished.contains(*key)) {
            counts.add_call(tool, CallStatus::Pending, None);
        }
        context.recorded.iter().for_each(|session| counts.add_recorded(session));
        Ok(counts.into_reply(&self, context))
    }
}

#[derive(Serialize, Deserialize)]
struct LogCalls {
    by_tool: BTreeMap<Rc<str>, Vec<CountedCall>>,
}

#[derive(Serialize, Deserialize)]
struct CountedCall {
    /// The same for its copies in other logs.
    key: Key,
    status: CallStatus,
    millis: Option<u64>,
}

impl Summary for LogCalls {
    const DETAIL: Detail = Detail::Outcomes;

    fn of(_: &LogRef, reading: &Reading<Transcript>, copied_from: &CopiedFrom) -> Self {
        let mut by_tool = BTreeMap::<Rc<str>, Vec<CountedCall>>::new();
        for call in reading.digest.calls.all.iter().filter(|call| copied_from.is_own_call(call)) {
            let counted =
                CountedCall { key: call.copy_key, status: call.status(), millis: call.millis() };
            by_tool.entry(call.tool.clone()).or_default().push(counted);
        }
        Self { by_tool }
    }
}

/// By tool, then by status.
#[derive(Default)]
struct Counts(Map<String, Map<String, ToolMetric>>);

impl Counts {
    fn add(&mut self, tool: &str, status: &str, calls: u64) -> &mut ToolMetric {
        let empty = || ToolMetric {
            tool_name: tool.into(),
            status: status.into(),
            calls: 0,
            total_latency_ms: None,
            max_latency_ms: None,
        };
        let row = self.0.entry_ref(tool).or_default().entry_ref(status).or_insert_with(empty);
        row.calls = row.calls.saturating_add(calls);
        row
    }

    fn add_call(&mut self, tool: &str, status: CallStatus, millis: Option<u64>) {
        let row = self.add(tool, status.name(), 1);
        if let Some(millis) = millis.map(|millis| millis as f64) {
            row.total_latency_ms = Some(row.total_latency_ms.unwrap_or(0.0) + millis);
            row.max_latency_ms = Some(row.max_latency_ms.unwrap_or(0.0).max(millis));
        }
    }

    fn add_recorded(&mut self, session: &RecordedSession) {
        for count in &session.tool_counts {
            self.add(&count.tool, &count.status, count.calls);
        }
    }

    fn into_reply(self, query: &ToolMetrics, context: &mut QueryContext) -> ToolMetricsReply {
        let mut rows: Vec<_> = self.0.into_values().flat_map(Map::into_values).collect();
        rows.sort_unstable_by(|a, b| (&a.tool_name, &a.status).cmp(&(&b.tool_name, &b.status)));
        let page = Page::new(query.offset, query.limit).of(rows, "rows", &mut context.reader.notes);
        ToolMetricsReply {
            result: page.rows,
            next_offset: page.next_offset,
            notes: context.take_notes(),
        }
    }
}
