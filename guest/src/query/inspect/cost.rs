//! `get-cost-estimate`.

use alloc::collections::BTreeMap;

use super::bill::{Bill, Split, Sum};
use super::spending::Spending;
use super::{Inspector, Subject, shares};
use crate::key::Key;
use crate::prelude::*;
use crate::query::page;
use crate::session::Session;
use crate::time::{self, DAY_MILLIS, Time, span_argument};
use crate::transcript::Detail;
use crate::wit::inspect::{CostReply, Usage, UtcOffset};
use crate::wit::shares::Share;

impl Inspector<'_> {
    pub fn cost_estimate(
        mut self,
        session: Option<&str>,
        period_seconds: Option<f64>,
    ) -> Result<CostReply> {
        let since = self.start_of(period_seconds)?;
        match session.map(|name| self.subject(name, Detail::Activity)).transpose()? {
            Some(Subject::Transcript(session)) => {
                self.recorded.clear();
                Ok(self.cost(&Spending::of_session(&session), Some(session), since))
            }
            Some(Subject::Recorded(session)) => {
                self.recorded = vec![session];
                Ok(self.cost(&Spending::default(), None, since))
            }
            None => {
                let spending = Spending::of_all(&mut self.reader, since, &|_| true);
                Ok(self.cost(&spending, None, since))
            }
        }
    }

    pub fn read_share(
        mut self,
        index: u32,
        count: u32,
        period_seconds: Option<f64>,
    ) -> Result<Share> {
        if index >= count {
            return Err(Error::InvalidArgument(format!(
                "there is no share {index} of {count}. Count them from 0."
            )));
        }
        let since = self.start_of(period_seconds)?;
        let spending = Spending::of_all(&mut self.reader, since, &|path| {
            Key::of(path).0 % u64::from(count) == u64::from(index)
        });
        Ok(Share { responses: shares::encode(&spending), notes: self.reader.notes.take() })
    }

    pub fn cost_of_shares(
        mut self,
        all: Vec<Share>,
        period_seconds: Option<f64>,
    ) -> Result<CostReply> {
        let (since, mut spending) = (self.start_of(period_seconds)?, Spending::default());
        for Share { responses, notes } in all {
            shares::decode_into(&mut spending, &responses).ok_or_else(|| {
                Error::InvalidArgument(
                    "a share is damaged. Pass those of read-share as they came.".into(),
                )
            })?;
            notes.into_iter().for_each(|note| self.reader.notes.add(note));
        }
        Ok(self.cost(&spending, None, since))
    }

    fn start_of(&self, period_seconds: Option<f64>) -> Result<Option<Time>> {
        let period =
            period_seconds.map(|seconds| span_argument("period_seconds", seconds)).transpose()?;
        Ok(period.map(|millis| self.reader.now().minus_millis(millis)))
    }

    /// Of `spending` and the recorded sessions; by agent too, if it is one `session`'s.
    fn cost(
        mut self,
        spending: &Spending,
        session: Option<Session>,
        since: Option<Time>,
    ) -> CostReply {
        let (mut bill, mut by_model, mut by_agent) =
            (Bill::default(), Split::default(), Split::default());
        let mut by_day = BTreeMap::<i64, Sum>::new();
        let mut enter = |model: &str, time: Time, sum: Sum| {
            by_model.add(model, sum);
            by_day.entry(local_day(time, &self.utc_offsets)).or_default().add(sum);
        };
        for spent in spending.responses.iter().filter(|spent| spent.response.time >= since) {
            let sum = bill.charge(&mut self.prices, &spent.response);
            enter(&spent.response.model, spent.response.time.unwrap_or_default(), sum);
            if let Some(session) = &session {
                by_agent.charge_agent(session, spent, sum);
            }
        }
        for session in &self.recorded {
            let time = Time::from_seconds(session.timestamp);
            if Some(time) >= since {
                enter(&session.model, time, bill.charge_recorded(&mut self.prices, session));
            }
        }

        let by_model: Vec<_> = by_model
            .costliest_first()
            .into_iter()
            .map(|(model, sum)| Usage { model: Some(model), ..sum.row() })
            .collect();
        let by_day: Vec<_> = by_day
            .into_iter()
            .rev()
            .map(|(day, sum)| Usage { day: time::date(Time(day * DAY_MILLIS)), ..sum.row() })
            .collect();
        let by_agent = session.and_then(|session| by_agent.agent_rows(&session));
        let page = self.page.shared_by(&[
            &|index| by_model.get(index).map(page::size),
            &|index| by_day.get(index).map(page::size),
            &|index| by_agent.as_ref()?.get(index).map(page::size),
        ]);
        let notes = &mut self.reader.notes;
        let unpriced_models = bill.caveats(notes);
        let mut next_offset = None;
        let mut paged = |rows: Vec<Usage>, noun| {
            let (rows, next) = page.noted_rows(rows, noun, notes, |_, row| row);
            next_offset = next_offset.or(next);
            rows
        };
        let (by_model, by_day) = (paged(by_model, "models"), Some(paged(by_day, "days")));
        let by_agent = by_agent.map(|rows| paged(rows, "agents"));
        CostReply {
            result: bill.total.rounded_dollars(),
            by_model,
            by_agent,
            by_day,
            unpriced_models,
            next_offset,
            notes: notes.take(),
        }
    }
}

/// Days since the epoch, in local time.
fn local_day(time: Time, offsets: &[UtcOffset]) -> i64 {
    let in_force =
        offsets.partition_point(|offset| offset.since <= time.as_seconds()).saturating_sub(1);
    let ahead = offsets.get(in_force).map_or(0, |offset| i64::from(offset.seconds) * 1000);
    time.0.saturating_add(ahead).div_euclid(DAY_MILLIS).clamp(-1_000_000, 10_000_000)
}
