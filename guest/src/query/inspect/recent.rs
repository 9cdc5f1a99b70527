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
use crate::log;
use crate::prelude::*;
use crate::query::page::Page;
use crate::query::scope::{self, Period, Project};
use crate::query::{Answer, QueryContext};
use crate::session::{self, Owner, Reader, Session};
use crate::source::Stat;
use crate::time::Time;
use crate::transcript::Detail;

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

struct Filter<'a> {
    period: Period,
    project: Option<Project<'a>>,
    /// In small letters.
    words: Option<String>,
}

impl<'a> Filter<'a> {
    fn of(query: &'a RecentSessions, context: &QueryContext) -> Result<Self> {
        Ok(Self {
            period: Period::of(query.since.as_deref(), query.until.as_deref(), context)?,
            project: Project::of(query.project.as_deref())?,
            words: query.query.as_deref().map(str::to_lowercase),
        })
    }

    fn admits_place(&self, last_active: Time, folder: Option<&str>) -> bool {
        self.period.holds(last_active) && self.project.is_none_or(|project| project.holds(folder))
    }

    /// `names` are a session's id, its prompt and its title. Each word has to be in one of them.
    fn admits_names(&self, names: [&str; 3]) -> bool {
        let Some(words) = &self.words else { return true };
        let names = names.join("\n").to_lowercase();
        words.split_whitespace().all(|word| names.contains(word))
    }
}

impl Answer for RecentSessions {
    fn answer(self, context: &mut QueryContext) -> Result<SessionsReply> {
        let page = Page::new(self.offset, self.limit).or_limit(DEFAULT_RECENT_SESSIONS);
        let filter = Filter::of(&self, context)?;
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
            && Some(time) >= filter.period.since
        {
            // The caveats are about the rows that are shown.
            let tally = if page.shows(rows.len()) { &mut tally } else { &mut CostTally::default() };
            match candidate {
                Candidate::UnseenLog { index } => {
                    let (stat, log) = logs[index];
                    let candidate = Candidate::Log { is_named: log.named_by.is_some(), index };
                    candidates.push((last_time_in(reader, log, stat).unwrap_or(time), candidate));
                }
                Candidate::Recorded { index, .. } => {
                    let session = &context.recorded[index];
                    if filter.admits_place(time, None)
                        && filter.admits_names([&session.session_id, &session.prompt, ""])
                    {
                        rows.push(row(Summary::of_recorded(session, &mut prices, tally)));
                    }
                }
                Candidate::Log { index, .. } => {
                    let log = logs[index].1;
                    match session_to_list(reader, log, time, &filter, &mut seen_sessions) {
                        Ok(Some(session)) => {
                            let title = session.top().thread().title.as_ref();
                            rows.push(SessionSummary {
                                title: title.map(|(title, _)| title.clone()),
                                resume: session.resume_command(),
                                ..row(Summary::of_transcript(&session, &mut prices, tally))
                            });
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
fn last_time_in(reader: &Reader, log: &LogRef, stat: Stat) -> Option<Time> {
    PEEK_BYTES.into_iter().find_map(|bytes| {
        let mut last = None;
        let mut note_time = |record: Record| last = last.max(record.envelope().time());
        log::peek_at_end(reader.files, &log.path, stat, bytes, &mut note_time).ok()?;
        last
    })
}

/// The session of `log`, unless it was seen before or is not one for the list.
fn session_to_list(
    reader: &mut Reader,
    log: &LogRef,
    last_active: Time,
    filter: &Filter,
    seen: &mut Set<String>,
) -> Result<Option<Session>> {
    if session::transcript_of_capture(reader, log).is_some() {
        return Ok(None);
    }
    let owner = Owner::of(reader, log)?;
    let Some(main_log) = owner.main_logs.first().filter(|_| !seen.contains(&owner.session)) else {
        return Ok(None);
    };
    let folder = filter.project.and_then(|_| scope::folder_of_session(reader, main_log));
    if !filter.admits_place(last_active, folder.as_deref()) {
        seen.insert(owner.session);
        return Ok(None);
    }
    let main = reader.read(&main_log.path, Detail::Usage)?;
    let is_capture = main_log.named_by.is_none() && main.client.is_some_and(|it| it.is_capture());
    if !main.digest.has_conversation() || main.digest.identity.is_helper {
        return Ok(None);
    }
    seen.insert(owner.session.clone());
    let thread = &main.digest.threads[0];
    let prompt = thread.prompt.as_ref().map_or("", |prompt| &prompt.start);
    let title = thread.title.as_ref().map_or("", |(title, _)| title);
    if !filter.admits_names([&owner.session, prompt, title]) {
        return Ok(None);
    }
    drop(main);
    // Each run of a session has a capture of its own, and only the id finds them all.
    if is_capture {
        return session::session_named(reader, &owner.session, Detail::Usage).map(Some);
    }
    session::session_of_log(reader, main_log, Detail::Usage).map(Some)
}

fn row(Summary { session, metrics, .. }: Summary) -> SessionSummary {
    SessionSummary {
        session_id: session.session_id,
        prompt: metrics.prompt.head(PROMPT_CHARS),
        model: session.model,
        total_tokens: metrics.total_tokens,
        estimated_cost: metrics.estimated_cost,
        lower_bound: metrics.lower_bound,
        timestamp: session.timestamp,
        source: session.source,
        path: session.path,
        cwd: session.cwd,
        title: None,
        resume: None,
    }
}
