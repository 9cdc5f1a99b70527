//! One module for each query. A query reads events, transcripts or sessions, and names no client.

mod context;
mod doctor;
mod inspect;
mod line;
mod page;
mod readable;
mod reading;
pub mod roots;
pub mod scan;
mod scope;
mod supervise;
mod tail;
mod watch;
mod window_size;

use serde::Serialize;
use serde::de::DeserializeOwned;

pub use self::context::{Caches, QueryContext};
use crate::api::{self, Query};
use crate::prelude::*;
use crate::words;

const MAX_REPLY_BYTES: usize = 8 << 20;

/// Each query's module implements this for its arguments.
pub trait Answer: Query {
    fn answer(self, context: &mut QueryContext) -> Result<Self::Reply>;
}

/// The query with this name, from JSON to JSON.
pub fn call_tool(context: &mut QueryContext, name: &str, arguments: &str) -> Result<String> {
    macro_rules! answer_if_named {
        ($($query:ident -> $reply:ident, $name:literal, $command:literal $operands:tt,
            $about:literal;)*) => {
            $(if name == $name {
                return to_json(&from_json::<api::$query>("arguments", arguments)?.answer(context)?);
            })*
        };
    }
    api::with_queries!(answer_if_named);
    api::with_unlisted_queries!(answer_if_named);
    let names: Vec<&str> = api::QueryInfo::all().map(|query| query.name).collect();
    Err(Error::NotFound(format!(
        "there is no tool {}. Use one of {}.",
        words::shortened(name, 80),
        names.join(", ")
    )))
}

/// `what` names the JSON in an error.
pub fn from_json<T: DeserializeOwned>(what: &str, json: &str) -> Result<T> {
    serde_json::from_str(json).map_err(|error| {
        let cause = words::shortened(&error.to_string(), 500);
        Error::InvalidArgument(format!("the {what} cannot be read: {cause}. Pass a JSON object."))
    })
}

pub fn to_json(reply: &impl Serialize) -> Result<String> {
    match serde_json::to_string(reply) {
        Ok(json) if json.len() <= MAX_REPLY_BYTES => Ok(json),
        Ok(_) => Err(Error::TooLarge(
            "the reply is over 8 MiB. Ask for fewer rows, or for less of each text.".into(),
        )),
        Err(error) => Err(Error::Other(format!("the reply cannot be written: {error}."))),
    }
}

#[cfg(test)]
mod tests;
