//! `get_tool_metrics`.

use alloc::collections::BTreeMap;

use super::{Subject, for_each_log};
use crate::api::{CallStatus, RecordedSession, ToolMetric, ToolMetrics, ToolMetricsReply};
use crate::key::Key;
use crate::prelude::*;
use crate::query::page::Page;
use crate::query::{Answer, QueryContext};
use crate::session::{Agent, Reader};
use crate::transcript::{CallRecord, Detail};

impl Answer for ToolMetrics {
    fn answer(self, context: &mut QueryContext) -> Result<ToolMetricsReply> {
        let mut counts = Counts::default();
        match &self.session_id {
            None => {
                unique_calls(&mut context.reader).values().for_each(|call| counts.add_call(call));
                context.recorded.iter().for_each(|session| counts.add_recorded(session));
            }
            Some(name) => match Subject::named(context, name, Detail::Activity)? {
                Subject::Recorded(session) => counts.add_recorded(&session),
                Subject::Transcript(session) => {
                    let calls = session.agents.iter().flat_map(Agent::calls);
                    calls.for_each(|call| counts.add_call(&CountedCall::of(call)));
                }
            },
        }
        let rows = counts.0.into_values().flat_map(BTreeMap::into_values).collect();
        let page = Page::new(self.offset, self.limit).of(rows, "rows", &mut context.reader.notes);
        let notes = context.take_notes();
        Ok(ToolMetricsReply { result: page.rows, next_offset: page.next_offset, notes })
    }
}

/// The calls in all logs, each once however many logs hold a copy.
fn unique_calls(reader: &mut Reader) -> Map<Key, CountedCall> {
    let mut calls = Map::<Key, CountedCall>::default();
    for_each_log(reader, Detail::Activity, &mut |_, _| true, &mut |_, reading, copied_from| {
        for call in reading.digest.calls.all.iter().filter(|call| copied_from.is_own_call(call)) {
            let known = calls.entry(call.copy_key).or_insert_with(|| CountedCall::of(call));
            // A copy may have been made before the result came.
            if known.status == CallStatus::Pending {
                *known = CountedCall::of(call);
            }
        }
    });
    calls
}

struct CountedCall {
    tool: Rc<str>,
    status: CallStatus,
    millis: Option<u64>,
}

impl CountedCall {
    fn of(call: &CallRecord) -> Self {
        Self { tool: call.tool.clone(), status: call.status(), millis: call.millis() }
    }
}

/// By tool, then by status.
#[derive(Default)]
struct Counts(BTreeMap<String, BTreeMap<String, ToolMetric>>);

impl Counts {
    fn add(&mut self, tool: &str, status: &str, calls: u64) -> &mut ToolMetric {
        let empty = || ToolMetric {
            tool_name: tool.into(),
            status: status.into(),
            calls: 0,
            total_latency_ms: None,
            max_latency_ms: None,
        };
        let row = self.0.entry(tool.into()).or_default().entry(status.into()).or_insert_with(empty);
        row.calls = row.calls.saturating_add(calls);
        row
    }

    fn add_call(&mut self, call: &CountedCall) {
        let row = self.add(&call.tool, call.status.name(), 1);
        if let Some(millis) = call.millis.map(|millis| millis as f64) {
            row.total_latency_ms = Some(row.total_latency_ms.unwrap_or(0.0) + millis);
            row.max_latency_ms = Some(row.max_latency_ms.unwrap_or(0.0).max(millis));
        }
    }

    fn add_recorded(&mut self, session: &RecordedSession) {
        for count in &session.tool_counts {
            self.add(&count.tool, &count.status, count.calls);
        }
    }
}
