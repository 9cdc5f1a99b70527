//! The columns of each table and index, from the statements that made them.

use super::pages::Pages;
use super::{record, tree};
use crate::prelude::*;

pub struct Schema(Map<String, Rc<Table>>);

#[derive(Default)]
pub struct Table {
    pub(super) root: u32,
    columns: Vec<String>,
    primary_key: Vec<String>,
    indexes: Vec<(Vec<String>, Index)>,
    /// SQLite makes these for the primary key and for unique columns, and keeps no statement.
    automatic_indexes: Vec<Index>,
}

#[derive(Clone, Copy)]
pub struct Index {
    pub(super) root: u32,
}

impl Schema {
    pub(super) fn read(pages: &mut Pages) -> Result<Self> {
        let mut tables = Map::<String, Table>::default();
        let rows = if pages.count == 0 { Vec::new() } else { tree::all_rows(pages, 1)? };
        for row in rows {
            let [kind, name, root, sql] = record::values(pages, &row, [0, 2, 3, 4].map(Some))?;
            let root = root.integer().and_then(|root| root.try_into().ok()).unwrap_or(0);
            let table = tables.entry(name.text().into_owned()).or_default();
            match (kind.bytes(), &*sql.text()) {
                (b"table", sql) => table.define(root, sql),
                (b"index", "") => table.automatic_indexes.push(Index { root }),
                // What follows the columns is a condition, and such an index lacks rows.
                (b"index", sql) if list_in(sql).1.trim().is_empty() => {
                    table.indexes.push((names_in(sql), Index { root }));
                }
                _ => {}
            }
        }
        Ok(Self(tables.into_iter().map(|(name, table)| (name, Rc::new(table))).collect()))
    }

    pub(super) fn table(&self, name: &str) -> Option<Rc<Table>> {
        self.0.get(name).cloned()
    }
}

impl Table {
    fn define(&mut self, root: u32, sql: &str) {
        self.root = root;
        for definition in list_in(sql).0 {
            let name = definition.split_whitespace().next().unwrap_or_default();
            let capitals = definition.to_ascii_uppercase();
            let starts = ["CONSTRAINT", "PRIMARY", "FOREIGN", "UNIQUE", "CHECK"];
            let is_constraint = starts.contains(&capitals.split([' ', '(']).next().unwrap_or(""));
            if !is_constraint {
                self.columns.push(unquoted(name));
            }
            match capitals.contains("PRIMARY KEY") {
                true if is_constraint => self.primary_key = names_in(definition),
                true => self.primary_key = vec![unquoted(name)],
                false => {}
            }
        }
    }

    pub(super) fn place_of(&self, column: &str) -> Option<usize> {
        self.columns.iter().position(|name| name == column)
    }

    /// An index that begins with these columns, in their plain order.
    pub fn index(&self, columns: &[&str]) -> Option<Index> {
        let of_primary_key = match self.automatic_indexes[..] {
            [only] => Some((&self.primary_key, only)),
            _ => None,
        };
        let mut all = self.indexes.iter().map(|(own, index)| (own, *index)).chain(of_primary_key);
        let (_, index) =
            all.find(|(own, _)| own.get(..columns.len()).is_some_and(|it| it == columns))?;
        Some(index)
    }
}

/// A column with `DESC` or `COLLATE` keeps that in its name, and so matches no lookup.
fn names_in(sql: &str) -> Vec<String> {
    list_in(sql).0.into_iter().map(unquoted).collect()
}

fn unquoted(name: &str) -> String {
    name.replace(['`', '"', '[', ']'], "")
}

/// The items within the first parentheses, and what follows those.
fn list_in(sql: &str) -> (Vec<&str>, &str) {
    let mut items = Vec::new();
    let (mut depth, mut start, mut quote) = (0, 0, None);
    for (at, character) in sql.char_indices() {
        match (character, quote) {
            (_, Some(open)) => quote = Some(open).filter(|open| *open != character),
            ('\'' | '"' | '`', None) => quote = Some(character),
            ('(', None) if depth == 0 => (depth, start) = (1, at + 1),
            ('(', None) => depth += 1,
            (',' | ')', None) if depth == 1 => {
                items.push(sql[start..at].trim());
                start = at + 1;
                if character == ')' {
                    break;
                }
            }
            (')', None) if depth > 1 => depth -= 1,
            _ => {}
        }
    }
    (items, &sql[start..])
}
