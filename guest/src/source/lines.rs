//! Cutting the text into lines. A line that lies within one chunk is never copied.

use super::LogFile;
use super::decode::Chunks;
use crate::prelude::*;

pub const MAX_LINE: usize = 256 << 20;

/// A line's number, and an offset within it in the decoded text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Place {
    pub line: u64,
    pub offset: u64,
}

impl Place {
    pub const START: Self = Self { line: 1, offset: 0 };
}

pub struct Line<'a> {
    pub place: Place,
    /// Without the LF. `None` when there are more than [`MAX_LINE`].
    pub bytes: Option<&'a [u8]>,
    /// The place after its LF, or, if it has none, its end.
    pub next: Place,
}

impl Line<'_> {
    pub fn has_line_feed(&self) -> bool {
        self.next.line > self.place.line
    }
}

pub struct Lines<'a> {
    log: &'a LogFile,
    chunks: Box<dyn Chunks + 'a>,
    chunk: Vec<u8>,
    /// The offset of `chunk` in the text.
    base: u64,
    /// How much of `chunk` was handed out.
    used: usize,
    line: u64,
    /// A line that crosses chunks.
    joined: Vec<u8>,
    /// The rest of a line that was too long is still to be passed over.
    in_long_line: bool,
}

impl<'a> Lines<'a> {
    pub fn new(log: &'a LogFile, from: Place) -> Result<Self> {
        let chunks = log.chunks(from.offset)?;
        let base = if log.is_plain() { from.offset } else { 0 };
        let (chunk, joined) = (Vec::new(), Vec::new());
        let mut lines = Self {
            log,
            chunks,
            chunk,
            base,
            used: 0,
            line: from.line,
            joined,
            in_long_line: false,
        };
        lines.seek(from)?;
        Ok(lines)
    }

    pub fn place(&self) -> Place {
        Place { line: self.line, offset: self.base + self.used as u64 }
    }

    /// Goes to a place that an earlier reading found.
    pub fn seek(&mut self, to: Place) -> Result<()> {
        let beyond = |lines: &Self| to.offset > lines.base + lines.chunk.len() as u64;
        if to.offset < self.base || (beyond(self) && self.log.is_plain()) {
            *self = Self::new(self.log, to)?;
        }
        while beyond(self) && self.refill()? {}
        self.used = (to.offset - self.base).min(self.chunk.len() as u64) as usize;
        (self.line, self.in_long_line) = (to.line, false);
        Ok(())
    }

    /// Counts lines without looking at them, up to the start of `line` or of the last one.
    pub fn skip_to(&mut self, line: u64) -> Result<()> {
        let mut start = self.place();
        while self.line < line {
            let rest = &self.chunk[self.used..];
            let ends = (memchr::memchr_iter(b'\n', rest).count() as u64).min(line - self.line);
            let last_end = if self.line + ends < line {
                memchr::memrchr(b'\n', rest)
            } else {
                memchr::memchr_iter(b'\n', rest).nth(ends as usize - 1)
            };
            if let Some(end) = last_end {
                (self.line, self.used) = (self.line + ends, self.used + end + 1);
                start = self.place();
            }
            if self.line < line && !self.refill()? {
                return self.seek(start);
            }
        }
        Ok(())
    }

    #[inline]
    #[allow(clippy::should_implement_trait, reason = "a line borrows from the reader")]
    pub fn next(&mut self) -> Result<Option<Line<'_>>> {
        if self.in_long_line && !self.leave_long_line()? {
            return Ok(None);
        }
        let (place, start) = (self.place(), self.used);
        match self.take_to_lf() {
            Some(end) => {
                Ok(Some(Line { place, bytes: Some(&self.chunk[start..end]), next: self.place() }))
            }
            None => self.join(place),
        }
    }

    /// Moves past the next LF in the chunk, and returns where it is.
    #[inline]
    fn take_to_lf(&mut self) -> Option<usize> {
        let end = self.used + memchr::memchr(b'\n', &self.chunk[self.used..])?;
        (self.line, self.used) = (self.line + 1, end + 1);
        Some(end)
    }

    fn join(&mut self, place: Place) -> Result<Option<Line<'_>>> {
        self.joined.clear();
        loop {
            let start = self.used;
            let end = self.take_to_lf();
            let part = &self.chunk[start..end.unwrap_or(self.chunk.len())];
            if !append(&mut self.joined, part) {
                self.in_long_line = end.is_none();
                return Ok(Some(Line { place, bytes: None, next: self.place() }));
            }
            if end.is_none() && place.line == 1 {
                self.refuse_cr_line_ends(self.joined.len() - part.len())?;
            }
            if end.is_some() || !self.refill()? {
                let line = Line { place, bytes: Some(&self.joined), next: self.place() };
                return Ok((line.next != place).then_some(line));
            }
        }
    }

    fn leave_long_line(&mut self) -> Result<bool> {
        while self.take_to_lf().is_none() {
            if !self.refill()? {
                return Ok(false);
            }
        }
        self.in_long_line = false;
        Ok(true)
    }

    /// Looks at the first line, from `new` on. No valid line holds a CR between two objects.
    fn refuse_cr_line_ends(&self, new: usize) -> Result<()> {
        if memchr::memmem::find(&self.joined[new.saturating_sub(2)..], b"}\r{").is_none() {
            return Ok(());
        }
        let path = &self.log.path;
        Err(Error::NotALog(format!(
            "{path} ends its lines with CR alone. Convert them to LF: tr '\\r' '\\n'."
        )))
    }

    /// Drops the chunk for the next one; false at the end.
    fn refill(&mut self) -> Result<bool> {
        self.base += self.chunk.len() as u64;
        // Freed first, so that the next chunk lands in memory that is still in the CPU's cache.
        self.chunk = Vec::new();
        (self.chunk, self.used) = (self.chunks.next()?, 0);
        Ok(!self.chunk.is_empty())
    }
}

/// False if the line would pass its limit. Growth stops at the limit too, where doubling would not.
fn append(line: &mut Vec<u8>, part: &[u8]) -> bool {
    let needed = line.len() + part.len();
    if needed > MAX_LINE {
        return false;
    }
    if needed > line.capacity() {
        line.reserve_exact(needed.next_power_of_two().min(MAX_LINE) - line.len());
    }
    line.extend_from_slice(part);
    true
}
