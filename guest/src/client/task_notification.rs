//! `<task-notification>`: how an agent hears that a subagent, a command or a workflow has ended.

use crate::client::Emit;
use crate::event::{Event, Notice, Verdict};
use crate::key::Key;
use crate::prelude::*;
use crate::words;

pub const TAG: &str = "<task-notification>";

/// The notices in `text`. One that an agent quotes in its result is not read.
pub fn events(text: &str, is_queued: bool, emit: Emit) {
    let (before_result, from_result) = text.split_once("<result>").unwrap_or((text, ""));
    let after_result = from_result.rsplit_once("</result>").map_or("", |(_, after)| after);
    for notice in [before_result, after_result].iter().flat_map(|part| part.split(TAG).skip(1)) {
        let tag = |name| words::tagged(notice, name).unwrap_or_default();
        if let Some(read) = read(tag("task-id"), tag("status"), tag("summary")) {
            emit(Event::Notice(Notice { is_queued, key: Key::of(notice), ..read }));
        }
    }
}

pub fn read(task: &str, status: &str, summary: &str) -> Option<Notice> {
    // The summary quotes the task's description, which may hold any words.
    let how_it_went = summary.rsplit('"').next().unwrap_or_default();
    let verdict = match verdict(status).filter(|_| !task.is_empty())? {
        Verdict::Completed if how_it_went.ends_with("on its own background work") => {
            Verdict::Parked
        }
        Verdict::Completed if tells_of_turn_limit(how_it_went) => Verdict::TurnLimit,
        verdict => verdict,
    };
    Some(Notice { summary: summary.to_owned(), ..Notice::new(task.to_owned(), verdict) })
}

pub fn verdict(status: &str) -> Option<Verdict> {
    match status {
        "completed" => Some(Verdict::Completed),
        "failed" => Some(Verdict::Failed),
        "killed" | "stopped" => Some(Verdict::Stopped),
        _ => None,
    }
}

/// Such as `stopped at its 2-turn limit`.
pub fn tells_of_turn_limit(sentence: &str) -> bool {
    let Some((_, rest)) = sentence.split_once("stopped at its ") else { return false };
    rest.trim_start_matches(|digit: char| digit.is_ascii_digit()).starts_with("-turn limit")
}
