//! Finding the query in one event, and quoting what stands around it.

use regex::{Regex, RegexBuilder};

use crate::api::SearchLogs;
use crate::event::Event;
use crate::excerpt::{self, Excerpt, Quoter};
use crate::log::Prefilter;
use crate::prelude::*;
use crate::query::QueryContext;
use crate::query::readable::{self, Arguments};
use crate::secrets;

const MAX_PATTERN_BYTES: usize = 4 << 20;

/// Characters on each side of a match in its snippet.
const MARGIN_CHARS: usize = 70;

pub struct Matcher {
    pattern: Regex,
    pub prefilter: Option<Prefilter>,
    /// If it masks, a search cannot be used to guess a secret piece by piece.
    for_matching: Quoter,
    for_snippets: Quoter,
}

impl Matcher {
    pub fn new(query: &SearchLogs, context: &QueryContext) -> Result<Self> {
        if query.query.is_empty() {
            let cause = "`query` is empty. Pass the text to look for.";
            return Err(Error::InvalidArgument(cause.into()));
        }
        let source = if query.regex { query.query.clone() } else { regex::escape(&query.query) };
        let for_matching = context.exact_quoter;
        let inserted =
            if for_matching == Quoter::Masking { secrets::markers() } else { Vec::new() };
        Ok(Self {
            pattern: compile(&source, query.case_sensitive)?,
            prefilter: Prefilter::for_pattern(&source, query.case_sensitive, &inserted),
            for_matching,
            for_snippets: context.reader.quoter,
        })
    }

    /// `None` if the event does not match.
    pub fn snippet(&self, event: &Event) -> Option<Excerpt> {
        let text = readable::text(event, Arguments::ValuesOnly, self.for_matching);
        let text = self.for_matching.masked(&text);
        let found = self.pattern.find(&text)?;
        if self.for_snippets == self.for_matching {
            return Some(excerpt::around(&text, found.range(), MARGIN_CHARS));
        }
        let shown = readable::text(event, Arguments::ValuesOnly, self.for_snippets);
        let shown = self.for_snippets.masked(&shown);
        // A match that is gone lay in a secret, and the snippet then shows the first marker.
        let same_bytes = text.bytes().zip(shown.bytes()).take_while(|(a, b)| a == b).count();
        let first_marker = shown.floor_char_boundary(same_bytes);
        let found = self.pattern.find(&shown).map_or(first_marker..first_marker, |it| it.range());
        Some(excerpt::around(&shown, found, MARGIN_CHARS))
    }
}

fn compile(source: &str, case_sensitive: bool) -> Result<Regex> {
    let mut builder = RegexBuilder::new(source);
    builder.case_insensitive(!case_sensitive).multi_line(true).size_limit(MAX_PATTERN_BYTES);
    builder.build().map_err(|error| {
        // The lines before the last draw the pattern, with a mark under the fault.
        let message = error.to_string();
        let cause = message.lines().last().unwrap_or_default();
        Error::InvalidArgument(format!(
            "`query` is no usable regular expression: {}. Mend or shorten it, or leave out \
             `regex`.",
            cause.trim_start_matches("error: ").trim_end_matches('.')
        ))
    })
}
