//! Copying the sessions out of an mcp-context-inspector database.
//!
//! Its tables gained columns over time and any value may be null, so only the session id is required.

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
use crate::{ErrorKind, Result};

/// Sessions in one write: few enough that other writers hardly wait.
const BATCH: usize = 200;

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
        let (sessions, mut imported) = (read(source, user)?, 0);
        for (index, batch) in sessions.chunks(BATCH).enumerate() {
            progress(index * BATCH, sessions.len());
            imported += self.backend()?.add_sessions(batch)?;
        }
        Ok(Imported { imported, already_stored: sessions.len() - imported })
    }
}

fn read(path: &Path, user: &str) -> Result<Vec<Session>> {
    let refused = |kind: ErrorKind, cause: &str| {
        kind.because(format!(
            "{} {cause}. Name the metrics.db of mcp-context-inspector.",
            path.display()
        ))
    };
    let unreadable = |error: rusqlite::Error| {
        refused(ErrorKind::InvalidArgument, &format!("cannot be read: {error}"))
    };
    if !path.exists() {
        return Err(refused(ErrorKind::NotFound, "does not exist"));
    }
    let Some(absolute) = std::path::absolute(path).ok().filter(|path| path.is_file()) else {
        return Err(refused(ErrorKind::InvalidArgument, "is not a file"));
    };
    let source = file::connect(&absolute).map_err(unreadable)?;
    // One snapshot, in case the inspector is still running.
    source.execute_batch("PRAGMA query_only = ON; BEGIN").map_err(unreadable)?;
    match Kind::of(&source).map_err(unreadable)? {
        Kind::Inspector => sessions(&source, user).map_err(unreadable),
        Kind::Store(_) => Err(refused(
            ErrorKind::InvalidArgument,
            "is a subwatch store already, for use with --db",
        )),
        Kind::Empty | Kind::Foreign => {
            Err(refused(ErrorKind::InvalidArgument, "lacks the inspector's tables"))
        }
    }
}

fn sessions(source: &Connection, user: &str) -> rusqlite::Result<Vec<Session>> {
    let mut turns = by_session(source, "turns", "turn_n", turn)?;
    let mut calls = by_session(source, "tool_calls", "seq", call)?;
    let mut blocks = by_session(source, "context_blocks", "seq", block)?;
    let session = |row: &Row| {
        let id = text(row, "session_id").unwrap_or_default();
        Ok(Session {
            user: user.into(),
            timestamp: measure(row, "timestamp").unwrap_or(0.0),
            prompt: text(row, "prompt").unwrap_or_default(),
            model: text(row, "model").unwrap_or_default(),
            loop_result: LoopResult {
                trace: calls.remove(&id).unwrap_or_default(),
                turns: turns.remove(&id).unwrap_or_default(),
                input_tokens: count(row, "input_tokens").unwrap_or(0),
                output_tokens: count(row, "output_tokens").unwrap_or(0),
                total_tokens: count(row, "total_tokens").unwrap_or(0),
                latency_ms: measure(row, "latency_ms").unwrap_or(0.0),
                context_blocks: blocks.remove(&id),
            },
            id,
        })
    };
    source
        .prepare("SELECT * FROM sessions WHERE session_id <> '' ORDER BY rowid")?
        .query_map([], session)?
        .collect()
}

/// These tables have no index, so each is read once and not once a session.
fn by_session<T>(
    source: &Connection,
    table: &str,
    order: &str,
    read: fn(&Row) -> T,
) -> rusqlite::Result<HashMap<String, Vec<T>>> {
    let mut grouped = HashMap::<_, Vec<_>>::new();
    if file::has_table(source, table)? {
        let mut statement =
            source.prepare(&format!("SELECT * FROM {table} ORDER BY {order}, rowid"))?;
        let mut rows = statement.query([])?;
        while let Some(row) = rows.next()? {
            grouped.entry(text(row, "session_id").unwrap_or_default()).or_default().push(read(row));
        }
    }
    Ok(grouped)
}

fn turn(row: &Row) -> LoopTurn {
    LoopTurn {
        input_tokens: count(row, "input_tokens").unwrap_or(0),
        output_tokens: count(row, "output_tokens").unwrap_or(0),
        latency_ms: measure(row, "latency_ms").unwrap_or(0.0),
        cache_read_input_tokens: count(row, "cache_read_input_tokens"),
        cache_write_input_tokens: count(row, "cache_write_input_tokens"),
    }
}

fn call(row: &Row) -> LoopCall {
    // Python writes NaN, which is not JSON. Such arguments are kept as their text.
    let parse = |args: String| {
        args.parse().ok().filter(|args| !is_too_deep(args)).unwrap_or(Value::String(args))
    };
    LoopCall {
        tool: text(row, "tool_name").unwrap_or_default(),
        args: text(row, "args").map_or(Value::Null, parse),
        status: text(row, "status").unwrap_or_default(),
    }
}

fn block(row: &Row) -> LoopBlock {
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
    Some(String::from_utf8_lossy(row.get_ref(column).ok()?.as_bytes().ok()?).into_owned())
}

fn measure(row: &Row, column: &str) -> Option<f64> {
    row.get(column).ok().filter(|number| is_measure(*number))
}

fn count(row: &Row, column: &str) -> Option<u64> {
    match row.get_ref(column).ok()? {
        ValueRef::Integer(whole) => whole.try_into().ok(),
        _ => measure(row, column).map(|number| number.round() as u64),
    }
}
