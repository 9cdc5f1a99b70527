//! Decoding a string, no further than is needed.

use simdutf8::basic::from_utf8;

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
        self.pieces(|piece| {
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
        let (mut start, mut room) = (String::with_capacity(max), max);
        let enough = Self(&self.0[..self.0.len().min(max.saturating_mul(MAX_BYTES_PER_CHAR))]);
        enough.pieces(|piece| {
            let part = words::start(piece, room);
            start.push_str(part);
            room -= part.chars().count();
            room > 0
        });
        Cow::Owned(start)
    }

    pub fn char_count(self) -> u64 {
        let mut count = 0;
        self.pieces(|piece| {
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
        if self.has_escapes() { None } else { from_utf8(self.0).ok() }
    }

    fn has_escapes(self) -> bool {
        memchr::memchr(b'\\', self.0).is_some()
    }

    /// Hands the decoded text to `take` piece by piece, until that returns false.
    pub fn pieces(self, mut take: impl FnMut(&str) -> bool) {
        if let Ok(valid) = from_utf8(self.0) {
            unescaped_pieces(valid, &mut take);
            return;
        }
        // An escape is ASCII, so no invalid byte lies within one.
        for chunk in self.0.utf8_chunks() {
            let goes_on = unescaped_pieces(chunk.valid(), &mut take)
                && (chunk.invalid().is_empty() || take("\u{FFFD}"));
            if !goes_on {
                return;
            }
        }
    }
}

/// Returns whether `take` wants more.
fn unescaped_pieces(mut rest: &str, take: &mut impl FnMut(&str) -> bool) -> bool {
    while let Some(backslash) = memchr::memchr(b'\\', rest.as_bytes()) {
        let (run, escape) = rest.split_at(backslash);
        if !take(run) {
            return false;
        }
        let Some((character, after)) = unescape(escape.as_bytes()) else { return false };
        if !take(character.encode_utf8(&mut [0; 4])) {
            return false;
        }
        rest = &escape[escape.len() - after.len()..];
    }
    take(rest)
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
