//! The store in one SQLite file. Every query here walks an index, from the newest row on.

pub mod file;

use std::path::PathBuf;

use rusqlite::types::Type;
use rusqlite::{Connection, OptionalExtension, Row, params};
use serde::de::DeserializeOwned;

use self::file::StoreFile;
use super::backend::{Backend, decode, encode};
use super::journal::{Entry, Index, Journal, Span};
use super::session::{Session, Viewer};
use super::summary::Summary;
use super::tokens::Holder;
use crate::{ErrorKind, Result};

pub struct Sqlite {
    file: StoreFile,
}

impl Sqlite {
    pub fn new(path: PathBuf) -> Self {
        Self { file: StoreFile { path } }
    }
}

impl Backend for Sqlite {
    fn location(&self) -> String {
        self.file.path.display().to_string()
    }

    fn exists(&self) -> Result<bool> {
        self.file.read(|_| Ok(true))
    }

    fn create_table(&self) -> Result<String> {
        Err(ErrorKind::InvalidArgument.because(
            "the store is SQLite, which needs no set-up. For DynamoDB, set \
             STORAGE_BACKEND=dynamodb, METRICS_TABLE and AWS_REGION.",
        ))
    }

    fn add_sessions(&self, sessions: &[Session]) -> Result<usize> {
        self.file.write(|db| {
            let mut add_summary = db.prepare(
                "INSERT INTO recorded_sessions (id, user, timestamp, summary) VALUES (?, ?, ?, ?) \
                 ON CONFLICT DO NOTHING",
            )?;
            let mut add_details = db.prepare("INSERT INTO recorded_details VALUES (?, ?)")?;
            let mut added = 0;
            for session @ Session { id, user, timestamp, .. } in sessions {
                let summary = encode(&session.summary());
                if add_summary.execute(params![id, user, timestamp, summary])? == 1 {
                    let number = db.last_insert_rowid();
                    added += add_details.execute(params![number, encode(session)])?;
                }
            }
            Ok(added)
        })
    }

    fn session(&self, viewer: Viewer, id: &str) -> Result<Option<Session>> {
        let sql = "SELECT session FROM recorded_sessions JOIN recorded_details USING (number) \
                   WHERE id = ?";
        let found = self
            .file
            .read(|db| db.query_row(sql, [id], |row| json::<Session>(row, 0)).optional())?;
        Ok(found.filter(|session| viewer.sees(&session.user)))
    }

    fn session_ids(&self, viewer: Viewer, prefix: &str, limit: usize) -> Result<Vec<String>> {
        let sql = "SELECT id FROM recorded_sessions WHERE id BETWEEN ?1 AND ?1 || char(0x10FFFF) \
                   AND (?2 IS NULL OR user = ?2) ORDER BY id LIMIT ?3";
        let values = params![prefix, only_user(viewer), rows(limit)];
        self.file.read(|db| db.prepare(sql)?.query_map(values, |row| row.get(0))?.collect())
    }

    fn summaries(&self, viewer: Viewer, since: f64, limit: usize) -> Result<Vec<Summary>> {
        let user = only_user(viewer);
        let sql = format!(
            "SELECT summary FROM recorded_sessions WHERE {} timestamp >= ?2 \
             ORDER BY timestamp DESC, id DESC LIMIT ?3",
            if user.is_some() { "user = ?1 AND" } else { "" }
        );
        self.file.read(|db| {
            db.prepare(&sql)?
                .query_map(params![user, since, rows(limit)], |row| json(row, 0))?
                .collect()
        })
    }

    fn append(&self, journal: &Journal, mut entry: Entry, unless_exists: bool) -> Result<Entry> {
        let Journal { user, account } = journal;
        self.file.write(|db| {
            if unless_exists
                && let Some(first) = first_of_subject(db, journal, entry.subject.as_deref())?
            {
                return Ok(first);
            }
            // Times only rise, so they give the order of writing even if the clock steps back.
            let newest = "SELECT max(created_at) FROM journal WHERE user = ? AND account = ?";
            let newest: Option<i64> = db.query_row(newest, [user, account], |row| row.get(0))?;
            entry.created_at = entry.created_at.max(newest.unwrap_or(0).saturating_add(1));
            let Entry { id, created_at, body, subject, tags } = &entry;
            db.execute(
                "INSERT INTO journal (user, account, created_at, id, subject, tags, body) \
                 VALUES (?, ?, ?, ?, ?, ?, ?)",
                params![user, account, created_at, id, subject, encode(tags), body],
            )?;
            let number = db.last_insert_rowid();
            let mut add_tag = db.prepare("INSERT INTO journal_tags VALUES (?, ?, ?, ?, ?)")?;
            for index in entry.indexes() {
                if let Index::Tag(tag) = index {
                    add_tag.execute(params![user, account, tag, entry.created_at, number])?;
                }
            }
            Ok(entry)
        })
    }

    fn entries(
        &self,
        journal: &Journal,
        indexes: &[Index],
        span: &Span,
        limit: usize,
    ) -> Result<Vec<Entry>> {
        self.file.read(|db| {
            let mut found = Vec::new();
            for index in indexes {
                let (source, key) = match index {
                    Index::All => ("journal AS listed WHERE", None),
                    Index::Subject(subject) => (
                        "journal AS listed INDEXED BY journal_by_subject WHERE subject = ?1 AND",
                        Some(subject),
                    ),
                    Index::Tag(tag) => (
                        "journal_tags AS listed CROSS JOIN journal USING (number) \
                         WHERE tag = ?1 AND",
                        Some(tag),
                    ),
                };
                // No two entries of a journal have one time, so the id has no part in the order.
                let mut statement = db.prepare_cached(&format!(
                    "SELECT id, listed.created_at, body, subject, tags FROM {source} \
                     listed.user = ?2 AND listed.account = ?3 \
                     AND listed.created_at >= ?4 AND listed.created_at < ?5 \
                     ORDER BY listed.created_at DESC LIMIT ?6"
                ))?;
                let Journal { user, account } = journal;
                let values = params![key, user, account, span.since, span.before.0, rows(limit)];
                for listed in statement.query_map(values, entry)? {
                    found.push(listed?);
                }
            }
            Ok(found)
        })
    }

    fn add_token(&self, holder: &Holder, hash: &str) -> Result<bool> {
        let sql = "INSERT INTO tokens VALUES (?, ?, ?) ON CONFLICT (user) DO NOTHING";
        self.file
            .write(|db| Ok(db.execute(sql, params![holder.user, hash, holder.created_at])? == 1))
    }

    fn remove_token(&self, user: &str) -> Result<bool> {
        // Looking first keeps a mistyped --db from making a file.
        let sql = "SELECT 1 FROM tokens WHERE user = ?";
        if !self.file.read(|db| db.prepare(sql)?.exists([user]))? {
            return Ok(false);
        }
        self.file.write(|db| Ok(db.execute("DELETE FROM tokens WHERE user = ?", [user])? == 1))
    }

    fn token_holders(&self) -> Result<Vec<Holder>> {
        let holder = |row: &Row| Ok(Holder { user: row.get(0)?, created_at: row.get(1)? });
        self.file.read(|db| {
            db.prepare("SELECT user, created_at FROM tokens ORDER BY user")?
                .query_map([], holder)?
                .collect()
        })
    }

    fn user_of_token(&self, hash: &str) -> Result<Option<String>> {
        self.file.read(|db| {
            db.query_row("SELECT user FROM tokens WHERE sha256 = ?", [hash], |row| row.get(0))
                .optional()
        })
    }
}

fn first_of_subject(
    db: &Connection,
    journal: &Journal,
    subject: Option<&str>,
) -> rusqlite::Result<Option<Entry>> {
    let sql = "SELECT id, created_at, body, subject, tags \
               FROM journal INDEXED BY journal_by_subject \
               WHERE user = ? AND account = ? AND subject = ? ORDER BY created_at LIMIT 1";
    db.query_row(sql, params![journal.user, journal.account, subject], entry).optional()
}

fn entry(row: &Row) -> rusqlite::Result<Entry> {
    Ok(Entry {
        id: row.get(0)?,
        created_at: row.get(1)?,
        body: row.get(2)?,
        subject: row.get(3)?,
        tags: json(row, 4)?,
    })
}

fn json<T: DeserializeOwned>(row: &Row, column: usize) -> rusqlite::Result<T> {
    decode(row.get_ref(column)?.as_bytes()?).map_err(|error| {
        rusqlite::Error::FromSqlConversionFailure(column, Type::Text, error.into())
    })
}

fn only_user(viewer: Viewer<'_>) -> Option<&str> {
    match viewer {
        Viewer::Owner => None,
        Viewer::Only(user) => Some(user),
    }
}

fn rows(limit: usize) -> i64 {
    limit.try_into().unwrap_or(i64::MAX)
}
