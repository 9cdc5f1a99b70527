//! `search_logs`.

mod queued;

use regex::{Regex, RegexBuilder};

use self::queued::QueuedMatches;
use crate::api::{LogOrId, SearchLogs, SearchMatch, SearchReply, TextKind};
use crate::client::{LogRef, LogRole, Record};
use crate::event::{Author, Event};
use crate::excerpt::{self, Excerpt};
use crate::log::{Content, Entry, Log, Prefilter};
use crate::prelude::*;
use crate::query::page::Page;
use crate::query::readable::{self, Arguments};
use crate::query::{Answer, QueryContext};
use crate::session::{self, MAIN, Owner, Reader, Session};
use crate::source::Stat;
use crate::time::{Time, span_argument};
use crate::transcript::{Detail, Transcript};
use crate::words;

const DEFAULT_LIMIT: u32 = 20;
const MAX_PATTERN_BYTES: usize = 4 << 20;

/// Characters on each side of a match in its snippet.
const MARGIN_CHARS: usize = 70;

const DEFAULT_KINDS: [TextKind; 5] = [
    TextKind::Prompt,
    TextKind::Text,
    TextKind::Thinking,
    TextKind::ToolCall,
    TextKind::ToolResult,
];

impl Answer for SearchLogs {
    fn answer(self, context: &mut QueryContext) -> Result<SearchReply> {
        let reader = &mut context.reader;
        let page = Page::new(self.offset, self.limit).or_limit(DEFAULT_LIMIT);
        let mut search = Search::new(&self, reader.now(), page.items_needed())?;
        let mut logs = match &self.session_id {
            Some(LogOrId(name)) => {
                let Session { id, mut agents } =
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
            if matches.len() >= search.matches_needed || Some(stat.modified()) < search.since {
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

struct Search {
    pattern: Regex,
    prefilter: Option<Prefilter>,
    kinds: Vec<TextKind>,
    since: Option<Time>,
    session: Option<String>,
    /// Only the lines of the agents with these ids.
    agents: Option<Set<String>>,
    matches_needed: usize,
}

impl Search {
    fn new(query: &SearchLogs, now: Time, matches_needed: usize) -> Result<Self> {
        if query.query.is_empty() {
            return Err(Error::InvalidArgument(
                "`query` is empty. Pass the text to look for.".into(),
            ));
        }
        let source = if query.regex { query.query.clone() } else { regex::escape(&query.query) };
        let kinds = match query.kinds.as_deref() {
            None | Some([]) => DEFAULT_KINDS.into(),
            Some(names) => names.iter().map(|name| searchable_kind(name)).collect::<Result<_>>()?,
        };
        let period = span_argument("since_seconds", query.since_seconds)?;
        Ok(Self {
            pattern: compile(&source, query.case_sensitive)?,
            prefilter: Prefilter::for_pattern(&source, query.case_sensitive),
            kinds,
            since: period.map(|millis| now.minus_millis(millis)),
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
        if let Some(prefilter) = &self.prefilter
            && !log.may_match(prefilter)?
        {
            return Ok(());
        }
        let mut owner = Owner::of(reader, log_ref)?;
        // A teammate's log is a session by itself, but here it is an agent of its lead's.
        if let (Some(session), Some(agents)) = (&self.session, &self.agents)
            && *session != owner.session
            && agents.contains(&owner.session)
        {
            let teammate = core::mem::replace(&mut owner.session, session.clone());
            owner.agent.get_or_insert(teammate);
        }
        let mut authors = Authors { owner, path, transcript: None };
        if log_ref.role == LogRole::Unknown && self.agents.is_none() && is_helpers(reader, path) {
            return Ok(());
        }
        let mut queued = QueuedMatches::default();
        let mut entries = log.entries()?.filtered_by(self.prefilter.as_ref());
        let mut matched_records = Set::default();
        let mut damaged_lines = 0;
        let mut first_damaged_line = None;
        while (matches.len() < self.matches_needed || queued.any_among_first(self.matches_needed))
            && let Some(Entry { place, content }) = entries.next()?
        {
            if let Content::Damaged(_) = content {
                damaged_lines += 1;
                first_damaged_line = first_damaged_line.or(Some(place.line));
            }
            let Content::Record(record) = content else { continue };
            if record.is_copied {
                continue;
            }
            queued.drop_delivered(&record, matches);
            let Some(Hit { kind, snippet, queued_text }) = self.first_match(&record) else {
                continue;
            };
            let envelope = record.envelope();
            let is_old = envelope.time().is_some_and(|time| Some(time) < self.since);
            if is_old || envelope.id.is_some_and(|id| !matched_records.insert(id)) {
                continue;
            }
            let agent_id = authors.agent_at(reader, place.line, envelope.author)?;
            if self.agents.as_ref().is_none_or(|agents| agents.contains(&agent_id)) {
                if let Some(text) = queued_text {
                    queued.add(matches.len(), &text);
                }
                matches.push(SearchMatch {
                    session_id: authors.owner.session.clone(),
                    agent_id,
                    path: path.clone(),
                    line: place.line,
                    kind,
                    snippet,
                });
            }
        }
        if let Some(first) = first_damaged_line {
            reader.notes.damaged(path, damaged_lines, first);
        }
        entries.ensure_known_client()
    }

    /// The record's first text that matches.
    fn first_match(&self, record: &Record) -> Option<Hit> {
        let mut first = None;
        record.events(&mut |event| {
            let Some(kind) = readable::kind(&event) else { return };
            // The output of a step is a second copy of its call's.
            if first.is_some() || !self.kinds.contains(&kind) || matches!(event, Event::Step(_)) {
                return;
            }
            let text = readable::text(&event, Arguments::ValuesOnly);
            if let Some(found) = self.pattern.find(&text) {
                let snippet = excerpt::around(&text, found.range(), MARGIN_CHARS);
                let is_queued = matches!(event, Event::QueuedPrompt(_));
                let queued_text = if is_queued { Some(text.into_owned()) } else { None };
                first = Some(Hit { kind, snippet, queued_text });
            }
        });
        first
    }
}

struct Hit {
    kind: TextKind,
    snippet: Excerpt,
    /// All of the text, if it is a prompt that was only queued.
    queued_text: Option<String>,
}

/// Whether a log's own lines say that it is a helper's.
fn is_helpers(reader: &mut Reader, path: &str) -> bool {
    reader.read_if_log(path, Detail::Identity).is_some_and(|head| head.digest.identity.is_helper)
}

/// Tells which agent wrote a line of one log.
struct Authors<'a> {
    owner: Owner,
    path: &'a str,
    /// It is read only if the log mixes the lines of several agents.
    transcript: Option<Rc<Transcript>>,
}

impl Authors<'_> {
    fn agent_at(&mut self, reader: &mut Reader, line: u64, author: Author) -> Result<String> {
        if let Some(agent) = &self.owner.agent {
            return Ok(agent.clone());
        }
        if matches!(author, Author::Main) {
            return Ok(MAIN.to_owned());
        }
        let transcript = match &mut self.transcript {
            Some(transcript) => transcript,
            unread => unread.insert(reader.read(self.path, Detail::Activity)?.digest),
        };
        Ok(match transcript.router.thread_at(line) {
            0 => MAIN.to_owned(),
            thread => session::inline_id(transcript, thread, &self.owner.session),
        })
    }
}

fn compile(source: &str, case_sensitive: bool) -> Result<Regex> {
    let mut builder = RegexBuilder::new(source);
    builder.case_insensitive(!case_sensitive).multi_line(true).size_limit(MAX_PATTERN_BYTES);
    builder.build().map_err(|error| {
        // The lines before the last draw the pattern, with a mark under the fault.
        let message = error.to_string();
        let cause = message.lines().last().unwrap_or_default();
        Error::InvalidArgument(format!(
            "`query` is no usable regular expression: {}. Mend or shorten it, or leave out \
             `regex`.",
            cause.trim_start_matches("error: ").trim_end_matches('.')
        ))
    })
}

fn searchable_kind(name: &str) -> Result<TextKind> {
    match TextKind::named(name) {
        Some(kind) if kind != TextKind::Other => Ok(kind),
        _ => Err(Error::InvalidArgument(format!(
            "`kinds` holds {}. Use any of {}, {}.",
            words::shortened(name, 40),
            DEFAULT_KINDS.map(TextKind::name).join(", "),
            TextKind::System.name()
        ))),
    }
}
