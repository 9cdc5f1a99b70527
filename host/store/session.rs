//! Recorded sessions: keeping them, finding them, and putting them in the form that the guest takes.

use std::collections::BTreeMap;
use std::time::{SystemTime, UNIX_EPOCH};

use serde::{Deserialize, Serialize};
use uuid::Uuid;

use super::{LoopResult, LoopTurn, OWNER, Store, check_length, tokens};
use crate::Result;
use crate::types::{Json, RecordedBlock, RecordedCall, RecordedSession, RecordedToolCount, RecordedTurn};

pub const MIN_PREFIX: usize = 8;

const MAX_MODEL_CHARS: usize = 2048;

// What a summary may leave out is set in `wit/recorded.wit`.
const SUMMARY_PROMPT_CHARS: usize = 1000;
const LONG_TURN_TOKENS: u64 = 100_000;

/// Enough to show that a prefix is ambiguous.
const MAX_CANDIDATES: usize = 3;

/// Whose sessions a caller sees.
#[derive(Clone, Copy)]
pub enum Viewer<'a> {
    Owner,
    Only(&'a str),
}

impl<'a> Viewer<'a> {
    pub fn of(user: &'a str) -> Self {
        if user == OWNER { Self::Owner } else { Self::Only(user) }
    }

    pub fn sees(self, user: &str) -> bool {
        !matches!(self, Self::Only(own) if own != user)
    }
}

#[derive(Serialize, Deserialize)]
pub struct Session {
    pub id: String,
    pub user: String,
    /// Seconds since the epoch.
    pub timestamp: f64,
    pub prompt: String,
    pub model: String,
    pub loop_result: LoopResult,
}

/// What lists and totals need of a session. It is stored beside it, so that they never read a trace.
#[derive(Serialize, Deserialize)]
pub struct Summary {
    id: String,
    timestamp: f64,
    prompt: String,
    model: String,
    input_tokens: u64,
    output_tokens: u64,
    cache_read_input_tokens: u64,
    cache_write_input_tokens: u64,
    total_tokens: u64,
    latency_ms: f64,
    /// Tool, status and calls.
    tool_counts: Vec<(String, String, u64)>,
    long_turns: Vec<LoopTurn>,
}

impl Store {
    /// Stores one run of an agent loop as a session of `user`, usually [`OWNER`], and returns its id.
    /// The inspector's tools and commands then report on it as they do on a transcript.
    ///
    /// ```
    /// use subwatch::{LoopCall, LoopResult, LoopTurn, OWNER, Store};
    ///
    /// # let folder = tempfile::tempdir()?;
    /// let store = Store::at(folder.path().join("store.db")); // or Store::standard()
    /// let run = LoopResult {
    ///     trace: vec![LoopCall { tool: "ping".into(), args: serde_json::json!({"host": "db"}), status: "ok".into() }],
    ///     turns: vec![LoopTurn { input_tokens: 900, output_tokens: 40, latency_ms: 612.5, ..Default::default() }],
    ///     input_tokens: 900,
    ///     output_tokens: 40,
    ///     total_tokens: 940,
    ///     latency_ms: 700.0,
    ///     context_blocks: None,
    /// };
    /// let id = store.record_session(OWNER, "Is the database up?", "claude-sonnet-4-6", run)?;
    /// assert_eq!(id.len(), 36);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn record_session(&self, user: &str, prompt: &str, model_id: &str, loop_result: LoopResult) -> Result<String> {
        tokens::check_user(user)?;
        check_length("model_id", model_id, MAX_MODEL_CHARS)?;
        loop_result.check()?;
        let (id, user, prompt, model) = (Uuid::new_v4().to_string(), user.into(), prompt.into(), model_id.into());
        let session = Session { id: id.clone(), user, timestamp: now(), prompt, model, loop_result };
        self.backend()?.add_sessions(&[session])?;
        Ok(id)
    }

    pub(crate) fn session(&self, user: &str, id: &str) -> Result<Option<RecordedSession>> {
        Ok(self.backend()?.session(Viewer::of(user), id)?.map(Into::into))
    }

    /// A few of the ids that `prefix` could stand for.
    pub(crate) fn session_ids(&self, user: &str, prefix: &str) -> Result<Vec<String>> {
        if prefix.chars().count() < MIN_PREFIX {
            return Ok(Vec::new());
        }
        self.backend()?.session_ids(Viewer::of(user), prefix, MAX_CANDIDATES)
    }

    /// The newest `limit` of the last so many seconds, oldest first: of equal times the guest lists the last first.
    pub(crate) fn summaries(&self, user: &str, seconds: f64, limit: usize) -> Result<Vec<RecordedSession>> {
        // The guest draws the line; a second more covers its rounding.
        let since = (now() - seconds - 1.0).max(0.0);
        Ok(self.backend()?.summaries(Viewer::of(user), since, limit)?.into_iter().rev().map(Into::into).collect())
    }
}

fn now() -> f64 {
    SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_secs_f64()
}

impl Session {
    pub fn summary(&self) -> Summary {
        let run = &self.loop_result;
        let mut counts = BTreeMap::<(&str, &str), u64>::new();
        run.trace.iter().for_each(|call| *counts.entry((&call.tool, &call.status)).or_default() += 1);
        let sum =
            |tokens: fn(&LoopTurn) -> Option<u64>| run.turns.iter().filter_map(tokens).fold(0, u64::saturating_add);
        let is_long = |turn: &&LoopTurn| {
            let cached = [turn.cache_read_input_tokens, turn.cache_write_input_tokens];
            cached.into_iter().flatten().fold(turn.input_tokens, u64::saturating_add) > LONG_TURN_TOKENS
        };
        Summary {
            id: self.id.clone(),
            timestamp: self.timestamp,
            prompt: self.prompt.chars().take(SUMMARY_PROMPT_CHARS).collect(),
            model: self.model.clone(),
            input_tokens: run.input_tokens,
            output_tokens: run.output_tokens,
            cache_read_input_tokens: sum(|turn| turn.cache_read_input_tokens),
            cache_write_input_tokens: sum(|turn| turn.cache_write_input_tokens),
            total_tokens: run.total_tokens,
            latency_ms: run.latency_ms,
            tool_counts: counts
                .into_iter()
                .map(|((tool, status), calls)| (tool.into(), status.into(), calls))
                .collect(),
            long_turns: run.turns.iter().filter(is_long).cloned().collect(),
        }
    }
}

impl From<Summary> for RecordedSession {
    fn from(summary: Summary) -> Self {
        let count = |(tool, status, calls)| RecordedToolCount { tool, status, calls };
        Self {
            session_id: summary.id,
            prompt: summary.prompt,
            model: summary.model,
            timestamp: summary.timestamp,
            input_tokens: summary.input_tokens,
            output_tokens: summary.output_tokens,
            cache_read_input_tokens: summary.cache_read_input_tokens,
            cache_write_input_tokens: summary.cache_write_input_tokens,
            total_tokens: summary.total_tokens,
            latency_ms: summary.latency_ms,
            tool_counts: summary.tool_counts.into_iter().map(count).collect(),
            turns: summary.long_turns.iter().map(recorded_turn).collect(),
            trace: Vec::new(),
            context_blocks: Vec::new(),
        }
    }
}

impl From<Session> for RecordedSession {
    fn from(session: Session) -> Self {
        let (summary, run) = (session.summary(), session.loop_result);
        let trace = run.trace.into_iter().map(|call| RecordedCall {
            tool: call.tool,
            args: Json { raw_json: call.args.to_string() },
            status: call.status,
        });
        let blocks = run.context_blocks.into_iter().flatten().map(|block| RecordedBlock {
            category: block.category,
            label: block.label,
            char_count: block.char_count,
            token_estimate: block.token_estimate,
            turn_n: block.turn_n,
            status: block.status,
        });
        Self {
            prompt: session.prompt,
            turns: run.turns.iter().map(recorded_turn).collect(),
            trace: trace.collect(),
            context_blocks: blocks.collect(),
            ..summary.into()
        }
    }
}

fn recorded_turn(turn: &LoopTurn) -> RecordedTurn {
    RecordedTurn {
        input_tokens: turn.input_tokens,
        output_tokens: turn.output_tokens,
        cache_read_input_tokens: turn.cache_read_input_tokens.unwrap_or(0),
        cache_write_input_tokens: turn.cache_write_input_tokens.unwrap_or(0),
        latency_ms: turn.latency_ms,
    }
}
