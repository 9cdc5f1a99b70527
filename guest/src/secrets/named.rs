//! The secrets that are told by the name to which they are given.
//!
//! Source code gives values to such names all the time, as in `token = next_token()`. So a value
//! has to look like a literal, and the less its place says, the more its own look has to.

use core::ops::Range;

use super::rules::{KINDS_OF_KEY, RULES, Shape};
use super::value::{JUDGED_BYTES, is_stand_in, looks_random, run};

const MAX_NAME_BYTES: usize = 100;
const MIN_VALUE_BYTES: usize = 6;
const MIN_BARE_TOKEN_BYTES: usize = 16;

/// What may stand between a name and its value, the longest first.
const SIGNS: [&str; 7] = ["===", "==", ":=", "=>", "?=", "=", ":"];
const QUOTES: [&str; 5] = ["\\\"", "\\'", "\"", "'", "`"];
const SCHEMES: [&str; 6] = ["bearer ", "basic ", "token ", "apikey ", "bot ", "negotiate "];

/// A value with one of these is a name itself, such as `access_token_v2`.
const WORDS_OF_NAMES: [&str; 5] = ["token", "secret", "passw", "_key", "apikey"];

pub fn may_name_secret(name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    let is_named = |shape| matches!(shape, Shape::NamedValue | Shape::Authorization);
    RULES.iter().any(|rule| is_named(rule.shape) && name.ends_with(rule.clue))
}

/// `clue` is the end of the name.
pub fn named_value(text: &str, clue: Range<usize>) -> Option<Range<usize>> {
    let name = name_ending_at(text, clue.end)?;
    if text[clue.clone()].eq_ignore_ascii_case("key") && !opens_something(name) {
        return None;
    }
    let given = Given::after(text, clue.end, name.starts_with("--"))?;
    let value = given.start_of_value(text);
    let is_variable = !name.bytes().any(|byte| byte.is_ascii_lowercase());
    let is_password = text[clue].bytes().any(|byte| byte.eq_ignore_ascii_case(&b'p'));
    // Only `NAME=value`, as in a shell or an `.env` file, is sure to be no expression.
    let is_setting = is_variable && given.is_tight;
    if value.len() < MIN_VALUE_BYTES || is_stand_in(value) || has_own_rule(value) {
        return None;
    }
    let is_literal = given.quote.is_some() || name.starts_with("--");
    if !is_literal && is_expression(value, text.as_bytes().get(given.start + value.len())) {
        return None;
    }
    let has_letter = value.bytes().any(|byte| byte.is_ascii_alphabetic());
    let has_digit = value.bytes().any(|byte| byte.is_ascii_digit());
    let is_secret = if value.contains(' ') {
        is_setting && is_password
    } else if looks_random(value) && has_digit {
        true
    } else if is_path(value) || is_constant(value) {
        false
    } else if is_setting || (is_variable && is_literal) {
        has_letter || is_password
    } else if is_literal && is_password && has_digit {
        true
    } else {
        !is_name(value) && ((has_letter && has_digit) || looks_random(value))
    };
    if is_secret { Some(given.whole_value(text)) } else { None }
}

/// The credentials in an `Authorization` header, after their scheme.
pub fn authorization(text: &str, name: Range<usize>) -> Option<Range<usize>> {
    let given = Given::after(text, name.end, false)?;
    let starts_value = |scheme: &&&str| {
        let written = text.get(given.start..given.start + scheme.len());
        written.is_some_and(|written| written.eq_ignore_ascii_case(scheme))
    };
    let scheme = SCHEMES.iter().find(starts_value);
    let credentials = Given::bare(given.start + scheme.map_or(0, |scheme| scheme.len()));
    let value = credentials.start_of_value(text);
    let is_word = value.bytes().skip(1).all(|byte| byte.is_ascii_lowercase() || byte == b'.');
    let is_secret = match scheme {
        Some(_) => looks_random(value) || !(is_word || is_constant(value)),
        None => looks_random(value) && !is_expression(value, None),
    };
    if !is_secret || value.len() < MIN_VALUE_BYTES || is_stand_in(value) || has_own_rule(value) {
        return None;
    }
    Some(credentials.whole_value(text))
}

pub fn bearer_token(text: &str, scheme: Range<usize>) -> Option<Range<usize>> {
    let token = Given::bare(scheme.end);
    let value = token.start_of_value(text);
    let is_secret = value.len() >= MIN_BARE_TOKEN_BYTES && looks_random(value);
    if !is_secret || is_stand_in(value) || has_own_rule(value) {
        return None;
    }
    Some(token.whole_value(text))
}

/// Where the value stands that is given to a name.
struct Given {
    start: usize,
    /// The first byte of its closing quote.
    quote: Option<u8>,
    /// Only a `=` stands between the two.
    is_tight: bool,
}

impl Given {
    fn bare(start: usize) -> Self {
        Self { start, quote: None, is_tight: false }
    }

    fn after(text: &str, end_of_name: usize, is_flag: bool) -> Option<Self> {
        let after_name = &text[end_of_name..];
        // The name may be a key, as in `env["API_TOKEN"] = …`.
        let closed = strip_any(after_name, &QUOTES).unwrap_or(after_name);
        let closed = closed.strip_prefix(']').unwrap_or(closed);
        let rest = match strip_any(without_spaces(closed), &SIGNS) {
            // As in `Token::Word`.
            Some(rest) if rest.starts_with(':') => return None,
            Some(rest) => without_type(rest),
            None if is_flag => after_name.strip_prefix(' ')?,
            None => return None,
        };
        let is_tight = after_name.starts_with('=') && rest.len() + 1 == after_name.len();
        // After `NAME=` a space begins the next word of a command.
        let rest = if is_tight { rest } else { without_spaces(rest) };
        let value = strip_any(rest, &QUOTES);
        let quote = value.map(|_| rest.as_bytes()[0]);
        Some(Self { start: text.len() - value.unwrap_or(rest).len(), quote, is_tight })
    }

    fn start_of_value<'t>(&self, text: &'t str) -> &'t str {
        &text[self.value(text, JUDGED_BYTES)]
    }

    fn whole_value(&self, text: &str) -> Range<usize> {
        self.value(text, usize::MAX)
    }

    fn value(&self, text: &str, max: usize) -> Range<usize> {
        run(text, self.start, max, |byte| match self.quote {
            Some(quote) => byte != quote && byte != b'\n',
            None if byte == b'&' => self.is_tight && !is_in_url(text, self.start),
            None => byte.is_ascii_graphic() && !b"\"'`\\,;()[]{}<>".contains(&byte),
        })
    }
}

/// The name that ends there, unless it goes on.
fn name_ending_at(text: &str, end: usize) -> Option<&str> {
    let is_in_name = |byte: &u8| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-');
    if text.as_bytes().get(end).is_some_and(is_in_name) {
        return None;
    }
    let length = text[..end].bytes().rev().take(MAX_NAME_BYTES).take_while(is_in_name).count();
    Some(&text[end - length..end])
}

fn opens_something(name_of_key: &str) -> bool {
    let name = name_of_key.to_ascii_lowercase();
    let before_key = name.trim_end_matches("key").trim_end_matches(['_', '-']);
    KINDS_OF_KEY.iter().any(|kind| before_key.ends_with(kind))
}

/// Whether the word that ends at `at` is the query of a URL, where `&` begins the next value.
fn is_in_url(text: &str, at: usize) -> bool {
    let word = text[..at].bytes().rev().take(MAX_NAME_BYTES).take_while(u8::is_ascii_graphic);
    word.into_iter().any(|byte| matches!(byte, b'?' | b'&'))
}

/// After the `:` of `API_TOKEN: &str = "…"`, the value is what follows the `=`.
fn without_type(after_sign: &str) -> &str {
    let name = without_spaces(after_sign).trim_start_matches('&');
    let after_type = ["string", "String", "str"].iter().find_map(|kind| name.strip_prefix(kind));
    after_type.and_then(|rest| rest.strip_prefix(" =")).unwrap_or(after_sign)
}

fn strip_any<'t>(text: &'t str, starts: &[&str]) -> Option<&'t str> {
    starts.iter().find_map(|start| text.strip_prefix(start))
}

fn without_spaces(text: &str) -> &str {
    text.trim_start_matches([' ', '\t'])
}

/// A rule that knows the vendor gives a marker that says more.
fn has_own_rule(value: &str) -> bool {
    let knows_shape = |shape| matches!(shape, Shape::Key { .. } | Shape::WebToken);
    let mut rules = RULES.iter().filter(|rule| knows_shape(rule.shape));
    rules.any(|rule| super::secret_at(rule, value, 0) == Some(0..value.len()))
}

/// Such as `settings.token`, `Token::Word` and `getToken(`. `next` is the byte after the value.
fn is_expression(value: &str, next: Option<&u8>) -> bool {
    let is_in_code = |byte: u8| byte.is_ascii_alphanumeric() || b"_.:?!&*-".contains(&byte);
    let is_applied = matches!(next, Some(b'(' | b'[' | b'<' | b'{'));
    let has_parts = value.trim_end_matches('.').contains('.') || value.contains("::");
    let is_random =
        value.split('.').any(|part| part.len() >= MIN_BARE_TOKEN_BYTES && is_noise(part));
    value.bytes().all(is_in_code) && (is_applied || has_parts) && !is_random
}

fn is_noise(part: &str) -> bool {
    looks_random(part) && part.bytes().any(|byte| byte.is_ascii_digit())
}

fn is_path(value: &str) -> bool {
    ["/", "./", "../", "~/"].iter().any(|start| value.starts_with(start)) || value.contains("://")
}

/// Such as `GITHUB_TOKEN`.
fn is_constant(value: &str) -> bool {
    let is_part = |byte: u8| byte.is_ascii_uppercase() || byte.is_ascii_digit() || byte == b'_';
    value.bytes().all(is_part) && (value.contains('_') || is_name(value))
}

fn is_name(value: &str) -> bool {
    let value = value.to_ascii_lowercase();
    WORDS_OF_NAMES.iter().any(|word| value.contains(word))
}
