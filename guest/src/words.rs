//! Making log text short enough for a reply.

use crate::prelude::*;

/// The first `max` characters.
pub fn start(text: &str, max: usize) -> &str {
    text.char_indices().nth(max).map_or(text, |(end, _)| &text[..end])
}

/// The last `max` characters.
pub fn end(text: &str, max: usize) -> &str {
    text.char_indices().rev().take(max).last().map_or("", |(start, _)| &text[start..])
}

/// At most `max` characters, the last being `…` if any were cut.
pub fn clip(text: &str, max: usize) -> String {
    if start(text, max).len() == text.len() {
        text.to_owned()
    } else {
        format!("{}…", start(text, max.saturating_sub(1)))
    }
}

/// The text on one line, clipped to `max` characters.
pub fn gist(text: &str, max: usize) -> String {
    let mut line = String::new();
    for word in start(text.trim_start(), max * 8).split_whitespace() {
        if !line.is_empty() {
            line.push(' ');
        }
        line.push_str(word);
    }
    clip(&line, max)
}

/// As [`gist`], but cut in the middle: a path ends on its name, and an error on its cause.
pub fn gist_of_ends(text: &str, max: usize) -> String {
    let text = text.trim();
    if start(text, max).len() == text.len() {
        return gist(text, max);
    }
    let head = max / 2;
    format!("{}…{}", gist(start(text, head), head), gist(end(text, max - head - 1), max))
}

/// What stands between `<name>` and `</name>`.
pub fn tagged<'a>(text: &'a str, name: &str) -> Option<&'a str> {
    let (_, rest) = text.split_once(&format!("<{name}>"))?;
    Some(rest.split_once(&format!("</{name}>"))?.0.trim())
}

/// `1 line`, `2 lines`.
pub fn counted(count: u64, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cuts_count_characters() {
        assert_eq!(clip("상태는 좋다", 6), "상태는 좋다");
        assert_eq!(clip("상태는 좋다", 3), "상태…");
        assert_eq!(gist("  two\n\n words ", 20), "two words");
        assert_eq!(gist_of_ends("/a/very/long/path/main.rs", 16), "/a/very/…main.rs");
    }
}
