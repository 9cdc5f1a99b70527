//! When a log was last written. Its file's time says so cheaply, but a copy, an archive or a clock
//! may have set that wrongly, and then only its lines can tell.

use core::cmp::Reverse;

use super::Reader;
use crate::client::{LogRef, Record};
use crate::log;
use crate::prelude::*;
use crate::source::Stat;
use crate::time::Time;
use crate::transcript::Detail;

/// The last lines are often bookkeeping with no time, and a line can be long.
const PEEK_BYTES: [u64; 3] = [4 << 10, 64 << 10, 4 << 20];

/// A log that is not empty.
pub struct DatedLog<'l> {
    pub log: &'l LogRef,
    pub stat: Stat,
    pub written: Time,
}

impl Reader<'_> {
    /// The logs that are not empty, the last written first.
    pub fn by_age<'l>(&mut self, logs: impl IntoIterator<Item = &'l LogRef>) -> Vec<DatedLog<'l>> {
        let mut dated = Vec::new();
        for log in logs {
            if let Some(stat) = self.stat_unless_empty(&log.path) {
                dated.push(DatedLog { log, stat, written: self.written(&log.path, stat) });
            }
        }
        dated.sort_by_key(|log| Reverse((log.written, log.stat.modified_nanos)));
        dated
    }

    /// A file that cannot be looked at costs a note.
    pub fn stat_unless_empty(&mut self, path: &str) -> Option<Stat> {
        let stat = self.files.stat(path).inspect_err(|error| self.notes.unreadable(path, error));
        stat.ok().filter(|stat| stat.size > 0)
    }

    /// The file's time, unless no agent can have written it then.
    pub fn written(&mut self, path: &str, stat: Stat) -> Time {
        if stat.has_believable_time(self.now) {
            return stat.modified();
        }
        let in_lines = self.last_time_in(path, stat).or_else(|| {
            // The end of a compressed log can be reached only from its start.
            self.read(path, Detail::Usage).ok()?.digest.last_time()
        });
        in_lines.unwrap_or(stat.modified().min(stat.created()))
    }

    /// No line of the log is later than this, unless its agent's clock was wrong.
    pub fn latest_possible_time(&mut self, path: &str, stat: Stat) -> Time {
        let written = self.written(path, stat);
        if stat.has_believable_time(self.now) { written.max(stat.created()) } else { written }
    }

    /// False only if the log has no line from that time on.
    pub fn may_be_written_since(&mut self, path: &str, stat: Stat, since: Option<Time>) -> bool {
        let Some(since) = since else { return true };
        self.written(path, stat) >= since
            || (self.latest_possible_time(path, stat) >= since
                && self.last_time_in(path, stat).is_none_or(|last| last >= since))
    }

    /// `None` if it has none near its end. Trouble with the file shows when it is read.
    pub fn last_time_in(&mut self, path: &str, stat: Stat) -> Option<Time> {
        if let Some(known) = self.caches.last_times.get(path, stat) {
            return known;
        }
        let mut last = None;
        for bytes in PEEK_BYTES {
            let mut note_time = |record: Record| last = last.max(record.envelope().time());
            log::peek_at_end(self.files, path, stat, bytes, &mut note_time).ok()?;
            if last.is_some() || bytes >= stat.size {
                break;
            }
        }
        if stat.is_settled(self.now) {
            self.caches.last_times.keep(path, stat, last);
        }
        last
    }
}
