//! What a client's own count for a session holds beyond the responses in the session's logs.
//!
//! Some requests are on no line, such as the one behind a web search. For example, the lines of a
//! session and its subagents hold 2,000 input tokens of a model, and the client's count 22,000 and
//! three searches. The remainder is then 20,000 tokens and three fees. After a kill the count may
//! hold less than the lines, and there is none.

use serde::{Deserialize, Serialize};

use crate::event::Tokens;
use crate::key::Key;
use crate::prelude::*;
use crate::price::names;
use crate::transcript::{Response, SessionTotal};

#[derive(Serialize, Deserialize)]
pub struct ReportedTotal {
    pub session: Key,
    /// An index into the session's agents.
    pub agent: usize,
    pub total: SessionTotal,
}

impl ReportedTotal {
    /// `counted` is what the session's lines hold, by model.
    pub fn remainders(&self, counted: &[(Rc<str>, Tokens)]) -> Vec<Response> {
        let reported = by_plain_name(&self.total.by_model);
        let counted = by_plain_name(counted);
        let tokens_in = |models: &[Model], name: &str| {
            models.iter().find(|model| model.plain_name == name).map(|model| model.tokens)
        };
        // A gateway may answer under another name than it was asked by. Such lines could belong to
        // any model of the count, so they are taken off each.
        let unmatched = counted.iter().filter(|it| tokens_in(&reported, &it.plain_name).is_none());
        let unmatched = unmatched.map(|model| model.tokens).fold(Tokens::default(), Tokens::plus);
        let mut remainders = Vec::new();
        for model in &reported {
            let in_lines = counted.iter().find(|it| it.plain_name == model.plain_name);
            let remainder =
                model.tokens.minus(in_lines.map_or(unmatched, |it| it.tokens.plus(unmatched)));
            if remainder != Tokens::default() {
                let name = in_lines.unwrap_or(model).name.clone();
                remainders.push(Response::remainder_of(&self.total, self.session, name, remainder));
            }
        }
        remainders
    }
}

struct Model {
    name: Rc<str>,
    /// A count names a model as it was asked for, and a line as it answered.
    plain_name: String,
    tokens: Tokens,
}

fn by_plain_name(by_model: &[(Rc<str>, Tokens)]) -> Vec<Model> {
    let mut models = Vec::<Model>::new();
    for (name, tokens) in by_model {
        let plain_name = names::from_specific_to_plain(name).pop().unwrap_or_default();
        match models.iter_mut().find(|model| model.plain_name == plain_name) {
            Some(model) => model.tokens = model.tokens.plus(*tokens),
            None => models.push(Model { name: name.clone(), plain_name, tokens: *tokens }),
        }
    }
    models
}
