//! Decoding a string, no further than is needed.

use crate::key::Key;
use crate::prelude::*;
use crate::words;

/// The validated bytes between a string's quotes.
///
/// A lone surrogate or invalid UTF-8 decodes as U+FFFD: half an emoji costs a character, not a
/// line.
#[derive(Clone, Copy, Default)]
pub struct Text<'a>(&'a [u8]);

/// Invalid bytes triple in size when decoded, which a line at the limit could not afford.
const MAX_DECODED_BYTES: usize = 256 << 20;

/// The most bytes that one character takes: an escaped surrogate pair.
const MAX_BYTES_PER_CHAR: usize = 12;

impl<'a> Text<'a> {
    pub(super) fn new(raw: &'a [u8]) -> Self {
        Self(raw)
    }

    pub fn is_empty(self) -> bool {
        self.0.is_empty()
    }

    /// As written, escapes and all.
    pub fn raw(self) -> &'a [u8] {
        self.0
    }

    pub fn decode(self) -> Cow<'a, str> {
        if let Some(plain) = self.plain() {
            return Cow::Borrowed(plain);
        }
        let mut decoded = String::with_capacity(self.0.len());
        self.pieces(&mut |piece| {
            let fits = decoded.len() + piece.len() <= MAX_DECODED_BYTES;
            if fits {
                decoded.push_str(piece);
            }
            fits
        });
        Cow::Owned(decoded)
    }

    /// The first `max` characters.
    pub fn start(self, max: usize) -> Cow<'a, str> {
        if self.0.len() <= max {
            return self.decode();
        }
        let (mut start, mut room) = (String::new(), max);
        Self(&self.0[..self.0.len().min(max.saturating_mul(MAX_BYTES_PER_CHAR))]).pieces(
            &mut |piece| {
                let part = words::start(piece, room);
                start.push_str(part);
                room -= part.chars().count();
                room > 0
            },
        );
        Cow::Owned(start)
    }

    pub fn char_count(self) -> u64 {
        let mut count = 0;
        self.pieces(&mut |piece| {
            count += piece.chars().count() as u64;
            true
        });
        count
    }

    /// The key of the decoded text.
    pub fn key(self) -> Key {
        if self.has_escapes() { Key::of(&*self.decode()) } else { Key::of(self.0) }
    }

    fn plain(self) -> Option<&'a str> {
        if self.has_escapes() { None } else { str::from_utf8(self.0).ok() }
    }

    fn has_escapes(self) -> bool {
        memchr::memchr(b'\\', self.0).is_some()
    }

    /// Hands the decoded text to `take` piece by piece, until that returns false.
    pub fn pieces(self, take: &mut dyn FnMut(&str) -> bool) {
        let mut rest = self.0;
        while !rest.is_empty() {
            let (run, escape) = rest.split_at(memchr::memchr(b'\\', rest).unwrap_or(rest.len()));
            let goes_on = match str::from_utf8(run) {
                Ok(valid) => take(valid),
                Err(_) => run.utf8_chunks().all(|chunk| {
                    take(chunk.valid()) && (chunk.invalid().is_empty() || take("\u{FFFD}"))
                }),
            };
            let Some((character, after)) = unescape(escape).filter(|_| goes_on) else { return };
            if !take(character.encode_utf8(&mut [0; 4])) {
                return;
            }
            rest = after;
        }
    }
}

/// The character of the escape that starts `bytes`, and what follows it.
fn unescape(bytes: &[u8]) -> Option<(char, &[u8])> {
    let character = match bytes.get(1)? {
        b'n' => '\n',
        b't' => '\t',
        b'r' => '\r',
        b'b' => '\u{8}',
        b'f' => '\u{C}',
        b'u' => {
            let units = [code_unit(bytes)?, code_unit(&bytes[6..]).unwrap_or(0)];
            let character =
                char::decode_utf16(units).next()?.unwrap_or(char::REPLACEMENT_CHARACTER);
            return Some((character, &bytes[6 * character.len_utf16()..]));
        }
        other => char::from(*other),
    };
    Some((character, &bytes[2..]))
}

/// The number in the `\uXXXX` that starts `bytes`.
pub fn code_unit(bytes: &[u8]) -> Option<u16> {
    let digits = bytes.strip_prefix(b"\\u")?.get(..4)?;
    digits
        .iter()
        .try_fold(0, |unit, digit| Some(unit << 4 | char::from(*digit).to_digit(16)? as u16))
}
