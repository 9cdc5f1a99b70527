//! What a host knows and the guest cannot: who calls, the user's prices and time zone, the store.

use alloc::string::String;
use alloc::vec::Vec;

use serde::{Deserialize, Serialize};

use super::{AnyJson, LiveEvidence, Recent};

/// Every field may be left out, and a guest passes over those that it does not know.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Context {
    pub caller: Caller,
    pub mask: Mask,
    /// The text of a price file, whose models replace those of the built-in one.
    pub prices: Option<String>,
    /// Sessions to report on beside the logs. An id among them wins over a log's.
    pub recorded: Vec<RecordedSession>,
    /// Where days begin, oldest first. Without any, days are those of UTC.
    pub utc_offsets: Vec<UtcOffset>,
    pub live: LiveEvidence,
    /// What a host has found on a walk of its own, which spares the guest one.
    pub recent: Option<Recent>,
    /// The host's own caveats, which join those of the reply.
    pub notes: Vec<String>,
}

names! {
    /// In which replies secrets are masked.
    #[derive(Default)]
    pub enum Mask {
        /// In all but those of the tail tools and `read_line`.
        #[default]
        Summaries = "summaries",
        All = "all",
        None = "none",
    }
}

impl core::str::FromStr for Mask {
    type Err = &'static str;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        Self::named(name).ok_or("expected summaries, all or none")
    }
}

/// What is known of the agent that asks, to find its session.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Caller {
    /// The id of the tool call that asks, which appears in the caller's own log.
    pub tool_use_id: Option<String>,
    /// The session that the call itself names as its own.
    pub calling_session_id: Option<String>,
    /// The agent that the call itself names as its own.
    pub calling_agent_id: Option<String>,
    /// The session that its environment names.
    pub session_id: Option<String>,
    /// The folder in which a person ran the command.
    pub folder: Option<String>,
}

/// From `since` on, local time is `seconds` ahead of UTC.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct UtcOffset {
    pub since: f64,
    pub seconds: i32,
}

/// A session that an agent loop reported itself, or its summary. `wit/recorded.wit` describes the
/// fields, and what a summary may leave out.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct RecordedSession {
    pub session_id: String,
    pub prompt: String,
    pub model: String,
    pub timestamp: f64,
    pub input_tokens: u64,
    pub output_tokens: u64,
    pub cache_read_input_tokens: u64,
    pub cache_write_input_tokens: u64,
    pub total_tokens: u64,
    pub latency_ms: f64,
    pub tool_counts: Vec<RecordedToolCount>,
    pub turns: Vec<RecordedTurn>,
    pub trace: Vec<RecordedCall>,
    pub context_blocks: Vec<RecordedBlock>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct RecordedToolCount {
    pub tool: String,
    pub status: String,
    pub calls: u64,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct RecordedTurn {
    pub input_tokens: u64,
    pub output_tokens: u64,
    pub cache_read_input_tokens: u64,
    pub cache_write_input_tokens: u64,
    pub latency_ms: f64,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct RecordedCall {
    pub tool: String,
    pub args: AnyJson,
    pub status: String,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct RecordedBlock {
    pub category: String,
    pub label: String,
    pub char_count: u64,
    pub token_estimate: u64,
    pub turn_n: Option<u32>,
    pub status: Option<String>,
}
