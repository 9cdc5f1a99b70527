//! The cost of all logs in several instances: each reads a shard, and one merges them.

use serde::{Deserialize, Serialize};

use super::cost;
use super::responses::UniqueResponses;
use crate::api::{CostEstimate, CostReply, Query};
use crate::client::LogRef;
use crate::key::Key;
use crate::notes::{FileTrouble, Note};
use crate::prelude::*;
use crate::query::{QueryContext, from_json};
use crate::words;

#[derive(Serialize, Deserialize)]
struct Shard {
    responses: UniqueResponses,
    /// They stay apart from their words, so that the merged reply names as few files as any other.
    troubles: Vec<(String, FileTrouble)>,
    misses_fork_origin: bool,
}

/// The arguments of the tool `name`, if that can be read in shards.
pub fn arguments(name: &str, arguments: &str) -> Result<CostEstimate> {
    if name == CostEstimate::NAME
        && let query @ CostEstimate { session_id: None, .. } = from_json("arguments", arguments)?
    {
        return Ok(query);
    }
    Err(Error::InvalidArgument(format!(
        "this call of {} cannot be read in shards. Use call-tool.",
        words::shortened(name, 80)
    )))
}

pub fn read(
    context: &mut QueryContext,
    query: &CostEstimate,
    index: u32,
    count: u32,
) -> Result<Vec<u8>> {
    if index >= count {
        return Err(Error::InvalidArgument(format!(
            "there is no shard {index} of {count}. Count them from 0."
        )));
    }
    let selection = cost::selection(query, context)?;
    let reader = &mut context.reader;
    let is_own = |log: &LogRef| Key::of(&log.path).0 % u64::from(count) == u64::from(index);
    let responses = UniqueResponses::of_logs(reader, selection, &is_own);
    let shard = Shard {
        responses,
        troubles: reader.notes.take_troubles(),
        misses_fork_origin: reader.notes.has(&Note::ForkOriginMissing),
    };
    postcard::to_allocvec(&shard)
        .map_err(|error| Error::Other(format!("a shard cannot be written: {error}.")))
}

pub fn merge(
    context: &mut QueryContext,
    query: &CostEstimate,
    shards: Vec<Vec<u8>>,
) -> Result<CostReply> {
    let mut unique = UniqueResponses::default();
    for bytes in shards {
        let Ok(shard) = postcard::from_bytes::<Shard>(&bytes) else {
            let cause = "a shard is damaged. Pass them as they were read.";
            return Err(Error::InvalidArgument(cause.into()));
        };
        unique.merge(shard.responses);
        for (path, trouble) in shard.troubles {
            context.reader.notes.add_trouble(&path, trouble);
        }
        if shard.misses_fork_origin {
            context.note(Note::ForkOriginMissing);
        }
    }
    cost::report(context, query, &unique.with_remainders(), None)
}
