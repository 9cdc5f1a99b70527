//! The secrets that are told by their own shape, and what the other rules ask of a value.

use core::ops::Range;

use super::rules::PLACEHOLDER_WORDS;

/// A value is judged by so many of its first bytes.
pub const JUDGED_BYTES: usize = 200;

/// A prefix of this length or less also ends ordinary words, as `sk-` ends `task-`.
const SHORT_PREFIX: usize = 3;

const MIN_WEB_TOKEN_PART: usize = 10;

/// The bytes from `start` on that `is_part` admits, but at most `max`.
pub fn run(text: &str, start: usize, max: usize, is_part: impl Fn(u8) -> bool) -> Range<usize> {
    let bytes = text.as_bytes()[start..].iter().take(max);
    let end = start + bytes.take_while(|byte| is_part(**byte)).count();
    start..text.floor_char_boundary(end)
}

pub fn key(text: &str, prefix: Range<usize>, min: usize, marks: &str) -> Option<Range<usize>> {
    let is_part = |byte: u8| byte.is_ascii_alphanumeric() || marks.as_bytes().contains(&byte);
    // In base64, four letters in a row turn up by chance.
    let needs_boundary =
        prefix.len() <= SHORT_PREFIX || text[prefix.clone()].bytes().all(is_base64);
    if needs_boundary && !starts_word(text, prefix.start) {
        return None;
    }
    let start = &text[run(text, prefix.end, JUDGED_BYTES, is_part)];
    if start.len() < min || reads_as_words(start) || is_one_repeated_letter(start) {
        return None;
    }
    let key = &text[prefix.start..run(text, prefix.end, usize::MAX, is_part).end];
    // A full stop after a key ends the sentence.
    Some(prefix.start..prefix.start + key.trim_end_matches('.').len())
}

/// A JSON Web Token: a header, claims and a signature.
pub fn web_token(text: &str, clue: Range<usize>) -> Option<Range<usize>> {
    let is_part = |byte: u8| byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'_');
    if !starts_word(text, clue.start) || text[..clue.start].ends_with(['-', '_']) {
        return None;
    }
    let header = run(text, clue.start, usize::MAX, is_part);
    let mut end = header.end;
    while text[end..].starts_with('.') && text.as_bytes().get(end + 1).is_some_and(|b| is_part(*b))
    {
        end = run(text, end + 1, usize::MAX, is_part).end;
    }
    let is_token = header.len() >= MIN_WEB_TOKEN_PART && end - header.end > MIN_WEB_TOKEN_PART;
    if is_token { Some(clue.start..end) } else { None }
}

/// The password in `scheme://user:password@host`.
pub fn url_password(text: &str, clue: Range<usize>) -> Option<Range<usize>> {
    let is_part = |byte: u8| byte.is_ascii_graphic() && !b"/\"'`\\".contains(&byte);
    let authority = &text[run(text, clue.end, usize::MAX, is_part)];
    let (user, password) = authority.rsplit_once('@')?.0.split_once(':')?;
    // In `http://host:8080?to=a@b`, a port stands where a password would.
    let after_digits = password.trim_start_matches(|digit: char| digit.is_ascii_digit());
    let is_port = after_digits != password && after_digits.starts_with(['?', '#', ',', ')']);
    let is_the_word = ["pass", "password"].iter().any(|word| password.eq_ignore_ascii_case(word));
    if user.contains(['?', '#']) || is_port || is_the_word || is_stand_in(password) {
        return None;
    }
    let start = clue.end + user.len() + 1;
    Some(start..start + password.len())
}

/// Whether it is empty, refers to a variable, or shows where a secret would go.
pub fn is_stand_in(value: &str) -> bool {
    let small = value.to_ascii_lowercase();
    value.is_empty()
        || value.starts_with(['$', '<', '{', '[', '(', '%', '…'])
        || value.contains("${")
        || value.contains("{{")
        || value.contains("#{")
        || (PLACEHOLDER_WORDS.iter().any(|word| small.contains(word)) && !looks_random(value))
}

/// Whether it changes between small letters, capitals and digits more often than names do.
pub fn looks_random(value: &str) -> bool {
    let mut changes = 0;
    for pair in value.as_bytes().windows(2) {
        let is_alphanumeric = pair[0].is_ascii_alphanumeric() && pair[1].is_ascii_alphanumeric();
        let digits_begin_or_end = pair[0].is_ascii_digit() != pair[1].is_ascii_digit();
        let capitals_begin = pair[0].is_ascii_lowercase() && pair[1].is_ascii_uppercase();
        changes += usize::from(is_alphanumeric && (digits_begin_or_end || capitals_begin));
    }
    changes >= 4 && changes * 5 >= value.len()
}

pub fn is_base64(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'+' | b'/' | b'=')
}

/// An escape, as in JSON within a string or in a URL, may end on a letter or a digit.
fn starts_word(text: &str, at: usize) -> bool {
    match text.as_bytes()[..at] {
        [] | [.., b'\\', b'n' | b't' | b'r'] | [.., b'%', _, _] => true,
        [.., b'[', b'0'..=b'9', b'm'] | [.., b'0'..=b'9', b'0'..=b'9', b'm'] => true,
        [.., last] => !last.is_ascii_alphanumeric(),
    }
}

/// As in `sk-ant-your-key-goes-here`. A key has a long stretch without a mark.
fn reads_as_words(body: &str) -> bool {
    const LONGEST_WORD: usize = 11;
    let mut parts = body.split(|mark: char| !mark.is_ascii_alphanumeric());
    parts.all(|part| part.len() <= LONGEST_WORD) && !looks_random(body)
}

fn is_one_repeated_letter(body: &str) -> bool {
    body.bytes().all(|byte| matches!(byte, b'x' | b'X' | b'0'))
}
