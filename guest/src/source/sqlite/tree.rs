//! The B-trees of tables and indexes.
//!
//! An inner page with n cells has n + 1 children, and a cell sorts after all in the child before
//! it. A table has its rows in the leaves alone. An index has entries in its inner pages too.

use core::cmp::Ordering;

use super::pages::Pages;
use super::record::{self, Payload, Value, varint};
use super::wal::word;
use crate::prelude::*;

/// SQLite has the same limit.
const MAX_DEPTH: usize = 20;

struct Node {
    page: Rc<[u8]>,
    /// The first page has the header of the file before its own.
    start: usize,
    is_leaf: bool,
    is_of_table: bool,
    cells: usize,
}

impl Node {
    fn read(pages: &mut Pages, number: u32, is_of_table: bool, depth: usize) -> Result<Self> {
        let page = pages.cached(number)?;
        let start = if number == 1 { 100 } else { 0 };
        let is_leaf = match (page[start], is_of_table) {
            _ if depth > MAX_DEPTH => return Err(pages.damaged("a tree has a cycle")),
            (5, true) | (2, false) => false,
            (13, true) | (10, false) => true,
            _ => return Err(pages.damaged("a page is of the wrong kind")),
        };
        let cells = (word(&page, start + 3) >> 16) as usize;
        Ok(Self { page, start, is_leaf, is_of_table, cells })
    }

    fn offset_of_cell(&self, index: usize) -> usize {
        let header_bytes = if self.is_leaf { 8 } else { 12 };
        // The offset has two bytes. Those before it are there, and those after it may not be.
        (word(&self.page, self.start + header_bytes + 2 * index - 2) & 0xFFFF) as usize
    }

    /// The child before a cell, or the last child.
    fn child(&self, index: usize) -> u32 {
        word(
            &self.page,
            if index < self.cells { self.offset_of_cell(index) } else { self.start + 8 },
        )
    }

    /// The id of the row, in a table; and the payload, in any page but an inner one of a table.
    fn cell(&self, pages: &Pages, index: usize) -> Result<(i64, Payload)> {
        self.parse_cell(index).ok_or_else(|| pages.damaged("a cell lies outside its page"))
    }

    fn parse_cell(&self, index: usize) -> Option<(i64, Payload)> {
        let mut at = self.offset_of_cell(index) + if self.is_leaf { 0 } else { 4 };
        let mut number_if = |is_there: bool| {
            let (number, used) = if is_there { varint(self.page.get(at..)?)? } else { (0, 0) };
            at += used;
            Some(number)
        };
        let length = number_if(self.is_leaf || !self.is_of_table)?;
        let row = number_if(self.is_of_table)? as i64;
        let local = at..at + self.bytes_in_page(length);
        self.page.get(local.clone())?;
        let first_overflow_page = word(&self.page, local.end);
        Some((row, Payload { page: self.page.clone(), local, length, first_overflow_page }))
    }

    /// These are the formulas of the format.
    fn bytes_in_page(&self, length: u64) -> usize {
        let usable = self.page.len() as u64;
        let most = if self.is_of_table { usable - 35 } else { (usable - 12) * 64 / 255 - 23 };
        if length <= most {
            return length as usize;
        }
        let least = (usable - 12) * 32 / 255 - 23;
        let to_fill_last_page = least + (length - least) % (usable - 4);
        (if to_fill_last_page <= most { to_fill_last_page } else { least }) as usize
    }

    fn entry(&self, pages: &mut Pages, index: usize) -> Result<(Value, i64)> {
        let (_, payload) = self.cell(pages, index)?;
        record::key_and_row(pages, &payload)
    }

    /// The first cell that does not come before, by bisection.
    fn first_not(&self, mut comes_before: impl FnMut(usize) -> Result<bool>) -> Result<usize> {
        let (mut low, mut high) = (0, self.cells);
        while low < high {
            let middle = (low + high) / 2;
            if comes_before(middle)? { low = middle + 1 } else { high = middle }
        }
        Ok(low)
    }

    /// The cells of an index that have this key, or any text.
    fn cells_with(&self, pages: &mut Pages, key: Option<&str>) -> Result<(usize, usize)> {
        let mut order = |index| Ok(order(&self.entry(pages, index)?.0, key));
        let first = self.first_not(|index| order(index).map(Ordering::is_lt))?;
        let end = self.first_not(|index| order(index).map(Ordering::is_le))?;
        Ok((first, end.max(first)))
    }
}

fn order(value: &Value, key: Option<&str>) -> Ordering {
    match value {
        Value::Null | Value::Integer(_) | Value::Real(_) => Ordering::Less,
        Value::Text(text) => key.map_or(Ordering::Equal, |key| (**text).cmp(key.as_bytes())),
        Value::Blob(_) => Ordering::Greater,
    }
}

pub fn row(pages: &mut Pages, root: u32, id: i64) -> Result<Payload> {
    let mut node = Node::read(pages, root, true, 0)?;
    for depth in 1.. {
        let index = node.first_not(|index| Ok(node.cell(pages, index)?.0 < id))?;
        if !node.is_leaf {
            node = Node::read(pages, node.child(index), true, depth)?;
            continue;
        }
        match node.parse_cell(index).filter(|_| index < node.cells) {
            Some((found, payload)) if found == id => return Ok(payload),
            _ => break,
        }
    }
    Err(pages.damaged("an index names a row that is missing"))
}

/// Only the schema is read so.
pub fn all_rows(pages: &mut Pages, root: u32) -> Result<Vec<Payload>> {
    let mut rows = Vec::new();
    let mut seen = Set::default();
    let mut pending = vec![root];
    while let Some(number) = pending.pop() {
        let node = Node::read(pages, number, true, depth_or_cycle(&mut seen, number, 0))?;
        for index in 0..node.cells {
            match node.is_leaf {
                true => rows.push(node.cell(pages, index)?.1),
                false => pending.push(node.child(index)),
            }
        }
        pending.extend(Some(node.child(node.cells)).filter(|_| !node.is_leaf));
    }
    Ok(rows)
}

/// A page that is met twice counts as too deep, or a damaged tree could take for ever.
fn depth_or_cycle(seen: &mut Set<u32>, page: u32, depth: usize) -> usize {
    if seen.insert(page) { depth } else { usize::MAX }
}

pub fn find(pages: &mut Pages, root: u32, key: &str) -> Result<Vec<i64>> {
    let mut walk = Walk { key: Some(key), ..Walk::default() };
    walk.visit(pages, root, 0)?;
    Ok(walk.entries.into_iter().map(|(_, row)| row).collect())
}

pub fn keys(pages: &mut Pages, root: u32) -> Result<Vec<String>> {
    let mut walk = Walk::default();
    walk.visit(pages, root, 0)?;
    Ok(walk.entries.into_iter().map(|(key, _)| key.text().into_owned()).collect())
}

pub fn find_last(pages: &mut Pages, root: u32, key: &str) -> Result<Option<i64>> {
    let (mut number, mut depth, mut last) = (root, 0, None);
    loop {
        let node = Node::read(pages, number, false, depth)?;
        let (first, end) = node.cells_with(pages, Some(key))?;
        if first < end {
            last = Some(node.entry(pages, end - 1)?.1);
        }
        if node.is_leaf {
            return Ok(last);
        }
        (number, depth) = (node.child(end), depth + 1);
    }
}

/// Through the entries of an index that have one key, or any text.
#[derive(Default)]
struct Walk<'a> {
    key: Option<&'a str>,
    seen: Set<u32>,
    entries: Vec<(Value, i64)>,
}

impl Walk<'_> {
    fn visit(&mut self, pages: &mut Pages, number: u32, depth: usize) -> Result<()> {
        let node = Node::read(pages, number, false, depth_or_cycle(&mut self.seen, number, depth))?;
        let (first, end) = node.cells_with(pages, self.key)?;
        for index in first..=end {
            if !node.is_leaf {
                self.visit(pages, node.child(index), depth + 1)?;
            }
            if index < end {
                self.entries.push(node.entry(pages, index)?);
            }
        }
        Ok(())
    }
}
