//! A run of characters, each of which may have a few forms, such as a capital and a small one.

use core::cmp::Reverse;

use super::pair::{BytePair, PlacedByte, REACH, Sieve};
use crate::prelude::*;

/// Letters from the most common in logs to the rarest.
const BY_FREQUENCY: &[u8] = b" etsaoinrlcdup0m1h2f4-g35._8b96y7wkvxjqz";

/// Long enough to be rare, and short enough to bound the work at each candidate.
const MAX_CHARS: usize = 32;

/// The forms of one character. There is at least one.
pub type Forms = Vec<char>;

pub struct Fragment {
    characters: Vec<Forms>,
    /// What the usual forms have in common, byte by byte. A few other texts fit that too.
    bytes: Vec<PlacedByte>,
    rarest: BytePair,
}

impl Fragment {
    /// `characters` is not empty.
    pub fn new(mut characters: Vec<Forms>) -> Self {
        characters.truncate(MAX_CHARS);
        let mut bytes = Vec::new();
        for forms in &characters {
            let usual = forms.iter().filter(|form| is_usual(**form, forms));
            let usual: Vec<String> = usual.map(char::to_string).collect();
            for index in 0..usual[0].len() {
                let values = || usual.iter().map(|form| form.as_bytes()[index]);
                let value = values().fold(0, |any, byte| any | byte);
                let ignored_bits = value ^ values().fold(0xFF, |all, byte| all & byte);
                bytes.push(PlacedByte { place: bytes.len(), ignored_bits, value });
            }
        }
        let mut by_rarity = bytes[..bytes.len().min(REACH)].to_vec();
        by_rarity.sort_by_key(|byte| Reverse(rarity(*byte)));
        let rarest = BytePair([by_rarity[0], *by_rarity.get(1).unwrap_or(&by_rarity[0])]);
        Self { characters, bytes, rarest }
    }

    /// In bytes of the usual forms.
    pub fn length(&self) -> usize {
        self.bytes.len()
    }

    pub fn characters(&self) -> impl Iterator<Item = char> {
        self.characters.iter().flatten().copied()
    }

    pub fn rare_forms(&self) -> impl Iterator<Item = char> {
        let characters = self.characters.iter();
        characters.flat_map(|forms| forms.iter().copied().filter(|form| !is_usual(*form, forms)))
    }

    /// Whether it stands there in its usual forms.
    pub fn is_in(&self, bytes: &[u8]) -> bool {
        self.rarest.is_in(bytes, &|rest| {
            let fits = |sought: &PlacedByte| sought.fits(rest[sought.place]);
            rest.len() >= self.bytes.len() && self.bytes.iter().all(fits)
        })
    }
}

/// The shortest forms are the usual ones.
fn is_usual(form: char, all: &[char]) -> bool {
    all.iter().all(|other| other.len_utf8() >= form.len_utf8())
}

/// Beyond ASCII, the first byte of a character says little more than its script.
fn rarity(byte: PlacedByte) -> usize {
    let in_ascii = BY_FREQUENCY.iter().position(|common| byte.fits(*common));
    match byte.value {
        ..0x80 => in_ascii.unwrap_or(BY_FREQUENCY.len()),
        0x80..0xC0 => BY_FREQUENCY.len() + 8 - byte.ignored_bits.count_ones() as usize,
        0xC0.. => BY_FREQUENCY.len(),
    }
}
