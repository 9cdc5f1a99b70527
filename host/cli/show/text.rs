//! Words and figures for a terminal.

use jiff::Timestamp;
use jiff::tz::TimeZone;
use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

use crate::api::steers_a_terminal;

/// The text with nothing left that a terminal would obey: controls become their pictures (ESC is
/// ␛), and what reorders text becomes U+FFFD. Line feeds and tabs stay.
pub fn harmless(text: &str) -> String {
    const CONTROL_PICTURES: u32 = 0x2400;
    let disarm = |character: char| match character {
        '\n' | '\t' => character,
        ..' ' => char::from_u32(CONTROL_PICTURES + u32::from(character))
            .unwrap_or(char::REPLACEMENT_CHARACTER),
        _ if steers_a_terminal(character) => char::REPLACEMENT_CHARACTER,
        _ => character,
    };
    text.replace("\r\n", "\n").chars().map(disarm).collect()
}

/// As [`harmless`], for a name or a message, in which a line end could forge a line of output.
pub fn harmless_line(text: &str) -> String {
    harmless(text).replace(['\n', '\t'], " ")
}

pub fn width(text: &str) -> usize {
    text.width()
}

/// The text in at most `columns`, ending in `…` if it was cut.
pub fn fit(text: &str, columns: usize) -> String {
    if text.width() <= columns {
        return text.to_owned();
    }
    if columns == 0 {
        return String::new();
    }
    let mut start = String::new();
    let mut used = "…".width();
    for character in text.chars() {
        used += character.width().unwrap_or(0);
        if used > columns {
            break;
        }
        start.push(character);
    }
    // A sequence may be wider than its characters, as a heart is when it is drawn as an emoji.
    while start.width() >= columns {
        start.pop();
    }
    start + "…"
}

/// As [`fit`], keeping the end, where a path has its file's name.
pub fn fit_end(text: &str, columns: usize) -> String {
    if text.width() <= columns {
        return text.to_owned();
    }
    let backwards: String = text.chars().rev().collect();
    fit(&backwards, columns).chars().rev().collect()
}

/// The line in parts of at most `columns`, broken at spaces. A longer word stays whole, so that a
/// path can still be copied.
pub fn fold(line: &str, columns: usize) -> Vec<&str> {
    let mut parts = Vec::new();
    let mut start = 0;
    let mut end = 0;
    for word in line.split_inclusive(' ') {
        let so_far = &line[start..end];
        if columns < line.len()
            && so_far.width() + word.trim_end().width() > columns
            && !so_far.trim().is_empty()
        {
            parts.push(so_far.trim_end());
            start = end;
        }
        end += word.len();
    }
    parts.push(line[start..].trim_end());
    parts
}

/// `1,234,567`
pub fn count(number: u64) -> String {
    let digits = number.to_string();
    let groups: Vec<_> = digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy).collect();
    groups.join(",")
}

/// Stands for a figure that is not known.
pub const UNKNOWN: &str = "-";

/// `$5.45`, and `$0.0042` for what would round to little.
pub fn dollars(amount: f64) -> String {
    if amount > 0.0 && amount < 0.1 { format!("${amount:.4}") } else { format!("${amount:.2}") }
}

/// Dollars that may be only a part of the true cost. If they are none of it, the cost is unknown.
pub fn cost(amount: f64, lower_bound: Option<bool>) -> String {
    match lower_bound {
        Some(true) if amount == 0.0 => UNKNOWN.into(),
        Some(true) => format!("at least {}", dollars(amount)),
        _ => dollars(amount),
    }
}

/// A total of tokens. A lower bound of none is unknown.
pub fn tokens(total: u64, lower_bound: Option<bool>) -> String {
    if total == 0 && lower_bound == Some(true) { UNKNOWN.into() } else { count(total) }
}

/// `80ms`, `4.2s`, `25m`, `3h05m`, `12d`
pub fn duration(millis: f64) -> String {
    match (millis / 1000.0) as u64 {
        0 => format!("{millis:.0}ms"),
        1..10 => format!("{:.1}s", millis / 1000.0),
        seconds => age(seconds),
    }
}

pub fn age(seconds: u64) -> String {
    match seconds {
        ..120 => format!("{seconds}s"),
        120..7200 => format!("{}m", seconds / 60),
        7200..172_800 => format!("{}h{:02}m", seconds / 3600, seconds / 60 % 60),
        _ => format!("{}d", seconds / 86_400),
    }
}

/// `2026-03-01 14:05`, in local time.
pub fn minute(epoch_seconds: f64) -> String {
    match Timestamp::from_second(epoch_seconds as i64) {
        Ok(time) => local(time, "%F %H:%M"),
        Err(_) => String::new(),
    }
}

/// A log's timestamp in local time, or as it is if it cannot be read.
pub fn second(timestamp: &str) -> String {
    match timestamp.parse() {
        Ok(time) => local(time, "%F %T"),
        Err(_) => timestamp.to_owned(),
    }
}

fn local(time: Timestamp, format: &str) -> String {
    time.to_zoned_datetime(TimeZone::system()).strftime(format).to_string()
}

/// As much of a session's id as tells it from the others.
pub fn short_id<'a>(id: &'a str, mut shown: impl Iterator<Item = &'a str>) -> &'a str {
    let length = match id.parse::<uuid::fmt::Hyphenated>().map(|it| it.as_uuid().get_version()) {
        // Some ids start with the time, so those of one minute share their first 8 characters.
        Ok(Some(uuid::Version::SortRand)) => 13,
        Err(_) if id.starts_with("ses_") => 16,
        Ok(_) => 8,
        Err(_) => id.len(),
    };
    let short = id.get(..length).unwrap_or(id);
    if shown.any(|other| other != id && other.starts_with(short)) { id } else { short }
}

/// `1 call`, `1,200 calls`
pub fn counted(number: u64, noun: &str) -> String {
    format!("{} {noun}{}", count(number), if number == 1 { "" } else { "s" })
}

#[cfg(test)]
mod tests {
    use super::fold;

    #[test]
    fn a_line_is_folded_between_words_and_never_within_one() {
        assert_eq!(fold("one two three", 7), ["one two", "three"]);
        assert_eq!(fold("see /a/very/long/path now", 8), ["see", "/a/very/long/path", "now"]);
        assert_eq!(fold("상태 보드 만들기", 9), ["상태 보드", "만들기"]);
    }
}
