//! Comparing results without the durations and timestamps that differ on every run.

use xxhash_rust::xxh3::Xxh3Default;

use crate::key::Key;

const TIME_UNITS: [&str; 17] = [
    "ns",
    "us",
    "µs",
    "ms",
    "s",
    "sec",
    "secs",
    "second",
    "seconds",
    "milliseconds",
    "m",
    "min",
    "mins",
    "minute",
    "minutes",
    "h",
    "hours",
];

/// A number right after one of these is a duration, whatever its unit.
const TIME_NAMES: [&str; 6] =
    ["duration", "duration_ms", "duration_seconds", "durationms", "elapsed", "elapsed_ms"];

/// How a time of day or a date begins, with 0 for any digit.
const TIME_SHAPES: [&str; 3] = ["00:00:00", "0:00:00", "0000-00-00"];

const MAX_UNIT_CHARS: usize = 13;

pub fn of(text: &str) -> Key {
    let bytes = text.as_bytes();
    let mut hash = Xxh3Default::new();
    let mut hashed_to = 0;
    let mut at = 0;
    while let Some(gap) = bytes[at..].iter().position(u8::is_ascii_digit) {
        let start = at + gap;
        let is_part = |byte: &&u8| matches!(byte, b'0'..=b'9' | b'.' | b':' | b'-');
        at = start + bytes[start..].iter().take_while(is_part).count();
        if let Some(unit_length) = as_time(&text[..start], &text[start..at], &text[at..]) {
            hash.update(&bytes[hashed_to..start]);
            at += unit_length;
            hashed_to = at;
        }
    }
    hash.update(&bytes[hashed_to..]);
    Key(hash.digest())
}

/// For a piece of an output. The sum over the pieces is the same at whichever lines it was cut.
pub fn of_piece(text: &str) -> u64 {
    let lines = text.lines().filter(|line| !line.trim().is_empty());
    lines.map(|line| of(line).0).fold(0, u64::wrapping_add)
}

/// If `number` is a time, the length of the unit that follows it.
fn as_time(before: &str, number: &str, after: &str) -> Option<usize> {
    if TIME_SHAPES.iter().any(|shape| starts_like(number, shape)) {
        return Some(0);
    }
    let from_unit = after.strip_prefix(' ').unwrap_or(after);
    let letters = from_unit.chars().take_while(|c| c.is_alphabetic() || *c == '_');
    let unit_length = letters.take(MAX_UNIT_CHARS).map(char::len_utf8).sum();
    if unit_length > 0 && TIME_UNITS.contains(&&from_unit[..unit_length]) {
        return Some(after.len() - from_unit.len() + unit_length);
    }
    if ends_in_time_name(before.as_bytes()) { Some(0) } else { None }
}

fn starts_like(number: &str, shape: &str) -> bool {
    let fits = |(shape, byte): (u8, u8)| shape == byte || (shape == b'0' && byte.is_ascii_digit());
    number.len() >= shape.len() && shape.bytes().zip(number.bytes()).all(fits)
}

/// Such as `"duration_ms": `.
fn ends_in_time_name(text: &[u8]) -> bool {
    let gap = text.iter().rev().take(4).take_while(|byte| b" :=\"".contains(byte)).count();
    let text = &text[..text.len() - gap];
    let is_its_end = |name: &&str| {
        let start = text.len().checked_sub(name.len());
        start.is_some_and(|start| text[start..].eq_ignore_ascii_case(name.as_bytes()))
    };
    gap > 0 && TIME_NAMES.iter().any(is_its_end)
}

#[cfg(test)]
mod tests {
    use super::of;

    #[test]
    fn times_do_not_count() {
        for (a, b) in [
            ("1 failed in 0.31s", "1 failed in 12.5s"),
            ("took 950 ms", "took 1.2 seconds"),
            ("real 0m1.204s", "real 1m0.007s"),
            ("2026-01-02T03:04:05.678Z boom", "2026-01-03T13:14:15.001Z boom"),
            ("{\"duration_ms\": 12}", "{\"duration_ms\": 3400}"),
        ] {
            assert_eq!(of(a), of(b), "{a}");
        }
    }

    #[test]
    fn other_numbers_do() {
        for (a, b) in [
            ("3 failed in 1s", "2 failed in 1s"),
            ("a.py:12:30: no", "a.py:14:30: no"),
            ("4 matches", "5 matches"),
        ] {
            assert_ne!(of(a), of(b), "{a}");
        }
    }
}
