//! Keeping a list within a reply's size.

use serde::Serialize;

use crate::notes::{Note, Notes};
use crate::prelude::*;

/// Leaves room within 40,000 characters for a reply's other fields and its notes.
const DEFAULT_BYTES: usize = 35_000;

/// A caller who sets a limit has asked for that many rows, as far as a reply of 8 MiB allows.
const BYTES_WITH_LIMIT: usize = 7 << 20;

/// No row is smaller than this.
const MIN_ROW_BYTES: usize = 64;

#[derive(Clone, Copy)]
pub struct Page {
    offset: usize,
    limit: Option<usize>,
    bytes: usize,
}

pub struct Rows<Row> {
    pub rows: Vec<Row>,
    pub next_offset: Option<u32>,
}

impl Page {
    pub fn new(offset: Option<u32>, limit: Option<u32>) -> Self {
        Self {
            offset: offset.unwrap_or(0) as usize,
            limit: limit.map(|limit| limit as usize),
            bytes: if limit.is_some() { BYTES_WITH_LIMIT } else { DEFAULT_BYTES },
        }
    }

    /// With this limit, unless one was set.
    pub fn or_limit(self, limit: u32) -> Self {
        Self { limit: self.limit.or(Some(limit as usize)), ..self }
    }

    /// For a list that shares its reply with `other`.
    pub fn beside(self, other: &impl Serialize) -> Self {
        Self { bytes: self.bytes.saturating_sub(size(other)), ..self }
    }

    fn max_rows(self) -> usize {
        self.limit.unwrap_or(usize::MAX)
    }

    pub fn shows(self, index: usize) -> bool {
        index >= self.offset && index - self.offset < self.max_rows()
    }

    /// How many items decide this page, and whether another follows.
    pub fn items_needed(self) -> usize {
        let most_rows = self.max_rows().min(self.bytes / MIN_ROW_BYTES);
        self.offset.saturating_add(most_rows).saturating_add(1)
    }

    /// The rows of this page. Only these are built, each from its index and its item.
    pub fn rows<Item, Row: Serialize>(
        self,
        items: impl IntoIterator<Item = Item>,
        mut build: impl FnMut(usize, Item) -> Row,
    ) -> Rows<Row> {
        let mut rows = Vec::new();
        let mut bytes = 0;
        if self.max_rows() == 0 {
            return Rows { rows, next_offset: None };
        }
        for (index, item) in items.into_iter().enumerate().skip(self.offset) {
            if rows.len() == self.max_rows() {
                return Rows { rows, next_offset: Some(index as u32) };
            }
            let row = build(index, item);
            bytes += size(&row);
            if bytes > self.bytes && !rows.is_empty() {
                return Rows { rows, next_offset: Some(index as u32) };
            }
            rows.push(row);
        }
        Rows { rows, next_offset: None }
    }

    /// As [`rows`](Self::rows), with a note on how many `noun` there are if some are left out.
    pub fn noted_rows<Item, Row: Serialize>(
        self,
        items: impl IntoIterator<Item = Item, IntoIter: ExactSizeIterator>,
        noun: &'static str,
        notes: &mut Notes,
        build: impl FnMut(usize, Item) -> Row,
    ) -> Rows<Row> {
        let items = items.into_iter();
        let total = items.len();
        let page = self.rows(items, build);
        if page.next_offset.is_some() {
            notes.add(Note::PartOfList { shown: page.rows.len(), total, of: noun });
        }
        page
    }

    /// As [`noted_rows`](Self::noted_rows), for rows that are already built.
    pub fn of<Row: Serialize>(
        self,
        rows: Vec<Row>,
        noun: &'static str,
        notes: &mut Notes,
    ) -> Rows<Row> {
        self.noted_rows(rows, noun, notes, |_, row| row)
    }

    /// One offset serves several lists, so all get the same limit: the largest at which they fit
    /// together.
    pub fn shared_by(self, lists: &[&dyn RowSizes]) -> Self {
        let mut limit = 0;
        let mut bytes = 0;
        while limit < self.max_rows() {
            let index = self.offset.saturating_add(limit);
            let row_bytes: usize = lists.iter().map(|list| list.size_of_row(index)).sum();
            bytes += row_bytes;
            if row_bytes == 0 || (bytes > self.bytes && limit > 0) {
                break;
            }
            limit += 1;
        }
        Self { limit: Some(limit), bytes: usize::MAX, ..self }
    }
}

pub trait RowSizes {
    /// 0 past the end.
    fn size_of_row(&self, index: usize) -> usize;
}

impl<Row: Serialize> RowSizes for Vec<Row> {
    fn size_of_row(&self, index: usize) -> usize {
        self.get(index).map_or(0, size)
    }
}

/// As JSON, with the comma after it.
pub fn size(row: &impl Serialize) -> usize {
    serde_json::to_vec(row).map_or(0, |json| json.len() + 1)
}
