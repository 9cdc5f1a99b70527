//! `read_log`. The transcript's outline says where the entries are, and only those are decoded.

use core::ops::Range;

use crate::api::{CallStatus, LogEntry, LogReply, ReadLog, TextKind};
use crate::client::Record;
use crate::event::Event;
use crate::excerpt::{self, Excerpt, Part, Quoter};
use crate::log::Log;
use crate::notes::Note;
use crate::prelude::*;
use crate::query::page::Page;
use crate::query::readable;
use crate::query::{Answer, QueryContext};
use crate::session::{self, Owner};
use crate::transcript::{Detail, Passage, Transcript};
use crate::words::{flag, unless_first};

const DEFAULT_COUNT: u32 = 30;
const DEFAULT_CHARS: u32 = 400;

const DEFAULT_KINDS: [TextKind; 5] = [
    TextKind::Prompt,
    TextKind::Text,
    TextKind::ToolCall,
    TextKind::ToolResult,
    TextKind::Compaction,
];
const KINDS_ON_REQUEST: [TextKind; 2] = [TextKind::Thinking, TextKind::System];

const COMPACTION: &str = "The context window was compacted.";

impl Answer for ReadLog {
    fn answer(self, context: &mut QueryContext) -> Result<LogReply> {
        check(&self)?;
        let kinds = readable::kinds_argument(&self.kinds, &DEFAULT_KINDS, &KINDS_ON_REQUEST)?;
        let reader = &mut context.reader;
        let found = session::find(reader, &self.path.0)?;
        let subagent = found.subagent_apart(reader).map(|(_, id)| id.to_owned());
        let log = found.holding_log()?;
        let reading = reader.read(&log.path, Detail::Conversation)?;
        let transcript = &*reading.digest;
        let passages = transcript.outline.passages().filter(|it| kinds.contains(&it.kind));
        let is_of_agent = |passage: &&Passage| {
            let thread = || &transcript.threads[transcript.router.thread_at(passage.place.line)];
            subagent.is_none() || thread().id == subagent
        };
        let passages: Vec<&Passage> = passages.filter(is_of_agent).collect();
        let mut shown = choose(&self, &passages);

        let has_changed = || Error::Other(format!("{} was rewritten. Ask again.", log.path));
        let file = Log::reopen(reader.files, &log.path, &reading.stamp)?.ok_or_else(has_changed)?;
        let session = match transcript.threads.len() {
            1 => String::new(),
            _ => Owner::of(reader, &log)?.session,
        };
        let max_chars = self.max_chars.unwrap_or(DEFAULT_CHARS) as usize;
        let decoder = Decoder { transcript, session, quoter: reader.quoter, max_chars };
        let mut lines = file.entries()?;
        let mut entries = Vec::new();
        for of_line in passages[shown.clone()].chunk_by(|a, b| a.place.line == b.place.line) {
            let record = lines.record_at(of_line[0].place)?.ok_or_else(has_changed)?;
            decoder.decode(&record, of_line, &mut entries);
        }

        // Whoever sets a size has asked for it. Otherwise the reply has to stay small.
        let limit = self.count.or(self.max_chars).map(|_| u32::MAX);
        let entries = Page::new(None, limit).rows(entries, |_, entry| entry).rows;
        shown.end = shown.start + entries.len();
        for edge in [shown.start, shown.end].into_iter().filter(|_| !shown.is_empty()) {
            if let Some([before, after]) = passages.get(edge.wrapping_sub(1)..edge + 1)
                && before.place.line == after.place.line
            {
                context.note(Note::LineIsSplit { line: after.place.line });
            }
        }
        Ok(LogReply {
            entries,
            last_line: reading.last_line,
            more_before: flag(shown.start > 0),
            more_after: flag(shown.end < passages.len()),
            notes: context.take_notes(),
        })
    }
}

fn check(query: &ReadLog) -> Result<()> {
    let cause = match *query {
        ReadLog { max_chars: Some(0), .. } => "`max_chars` is 0. Pass 1 or more.",
        ReadLog { from_line: Some(from), to_line: Some(to), .. } if from > to => {
            "`from_line` is after `to_line`. Swap them."
        }
        _ => return Ok(()),
    };
    Err(Error::InvalidArgument(cause.into()))
}

/// The places among `passages` of those that the query asks for.
fn choose(query: &ReadLog, passages: &[&Passage]) -> Range<usize> {
    let first_at = |line: u64| passages.partition_point(|passage| passage.place.line < line);
    let start = first_at(query.from_line.unwrap_or(0));
    let end = query.to_line.map_or(passages.len(), |line| first_at(line.saturating_add(1)));
    let count = (query.count.unwrap_or(DEFAULT_COUNT) as usize).min(end - start);
    let first = match (query.around, query.from_line) {
        (Some(line), _) => first_at(line).saturating_sub(count.saturating_sub(1) / 2),
        (None, Some(_)) => start,
        (None, None) => end,
    };
    let first = first.clamp(start, end - count);
    first..first + count
}

struct Decoder<'a> {
    transcript: &'a Transcript,
    /// Only a log that mixes the lines of several agents needs it.
    session: String,
    quoter: Quoter,
    max_chars: usize,
}

impl Decoder<'_> {
    /// `passages` are those of the record that are wanted.
    fn decode(&self, record: &Record, passages: &[&Passage], entries: &mut Vec<LogEntry>) {
        let mut wanted = passages.iter().peekable();
        record.numbered_events(|part, event| {
            if let Some(passage) = wanted.next_if(|it| event.is_part() && it.part == part) {
                entries.push(self.entry(passage, &event));
            }
        });
    }

    fn entry(&self, passage: &Passage, event: &Event) -> LogEntry {
        let call = passage.call.map(|index| &self.transcript.calls.all[index as usize]);
        let status = match (event, call) {
            (Event::Result(_), Some(call)) => Some(call.status()),
            (Event::Result(result), None) => Some(result.status),
            (_, Some(call)) if call.status() == CallStatus::Pending => Some(CallStatus::Pending),
            _ => None,
        };
        let agent_id = match self.transcript.router.thread_at(passage.place.line) {
            0 => None,
            thread => Some(session::inline_id(self.transcript, thread, &self.session)),
        };
        let text = self.text(event);
        LogEntry {
            line: passage.place.line,
            part: unless_first(passage.part),
            kind: passage.kind,
            text: text.content,
            tool: call.map(|call| call.tool.to_string()),
            status,
            agent_id,
            truncated: flag(text.is_cut),
        }
    }

    fn text(&self, event: &Event) -> Part<Excerpt> {
        let text = match event {
            Event::Compaction(_) => {
                return Part { content: excerpt::composed(COMPACTION), is_cut: false };
            }
            Event::Call(call) => readable::arguments(call, self.quoter).into(),
            _ => readable::text(event, readable::Arguments::WithKeys, self.quoter),
        };
        match event {
            // An error's cause and a runner's summary are at the end.
            Event::Result(_) | Event::Report(_) => self.quoter.start_and_end(&text, self.max_chars),
            _ => self.quoter.page(&*text, 0, self.max_chars),
        }
    }
}
