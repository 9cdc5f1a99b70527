//! Validating one large log on several cores.
//!
//! The log is cut into stripes of a fixed size, so that all cores agree on them while it grows. A
//! line belongs to the stripe that holds the LF before it. The valid stripes are then chained from
//! the start, and whoever needs the log's end reads on from where that chain breaks.

use serde::{Deserialize, Serialize};

use super::{Log, Place, Stamp, trimmed};
use crate::json::Json;
use crate::prelude::*;
use crate::shard::Shard;
use crate::source::Lines;

/// The native build serves tests and fuzzing, whose logs are small.
const STRIPE_BYTES: u64 = if cfg!(target_arch = "wasm32") { 4 << 20 } else { 1 << 10 };

/// Some stripes of a log as it was at the time of `stamp`.
#[derive(Serialize, Deserialize)]
pub struct Stripes {
    stamp: Stamp,
    valid: Vec<ValidLines>,
}

/// Whole lines, each of which is JSON or blank.
#[derive(Serialize, Deserialize)]
struct ValidLines {
    start: u64,
    end: u64,
    count: u64,
}

impl Log {
    /// Validates the shard's stripes before the offset `end`, up to the first that has damage.
    pub fn validate_stripes(&self, shard: Shard, end: u64) -> Result<Stripes> {
        let mut stripes = Stripes { stamp: self.0.stamp()?, valid: Vec::new() };
        let count = if self.0.is_plain() { end / STRIPE_BYTES } else { 0 };
        for stripe in (0..count).filter(|stripe| shard.holds_number(*stripe)) {
            // Whoever reads on from here meets the damage or the error again, and reports it.
            let Ok(Some(lines)) = self.valid_lines(stripe * STRIPE_BYTES) else { break };
            stripes.valid.push(lines);
        }
        Ok(stripes)
    }

    fn valid_lines(&self, stripe_start: u64) -> Result<Option<ValidLines>> {
        // Only the count of lines matters, but the first line of a file has rules of its own.
        let line = if stripe_start == 0 { 1 } else { 2 };
        let mut lines = Lines::new(&self.0, Place { line, offset: stripe_start })?;
        if stripe_start > 0 {
            lines.skip_to(line + 1)?;
            if lines.place().line == line {
                return Ok(None);
            }
        }
        let first = lines.place();
        while lines.place().offset <= stripe_start + STRIPE_BYTES {
            let Some(line) = lines.next()? else { return Ok(None) };
            let is_valid = |bytes: &[u8]| bytes.is_empty() || Json::parse(bytes).is_ok();
            if !line.has_line_feed() || !line.bytes.map(trimmed).is_some_and(is_valid) {
                return Ok(None);
            }
        }
        let next = lines.place();
        Ok(Some(ValidLines {
            start: first.offset,
            end: next.offset,
            count: next.line - first.line,
        }))
    }

    /// The first line that the stripes do not show to be valid, or else the last before `limit`.
    pub fn end_of_valid_lines(&self, shards: &[Stripes], limit: u64) -> Result<Place> {
        let mut by_start = Map::<u64, &ValidLines>::default();
        for stripes in shards {
            if self.0.continues(&stripes.stamp)? {
                let with_lines = stripes.valid.iter().filter(|lines| lines.end > lines.start);
                by_start.extend(with_lines.map(|lines| (lines.start, lines)));
            }
        }
        let mut place = Place::START;
        while let Some(lines) = by_start.get(&place.offset).filter(|lines| lines.end <= limit) {
            place = Place { line: place.line.saturating_add(lines.count), offset: lines.end };
        }
        Ok(place)
    }
}
