//! The two figures that go beside a state: how full an agent's window is, and what it has cost.

use super::responses::UniqueResponses;
use super::tally::{CostTally, Sum};
use crate::notes::WindowBasis;
use crate::prelude::*;
use crate::price::Prices;
use crate::query::window_size;
use crate::session::{Agent, Session};
use crate::words::flag;

#[derive(Clone, Copy, Default)]
pub struct Cost {
    /// `None` if nothing of it is known.
    pub dollars: Option<f64>,
    pub lower_bound: Option<bool>,
}

/// `None` unless the log has measured the window, and the log or the price list gives its size.
pub fn context_percent(agent: &Agent, prices: &mut Prices) -> Option<u32> {
    let thread = agent.thread();
    let stated = agent.log.windows.get(&thread.model).copied();
    let size = window_size::of(thread.window, stated, prices.of(&thread.model));
    if size.assumed_by == Some(WindowBasis::UsualSizes) {
        return None;
    }
    let percent = thread.window.fill? as f64 * 100.0 / size.tokens as f64;
    Some((percent + 0.5) as u32)
}

/// What a session's agents have cost.
pub struct Costs<'a> {
    by_agent: Map<&'a str, Sum>,
    total: Sum,
}

impl<'a> Costs<'a> {
    pub fn of(session: &'a Session, prices: &mut Prices) -> Self {
        let responses = UniqueResponses::of_session(session);
        let mut tally = CostTally::default();
        let mut costs = Self { by_agent: Map::default(), total: tally.begin(&responses) };
        for counted in &responses.all {
            let sum = tally.charge(prices, &counted.response);
            costs.by_agent.entry(&session.agents[counted.agent].id).or_default().add(sum);
            costs.total.add(sum);
        }
        costs
    }

    pub fn of_agent(&self, id: &str) -> Cost {
        self.by_agent.get(id).copied().map(shown).unwrap_or_default()
    }

    pub fn of_session(&self) -> Cost {
        shown(self.total)
    }
}

/// To a cent, or to two digits where that is less. A row is read at a glance, and costs bytes.
fn shown(sum: Sum) -> Cost {
    if sum.dollars <= 0.0 {
        return Cost::default();
    }
    let mut scale = 100.0;
    while sum.dollars * scale < 10.0 && scale < 1e9 {
        scale *= 10.0;
    }
    let dollars = (sum.dollars * scale + 0.5) as u64 as f64 / scale;
    Cost { dollars: Some(dollars), lower_bound: flag(sum.is_lower_bound) }
}
