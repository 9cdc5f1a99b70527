//! The journal: what agents have done, so that later sessions do not do it again.

use std::collections::BTreeSet;

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use uuid::Uuid;

use super::backend::encode;
use super::{Store, check_length};
use crate::{ErrorKind, Result};

const MAX_ACCOUNT_CHARS: usize = 1024;
const MAX_BODY_BYTES: usize = 8192;
const MAX_SUBJECT_CHARS: usize = 200;
const MAX_TAGS: usize = 32;
const MAX_TAG_CHARS: usize = 64;

const DEFAULT_LIMIT: usize = 50;

/// Leaves room within 40,000 characters for the cursor and a note.
const DEFAULT_PAGE_BYTES: usize = 39_000;

/// A caller who sets a limit has asked for that many entries, as far as a reply of 8 MiB allows.
const MAX_PAGE_BYTES: usize = 7 << 20;

/// How many entries of one index are in memory at a time.
const BATCH: usize = 200;

/// The entries of one caller and account.
pub struct Journal {
    pub user: String,
    pub account: String,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Entry {
    pub id: String,
    /// Microseconds since the epoch. With `id`, it gives the order.
    pub created_at: i64,
    pub body: String,
    pub subject: Option<String>,
    pub tags: Vec<String>,
}

/// One way to look entries up without reading others.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Index<'a> {
    All,
    Subject(&'a str),
    Tag(&'a str),
}

/// From the time `since` up to, but without, the entry that has the time and id of `before`.
pub struct Span {
    pub since: i64,
    pub before: (i64, String),
}

pub struct EntryFilter {
    pub subject: Option<String>,
    pub tags: Vec<String>,
    pub since: Option<String>,
    pub limit: Option<u32>,
    pub cursor: Option<String>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct EntryReply {
    pub id: String,
    pub body: String,
    pub subject: Option<String>,
    pub tags: Vec<String>,
    /// RFC 3339, in UTC.
    pub created_at: String,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct WriteReply {
    pub entry: EntryReply,
    /// False if unless_exists found the subject: entry is then the first that has it.
    pub created: bool,
}

#[derive(Default, Serialize, Deserialize, JsonSchema)]
pub struct ListReply {
    /// Newest first.
    pub entries: Vec<EntryReply>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub next_cursor: Option<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<String>,
}

impl Entry {
    pub fn new(body: String, subject: Option<String>, tags: Vec<String>) -> Self {
        Self {
            id: Uuid::now_v7().to_string(),
            created_at: Timestamp::now().as_microsecond(),
            body,
            subject,
            tags,
        }
    }

    /// Each index that lists it, once.
    pub fn indexes(&self) -> BTreeSet<Index<'_>> {
        let tags = self.tags.iter().map(|tag| Index::Tag(tag));
        tags.chain(self.subject.as_deref().map(Index::Subject)).chain([Index::All]).collect()
    }

    fn position(&self) -> (i64, String) {
        (self.created_at, self.id.clone())
    }
}

impl From<Entry> for EntryReply {
    fn from(Entry { id, created_at, body, subject, tags }: Entry) -> Self {
        Self { id, body, subject, tags, created_at: rfc3339(created_at) }
    }
}

/// Always with six decimals, so that the texts sort as the times do.
pub fn rfc3339(microseconds: i64) -> String {
    format!("{:.6}", Timestamp::from_microsecond(microseconds).unwrap_or_default())
}

impl Store {
    pub(crate) fn write_entry(
        &self,
        journal: &Journal,
        entry: Entry,
        unless_exists: bool,
    ) -> Result<WriteReply> {
        check_keys(journal, entry.subject.as_deref(), &entry.tags)?;
        if !(1..=MAX_BODY_BYTES).contains(&entry.body.len()) {
            return invalid(format!(
                "body has {} bytes. Pass 1 to {MAX_BODY_BYTES}.",
                entry.body.len()
            ));
        }
        if unless_exists && entry.subject.is_none() {
            return invalid(
                "unless_exists needs a subject to look for. Pass one, such as task:ENG-123.".into(),
            );
        }
        let id = entry.id.clone();
        let stored = self.backend()?.append(journal, entry, unless_exists)?;
        Ok(WriteReply { created: stored.id == id, entry: stored.into() })
    }

    pub(crate) fn list_entries(&self, journal: &Journal, query: &EntryFilter) -> Result<ListReply> {
        check_keys(journal, query.subject.as_deref(), &query.tags)?;
        let mut span = query.span()?;
        let (limit, mut room) = query
            .limit
            .map_or((DEFAULT_LIMIT, DEFAULT_PAGE_BYTES), |limit| (limit as usize, MAX_PAGE_BYTES));
        let (indexes, batch) = (query.indexes(), limit.saturating_add(1).min(BATCH));
        let (mut page, mut last_listed) = (ListReply::default(), None);
        if limit == 0 {
            return Ok(page);
        }
        loop {
            let mut found = self.backend()?.entries(journal, &indexes, &span, batch)?;
            found.sort_by(|a, b| (b.created_at, &b.id).cmp(&(a.created_at, &a.id)));
            found.dedup_by(|a, b| a.id == b.id);
            // Past this, another index may have entries that were not fetched.
            found.truncate(batch);
            let rest = found.get(batch - 1).map(Entry::position);
            for entry in found.into_iter().filter(|entry| query.has_a_tag_of(entry)) {
                let (position, entry) = (entry.position(), EntryReply::from(entry));
                let (size, listed) = (encode(&entry).len() + 1, page.entries.len());
                if listed == limit || (size > room && listed > 0) {
                    if listed < limit {
                        page.notes.push(format!(
                            "Showing {listed} entries, as more would make the reply too long."
                        ));
                    }
                    page.next_cursor = last_listed.map(|(time, id)| format!("{time}_{id}"));
                    return Ok(page);
                }
                (room, last_listed) = (room.saturating_sub(size), Some(position));
                page.entries.push(entry);
            }
            match rest {
                Some(before) => span.before = before,
                None => return Ok(page),
            }
        }
    }
}

impl EntryFilter {
    /// A subject has few entries and a tag many, so the subject leads.
    fn indexes(&self) -> Vec<Index<'_>> {
        match &self.subject {
            Some(subject) => vec![Index::Subject(subject)],
            None if self.tags.is_empty() => vec![Index::All],
            None => self.tags.iter().map(|tag| Index::Tag(tag)).collect(),
        }
    }

    fn has_a_tag_of(&self, entry: &Entry) -> bool {
        self.tags.is_empty() || self.tags.iter().any(|tag| entry.tags.contains(tag))
    }

    fn span(&self) -> Result<Span> {
        let since = match self.since.as_deref().map(str::parse::<Timestamp>) {
            None => 0,
            Some(Ok(time)) => {
                (time.as_microsecond() + i64::from(time.subsec_nanosecond() % 1000 > 0)).max(0)
            }
            Some(Err(_)) => {
                return invalid(
                    "since is not an RFC 3339 time. Pass one such as 2026-03-01T09:00:00Z.".into(),
                );
            }
        };
        let position = |cursor: &str| {
            let (time, id) = cursor.split_once('_')?;
            Some((
                time.parse().ok().filter(|time| *time >= 0)?,
                Uuid::try_parse(id).ok()?.to_string(),
            ))
        };
        match self.cursor.as_deref().map_or(Some((i64::MAX, String::new())), position) {
            Some(before) => Ok(Span { since, before }),
            None => invalid(
                "cursor is not one that a list gave. Pass a next_cursor as it is, or none.".into(),
            ),
        }
    }
}

fn check_keys(journal: &Journal, subject: Option<&str>, tags: &[String]) -> Result<()> {
    if journal.account.is_empty() {
        return invalid(
            "account_id is empty. Pass the name of a journal, such as a project or a customer."
                .into(),
        );
    }
    check_length("account_id", &journal.account, MAX_ACCOUNT_CHARS)?;
    check_length("subject", subject.unwrap_or_default(), MAX_SUBJECT_CHARS)?;
    if tags.len() > MAX_TAGS {
        return invalid(format!("tags has {} items. Pass at most {MAX_TAGS}.", tags.len()));
    }
    tags.iter()
        .enumerate()
        .try_for_each(|(index, tag)| check_length(&format!("tags[{index}]"), tag, MAX_TAG_CHARS))
}

fn invalid<T>(cause: String) -> Result<T> {
    Err(ErrorKind::InvalidArgument.because(cause))
}
