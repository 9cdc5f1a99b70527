//! `get_last_status` and `get_last_tools`.
//!
//! One pass validates every line and notes where the last entries are. Only those that are returned
//! are decoded. In a large log, several cores can share the validating.

mod entry;
mod index;

use self::entry::{Room, TailEntry};
pub use self::index::TailIndex;
use self::index::Want;
use super::scan::{self, Part, Scan};
use super::{Answer, MAX_REPLY_BYTES, QueryContext};
use crate::api::{LastStatus, LastTools, StatusReply, TailReply, ToolsReply};
use crate::client::LogRef;
use crate::json::Overflow;
use crate::log::{Log, Place, Stamp, Stripes};
use crate::notes::Note;
use crate::prelude::*;
use crate::session;
use crate::shard::Shard;
use crate::source::Files;

const MAX_COUNT: usize = 100_000;

/// How far from the end entries are looked for at first. If that finds too few, the whole log is.
const NEAR_END_BYTES: u64 = if cfg!(test) { 1 << 10 } else { 16 << 20 };
const BYTES_PER_ENTRY: u64 = NEAR_END_BYTES / 128;

/// For what is remembered of all logs together.
const BUDGET: usize = 32 << 20;

/// How often to start over on a log that changes between finding its entries and decoding them.
const ATTEMPTS: usize = 3;

impl Answer for LastStatus {
    fn answer(self, context: &mut QueryContext) -> Result<StatusReply> {
        last_entries(self, context, &[])
    }
}

impl Answer for LastTools {
    fn answer(self, context: &mut QueryContext) -> Result<ToolsReply> {
        last_entries(like_status(self), context, &[])
    }
}

impl Scan for LastStatus {
    fn read_shard(&self, context: &mut QueryContext, shard: Shard, part: &mut Part) -> Result<()> {
        // The lines up to `after_line` are only counted, which one core does as quickly.
        if self.after_line > 0 {
            return Ok(());
        }
        let (log, _) = session::log_and_subagent(&mut context.reader, &self.path.0)?;
        let files = context.reader.files;
        let end = start_of_search(files, &log.path, self.count as usize)?;
        match Log::open(files, &log.path).and_then(|log| log.validate_stripes(shard, end)) {
            Ok(stripes) => part.push(&stripes),
            // The merge reads what no shard has, and reports any error that it meets there.
            Err(_) => Ok(()),
        }
    }

    fn merge(self, context: &mut QueryContext, parts: &[Part]) -> Result<StatusReply> {
        last_entries(self, context, &scan::records(parts)?)
    }
}

impl Scan for LastTools {
    fn read_shard(&self, context: &mut QueryContext, shard: Shard, part: &mut Part) -> Result<()> {
        like_status(self.clone()).read_shard(context, shard, part)
    }

    fn merge(self, context: &mut QueryContext, parts: &[Part]) -> Result<ToolsReply> {
        last_entries(like_status(self), context, &scan::records(parts)?)
    }
}

fn like_status(query: LastTools) -> LastStatus {
    let LastTools { path, count, after_line, skip_malformed, max_chars } = query;
    LastStatus { path, count, after_line, skip_malformed, max_chars }
}

/// The offset from which entries are looked for at first.
fn start_of_search(files: &dyn Files, path: &str, count: usize) -> Result<u64> {
    let near_end = NEAR_END_BYTES + count as u64 * BYTES_PER_ENTRY;
    Ok(files.stat(path)?.size.saturating_sub(near_end))
}

fn last_entries<E: TailEntry>(
    query: LastStatus,
    context: &mut QueryContext,
    stripes: &[Stripes],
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
    let first_offset = start_of_search(files, &path, count)?;
    let mut want =
        Want { after_line, skip_malformed, first_offset, end_of_valid_lines: None, subagent };
    if !stripes.is_empty() {
        let log = Log::open(files, &path)?;
        want.end_of_valid_lines = Some(log.end_of_valid_lines(stripes, first_offset)?);
    }
    for _ in 0..=ATTEMPTS {
        context.tails.begin_query(BUDGET);
        let reading = context.tails.read(files, &path, &want, None)?;
        // If the log has to be read again, what the stripes have shown is of no use.
        want.end_of_valid_lines = None;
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
