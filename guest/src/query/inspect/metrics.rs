//! `get_session_metrics`.

use super::responses::{CountedResponse, UniqueResponses};
use super::tally::{CostBy, CostTally, Sum};
use super::{RECORDED, Subject};
use crate::api::{
    MetricsReply, PromptMetrics, RecordedSession, SessionIdentity, SessionMetrics, Usage,
};
use crate::excerpt::Excerpt;
use crate::notes::Note;
use crate::prelude::*;
use crate::price::Prices;
use crate::query::page::Page;
use crate::query::scope::RECORDED_SOURCE;
use crate::query::{Answer, QueryContext};
use crate::session::Session;
use crate::transcript::Detail;

const MAX_PROMPT_CHARS: usize = 4000;

/// The source of a log that has no record, and whose name is no client's.
const UNKNOWN_SOURCE: &str = "unknown";

impl Answer for SessionMetrics {
    fn answer(self, context: &mut QueryContext) -> Result<MetricsReply> {
        let mut prices = context.prices()?;
        let mut tally = CostTally::default();
        let (subject, choice) =
            Subject::named_or_own(context, self.session_id.as_ref(), Detail::Activity)?;
        let summary = match subject {
            Subject::Recorded(session) => Summary::of_recorded(&session, &mut prices, &mut tally),
            Subject::Transcript(session) => {
                if session.agents.iter().all(|agent| agent.thread().first_time.is_none()) {
                    context.note(Note::NoTimes);
                }
                Summary::of_transcript(&session, &mut prices, &mut tally)
            }
        };
        let notes = &mut context.reader.notes;
        let unpriced_models = tally.caveats(notes);
        let page = Page::new(self.offset, self.limit).beside(&summary.metrics);
        let by_agent = summary.by_agent.map(|rows| page.of(rows, "agents", notes));
        Ok(MetricsReply {
            session: summary.session,
            chosen_by: choice.chosen_by,
            prompt_metrics: summary.metrics,
            next_offset: by_agent.as_ref().and_then(|page| page.next_offset),
            by_agent: by_agent.map(|page| page.rows),
            unpriced_models,
            notes: context.take_notes(),
        })
    }
}

/// A session in figures, whatever its source.
pub struct Summary {
    pub session: SessionIdentity,
    pub metrics: PromptMetrics,
    pub by_agent: Option<Vec<Usage>>,
}

impl Summary {
    pub fn of_transcript(session: &Session, prices: &mut Prices, tally: &mut CostTally) -> Self {
        let responses = UniqueResponses::of_session(session);
        let mut total = tally.begin(&responses);
        let mut by_agent = CostBy::default();
        for CountedResponse { agent, response, .. } in &responses.all {
            let sum = tally.charge(prices, response);
            total.add(sum);
            by_agent.add(&session.agents[*agent].id, sum);
        }
        let top = session.top();
        let thread = top.thread();
        let last_active = session.last_active();
        let began = session.launched_agents().filter_map(|agent| agent.thread().first_time).min();
        let prompt = thread.prompt.as_ref().map(|prompt| &prompt.start).or(thread.command.as_ref());
        Self {
            session: SessionIdentity {
                session_id: session.id.clone(),
                model: thread.model.clone(),
                timestamp: last_active.as_seconds(),
                source: top.client.map_or(UNKNOWN_SOURCE, |client| client.name()).into(),
                path: Some(top.path.clone()),
                cwd: top.log.identity.cwd.clone(),
            },
            metrics: PromptMetrics {
                latency_ms: began.map_or(0, |began| last_active.millis_since(began)) as f64,
                tool_call_count: session.agents.iter().map(|it| it.calls().len() as u64).sum(),
                ..figures(prompt.cloned().unwrap_or_default(), total)
            },
            by_agent: by_agent.agent_rows(session),
        }
    }

    pub fn of_recorded(
        session: &RecordedSession,
        prices: &mut Prices,
        tally: &mut CostTally,
    ) -> Self {
        let prompt = RECORDED.head(&*session.prompt, MAX_PROMPT_CHARS);
        let calls = session.tool_counts.iter().map(|count| count.calls);
        Self {
            session: SessionIdentity {
                session_id: session.session_id.clone(),
                model: session.model.clone(),
                timestamp: session.timestamp,
                source: RECORDED_SOURCE.into(),
                path: None,
                cwd: None,
            },
            metrics: PromptMetrics {
                total_tokens: session.total_tokens,
                latency_ms: session.latency_ms,
                tool_call_count: calls.fold(0, u64::saturating_add),
                ..figures(prompt, tally.charge_recorded(prices, session))
            },
            by_agent: None,
        }
    }
}

fn figures(prompt: Excerpt, sum: Sum) -> PromptMetrics {
    let usage = sum.row();
    PromptMetrics {
        prompt,
        input_tokens: usage.input_tokens,
        output_tokens: usage.output_tokens,
        cache_read_input_tokens: usage.cache_read_input_tokens,
        cache_write_input_tokens: usage.cache_write_input_tokens,
        total_tokens: usage.total_tokens,
        latency_ms: 0.0,
        tool_call_count: 0,
        estimated_cost: usage.estimated_cost,
        lower_bound: usage.lower_bound,
    }
}
