//! Undoing gzip, zstd and UTF-16, each told from the first bytes.
//!
//! A gzip file that ends early is being written, and reads as far as it goes.

use ruzstd::decoding::errors::{FrameDecoderError, ReadFrameHeaderError};
use ruzstd::decoding::{BlockDecodingStrategy, FrameDecoder};
use zlib_rs::{Inflate, InflateFlush, Status};

use super::{CHUNK, LogFile};
use crate::prelude::*;

/// Bytes in pieces of any size.
pub trait Chunks {
    /// Empty only at the end.
    fn next(&mut self) -> Result<Vec<u8>>;
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Encoding {
    Plain,
    Gzip,
    Zstd,
    Utf16 { big_endian: bool },
}

impl Encoding {
    pub fn of(head: &[u8]) -> Self {
        match head {
            [0x1F, 0x8B, ..] => Self::Gzip,
            [0x28, 0xB5, 0x2F, 0xFD, ..] | [0x50..=0x5F, 0x2A, 0x4D, 0x18, ..] => Self::Zstd,
            [0xFF, 0xFE, ..] => Self::Utf16 { big_endian: false },
            [0xFE, 0xFF, ..] => Self::Utf16 { big_endian: true },
            _ => Self::Plain,
        }
    }

    pub fn decode<'a>(self, bytes: Bytes<'a>) -> Result<Box<dyn Chunks + 'a>> {
        let mut chunks: Box<dyn Chunks> = match self {
            Self::Plain => return Ok(Box::new(bytes)),
            Self::Utf16 { .. } => Box::new(bytes),
            Self::Gzip => Box::new(Gzip { input: Input::new(bytes), member: None }),
            Self::Zstd => Box::new(Zstd { input: Input::new(bytes), frame: FrameDecoder::new() }),
        };
        // What was compressed may be UTF-16 in its turn.
        let first = chunks.next()?;
        Ok(match Self::of(&first) {
            Self::Utf16 { big_endian } => Box::new(Utf16 { chunks, undecoded: first, big_endian }),
            _ => Box::new(Peeked { first: Some(first), chunks }),
        })
    }
}

/// The bytes of the file itself.
pub struct Bytes<'a> {
    pub log: &'a LogFile,
    pub offset: u64,
}

impl Chunks for Bytes<'_> {
    fn next(&mut self) -> Result<Vec<u8>> {
        let chunk = self.log.read(self.offset)?;
        self.offset += chunk.len() as u64;
        Ok(chunk)
    }
}

struct Peeked<'a> {
    first: Option<Vec<u8>>,
    chunks: Box<dyn Chunks + 'a>,
}

impl Chunks for Peeked<'_> {
    fn next(&mut self) -> Result<Vec<u8>> {
        self.first.take().map_or_else(|| self.chunks.next(), Ok)
    }
}

/// Compressed bytes, with enough of them at hand for a decoder's next step.
struct Input<'a> {
    bytes: Bytes<'a>,
    buffer: Vec<u8>,
    used: usize,
}

impl<'a> Input<'a> {
    fn new(bytes: Bytes<'a>) -> Self {
        Self { bytes, buffer: Vec::new(), used: 0 }
    }

    /// The unused bytes: `wanted` or more, unless the file ends first.
    fn ahead(&mut self, wanted: usize) -> Result<&[u8]> {
        while self.buffer.len() - self.used < wanted {
            let more = self.bytes.next()?;
            if more.is_empty() {
                break;
            }
            self.buffer.drain(..core::mem::take(&mut self.used));
            self.buffer.extend(more);
        }
        Ok(&self.buffer[self.used..])
    }

    fn skip(&mut self, count: u64) {
        let at_hand = count.min((self.buffer.len() - self.used) as u64);
        self.used += at_hand as usize;
        self.bytes.offset += count - at_hand;
    }

    fn damaged(&self, format: &str, cause: impl core::fmt::Display) -> Error {
        let path = &self.bytes.log.path;
        Error::NotALog(format!(
            "{path} is {format} data that cannot be unpacked ({cause}). \
             Unpack what can be saved, and name that file."
        ))
    }
}

struct Gzip<'a> {
    input: Input<'a>,
    member: Option<Inflate>,
}

impl Chunks for Gzip<'_> {
    fn next(&mut self) -> Result<Vec<u8>> {
        /// zlib's way to ask for a gzip header and the largest window.
        const GZIP_WINDOW: u8 = 16 + 15;
        let mut out = vec![0; CHUNK];
        loop {
            let input = self.input.ahead(2)?;
            if self.member.is_none() && Encoding::of(input) != Encoding::Gzip {
                return Ok(Vec::new());
            }
            let member = self.member.get_or_insert_with(|| Inflate::new(true, GZIP_WINDOW));
            let (read_before, written_before) = (member.total_in(), member.total_out());
            let status = member.decompress(input, &mut out, InflateFlush::NoFlush);
            let (read, written) =
                (member.total_in() - read_before, member.total_out() - written_before);
            self.input.skip(read);
            match status {
                Ok(Status::StreamEnd) => self.member = None,
                Ok(_) => {}
                Err(error) => {
                    return Err(self
                        .input
                        .damaged("gzip", member.error_message().unwrap_or(error.as_str())));
                }
            }
            if written > 0 || read == 0 {
                out.truncate(written as usize);
                return Ok(out);
            }
        }
    }
}

struct Zstd<'a> {
    input: Input<'a>,
    frame: FrameDecoder,
}

impl Chunks for Zstd<'_> {
    fn next(&mut self) -> Result<Vec<u8>> {
        /// A block with its header and the frame's checksum.
        const LARGEST_STEP: usize = (128 << 10) + 32;
        loop {
            if self.frame.can_collect() > 0 {
                return Ok(self.frame.collect().unwrap_or_default());
            }
            let mut input = self.input.ahead(LARGEST_STEP)?;
            let at_hand = input.len();
            if at_hand == 0 && self.frame.is_finished() {
                return Ok(Vec::new());
            }
            let step = if self.frame.is_finished() {
                self.frame.reset(&mut input)
            } else {
                self.frame.decode_blocks(&mut input, BlockDecodingStrategy::UptoBlocks(1)).map(drop)
            };
            let read = (at_hand - input.len()) as u64;
            match step {
                Ok(()) => self.input.skip(read),
                Err(FrameDecoderError::ReadFrameHeaderError(ReadFrameHeaderError::SkipFrame {
                    length,
                    ..
                })) => {
                    self.input.skip(read + u64::from(length));
                }
                Err(error) => return Err(self.input.damaged("zstd", error)),
            }
        }
    }
}

struct Utf16<'a> {
    chunks: Box<dyn Chunks + 'a>,
    undecoded: Vec<u8>,
    big_endian: bool,
}

impl Chunks for Utf16<'_> {
    fn next(&mut self) -> Result<Vec<u8>> {
        let unit = if self.big_endian { u16::from_be_bytes } else { u16::from_le_bytes };
        loop {
            let more = self.chunks.next()?;
            let ended = more.is_empty();
            self.undecoded.extend(more);
            let mut pairs = self.undecoded.as_chunks().0;
            // The first half of a surrogate pair waits for its second.
            if let [whole @ .., last] = pairs
                && !ended
                && (0xD800..0xDC00).contains(&unit(*last))
            {
                pairs = whole;
            }
            let text: String = char::decode_utf16(pairs.iter().copied().map(unit))
                .map(|decoded| decoded.unwrap_or(char::REPLACEMENT_CHARACTER))
                .collect();
            self.undecoded.drain(..pairs.len() * 2);
            if ended || !text.is_empty() {
                return Ok(text.into_bytes());
            }
        }
    }
}
