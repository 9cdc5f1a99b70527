//! `search-logs`.

use regex::{Regex, RegexBuilder};

use super::sieve::Sieve;
use crate::event::Lane;
use crate::format::Record;
use crate::json::Scanner;
use crate::layout::LogName;
use crate::prelude::*;
use crate::query::page::Page;
use crate::query::passage;
use crate::session::{MAIN, Reader, inline_id};
use crate::source::{Lines, LogFile, Place, trimmed};
use crate::time::{Time, span_argument};
use crate::transcript::Detail;
use crate::wit::supervise::{SearchMatch, SearchOptions, SearchReply};
use crate::words;

const DEFAULT_LIMIT: usize = 20;
const MAX_PATTERN_BYTES: usize = 4 << 20;

/// Characters on each side of a match in its snippet.
const CONTEXT_CHARS: usize = 70;

pub fn search(
    reader: &mut Reader,
    query: &str,
    options: Option<SearchOptions>,
) -> Result<SearchReply> {
    let options = options.unwrap_or(SearchOptions {
        regex: None,
        case_sensitive: None,
        session_id: None,
        kinds: None,
        since_seconds: None,
        offset: None,
        limit: None,
    });
    let mut search = Search::new(query, &options, reader.now())?;
    let page = Page::new(options.offset, options.limit).or_limit(DEFAULT_LIMIT);
    let session =
        options.session_id.map(|name| reader.session(&name, Detail::Activity)).transpose()?;
    let agents: Option<Set<&str>> =
        session.as_ref().map(|session| session.agents.iter().map(|agent| &*agent.id).collect());
    let mut logs = match &session {
        Some(session) => session.agents.iter().map(|agent| agent.path.clone()).collect(),
        None => reader.catalog().paths.clone(),
    };
    logs.sort_unstable();
    logs.dedup();
    // The client's own helpers are sent a copy of the conversation.
    logs.retain(|log| !LogName::of(log).is_internal());

    let mut matches = Vec::new();
    for (stat, path) in reader.by_age(logs) {
        if matches.len() >= page.items_needed()
            || search.since.is_some_and(|since| stat.modified() < since)
        {
            break;
        }
        let room = page.items_needed() - matches.len();
        let is_wanted = |agent: &str| agents.as_ref().is_none_or(|agents| agents.contains(agent));
        let log = LogFile::open_known(reader.files, &path, stat);
        if let Err(error) =
            log.and_then(|log| search.in_log(reader, &log, room, &is_wanted, &mut matches))
        {
            reader.notes.unreadable(&path, &error);
        }
    }
    let (matches, next_offset) = page.rows(matches, |_, found| found);
    Ok(SearchReply { matches, next_offset, notes: reader.notes.take() })
}

struct Search {
    pattern: Regex,
    sieve: Option<Sieve>,
    kinds: Vec<&'static str>,
    since: Option<Time>,
    scanner: Scanner,
}

impl Search {
    fn new(query: &str, options: &SearchOptions, now: Time) -> Result<Self> {
        if query.is_empty() {
            return Err(Error::InvalidArgument(
                "query is empty. Pass the text to look for.".into(),
            ));
        }
        let case_sensitive = options.case_sensitive.unwrap_or(false);
        let source =
            if options.regex.unwrap_or(false) { query.to_owned() } else { regex::escape(query) };
        let built = RegexBuilder::new(&source)
            .case_insensitive(!case_sensitive)
            .multi_line(true)
            .size_limit(MAX_PATTERN_BYTES)
            .build();
        let pattern = built.map_err(|error| {
            let cause = error.to_string();
            let cause = cause.lines().last().unwrap_or_default().trim_start_matches("error: ").trim_end_matches('.');
            Error::InvalidArgument(format!(
                "query is no usable regular expression: {cause}. Mend or shorten it, or pass regex=false."
            ))
        })?;
        let known = |name: &String| {
            passage::KINDS.into_iter().find(|kind| kind == name).ok_or_else(|| {
                Error::InvalidArgument(format!(
                    "kinds holds {}. Use any of {}.",
                    words::clip(name, 40),
                    passage::KINDS.join(", ")
                ))
            })
        };
        let kinds = match options.kinds.as_deref() {
            None | Some([]) => {
                passage::KINDS.into_iter().filter(|kind| *kind != "system").collect()
            }
            Some(names) => names.iter().map(known).collect::<Result<_>>()?,
        };
        let since = options
            .since_seconds
            .map(|seconds| span_argument("since_seconds", seconds))
            .transpose()?;
        let sieve = Sieve::for_pattern(&source, case_sensitive);
        Ok(Self {
            pattern,
            sieve,
            kinds,
            since: since.map(|span| now.minus_millis(span)),
            scanner: Scanner::default(),
        })
    }

    /// Adds up to `room` matches by the agents that are wanted.
    fn in_log(
        &mut self,
        reader: &mut Reader,
        log: &LogFile,
        room: usize,
        is_wanted: &dyn Fn(&str) -> bool,
        matches: &mut Vec<SearchMatch>,
    ) -> Result<()> {
        let path = &*log.path;
        if let Some(sieve) = &self.sieve
            && !sieve.may_match_in(log)?
        {
            return Ok(());
        }
        let owner = reader.owner(path)?;
        let own_agent = owner.agent.as_deref().unwrap_or(MAIN);
        let (mut lines, mut seen, mut mixed) =
            (Lines::new(log, Place::START)?, Set::default(), None);
        let (full, mut damaged) = (matches.len().saturating_add(room), None);
        while matches.len() < full
            && let Some(line) = lines.next()?
        {
            if line.bytes.is_some_and(|bytes| {
                trimmed(bytes).is_empty()
                    || self.sieve.as_ref().is_some_and(|sieve| !sieve.may_match(bytes))
            }) {
                continue;
            }
            let Some(value) = line.bytes.and_then(|bytes| self.scanner.scan(trimmed(bytes)).ok())
            else {
                if line.next.line > line.place.line {
                    damaged.get_or_insert((0, line.place.line)).0 += 1;
                }
                continue;
            };
            let Some(record) = Record::of(value) else { continue };
            let Some((kind, snippet)) = first_match(&record, &self.pattern, &self.kinds) else {
                continue;
            };
            let envelope = record.envelope();
            let is_old = envelope.time.is_some_and(|time| Some(time) < self.since);
            if is_old || envelope.id.is_some_and(|id| !seen.insert(id)) {
                continue;
            }
            let mut agent_id = own_agent.to_owned();
            if owner.agent.is_none() && !matches!(envelope.lane, Lane::Main) {
                let transcript = match &mut mixed {
                    Some(transcript) => transcript,
                    unread => unread.insert(reader.read(path, Detail::Activity)?.digest),
                };
                if let thread @ 1.. = transcript.lanes.thread_at(line.place.line) {
                    agent_id = inline_id(transcript, thread, &owner.session);
                }
            }
            if is_wanted(&agent_id) {
                let (session_id, path, line) =
                    (owner.session.clone(), path.to_owned(), line.place.line);
                matches.push(SearchMatch {
                    session_id,
                    agent_id,
                    path,
                    line,
                    kind: kind.into(),
                    snippet,
                });
            }
        }
        if let Some((count, first)) = damaged {
            reader.notes.damaged(path, count, first);
        }
        Ok(())
    }
}

/// The kind of the first passage that matches, and the text around the match.
fn first_match(record: &Record, pattern: &Regex, kinds: &[&str]) -> Option<(&'static str, String)> {
    let mut found = None;
    record.events(&mut |event| {
        if let Some(kind) =
            passage::kind(&event).filter(|kind| found.is_none() && kinds.contains(kind))
        {
            let text = passage::text(&event, false);
            found = pattern.find(&text).map(|hit| (kind, snippet(&text, hit.start(), hit.end())));
        }
    });
    found
}

fn snippet(text: &str, start: usize, end: usize) -> String {
    let from = start - words::end(&text[..start], CONTEXT_CHARS).len();
    let hit_end = start + words::start(&text[start..end], 2 * CONTEXT_CHARS).len();
    let to = hit_end + words::start(&text[hit_end..], CONTEXT_CHARS).len();
    let dots = |is_cut| if is_cut { "…" } else { "" };
    format!(
        "{}{}{}",
        dots(from > 0),
        words::gist(&text[from..to], 4 * CONTEXT_CHARS),
        dots(to < text.len())
    )
}
