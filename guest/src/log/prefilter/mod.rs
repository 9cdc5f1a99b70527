//! Ruling out files and lines by their raw bytes, before any JSON is read.
//!
//! Invariant: bytes that hold a match always pass.
//!
//! It looks for fragments of which every match must hold one. A fragment may also be spelled in
//! ways that it does not look for: JSON may write any character as `\uXXXX`, and a few letters have
//! a rare form of another length, as `k` has the Kelvin sign. Such a spelling of any character of a
//! fragment lets the bytes through as well.

mod fragment;
mod pair;
mod required;

use self::fragment::Fragment;
use self::pair::{Sieve, TwoStarts};
use crate::json::code_unit;
use crate::prelude::*;
use crate::source::LogFile;

/// Each further requirement rules out fewer lines, and costs a pass over them.
const MAX_REQUIREMENTS: usize = 3;

const ESCAPE_LENGTH: usize = 6;

/// What every match holds, the most telling first. There is at least one.
pub struct Prefilter(Vec<AnyOf>);

struct AnyOf {
    fragments: Vec<Fragment>,
    /// The UTF-16 units of all their characters.
    units: Vec<u16>,
    /// Their characters of another length than the usual form, as UTF-8.
    rare_forms: Vec<String>,
    /// The first two bytes of those and of an escape.
    starts_of_other_spellings: Vec<TwoStarts>,
}

impl Prefilter {
    /// `None` if the pattern needs no particular text. A match may take text from `inserted`
    /// without the log holding it.
    pub fn for_pattern(pattern: &str, case_sensitive: bool, inserted: &[String]) -> Option<Self> {
        let mut parser = regex_syntax::ParserBuilder::new();
        let pattern = parser.case_insensitive(!case_sensitive).build().parse(pattern).ok()?;
        let mut requirements = required::fragments(&pattern, inserted);
        requirements.truncate(MAX_REQUIREMENTS);
        if requirements.is_empty() {
            return None;
        }
        Some(Self(requirements.into_iter().map(AnyOf::new).collect()))
    }

    /// Whether the file is worth cutting into lines. Most are not.
    pub(super) fn may_match_in(&self, file: &LogFile) -> Result<bool> {
        self.0[0].may_be_in_file(file)
    }

    pub(super) fn may_match(&self, line: &[u8]) -> bool {
        self.0.iter().all(|requirement| requirement.may_be_in(line))
    }
}

impl AnyOf {
    fn new(fragments: Vec<Fragment>) -> Self {
        let mut units = Vec::new();
        for character in fragments.iter().flat_map(Fragment::characters) {
            units.push(character.encode_utf16(&mut [0; 2])[0]);
        }
        let rare_forms: Vec<String> =
            fragments.iter().flat_map(Fragment::rare_forms).map(String::from).collect();
        // A rare form is longer than the usual one, so it has at least two bytes.
        let mut starts = vec![*b"\\u"];
        starts.extend(rare_forms.iter().filter_map(|form| form.as_bytes().first_chunk()));
        starts.sort_unstable();
        starts.dedup();
        let in_twos = starts.chunks(2).map(|two| TwoStarts([two[0], two[two.len() - 1]]));
        Self { fragments, units, rare_forms, starts_of_other_spellings: in_twos.collect() }
    }

    fn may_be_in_file(&self, log: &LogFile) -> Result<bool> {
        // So much of one chunk is kept, so that nothing is missed where it meets the next.
        let overlap = self.fragments.iter().map(Fragment::length).fold(ESCAPE_LENGTH, usize::max);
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

    /// Each look is a pass of its own, which is quick while the bytes are in the CPU's cache.
    fn may_be_in(&self, bytes: &[u8]) -> bool {
        let is_other_spelling = |rest: &[u8]| {
            code_unit(rest).is_some_and(|unit| self.units.contains(&unit))
                || self.rare_forms.iter().any(|form| rest.starts_with(form.as_bytes()))
        };
        self.fragments.iter().any(|fragment| fragment.is_in(bytes))
            || self.starts_of_other_spellings.iter().any(|it| it.is_in(bytes, &is_other_spelling))
    }
}

#[cfg(test)]
mod tests;
