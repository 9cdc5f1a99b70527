//! The client's own totals: `cost-state` in a transcript, and `result` in a stream.

use crate::client::Emit;
use crate::event::{Event, Tokens, Total, TotalCovers};
use crate::json::Json;
use crate::prelude::*;

/// `by_model` is a `modelUsage` object.
pub fn events(by_model: Json, covers: TotalCovers, emit: Emit) {
    let mut total = Total { by_model: Vec::new(), covers };
    for (id, usage) in by_model.members() {
        let [input, output, cache_read, cache_write, cache_write_1h, web_searches, window] = usage
            .pick([
                "inputTokens",
                "outputTokens",
                "cacheReadInputTokens",
                "cacheCreationInputTokens",
                "cacheCreationEphemeral1hInputTokens",
                "webSearchRequests",
                "contextWindow",
            ])
            .map(Json::count);
        // The id may end in a variant, such as `[1m]`, that the responses leave out.
        let id = id.start(200);
        let model = id.split('[').next().unwrap_or_default().to_owned();
        let window = if window > 0 { window } else { window_of_variant(&id).unwrap_or(0) };
        emit(Event::Window { model: Some(model.clone()), tokens: window });
        let tokens =
            Tokens { input, output, cache_read, cache_write, cache_write_1h, web_searches };
        total.by_model.push((model, tokens));
    }
    if !total.by_model.is_empty() {
        emit(Event::Total(total));
    }
}

pub fn window_of_variant(model_id: &str) -> Option<u64> {
    if model_id.to_ascii_lowercase().ends_with("[1m]") { Some(1_000_000) } else { None }
}
