//! The write-ahead log: which frame has the newest committed form of each page.
//!
//! Frames count while they have the header's salts and the running checksum holds, up to the last
//! one that ends a commit. They are only ever added to, until the header is written anew.

use crate::key::Key;
use crate::prelude::*;
use crate::source::{File, Files, read_fully};

const HEADER_BYTES: usize = 32;
const FRAME_HEADER_BYTES: usize = 24;
const FRAMES_IN_ONE_READ: usize = 16;

/// The last bit of the magic number says in which byte order the checksum reads words.
const MAGIC: u32 = 0x377F_0682;

type Header = [u8; HEADER_BYTES];
type Checksum = (u32, u32);

#[derive(Default)]
pub struct Wal {
    /// `None` while there is no log, or it has no valid header.
    header: Option<Header>,
    /// Where the bytes of each page are.
    offsets: Map<u32, u64>,
    /// The end of the last commit, and the checksum up to there.
    end: u64,
    checksum: Checksum,
}

impl Wal {
    pub fn header(&self) -> Option<Header> {
        self.header
    }

    pub fn end(&self) -> u64 {
        self.end
    }

    pub fn version(&self) -> Key {
        Key::of(self.header.unwrap_or_default()).and(self.end)
    }

    pub fn offset_of(&self, page: u32) -> Option<u64> {
        self.offsets.get(&page).copied()
    }

    /// `None` before the first commit.
    pub fn page_bytes(&self) -> Option<usize> {
        let header = self.header.filter(|_| !self.offsets.is_empty())?;
        Some(word(&header, 8) as usize)
    }

    pub fn pages_held(&self) -> usize {
        self.offsets.len()
    }

    /// Reads the commits that were added since the last time. Returns the file, if there is one.
    pub fn catch_up(&mut self, files: &dyn Files, path: &str) -> Result<Option<Rc<dyn File>>> {
        let file = match files.stat(path).and_then(|_| files.open(path)) {
            Ok(file) => file,
            Err(Error::NotFound(_) | Error::OutsideRoots(_)) => {
                *self = Self::default();
                return Ok(None);
            }
            Err(error) => return Err(error),
        };
        let header = read_fully(&*file, 0, HEADER_BYTES)?.try_into().ok().filter(is_valid);
        if header != self.header {
            let checksum = header.map(|it| (word(&it, 24), word(&it, 28))).unwrap_or_default();
            *self = Self { header, end: HEADER_BYTES as u64, checksum, ..Self::default() };
        }
        if let Some(header) = header {
            self.read_frames(&*file, &header)?;
        }
        Ok(Some(file))
    }

    fn read_frames(&mut self, file: &dyn File, header: &Header) -> Result<()> {
        let frame_bytes = FRAME_HEADER_BYTES + word(header, 8) as usize;
        let (mut offset, mut checksum) = (self.end, self.checksum);
        let mut uncommitted = Vec::new();
        // Most often nothing is new, which one frame shows.
        let mut frames_to_read = 1;
        loop {
            let frames = read_fully(file, offset, frames_to_read * frame_bytes)?;
            for frame in frames.chunks_exact(frame_bytes) {
                checksum = added_to(checksum, &frame[..8], header);
                checksum = added_to(checksum, &frame[FRAME_HEADER_BYTES..], header);
                if frame[8..16] != header[16..24] || checksum != (word(frame, 16), word(frame, 20))
                {
                    return Ok(());
                }
                uncommitted.push((word(frame, 0), offset + FRAME_HEADER_BYTES as u64));
                offset += frame_bytes as u64;
                let ends_commit = word(frame, 4) > 0;
                if ends_commit {
                    self.offsets.extend(uncommitted.drain(..));
                    (self.end, self.checksum) = (offset, checksum);
                }
            }
            if frames.len() < frames_to_read * frame_bytes {
                return Ok(());
            }
            frames_to_read = FRAMES_IN_ONE_READ;
        }
    }
}

fn is_valid(header: &Header) -> bool {
    word(header, 0) & !1 == MAGIC
        && is_page_size(word(header, 8) as usize)
        && added_to((0, 0), &header[..24], header) == (word(header, 24), word(header, 28))
}

pub fn is_page_size(bytes: usize) -> bool {
    bytes.is_power_of_two() && (512..=65_536).contains(&bytes)
}

fn added_to((mut first, mut second): Checksum, bytes: &[u8], header: &Header) -> Checksum {
    let is_big_endian = word(header, 0) & 1 == 1;
    let read =
        |word| if is_big_endian { u32::from_be_bytes(word) } else { u32::from_le_bytes(word) };
    for [even, odd] in bytes.as_chunks::<4>().0.as_chunks::<2>().0 {
        first = first.wrapping_add(read(*even)).wrapping_add(second);
        second = second.wrapping_add(read(*odd)).wrapping_add(first);
    }
    (first, second)
}

/// 0 where the bytes end too early.
pub fn word(bytes: &[u8], at: usize) -> u32 {
    bytes.get(at..).and_then(<[u8]>::first_chunk).map_or(0, |word| u32::from_be_bytes(*word))
}
