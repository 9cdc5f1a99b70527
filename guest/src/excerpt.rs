//! The one exit for log text.
//!
//! Every field of a reply that quotes a log is an [`Excerpt`] or an [`AnyJson`], and only this
//! module makes those. Its functions take text that is still whole, so that whatever must be done
//! to log text, such as hiding a secret, can be done here before a cut splits it.

use core::fmt;
use core::ops::{Deref, Range};

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use crate::api::AnyJson;
use crate::event::Body;
use crate::json::{Json, Overflow, Text, Writer};
use crate::prelude::*;
use crate::words;

/// [`one_line`] looks at this many times the characters that it keeps, since white space goes.
const LOOKAHEAD: usize = 8;

#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Excerpt(Box<str>);

impl Deref for Excerpt {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for Excerpt {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(self)
    }
}

/// Whole text, of which only the start may have to be decoded.
pub trait WholeText {
    fn first_chars(&self, count: usize) -> Cow<'_, str>;
}

impl WholeText for str {
    fn first_chars(&self, count: usize) -> Cow<'_, str> {
        words::start(self, count).into()
    }
}

impl WholeText for Text<'_> {
    fn first_chars(&self, count: usize) -> Cow<'_, str> {
        self.start(count)
    }
}

impl WholeText for Body<'_> {
    fn first_chars(&self, count: usize) -> Cow<'_, str> {
        self.start(count).into()
    }
}

/// All of a text that is short by its nature, such as a path or a label.
pub fn whole(text: &str) -> Excerpt {
    Excerpt(text.into())
}

/// At most `max` characters, the last being `…` if any were cut.
pub fn head(text: &(impl WholeText + ?Sized), max: usize) -> Excerpt {
    Excerpt(words::shortened(&text.first_chars(max.saturating_add(1)), max).into())
}

/// As [`head`], with each run of white space as one space.
pub fn one_line(text: &(impl WholeText + ?Sized), max: usize) -> Excerpt {
    let line = joined_words(&text.first_chars(max * LOOKAHEAD));
    Excerpt(words::shortened(&line, max).into())
}

/// As [`one_line`], but cut in the middle: a path ends on its name, and an error on its cause.
pub fn ends(text: &str, max: usize) -> Excerpt {
    let text = text.trim();
    if words::start(text, max).len() == text.len() {
        return Excerpt(joined_words(text).into());
    }
    let start = joined_words(words::start(text, max / 2));
    let end = joined_words(words::end(text, max - max / 2 - 1));
    Excerpt(format!("{start}…{end}").into())
}

/// The bytes `found` of `text` on one line, with `margin` characters on each side.
pub fn around(text: &str, found: Range<usize>, margin: usize) -> Excerpt {
    let from = found.start - words::end(&text[..found.start], margin).len();
    let found_end = found.start + words::start(&text[found], 2 * margin).len();
    let to = found_end + words::start(&text[found_end..], margin).len();
    let before = if from > 0 { "…" } else { "" };
    let after = if to < text.len() { "…" } else { "" };
    Excerpt(format!("{before}{}{after}", joined_words(&text[from..to])).into())
}

/// A part of something, for a reply that says in a field of its own whether there is more.
pub struct Part<T> {
    pub content: T,
    pub is_cut: bool,
}

/// Exactly the `max` characters after the first `offset`, or as many as there are.
pub fn page(text: &(impl WholeText + ?Sized), offset: usize, max: usize) -> Part<Excerpt> {
    // One character more than is wanted shows whether there are more.
    let start = text.first_chars(offset.saturating_add(max).saturating_add(1));
    let rest = &start[words::start(&start, offset).len()..];
    let kept = words::start(rest, max);
    Part { content: Excerpt(kept.into()), is_cut: kept.len() < rest.len() }
}

/// The value as compact JSON of at most `max_bytes`, with each string cut to `max_chars`.
pub fn json(value: Json, max_chars: usize, max_bytes: usize) -> Result<Part<AnyJson>, Overflow> {
    let mut writer = Writer::new(max_chars, max_bytes);
    writer.value(value)?;
    let raw = RawValue::from_string(writer.out).expect("the writer writes JSON");
    Ok(Part { content: AnyJson(raw), is_cut: writer.truncated })
}

/// `{"summary": …}`, which stands in for a value that cannot be had or made small.
pub fn json_summary(summary: &Excerpt) -> AnyJson {
    #[derive(Serialize)]
    struct StandIn<'a> {
        summary: &'a Excerpt,
    }
    AnyJson(serde_json::value::to_raw_value(&StandIn { summary }).expect("a string is JSON"))
}

fn joined_words(text: &str) -> String {
    let mut line = String::new();
    for word in text.split_whitespace() {
        if !line.is_empty() {
            line.push(' ');
        }
        line.push_str(word);
    }
    line
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cuts_count_characters() {
        assert_eq!(&*head("상태는 좋다", 6), "상태는 좋다");
        assert_eq!(&*head("상태는 좋다", 3), "상태…");
        assert_eq!(&*one_line("  two\n\n words ", 20), "two words");
        assert_eq!(&*ends("/a/very/long/path/main.rs", 16), "/a/very/…main.rs");
        assert_eq!(&*around("one two\nthree four five", 8..13, 4), "…two three fou…");
    }

    #[test]
    fn pages_join_up_to_the_whole_text() {
        let pages = [0, 2, 4].map(|offset| page("añb¢d", offset, 2));
        let pages = pages.map(|page| (page.content.to_string(), page.is_cut));
        assert_eq!(pages, [("añ".into(), true), ("b¢".into(), true), ("d".into(), false)]);
    }
}
