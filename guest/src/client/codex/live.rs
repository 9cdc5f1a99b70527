//! What Codex tells a hook after a call: a command's bare output, and not how it ended.

use crate::client::hook;
use crate::event::{Body, CallResult, FinishedCall};
use crate::json::Json;
use crate::prelude::*;

pub fn finished_call(payload: Json<'_>) -> Option<FinishedCall<'_>> {
    let response = payload.get("tool_response");
    let text = if response.is_object() { response.get("content") } else { response };
    let output = if text.exists() { Some(Body::Blocks(text).text().into_owned()) } else { None };
    Some(FinishedCall { output, ..hook::finished_call(payload)? })
}

/// What follows the header of a result, and the output in each command result that it prints.
pub fn outputs(result: &CallResult, text: &str) -> Vec<String> {
    let mut outputs = vec![text.split_once("Output:").map_or(text, |(_, rest)| rest).to_owned()];
    for block in result.details.items() {
        let printed = block.get("text").decoded();
        let output = Json::parse(printed.as_bytes()).unwrap_or_default().get("output");
        outputs.extend(output.text().map(|output| output.decode().into_owned()));
    }
    outputs
}
