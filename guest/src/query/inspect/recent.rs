//! `get-recent-sessions`.
//!
//! A session's time is that of its last line. A file is never older than its lines, so file times
//! say which logs to look at, a look at their ends orders them, and only those listed are read.

use alloc::collections::BinaryHeap;

use super::Inspector;
use super::bill::Bill;
use super::metrics::Summary;
use crate::format::Record;
use crate::layout::{self, LogName};
use crate::prelude::*;
use crate::session::Reader;
use crate::source;
use crate::time::Time;
use crate::transcript::Detail;
use crate::wit::inspect::{SessionSummary, SessionsReply};
use crate::words;

const DEFAULT_LIMIT: usize = 10;
const PROMPT_CHARS: usize = 200;

/// The last lines are often bookkeeping with no time, and a line can be long.
const PEEK_BYTES: [u64; 3] = [4 << 10, 64 << 10, 4 << 20];

/// In the order in which equal times are taken, last first.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Candidate {
    Transcript(String),
    /// An index into the recorded sessions, after the exact time that sorts those of one millisecond.
    Recorded(u64, usize),
    /// A session's own log and all of its logs, newest first. The time is still that of a file.
    Unseen(String, Vec<(Time, String)>),
}

impl Inspector<'_> {
    pub fn recent_sessions(mut self) -> Result<SessionsReply> {
        let page = self.page.or_limit(DEFAULT_LIMIT);
        let recorded = core::mem::take(&mut self.recorded);
        let mut candidates = candidates(&mut self.reader);
        candidates.extend(recorded.iter().enumerate().map(|(index, session)| {
            (
                Time::from_seconds(session.timestamp),
                Candidate::Recorded(session.timestamp.to_bits(), index),
            )
        }));
        let (mut bill, mut rows, mut listed) = (Bill::default(), Vec::new(), Set::default());
        while rows.len() < page.items_needed()
            && let Some((_, candidate)) = candidates.pop()
        {
            // The caveats are about the rows that are shown.
            let bill = if page.shows(rows.len()) { &mut bill } else { &mut Bill::default() };
            match candidate {
                Candidate::Unseen(path, logs) => candidates
                    .push((last_activity(&self.reader, &logs), Candidate::Transcript(path))),
                Candidate::Recorded(_, index) => {
                    rows.push(row(self.summarise_recorded(&recorded[index], bill)))
                }
                Candidate::Transcript(path) => {
                    let is_listed = |log: &crate::transcript::Transcript| {
                        log.has_conversation() && log.identity.parent.is_none()
                    };
                    if self
                        .reader
                        .read_or_note(&path, Detail::Usage)
                        .is_some_and(|reading| is_listed(&reading.digest))
                        && let Ok(session) = self.reader.whole_session_of(&path, Detail::Usage)
                        && listed.insert(session.id.clone())
                    {
                        rows.push(row(self.summarise(&session, bill)));
                    }
                }
            }
        }
        let (mut result, next_offset) = page.rows(rows, |_, row| row);
        result.sort_by(|a, b| b.timestamp.total_cmp(&a.timestamp));
        bill.caveats(&mut self.reader.notes);
        Ok(SessionsReply { result, next_offset, notes: self.reader.notes.take() })
    }
}

fn candidates(reader: &mut Reader) -> BinaryHeap<(Time, Candidate)> {
    let catalog = reader.catalog();
    let candidate = |path: &String| {
        let name = LogName::of(path);
        let mut logs = match name {
            LogName::Agent(_) | LogName::ClientRequests => return None,
            LogName::Session(id) => catalog.in_session_folder(id),
            LogName::Rollout { .. } => Vec::new(),
            // A capture or a copy of a session that has its transcript here.
            LogName::Unnamed
                if reader
                    .head(path)?
                    .identity
                    .sessions
                    .first()
                    .is_some_and(|id| !catalog.named(id).is_empty()) =>
            {
                return None;
            }
            LogName::Unnamed => Vec::new(),
        };
        logs.retain(|log| !LogName::of(log).is_internal());
        logs.push(path.clone());
        let logs: Vec<_> =
            reader.by_age(logs).into_iter().map(|(stat, log)| (stat.modified(), log)).collect();
        Some((logs.first()?.0, Candidate::Unseen(path.clone(), logs)))
    };
    catalog.paths.iter().filter_map(candidate).collect()
}

fn last_activity(reader: &Reader, logs: &[(Time, String)]) -> Time {
    let mut latest = Time(i64::MIN);
    for (modified, log) in logs {
        if *modified <= latest {
            break;
        }
        let peek = |bytes| {
            let mut last = None;
            source::last_lines(reader.files, log, bytes, &mut |line| {
                last = last.max(Record::of(line).and_then(|r| r.envelope().time))
            });
            last
        };
        let is_plain = layout::uncompressed(log) == log;
        latest = latest
            .max(PEEK_BYTES.into_iter().filter(|_| is_plain).find_map(peek).unwrap_or(*modified));
    }
    latest
}

fn row(Summary { session, metrics, .. }: Summary) -> SessionSummary {
    SessionSummary {
        session_id: session.session_id,
        prompt: words::clip(&metrics.prompt, PROMPT_CHARS),
        model: session.model,
        total_tokens: metrics.total_tokens,
        estimated_cost: metrics.estimated_cost,
        timestamp: session.timestamp,
        source: session.source,
        path: session.path,
        cwd: session.cwd,
    }
}
