//! The queries that can use several cores: each of several instances reads a shard of the logs, and
//! one of them merges what they found into the reply.
//!
//! Invariant: the reply does not depend on the number of shards. With one instance, a query reads
//! [`Shard::WHOLE`] and merges that.

use serde::{Deserialize, Serialize};

use super::{QueryContext, from_json, to_json};
use crate::api::{
    CostEstimate, LastStatus, LastTools, Query, RecentSessions, SearchLogs, ToolMetrics,
};
use crate::notes::ShardNotes;
use crate::prelude::*;
use crate::shard::Shard;
use crate::words;

pub trait Scan: Query {
    fn read_shard(&self, context: &mut QueryContext, shard: Shard, part: &mut Part) -> Result<()>;
    fn merge(self, context: &mut QueryContext, parts: &[Part]) -> Result<Self::Reply>;

    fn in_one_shard(self, context: &mut QueryContext) -> Result<Self::Reply> {
        let mut part = Part::default();
        self.read_shard(context, Shard::WHOLE, &mut part)?;
        self.merge(context, &[part])
    }
}

/// What was found in one shard: records of one type, encoded one after another. A heavy user's are
/// many megabytes even so, and several times that when they are decoded.
#[derive(Default)]
pub struct Part(Vec<u8>);

impl Part {
    pub fn size(&self) -> usize {
        self.0.len()
    }

    pub fn push(&mut self, record: &impl Serialize) -> Result<()> {
        self.0 = encoded_after(core::mem::take(&mut self.0), record)?;
        Ok(())
    }

    /// Adds records that were encoded before. Each is read back as its key and its bytes.
    pub fn push_encoded<Key: Serialize>(&mut self, records: &[(Key, Rc<[u8]>)]) -> Result<()> {
        /// More than a key, a length and the shard's notes take.
        const ROOM_FOR_EACH: usize = 16;
        const ROOM_FOR_NOTES: usize = 64 << 10;
        // Doubling would leave holes in the memory, and an instance never gives any back.
        let bytes: usize = records.iter().map(|(_, bytes)| bytes.len() + ROOM_FOR_EACH).sum();
        self.0.reserve_exact(bytes + ROOM_FOR_NOTES);
        for (key, bytes) in records {
            self.push(&(key, bytes.len()))?;
            self.0.extend_from_slice(bytes);
        }
        Ok(())
    }

    /// The notes follow the records, and the length of the records comes last.
    fn into_bytes(mut self, notes: &ShardNotes) -> Result<Vec<u8>> {
        let length = self.0.len() as u32;
        self.push(notes)?;
        self.0.extend(length.to_le_bytes());
        Ok(self.0)
    }

    fn from_bytes(mut bytes: Vec<u8>) -> Result<(Self, ShardNotes)> {
        let (rest, length) = bytes.split_last_chunk().ok_or_else(damaged)?;
        let length = u32::from_le_bytes(*length) as usize;
        let notes = decoded(rest.get(length..).ok_or_else(damaged)?)?;
        bytes.truncate(length);
        Ok((Self(bytes), notes))
    }
}

pub fn records<'p, Record: Deserialize<'p>>(parts: &'p [Part]) -> Result<Vec<Record>> {
    let mut records = Vec::new();
    for Part(bytes) in parts {
        let mut rest = &bytes[..];
        while !rest.is_empty() {
            let (record, after) = postcard::take_from_bytes(rest).map_err(|_| damaged())?;
            records.push(record);
            rest = after;
        }
    }
    Ok(records)
}

pub fn encoded_after(start: Vec<u8>, record: &impl Serialize) -> Result<Vec<u8>> {
    postcard::to_extend(record, start)
        .map_err(|error| Error::Other(format!("a shard cannot be written: {error}.")))
}

pub fn decoded<'b, Record: Deserialize<'b>>(bytes: &'b [u8]) -> Result<Record> {
    postcard::from_bytes(bytes).map_err(|_| damaged())
}

pub fn damaged() -> Error {
    Error::InvalidArgument("a shard is damaged. Pass them as they were read.".into())
}

pub fn read_shard<Q: Scan>(context: &mut QueryContext, query: &Q, shard: Shard) -> Result<Vec<u8>> {
    let mut part = Part::default();
    query.read_shard(context, shard, &mut part)?;
    context.reader.note_any_fault();
    part.into_bytes(&context.reader.notes.take_for_merge())
}

pub fn merge_shards<Q: Scan>(
    context: &mut QueryContext,
    query: Q,
    shards: Vec<Vec<u8>>,
) -> Result<Q::Reply> {
    let mut parts = Vec::new();
    for bytes in shards {
        let (part, notes) = Part::from_bytes(bytes)?;
        context.reader.notes.merge(notes);
        parts.push(part);
    }
    query.merge(context, &parts)
}

/// Evaluates `$work` with `$query` bound to the arguments of the scan called `$name`.
macro_rules! with_scan {
    ($name:ident, $arguments:ident, |$query:ident| $work:expr) => {
        with_scan!($name, $arguments, |$query| $work, among CostEstimate, ToolMetrics, SearchLogs,
            RecentSessions, LastStatus, LastTools)
    };
    ($name:ident, $arguments:ident, |$query:ident| $work:expr, among $($scan:ident),*) => {{
        $(if $name == $scan::NAME {
            let $query: $scan = from_json("arguments", $arguments)?;
            return $work;
        })*
        Err(not_in_shards($name))
    }};
}

pub fn read_shard_of_tool(
    context: &mut QueryContext,
    name: &str,
    arguments: &str,
    shard: Shard,
) -> Result<Vec<u8>> {
    with_scan!(name, arguments, |query| read_shard(context, &query, shard))
}

pub fn merge_shards_of_tool(
    context: &mut QueryContext,
    name: &str,
    arguments: &str,
    shards: Vec<Vec<u8>>,
) -> Result<String> {
    with_scan!(name, arguments, |query| to_json(&merge_shards(context, query, shards)?))
}

pub fn not_in_shards(name: &str) -> Error {
    Error::InvalidArgument(format!(
        "this call of {} cannot be read in shards. Use call-tool.",
        words::shortened(name, 80)
    ))
}
