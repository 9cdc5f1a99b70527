//! From files to lines of bytes: [`Files`] → [`LogFile`] → decoded chunks → [`Lines`].
//!
//! Only [`crate::log`] opens a log through this. Everything else asks that module.

mod decode;
mod lines;
mod log_file;
pub mod sqlite;

pub use lines::{Line, Lines, MAX_LINE, Place};
pub use log_file::{LogFile, MAX_MADE_BYTES, Stamp, read_fully};

use crate::key::Key;
use crate::prelude::*;
use crate::time::Time;

/// The most that one read returns.
pub const CHUNK: usize = 64 << 10;

/// All that the guest can do to the outside: read within its roots.
pub trait Files {
    fn roots(&self) -> Vec<&str>;
    fn stat(&self, path: &str) -> Result<Stat>;
    /// The names in a folder. Symlinks are not followed, and count as [`FileKind::Other`].
    fn list(&self, folder: &str) -> Result<Vec<(String, FileKind)>>;
    /// Only for what `stat` called a file: opening a FIFO hangs.
    fn open(&self, path: &str) -> Result<Rc<dyn File>>;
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

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileKind {
    File,
    /// A log that is made on request, from a database. Its size says only whether it is empty.
    Made,
    Folder,
    Other,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stat {
    pub kind: FileKind,
    pub size: u64,
    pub modified_nanos: i64,
    /// It differs after any change that the size and the time may not show.
    pub version: Key,
}

impl Stat {
    pub fn new(kind: FileKind, size: u64, modified_nanos: i64) -> Self {
        Self { kind, size, modified_nanos, version: Key::default() }
    }

    pub fn modified(self) -> Time {
        Time(self.modified_nanos / 1_000_000)
    }
}
