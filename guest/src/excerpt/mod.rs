//! The one exit for log text.
//!
//! Every field of a reply that quotes a log is an [`Excerpt`] or an [`AnyJson`], and only this
//! module makes those. A [`Quoter`] takes text that is still whole, and masks its secrets before a
//! cut can split one.

use core::fmt;
use core::ops::{Deref, Range};

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use crate::api::AnyJson;
use crate::event::Body;
use crate::json::{Json, Overflow, Text, Writer};
use crate::prelude::*;
use crate::{secrets, words};

/// [`Quoter::one_line`] looks at this many times the characters that it keeps, since white space
/// goes.
const LOOKAHEAD: usize = 8;

/// A secret that begins before a cut shows within so many characters after it, or else fills them
/// with a word of [`LONG_WORD`] characters.
const PAST_THE_CUT: usize = 160;
const LONG_WORD: usize = 40;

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

    /// False only if it has `count` characters or fewer.
    fn may_pass(&self, _count: usize) -> bool {
        true
    }
}

impl WholeText for str {
    fn first_chars(&self, count: usize) -> Cow<'_, str> {
        words::start(self, count).into()
    }

    fn may_pass(&self, count: usize) -> bool {
        self.len() > count
    }
}

impl WholeText for Text<'_> {
    fn first_chars(&self, count: usize) -> Cow<'_, str> {
        self.start(count)
    }

    fn may_pass(&self, count: usize) -> bool {
        self.raw().len() > count
    }
}

impl WholeText for Body<'_> {
    fn first_chars(&self, count: usize) -> Cow<'_, str> {
        self.start(count).into()
    }
}

/// Words that are subwatch's own, or that are put together from excerpts.
pub fn composed(text: &str) -> Excerpt {
    Excerpt(text.into())
}

/// An excerpt can be cut further, since it holds no secret that a cut could split.
impl Excerpt {
    pub fn head(&self, max: usize) -> Self {
        Quoter::Verbatim.head(&**self, max)
    }

    pub fn one_line(&self, max: usize) -> Self {
        Quoter::Verbatim.one_line(&**self, max)
    }

    pub fn ends(&self, max: usize) -> Self {
        Quoter::Verbatim.ends(self, max)
    }

    /// At most `max` characters, the first being `…` if any were cut.
    pub fn tail(&self, max: usize) -> Self {
        if words::end(self, max).len() == self.len() {
            return self.clone();
        }
        Self(format!("…{}", words::end(self, max.saturating_sub(1))).into())
    }
}

/// A part of something, for a reply that says in a field of its own whether there is more.
pub struct Part<T> {
    pub content: T,
    pub is_cut: bool,
}

/// Makes excerpts of log text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Quoter {
    Masking,
    Verbatim,
}

impl Quoter {
    /// Text that is to be searched or compared before an excerpt is made of it.
    pub fn masked(self, text: &str) -> Cow<'_, str> {
        match self {
            Self::Masking => secrets::masked(text),
            Self::Verbatim => text.into(),
        }
    }

    /// As [`masked`](Self::masked), for the member `name` of a call's arguments.
    pub fn masked_member<'t>(self, name: &str, text: &'t str) -> Cow<'t, str> {
        match self {
            Self::Masking => secrets::masked_member(name, text),
            Self::Verbatim => text.into(),
        }
    }

    /// All of a text that is short by its nature, such as a path or a label.
    pub fn whole(self, text: &str) -> Excerpt {
        Excerpt(self.masked(text).into())
    }

    /// At most `max` characters, the last being `…` if any were cut.
    pub fn head(self, text: &(impl WholeText + ?Sized), max: usize) -> Excerpt {
        Excerpt(words::shortened(&self.first_chars(text, max.saturating_add(1)), max).into())
    }

    /// As [`head`](Self::head), with each run of white space as one space.
    pub fn one_line(self, text: &(impl WholeText + ?Sized), max: usize) -> Excerpt {
        // Most texts have little white space, and a shorter look costs less.
        let mut line = joined_words(&self.first_chars(text, 2 * max));
        if line.chars().count() <= max && text.may_pass(2 * max) {
            line = joined_words(&self.first_chars(text, max * LOOKAHEAD));
        }
        Excerpt(words::shortened(&line, max).into())
    }

    /// As [`one_line`](Self::one_line), but cut in the middle: a path ends on its name, and an
    /// error on its cause.
    pub fn ends(self, text: &str, max: usize) -> Excerpt {
        let text = self.masked(text.trim());
        match two_ends(&text, max) {
            Some((start, end)) => {
                Excerpt(format!("{}…{}", joined_words(start), joined_words(end)).into())
            }
            None => Excerpt(joined_words(&text).into()),
        }
    }

    /// As [`ends`](Self::ends), with its lines and spaces as they are.
    pub fn start_and_end(self, text: &str, max: usize) -> Part<Excerpt> {
        let text = self.masked(text);
        match two_ends(&text, max) {
            Some((start, end)) => {
                Part { content: Excerpt(format!("{start}…{end}").into()), is_cut: true }
            }
            None => Part { content: Excerpt(text.into()), is_cut: false },
        }
    }

    /// The last `max` characters.
    pub fn end(self, text: &str, max: usize) -> Part<Excerpt> {
        let text = self.masked(text);
        let kept = words::end(&text, max);
        Part { content: Excerpt(kept.into()), is_cut: kept.len() < text.len() }
    }

    /// Exactly the `max` characters after the first `offset`, or as many as there are.
    pub fn page(
        self,
        text: &(impl WholeText + ?Sized),
        offset: usize,
        max: usize,
    ) -> Part<Excerpt> {
        // One character more than is wanted shows whether there are more.
        let start = self.first_chars(text, offset.saturating_add(max).saturating_add(1));
        let rest = &start[words::start(&start, offset).len()..];
        let kept = words::start(rest, max);
        Part { content: Excerpt(kept.into()), is_cut: kept.len() < rest.len() }
    }

    /// The value as compact JSON of at most `max_bytes`, with each string cut to `max_chars`.
    pub fn json(
        self,
        value: Json,
        max_chars: usize,
        max_bytes: usize,
    ) -> Result<Part<AnyJson>, Overflow> {
        let mut writer = Writer::new(max_chars, max_bytes);
        if self == Self::Masking {
            writer.rewrite = Some(secrets::masked_member);
        }
        writer.value("", value)?;
        let raw = RawValue::from_string(writer.out).expect("the writer writes JSON");
        Ok(Part { content: AnyJson(raw), is_cut: writer.truncated })
    }

    /// The first `count` characters of the masked text. Most texts have no secret near their
    /// start, and then the rest is not even decoded.
    fn first_chars(self, text: &(impl WholeText + ?Sized), count: usize) -> Cow<'_, str> {
        if self == Self::Verbatim {
            return text.first_chars(count);
        }
        let start = text.first_chars(count.saturating_add(PAST_THE_CUT));
        let kept = words::start(&start, count).len();
        let has_long_word = start[kept..].split_whitespace().any(|word| word.len() >= LONG_WORD);
        if has_long_word || secrets::has_secret(&start) {
            let whole = text.first_chars(usize::MAX);
            return words::start(&secrets::masked(&whole), count).to_owned().into();
        }
        match start {
            Cow::Borrowed(start) => start[..kept].into(),
            Cow::Owned(mut start) => {
                start.truncate(kept);
                start.into()
            }
        }
    }
}

/// The bytes `found` of `masked` on one line, with `margin` characters on each side. `masked` comes
/// from [`Quoter::masked`].
pub fn around(masked: &str, found: Range<usize>, margin: usize) -> Excerpt {
    let from = found.start - words::end(&masked[..found.start], margin).len();
    let found_end = found.start + words::start(&masked[found], 2 * margin).len();
    let to = found_end + words::start(&masked[found_end..], margin).len();
    let before = if from > 0 { "…" } else { "" };
    let after = if to < masked.len() { "…" } else { "" };
    Excerpt(format!("{before}{}{after}", joined_words(&masked[from..to])).into())
}

/// `{"summary": …}`, which stands in for a value that cannot be had or made small.
pub fn json_summary(summary: &Excerpt) -> AnyJson {
    #[derive(Serialize)]
    struct StandIn<'a> {
        summary: &'a Excerpt,
    }
    AnyJson(serde_json::value::to_raw_value(&StandIn { summary }).expect("a string is JSON"))
}

/// What is kept on each side of a `…`. `None` if all fits.
fn two_ends(text: &str, max: usize) -> Option<(&str, &str)> {
    if words::start(text, max).len() == text.len() {
        return None;
    }
    Some((words::start(text, max / 2), words::end(text, (max - max / 2).saturating_sub(1))))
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
mod tests;
