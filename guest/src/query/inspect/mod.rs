//! Tokens, cost, traces and the context window. One set of reports serves transcripts and recorded sessions.

mod bill;
mod cost;
mod metrics;
mod recent;
mod shares;
mod spending;
mod timeline;
mod tokens;
mod tool_metrics;
mod trace;
mod window;

use super::page::Page;
use crate::prelude::*;
use crate::price::{PriceList, Prices};
use crate::session::{Reader, Session};
use crate::time::Time;
use crate::transcript::Detail;
use crate::wit::inspect::{InspectOptions, UtcOffset};
use crate::wit::recorded::RecordedSession;

/// What the reports of this module work with.
pub struct Inspector<'a> {
    reader: Reader<'a>,
    prices: Prices<'a>,
    page: Page,
    recorded: Vec<RecordedSession>,
    utc_offsets: Vec<UtcOffset>,
}

/// The session that a report is about.
enum Subject {
    Transcript(Session),
    Recorded(RecordedSession),
}

impl<'a> Inspector<'a> {
    pub fn new(
        reader: Reader<'a>,
        built_in: &'a PriceList,
        options: Option<InspectOptions>,
    ) -> Result<Self> {
        let InspectOptions { offset, limit, prices, recorded, utc_offsets } =
            options.unwrap_or(InspectOptions {
                offset: None,
                limit: None,
                prices: None,
                recorded: None,
                utc_offsets: None,
            });
        Ok(Self {
            reader,
            prices: Prices::new(built_in, prices.as_deref())?,
            page: Page::new(offset, limit),
            recorded: recorded.unwrap_or_default(),
            utc_offsets: utc_offsets.unwrap_or_default(),
        })
    }

    fn subject(&mut self, name: &str, detail: Detail) -> Result<Subject> {
        match self.recorded.iter().position(|session| session.session_id == name) {
            Some(index) => Ok(Subject::Recorded(self.recorded.swap_remove(index))),
            None => self.reader.session(name, detail).map(Subject::Transcript),
        }
    }
}

/// Sorts the items of several agents by time. Each agent's own keep their order, since timestamps step backwards.
fn interleave<T>(items: &mut Vec<T>, agent_and_time: impl Fn(&T) -> (usize, Option<Time>)) {
    let mut clocks = Map::<usize, Option<Time>>::default();
    let timed = items.drain(..).map(|item| {
        let (agent, time) = agent_and_time(&item);
        let clock = clocks.entry(agent).or_default();
        *clock = time.max(*clock);
        (*clock, item)
    });
    let mut timed: Vec<_> = timed.collect();
    timed.sort_by_key(|(time, _)| *time);
    items.extend(timed.into_iter().map(|(_, item)| item));
}
