//! The base64 of a private key, between its `BEGIN` and `END` lines.
//!
//! A log often shows only a part of the file, with line numbers or a diff's signs before each line.
//! So either of those lines is enough, and the key is whatever base64 adjoins it.

use core::ops::Range;

use super::value::{is_base64, run};

const DASHES: &str = "-----";

/// A line of a key has 64 or 70 characters, and no word of code has this many.
const MIN_LINE: usize = 40;

/// What may stand between two lines, such as a line number and quotes, or the header of a cipher.
const MAX_GAP: usize = 120;

/// The label between the dashes is no longer than this.
const MAX_LABEL: usize = 40;

/// `clue` is the words `PRIVATE KEY`.
pub fn body(text: &str, clue: Range<usize>) -> Option<Range<usize>> {
    let is_in_label = |byte: u8| byte.is_ascii_uppercase() || byte.is_ascii_digit() || byte == b' ';
    let before = text[..clue.start].bytes().rev().take(MAX_LABEL);
    let label_start = clue.start - before.take_while(|byte| is_in_label(*byte)).count();
    let label = run(text, label_start, MAX_LABEL, is_in_label);
    let line_start = text[..label.start].strip_suffix(DASHES)?.len();
    let line_end = text.len() - text[label.end..].strip_prefix(DASHES)?.len();
    if text[label].starts_with("BEGIN") {
        let lines = adjoining_base64(text[line_end..].bytes())?;
        return Some(line_end + lines.start..line_end + lines.end);
    }
    let lines = adjoining_base64(text[..line_start].bytes().rev())?;
    Some(line_start - lines.end..line_start - lines.start)
}

/// The places among `bytes` of the lines of base64 that they begin with.
fn adjoining_base64(bytes: impl Iterator<Item = u8>) -> Option<Range<usize>> {
    let mut first_word = None;
    let mut end_of_long_lines = None;
    let mut end_of_next_word = None;
    let mut word_length = 0;
    let mut dashes = 0;
    for (place, byte) in bytes.chain([b'\n']).enumerate() {
        if is_base64(byte) {
            first_word = first_word.or(Some(place));
            word_length += 1;
            dashes = 0;
            continue;
        }
        if word_length >= MIN_LINE {
            end_of_long_lines = Some(place);
            end_of_next_word = None;
        } else if word_length > 0 {
            end_of_next_word = Some(place);
        }
        word_length = 0;
        dashes = if byte == b'-' { dashes + 1 } else { 0 };
        if dashes == DASHES.len() {
            // The last line of a key is short, so all up to the other dashes belongs to it.
            return Some(first_word?..end_of_long_lines?.max(end_of_next_word.unwrap_or(0)));
        }
        if place - end_of_long_lines.unwrap_or(0) > MAX_GAP {
            break;
        }
    }
    Some(first_word?..end_of_long_lines?)
}
