//! Tokens and dollars added up, with what has to be said about the sum.

use alloc::collections::BTreeSet;

use super::spending::{self, Spent};
use crate::event::{Purpose, Tokens};
use crate::notes::Notes;
use crate::prelude::*;
use crate::price::Prices;
use crate::session::Session;
use crate::transcript::Response;
use crate::wit::inspect::Usage;
use crate::wit::recorded::RecordedSession;
use crate::words;

const MAX_UNPRICED_NAMED: usize = 50;

#[derive(Clone, Copy, Default)]
pub struct Sum {
    pub tokens: Tokens,
    pub dollars: f64,
}

impl Sum {
    pub fn add(&mut self, other: Self) {
        *self =
            Self { tokens: self.tokens.plus(other.tokens), dollars: self.dollars + other.dollars };
    }

    /// To a billionth, which hides the noise of floating point and no real charge.
    pub fn rounded_dollars(self) -> f64 {
        if self.dollars < 1e6 {
            (self.dollars * 1e9 + 0.5) as u64 as f64 / 1e9
        } else {
            self.dollars
        }
    }

    /// A row that does not yet say whose it is.
    pub fn row(self) -> Usage {
        Usage {
            agent_id: None,
            description: None,
            model: None,
            day: None,
            input_tokens: self.tokens.input,
            output_tokens: self.tokens.output,
            cache_read_input_tokens: self.tokens.cache_read,
            cache_write_input_tokens: self.tokens.cache_write,
            total_tokens: self.tokens.total(),
            estimated_cost: self.rounded_dollars(),
        }
    }
}

/// Prices responses, and keeps track of why their sum may be too low.
#[derive(Default)]
pub struct Bill {
    pub total: Sum,
    unpriced: BTreeSet<String>,
    unfinished: u64,
    fast_without_rate: u64,
}

impl Bill {
    pub fn charge(&mut self, prices: &mut Prices, response: &Response) -> Sum {
        let (price, tokens) = (prices.of(&response.model), response.tokens);
        let premium = price.and_then(|price| price.fast_multiplier).filter(|_| response.fast);
        self.unfinished += u64::from(!response.is_final);
        self.fast_without_rate += u64::from(response.fast && price.is_some() && premium.is_none());
        let is_sum = response.purpose == Purpose::Remainder;
        let dollars = price
            .map(|price| if is_sum { price.of_sum(tokens) } else { price.of_request(tokens) } * premium.unwrap_or(1.0));
        self.enter(&response.model, tokens, dollars)
    }

    /// The totals that the loop gave are what counts. Its turns only show which requests were long.
    pub fn charge_recorded(&mut self, prices: &mut Prices, session: &RecordedSession) -> Sum {
        let tokens = spending::session_tokens(session);
        let dollars = prices.of(&session.model).map(|price| {
            let surcharge = |tokens| price.of_request(tokens) - price.of_sum(tokens);
            price.of_sum(tokens)
                + session.turns.iter().map(spending::turn_tokens).map(surcharge).sum::<f64>()
        });
        self.enter(&session.model, tokens, dollars)
    }

    fn enter(&mut self, model: &str, tokens: Tokens, dollars: Option<f64>) -> Sum {
        if dollars.is_none() && tokens.total() > 0 && !self.unpriced.contains(model) {
            self.unpriced.insert(model.to_owned());
        }
        let sum = Sum { tokens, dollars: dollars.unwrap_or(0.0) };
        self.total.add(sum);
        sum
    }

    /// Adds the caveats to `notes`, and returns the models that have no price.
    pub fn caveats(&self, notes: &mut Notes) -> Option<Vec<String>> {
        if self.unfinished > 0 {
            let responses = words::counted(self.unfinished, "response");
            notes.add(format!(
                "Output tokens and cost are a lower bound: the log lacks the final output count of {responses}."
            ));
        }
        if self.fast_without_rate > 0 {
            let responses = words::counted(self.fast_without_rate, "response");
            notes.add(format!(
                "Cost is a lower bound: {responses} ran in fast mode on a model whose premium is not known."
            ));
        }
        let unpriced: Vec<String> = self
            .unpriced
            .iter()
            .take(MAX_UNPRICED_NAMED)
            .map(|model| words::clip(model, 100))
            .collect();
        let first = unpriced.first()?;
        let others = if self.unpriced.len() > 1 {
            format!(" and {} more", self.unpriced.len() - 1)
        } else {
            String::new()
        };
        notes.add(format!("Cost is a lower bound: no price is known for {first}{others}. Supply one with --prices."));
        Some(unpriced)
    }
}

/// Sums by a name.
#[derive(Default)]
pub struct Split(Map<String, Sum>);

impl Split {
    pub fn add(&mut self, name: &str, sum: Sum) {
        self.0.entry_ref(name).or_default().add(sum);
    }

    pub fn costliest_first(self) -> Vec<(String, Sum)> {
        let mut sums: Vec<_> = self.0.into_iter().collect();
        sums.sort_by(|(a, x), (b, y)| {
            y.dollars
                .total_cmp(&x.dollars)
                .then(y.tokens.total().cmp(&x.tokens.total()))
                .then(a.cmp(b))
        });
        sums
    }

    pub fn charge_agent(&mut self, session: &Session, spent: &Spent, sum: Sum) {
        self.add(&session.agents[spent.agent].id, sum);
    }

    /// The rows of a split by agent; `None` if the session has only one.
    pub fn agent_rows(self, session: &Session) -> Option<Vec<Usage>> {
        let descriptions: Map<&str, &String> =
            session.agents.iter().filter_map(|a| Some((&*a.id, a.description.as_ref()?))).collect();
        let row = |(id, sum): (String, Sum)| Usage {
            description: descriptions.get(&*id).map(|text| words::gist(text, 50)),
            agent_id: Some(id),
            ..sum.row()
        };
        (session.agents.len() > 1).then(|| self.costliest_first().into_iter().map(row).collect())
    }
}
