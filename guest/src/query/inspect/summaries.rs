//! What each log adds to a total over all logs, kept so that asking again reads only what changed.
//!
//! A summary is about a thousandth of its log, where a transcript may be a tenth.
//!
//! Invariant: a kept summary equals the one that reading the log would make. So it has a version,
//! which covers the log's file, its surroundings, and the logs that it was copied from.

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::client::LogRef;
use crate::key::Key;
use crate::log::Reading;
use crate::prelude::*;
use crate::query::QueryContext;
use crate::query::scan::{self, Part};
use crate::session::{self, CopiedFrom, Origins, Reader};
use crate::shard::Shard;
use crate::source::Stat;
use crate::transcript::{DamagedLines, Detail, Transcript};

/// A log that was written within this time is likely to grow. Its transcript is kept too, so that
/// its next summary costs only the new bytes.
const LIVE_MILLIS: u64 = 10 * 60 * 1000;
const MIN_BYTES_WORTH_A_TRANSCRIPT: u64 = 1 << 20;

pub trait Summary: Serialize + DeserializeOwned {
    /// It also tells the kinds of summary apart.
    const DETAIL: Detail;

    fn of(log: &LogRef, reading: &Reading<Transcript>, copied_from: &CopiedFrom) -> Self;
}

/// For each kind, by the key of the log's path.
#[derive(Default)]
pub struct Summaries(Map<Detail, Map<Key, Kept>>);

struct Kept {
    version: Key,
    encoded: Rc<[u8]>,
    origins: Option<Box<Origins>>,
    damaged: Option<Box<DamagedLines>>,
}

/// Whether a log counts, and if so with what label. A label is any fact that the merge needs, and
/// that the log alone does not decide.
pub type Select<'s, Label> = &'s mut dyn FnMut(&mut Reader, &LogRef, Stat) -> Option<Label>;

/// Adds the summary of each log of the shard that is selected, and that counts in totals.
pub fn read_shard<S: Summary, Label: Serialize>(
    context: &mut QueryContext,
    shard: Shard,
    part: &mut Part,
    select: Select<Label>,
) -> Result<()> {
    let kept = context.summaries.0.entry(S::DETAIL).or_default();
    let mut present = Set::default();
    let mut records = Vec::new();
    context.reader.keep_little();
    context.reader.walk(shard, &mut |reader, listing| {
        for log in &listing.logs {
            let key = Key::of(&log.path);
            present.insert(key);
            if let Some(stat) = reader.stat_unless_empty(&log.path)
                && let Some(label) = select(reader, log, stat)
                && session::transcript_of_capture(reader, log).is_none()
            {
                match summary_of::<S>(reader, kept, log, stat) {
                    Ok(encoded) => records.push(((key, label), encoded)),
                    Err(error) => reader.notes.unreadable(&log.path, &error),
                }
            }
            reader.ensure_not_stopped()?;
        }
        Ok(())
    })?;
    kept.retain(|key, _| present.contains(key));
    part.push_encoded(&records)
}

/// The summaries of all shards, in an order that does not depend on their number.
pub fn in_order<'p, S: Summary, Label: serde::Deserialize<'p>>(
    parts: &'p [Part],
) -> Result<impl Iterator<Item = Result<(S, Label)>>> {
    let mut records: Vec<((Key, Label), &[u8])> = scan::records(parts)?;
    records.sort_unstable_by_key(|((key, _), _)| *key);
    Ok(records.into_iter().map(|((_, label), encoded)| Ok((scan::decoded(encoded)?, label))))
}

fn summary_of<S: Summary>(
    reader: &mut Reader,
    kept: &mut Map<Key, Kept>,
    log: &LogRef,
    stat: Stat,
) -> Result<Rc<[u8]>> {
    let key = Key::of(&log.path);
    if let Some(known) = kept.get(&key) {
        let origins = known.origins.as_ref().map(|it| it.paths(reader, log)).unwrap_or_default();
        if version(reader, log, stat, &origins) == Some(known.version) {
            if let Some(damaged) = &known.damaged {
                reader.notes.damaged(&log.path, damaged.count, damaged.first);
            }
            return Ok(known.encoded.clone());
        }
    }
    let reading = reader.read(&log.path, S::DETAIL)?;
    let origins = Origins::of(log, &reading.digest);
    let paths = origins.paths(reader, log);
    let version = version(reader, log, reading.stamp.stat, &paths);
    let copied_from = CopiedFrom::of(reader, &paths, S::DETAIL);
    let summary = S::of(log, &reading, &copied_from);
    let encoded = Rc::<[u8]>::from(scan::encoded_after(Vec::new(), &summary)?);
    // An origin that could not be read would leave its copy to be counted again.
    let is_sure = !reader.files.was_told_to_stop() && reader.files.first_fault().is_none();
    let Some(version) = version.filter(|_| is_sure) else { return Ok(encoded) };
    let is_live = reader.now().millis_since(stat.modified()) < LIVE_MILLIS;
    if !is_live || stat.size < MIN_BYTES_WORTH_A_TRANSCRIPT {
        reader.forget(&log.path);
    }
    let origins = if origins == Origins::default() { None } else { Some(Box::new(origins)) };
    let damaged = reading.digest.damaged.map(Box::new);
    kept.insert(key, Kept { version, encoded: encoded.clone(), origins, damaged });
    Ok(encoded)
}

/// `None` while the log may change without a sign.
fn version(reader: &mut Reader, log: &LogRef, stat: Stat, origins: &[String]) -> Option<Key> {
    if !stat.is_settled(Some(reader.now())) {
        return None;
    }
    let model = reader.surroundings(&log.path, log.named_by).model.unwrap_or_default();
    let mut version = stat.key().and(Key::of(model).0);
    for origin in origins {
        let stat = reader.files.stat(origin).map(Stat::key).unwrap_or_default();
        version = version.and(stat.0);
    }
    Some(version)
}
