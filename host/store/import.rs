//! Copying the sessions out of an mcp-context-inspector database.
//!
//! Its tables gained columns over time and any value may be null, so only the session id is
//! required.

use std::collections::HashMap;
use std::path::Path;

use rusqlite::types::ValueRef;
use rusqlite::{Connection, Row};
use serde::Serialize;
use serde_json::Value;

use super::loop_result::{is_measure, is_too_deep};
use super::session::Session;
use super::sqlite::file::{self, Kind};
use super::{LoopBlock, LoopCall, LoopResult, LoopTurn, Store};
use crate::{Error, ErrorKind, Result};

/// Sessions in one write: few enough that other writers hardly wait.
const SESSIONS_PER_WRITE: usize = 200;

#[derive(Serialize)]
pub struct Imported {
    pub imported: usize,
    pub already_stored: usize,
}

impl Store {
    /// The sessions become `user`'s. `progress` is told how many are done, and of how many.
    pub(crate) fn import(
        &self,
        user: &str,
        source: &Path,
        progress: impl Fn(usize, usize),
    ) -> Result<Imported> {
        let sessions = read_database(source, user)?;
        let mut imported = 0;
        for (index, batch) in sessions.chunks(SESSIONS_PER_WRITE).enumerate() {
            progress(index * SESSIONS_PER_WRITE, sessions.len());
            imported += self.backend()?.add_sessions(batch)?;
        }
        Ok(Imported { imported, already_stored: sessions.len() - imported })
    }
}

fn read_database(path: &Path, user: &str) -> Result<Vec<Session>> {
    let invalid = |cause: &str| refusal(ErrorKind::InvalidArgument, path, cause);
    let unreadable = |error: rusqlite::Error| invalid(&format!("cannot be read: {error}"));
    if !path.exists() {
        return Err(refusal(ErrorKind::NotFound, path, "does not exist"));
    }
    let absolute_path = match std::path::absolute(path) {
        Ok(absolute_path) if absolute_path.is_file() => absolute_path,
        _ => return Err(invalid("is not a file")),
    };
    let source = file::connect(&absolute_path).map_err(unreadable)?;
    // One transaction gives one snapshot, in case the inspector is still running.
    source.execute_batch("PRAGMA query_only = ON; BEGIN").map_err(unreadable)?;
    match Kind::of(&source).map_err(unreadable)? {
        Kind::Inspector => read_sessions(&source, user).map_err(unreadable),
        Kind::Store(_) => Err(invalid("is a subwatch store already, for use with --db")),
        Kind::Empty | Kind::Foreign => Err(invalid("lacks the inspector's tables")),
    }
}

fn refusal(kind: ErrorKind, path: &Path, cause: &str) -> Error {
    let path = path.display();
    kind.because(format!("{path} {cause}. Name the metrics.db of mcp-context-inspector."))
}

fn read_sessions(source: &Connection, user: &str) -> rusqlite::Result<Vec<Session>> {
    let mut turns = rows_by_session(source, "turns", "turn_n", read_turn)?;
    let mut calls = rows_by_session(source, "tool_calls", "seq", read_call)?;
    let mut blocks = rows_by_session(source, "context_blocks", "seq", read_block)?;
    let mut statement =
        source.prepare("SELECT * FROM sessions WHERE session_id <> '' ORDER BY rowid")?;
    let mut rows = statement.query([])?;
    let mut sessions = Vec::new();
    while let Some(row) = rows.next()? {
        let id = text(row, "session_id").unwrap_or_default();
        let loop_result = LoopResult {
            trace: calls.remove(&id).unwrap_or_default(),
            turns: turns.remove(&id).unwrap_or_default(),
            input_tokens: count(row, "input_tokens").unwrap_or(0),
            output_tokens: count(row, "output_tokens").unwrap_or(0),
            total_tokens: count(row, "total_tokens").unwrap_or(0),
            latency_ms: measure(row, "latency_ms").unwrap_or(0.0),
            context_blocks: blocks.remove(&id),
        };
        sessions.push(Session {
            id,
            user: user.into(),
            timestamp: measure(row, "timestamp").unwrap_or(0.0),
            prompt: text(row, "prompt").unwrap_or_default(),
            model: text(row, "model").unwrap_or_default(),
            loop_result,
        });
    }
    Ok(sessions)
}

/// These tables have no index, so each is read once and not once a session.
fn rows_by_session<T>(
    source: &Connection,
    table: &str,
    order_column: &str,
    read_row: fn(&Row) -> T,
) -> rusqlite::Result<HashMap<String, Vec<T>>> {
    let mut by_session = HashMap::<String, Vec<T>>::new();
    if !file::has_table(source, table)? {
        return Ok(by_session);
    }
    let mut statement =
        source.prepare(&format!("SELECT * FROM {table} ORDER BY {order_column}, rowid"))?;
    let mut rows = statement.query([])?;
    while let Some(row) = rows.next()? {
        let session_id = text(row, "session_id").unwrap_or_default();
        by_session.entry(session_id).or_default().push(read_row(row));
    }
    Ok(by_session)
}

fn read_turn(row: &Row) -> LoopTurn {
    LoopTurn {
        input_tokens: count(row, "input_tokens").unwrap_or(0),
        output_tokens: count(row, "output_tokens").unwrap_or(0),
        latency_ms: measure(row, "latency_ms").unwrap_or(0.0),
        cache_read_input_tokens: count(row, "cache_read_input_tokens"),
        cache_write_input_tokens: count(row, "cache_write_input_tokens"),
    }
}

fn read_call(row: &Row) -> LoopCall {
    LoopCall {
        tool: text(row, "tool_name").unwrap_or_default(),
        args: text(row, "args").map_or(Value::Null, json_or_text),
        status: text(row, "status").unwrap_or_default(),
    }
}

/// Python writes NaN, which is not JSON. Such arguments are kept as their text.
fn json_or_text(arguments: String) -> Value {
    match arguments.parse() {
        Ok(json) if !is_too_deep(&json) => json,
        _ => Value::String(arguments),
    }
}

fn read_block(row: &Row) -> LoopBlock {
    LoopBlock {
        category: text(row, "category").unwrap_or_default(),
        label: text(row, "label").unwrap_or_default(),
        char_count: count(row, "char_count").unwrap_or(0),
        token_estimate: count(row, "token_estimate").unwrap_or(0),
        turn_n: count(row, "turn_n").and_then(|turn| turn.try_into().ok()),
        status: text(row, "status"),
    }
}

fn text(row: &Row, column: &str) -> Option<String> {
    match row.get_ref(column) {
        Ok(ValueRef::Text(bytes) | ValueRef::Blob(bytes)) => {
            Some(String::from_utf8_lossy(bytes).into_owned())
        }
        _ => None,
    }
}

fn measure(row: &Row, column: &str) -> Option<f64> {
    match row.get(column) {
        Ok(number) if is_measure(number) => Some(number),
        _ => None,
    }
}

fn count(row: &Row, column: &str) -> Option<u64> {
    if let Ok(ValueRef::Integer(whole)) = row.get_ref(column) {
        return whole.try_into().ok();
    }
    Some(measure(row, column)?.round() as u64)
}
