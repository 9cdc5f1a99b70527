//! Ids and contents as 64-bit hashes, which is all that comparing them needs.

use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    serde::Serialize,
    serde::Deserialize,
)]
pub struct Key(pub u64);

impl Key {
    pub fn of(bytes: impl AsRef<[u8]>) -> Self {
        Self(xxh3_64(bytes.as_ref()))
    }

    /// The key of this followed by `more`.
    pub fn and(self, more: u64) -> Self {
        Self(xxh3_64_with_seed(&more.to_le_bytes(), self.0))
    }
}
