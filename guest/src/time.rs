//! Points in time. A query reads no clock: `now` is an argument.

use jiff::Timestamp;
use jiff::fmt::temporal::DateTimeParser;
use jiff::tz::Offset;
use serde::{Deserialize, Serialize};

use crate::api::Seconds;
use crate::json::Json;
use crate::prelude::*;

pub const DAY_MILLIS: i64 = 86_400_000;

/// Milliseconds since the Unix epoch.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Time(pub i64);

impl Time {
    /// Reads a string in RFC 3339.
    pub fn of(timestamp: Json) -> Option<Self> {
        // Decoding is needed only where the string has escapes.
        Self::parse(timestamp.text()?.raw()).or_else(|| Self::parse(timestamp.word().as_bytes()))
    }

    fn parse(text: &[u8]) -> Option<Self> {
        let timestamp = DateTimeParser::new().parse_timestamp(text).ok()?;
        Some(Self(timestamp.as_millisecond()))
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

/// The argument `name` in milliseconds, if it was given.
pub fn span_argument(name: &str, span: Option<Seconds>) -> Result<Option<u64>> {
    match span {
        None => Ok(None),
        Some(Seconds(seconds)) if seconds >= 0.0 => Ok(Some((seconds * 1000.0) as u64)),
        Some(Seconds(seconds)) => Err(Error::InvalidArgument(format!(
            "`{name}` is {seconds}. Pass a number of seconds, 0 or more."
        ))),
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

/// `YYYY-MM-DD HH:MM UTC`, for the years 0 to 9999.
pub fn date_and_time(time: Time) -> Option<String> {
    let minutes = time.0.rem_euclid(DAY_MILLIS) / 60_000;
    Some(format!("{} {:02}:{:02} UTC", date(time)?, minutes / 60, minutes % 60))
}

/// YYYY-MM-DD in UTC, for the years 0 to 9999.
pub fn date(time: Time) -> Option<String> {
    let date = Offset::UTC.to_datetime(Timestamp::from_millisecond(time.0).ok()?).date();
    if date.year() < 0 {
        return None;
    }
    Some(format!("{:04}-{:02}-{:02}", date.year(), date.month(), date.day()))
}
