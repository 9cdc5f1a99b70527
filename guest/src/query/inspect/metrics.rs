//! `get-session-metrics`.

use super::bill::{Bill, Split, Sum};
use super::spending::Spending;
use super::{Inspector, Subject};
use crate::prelude::*;
use crate::session::Session;
use crate::transcript::Detail;
use crate::wit::inspect::{MetricsReply, PromptMetrics, SessionIdentity, Usage};
use crate::wit::recorded::RecordedSession;
use crate::words;

const MAX_PROMPT_CHARS: usize = 4000;

/// A session in figures, whatever its source.
pub(super) struct Summary {
    pub session: SessionIdentity,
    pub metrics: PromptMetrics,
    pub by_agent: Option<Vec<Usage>>,
}

impl Inspector<'_> {
    pub fn session_metrics(mut self, session: &str) -> Result<MetricsReply> {
        let mut bill = Bill::default();
        let Summary { session, metrics, by_agent } =
            match self.subject(session, Detail::Activity)? {
                Subject::Transcript(session) => self.summarise(&session, &mut bill),
                Subject::Recorded(session) => self.summarise_recorded(&session, &mut bill),
            };
        let notes = &mut self.reader.notes;
        let unpriced_models = bill.caveats(notes);
        let paged = by_agent
            .map(|rows| self.page.beside(&metrics).noted_rows(rows, "agents", notes, |_, row| row));
        let (by_agent, next_offset) = paged.map_or((None, None), |(rows, next)| (Some(rows), next));
        Ok(MetricsReply {
            session,
            prompt_metrics: metrics,
            by_agent,
            unpriced_models,
            next_offset,
            notes: notes.take(),
        })
    }

    pub(super) fn summarise(&mut self, session: &Session, bill: &mut Bill) -> Summary {
        let (mut total, mut by_agent) = (Sum::default(), Split::default());
        for spent in &Spending::of_session(session).responses {
            let sum = bill.charge(&mut self.prices, &spent.response);
            total.add(sum);
            by_agent.charge_agent(session, spent, sum);
        }
        let (top, last_active) = (session.top(), session.last_active());
        let thread = top.thread();
        let began = session
            .agents
            .iter()
            .filter(|agent| !agent.is_internal)
            .filter_map(|agent| agent.thread().first_time)
            .min();
        let prompt = thread.prompt.as_ref().map(|(prompt, _)| prompt).or(thread.command.as_ref());
        Summary {
            session: SessionIdentity {
                session_id: session.id.clone(),
                model: thread.model.clone(),
                timestamp: last_active.as_seconds(),
                source: Some(top.log.identity.format)
                    .filter(|format| !format.is_empty())
                    .unwrap_or("claude")
                    .into(),
                path: Some(top.path.clone()),
                cwd: top.log.identity.cwd.clone(),
            },
            metrics: PromptMetrics {
                prompt: prompt.cloned().unwrap_or_default(),
                latency_ms: began.map_or(0, |began| last_active.millis_since(began)) as f64,
                tool_call_count: session
                    .agents
                    .iter()
                    .map(|agent| agent.calls().len() as u64)
                    .sum(),
                ..figures(total.row())
            },
            by_agent: by_agent.agent_rows(session),
        }
    }

    pub(super) fn summarise_recorded(
        &mut self,
        session: &RecordedSession,
        bill: &mut Bill,
    ) -> Summary {
        let (session_id, model) = (session.session_id.clone(), session.model.clone());
        Summary {
            session: SessionIdentity {
                session_id,
                model,
                timestamp: session.timestamp,
                source: "recorded".into(),
                path: None,
                cwd: None,
            },
            metrics: PromptMetrics {
                prompt: words::clip(&session.prompt, MAX_PROMPT_CHARS),
                total_tokens: session.total_tokens,
                latency_ms: session.latency_ms,
                tool_call_count: session
                    .tool_counts
                    .iter()
                    .fold(0, |sum, count| count.calls.saturating_add(sum)),
                ..figures(bill.charge_recorded(&mut self.prices, session).row())
            },
            by_agent: None,
        }
    }
}

fn figures(usage: Usage) -> PromptMetrics {
    PromptMetrics {
        prompt: String::new(),
        input_tokens: usage.input_tokens,
        output_tokens: usage.output_tokens,
        cache_read_input_tokens: usage.cache_read_input_tokens,
        cache_write_input_tokens: usage.cache_write_input_tokens,
        total_tokens: usage.total_tokens,
        latency_ms: 0.0,
        tool_call_count: 0,
        estimated_cost: usage.estimated_cost,
    }
}
