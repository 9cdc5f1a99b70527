//! `get_recent_sessions`.
//!
//! A session's time is that of its last line, in any of its logs. A file is never older than its
//! lines, so file times say which logs to look at, and a look at their ends orders them. The first
//! log of a session to come up is then its latest, and only the sessions that are listed are read.

use alloc::collections::BinaryHeap;

use super::metrics::Summary;
use super::tally::CostTally;
use crate::api::{DEFAULT_RECENT_SESSIONS, RecentSessions, SessionSummary, SessionsReply};
use crate::client::{LogRef, LogRole, Record};
use crate::prelude::*;
use crate::query::page::Page;
use crate::query::{Answer, QueryContext};
use crate::session::{self, Owner, Reader, Session};
use crate::time::Time;
use crate::transcript::Detail;
use crate::{excerpt, log};

const PROMPT_CHARS: usize = 200;

/// The last lines are often bookkeeping with no time, and a line can be long.
const PEEK_BYTES: [u64; 3] = [4 << 10, 64 << 10, 4 << 20];

/// Of candidates with equal times, the one that is declared last here comes up first.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Candidate {
    /// The time is that of its last line. A log that its client named goes before a copy of it.
    Log { is_named: bool, index: usize },
    /// `exact_time` orders those of one millisecond.
    Recorded { exact_time: u64, index: usize },
    /// The time is still that of its file.
    UnseenLog { index: usize },
}

impl Answer for RecentSessions {
    fn answer(self, context: &mut QueryContext) -> Result<SessionsReply> {
        let page = Page::new(self.offset, self.limit).or_limit(DEFAULT_RECENT_SESSIONS);
        let mut prices = context.prices()?;
        let reader = &mut context.reader;
        let catalog = reader.catalog();
        let mut logs = reader.by_age(catalog.logs.iter().filter(|log| log.role != LogRole::Helper));
        logs.sort_unstable_by(|(_, a), (_, b)| a.path.cmp(&b.path));

        let mut candidates = BinaryHeap::new();
        for (index, (stat, _)) in logs.iter().enumerate() {
            candidates.push((stat.modified(), Candidate::UnseenLog { index }));
        }
        for (index, session) in context.recorded.iter().enumerate() {
            let candidate = Candidate::Recorded { exact_time: session.timestamp.to_bits(), index };
            candidates.push((Time::from_seconds(session.timestamp), candidate));
        }
        let mut tally = CostTally::default();
        let mut seen_sessions = Set::default();
        let mut rows = Vec::new();
        while rows.len() < page.items_needed()
            && let Some((time, candidate)) = candidates.pop()
        {
            // The caveats are about the rows that are shown.
            let tally = if page.shows(rows.len()) { &mut tally } else { &mut CostTally::default() };
            match candidate {
                Candidate::UnseenLog { index } => {
                    let log = logs[index].1;
                    let candidate = Candidate::Log { is_named: log.named_by.is_some(), index };
                    candidates.push((last_time_in(reader, log).unwrap_or(time), candidate));
                }
                Candidate::Recorded { index, .. } => {
                    let session = &context.recorded[index];
                    rows.push(row(Summary::of_recorded(session, &mut prices, tally)));
                }
                Candidate::Log { index, .. } => {
                    let log = logs[index].1;
                    match session_to_list(reader, log, &mut seen_sessions) {
                        Ok(Some(session)) => {
                            rows.push(row(Summary::of_transcript(&session, &mut prices, tally)));
                        }
                        Ok(None) => {}
                        Err(error) => reader.notes.unreadable(&log.path, &error),
                    }
                }
            }
        }
        let mut page = page.rows(rows, |_, row| row);
        page.rows.sort_by(|a, b| b.timestamp.total_cmp(&a.timestamp));
        tally.caveats(&mut reader.notes);
        let notes = context.take_notes();
        Ok(SessionsReply { result: page.rows, next_offset: page.next_offset, notes })
    }
}

/// `None` if it has none near its end. Trouble with the file shows when it is read.
fn last_time_in(reader: &Reader, log: &LogRef) -> Option<Time> {
    PEEK_BYTES.into_iter().find_map(|bytes| {
        let mut last = None;
        let mut note_time = |record: Record| last = last.max(record.envelope().time());
        log::peek_at_end(reader.files, &log.path, bytes, &mut note_time).ok()?;
        last
    })
}

/// The session of `log`, unless it was listed or is not one for the list.
fn session_to_list(
    reader: &mut Reader,
    log: &LogRef,
    listed: &mut Set<String>,
) -> Result<Option<Session>> {
    if session::transcript_of_capture(reader, log).is_some() {
        return Ok(None);
    }
    let owner = Owner::of(reader, log)?;
    let Some(main_log) = owner.main_logs.first().filter(|_| !listed.contains(&owner.session))
    else {
        return Ok(None);
    };
    let main = reader.read(&main_log.path, Detail::Usage)?;
    let is_capture = main.client.is_some_and(|client| client.is_capture());
    if !main.digest.has_conversation() || main.digest.identity.is_helper {
        return Ok(None);
    }
    drop(main);
    listed.insert(owner.session.clone());
    // Each run of a session has a capture of its own, and only the id finds them all.
    if is_capture {
        return session::session_named(reader, &owner.session, Detail::Usage).map(Some);
    }
    session::session_of_log(reader, main_log, Detail::Usage).map(Some)
}

fn row(Summary { session, metrics, .. }: Summary) -> SessionSummary {
    SessionSummary {
        session_id: session.session_id,
        prompt: excerpt::head(&*metrics.prompt, PROMPT_CHARS),
        model: session.model,
        total_tokens: metrics.total_tokens,
        estimated_cost: metrics.estimated_cost,
        lower_bound: metrics.lower_bound,
        timestamp: session.timestamp,
        source: session.source,
        path: session.path,
        cwd: session.cwd,
    }
}
