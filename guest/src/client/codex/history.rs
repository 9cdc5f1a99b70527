//! Where the history that a forked thread copied from its parent ends.
//!
//! Newer rollouts say so in their first line. In older ones the copy follows the fork's own header,
//! is written all at once, and ends where a turn begins that the parent never had.

use crate::client::{History, is_uuid};
use crate::json::Json;
use crate::time::Time;

/// The lines of a copy are written faster than this.
const LONGEST_PAUSE_IN_COPY_MILLIS: u64 = 500;

pub fn of_line(before: History, kind: &str, line: Json) -> History {
    let [timestamp, ordinal, payload] = line.pick(["timestamp", "ordinal", "payload"]);
    let event = if kind == "event_msg" { payload.get("type").word() } else { "".into() };
    let starts_turn = matches!(&*event, "task_started" | "turn_started");
    let now = Time::of(timestamp);
    // `None` where the ids do not tell.
    let is_older_turn =
        |forked_at: Option<Time>| Some(time_in(payload.get("turn_id"))? < forked_at?);
    match before {
        History::Unread if kind == "session_meta" => of_header(payload),
        History::CopiedUntil { ordinal: end, .. } if ordinal.count() < end => {
            History::CopiedUntil { ordinal: end, is_copied: ordinal.exists() }
        }
        History::Undecided { forked_at } => {
            if kind == "session_meta" || (starts_turn && is_older_turn(forked_at) == Some(true)) {
                return History::Copied { forked_at, written_at: now, turn_is_open: starts_turn };
            }
            History::Own
        }
        History::Copied { forked_at, written_at, mut turn_is_open } => {
            let pause = now.zip(written_at).map_or(0, |(now, before)| now.millis_since(before));
            let is_later = pause > LONGEST_PAUSE_IN_COPY_MILLIS;
            let is_own = match is_older_turn(forked_at) {
                Some(is_older) if starts_turn => !is_older,
                // A child is spawned in mid-turn, so the last turn of its copy has no end.
                _ => is_later || (starts_turn && turn_is_open),
            };
            if is_own {
                return History::Own;
            }
            turn_is_open |= starts_turn;
            turn_is_open &= !matches!(&*event, "task_complete" | "turn_complete" | "turn_aborted");
            History::Copied { forked_at, written_at: now, turn_is_open }
        }
        _ => History::Own,
    }
}

fn of_header(meta: Json) -> History {
    let [id, first_own] = meta.pick(["id", "subagent_history_start_ordinal"]);
    if first_own.count() > 0 {
        return History::CopiedUntil { ordinal: first_own.count(), is_copied: false };
    }
    if unmarked_origin(meta).exists() {
        return History::Undecided { forked_at: time_in(id) };
    }
    History::Own
}

/// The id of the thread that this one forked from, if it may hold a copy whose end is not marked.
/// With `history_base` it points at that thread's lines, and copies none.
pub fn unmarked_origin(meta: Json<'_>) -> Json<'_> {
    let [origin, first_own, base] =
        meta.pick(["forked_from_id", "subagent_history_start_ordinal", "history_base"]);
    let is_unmarked = origin.key().is_some() && first_own.count() == 0 && !base.is_object();
    if is_unmarked { origin } else { Json::default() }
}

/// When an id was made. A UUID of version 7 starts with that time.
fn time_in(id: Json) -> Option<Time> {
    let id = id.word();
    if !is_uuid(&id) || &id[14..15] != "7" {
        return None;
    }
    i64::from_str_radix(&id[..13].replace('-', ""), 16).ok().map(Time)
}
