//! Small things to do with text. Log text that goes into a reply is cut by [`crate::excerpt`].

use crate::prelude::*;

/// The first `max` characters.
pub fn start(text: &str, max: usize) -> &str {
    if text.len() <= max {
        return text;
    }
    match text.char_indices().nth(max) {
        Some((end, _)) => &text[..end],
        None => text,
    }
}

/// The last `max` characters.
pub fn end(text: &str, max: usize) -> &str {
    match text.char_indices().rev().take(max).last() {
        Some((start, _)) => &text[start..],
        None => "",
    }
}

/// A name or an argument in at most `max` characters, the last being `…` if any were cut.
pub fn shortened(text: &str, max: usize) -> String {
    if start(text, max).len() == text.len() {
        return text.to_owned();
    }
    format!("{}…", start(text, max.saturating_sub(1)))
}

/// What stands between `<name>` and `</name>`.
pub fn tagged<'a>(text: &'a str, name: &str) -> Option<&'a str> {
    let (_, rest) = text.split_once(&format!("<{name}>"))?;
    let (inside, _) = rest.split_once(&format!("</{name}>"))?;
    Some(inside.trim())
}

/// `1 line`, `2 lines`.
pub fn counted(count: u64, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// The value of a field that is `true` or left out.
pub fn flag(is_set: bool) -> Option<bool> {
    if is_set { Some(true) } else { None }
}

/// The `part` of a reply. Most lines have one block, and their rows stay short.
pub fn unless_first(part: u32) -> Option<u32> {
    if part == 0 { None } else { Some(part) }
}
