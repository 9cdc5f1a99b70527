//! `get_token_breakdown`.

use super::responses::{CountedResponse, UniqueResponses};
use super::tally::{self, CostTally, Sum, rounded};
use super::{Choice, Subject, interleave};
use crate::api::{RecordedSession, TokenBreakdown, TokensReply, Turn};
use crate::event::Tokens;
use crate::notes::Notes;
use crate::prelude::*;
use crate::price::Prices;
use crate::query::page::{Page, Rows};
use crate::query::{Answer, QueryContext};
use crate::session::Session;
use crate::transcript::Detail;
use crate::words::flag;

impl Answer for TokenBreakdown {
    fn answer(self, context: &mut QueryContext) -> Result<TokensReply> {
        let mut prices = context.prices()?;
        let page = Page::new(self.offset, self.limit);
        let (subject, Choice { session_id, chosen_by }) =
            Subject::named_or_own(context, self.session_id.as_ref(), Detail::Activity)?;
        let notes = &mut context.reader.notes;
        let page = match subject {
            Subject::Recorded(session) => of_recorded(&session, &mut prices, page, notes),
            Subject::Transcript(session) => of_transcript(&session, &mut prices, page, notes),
        };
        let notes = context.take_notes();
        Ok(TokensReply {
            session_id,
            chosen_by,
            result: page.rows,
            next_offset: page.next_offset,
            notes,
        })
    }
}

fn of_recorded(
    session: &RecordedSession,
    prices: &mut Prices,
    page: Page,
    notes: &mut Notes,
) -> Rows<Turn> {
    let price = prices.of(&session.model);
    page.noted_rows(&session.turns, "turns", notes, |number, recorded| {
        let tokens = tally::turn_tokens(recorded);
        let estimated_cost = price.map(|price| rounded(price.of_request(tokens)));
        Turn { estimated_cost, ..turn(number, tokens, recorded.latency_ms) }
    })
}

fn of_transcript(
    session: &Session,
    prices: &mut Prices,
    page: Page,
    notes: &mut Notes,
) -> Rows<Turn> {
    let unique = UniqueResponses::of_session(session);
    let mut tally = CostTally::default();
    tally.begin(&unique);
    let responses = in_turn(unique);
    let charge = |counted: &CountedResponse| tally.charge(prices, &counted.response);
    let costs: Vec<Sum> = responses.iter().map(charge).collect();
    tally.caveats(notes);
    page.noted_rows(responses, "responses", notes, |number, counted| {
        let CountedResponse { agent, response, .. } = counted;
        let first_line = response.line - u64::from(response.lines_before);
        let last_line = response.line + u64::from(response.lines_after);
        Turn {
            agent_id: Some(session.agents[agent].id.clone()),
            line: Some(response.line),
            first_line: Some(first_line).filter(|line| *line != response.line),
            last_line: Some(last_line).filter(|line| *line != response.line),
            model: Some(response.model.to_string()),
            estimated_cost: prices.of(&response.model).map(|_| rounded(costs[number].dollars)),
            lower_bound: flag(costs[number].is_lower_bound),
            kind: response.side_request,
            ..turn(number, response.tokens, response.latency_ms.into())
        }
    })
}

/// A session's responses, each at the place that is its `turn_n`.
pub fn in_turn(responses: UniqueResponses) -> Vec<CountedResponse> {
    interleave(responses.all, |counted| (counted.agent, counted.response.time))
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
        first_line: None,
        last_line: None,
        model: None,
        estimated_cost: None,
        lower_bound: None,
        kind: None,
    }
}
