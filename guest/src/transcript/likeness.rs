//! Comparing results without the parts that differ on every run: durations, timestamps and chunk ids.

use xxhash_rust::xxh3::Xxh3Default;

use crate::key::Key;
use crate::prelude::*;

/// Lines that a client puts before a command's output, and that say nothing of how it went.
const PREAMBLE: [&str; 4] = ["Chunk ID:", "Wall time", "Original token count:", "Output:"];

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

pub fn key(result: &str) -> Key {
    let text = without_preamble(result);
    let mut hash = Xxh3Default::new();
    let (mut hashed, mut at) = (0, 0);
    while let Some(start) =
        text.as_bytes()[at..].iter().position(u8::is_ascii_digit).map(|found| at + found)
    {
        let length = text.as_bytes()[start..]
            .iter()
            .take_while(|byte| matches!(byte, b'0'..=b'9' | b'.' | b':' | b'-'))
            .count();
        at = start + length;
        if let Some(unit) = time_suffix(&text[..start], &text[start..at], &text[at..]) {
            hash.update(&text.as_bytes()[hashed..start]);
            at += unit;
            hashed = at;
        }
    }
    hash.update(&text.as_bytes()[hashed..]);
    Key(hash.digest())
}

/// If `number` is a time, the length of the unit that follows it.
fn time_suffix(before: &str, number: &str, after: &str) -> Option<usize> {
    let is_shaped = |shape: &str| {
        number.len() >= shape.len()
            && shape
                .bytes()
                .zip(number.bytes())
                .all(|(a, b)| a == b || (a == b'0' && b.is_ascii_digit()))
    };
    if is_shaped("00:00:00") || is_shaped("0:00:00") || is_shaped("0000-00-00") {
        return Some(0);
    }
    let unit = after.strip_prefix(' ').unwrap_or(after);
    let letters = unit
        .chars()
        .take_while(|c| c.is_alphabetic() || *c == '_')
        .take(13)
        .map(char::len_utf8)
        .sum();
    if letters > 0 && TIME_UNITS.contains(&&unit[..letters]) {
        return Some(after.len() - unit.len() + letters);
    }
    let name = before.as_bytes();
    let gap = name.iter().rev().take(4).take_while(|byte| b" :=\"".contains(byte)).count();
    let name = &name[..name.len() - gap];
    let is_name = |known: &&str| {
        name.len() >= known.len()
            && name[name.len() - known.len()..].eq_ignore_ascii_case(known.as_bytes())
    };
    (gap > 0 && TIME_NAMES.iter().any(is_name)).then_some(0)
}

pub fn without_preamble(result: &str) -> Cow<'_, str> {
    let is_preamble = |line: &&str| PREAMBLE.iter().any(|start| line.starts_with(start));
    if !crate::words::start(result, 100).lines().take(2).any(|line| is_preamble(&line)) {
        return Cow::Borrowed(result);
    }
    let mut lines = result.splitn(7, '\n');
    let head: Vec<&str> = lines.by_ref().take(6).filter(|line| !is_preamble(line)).collect();
    Cow::Owned(head.into_iter().chain(lines).collect::<Vec<_>>().join("\n"))
}

#[cfg(test)]
mod tests {
    use super::key;

    #[test]
    fn times_do_not_count() {
        for (a, b) in [
            ("1 failed in 0.31s", "1 failed in 12.5s"),
            ("took 950 ms", "took 1.2 seconds"),
            ("real 0m1.204s", "real 1m0.007s"),
            ("2026-01-02T03:04:05.678Z boom", "2026-01-03T13:14:15.001Z boom"),
            ("{\"duration_ms\": 12}", "{\"duration_ms\": 3400}"),
            (
                "Chunk ID: 9f\nWall time: 0.1 seconds\nOutput:\nno",
                "Chunk ID: a0b\nWall time: 2 seconds\nOutput:\nno",
            ),
        ] {
            assert_eq!(key(a), key(b), "{a}");
        }
    }

    #[test]
    fn other_numbers_do() {
        for (a, b) in [
            ("3 failed in 1s", "2 failed in 1s"),
            ("a.py:12:30: no", "a.py:14:30: no"),
            ("4 matches", "5 matches"),
        ] {
            assert_ne!(key(a), key(b), "{a}");
        }
    }
}
