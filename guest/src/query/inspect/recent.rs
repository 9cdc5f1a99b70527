//! `get_recent_sessions`.
//!
//! A session's time is that of its last line, in any of its logs. A file is never older than its
//! lines, so file times say which logs to look at, and a look at their ends orders them. The first
//! log of a session to come up is then its latest, and only the sessions that are listed are read.
//!
//! The shards find the files' times and look at the ends of their newest logs. The merge goes on
//! from there for as long as it needs more.

use alloc::collections::BinaryHeap;

use serde::{Deserialize, Serialize};

use super::metrics::Summary;
use super::tally::CostTally;
use crate::api::{DEFAULT_RECENT_SESSIONS, RecentSessions, SessionSummary, SessionsReply};
use crate::client::{LogRef, LogRole, is_uuid};
use crate::path;
use crate::prelude::*;
use crate::query::page::Page;
use crate::query::scan::{self, Part, Scan};
use crate::query::scope::{self, Period, Project, RECORDED_SOURCE, Sources};
use crate::query::{Answer, QueryContext};
use crate::session::{self, Owner, Reader, Session};
use crate::shard::Shard;
use crate::time::Time;
use crate::transcript::Detail;

const PROMPT_CHARS: usize = 200;

/// What a shard has found.
#[derive(Serialize, Deserialize)]
struct Found<Path> {
    candidates: Vec<(Time, Candidate<Path>)>,
    /// The folders that are named after a session.
    session_folders: Vec<Path>,
}

/// Of candidates with equal times, the one that is declared last here comes up first.
#[derive(PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
enum Candidate<Path> {
    /// The time is that of its last line. A log that its client named goes before a copy of it.
    Log { is_named: bool, path: Path },
    /// `exact_time` orders those of one millisecond.
    Recorded { exact_time: u64, index: usize },
    /// The time is still the latest that its file allows.
    UnseenLog { is_named: bool, path: Path },
}

struct Filter<'a> {
    period: Period,
    project: Option<Project<'a>>,
    sources: Sources<'a>,
    /// In small letters.
    words: Option<String>,
}

impl<'a> Filter<'a> {
    fn of(query: &'a RecentSessions, context: &QueryContext) -> Result<Self> {
        Ok(Self {
            period: Period::of(query.since.as_deref(), query.until.as_deref(), context)?,
            project: Project::of(query.project.as_deref())?,
            sources: Sources::of(query.client.as_deref())?,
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
        self.in_one_shard(context)
    }
}

impl Scan for RecentSessions {
    fn read_shard(&self, context: &mut QueryContext, shard: Shard, part: &mut Part) -> Result<()> {
        let reader = &mut context.reader;
        reader.keep_little();
        let mut waiting = BinaryHeap::new();
        let mut found = Found { candidates: Vec::new(), session_folders: Vec::new() };
        reader.walk(shard, &mut |reader, listing| {
            let of_sessions = listing.folders.iter().filter(|it| is_uuid(path::split(it).1));
            found.session_folders.extend(of_sessions.cloned());
            for LogRef { path, named_by, role, .. } in listing.logs {
                if role != LogRole::Helper
                    && let Some(stat) = reader.stat_unless_empty(&path)
                {
                    let time = reader.latest_possible_time(&path, stat);
                    let is_named = named_by.is_some();
                    waiting.push((time, Candidate::UnseenLog { is_named, path }));
                }
            }
            Ok(())
        })?;
        while found.candidates.len() < page(self).items_needed()
            && let Some(next) = next_candidate(reader, &mut waiting)
        {
            found.candidates.push(next);
        }
        reader.ensure_not_stopped()?;
        found.candidates.extend(waiting);
        part.push(&found)
    }

    fn merge(self, context: &mut QueryContext, parts: &[Part]) -> Result<SessionsReply> {
        let page = page(&self);
        let filter = Filter::of(&self, context)?;
        let mut prices = context.prices()?;
        let reader = &mut context.reader;
        reader.keep_little();
        let mut candidates = BinaryHeap::new();
        let mut parents_of_sessions = Map::<String, Vec<String>>::default();
        for found in scan::records::<Found<&str>>(parts)? {
            candidates.extend(found.candidates);
            for (parent, session) in found.session_folders.into_iter().map(path::split) {
                parents_of_sessions.entry_ref(session).or_default().push(parent.to_owned());
            }
        }
        parents_of_sessions.values_mut().for_each(|parents| parents.sort_unstable());
        reader.parents_of_sessions = Some(parents_of_sessions);
        for (index, session) in context.recorded.iter().enumerate() {
            let candidate = Candidate::Recorded { exact_time: session.timestamp.to_bits(), index };
            candidates.push((Time::from_seconds(session.timestamp), candidate));
        }
        let mut tally = CostTally::default();
        let mut seen_sessions = Set::default();
        let mut rows = Vec::new();
        while rows.len() < page.items_needed()
            && let Some((time, candidate)) = next_candidate(reader, &mut candidates)
            && Some(time) >= filter.period.since
        {
            // The caveats are about the rows that are shown.
            let tally = if page.shows(rows.len()) { &mut tally } else { &mut CostTally::default() };
            match candidate {
                Candidate::Recorded { index, .. } => {
                    let session = context.recorded.get(index).ok_or_else(scan::damaged)?;
                    if filter.admits_place(time, None)
                        && filter.sources.hold(Some(RECORDED_SOURCE))
                        && filter.admits_names([&session.session_id, &session.prompt, ""])
                    {
                        rows.push(row(Summary::of_recorded(session, &mut prices, tally)));
                    }
                }
                Candidate::Log { path, .. } | Candidate::UnseenLog { path, .. } => {
                    reader.ensure_not_stopped()?;
                    let log = &LogRef::at(path);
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
        let page = page.rows(rows, |_, row| row);
        tally.caveats(&mut reader.notes);
        let notes = context.take_notes();
        Ok(SessionsReply { result: page.rows, next_offset: page.next_offset, notes })
    }
}

fn page(query: &RecentSessions) -> Page {
    Page::new(query.offset, query.limit).or_limit(DEFAULT_RECENT_SESSIONS)
}

/// The latest candidate. It looks at the end of each log that might be later.
fn next_candidate<Path: Ord + AsRef<str>>(
    reader: &mut Reader,
    candidates: &mut BinaryHeap<(Time, Candidate<Path>)>,
) -> Option<(Time, Candidate<Path>)> {
    loop {
        let (limit, is_named, path) = match candidates.pop()? {
            (limit, Candidate::UnseenLog { is_named, path }) => (limit, is_named, path),
            seen => return Some(seen),
        };
        let Some(stat) = reader.stat_unless_empty(path.as_ref()) else { continue };
        let last_line = reader.last_time_in(path.as_ref(), stat);
        let time = last_line.unwrap_or_else(|| reader.written(path.as_ref(), stat));
        // A line from a clock that was ahead must not pass logs that have come up already.
        candidates.push((time.min(limit), Candidate::Log { is_named, path }));
    }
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
    if !filter.admits_place(last_active, folder.as_deref())
        || !filter.sources.hold_log(reader, main_log)
    {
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
