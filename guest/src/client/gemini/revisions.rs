//! What a line adds to the ones before it.
//!
//! A response is written bare, again with its calls, and again with their results. After a
//! compaction the messages that are kept are written once more, under new ids.

use super::{lines, response};
use crate::client::{History, Told};
use crate::json::Json;
use crate::time::Time;

/// The copies are written in one go, right after the summary.
const MAX_MILLIS_OF_COPYING: u64 = 1000;

pub fn of_line(earlier: History, kind: &str, line: Json) -> History {
    let (mut response, mut before, mut copying_since) = match earlier {
        History::Revised { response, after, copying_since, .. } => (response, after, copying_since),
        _ => Default::default(),
    };
    let [id, timestamp, content, model, set] =
        line.pick(["id", "timestamp", "content", "model", "$set"]);
    before.hides_running_calls |= set.get("messages").exists();

    let time = Time::of(timestamp);
    let is_message = matches!(kind, "user" | "gemini") && !model.exists();
    let is_in_same_go = |since: &Time| {
        is_message && time.is_some_and(|it| it.millis_since(*since) < MAX_MILLIS_OF_COPYING)
    };
    if !set.exists() {
        copying_since = copying_since.filter(is_in_same_go);
    }
    let is_copied = is_message && copying_since.is_some();
    if kind == "user" && lines::is_summary(content) {
        copying_since = time;
    }

    let mut after = before;
    if kind == "gemini" {
        if response.is_none() || response != id.key() {
            response = id.key();
            before = Told { hides_running_calls: before.hides_running_calls, ..Told::default() };
        }
        after = response::told_with(before, line);
    }
    History::Revised { response, before, after, copying_since, is_copied }
}
