//! Tokens and dollars added up, with what has to be said about the sum.

use alloc::collections::BTreeSet;

use super::responses::UniqueResponses;
use crate::api::{RecordedSession, RecordedTurn, Usage};
use crate::event::Tokens;
use crate::excerpt::Excerpt;
use crate::notes::{Gap, Note, Notes};
use crate::prelude::*;
use crate::price::{Multiplier, Prices};
use crate::session::Session;
use crate::time::Time;
use crate::transcript::Response;
use crate::words::{self, flag};

const MAX_UNPRICED_NAMED: usize = 50;
const DESCRIPTION_CHARS: usize = 50;

#[derive(Clone, Copy, Default)]
pub struct Sum {
    pub tokens: Tokens,
    pub dollars: f64,
    /// Some of its tokens are unknown, or have no price.
    pub is_lower_bound: bool,
}

impl Sum {
    pub fn add(&mut self, other: Self) {
        self.tokens = self.tokens.plus(other.tokens);
        self.dollars += other.dollars;
        self.is_lower_bound |= other.is_lower_bound;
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
            estimated_cost: rounded(self.dollars),
            lower_bound: flag(self.is_lower_bound),
        }
    }
}

/// To a billionth, which hides the noise of floating point and no real charge.
pub fn rounded(dollars: f64) -> f64 {
    if dollars < 1e6 { (dollars * 1e9 + 0.5) as u64 as f64 / 1e9 } else { dollars }
}

/// Prices responses, and keeps track of why their sum may be too low.
#[derive(Default)]
pub struct CostTally {
    unpriced: BTreeSet<String>,
    unfinished: u64,
    without_premium: u64,
    logs_without_counts: u64,
    gaps: Vec<(String, Gap)>,
}

impl CostTally {
    /// The sum to start from, which already knows of the logs that have no counts.
    pub fn begin(&mut self, responses: &UniqueResponses) -> Sum {
        self.begin_since(responses, None)
    }

    /// As [`begin`](Self::begin), for the responses from a time on.
    pub fn begin_since(&mut self, responses: &UniqueResponses, since: Option<Time>) -> Sum {
        let logs =
            responses.logs_without_counts.iter().filter(|last| Some(**last) >= since).count();
        self.logs_without_counts += logs as u64;
        self.gaps.extend_from_slice(&responses.gaps);
        Sum { is_lower_bound: logs > 0 || responses.lacks_a_log, ..Sum::default() }
    }

    pub fn charge(&mut self, prices: &mut Prices, response: &Response) -> Sum {
        let tokens = response.tokens;
        self.unfinished += u64::from(!response.is_final);
        let Some(price) = prices.of(&response.model) else {
            return self.without_price(&response.model, tokens);
        };
        let mut sum = Sum { tokens, dollars: 0.0, is_lower_bound: !response.is_final };
        sum.dollars =
            if response.is_remainder() { price.of_sum(tokens) } else { price.of_request(tokens) };
        match price.multiplier(response.premiums) {
            Multiplier::Known(multiplier) => sum.dollars *= multiplier,
            Multiplier::AtLeast(multiplier) => {
                sum.dollars *= multiplier;
                sum.is_lower_bound = true;
                self.without_premium += 1;
            }
        }
        sum
    }

    /// The totals that the loop gave are what counts. Its turns only show which requests were long.
    pub fn charge_recorded(&mut self, prices: &mut Prices, session: &RecordedSession) -> Sum {
        let tokens = Tokens {
            input: session.input_tokens,
            output: session.output_tokens,
            cache_read: session.cache_read_input_tokens,
            cache_write: session.cache_write_input_tokens,
            ..Tokens::default()
        };
        let Some(price) = prices.of(&session.model) else {
            return self.without_price(&session.model, tokens);
        };
        let surcharge = |tokens| price.of_request(tokens) - price.of_sum(tokens);
        let surcharges: f64 = session.turns.iter().map(turn_tokens).map(surcharge).sum();
        Sum { tokens, dollars: price.of_sum(tokens) + surcharges, is_lower_bound: false }
    }

    fn without_price(&mut self, model: &str, tokens: Tokens) -> Sum {
        let was_used = tokens.total() > 0;
        if was_used && !self.unpriced.contains(model) {
            self.unpriced.insert(model.to_owned());
        }
        Sum { tokens, dollars: 0.0, is_lower_bound: was_used }
    }

    /// Adds the caveats to `notes`, and returns the models that have no price.
    pub fn caveats(&self, notes: &mut Notes) -> Option<Vec<String>> {
        if self.logs_without_counts > 0 {
            notes.add(Note::NoTokenCounts { logs: self.logs_without_counts });
        }
        if self.unfinished > 0 {
            notes.add(Note::OutputUnfinished { responses: self.unfinished });
        }
        if self.without_premium > 0 {
            notes.add(Note::PremiumUnknown { responses: self.without_premium });
        }
        for (client, gap) in self.gaps.iter().cloned() {
            notes.add(Note::NotLogged { client, gap });
        }
        let named = self.unpriced.iter().take(MAX_UNPRICED_NAMED);
        let named: Vec<String> = named.map(|model| words::shortened(model, 100)).collect();
        notes
            .add(Note::Unpriced { first: named.first()?.clone(), others: self.unpriced.len() - 1 });
        Some(named)
    }
}

pub fn turn_tokens(turn: &RecordedTurn) -> Tokens {
    Tokens {
        input: turn.input_tokens,
        output: turn.output_tokens,
        cache_read: turn.cache_read_input_tokens,
        cache_write: turn.cache_write_input_tokens,
        ..Tokens::default()
    }
}

/// Sums by a name, such as a model's or an agent's.
#[derive(Default)]
pub struct CostBy(Map<String, Sum>);

impl CostBy {
    pub fn add(&mut self, name: &str, sum: Sum) {
        self.0.entry_ref(name).or_default().add(sum);
    }

    pub fn costliest_first(self) -> Vec<(String, Sum)> {
        let mut sums: Vec<_> = self.0.into_iter().collect();
        sums.sort_by(|(name, sum), (other_name, other)| {
            let by_tokens = other.tokens.total().cmp(&sum.tokens.total());
            other.dollars.total_cmp(&sum.dollars).then(by_tokens).then(name.cmp(other_name))
        });
        sums
    }

    /// The rows of a split by agent; `None` if the session has only one.
    pub fn agent_rows(self, session: &Session) -> Option<Vec<Usage>> {
        if session.agents.len() == 1 {
            return None;
        }
        let mut descriptions = Map::<&str, &Excerpt>::default();
        for agent in &session.agents {
            descriptions.extend(agent.description.as_ref().map(|words| (&*agent.id, words)));
        }
        let shortened = |words: &&Excerpt| words.one_line(DESCRIPTION_CHARS);
        let row = |(id, sum): (String, Sum)| Usage {
            description: descriptions.get(&*id).map(shortened),
            agent_id: Some(id),
            ..sum.row()
        };
        Some(self.costliest_first().into_iter().map(row).collect())
    }
}
