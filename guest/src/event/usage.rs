//! What a model response used.

use serde::{Deserialize, Serialize};

use crate::api::SideRequest;
use crate::json::Json;
use crate::key::Key;
use crate::prelude::*;

/// Stands for the model of a response whose log names none.
pub const UNKNOWN_MODEL: &str = "unknown";

pub struct Usage<'a> {
    pub id: ResponseId,
    /// Absent where an [`Event::Model`](super::Event::Model) named it.
    pub model: Json<'a>,
    pub tokens: Tokens,
    /// The size of the window that the model was sent.
    pub context: u64,
    /// False while the output count may still be a placeholder.
    pub is_final: bool,
    pub premiums: Premiums,
    /// It is read from a running total, or lacks most counts. It yields to responses' own records
    /// in a log with both.
    pub is_stand_in: bool,
    /// It comes before the blocks that it paid for, and not after them.
    pub precedes_blocks: bool,
    /// `None` for a response in the conversation.
    pub side_request: Option<SideRequest>,
}

impl<'a> Usage<'a> {
    /// The final usage of a response in the conversation, at the standard rates.
    pub fn new(id: ResponseId, model: Json<'a>, tokens: Tokens) -> Self {
        Self {
            id,
            model,
            tokens,
            context: tokens.sent(),
            is_final: true,
            premiums: Premiums::default(),
            is_stand_in: false,
            precedes_blocks: false,
            side_request: None,
        }
    }

    /// For a response or a request whose tokens the log does not give, or not yet.
    pub fn unknown(id: ResponseId, model: Json<'a>) -> Self {
        Self { is_final: false, ..Self::new(id, model, Tokens::default()) }
    }

    /// The same for a request that is no part of the conversation.
    pub fn beside_conversation(self, request: SideRequest) -> Self {
        Self { side_request: Some(request), ..self }
    }
}

/// What makes a response dearer than the list price.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Premiums {
    pub is_fast: bool,
    pub is_in_us_only: bool,
}

/// The client's own count of what each model used, subagents included. A model with an empty name
/// is the current one.
pub struct Total {
    pub by_model: Vec<(String, Tokens)>,
    pub covers: TotalCovers,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TotalCovers {
    /// All since the last total in this log.
    Latest,
    /// All since the client's process began.
    Process,
    /// All in this log so far, but for the requests behind compactions.
    Conversation,
    /// The whole session so far, which has other logs too.
    Session,
}

/// What tells one response from another; every line of a response repeats its usage.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ResponseId {
    /// The same in every log that holds the response.
    Global(Key),
    /// The same in a log and its forks, but unrelated logs may share it by chance.
    InLineage(Key),
    Missing,
}

impl ResponseId {
    /// By an id that no other response has.
    pub fn of(id: Json) -> Self {
        id.key().map_or(Self::Missing, Self::Global)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Tokens {
    /// The uncached part.
    pub input: u64,
    pub output: u64,
    pub cache_read: u64,
    /// With either lifetime.
    pub cache_write: u64,
    /// The part of `cache_write` that lives for an hour.
    pub cache_write_1h: u64,
    /// They are no tokens, but are counted with them and have a fee each.
    pub web_searches: u64,
}

impl Tokens {
    /// From counts of which the first includes the cached tokens.
    pub fn from_sent(sent: u64, cache_read: u64, cache_write: u64, output: u64) -> Self {
        let input = sent.saturating_sub(cache_read).saturating_sub(cache_write);
        Self { input, output, cache_read, cache_write, ..Self::default() }
    }

    /// For a client whose count of the output may leave out the thoughts, while its total does not.
    pub fn from_total(sent: u64, cache_read: u64, total: u64) -> Self {
        Self::from_sent(sent, cache_read, 0, total.saturating_sub(sent))
    }

    /// Everything that the model was sent.
    pub fn sent(self) -> u64 {
        self.input.saturating_add(self.cache_read).saturating_add(self.cache_write)
    }

    pub fn total(self) -> u64 {
        self.sent().saturating_add(self.output)
    }

    pub fn plus(self, other: Self) -> Self {
        self.zip(other, u64::saturating_add)
    }

    pub fn minus(self, other: Self) -> Self {
        self.zip(other, u64::saturating_sub)
    }

    pub fn max(self, other: Self) -> Self {
        self.zip(other, u64::max)
    }

    fn zip(self, other: Self, merge: fn(u64, u64) -> u64) -> Self {
        Self {
            input: merge(self.input, other.input),
            output: merge(self.output, other.output),
            cache_read: merge(self.cache_read, other.cache_read),
            cache_write: merge(self.cache_write, other.cache_write),
            cache_write_1h: merge(self.cache_write_1h, other.cache_write_1h),
            web_searches: merge(self.web_searches, other.web_searches),
        }
    }
}
