//! `get_last_status` and `get_last_tools`.
//!
//! One pass validates every line and notes where the last entries are. Only those that are returned
//! are decoded.

mod entry;
mod index;

use self::entry::{Room, TailEntry};
pub use self::index::TailIndex;
use self::index::Want;
use super::{Answer, MAX_REPLY_BYTES, QueryContext};
use crate::api::{LastStatus, LastTools, StatusReply, TailReply, ToolsReply};
use crate::client::LogRef;
use crate::json::Overflow;
use crate::log::{Log, Place, Stamp};
use crate::notes::Note;
use crate::prelude::*;
use crate::session;
use crate::source::Files;

const MAX_COUNT: usize = 100_000;

/// How far from the end entries are looked for at first. If that finds too few, the whole log is.
const NEAR_END_BYTES: u64 = 16 << 20;
const BYTES_PER_ENTRY: u64 = 128 << 10;

/// How often to start over on a log that changes between finding its entries and decoding them.
const ATTEMPTS: usize = 3;

impl Answer for LastStatus {
    fn answer(self, context: &mut QueryContext) -> Result<StatusReply> {
        last_entries(self, context)
    }
}

impl Answer for LastTools {
    fn answer(self, context: &mut QueryContext) -> Result<ToolsReply> {
        let Self { path, count, after_line, skip_malformed, max_chars } = self;
        last_entries(LastStatus { path, count, after_line, skip_malformed, max_chars }, context)
    }
}

fn last_entries<E: TailEntry>(
    query: LastStatus,
    context: &mut QueryContext,
) -> Result<TailReply<E>> {
    let LastStatus { path, count, after_line, skip_malformed, max_chars } = query;
    let (LogRef { path, .. }, subagent) = session::log_and_subagent(&mut context.reader, &path.0)?;
    let files = context.reader.files;
    let count = count as usize;
    if count > MAX_COUNT {
        return Err(Error::TooLarge(format!(
            "`count` is over {MAX_COUNT}. Ask for fewer entries."
        )));
    }
    let near_end = NEAR_END_BYTES + count as u64 * BYTES_PER_ENTRY;
    let first_offset = files.stat(&path)?.size.saturating_sub(near_end);
    let mut want = Want { after_line, skip_malformed, first_offset, subagent };
    for _ in 0..=ATTEMPTS {
        context.tails.begin_query();
        let reading = context.tails.read(files, &path, &want, None)?;
        let index = &reading.digest;
        let skipped_lines = skipped_lines(&path, index, &want)?;
        let places = E::places(index);
        let first_new = places.partition_point(|place| place.line <= after_line);
        if places.len() - first_new < count && index.last_unread_line > after_line {
            want.first_offset = 0;
            continue;
        }
        let first = first_new.max(places.len().saturating_sub(count));
        let places: Vec<Place> = places.range(first..).copied().collect();
        let max_chars = max_chars.map_or(usize::MAX, |max| max as usize);
        let room = Room { quoter: context.exact_quoter, max_chars, bytes: MAX_REPLY_BYTES };
        let Some(entries) = decode(files, &path, &reading.stamp, &places, room)? else {
            context.tails.forget(&path);
            continue;
        };
        if index.unlisted_damage > 0 {
            context.note(Note::UnlistedDamage { lines: index.unlisted_damage });
        }
        let notes = context.take_notes();
        return Ok(TailReply { entries, last_line: reading.last_line, skipped_lines, notes });
    }
    Err(Error::Other(format!("{path} was rewritten each time that it was read. Ask again.")))
}

/// The damaged lines that the caller has asked to pass over. Any other is an error.
fn skipped_lines(path: &str, index: &TailIndex, want: &Want) -> Result<Option<Vec<u64>>> {
    let first_new = index.damaged.partition_point(|(line, _)| *line <= want.after_line);
    match &index.damaged[first_new..] {
        [] => Ok(None),
        damaged if want.skip_malformed => Ok(Some(damaged.iter().map(|(line, _)| *line).collect())),
        [(line, damage), ..] => {
            let advice = format!(
                "Pass `after_line={line}` to read on from there, or `skip_malformed=true` to pass \
                 over such lines."
            );
            Err(damage.error(path, *line, &advice))
        }
    }
}

/// The entries at `places`; `None` if the log is no longer the one of `stamp`.
fn decode<E: TailEntry>(
    files: &dyn Files,
    path: &str,
    stamp: &Stamp,
    places: &[Place],
    mut room: Room,
) -> Result<Option<Vec<E>>> {
    if places.is_empty() {
        return Ok(Some(Vec::new()));
    }
    let Some(log) = Log::reopen(files, path, stamp)? else { return Ok(None) };
    let mut entries = log.entries()?;
    let mut decoded = Vec::new();
    for place in places {
        let Some(record) = entries.record_at(*place)? else { return Ok(None) };
        match E::decode(place.line, &record, &mut room) {
            Ok(Some(entry)) => decoded.push(entry),
            Ok(None) => return Ok(None),
            Err(Overflow) => {
                return Err(Error::TooLarge(format!(
                    "the reply passes 8 MiB at line {}. Ask for a smaller `count`, or set \
                     `max_chars`.",
                    place.line
                )));
            }
        }
    }
    Ok(Some(decoded))
}
