//! A line of the type `gemini`: a response as far as it has got, with its calls and results.

use super::tools;
use crate::client::{Emit, Told};
use crate::event::{Body, Call, Event, ResponseId, Tokens, Usage};
use crate::json::Json;
use crate::time::Time;

/// What is told once this line has been read.
pub fn told_with(before: Told, line: Json) -> Told {
    let mut told = Told { has_words: true, calls: 0, ..before };
    for call in line.get("toolCalls").items() {
        if tools::has_ended(call) {
            told.results |= bit(told.calls);
        }
        told.calls += 1;
    }
    Told { calls: told.calls.max(before.calls), ..told }
}

/// A result beyond the last bit is told again, and then matches no open call.
fn bit(index: u32) -> u64 {
    1_u64.checked_shl(index).unwrap_or(0)
}

pub fn events<'a>(told: Told, line: Json<'a>, emit: Emit<'_, 'a>) {
    let [id, content, thoughts, counts, model, calls] =
        line.pick(["id", "content", "thoughts", "tokens", "model", "toolCalls"]);
    // A message that the client makes up, or copies, has neither counts nor a model.
    if counts.is_object() {
        let usage = Usage::new(ResponseId::of(id), model, tokens(counts));
        emit(Event::Usage(Usage { precedes_blocks: true, ..usage }));
    } else if model.exists() {
        emit(Event::Usage(Usage::unknown(ResponseId::of(id), model)));
    }
    if !told.has_words {
        words(content, thoughts, emit);
    }
    if calls.items().next().is_none() && !told.has_words {
        emit(if may_be_answer(told, content, counts) { Event::MayEnd } else { Event::Underway });
    }
    for call in calls.items().skip(told.calls as usize) {
        let [call_id, name, input] = call.pick(["id", "name", "args"]);
        if let Some(call) = Call::new(call_id, name, input) {
            emit(Event::Call(Call { response: id.key(), ..call }));
        }
    }
    for (index, call) in (0..).zip(calls.items()) {
        if told.results & bit(index) == 0 && tools::has_ended(call) {
            if let Some(end) = Time::of(call.get("timestamp")) {
                emit(Event::Clock(end));
            }
            emit(Event::Result(tools::result_of(call)));
        }
    }
}

fn words<'a>(content: Json<'a>, thoughts: Json<'a>, emit: Emit<'_, 'a>) {
    for thought in thoughts.items() {
        emit(Event::Thinking(Body::Blocks(thought.get("description"))));
    }
    let parts = content.items().filter(|part| !part.get("thought").is_true());
    let texts = parts.map(|part| part.get("text")).chain([content]);
    texts.filter_map(Event::text).for_each(emit);
}

/// Where a call is written only at its end, an output that is too long for its text gives it away.
fn may_be_answer(told: Told, content: Json, counts: Json) -> bool {
    const MIN_BYTES_PER_TOKEN: u64 = 2;
    const TOKENS_OF_NO_CALL: u64 = 5;
    let bytes = Body::Blocks(content).text().trim().len() as u64;
    let most_for_text = bytes / MIN_BYTES_PER_TOKEN + TOKENS_OF_NO_CALL;
    bytes > 0 && (!told.hides_running_calls || counts.get("output").count() <= most_for_text)
}

/// `input` includes the cached tokens, and `output` leaves out the thoughts.
fn tokens(counts: Json) -> Tokens {
    let [input, cached, of_tools, output, thoughts] =
        counts.pick(["input", "cached", "tool", "output", "thoughts"]).map(Json::count);
    Tokens::from_sent(input.saturating_add(of_tools), cached, 0, output.saturating_add(thoughts))
}
