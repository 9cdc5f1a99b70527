//! Keeping a list within a reply's size.

use core::fmt::{self, Debug, Write};

use crate::notes::Notes;
use crate::prelude::*;

/// Leaves room within 40,000 characters for a reply's other fields and its notes.
const DEFAULT_BYTES: usize = 35_000;

/// A caller who sets a limit has asked for that many rows, as far as a reply of 8 MiB allows.
const MAX_BYTES: usize = 7 << 20;

#[derive(Clone, Copy)]
pub struct Page {
    offset: usize,
    limit: usize,
    bytes: usize,
}

impl Page {
    pub fn new(offset: Option<u32>, limit: Option<u32>) -> Self {
        let bytes = if limit.is_some() { MAX_BYTES } else { DEFAULT_BYTES };
        Self {
            offset: offset.unwrap_or(0) as usize,
            limit: limit.map_or(usize::MAX, |limit| limit as usize),
            bytes,
        }
    }

    /// With this limit, unless one was set.
    pub fn or_limit(self, limit: usize) -> Self {
        if self.bytes == MAX_BYTES { self } else { Self { limit, ..self } }
    }

    /// For a list that shares its reply with something of this size.
    pub fn beside(self, other: &impl Debug) -> Self {
        Self { bytes: self.bytes.saturating_sub(size(other)), ..self }
    }

    pub fn shows(self, index: usize) -> bool {
        index >= self.offset && index - self.offset < self.limit
    }

    /// How many items decide this page, and whether another follows.
    pub fn items_needed(self) -> usize {
        self.offset.saturating_add(self.limit.min(self.bytes / 64)).saturating_add(1)
    }

    /// The rows of this page, and the offset of the next. Only these rows are built.
    pub fn rows<I, R: Debug>(
        self,
        items: impl IntoIterator<Item = I>,
        mut build: impl FnMut(usize, I) -> R,
    ) -> (Vec<R>, Option<u32>) {
        let (mut rows, mut bytes) = (Vec::new(), 0);
        for (index, item) in
            items.into_iter().enumerate().skip(self.offset).take_while(|_| self.limit > 0)
        {
            if rows.len() == self.limit {
                return (rows, Some(index as u32));
            }
            let row = build(index, item);
            bytes += size(&row);
            if bytes > self.bytes && !rows.is_empty() {
                return (rows, Some(index as u32));
            }
            rows.push(row);
        }
        (rows, None)
    }

    /// As [`rows`](Self::rows), with a note on what is left out.
    pub fn noted_rows<I, R: Debug>(
        self,
        items: impl IntoIterator<Item = I, IntoIter: ExactSizeIterator>,
        noun: &str,
        notes: &mut Notes,
        build: impl FnMut(usize, I) -> R,
    ) -> (Vec<R>, Option<u32>) {
        let items = items.into_iter();
        let total = items.len();
        let (rows, next) = self.rows(items, build);
        if let Some(next) = next {
            notes.add(format!("Showing {} of {total} {noun}; go on at offset {next}.", rows.len()));
        }
        (rows, next)
    }

    /// One offset serves several lists, so all get the same limit: the largest at which they fit together.
    pub fn shared_by(self, lists: &[&dyn Fn(usize) -> Option<usize>]) -> Self {
        let (mut limit, mut bytes) = (0, 0);
        while limit < self.limit {
            let row: usize = lists
                .iter()
                .filter_map(|size_of_row| size_of_row(self.offset.saturating_add(limit)))
                .sum();
            bytes += row;
            if row == 0 || (bytes > self.bytes && limit > 0) {
                break;
            }
            limit += 1;
        }
        Self { limit, bytes: usize::MAX, ..self }
    }
}

/// At least the size of a row as JSON. Its `Debug` form has the same names and escapes, and more
/// besides, so no list of fields has to be kept in step with the WIT.
pub fn size(row: &impl Debug) -> usize {
    struct Counter(usize);
    impl Write for Counter {
        fn write_str(&mut self, text: &str) -> fmt::Result {
            // The one way in which `Debug` is shorter: `\0` for `\u0000`, `\u{1}` for `\u0001`.
            self.0 += if text == "\\0" || text.starts_with("\\u") {
                text.len().max(6)
            } else {
                text.len()
            };
            Ok(())
        }
    }
    let mut counter = Counter(0);
    _ = write!(counter, "{row:?}");
    counter.0
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn size_covers_every_escape() {
        for character in ('\0'..'\u{300}').chain(['\u{2028}', '😀']) {
            let text = character.to_string().repeat(10);
            assert!(size(&text) >= serde_json::to_string(&text).unwrap().len(), "{character:?}");
        }
    }
}
