//! Finding well-known credentials in text. Only [`crate::excerpt`] acts on what is found.
//!
//! One pass looks for the clues of [`rules::RULES`], and a rule's shape decides at each clue. No
//! shape looks far before it has decided, so the time is linear for any text.

mod named;
mod private_key;
mod rules;
mod value;

use core::ops::Range;

use self::rules::{RULES, Rule, Shape};
use crate::prelude::*;
use crate::simd;

const MARKER_START: &str = "[masked:";
const MARKER_END: &str = "]";

/// A clue is first told by so many of its bytes.
const CLUE_BYTES: usize = 3;

/// For each of those places and each byte, the rules whose clue has that byte there, as bits.
static RULES_BY_BYTE: [[u64; 256]; CLUE_BYTES] = rules_by_byte();

struct Secret {
    bytes: Range<usize>,
    kind: &'static str,
}

/// The text with a marker in place of each secret. It is borrowed if it has none.
pub fn masked(text: &str) -> Cow<'_, str> {
    let mut masked = String::new();
    let mut copied = 0;
    while let Some(Secret { bytes, kind }) = first_secret(text, copied) {
        masked.extend([&text[copied..bytes.start], MARKER_START, kind, MARKER_END]);
        copied = bytes.end;
    }
    if copied == 0 { text.into() } else { (masked + &text[copied..]).into() }
}

/// As [`masked`], for a string that is the member `name` of a call's arguments.
pub fn masked_member<'t>(name: &str, text: &'t str) -> Cow<'t, str> {
    if !named::may_name_secret(name) {
        return masked(text);
    }
    // The rules know a name and a value from text, so they are shown the two as text.
    let start = format!("{name}: \"");
    let both = format!("{start}{text}\"");
    match masked(&both).strip_prefix(&start).and_then(|rest| rest.strip_suffix('"')) {
        Some(value) => value.to_owned().into(),
        None => masked(text),
    }
}

pub fn has_secret(text: &str) -> bool {
    first_secret(text, 0).is_some()
}

/// What masked text may hold that the log does not.
pub fn markers() -> Vec<String> {
    RULES.iter().map(|rule| [MARKER_START, rule.kind, MARKER_END].concat()).collect()
}

/// The first secret that begins at or after the byte `from`.
fn first_secret(text: &str, from: usize) -> Option<Secret> {
    let [first, second, third] = &RULES_BY_BYTE;
    for (distance, bytes) in text.as_bytes()[from..].windows(CLUE_BYTES).enumerate() {
        let candidates =
            first[bytes[0] as usize] & second[bytes[1] as usize] & third[bytes[2] as usize];
        for rule in simd::places(candidates).map(|index| &RULES[index]) {
            if let Some(bytes) = secret_at(rule, &text[from..], distance) {
                return Some(Secret {
                    bytes: from + bytes.start..from + bytes.end,
                    kind: rule.kind,
                });
            }
        }
    }
    None
}

/// The bytes of the secret, if the rule's clue stands at `at` and has one to go with it.
fn secret_at(rule: &Rule, text: &str, at: usize) -> Option<Range<usize>> {
    let clue = at..at + rule.clue.len();
    let written = text.get(clue.clone())?;
    if written != rule.clue && !(rule.ignores_case() && written.eq_ignore_ascii_case(rule.clue)) {
        return None;
    }
    match rule.shape {
        Shape::Key { min_length, marks } => value::key(text, clue, min_length, marks),
        Shape::WebToken => value::web_token(text, clue),
        Shape::UrlPassword => value::url_password(text, clue),
        Shape::Bearer => named::bearer_token(text, clue),
        Shape::Authorization => named::authorization(text, clue),
        Shape::NamedValue => named::named_value(text, clue),
        Shape::PrivateKey => private_key::body(text, clue),
    }
}

const fn rules_by_byte() -> [[u64; 256]; CLUE_BYTES] {
    let mut table = [[0; 256]; CLUE_BYTES];
    let mut index = 0;
    while index < RULES.len() {
        let mut place = 0;
        while place < CLUE_BYTES {
            let byte = RULES[index].clue.as_bytes()[place];
            table[place][byte as usize] |= 1 << index;
            if RULES[index].ignores_case() {
                table[place][byte.to_ascii_uppercase() as usize] |= 1 << index;
            }
            place += 1;
        }
        index += 1;
    }
    table
}

#[cfg(test)]
mod tests;
