//! What a database has to do to be the store.

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::journal::{Entry, Index, Journal, Span};
use super::session::{Session, Viewer};
use super::summary::Summary;
use super::tokens::Holder;
use crate::Result;

/// A write is whole and durable when it returns, and every later read sees it. A read never creates
/// the store.
pub trait Backend: Send + Sync {
    /// Where it is, in words.
    fn location(&self) -> String;

    /// Whether it has been made. Anything there that is no store of this format is an error.
    fn exists(&self) -> Result<bool>;

    /// Makes what has to exist before the first call, and says what it did.
    fn create_table(&self) -> Result<String>;

    /// Adds those whose id is new, and counts them.
    fn add_sessions(&self, sessions: &[Session]) -> Result<usize>;

    fn session(&self, viewer: Viewer, id: &str) -> Result<Option<Session>>;

    /// Up to `limit` ids that start with `prefix`. The prefix has at least
    /// [`MIN_PREFIX`](super::session::MIN_PREFIX) characters.
    fn session_ids(&self, viewer: Viewer, prefix: &str, limit: usize) -> Result<Vec<String>>;

    /// The newest `limit` from the time `since` on, by time and then id, descending.
    fn summaries(&self, viewer: Viewer, since: f64, limit: usize) -> Result<Vec<Summary>>;

    /// Returns the entry as it was stored. With `unless_exists`, if its subject has an entry
    /// already, it stores nothing and returns that subject's first entry.
    fn append(&self, journal: &Journal, entry: Entry, unless_exists: bool) -> Result<Entry>;

    /// The newest `limit` within `span` of each index, in any order.
    fn entries(
        &self,
        journal: &Journal,
        indexes: &[Index],
        span: &Span,
        limit: usize,
    ) -> Result<Vec<Entry>>;

    /// False if that user has a token already.
    fn add_token(&self, holder: &Holder, hash: &str) -> Result<bool>;

    /// False if that user has none.
    fn remove_token(&self, user: &str) -> Result<bool>;

    /// They are sorted by name.
    fn token_holders(&self) -> Result<Vec<Holder>>;

    fn user_of_token(&self, hash: &str) -> Result<Option<String>>;
}

pub fn encode(record: &impl Serialize) -> String {
    serde_json::to_string(record).expect("stored records have only string keys")
}

pub fn decode<T: DeserializeOwned>(json: &[u8]) -> serde_json::Result<T> {
    // Going through a `Value` reads each float back to its last bit.
    serde_json::from_slice(json).and_then(serde_json::from_value)
}
