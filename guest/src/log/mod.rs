//! The one way to open a log.
//!
//! A [`Log`] gives [`Entries`], each of which is a client's [`Record`](crate::client::Record) or
//! the reason why it is none. A [`DigestCache`] folds them, and remembers how far it got. Nothing
//! above this module knows that a log is a file of lines.

mod cache;
mod entries;
mod prefilter;
mod recognition;
mod stripes;

pub use self::cache::{Digest, DigestCache, Reading};
pub use self::entries::{Content, Damage, Entries, Entry, trimmed};
pub use self::prefilter::Prefilter;
use self::recognition::Recognition;
pub use self::stripes::Stripes;
use crate::client::{CLIENTS, Record};
use crate::json::{Json, Scanner};
use crate::prelude::*;
use crate::source::{FileKind, Files, Lines, LogFile, Stat, read_fully};
pub use crate::source::{Place, Stamp};

/// A log as it was when it was opened: what is appended later is not read.
pub struct Log(LogFile);

impl Log {
    pub fn open(files: &dyn Files, path: &str) -> Result<Self> {
        Self::open_with_stat(files, path, files.stat(path)?)
    }

    /// Spares a second `stat` where one was just taken.
    pub fn open_with_stat(files: &dyn Files, path: &str, stat: Stat) -> Result<Self> {
        let file = LogFile::open(files, path, stat)?;
        let start = match file.is_plain() {
            true => Cow::Borrowed(file.plain_head()),
            false => Cow::Owned(file.chunks(0)?.next()?),
        };
        let Some(reshape) = CLIENTS.iter().find_map(|client| client.reshaping(&start)) else {
            return Ok(Self(file));
        };
        let text = reshape(&file.whole_text()?).ok_or_else(|| {
            Error::MalformedLine(format!(
                "{path} is one document of JSON that is cut short or damaged. If its agent is \
                 still writing it, ask again."
            ))
        })?;
        Ok(Self(LogFile::made(path, stat, text)))
    }

    /// Opens a log to go back to places that were found at the time of `stamp`. It is `None` if
    /// they may now hold something else.
    pub fn reopen(files: &dyn Files, path: &str, stamp: &Stamp) -> Result<Option<Self>> {
        if stamp.is_made {
            // What its file has gained since would change lines of the text, so it is left out.
            let log = Self::open_with_stat(files, path, stamp.stat)?;
            return Ok(log.0.continues(stamp)?.then_some(log));
        }
        let log = Self::open(files, path)?;
        Ok((!log.was_rewritten_since(stamp)?).then_some(log))
    }

    pub fn entries(&self) -> Result<Entries<'_>> {
        Entries::from_start(&self.0)
    }

    /// Whether the places that were found at the time of `stamp` may now hold something else.
    ///
    /// A compressed log cannot be checked so cheaply, and is trusted.
    fn was_rewritten_since(&self, stamp: &Stamp) -> Result<bool> {
        Ok(self.0.stat != stamp.stat && self.0.is_plain() && !self.0.continues(stamp)?)
    }

    /// False only if no entry can pass the prefilter.
    pub fn may_match(&self, prefilter: &Prefilter) -> Result<bool> {
        prefilter.may_match_in(&self.0)
    }
}

/// Calls `visit` with the records in the last `bytes` of a log, without reading up to them. It
/// finds none in a log that is compressed.
pub fn peek_at_end(
    files: &dyn Files,
    path: &str,
    stat: Stat,
    bytes: u64,
    visit: &mut dyn FnMut(Record),
) -> Result<()> {
    if stat.kind != FileKind::File || crate::client::uncompressed(path) != path {
        return Ok(());
    }
    let start = stat.size.saturating_sub(bytes);
    let tail = read_fully(&*files.open(path)?, start, (stat.size - start) as usize)?;
    let mut scanner = Scanner::default();
    let mut recognition = Recognition::for_path(path);
    let mut line_start = 0;
    for line_end in memchr::memchr_iter(b'\n', &tail).chain([tail.len()]) {
        let line = &tail[line_start..line_end];
        let may_be_cut = line_start == 0 && start > 0;
        line_start = line_end + 1;
        if !may_be_cut
            && let Ok(line) = scanner.scan(trimmed(line))
            && let Some(record) = recognition.record(line)
        {
            visit(record);
        }
    }
    Ok(())
}

/// Calls `visit` with each line of JSON in a file that lies beside a log.
pub fn read_json_lines(files: &dyn Files, path: &str, visit: &mut dyn FnMut(Json)) -> Result<()> {
    let file = LogFile::open(files, path, files.stat(path)?)?;
    let mut lines = Lines::new(&file, Place::START)?;
    let mut scanner = Scanner::default();
    while let Some(line) = lines.next()? {
        if let Ok(value) = scanner.scan(trimmed(line.bytes.unwrap_or_default())) {
            visit(value);
        }
    }
    Ok(())
}

/// The start of a small file that lies beside a log, as UTF-8.
pub fn read_small_file(files: &dyn Files, path: &str, stat: Stat) -> Result<Vec<u8>> {
    LogFile::open(files, path, stat)?.chunks(0)?.next()
}
