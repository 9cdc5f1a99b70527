//! Recorded sessions as items.
//!
//! A session may be larger than an item and than a transaction. So its parts are written first,
//! under a key that nobody knows, and one transaction then adds the items that lead to them.

use uuid::Uuid;

use super::item::{Item, SORT_KEY};
use super::table::{Action, Range, Table};
use crate::store::backend::{decode, encode};
use crate::store::session::{MIN_PREFIX, Session, Viewer};
use crate::store::summary::Summary;
use crate::{OWNER, Result};

/// An item holds 400 KB, with its keys and names.
const PART_BYTES: usize = 350_000;

/// A larger summary is not stored, but made from the session when it is needed.
const MAX_SUMMARY_BYTES: usize = 100_000;

const MAX_SORT_KEY_BYTES: usize = 1024;

pub async fn add(table: &Table, session: &Session) -> Result<bool> {
    let Session { id, user, timestamp, .. } = session;
    let head = Item::at(head_partition(id), id);
    // Looking first saves a second import from writing all of the parts again.
    if table.get(head.clone()).await?.is_some() {
        return Ok(false);
    }
    let json = encode(session);
    let parts_key = format!("parts#{}", Uuid::new_v4());
    let part =
        |(index, bytes)| Item::at(&parts_key, format!("{index:06}")).with_bytes("bytes", bytes);
    table.put_all(json.as_bytes().chunks(PART_BYTES).enumerate().map(part)).await?;

    let summary = encode(&session.summary());
    let listed_for = |viewer| {
        let item = Item::at(list_partition(viewer), format!("{}#{id}", time_key(*timestamp)))
            .with_text("id", id);
        Action::Put(if summary.len() <= MAX_SUMMARY_BYTES {
            item.with_text("summary", &summary)
        } else {
            item
        })
    };
    let mut actions = vec![
        Action::PutNew(head.with_text("user", user).with_text("parts", &parts_key)),
        listed_for(Viewer::Owner),
    ];
    if user != OWNER {
        actions.push(listed_for(Viewer::Only(user)));
    }
    table.transact(actions).await
}

pub async fn get(table: &Table, viewer: Viewer<'_>, id: &str) -> Result<Option<Session>> {
    if id.len() > MAX_SORT_KEY_BYTES {
        return Ok(None);
    }
    let Some(head) = table.get(Item::at(head_partition(id), id)).await? else { return Ok(None) };
    if !viewer.sees(head.text("user")?) {
        return Ok(None);
    }
    let mut json = Vec::new();
    for part in table.query(head.text("parts")?, Range::All, usize::MAX).await?.iter().rev() {
        json.extend_from_slice(part.bytes("bytes")?);
    }
    decode(&json).map(Some).map_err(|_| head.damaged("session"))
}

pub async fn ids(
    table: &Table,
    viewer: Viewer<'_>,
    prefix: &str,
    limit: usize,
) -> Result<Vec<String>> {
    if prefix.len() > MAX_SORT_KEY_BYTES {
        return Ok(Vec::new());
    }
    let heads = table.query(&head_partition(prefix), Range::Prefix(prefix), usize::MAX).await?;
    let mut ids = Vec::new();
    for head in heads.iter().rev() {
        if viewer.sees(head.text("user")?) && ids.len() < limit {
            ids.push(head.text(SORT_KEY)?.to_owned());
        }
    }
    Ok(ids)
}

pub async fn summaries(
    table: &Table,
    viewer: Viewer<'_>,
    since: f64,
    limit: usize,
) -> Result<Vec<Summary>> {
    let mut summaries = Vec::new();
    for item in table.query(&list_partition(viewer), Range::From(&time_key(since)), limit).await? {
        summaries.push(if item.has("summary") {
            item.json("summary")?
        } else {
            get(table, viewer, item.text("id")?).await?.ok_or_else(|| item.damaged("id"))?.summary()
        });
    }
    Ok(summaries)
}

/// All ids that a prefix could stand for share a partition.
fn head_partition(id: &str) -> String {
    format!("session#{}", id.chars().take(MIN_PREFIX).collect::<String>())
}

fn list_partition(viewer: Viewer) -> String {
    match viewer {
        Viewer::Owner => "sessions".into(),
        Viewer::Only(user) => format!("sessions#{user}"),
    }
}

fn time_key(seconds: f64) -> String {
    format!("{seconds:020.7}")
}
