//! What an agent loop reports of one run. These names are also those of the stored format.

use schemars::transform::Transform;
use schemars::{JsonSchema, Schema};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::{ErrorKind, Result};

const MAX_DEPTH: usize = 100;

/// What an agent loop did for one prompt.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[schemars(transform = DescribeOnly(&["input_tokens", "context_blocks"]))]
pub struct LoopResult {
    /// The tool calls, in order.
    pub trace: Vec<LoopCall>,
    /// The model responses, in order.
    pub turns: Vec<LoopTurn>,
    /// Uncached, over all turns.
    pub input_tokens: u64,
    /// Over all turns.
    pub output_tokens: u64,
    /// As the loop counts them.
    pub total_tokens: u64,
    /// Of the whole run.
    pub latency_ms: f64,
    /// What entered the context window, in order.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub context_blocks: Option<Vec<LoopBlock>>,
}

/// One tool call.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[schemars(transform = DescribeOnly(&["status"]))]
pub struct LoopCall {
    /// The tool's name.
    pub tool: String,
    /// Its arguments.
    #[schemars(with = "Map<String, Value>")]
    pub args: Value,
    /// Such as ok or error.
    pub status: String,
}

/// One model response.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[schemars(transform = DescribeOnly(&[]))]
pub struct LoopTurn {
    /// The uncached part of the input.
    pub input_tokens: u64,
    /// What the model wrote.
    pub output_tokens: u64,
    /// How long the response took.
    pub latency_ms: f64,
    /// Input that was read from the prompt cache.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cache_read_input_tokens: Option<u64>,
    /// Input that was written to the prompt cache.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cache_write_input_tokens: Option<u64>,
}

/// One thing that entered the context window.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[schemars(transform = DescribeOnly(&["category"]))]
pub struct LoopBlock {
    /// system, tools, user, reasoning, thinking, tool_call, tool_result or answer.
    pub category: String,
    /// A few words that name it.
    pub label: String,
    /// Its length.
    pub char_count: u64,
    /// About how many tokens it takes.
    pub token_estimate: u64,
    /// The turn that it belongs to, from 0.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub turn_n: Option<u32>,
    /// A tool result's status.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub status: Option<String>,
}

/// Keeps the descriptions of these fields in a record's schema, and drops the others. Rust readers
/// need every doc comment, but each byte of `tools/list` takes room in a model's context.
struct DescribeOnly(&'static [&'static str]);

impl Transform for DescribeOnly {
    fn transform(&mut self, schema: &mut Schema) {
        schema.remove("description");
        let Some(Value::Object(fields)) = schema.get_mut("properties") else { return };
        for (name, field) in fields {
            if let Value::Object(keywords) = field
                && !self.0.contains(&name.as_str())
            {
                keywords.shift_remove("description");
            }
        }
    }
}

impl LoopResult {
    /// Refuses what the types let through and the store could not give back.
    pub(super) fn check(&self) -> Result<()> {
        let bad_latency = |within: &str, latency: f64| {
            let cause = format!(
                "loop_result.{within}latency_ms is {latency}. Pass milliseconds, 0 or more."
            );
            Err(ErrorKind::InvalidArgument.because(cause))
        };
        if !is_measure(self.latency_ms) {
            return bad_latency("", self.latency_ms);
        }
        if let Some(index) = self.turns.iter().position(|turn| !is_measure(turn.latency_ms)) {
            return bad_latency(&format!("turns[{index}]."), self.turns[index].latency_ms);
        }
        match self.trace.iter().position(|call| is_too_deep(&call.args)) {
            Some(index) => Err(ErrorKind::TooLarge.because(format!(
                "loop_result.trace[{index}].args is nested over {MAX_DEPTH} deep. Flatten it."
            ))),
            None => Ok(()),
        }
    }
}

pub(super) fn is_measure(number: f64) -> bool {
    number.is_finite() && number >= 0.0
}

pub(super) fn is_too_deep(value: &Value) -> bool {
    fn exceeds(value: &Value, room: usize) -> bool {
        match value {
            Value::Array(items) => room == 0 || items.iter().any(|item| exceeds(item, room - 1)),
            Value::Object(members) => {
                room == 0 || members.values().any(|member| exceeds(member, room - 1))
            }
            _ => false,
        }
    }
    exceeds(value, MAX_DEPTH)
}
