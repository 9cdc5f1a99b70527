//! Ruling out files and lines by their raw bytes, before any JSON is read.
//!
//! It looks for a fragment that every match must hold. Since JSON may spell any character as
//! `\uXXXX`, such an escape for a character of the fragment lets the bytes through as well.

use regex_syntax::hir::{Hir, HirKind};

use crate::json::code_unit;
use crate::prelude::*;
use crate::simd::{self, U8x16};
use crate::source::LogFile;

/// Letters from the most common in logs to the rarest.
const BY_FREQUENCY: &[u8] = b" etsaoinrlcdup0m1h2f4-g35._8b96y7wkvxjqz";

/// Setting this bit makes an ASCII capital a small letter.
const CASE: u8 = 0x20;

/// Long enough to be rare, and short enough to bound the work at each candidate.
const MAX_FRAGMENT_CHARS: usize = 32;

/// The two rare bytes are taken from this much of the fragment, so that one window holds all that a step loads.
const REACH: usize = 32;
const WINDOW: usize = 64 + REACH;

const ESCAPE_LENGTH: usize = 6;

pub struct Sieve {
    fragment: Vec<u8>,
    units: Vec<u16>,
    /// The fragment's two rarest bytes, each after its place.
    rare: [(usize, u8); 2],
}

impl Sieve {
    /// `None` if the pattern needs no particular text.
    pub fn for_pattern(pattern: &str, case_sensitive: bool) -> Option<Self> {
        let mut literals = Vec::new();
        required_literals(&regex_syntax::parse(pattern).ok()?, &mut literals);
        let is_written_as_is = |c: char| match c {
            // Escaped by every writer or by some, or put in by the reader for what is not text.
            '"' | '\\' | '/' | '[' | ']' | ..' ' | char::REPLACEMENT_CHARACTER => false,
            _ => {
                c.is_ascii()
                    || case_sensitive
                    || (c.to_lowercase().eq([c]) && c.to_uppercase().eq([c]))
            }
        };
        let fragment = literals
            .iter()
            .flat_map(|literal| literal.split(|c| !is_written_as_is(c)))
            .max_by_key(|run| run.len())?;
        let fragment = crate::words::start(fragment, MAX_FRAGMENT_CHARS).to_ascii_lowercase();
        let rarity = |byte: u8| {
            BY_FREQUENCY.iter().position(|common| *common == byte).unwrap_or(BY_FREQUENCY.len())
        };
        let mut places: Vec<usize> = (0..fragment.len().min(REACH)).collect();
        places.sort_by_key(|place| core::cmp::Reverse(rarity(fragment.as_bytes()[*place])));
        let rare = [*places.first()?, *places.get(1).unwrap_or(&places[0])];
        let rare = rare.map(|place| (place, fragment.as_bytes()[place] | CASE));
        Some(Self {
            units: fragment.encode_utf16().collect(),
            fragment: fragment.into_bytes(),
            rare,
        })
    }

    /// Whether the file is worth cutting into lines. Most are not.
    pub fn may_match_in(&self, log: &LogFile) -> Result<bool> {
        // So much of one chunk is kept, so that nothing is missed where it meets the next.
        let overlap = self.fragment.len().max(ESCAPE_LENGTH) - 1;
        let mut seam = Vec::<u8>::new();
        let mut passes = |chunk: &[u8]| {
            seam.extend(&chunk[..chunk.len().min(overlap)]);
            let passes = self.may_match(&seam) || self.may_match(chunk);
            let last = if chunk.len() > overlap { chunk } else { &seam };
            seam = last[last.len().saturating_sub(overlap)..].to_vec();
            passes
        };
        if passes(log.plain_head()) {
            return Ok(true);
        }
        let mut chunks = log.chunks(log.plain_head().len() as u64)?;
        loop {
            let chunk = chunks.next()?;
            if chunk.is_empty() || passes(&chunk) {
                return Ok(!chunk.is_empty());
            }
        }
    }

    pub fn may_match(&self, mut bytes: &[u8]) -> bool {
        loop {
            bytes = self.skip_to_candidates(bytes);
            let candidates = match bytes.first_chunk() {
                Some(window) => self.candidates(window),
                None => self.candidates(&simd::padded(bytes, 0)),
            };
            if self.confirm(bytes, simd::mask(candidates, |hit| hit)) {
                return true;
            }
            match bytes.get(64..) {
                Some(rest) => bytes = rest,
                None => return false,
            }
        }
    }

    /// The hot loop. It calls nothing, so that its constants stay in registers.
    #[inline(never)]
    fn skip_to_candidates<'a>(&self, mut bytes: &'a [u8]) -> &'a [u8] {
        while let Some(window) = bytes.first_chunk() {
            let [a, b, c, d] = self.candidates(window);
            if a.or(b).or(c).or(d).bits() != 0 {
                break;
            }
            bytes = &bytes[64..];
        }
        bytes
    }

    /// Where among the first 64 bytes the fragment or an escape may start.
    #[inline(always)]
    fn candidates(&self, window: &[u8; WINDOW]) -> [U8x16; 4] {
        let [(first, first_byte), (second, second_byte)] = self.rare;
        let case = U8x16::splat(CASE);
        core::array::from_fn(|n| {
            let shifted = |by: usize| simd::load::<1>(window, n * simd::WIDTH + by % REACH)[0];
            let pair = shifted(first)
                .or(case)
                .is(first_byte)
                .and(shifted(second).or(case).is(second_byte));
            pair.or(shifted(0).is(b'\\').and(shifted(1).is(b'u')))
        })
    }

    fn confirm(&self, bytes: &[u8], candidates: u64) -> bool {
        simd::places(candidates).filter_map(|place| bytes.get(place..)).any(|rest| {
            let folded = |unit: u16| {
                u8::try_from(unit).map_or(unit, |byte| byte.to_ascii_lowercase().into())
            };
            (rest.len() >= self.fragment.len()
                && self.fragment.iter().zip(rest).all(|(a, b)| *a == b.to_ascii_lowercase()))
                || code_unit(rest).is_some_and(|unit| self.units.contains(&folded(unit)))
        })
    }
}

fn required_literals(pattern: &Hir, literals: &mut Vec<String>) {
    match pattern.kind() {
        HirKind::Literal(literal) => {
            literals.extend(str::from_utf8(&literal.0).ok().map(str::to_owned))
        }
        HirKind::Concat(parts) => parts.iter().for_each(|part| required_literals(part, literals)),
        HirKind::Capture(group) => required_literals(&group.sub, literals),
        HirKind::Repetition(repeat) if repeat.min > 0 => required_literals(&repeat.sub, literals),
        _ => {}
    }
}

#[cfg(test)]
mod tests {
    use super::Sieve;

    #[test]
    fn finds_the_fragment_at_every_offset_and_in_every_spelling() {
        let sieve = Sieve::for_pattern("say \"Quokka\"\\s+x", false).unwrap();
        for spelling in ["QUOKKA", "quokka", "quo\\u006Bka", "\\u0051uokka"] {
            for before in 0..150 {
                assert!(
                    sieve.may_match(format!("{}{spelling}", "-".repeat(before)).as_bytes()),
                    "{spelling} at {before}"
                );
            }
        }
        assert!(!sieve.may_match(b"quokk quoxka \\u001b[0m say"));
    }

    #[test]
    fn a_pattern_with_no_required_text_has_no_sieve() {
        assert!(
            ["cat|dog", "x*", "\\d+", "É"]
                .iter()
                .all(|pattern| Sieve::for_pattern(pattern, false).is_none())
        );
    }
}
