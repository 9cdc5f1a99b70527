//! What each line is: a record, padding, damage, or a write in progress.

use super::prefilter::Prefilter;
use super::recognition::Recognition;
use crate::client::{Client, Record};
use crate::json::{Fault, Json, MAX_DEPTH, Scanner};
use crate::prelude::*;
use crate::source::{Lines, LogFile, MAX_LINE, Place};

pub struct Entry<'a> {
    pub place: Place,
    pub content: Content<'a>,
}

pub enum Content<'a> {
    Record(Record<'a>),
    /// JSON that is no client's record.
    Foreign,
    Blank,
    /// It was ruled out by a prefilter, or only validated.
    PassedOver,
    Damaged(Damage),
}

/// Why a line cannot be read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Damage {
    Json(Fault),
    TooLong,
}

impl Damage {
    /// The error for this damage at `line`, ending on `advice`.
    pub fn error(self, path: &str, line: u64, advice: &str) -> Error {
        let at = format!("line {line} of {path}");
        match self {
            Self::Json(Fault::Syntax(byte)) => {
                Error::MalformedLine(format!("{at} is not JSON (at byte {}). {advice}", byte + 1))
            }
            Self::Json(Fault::TooDeep) => {
                Error::TooLarge(format!("{at} is nested more than {MAX_DEPTH} deep. {advice}"))
            }
            Self::TooLong => {
                Error::TooLarge(format!("{at} is longer than {} MiB. {advice}", MAX_LINE >> 20))
            }
        }
    }
}

/// How far a log was read, and what was learned of it on the way.
#[derive(Clone, Copy)]
pub(super) struct Progress {
    next: Place,
    /// The line of `next` was read, although it has no LF yet.
    line_is_read: bool,
    pub recognition: Recognition,
}

impl Progress {
    fn at_start_of(path: &str) -> Self {
        Self { next: Place::START, line_is_read: false, recognition: Recognition::for_path(path) }
    }

    /// The last complete line.
    pub fn last_line(self) -> u64 {
        self.next.line - u64::from(!self.line_is_read)
    }
}

pub struct Entries<'a> {
    path: &'a str,
    lines: Lines<'a>,
    scanner: Scanner,
    pub(super) progress: Progress,
    /// The lines before this offset are only validated, which needs no index.
    pub(super) read_from_offset: u64,
    prefilter: Option<&'a Prefilter>,
}

impl<'a> Entries<'a> {
    pub(super) fn from_start(file: &'a LogFile) -> Result<Self> {
        Self::at_progress(file, Progress::at_start_of(&file.path))
    }

    /// Goes on from an earlier reading; `None` if its last line has since become something else.
    pub(super) fn resume(file: &'a LogFile, progress: Progress) -> Result<Option<Self>> {
        let mut entries = Self::at_progress(file, progress)?;
        if progress.line_is_read
            && let Some(rest) = entries.lines.next()?
        {
            if rest.bytes.is_none_or(|bytes| !bytes.iter().all(is_padding)) {
                return Ok(None);
            }
            entries.progress.next = rest.next;
            entries.progress.line_is_read = !rest.has_line_feed();
        }
        Ok(Some(entries))
    }

    fn at_progress(file: &'a LogFile, progress: Progress) -> Result<Self> {
        Ok(Self {
            path: &file.path,
            lines: Lines::new(file, progress.next)?,
            scanner: Scanner::default(),
            progress,
            read_from_offset: 0,
            prefilter: None,
        })
    }

    /// Lines that cannot match become [`Content::PassedOver`], and are not even validated.
    pub fn filtered_by(self, prefilter: Option<&'a Prefilter>) -> Self {
        Self { prefilter, ..self }
    }

    pub fn client(&self) -> Option<&'static dyn Client> {
        self.progress.recognition.client
    }

    /// The last complete line so far.
    pub fn last_line(&self) -> u64 {
        self.progress.last_line()
    }

    /// Reads on until the client is known, and refuses a file that turns out to have none.
    pub fn ensure_known_client(&mut self) -> Result<()> {
        while self.client().is_none() && self.next()?.is_some() {}
        self.progress.recognition.check(self.path)
    }

    /// Passes the lines before `line`. Once the start of the file has told all, they are only
    /// counted.
    pub fn skip_to(&mut self, line: u64) -> Result<()> {
        if self.may_pass_over_lines_before(line)? {
            self.lines.skip_to(line)?;
            self.progress.next = self.lines.place();
        }
        Ok(())
    }

    /// As [`skip_to`](Self::skip_to), for a line whose place is known.
    pub(super) fn jump_to(&mut self, place: Place) -> Result<()> {
        if self.may_pass_over_lines_before(place.line)? {
            self.lines.seek(place)?;
            self.progress.next = place;
        }
        Ok(())
    }

    /// Reads on until the start of the file has told all. False if no line is then left to pass.
    fn may_pass_over_lines_before(&mut self, line: u64) -> Result<bool> {
        while !self.progress.recognition.is_settled() && self.progress.next.line < line {
            if self.next()?.is_none() {
                return Ok(false);
            }
        }
        Ok(self.progress.next.line < line && !self.progress.line_is_read)
    }

    /// The next entry. A write in progress ends the log.
    #[inline]
    #[allow(clippy::should_implement_trait, reason = "an entry borrows from the reader")]
    pub fn next(&mut self) -> Result<Option<Entry<'_>>> {
        let Some(line) = self.lines.next()? else { return Ok(None) };
        let recognition = &mut self.progress.recognition;
        let may_pass_over = recognition.is_settled();
        let content = match line.bytes.map(trimmed) {
            None => Content::Damaged(Damage::TooLong),
            Some([]) => Content::Blank,
            Some(bytes) if may_pass_over && line.place.offset < self.read_from_offset => {
                match Json::parse(bytes) {
                    Ok(_) => Content::PassedOver,
                    Err(fault) => Content::Damaged(Damage::Json(fault)),
                }
            }
            Some(bytes)
                if may_pass_over
                    && self.prefilter.is_some_and(|prefilter| !prefilter.may_match(bytes)) =>
            {
                Content::PassedOver
            }
            Some(bytes) => match self.scanner.scan(bytes) {
                Ok(value) => recognition.record(value).map_or(Content::Foreign, Content::Record),
                Err(fault) => Content::Damaged(Damage::Json(fault)),
            },
        };
        let is_whole = line.has_line_feed();
        if !is_whole && matches!(content, Content::Blank | Content::Damaged(Damage::Json(_))) {
            return Ok(None);
        }
        self.progress.next = line.next;
        self.progress.line_is_read = !is_whole;
        Ok(Some(Entry { place: line.place, content }))
    }

    /// The record at a place that an earlier reading found, if it is still there.
    pub fn record_at(&mut self, place: Place) -> Result<Option<Record<'_>>> {
        if self.client().is_none() {
            self.ensure_known_client()?;
        }
        if !self.progress.recognition.needs_every_line() {
            self.lines.seek(place)?;
        } else {
            if self.progress.last_line() >= place.line {
                self.lines.seek(Place::START)?;
                self.progress = Progress::at_start_of(self.path);
            }
            self.skip_to(place.line)?;
        }
        match self.next()? {
            Some(Entry { content: Content::Record(record), .. }) => Ok(Some(record)),
            _ => Ok(None),
        }
    }
}

/// The line without a BOM, and without the white space and NULs (left by a crash) at its ends.
#[inline]
pub fn trimmed(mut line: &[u8]) -> &[u8] {
    loop {
        line = match line {
            [b'{', .., b'}'] => return line,
            [0xEF, 0xBB, 0xBF, rest @ ..] => rest,
            [first, rest @ ..] if is_padding(first) => rest,
            [rest @ .., last] if is_padding(last) => rest,
            _ => return line,
        };
    }
}

fn is_padding(byte: &u8) -> bool {
    matches!(byte, 0 | b' ' | b'\t' | b'\r')
}
