//! Searching one log.

use super::matcher::Matcher;
use super::own_traffic::OwnTraffic;
use crate::api::{SearchLogs, SearchMatch, TextKind};
use crate::client::{LogRef, LogRole, Record};
use crate::event::{Author, Event};
use crate::excerpt::Excerpt;
use crate::log::{Content, Entry, Log};
use crate::prelude::*;
use crate::query::scope::{self, Period, Project};
use crate::query::{QueryContext, readable};
use crate::session::{self, MAIN, Owner, Reader};
use crate::source::Stat;
use crate::time::{Time, span_argument};
use crate::transcript::{Detail, Transcript};
use crate::words::unless_first;

const DEFAULT_KINDS: [TextKind; 5] = [
    TextKind::Prompt,
    TextKind::Text,
    TextKind::Thinking,
    TextKind::ToolCall,
    TextKind::ToolResult,
];

pub struct Search<'a> {
    matcher: Matcher,
    kinds: Vec<TextKind>,
    pub period: Period,
    project: Option<Project<'a>>,
    pub session: Option<String>,
    /// Only the lines of the agents with these ids.
    pub agents: Option<Set<String>>,
}

struct Hit {
    part: u32,
    kind: TextKind,
    snippet: Excerpt,
    /// It is in a prompt that was typed during a turn, which most often is logged once more.
    is_queued: bool,
}

impl<'a> Search<'a> {
    pub fn new(query: &'a SearchLogs, context: &QueryContext) -> Result<Self> {
        let period = Period::of(query.since.as_deref(), query.until.as_deref(), context)?;
        let last_millis = span_argument("since_seconds", query.since_seconds)?;
        Ok(Self {
            matcher: Matcher::new(query, context)?,
            kinds: readable::kinds_argument(&query.kinds, &DEFAULT_KINDS, &[TextKind::System])?,
            period: period.within_last(last_millis, context.reader.now()),
            project: Project::of(query.project.as_deref())?,
            session: None,
            agents: None,
        })
    }

    /// Adds at most `wanted` matches. Those that it has found stay if it fails.
    pub fn in_log(
        &self,
        reader: &mut Reader,
        path: &str,
        (stat, written): (Stat, Time),
        wanted: usize,
        matches: &mut Vec<SearchMatch>,
    ) -> Result<()> {
        let log = Log::open_with_stat(reader.files, path, stat)?;
        let prefilter = self.matcher.prefilter.as_ref();
        if let Some(prefilter) = prefilter
            && !log.may_match(prefilter)?
        {
            return Ok(());
        }
        let log_ref = &LogRef::at(path);
        if !self.covers(reader, log_ref) {
            return Ok(());
        }
        let mut authors = Authors { owner: self.owner(reader, log_ref)?, path, transcript: None };
        let mut own_traffic = OwnTraffic::of(&log);
        let mut entries = log.entries()?.filtered_by(prefilter);
        let mut matched_records = Set::default();
        let mut damaged_lines = 0;
        let mut first_damaged_line = None;
        let enough = matches.len() + wanted;
        while matches.len() < enough
            && let Some(Entry { place, content }) = entries.next()?
        {
            if let Content::Damaged(_) = content {
                damaged_lines += 1;
                first_damaged_line = first_damaged_line.or(Some(place.line));
            }
            let Content::Record(record) = content else { continue };
            let Some(hit) = self.first_hit(&record, &mut own_traffic)? else { continue };
            let envelope = record.envelope();
            if !self.period.holds(envelope.time().unwrap_or(written))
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
                    path: path.to_owned(),
                    line: place.line,
                    part: unless_first(hit.part),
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
            let head = reader.head_if_log(&log.path);
            if head.is_some_and(|head| head.identity.is_helper) {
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
        record.numbered_events(|part, event| {
            if matches!(first, Ok(None))
                && let Some(kind) =
                    event.kind_in_conversation().filter(|it| self.kinds.contains(it))
                && let Some(snippet) = self.matcher.snippet(&event)
            {
                let is_queued = matches!(event, Event::QueuedPrompt(_));
                let hit = Hit { part, kind, snippet, is_queued };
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
