//! A session's summary, and both in the form that the guest takes.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::value::to_raw_value;

use super::LoopTurn;
use super::session::Session;
use crate::api::{
    AnyJson, RecordedBlock, RecordedCall, RecordedSession, RecordedToolCount, RecordedTurn,
};

// What a summary may leave out is set in `wit/recorded.wit`.
const SUMMARY_PROMPT_CHARS: usize = 1000;
const LONG_TURN_TOKENS: u64 = 100_000;

/// What lists and totals need of a session. It is stored beside it, so they never read a trace.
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

impl Session {
    pub fn summary(&self) -> Summary {
        let run = &self.loop_result;
        let mut counts = BTreeMap::<(&str, &str), u64>::new();
        run.trace
            .iter()
            .for_each(|call| *counts.entry((&call.tool, &call.status)).or_default() += 1);
        let sum = |tokens: fn(&LoopTurn) -> Option<u64>| {
            run.turns.iter().filter_map(tokens).fold(0, u64::saturating_add)
        };
        let is_long = |turn: &&LoopTurn| {
            let cached = [turn.cache_read_input_tokens, turn.cache_write_input_tokens];
            cached.into_iter().flatten().fold(turn.input_tokens, u64::saturating_add)
                > LONG_TURN_TOKENS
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
        let summary = session.summary();
        let run = session.loop_result;
        let trace = run.trace.into_iter().map(|call| RecordedCall {
            tool: call.tool,
            args: AnyJson(to_raw_value(&call.args).unwrap_or_default()),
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
