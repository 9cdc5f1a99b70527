//! What one log adds to the cost of all, in as few bytes as pricing it later needs.

use serde::{Deserialize, Serialize};

use super::responses::{CountedResponse, Source, UniqueResponses};
use super::summaries::Summary;
use crate::api::SideRequest;
use crate::client::LogRef;
use crate::event::{Premiums, Tokens};
use crate::key::Key;
use crate::log::Reading;
use crate::prelude::*;
use crate::query::scan;
use crate::session::CopiedFrom;
use crate::time::Time;
use crate::transcript::{Detail, Response, Transcript};

#[derive(Serialize, Deserialize)]
pub struct LogCosts {
    pub session: Key,
    pub client: Option<String>,
    models: Vec<Rc<str>>,
    charges: Vec<Charge>,
    /// All but the responses.
    rest: UniqueResponses,
}

#[derive(Serialize, Deserialize)]
struct Charge {
    key: Key,
    /// An index into the models.
    model: usize,
    tokens: Tokens,
    time: Option<Time>,
    is_final: bool,
    premiums: Premiums,
    side_request: Option<SideRequest>,
}

impl Summary for LogCosts {
    const DETAIL: Detail = Detail::Usage;

    fn of(log: &LogRef, reading: &Reading<Transcript>, copied_from: &CopiedFrom) -> Self {
        let Reading { digest, client, modified, .. } = reading;
        let source =
            Source { log, client: *client, transcript: digest, copied_from, modified: *modified };
        let session = source.session();
        let mut rest = UniqueResponses::default();
        rest.add_log(source, &|_| Some(0));
        let mut models = Vec::new();
        let mut places = Map::<Rc<str>, usize>::default();
        let mut charges = Vec::new();
        for CountedResponse { response, .. } in core::mem::take(&mut rest.all) {
            let Response { key, model, tokens, time, is_final, premiums, side_request, .. } =
                response;
            let model = *places.entry(model).or_insert_with_key(|name| {
                models.push(name.clone());
                models.len() - 1
            });
            charges.push(Charge { key, model, tokens, time, is_final, premiums, side_request });
        }
        Self { session, client: client.map(|client| client.name().into()), models, charges, rest }
    }
}

impl LogCosts {
    pub fn add_to(self, unique: &mut UniqueResponses) -> Result<()> {
        for Charge { key, model, tokens, time, is_final, premiums, side_request } in self.charges {
            let response = Response {
                key,
                model: self.models.get(model).ok_or_else(scan::damaged)?.clone(),
                tokens,
                time,
                is_final,
                premiums,
                side_request,
                ..Response::default()
            };
            unique.add(CountedResponse { agent: 0, session: self.session, response });
        }
        unique.add_facts_of_logs(self.rest);
        Ok(())
    }
}
