//! An open log, and how to tell later whether it is still the same one.

use serde::{Deserialize, Serialize};

use super::decode::{Bytes, Chunks, Encoding};
use super::{CHUNK, File, FileKind, Files, Stat};
use crate::key::Key;
use crate::prelude::*;

/// How much of each end of a file identifies it.
const SAMPLE: usize = 4096;

/// A text that is made, and not read from a file, has to fit into memory.
pub const MAX_MADE_BYTES: u64 = 256 << 20;

/// A log as it was when it was opened: what is appended later is not read.
pub struct LogFile {
    pub path: String,
    pub stat: Stat,
    file: Rc<dyn File>,
    /// The start of the file, or all of a text that was made.
    head: Vec<u8>,
    encoding: Encoding,
    /// Any line of such a text may have changed by the next time that it is made.
    pub is_made: bool,
}

/// What a file looked like when it was read.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Stamp {
    pub stat: Stat,
    pub is_made: bool,
    identity: u64,
    ends: Key,
}

impl LogFile {
    /// Opens a file whose `stat` was just taken.
    pub fn open(files: &dyn Files, path: &str, stat: Stat) -> Result<Self> {
        let what = match stat.kind {
            FileKind::File => {
                let file = files.open(path)?;
                let head = read_fully(&*file, 0, stat.size.min(CHUNK as u64) as usize)?;
                let encoding = Encoding::of(&head);
                let path = path.to_owned();
                return Ok(Self { path, stat, file, encoding, head, is_made: false });
            }
            FileKind::Made => {
                let text = files.open(path)?.read(0, usize::MAX)?;
                return Ok(Self::made(path, stat, text));
            }
            FileKind::Folder => "a folder",
            _ => "a FIFO, a socket or a device",
        };
        Err(Error::NotALog(format!(
            "{path} is {what}. Name a .jsonl file, or an agent id or session id."
        )))
    }

    /// A text that stands for the file with this path and `stat`.
    pub fn made(path: &str, stat: Stat, text: Vec<u8>) -> Self {
        let (path, file) = (path.to_owned(), Rc::new(Vec::new()));
        Self { path, stat, file, head: text, encoding: Encoding::Plain, is_made: true }
    }

    /// All of the text, as UTF-8.
    pub fn whole_text(&self) -> Result<Vec<u8>> {
        let mut chunks = self.chunks(0)?;
        let mut text = Vec::new();
        while let chunk @ [_, ..] = &chunks.next()?[..] {
            text.extend(chunk);
            if text.len() as u64 > MAX_MADE_BYTES {
                return Err(Error::TooLarge(format!(
                    "{} has to be read as a whole, and is larger than {} MiB. Name another log.",
                    self.path,
                    MAX_MADE_BYTES >> 20
                )));
            }
        }
        Ok(text)
    }

    /// Whether an offset in the text is one in the file, so that reading can start anywhere.
    pub fn is_plain(&self) -> bool {
        self.encoding == Encoding::Plain
    }

    /// The start of the text, which opening has read. It is empty unless the file is plain.
    pub fn plain_head(&self) -> &[u8] {
        if self.is_plain() { &self.head } else { &[] }
    }

    /// The text as UTF-8: from `offset` if the file is plain, and else from its start.
    pub fn chunks(&self, offset: u64) -> Result<Box<dyn Chunks + '_>> {
        let offset = if self.is_plain() { offset } else { 0 };
        self.encoding.decode(Bytes { log: self, offset })
    }

    /// The next bytes of the file itself.
    pub(super) fn read(&self, offset: u64) -> Result<Vec<u8>> {
        if offset < self.head.len() as u64 {
            return self.head.read(offset, CHUNK);
        }
        match self.stat.size.saturating_sub(offset).min(CHUNK as u64) {
            0 => Ok(Vec::new()),
            length => self.file.read(offset, length as usize),
        }
    }

    pub fn stamp(&self) -> Result<Stamp> {
        Ok(Stamp {
            stat: self.stat,
            is_made: self.is_made,
            identity: self.file.identity(),
            ends: if self.is_made { Key::of(&self.head) } else { self.ends(self.stat.size)? },
        })
    }

    /// Whether this is the file of the earlier stamp, with at most more bytes at its end.
    pub fn continues(&self, earlier: &Stamp) -> Result<bool> {
        if self.is_made {
            return Ok(Key::of(&self.head) == earlier.ends);
        }
        let grown = self.stat.size > earlier.stat.size && self.is_plain();
        Ok((grown || self.stat == earlier.stat)
            && self.file.identity() == earlier.identity
            && self.ends(earlier.stat.size)? == earlier.ends)
    }

    /// A hash of both ends of the first `size` bytes.
    fn ends(&self, size: u64) -> Result<Key> {
        if size <= self.head.len() as u64 {
            return Ok(Key::of(&self.head[..size as usize]));
        }
        let tail = read_fully(&*self.file, size.saturating_sub(SAMPLE as u64), SAMPLE)?;
        Ok(Key::of(&self.head).and(Key::of(tail).0))
    }
}

pub fn read_fully(file: &dyn File, offset: u64, length: usize) -> Result<Vec<u8>> {
    let mut bytes = file.read(offset, length)?;
    while bytes.len() < length {
        let more = file.read(offset + bytes.len() as u64, length - bytes.len())?;
        if more.is_empty() {
            break;
        }
        bytes.extend(more);
    }
    Ok(bytes)
}
