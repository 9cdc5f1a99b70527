//! What each line is: JSON, padding, damage, or a write in progress.

use super::lines::{Lines, MAX_LINE, Place};
use super::log_file::LogFile;
use crate::json::{Fault, Json, MAX_DEPTH, Scanner};
use crate::prelude::*;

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

/// How far a log was read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Progress {
    pub next: Place,
    /// The line of `next` was read, although it has no LF yet.
    pub line_is_read: bool,
}

impl Progress {
    pub const START: Self = Self { next: Place::START, line_is_read: false };

    /// The last complete line.
    pub fn last_line(self) -> u64 {
        self.next.line - u64::from(!self.line_is_read)
    }
}

pub struct Records<'a> {
    lines: Lines<'a>,
    scanner: Scanner,
    pub progress: Progress,
    /// Lines before this offset get no index.
    pub index_from: u64,
}

impl<'a> Records<'a> {
    pub fn new(log: &'a LogFile) -> Result<Self> {
        Ok(Self {
            lines: Lines::new(log, Place::START)?,
            scanner: Scanner::default(),
            progress: Progress::START,
            index_from: 0,
        })
    }

    /// Goes on from an earlier reading; `None` if its last line has since become something else.
    pub fn resume(log: &'a LogFile, mut progress: Progress) -> Result<Option<Self>> {
        let mut lines = Lines::new(log, progress.next)?;
        if progress.line_is_read
            && let Some(rest) = lines.next()?
        {
            if rest.bytes.is_none_or(|bytes| !bytes.iter().all(is_padding)) {
                return Ok(None);
            }
            progress =
                Progress { next: rest.next, line_is_read: rest.next.line == rest.place.line };
        }
        Ok(Some(Self { lines, scanner: Scanner::default(), progress, index_from: 0 }))
    }

    /// Counts the lines before `line` without reading them.
    pub fn skip_to(&mut self, line: u64) -> Result<()> {
        if line > self.progress.next.line && !self.progress.line_is_read {
            self.lines.skip_to(line)?;
            self.progress.next = self.lines.place();
        }
        Ok(())
    }

    /// The next line. A blank one is an absent value; a write in progress ends the log.
    #[inline]
    #[allow(clippy::should_implement_trait, reason = "a value borrows from the reader")]
    pub fn next(&mut self) -> Result<Option<(Place, Result<Json<'_>, Damage>)>> {
        let Some(line) = self.lines.next()? else { return Ok(None) };
        let has_lf = line.next.line > line.place.line;
        let value = match line.bytes.map(trimmed) {
            None => Err(Damage::TooLong),
            Some([]) => Ok(Json::default()),
            Some(bytes) if line.place.offset < self.index_from => {
                Json::parse(bytes).map_err(Damage::Json)
            }
            Some(bytes) => self.scanner.scan(bytes).map_err(Damage::Json),
        };
        if !has_lf && !value.map_or_else(|damage| damage == Damage::TooLong, Json::exists) {
            return Ok(None);
        }
        self.progress = Progress { next: line.next, line_is_read: !has_lf };
        Ok(Some((line.place, value)))
    }

    /// The line at a place that an earlier reading found, if it is still JSON.
    pub fn at(&mut self, place: Place) -> Result<Option<Json<'_>>> {
        self.lines.seek(place)?;
        Ok(self.next()?.and_then(|(_, value)| value.ok()))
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
