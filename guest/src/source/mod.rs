//! From files to lines of bytes: [`Files`] → [`LogFile`] → decoded chunks → [`Lines`].
//!
//! Only [`crate::log`] opens a log through this. Everything else asks that module.

mod decode;
mod lines;
mod log_file;
pub mod sqlite;

pub use lines::{Line, Lines, MAX_LINE, Place};
pub use log_file::{LogFile, MAX_MADE_BYTES, Stamp, read_fully};

use serde::{Deserialize, Serialize};

use crate::key::Key;
use crate::prelude::*;
use crate::time::Time;

/// The most that one read returns.
pub const CHUNK: usize = 64 << 10;

/// The start of 2001. Archives, images and clocks with no battery give 1970, 1980 or 2000.
const EARLIEST_FILE_TIME: Time = Time(978_307_200_000);

/// A log may be written while a query runs, or by a file server whose clock is a little ahead.
const MAX_CLOCK_LEAD_MILLIS: u64 = 60_000;

/// FAT counts time in steps of two seconds.
const SETTLED_MILLIS: u64 = 2500;

/// All that the guest can do to the outside: read within its roots.
pub trait Files {
    fn roots(&self) -> Vec<&str>;
    fn stat(&self, path: &str) -> Result<Stat>;
    /// The names in a folder. Symlinks are not followed.
    fn list(&self, folder: &str) -> Result<Vec<(String, FileKind)>>;
    /// Only for what `stat` called a file: opening a FIFO hangs.
    fn open(&self, path: &str) -> Result<Rc<dyn File>>;

    /// Whether the host has refused a read, because the query was cancelled or its time is up.
    fn was_told_to_stop(&self) -> bool {
        false
    }

    /// The first error that says nothing about its file, such as a lack of descriptors. After one,
    /// a log that was not found may well be there.
    fn first_fault(&self) -> Option<Error> {
        None
    }
}

pub trait File {
    /// Up to `length` bytes; none only at the end.
    fn read(&self, offset: u64, length: usize) -> Result<Vec<u8>>;
    /// Differs when another file has taken this one's name. Equality proves nothing.
    fn identity(&self) -> u64;
}

impl File for Vec<u8> {
    fn read(&self, offset: u64, length: usize) -> Result<Vec<u8>> {
        let rest = usize::try_from(offset).ok().and_then(|at| self.get(at..)).unwrap_or_default();
        Ok(rest[..length.min(rest.len())].to_vec())
    }

    fn identity(&self) -> u64 {
        0
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum FileKind {
    File,
    /// A log that is made on request, from a database. Its size says only whether it is empty.
    Made,
    Folder,
    Symlink,
    /// Its name is not Unicode, so a listing gives none and nothing can open it.
    Nameless,
    Other,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Stat {
    pub kind: FileKind,
    pub size: u64,
    pub modified_nanos: i64,
    /// When the file was made, or 0. A copy that keeps its original's time was made after that.
    pub created_nanos: i64,
    /// It differs after any change that the size and the time may not show.
    pub version: Key,
}

impl Stat {
    pub fn new(kind: FileKind, size: u64, modified_nanos: i64) -> Self {
        Self { kind, size, modified_nanos, created_nanos: 0, version: Key::default() }
    }

    pub fn modified(self) -> Time {
        Time(self.modified_nanos / 1_000_000)
    }

    pub fn created(self) -> Time {
        Time(self.created_nanos / 1_000_000)
    }

    /// Whether an agent can have written the file at its time. Without `now`, no time is too late.
    pub fn has_believable_time(self, now: Option<Time>) -> bool {
        let lead = now.map_or(0, |now| self.modified().millis_since(now));
        self.modified() >= EARLIEST_FILE_TIME && lead <= MAX_CLOCK_LEAD_MILLIS
    }

    /// Whether the file is so old that its next write will change its time. Only then does an equal
    /// `Stat` prove that it is unchanged.
    pub fn is_settled(self, now: Option<Time>) -> bool {
        now.is_some_and(|now| now.millis_since(self.modified()) > SETTLED_MILLIS)
    }

    /// The same for equal ones.
    pub fn key(self) -> Key {
        self.version.and(self.size).and(self.modified_nanos as u64).and(self.created_nanos as u64)
    }
}
