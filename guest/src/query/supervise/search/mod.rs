//! `search_logs`.

mod matcher;
mod own_traffic;

use self::matcher::Matcher;
use self::own_traffic::OwnTraffic;
use crate::api::{LogOrId, SearchLogs, SearchMatch, SearchReply, TextKind};
use crate::client::{LogRef, LogRole, Record};
use crate::event::{Author, Event};
use crate::excerpt::Excerpt;
use crate::log::{Content, Entry, Log};
use crate::prelude::*;
use crate::query::page::Page;
use crate::query::scope::{self, Period, Project};
use crate::query::{Answer, QueryContext, readable};
use crate::session::{self, MAIN, Owner, Reader, Session};
use crate::source::Stat;
use crate::time::span_argument;
use crate::transcript::{Detail, Transcript};

const DEFAULT_LIMIT: u32 = 20;

const DEFAULT_KINDS: [TextKind; 5] = [
    TextKind::Prompt,
    TextKind::Text,
    TextKind::Thinking,
    TextKind::ToolCall,
    TextKind::ToolResult,
];

impl Answer for SearchLogs {
    fn answer(self, context: &mut QueryContext) -> Result<SearchReply> {
        let page = Page::new(self.offset, self.limit).or_limit(DEFAULT_LIMIT);
        let mut search = Search::new(&self, context, page.items_needed())?;
        let reader = &mut context.reader;
        let mut logs = match &self.session_id {
            Some(LogOrId(name)) => {
                let Session { id, mut agents, .. } =
                    session::session_named(reader, name, Detail::Activity)?;
                search.session = Some(id);
                agents.retain(|agent| !agent.log.identity.is_helper || agent.parent.is_none());
                search.agents = Some(agents.iter().map(|agent| agent.id.clone()).collect());
                agents.iter().map(|agent| LogRef::at(&agent.path)).collect()
            }
            None => reader.catalog().logs.clone(),
        };
        logs.sort_unstable_by(|a, b| a.path.cmp(&b.path));
        logs.dedup_by(|a, b| a.path == b.path);
        // The client's own helpers are sent a copy of the conversation.
        logs.retain(|log| log.role != LogRole::Helper);

        let mut matches = Vec::new();
        for (stat, log) in reader.by_age(&logs) {
            if matches.len() >= search.matches_needed || Some(stat.modified()) < search.period.since
            {
                break;
            }
            if let Err(error) = search.in_log(reader, log, stat, &mut matches) {
                reader.notes.unreadable(&log.path, &error);
            }
        }
        let page = page.rows(matches, |_, found| found);
        let notes = context.take_notes();
        Ok(SearchReply { matches: page.rows, next_offset: page.next_offset, notes })
    }
}

struct Search<'a> {
    matcher: Matcher,
    kinds: Vec<TextKind>,
    period: Period,
    project: Option<Project<'a>>,
    session: Option<String>,
    /// Only the lines of the agents with these ids.
    agents: Option<Set<String>>,
    matches_needed: usize,
}

struct Hit {
    kind: TextKind,
    snippet: Excerpt,
    /// It is in a prompt that was typed during a turn, which most often is logged once more.
    is_queued: bool,
}

impl<'a> Search<'a> {
    fn new(query: &'a SearchLogs, context: &QueryContext, matches_needed: usize) -> Result<Self> {
        let period = Period::of(query.since.as_deref(), query.until.as_deref(), context)?;
        let last_millis = span_argument("since_seconds", query.since_seconds)?;
        Ok(Self {
            matcher: Matcher::new(query, context)?,
            kinds: readable::kinds_argument(&query.kinds, &DEFAULT_KINDS, &[TextKind::System])?,
            period: period.within_last(last_millis, context.reader.now()),
            project: Project::of(query.project.as_deref())?,
            session: None,
            agents: None,
            matches_needed,
        })
    }

    fn in_log(
        &self,
        reader: &mut Reader,
        log_ref: &LogRef,
        stat: Stat,
        matches: &mut Vec<SearchMatch>,
    ) -> Result<()> {
        let path = &log_ref.path;
        let log = Log::open_with_stat(reader.files, path, stat)?;
        let prefilter = self.matcher.prefilter.as_ref();
        if let Some(prefilter) = prefilter
            && !log.may_match(prefilter)?
        {
            return Ok(());
        }
        if !self.covers(reader, log_ref) {
            return Ok(());
        }
        let mut authors = Authors { owner: self.owner(reader, log_ref)?, path, transcript: None };
        let mut own_traffic = OwnTraffic::of(&log);
        let mut entries = log.entries()?.filtered_by(prefilter);
        let mut matched_records = Set::default();
        let mut damaged_lines = 0;
        let mut first_damaged_line = None;
        while matches.len() < self.matches_needed
            && let Some(Entry { place, content }) = entries.next()?
        {
            if let Content::Damaged(_) = content {
                damaged_lines += 1;
                first_damaged_line = first_damaged_line.or(Some(place.line));
            }
            let Content::Record(record) = content else { continue };
            let Some(hit) = self.first_hit(&record, &mut own_traffic)? else { continue };
            let envelope = record.envelope();
            if !self.period.holds(envelope.time().unwrap_or(stat.modified()))
                || envelope.id.is_some_and(|id| !matched_records.insert(id))
                || (hit.is_queued
                    && authors.transcript(reader)?.outline.is_delivered_later(place.line))
            {
                continue;
            }
            let agent_id = authors.agent_at(reader, place.line, envelope.author)?;
            if self.agents.as_ref().is_none_or(|agents| agents.contains(&agent_id)) {
                matches.push(SearchMatch {
                    session_id: authors.owner.session.clone(),
                    agent_id,
                    path: path.clone(),
                    line: place.line,
                    timestamp: envelope.timestamp.string(),
                    kind: hit.kind,
                    snippet: hit.snippet,
                });
            }
        }
        if let Some(first) = first_damaged_line {
            reader.notes.damaged(path, damaged_lines, first);
        }
        entries.ensure_known_client()
    }

    /// Whether the log is of the project, and is no helper's by its own lines.
    fn covers(&self, reader: &mut Reader, log: &LogRef) -> bool {
        if log.role == LogRole::Unknown && self.agents.is_none() {
            let head = reader.read_if_log(&log.path, Detail::Identity);
            if head.is_some_and(|head| head.digest.identity.is_helper) {
                return false;
            }
        }
        self.project.is_none_or(|it| it.holds(scope::folder_of_session(reader, log).as_deref()))
    }

    fn owner(&self, reader: &mut Reader, log: &LogRef) -> Result<Owner> {
        let mut owner = Owner::of(reader, log)?;
        // A teammate's log is a session by itself, but here it is an agent of its lead's.
        if let (Some(session), Some(agents)) = (&self.session, &self.agents)
            && *session != owner.session
            && agents.contains(&owner.session)
        {
            let teammate = core::mem::replace(&mut owner.session, session.clone());
            owner.agent.get_or_insert(teammate);
        }
        Ok(owner)
    }

    /// The record's first text that matches.
    fn first_hit(&self, record: &Record, own_traffic: &mut OwnTraffic) -> Result<Option<Hit>> {
        let mut first = Ok(None);
        if record.is_copied {
            return first;
        }
        record.events(&mut |event| {
            if matches!(first, Ok(None))
                && let Some(kind) =
                    event.kind_in_conversation().filter(|it| self.kinds.contains(it))
                && let Some(snippet) = self.matcher.snippet(&event)
            {
                let hit = Hit { kind, snippet, is_queued: matches!(event, Event::QueuedPrompt(_)) };
                first =
                    own_traffic.holds(record, &event).map(|is_own| Some(hit).filter(|_| !is_own));
            }
        });
        first
    }
}

/// Tells which agent wrote a line of one log.
struct Authors<'a> {
    owner: Owner,
    path: &'a str,
    /// It is read only if a line cannot be judged by itself.
    transcript: Option<Rc<Transcript>>,
}

impl Authors<'_> {
    fn transcript(&mut self, reader: &mut Reader) -> Result<Rc<Transcript>> {
        if let Some(transcript) = &self.transcript {
            return Ok(transcript.clone());
        }
        Ok(self.transcript.insert(reader.read(self.path, Detail::Conversation)?.digest).clone())
    }

    fn agent_at(&mut self, reader: &mut Reader, line: u64, author: Author) -> Result<String> {
        if let Some(agent) = &self.owner.agent {
            return Ok(agent.clone());
        }
        if matches!(author, Author::Main) {
            return Ok(MAIN.to_owned());
        }
        let transcript = self.transcript(reader)?;
        Ok(match transcript.router.thread_at(line) {
            0 => MAIN.to_owned(),
            thread => session::inline_id(&transcript, thread, &self.owner.session),
        })
    }
}
