//! Recorded sessions: keeping them, and finding them.

use std::time::{SystemTime, UNIX_EPOCH};

use serde::{Deserialize, Serialize};
use uuid::Uuid;

use super::{LoopResult, OWNER, Store, check_length, tokens};
use crate::Result;
use crate::api::RecordedSession;

pub const MIN_PREFIX: usize = 8;

const MAX_MODEL_CHARS: usize = 2048;

/// This many ids are enough to show that a prefix is ambiguous.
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
        match self {
            Self::Owner => true,
            Self::Only(own) => own == user,
        }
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

impl Store {
    /// Stores one run of an agent loop as a session of `user`, usually [`OWNER`], and returns its
    /// id. The inspector's tools and commands then report on it as they do on a transcript.
    ///
    /// ```
    /// use subwatch::{LoopCall, LoopResult, LoopTurn, OWNER, Store};
    ///
    /// # let folder = tempfile::tempdir()?;
    /// let store = Store::at(folder.path().join("store.db")); // or Store::standard()
    /// let args = serde_json::json!({"host": "db"});
    /// let run = LoopResult {
    ///     trace: vec![LoopCall { tool: "ping".into(), args, status: "ok".into() }],
    ///     turns: vec![LoopTurn {
    ///         input_tokens: 900,
    ///         output_tokens: 40,
    ///         latency_ms: 612.5,
    ///         ..Default::default()
    ///     }],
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
    pub fn record_session(
        &self,
        user: &str,
        prompt: &str,
        model_id: &str,
        loop_result: LoopResult,
    ) -> Result<String> {
        tokens::check_user(user)?;
        check_length("model_id", model_id, MAX_MODEL_CHARS)?;
        loop_result.check()?;
        let id = Uuid::new_v4().to_string();
        let session = Session {
            id: id.clone(),
            user: user.into(),
            timestamp: now(),
            prompt: prompt.into(),
            model: model_id.into(),
            loop_result,
        };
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

    /// The newest `limit` sessions of the last `seconds`. They come oldest first, because the guest
    /// lists sessions of equal time in the reverse of the order in which it got them.
    pub(crate) fn summaries(
        &self,
        user: &str,
        seconds: f64,
        limit: usize,
    ) -> Result<Vec<RecordedSession>> {
        // The guest decides which sessions lie in the period, and it rounds times. One extra second
        // makes sure that it gets every session that it might count.
        let since = (now() - seconds - 1.0).max(0.0);
        let newest_first = self.backend()?.summaries(Viewer::of(user), since, limit)?;
        Ok(newest_first.into_iter().rev().map(Into::into).collect())
    }
}

fn now() -> f64 {
    SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_secs_f64()
}
