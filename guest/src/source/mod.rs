//! From files to validated lines: the first stretch of the way of the data.
//!
//! [`Files`] → [`LogFile`] → decoded chunks → [`Lines`] → [`Records`] → a [`Digest`] in [`Memory`].

mod decode;
mod lines;
mod log_file;
mod memory;
mod peek;
mod records;

pub use lines::{Lines, Place};
pub use log_file::LogFile;
pub use memory::{Digest, Memory, Reading};
pub use peek::last_lines;
pub use records::{Damage, Records, trimmed};

use crate::prelude::*;
use crate::time::Time;

/// The most that one read returns.
pub const CHUNK: usize = 64 << 10;

/// All that the guest can do to the outside: read within its roots.
pub trait Files {
    fn roots(&self) -> Vec<&str>;
    fn stat(&self, path: &str) -> Result<Stat>;
    /// The names in a folder. Symlinks are not followed, and count as [`Kind::Other`].
    fn list(&self, folder: &str) -> Result<Vec<(String, Kind)>>;
    /// Only for what `stat` called a file: opening a FIFO hangs.
    fn open(&self, path: &str) -> Result<Rc<dyn File>>;
}

pub trait File {
    /// Up to `length` bytes; none only at the end.
    fn read(&self, offset: u64, length: usize) -> Result<Vec<u8>>;
    /// Differs when another file has taken this one's name. Equality proves nothing.
    fn identity(&self) -> u64;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    File,
    Folder,
    Other,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stat {
    pub kind: Kind,
    pub size: u64,
    pub modified_nanos: i64,
}

impl Stat {
    pub fn modified(self) -> Time {
        Time(self.modified_nanos / 1_000_000)
    }
}
