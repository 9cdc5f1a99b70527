//! Tokens. Newer versions write a record before each response. Older ones give at most a message's
//! output, and the rest as they shut down.

use crate::api::SideRequest;
use crate::client::Emit;
use crate::event::{Event, ResponseId, Tokens, Total, TotalCovers, Usage};
use crate::json::Json;

pub fn record<'a>(id: Json, counts: Json<'a>, emit: Emit<'_, 'a>) {
    if !counts.is_object() {
        return;
    }
    let [model, window] = counts.pick(["model", "maxPromptTokens"]);
    emit(Event::Window { model: model.string(), tokens: window.count() });
    let usage = Usage::new(ResponseId::of(id), model, tokens(counts));
    emit(Event::Usage(Usage { precedes_blocks: true, ..usage }));
}

/// A message without a model is the client's own, as when it fetches a subagent's report.
pub fn of_message<'a>(id: Json, message: Json<'a>, emit: Emit<'_, 'a>) {
    let [model, output] = message.pick(["model", "outputTokens"]);
    if model.exists() || output.exists() {
        let tokens = Tokens { output: output.count(), ..Tokens::default() };
        let unknown = Usage::unknown(ResponseId::of(id), model);
        emit(Event::Usage(Usage { tokens, is_stand_in: true, ..unknown }));
    }
}

pub fn of_compaction<'a>(id: Json, counts: Json<'a>, emit: Emit<'_, 'a>) {
    if counts.is_object() {
        let usage = Usage::new(ResponseId::of(id), counts.get("model"), tokens(counts));
        emit(Event::Usage(usage.beside_conversation(SideRequest::Compaction)));
    }
}

pub fn at_shutdown(data: Json, emit: Emit) {
    // The versions that write this also write a record of each response.
    if data.get("accountingSnapshot").exists() {
        return;
    }
    let models = data.get("modelMetrics").members();
    let by_model =
        models.map(|(name, it)| (name.decode().into(), tokens(it.get("usage")))).collect();
    emit(Event::Total(Total { by_model, covers: TotalCovers::Conversation }));
}

/// The input includes both caches, and the output the reasoning.
fn tokens(counts: Json) -> Tokens {
    let [sent, cache_read, cache_write, output] = counts
        .pick(["inputTokens", "cacheReadTokens", "cacheWriteTokens", "outputTokens"])
        .map(Json::count);
    Tokens::from_sent(sent, cache_read, cache_write, output)
}
