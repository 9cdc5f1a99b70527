//! Points in time. The guest has no clock: `now` is always an argument.

use crate::prelude::*;

pub const DAY_MILLIS: i64 = 86_400_000;

/// Milliseconds since the Unix epoch.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Time(pub i64);

impl Time {
    /// Reads RFC 3339.
    pub fn parse(text: &[u8]) -> Option<Self> {
        Self::parse_utc_millis(text).or_else(|| Self::parse_any(text))
    }

    /// `2026-03-02T09:00:01.250Z`, which is what every line of every known format has.
    fn parse_utc_millis(text: &[u8]) -> Option<Self> {
        let text: &[u8; 24] = text.try_into().ok()?;
        let &[
            y1,
            y2,
            y3,
            y4,
            b'-',
            m1,
            m2,
            b'-',
            d1,
            d2,
            b'T',
            h1,
            h2,
            b':',
            n1,
            n2,
            b':',
            s1,
            s2,
            b'.',
            f1,
            f2,
            f3,
            b'Z',
        ] = text
        else {
            return None;
        };
        let pair = |a: u8, b: u8| {
            (a.is_ascii_digit() && b.is_ascii_digit()).then(|| ((a - b'0') * 10 + (b - b'0')) as i8)
        };
        let year = i16::from(pair(y1, y2)?) * 100 + i16::from(pair(y3, y4)?);
        let civil = jiff::civil::DateTime::new(
            year,
            pair(m1, m2)?,
            pair(d1, d2)?,
            pair(h1, h2)?,
            pair(n1, n2)?,
            pair(s1, s2)?,
            0,
        );
        let seconds = jiff::tz::Offset::UTC.to_timestamp(civil.ok()?).ok()?.as_second();
        Some(Self(seconds * 1000 + i64::from(pair(f1, f2)?) * 10 + i64::from(pair(b'0', f3)?)))
    }

    fn parse_any(text: &[u8]) -> Option<Self> {
        let parser = jiff::fmt::temporal::DateTimeParser::new();
        Some(Self(parser.parse_timestamp(text).ok()?.as_millisecond()))
    }

    pub fn from_seconds(seconds: f64) -> Self {
        Self((seconds * 1000.0) as i64)
    }

    pub fn as_seconds(self) -> f64 {
        self.0 as f64 / 1000.0
    }

    /// Never negative: timestamps in logs step backwards, and clocks differ.
    pub fn millis_since(self, earlier: Self) -> u64 {
        self.0.saturating_sub(earlier.0).max(0) as u64
    }

    pub fn minus_millis(self, millis: u64) -> Self {
        Self(self.0.saturating_sub_unsigned(millis))
    }
}

/// The argument `name`, a number of seconds, in milliseconds.
pub fn span_argument(name: &str, seconds: f64) -> Result<u64> {
    if seconds >= 0.0 {
        Ok((seconds * 1000.0) as u64)
    } else {
        Err(Error::InvalidArgument(format!(
            "{name} is {seconds}. Pass a number of seconds, 0 or more."
        )))
    }
}

/// A span as a person would say it: `45 s`, `25 min`, `3 h`, `12 days`.
pub fn spoken(millis: u64) -> String {
    match millis / 1000 {
        seconds @ ..120 => format!("{seconds} s"),
        seconds @ ..7200 => format!("{} min", seconds / 60),
        seconds @ ..172_800 => format!("{} h", seconds / 3600),
        seconds => format!("{} days", seconds / 86_400),
    }
}

/// YYYY-MM-DD in UTC, for the years 0 to 9999.
pub fn date(time: Time) -> Option<String> {
    let date =
        jiff::tz::Offset::UTC.to_datetime(jiff::Timestamp::from_millisecond(time.0).ok()?).date();
    (date.year() >= 0).then(|| format!("{:04}-{:02}-{:02}", date.year(), date.month(), date.day()))
}
