//! Tokens and limits. A response has a running total in `token_count`, and in newer versions a
//! record of its own before that.

use crate::client::Emit;
use crate::event::{Event, ResponseId, Tokens, Usage};
use crate::json::Json;
use crate::key::Key;
use crate::time::Time;

pub fn record<'a>(payload: Json<'a>, emit: Emit<'_, 'a>) {
    let [response, model, usage, so_far] =
        payload.pick(["response_id", "model", "usage", "thread_token_usage"]);
    if !usage.is_object() {
        return;
    }
    tier_of_usage(payload, emit);
    // A local server may number its responses from 1 in each run, so the id alone is too little.
    let own = tokens(usage);
    let key = response.key().unwrap_or_default().and(key_of(own).0).and(key_of(tokens(so_far)).0);
    emit(Event::Usage(Usage::new(ResponseId::InLineage(key), model, own)));
}

/// The same count is written again and again. The running total, which only a new response moves,
/// serves as its id.
pub fn count<'a>(payload: Json<'a>, emit: Emit<'_, 'a>) {
    let [info, limits] = payload.pick(["info", "rate_limits"]);
    let [total, last, window] =
        info.pick(["total_token_usage", "last_token_usage", "model_context_window"]);
    emit(Event::Window { model: None, tokens: window.count() });
    if let Some(time) = limits.pick(["primary", "secondary"]).into_iter().filter_map(reset).max() {
        emit(Event::LimitResets(time));
    }
    let total = tokens(total);
    let last = tokens(last);
    if last.total() == 0 {
        return;
    }
    tier_of_usage(payload, emit);
    tier_of_usage(info, emit);
    let id =
        if total.total() > 0 { ResponseId::InLineage(key_of(total)) } else { ResponseId::Missing };
    emit(Event::Usage(Usage { is_stand_in: true, ..Usage::new(id, Json::default(), last) }));
}

pub fn tier(settings: Json) -> Event<'static> {
    Event::FastTier(matches!(&*settings.get("service_tier").word(), "priority" | "fast"))
}

/// Most versions name the tier only in the thread's settings.
fn tier_of_usage(usage: Json, emit: Emit) {
    if usage.get("service_tier").key().is_some() {
        emit(tier(usage));
    }
}

/// When a limit that is used up is lifted.
fn reset(limit: Json) -> Option<Time> {
    let [used_percent, resets_at] = limit.pick(["used_percent", "resets_at"]);
    if used_percent.number()? < 100.0 {
        return None;
    }
    resets_at.number().map(Time::from_seconds)
}

fn key_of(tokens: Tokens) -> Key {
    Key(tokens.input).and(tokens.cache_read).and(tokens.output)
}

/// Codex's input count includes the cached part, and its output count the reasoning.
pub fn tokens(usage: Json) -> Tokens {
    let [sent, cache_read, cache_write, output] = usage
        .pick(["input_tokens", "cached_input_tokens", "cache_write_input_tokens", "output_tokens"])
        .map(Json::count);
    Tokens::from_sent(sent, cache_read, cache_write, output)
}
