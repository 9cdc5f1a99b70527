//! Tokens as items: one under the user's name, and one under the hash.

use super::item::{Item, SORT_KEY};
use super::table::{Action, Range, Table};
use crate::Result;
use crate::store::tokens::Holder;

const HOLDERS: &str = "tokens";
const HASH: &str = "sha256";

pub async fn add(table: &Table, holder: &Holder, hash: &str) -> Result<bool> {
    let by_name = Item::at(HOLDERS, &holder.user)
        .with_text(HASH, hash)
        .with_number("created_at", holder.created_at);
    table
        .transact(vec![
            Action::PutNew(by_name),
            Action::Put(by_hash(hash).with_text("user", &holder.user)),
        ])
        .await
}

pub async fn remove(table: &Table, user: &str) -> Result<bool> {
    let by_name = Item::at(HOLDERS, user);
    let Some(found) = table.get(by_name.clone()).await? else { return Ok(false) };
    let hash = found.text(HASH)?;
    // If the token was replaced meanwhile, the new one must not lose its name and stay valid.
    table
        .transact(vec![Action::DeleteIf(by_name, HASH, hash.into()), Action::Delete(by_hash(hash))])
        .await
}

pub async fn holders(table: &Table) -> Result<Vec<Holder>> {
    let holder = |item: &Item| {
        Ok(Holder { user: item.text(SORT_KEY)?.into(), created_at: item.number("created_at")? })
    };
    table.query(HOLDERS, Range::All, usize::MAX).await?.iter().rev().map(holder).collect()
}

pub async fn user_of(table: &Table, hash: &str) -> Result<Option<String>> {
    let Some(item) = table.get(by_hash(hash)).await? else { return Ok(None) };
    Ok(Some(item.text("user")?.to_owned()))
}

fn by_hash(hash: &str) -> Item {
    Item::at(format!("token#{hash}"), "user")
}
