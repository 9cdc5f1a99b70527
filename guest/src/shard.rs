//! One core's share of the work of a query.

use crate::key::Key;
use crate::prelude::*;

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Shard {
    index: u32,
    count: u32,
}

impl Shard {
    pub const WHOLE: Self = Self { index: 0, count: 1 };

    pub fn new(index: u32, count: u32) -> Result<Self> {
        if index >= count {
            return Err(Error::InvalidArgument(format!(
                "there is no shard {index} of {count}. Count them from 0."
            )));
        }
        Ok(Self { index, count })
    }

    pub fn holds_number(self, number: u64) -> bool {
        number % u64::from(self.count) == u64::from(self.index)
    }

    /// Whether it holds a file or a folder. Endings do not count, so a log stays in its shard when
    /// it is compressed, and the folder that is named after it is in the same one.
    pub fn holds_entry(self, folder: Key, name: &str) -> bool {
        let without_endings = name.split('.').next().unwrap_or_default();
        self.holds_number(Key::of(without_endings).and(folder.0).0)
    }
}
