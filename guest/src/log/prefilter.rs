//! Ruling out files and lines by their raw bytes, before any JSON is read.
//!
//! It looks for fragments that every match must hold. Since JSON may spell any character as
//! `\uXXXX`, such an escape for a character of a fragment lets the bytes through as well.

use core::cmp::Reverse;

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

/// The two rare bytes are taken from this much of a fragment, so that one window holds all that a
/// step loads.
const REACH: usize = 32;
const WINDOW: usize = 64 + REACH;

const ESCAPE_LENGTH: usize = 6;

/// Each further word rules out fewer lines, and costs a pass over them.
const MAX_FRAGMENTS: usize = 3;

/// The fragments that every match holds, the longest first. There is at least one.
pub struct Prefilter(Vec<Fragment>);

impl Prefilter {
    /// `None` if the pattern needs no particular text. `is_in_log` says whether a match can have
    /// got a fragment only from the log.
    pub fn for_pattern(
        pattern: &str,
        case_sensitive: bool,
        is_in_log: impl Fn(&str) -> bool,
    ) -> Option<Self> {
        let mut literals = Vec::new();
        required_literals(&regex_syntax::parse(pattern).ok()?, &mut literals);
        let may_be_spelled_otherwise = |character| !is_written_as_is(character, case_sensitive);
        let mut runs: Vec<&str> = Vec::new();
        for literal in &literals {
            runs.extend(literal.split(may_be_spelled_otherwise).filter(|run| !run.is_empty()));
        }
        runs.retain(|run| is_in_log(run));
        if runs.is_empty() {
            return None;
        }
        runs.sort_by_key(|run| Reverse(run.len()));
        Some(Self(runs.into_iter().take(MAX_FRAGMENTS).map(Fragment::new).collect()))
    }

    /// Whether the file is worth cutting into lines. Most are not.
    pub(super) fn may_match_in(&self, file: &LogFile) -> Result<bool> {
        self.0[0].may_be_in_file(file)
    }

    pub(super) fn may_match(&self, line: &[u8]) -> bool {
        self.0.iter().all(|fragment| fragment.may_be_in(line))
    }
}

/// Whether a character of the readable text is sure to stand in the line, as itself or as `\uXXXX`.
fn is_written_as_is(character: char, case_sensitive: bool) -> bool {
    match character {
        // Every writer escapes these, or some do.
        '"' | '\\' | '/' | ..' ' => false,
        // A client's reader puts these in: between the parts of a command, before a shell command,
        // and for what is not text.
        ' ' | '!' | '[' | ']' | char::REPLACEMENT_CHARACTER => false,
        _ if character.is_ascii() || case_sensitive => true,
        _ => character.to_lowercase().eq([character]) && character.to_uppercase().eq([character]),
    }
}

struct Fragment {
    /// In small letters.
    bytes: Vec<u8>,
    units: Vec<u16>,
    /// Its two rarest bytes, each after its place.
    rare: [(usize, u8); 2],
}

impl Fragment {
    /// `text` is not empty.
    fn new(text: &str) -> Self {
        let text = crate::words::start(text, MAX_FRAGMENT_CHARS).to_ascii_lowercase();
        let rarity = |place: &usize| {
            let rank = BY_FREQUENCY.iter().position(|common| *common == text.as_bytes()[*place]);
            rank.unwrap_or(BY_FREQUENCY.len())
        };
        let mut places: Vec<usize> = (0..text.len().min(REACH)).collect();
        places.sort_by_key(|place| Reverse(rarity(place)));
        let rare = [places[0], *places.get(1).unwrap_or(&places[0])];
        let rare = rare.map(|place| (place, text.as_bytes()[place] | CASE));
        Self { units: text.encode_utf16().collect(), bytes: text.into_bytes(), rare }
    }

    fn may_be_in_file(&self, log: &LogFile) -> Result<bool> {
        // So much of one chunk is kept, so that nothing is missed where it meets the next.
        let overlap = self.bytes.len().max(ESCAPE_LENGTH) - 1;
        let mut seam = Vec::<u8>::new();
        let mut passes = |chunk: &[u8]| {
            seam.extend(&chunk[..chunk.len().min(overlap)]);
            let passes = self.may_be_in(&seam) || self.may_be_in(chunk);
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

    fn may_be_in(&self, mut bytes: &[u8]) -> bool {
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
        let mut rests = simd::places(candidates).filter_map(|place| bytes.get(place..));
        rests.any(|rest| self.is_start_of(rest) || self.has_character_escaped_at(rest))
    }

    fn is_start_of(&self, bytes: &[u8]) -> bool {
        bytes.get(..self.bytes.len()).is_some_and(|start| start.eq_ignore_ascii_case(&self.bytes))
    }

    fn has_character_escaped_at(&self, bytes: &[u8]) -> bool {
        let Some(unit) = code_unit(bytes) else { return false };
        let small = u8::try_from(unit).map_or(unit, |byte| byte.to_ascii_lowercase().into());
        self.units.contains(&small)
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
    use super::Prefilter;

    #[test]
    fn finds_the_fragment_at_every_offset_and_in_every_spelling() {
        let prefilter = Prefilter::for_pattern("say \"Quokka\"\\s+x", false, |_| true).unwrap();
        for spelling in ["QUOKKA", "quokka", "quo\\u006Bka", "\\u0051uokka"] {
            for before in 0..150 {
                assert!(
                    prefilter.may_match(format!("say{}{spelling}x", "-".repeat(before)).as_bytes()),
                    "{spelling} at {before}"
                );
            }
        }
        assert!(!prefilter.may_match(b"quokk quoxka \\u001b[0m say x"));
    }

    #[test]
    fn a_pattern_with_no_required_text_has_no_prefilter() {
        assert!(
            ["cat|dog", "x*", "\\d+", "É"].iter().all(|pattern| Prefilter::for_pattern(
                pattern,
                false,
                |_| true
            )
            .is_none())
        );
    }
}
