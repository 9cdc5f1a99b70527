//! The tables of sessions, messages and parts. No other table is ever read.
//!
//! A message becomes this line. `session` is in the first alone, and `is_copied` in those that a
//! fork has copied.
//!
//! ```text
//! {"type":"opencode/user","timestamp":"…","id":"msg_…","session":{…},"message":{…},"parts":[…]}
//! ```

use jiff::Timestamp;
use serde_json::json;

use super::TYPE_PREFIX;
use crate::json::Json;
use crate::prelude::*;
use crate::source::sqlite::{Index, Snapshot, Table, Value};
use crate::source::{FileKind, MAX_MADE_BYTES, Stat};

/// A first message can be dated a moment before its session.
const MAX_MILLIS_BEFORE_SESSION: i64 = 1000;

/// The tables of one major version, each with the columns that give the order of its rows.
struct Names {
    sessions: &'static str,
    messages: (&'static str, [&'static str; 2]),
    parts: (&'static str, [&'static str; 2]),
}

/// A database that was upgraded keeps the stale tables of version 1, so version 2 comes first.
const VERSIONS: [Names; 2] = [
    Names {
        sessions: "session_v2",
        messages: ("session_message", ["session_id", "seq"]),
        parts: ("session_part", ["message_id", "ordinal"]),
    },
    Names {
        sessions: "session",
        messages: ("message", ["session_id", "time_created"]),
        parts: ("part", ["message_id", "id"]),
    },
];

struct Indexed {
    table: Rc<Table>,
    index: Index,
}

struct Tables {
    sessions: Indexed,
    by_parent: Index,
    messages: Indexed,
    /// Early builds of version 2 have no such table.
    parts: Option<Indexed>,
}

impl Tables {
    /// Those of each version that the database has.
    fn all(database: &Snapshot, path: &str) -> Result<Vec<Self>> {
        let mut all = Vec::new();
        for names in VERSIONS.iter().filter(|names| database.table(names.sessions).is_some()) {
            all.push(Self::named(database, names).ok_or_else(|| {
                Error::NotALog(format!(
                    "{path} lacks a table or an index that OpenCode's database has in the versions \
                     that subwatch knows. Update subwatch."
                ))
            })?);
        }
        Ok(all)
    }

    fn named(database: &Snapshot, names: &Names) -> Option<Self> {
        let indexed = |name, columns: &[&str]| {
            let table = database.table(name)?;
            Some(Indexed { index: table.index(columns)?, table })
        };
        let sessions = indexed(names.sessions, &["id"])?;
        let parts = match database.table(names.parts.0) {
            Some(_) => Some(indexed(names.parts.0, &names.parts.1)?),
            None => None,
        };
        let messages = indexed(names.messages.0, &names.messages.1)?;
        Some(Self { by_parent: sessions.table.index(&["parent_id"])?, sessions, messages, parts })
    }

    /// Those that hold a session, and its row.
    fn of_session(database: &mut Snapshot, path: &str, id: &str) -> Result<Option<(Self, i64)>> {
        for tables in Self::all(database, path)? {
            if let Some(row) = database.find_last(tables.sessions.index, id)? {
                return Ok(Some((tables, row)));
            }
        }
        Ok(None)
    }

    fn parts_of<const N: usize>(
        &self,
        database: &mut Snapshot,
        message: &Value,
        columns: [&str; N],
    ) -> Result<Vec<[Value; N]>> {
        let Some(parts) = &self.parts else { return Ok(Vec::new()) };
        let rows = database.find(parts.index, &message.text())?;
        rows.into_iter().map(|row| database.row(&parts.table, row, columns)).collect()
    }
}

pub fn ids(database: &mut Snapshot, path: &str) -> Result<Vec<String>> {
    let mut ids = Vec::new();
    for tables in Tables::all(database, path)? {
        ids.extend(database.keys(tables.sessions.index)?);
    }
    ids.sort_unstable();
    ids.dedup();
    Ok(ids)
}

pub fn children(database: &mut Snapshot, path: &str, parent: &str) -> Result<Vec<String>> {
    let mut ids = Vec::new();
    for tables in Tables::all(database, path)? {
        for row in database.find(tables.by_parent, parent)? {
            let [id] = database.row(&tables.sessions.table, row, ["id"])?;
            ids.push(id.text().into_owned());
        }
    }
    Ok(ids)
}

/// The row of a session is not updated for each message, so its last message is looked at.
pub fn stat(database: &mut Snapshot, path: &str, id: &str) -> Result<Option<Stat>> {
    let Some((tables, _)) = Tables::of_session(database, path, id)? else { return Ok(None) };
    let mut stat = Stat { version: database.version, ..Stat::new(FileKind::Made, 0, 0) };
    if let Some(row) = database.find_last(tables.messages.index, id)? {
        let [message, updated] =
            database.row(&tables.messages.table, row, ["id", "time_updated"])?;
        let times = tables.parts_of(database, &message, ["time_updated"])?;
        let millis = times.iter().flatten().chain([&updated]).filter_map(Value::integer).max();
        stat.modified_nanos = millis.unwrap_or(0).saturating_mul(1_000_000);
        stat.size = 1;
    }
    Ok(Some(stat))
}

pub fn log(database: &mut Snapshot, path: &str, id: &str) -> Result<Option<Vec<u8>>> {
    let Some((tables, row)) = Tables::of_session(database, path, id)? else { return Ok(None) };
    let columns = ["parent_id", "directory", "title", "time_created"];
    let [parent, directory, title, began] = database.row(&tables.sessions.table, row, columns)?;
    let session = json!({
        "id": id, "parent": parent.text(), "directory": directory.text(), "title": title.text(),
    });
    let copied_before = began.integer().unwrap_or(0).saturating_sub(MAX_MILLIS_BEFORE_SESSION);

    let mut text = Vec::new();
    for row in database.find(tables.messages.index, id)? {
        let columns = ["id", "type", "time_created", "data"];
        let [message, kind, created, data] = database.row(&tables.messages.table, row, columns)?;
        let fields = Json::parse(data.bytes()).unwrap_or_default();
        let kind = if kind == Value::Null { fields.get("role").word() } else { kind.text() };
        // Only the message itself keeps its old time in a fork.
        let created =
            fields.get("time").get("created").number().map(|it| it as i64).or(created.integer());
        let timestamp = created.and_then(|millis| Timestamp::from_millisecond(millis).ok());
        let mut envelope = json!({
            "type": format!("{TYPE_PREFIX}{kind}"),
            "timestamp": timestamp.map(|it| format!("{it:.3}")),
            "id": message.text(),
        });
        if text.is_empty() {
            envelope["session"] = session.clone();
        }
        if created.is_some_and(|created| created < copied_before) {
            envelope["is_copied"] = true.into();
        }
        append_line(
            &mut text,
            &envelope.to_string(),
            &data,
            &tables.parts_of(database, &message, ["data"])?,
        );
        if text.len() as u64 > MAX_MADE_BYTES {
            return Err(Error::TooLarge(format!(
                "session {id} in {path} is larger than {} MiB. Ask about another one.",
                MAX_MADE_BYTES >> 20
            )));
        }
    }
    Ok(Some(text))
}

/// A row that holds no JSON makes a damaged line, which is reported as in any other log.
fn append_line(text: &mut Vec<u8>, envelope: &str, message: &Value, parts: &[[Value; 1]]) {
    let start = text.len();
    text.extend(envelope.strip_suffix('}').unwrap_or(envelope).as_bytes());
    text.extend(b",\"message\":");
    text.extend(message.bytes());
    text.extend(b",\"parts\":[");
    text.extend(parts.iter().map(|[part]| part.bytes()).collect::<Vec<_>>().join(&b','));
    text.extend(b"]}");
    text[start..].iter_mut().filter(|byte| **byte == b'\n').for_each(|byte| *byte = b' ');
    text.push(b'\n');
}
