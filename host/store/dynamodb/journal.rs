//! The journal as items: a copy of each entry in each index that lists it.
//!
//! With a subject and 32 tags that is 35 items of at most 64 KB, well within a transaction.

use super::item::{Item, SORT_KEY};
use super::table::{Action, Range, Table};
use crate::Result;
use crate::store::backend::encode;
use crate::store::journal::{Entry, Index, Journal, Span};
use crate::store::sha256;

const ENTRY: &str = "entry";

pub async fn append(
    table: &Table,
    journal: &Journal,
    entry: Entry,
    unless_exists: bool,
) -> Result<Entry> {
    let json = encode(&entry);
    let position = sort_key(entry.created_at, &entry.id);
    let copy =
        |index| Action::Put(Item::at(partition(journal, index), &position).with_text(ENTRY, &json));
    let mut actions: Vec<_> = entry.indexes().into_iter().map(copy).collect();
    let Some(subject) = &entry.subject else {
        table.transact(actions).await?;
        return Ok(entry);
    };

    // Whoever fills this item wrote the subject's first entry.
    let first = Item::at(format!("first-{}", partition(journal, Index::Subject(subject))), ENTRY);
    actions.push(if unless_exists {
        Action::PutNew(first.clone().with_text(ENTRY, json))
    } else {
        Action::Keep(first.clone(), ENTRY, json)
    });
    if table.transact(actions).await? {
        return Ok(entry);
    }
    table.get(first.clone()).await?.unwrap_or(first).json(ENTRY)
}

pub async fn entries(
    table: &Table,
    journal: &Journal,
    index: Index<'_>,
    span: &Span,
    limit: usize,
) -> Result<Vec<Entry>> {
    let first = sort_key(span.since, "");
    let end = sort_key(span.before.0, &span.before.1);
    if first > end {
        return Ok(Vec::new());
    }
    let items =
        table.query(&partition(journal, index), Range::Between(&first, &end), limit + 1).await?;
    items
        .iter()
        .filter(|item| item.text(SORT_KEY) != Ok(&end))
        .take(limit)
        .map(|item| item.json(ENTRY))
        .collect()
}

/// The key is hashed, since names may hold any character and be longer than a key.
fn partition(Journal { user, account }: &Journal, index: Index) -> String {
    let (kind, value) = match index {
        Index::All => ("journal", ""),
        Index::Subject(subject) => ("subject", subject),
        Index::Tag(tag) => ("tag", tag),
    };
    format!("{kind}#{}", sha256(&encode(&[user, account, value])))
}

fn sort_key(microseconds: i64, id: &str) -> String {
    format!("{microseconds:019}#{id}")
}
