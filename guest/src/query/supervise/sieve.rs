//! Ruling out files and lines by their raw bytes, before any JSON is read.
//!
//! It looks for a fragment that every match must hold. Since JSON may spell any character as
//! `\uXXXX`, such an escape for a character of the fragment lets the bytes through as well.

use regex_syntax::hir::{Hir, HirKind};

use crate::json::code_unit;
use crate::prelude::*;
use crate::simd::{self, Lanes};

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
    /// The places of the fragment's two rarest bytes.
    rare: [usize; 2],
}

impl Sieve {
    /// `None` if the pattern needs no particular text.
    pub fn for_pattern(pattern: &str, case_sensitive: bool) -> Option<Self> {
        let mut literals = Vec::new();
        required_literals(&regex_syntax::parse(pattern).ok()?, &mut literals);
        let is_written_as_is = |c: char| match c {
            // Escaped by every writer or by some, or put in by the reader for what is not text.
            '"' | '\\' | '/' | '[' | ']' | ..' ' | char::REPLACEMENT_CHARACTER => false,
            _ => c.is_ascii() || case_sensitive || (c.to_lowercase().eq([c]) && c.to_uppercase().eq([c])),
        };
        let fragment =
            literals.iter().flat_map(|literal| literal.split(|c| !is_written_as_is(c))).max_by_key(|run| run.len())?;
        let fragment = crate::words::start(fragment, MAX_FRAGMENT_CHARS).to_ascii_lowercase();
        let rarity = |byte: u8| BY_FREQUENCY.iter().position(|common| *common == byte).unwrap_or(BY_FREQUENCY.len());
        let mut places: Vec<usize> = (0..fragment.len().min(REACH)).collect();
        places.sort_by_key(|place| core::cmp::Reverse(rarity(fragment.as_bytes()[*place])));
        let rare = [*places.first()?, *places.get(1).unwrap_or(&places[0])];
        Some(Self { units: fragment.encode_utf16().collect(), fragment: fragment.into_bytes(), rare })
    }

    /// How many bytes of one chunk to keep, so that nothing is missed where it meets the next.
    pub fn overlap(&self) -> usize {
        self.fragment.len().max(ESCAPE_LENGTH) - 1
    }

    pub fn may_match(&self, bytes: &[u8]) -> bool {
        let [first, second] = self.rare.map(|place| place % REACH);
        let [first_byte, second_byte] = [first, second].map(|place| Lanes::splat(self.fragment[place] | CASE));
        let (case, mut at) = (Lanes::splat(CASE), 0);
        while let Some(rest @ [_, ..]) = bytes.get(at..) {
            let padded;
            let window: &[u8; WINDOW] = match rest.first_chunk() {
                Some(window) => window,
                None => {
                    padded = simd::padded(rest, 0);
                    &padded
                }
            };
            let hits: [Lanes; 4] = core::array::from_fn(|n| {
                let shifted = |by: usize| simd::load::<1>(window, n * simd::WIDTH + by)[0];
                let pair = shifted(first).or(case).equals(first_byte).and(shifted(second).or(case).equals(second_byte));
                pair.or(shifted(0).is(b'\\').and(shifted(1).is(b'u')))
            });
            if hits[0].or(hits[1]).or(hits[2]).or(hits[3]).bits() != 0
                && self.confirm(rest, simd::mask(hits, |hit| hit))
            {
                return true;
            }
            at += 64;
        }
        false
    }

    #[inline(always)]
    fn confirm(&self, bytes: &[u8], candidates: u64) -> bool {
        simd::places(candidates).filter_map(|place| bytes.get(place..)).any(|rest| {
            let folded = |unit: u16| u8::try_from(unit).map_or(unit, |byte| byte.to_ascii_lowercase().into());
            (rest.len() >= self.fragment.len()
                && self.fragment.iter().zip(rest).all(|(a, b)| *a == b.to_ascii_lowercase()))
                || code_unit(rest).is_some_and(|unit| self.units.contains(&folded(unit)))
        })
    }
}

fn required_literals(pattern: &Hir, literals: &mut Vec<String>) {
    match pattern.kind() {
        HirKind::Literal(literal) => literals.extend(str::from_utf8(&literal.0).ok().map(str::to_owned)),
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
        assert!(["cat|dog", "x*", "\\d+", "É"].iter().all(|pattern| Sieve::for_pattern(pattern, false).is_none()));
    }
}
