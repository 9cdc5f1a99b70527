//! `get-tool-metrics`.

use alloc::collections::BTreeMap;

use super::{Inspector, Subject, spending};
use crate::event::Status;
use crate::key::Key;
use crate::prelude::*;
use crate::transcript::{CallRecord, Detail};
use crate::wit::inspect::{ToolMetric, ToolMetricsReply};
use crate::wit::recorded::RecordedSession;

impl Inspector<'_> {
    pub fn tool_metrics(mut self, session: Option<&str>) -> Result<ToolMetricsReply> {
        let mut counts = Counts::default();
        match session.map(|name| self.subject(name, Detail::Activity)).transpose()? {
            Some(Subject::Recorded(session)) => counts.add_recorded(&session),
            Some(Subject::Transcript(session)) => {
                session
                    .agents
                    .iter()
                    .flat_map(|agent| agent.calls())
                    .for_each(|call| counts.add_call(&Seen::of(call)));
            }
            None => {
                let mut calls = Map::<Key, Seen>::default();
                spending::for_each_log(
                    &mut self.reader,
                    Detail::Activity,
                    &|_| true,
                    &mut |_, log, _, origins| {
                        for call in log.calls.all.iter().filter(|call| origins.is_own_call(call)) {
                            // A copy may have been made before the result came.
                            let known =
                                calls.entry(call.copy_key).or_insert_with(|| Seen::of(call));
                            if known.status == Status::Pending {
                                *known = Seen::of(call);
                            }
                        }
                    },
                );
                calls.values().for_each(|call| counts.add_call(call));
                self.recorded.iter().for_each(|session| counts.add_recorded(session));
            }
        }
        let rows: Vec<ToolMetric> =
            counts.0.into_values().flat_map(BTreeMap::into_values).collect();
        let (result, next_offset) =
            self.page.noted_rows(rows, "rows", &mut self.reader.notes, |_, row| row);
        Ok(ToolMetricsReply { result, next_offset, notes: self.reader.notes.take() })
    }
}

struct Seen {
    tool: Rc<str>,
    status: Status,
    millis: Option<u64>,
}

impl Seen {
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

    fn add_call(&mut self, call: &Seen) {
        let row = self.add(&call.tool, call.status.name(), 1);
        if let Some(millis) = call.millis.map(|millis| millis as f64) {
            row.total_latency_ms = Some(row.total_latency_ms.unwrap_or(0.0) + millis);
            row.max_latency_ms = Some(row.max_latency_ms.unwrap_or(0.0).max(millis));
        }
    }

    fn add_recorded(&mut self, session: &RecordedSession) {
        session
            .tool_counts
            .iter()
            .for_each(|count| _ = self.add(&count.tool, &count.status, count.calls));
    }
}
