//! `get-token-breakdown`.

use super::bill::{Bill, Sum};
use super::spending::{self, Spending};
use super::{Inspector, Subject};
use crate::event::{Purpose, Tokens};
use crate::prelude::*;
use crate::transcript::Detail;
use crate::wit::inspect::{TokensReply, Turn};

impl Inspector<'_> {
    pub fn token_breakdown(mut self, session: &str) -> Result<TokensReply> {
        let subject = self.subject(session, Detail::Activity)?;
        let (notes, mut bill) = (&mut self.reader.notes, Bill::default());
        let (result, next_offset) = match subject {
            Subject::Recorded(session) => {
                let price = self.prices.of(&session.model);
                self.page.noted_rows(&session.turns, "turns", notes, |number, recorded| {
                    let tokens = spending::turn_tokens(recorded);
                    let estimated_cost = price.map(|price| {
                        Sum { tokens, dollars: price.of_request(tokens) }.rounded_dollars()
                    });
                    Turn { estimated_cost, ..turn(number, tokens, recorded.latency_ms) }
                })
            }
            Subject::Transcript(session) => {
                let mut responses = Spending::of_session(&session).responses;
                super::interleave(&mut responses, |spent| (spent.agent, spent.response.time));
                let costs: Vec<Sum> = responses
                    .iter()
                    .map(|spent| bill.charge(&mut self.prices, &spent.response))
                    .collect();
                bill.caveats(notes);
                self.page.noted_rows(&responses, "responses", notes, |number, spent| {
                    let response = &spent.response;
                    Turn {
                        agent_id: Some(session.agents[spent.agent].id.clone()),
                        line: Some(response.line),
                        model: Some(response.model.to_string()),
                        estimated_cost: self
                            .prices
                            .of(&response.model)
                            .map(|_| costs[number].rounded_dollars()),
                        kind: kind(response.purpose).map(Into::into),
                        ..turn(number, response.tokens, response.latency_ms.into())
                    }
                })
            }
        };
        Ok(TokensReply { result, next_offset, notes: notes.take() })
    }
}

fn kind(purpose: Purpose) -> Option<&'static str> {
    match purpose {
        Purpose::Conversation => None,
        Purpose::Compaction => Some("compaction"),
        Purpose::Advisor => Some("advisor"),
        Purpose::Remainder => Some("remainder"),
    }
}

fn turn(number: usize, tokens: Tokens, latency_ms: f64) -> Turn {
    Turn {
        turn_n: number as u32,
        input_tokens: tokens.input,
        output_tokens: tokens.output,
        latency_ms,
        cache_read_input_tokens: tokens.cache_read,
        cache_write_input_tokens: tokens.cache_write,
        agent_id: None,
        line: None,
        model: None,
        estimated_cost: None,
        kind: None,
    }
}
