//! `get_cost_estimate`.

use alloc::collections::BTreeMap;

use super::Subject;
use super::responses::{CountedResponse, UniqueResponses};
use super::tally::{CostBy, CostTally, Sum, rounded};
use crate::api::{CostEstimate, CostReply, Usage, UtcOffset};
use crate::prelude::*;
use crate::query::page::Page;
use crate::query::{Answer, QueryContext};
use crate::session::{Reader, Session};
use crate::time::{self, DAY_MILLIS, Time, span_argument};
use crate::transcript::Detail;
use crate::words::flag;

/// Days since the epoch. Times beyond these are no real ones, and their days would overflow.
const FIRST_DAY: i64 = -1_000_000;
const LAST_DAY: i64 = 10_000_000;

impl Answer for CostEstimate {
    fn answer(self, context: &mut QueryContext) -> Result<CostReply> {
        let since = start_of_period(&self, &context.reader)?;
        let Some(name) = &self.session_id else {
            let responses = UniqueResponses::of_logs(&mut context.reader, since, &|_| true);
            return report(context, &self, &responses.with_remainders(), None);
        };
        match Subject::named(context, name, Detail::Activity)? {
            Subject::Transcript(session) => {
                context.recorded.clear();
                report(context, &self, &UniqueResponses::of_session(&session), Some(&session))
            }
            Subject::Recorded(session) => {
                context.recorded = vec![*session];
                report(context, &self, &UniqueResponses::default(), None)
            }
        }
    }
}

pub fn start_of_period(query: &CostEstimate, reader: &Reader) -> Result<Option<Time>> {
    let period = span_argument("period_seconds", query.period_seconds)?;
    Ok(period.map(|millis| reader.now().minus_millis(millis)))
}

/// The cost of `responses` and of the recorded sessions; by agent too, if they are one `session`'s.
pub fn report(
    context: &mut QueryContext,
    query: &CostEstimate,
    responses: &UniqueResponses,
    session: Option<&Session>,
) -> Result<CostReply> {
    let since = start_of_period(query, &context.reader)?;
    let mut prices = context.prices()?;
    let mut tally = CostTally::default();
    let mut total = tally.begin(responses);
    let mut by_model = CostBy::default();
    let mut by_agent = CostBy::default();
    let mut by_day = BTreeMap::<i64, Sum>::new();
    let mut enter = |model: &str, time: Time, sum: Sum| {
        total.add(sum);
        by_model.add(model, sum);
        by_day.entry(local_day(time, &context.utc_offsets)).or_default().add(sum);
    };
    for CountedResponse { agent, response, .. } in &responses.all {
        if response.time < since {
            continue;
        }
        let sum = tally.charge(&mut prices, response);
        enter(&response.model, response.time.unwrap_or_default(), sum);
        if let Some(session) = session {
            by_agent.add(&session.agents[*agent].id, sum);
        }
    }
    for recorded in &context.recorded {
        let time = Time::from_seconds(recorded.timestamp);
        if Some(time) >= since {
            enter(&recorded.model, time, tally.charge_recorded(&mut prices, recorded));
        }
    }

    let model_row = |(model, sum): (String, Sum)| Usage { model: Some(model), ..sum.row() };
    let day_row = |(day, sum): (i64, Sum)| Usage { day: date_of_day(day), ..sum.row() };
    let by_model: Vec<_> = by_model.costliest_first().into_iter().map(model_row).collect();
    let by_day: Vec<_> = by_day.into_iter().rev().map(day_row).collect();
    let by_agent = session.and_then(|session| by_agent.agent_rows(session));
    let has_agents = by_agent.is_some();
    let by_agent = by_agent.unwrap_or_default();

    let notes = &mut context.reader.notes;
    let unpriced_models = tally.caveats(notes);
    let page = Page::new(query.offset, query.limit).shared_by(&[&by_model, &by_day, &by_agent]);
    let by_model = page.of(by_model, "models", notes);
    let by_day = page.of(by_day, "days", notes);
    let by_agent = page.of(by_agent, "agents", notes);
    Ok(CostReply {
        result: rounded(total.dollars),
        lower_bound: flag(total.is_lower_bound),
        next_offset: by_model.next_offset.or(by_day.next_offset).or(by_agent.next_offset),
        by_model: by_model.rows,
        by_agent: if has_agents { Some(by_agent.rows) } else { None },
        by_day: Some(by_day.rows),
        unpriced_models,
        notes: context.take_notes(),
    })
}

/// Days since the epoch, in local time.
fn local_day(time: Time, offsets: &[UtcOffset]) -> i64 {
    let begun = offsets.partition_point(|offset| offset.since <= time.as_seconds());
    let in_force = offsets.get(begun.saturating_sub(1));
    let millis_ahead = in_force.map_or(0, |offset| i64::from(offset.seconds) * 1000);
    time.0.saturating_add(millis_ahead).div_euclid(DAY_MILLIS).clamp(FIRST_DAY, LAST_DAY)
}

fn date_of_day(day: i64) -> Option<String> {
    time::date(Time(day * DAY_MILLIS))
}
