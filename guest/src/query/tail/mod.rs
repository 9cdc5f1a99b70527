//! `get-last-status` and `get-last-tools`.
//!
//! One pass validates every line and notes where the last entries are; only those returned are decoded.

mod index;

use alloc::collections::VecDeque;

pub use index::TailIndex;

use self::index::Want;
use crate::event::Event;
use crate::format;
use crate::json::{Json, Overflow, Writer};
use crate::prelude::*;
use crate::source::{Files, LogFile, Memory, Place, Records};
use crate::wit::common::Json as RawJson;
use crate::wit::tail::{StatusEntry, StatusReply, TailOptions, ToolCall, ToolsEntry, ToolsReply};

const MAX_COUNT: usize = 100_000;
pub const MAX_REPLY_BYTES: usize = 8 << 20;

/// How far from the end entries are looked for at first. If that finds too few, the whole log is.
const NEAR_END_BYTES: u64 = 16 << 20;
const BYTES_PER_ENTRY: u64 = 128 << 10;

/// How often to start over on a log that changes between finding its entries and decoding them.
const ATTEMPTS: usize = 3;

pub struct Request<'a> {
    pub path: &'a str,
    pub count: u32,
    pub after_line: u64,
    pub options: Option<TailOptions>,
}

pub fn last_status(
    files: &dyn Files,
    memory: &mut Memory<TailIndex>,
    request: &Request,
) -> Result<StatusReply> {
    let max_chars = request.max_chars();
    let tail = last_entries(
        files,
        memory,
        request,
        |index| &index.texts,
        |line, value, room| {
            let mut entry = StatusEntry {
                line,
                timestamp: format::timestamp(value),
                texts: Vec::new(),
                truncated: None,
            };
            let mut fits = Ok(());
            format::output(value, &mut |event| {
                if let (Event::Text(text), Ok(())) = (event, &fits) {
                    // One more than is wanted shows whether there are more.
                    let start = text.start(max_chars.min(*room).saturating_add(1));
                    let kept = crate::words::start(&start, max_chars);
                    entry.truncated =
                        entry.truncated.or((kept.len() < start.len()).then_some(true));
                    fits = spend(room, kept.len());
                    entry.texts.push(kept.to_owned());
                }
            });
            fits.map(|()| Some(entry).filter(|entry| !entry.texts.is_empty()))
        },
    )?;
    Ok(StatusReply {
        entries: tail.entries,
        last_line: tail.last_line,
        skipped_lines: tail.skipped_lines,
        notes: tail.notes,
    })
}

pub fn last_tools(
    files: &dyn Files,
    memory: &mut Memory<TailIndex>,
    request: &Request,
) -> Result<ToolsReply> {
    let tail = last_entries(
        files,
        memory,
        request,
        |index| &index.calls,
        |line, value, room| {
            let mut entry = ToolsEntry {
                line,
                timestamp: format::timestamp(value),
                tools: Vec::new(),
                truncated: None,
            };
            let mut fits = Ok(());
            format::output(value, &mut |event| {
                if let (Event::Call(call), Ok(())) = (event, &fits) {
                    let (name, mut writer) = (
                        call.name.start(*room).into_owned(),
                        Writer::new(request.max_chars(), *room),
                    );
                    fits = call
                        .input
                        .with(|input| writer.value(input))
                        .and_then(|()| spend(room, name.len() + writer.out.len()));
                    entry.truncated = entry.truncated.or(writer.truncated.then_some(true));
                    entry.tools.push(ToolCall { name, input: RawJson { raw_json: writer.out } });
                }
            });
            fits.map(|()| Some(entry).filter(|entry| !entry.tools.is_empty()))
        },
    )?;
    Ok(ToolsReply {
        entries: tail.entries,
        last_line: tail.last_line,
        skipped_lines: tail.skipped_lines,
        notes: tail.notes,
    })
}

impl Request<'_> {
    fn max_chars(&self) -> usize {
        self.options.and_then(|options| options.max_chars).map_or(usize::MAX, |max| max as usize)
    }
}

fn spend(room: &mut usize, bytes: usize) -> Result<(), Overflow> {
    // With the quotes and the comma, so that a million empty texts are not free.
    *room = room.checked_sub(bytes + 3).ok_or(Overflow)?;
    Ok(())
}

struct Tail<E> {
    entries: Vec<E>,
    last_line: u64,
    skipped_lines: Option<Vec<u64>>,
    notes: Vec<String>,
}

/// `decode` gives `None` for a line that is no entry, and takes an entry's size from its last argument.
fn last_entries<E>(
    files: &dyn Files,
    memory: &mut Memory<TailIndex>,
    request: &Request,
    places: fn(&TailIndex) -> &VecDeque<Place>,
    decode: impl Fn(u64, Json, &mut usize) -> Result<Option<E>, Overflow>,
) -> Result<Tail<E>> {
    let Request { path, count, after_line, options } = *request;
    if count as usize > MAX_COUNT {
        return Err(Error::TooLarge(format!("count is over {MAX_COUNT}. Ask for fewer entries.")));
    }
    let skip_malformed = options.and_then(|options| options.skip_malformed).unwrap_or(false);
    let first_offset =
        files.stat(path)?.size.saturating_sub(NEAR_END_BYTES + u64::from(count) * BYTES_PER_ENTRY);
    let mut want = Want { after_line, skip_malformed, first_offset };
    'attempt: for _ in 0..=ATTEMPTS {
        memory.begin_query();
        let reading = memory.read(files, path, &want, None)?;
        let index = &reading.digest;
        let damaged =
            &index.damaged[index.damaged.partition_point(|(line, _)| *line <= after_line)..];
        if let Some((line, damage)) = damaged.first().filter(|_| !want.skip_malformed) {
            let advice = format!(
                "Pass after_line={line} to read on from there, or skip_malformed=true to pass over such lines."
            );
            return Err(damage.error(path, *line, &advice));
        }
        let places = places(index);
        let first = places
            .partition_point(|place| place.line <= after_line)
            .max(places.len().saturating_sub(count as usize));
        if places.len() - first < count as usize && index.last_unseen_line > after_line {
            want.first_offset = 0;
            continue;
        }
        let (mut entries, mut room) = (Vec::new(), MAX_REPLY_BYTES);
        if first < places.len() {
            let log = LogFile::open(files, path)?;
            if log.stat != reading.stat && log.is_plain() && !log.continues(&reading.stamp)? {
                continue;
            }
            let mut records = Records::new(&log)?;
            for place in places.range(first..) {
                let entry = records
                    .at(*place)?
                    .map(|value| decode(place.line, value, &mut room))
                    .transpose();
                let Some(entry) = entry.map_err(|Overflow| too_large(place.line))?.flatten() else {
                    memory.forget(path);
                    continue 'attempt;
                };
                entries.push(entry);
            }
        }
        let skipped_lines =
            (!damaged.is_empty()).then(|| damaged.iter().map(|(line, _)| *line).collect());
        let unlisted = index.unlisted_damage;
        let notes =
            Vec::from_iter((unlisted > 0).then(|| {
                format!("{unlisted} more damaged lines were skipped, and are not listed.")
            }));
        return Ok(Tail { entries, last_line: reading.last_line, skipped_lines, notes });
    }
    Err(Error::Other(format!("{path} was rewritten each time that it was read. Ask again.")))
}

fn too_large(line: u64) -> Error {
    Error::TooLarge(format!(
        "the reply passes 8 MiB at line {line}. Ask for a smaller count, or set max_chars."
    ))
}
