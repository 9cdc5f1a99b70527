//! Databases as OpenCode keeps them, written by SQLite itself.

use rusqlite::{Connection, params};
use serde_json::Value;

use super::{CWD, LogText};
use crate::path;

pub const NAME: &str = "opencode.db";

/// Each log is a session, and each of its lines a message: `{"data": …, "parts": […]}`. One of
/// version 2 has a `type`. The first may have the session's `parent`, `title` and `began`.
pub fn of(sessions: &[&LogText]) -> Vec<u8> {
    let file = tempfile::NamedTempFile::new().unwrap();
    let database = Connection::open(file.path()).unwrap();
    database.execute_batch("PRAGMA synchronous = OFF; BEGIN").unwrap();
    database.execute_batch(include_str!("../../../fixtures/opencode.sql")).unwrap();
    database.execute("INSERT INTO account VALUES ('a', 'hidden-token')", []).unwrap();
    for log in sessions {
        let rows: Vec<Value> = log.lines.iter().map(|line| line.parse().unwrap()).collect();
        add_session(&database, path::split(&log.name).1, &rows);
    }
    database.execute_batch("COMMIT").unwrap();
    std::fs::read(file.path()).unwrap()
}

fn add_session(database: &Connection, session: &str, rows: &[Value]) {
    let add = |table: &str, values: &[&dyn rusqlite::ToSql]| {
        let marks = vec!["?"; values.len()].join(",");
        database.execute(&format!("INSERT INTO {table} VALUES ({marks})"), values).unwrap();
    };
    let first = &rows[0];
    let is_version_2 = first["type"].is_string();
    let mut time = first["data"]["time"]["created"].as_i64();
    let (title, began) = (first["title"].as_str().unwrap_or(""), first["began"].as_i64().or(time));
    let sessions = if is_version_2 { "session_v2" } else { "session" };
    add(sessions, params![session, first["parent"].as_str(), CWD, title, 0.5, began]);
    for (place, row) in (0..).zip(rows) {
        let id = format!("msg_{session}_{is_version_2}_{place:04}");
        let data = row["data"].to_string();
        time = row["data"]["time"]["created"].as_i64().or(time);
        match is_version_2 {
            true => add(
                "session_message",
                params![id, session, row["type"].as_str(), place, time, time, data],
            ),
            false => add("message", params![id, session, time, time, data]),
        }
        for (ordinal, part) in (0..).zip(row["parts"].as_array().into_iter().flatten()) {
            match is_version_2 {
                true => add("session_part", params![id, ordinal, time, part.to_string()]),
                false => {
                    add("part", params![format!("{id}_{ordinal:04}"), id, time, part.to_string()])
                }
            }
        }
    }
}
