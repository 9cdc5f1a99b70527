//! Narrowing a query to a project, a client and a period.

use jiff::Timestamp;
use jiff::civil::{Date, DateTime};
use jiff::tz::Offset;

use super::QueryContext;
use crate::api::UtcOffset;
use crate::client::{self, LogRef};
use crate::prelude::*;
use crate::session::{Owner, Reader};
use crate::time::{DAY_MILLIS, Time};
use crate::transcript::Detail;
use crate::{path, words};

const UNITS_OF_AGE: [(char, f64); 5] =
    [('s', 1.0), ('m', 60.0), ('h', 3600.0), ('d', 86_400.0), ('w', 604_800.0)];

/// Both of its ends belong to it.
#[derive(Clone, Copy, Default)]
pub struct Period {
    pub since: Option<Time>,
    pub until: Option<Time>,
}

impl Period {
    pub fn of(since: Option<&str>, until: Option<&str>, context: &QueryContext) -> Result<Self> {
        let read = |name, text: Option<&str>, millis_into_day| {
            let Some(text) = text else { return Ok(None) };
            let time = point_in_time(text.trim(), millis_into_day, context);
            time.map(Some).ok_or_else(|| {
                Error::InvalidArgument(format!(
                    "`{name}` is {}. Pass an age such as 90m or 7d, a date such as 2026-03-01, or \
                     a time such as 2026-03-01T14:00:00Z.",
                    words::shortened(text, 60)
                ))
            })
        };
        let period =
            Self { since: read("since", since, 0)?, until: read("until", until, DAY_MILLIS - 1)? };
        if period.until.is_some() && period.since > period.until {
            return Err(Error::InvalidArgument("`since` is after `until`. Swap them.".into()));
        }
        Ok(period)
    }

    /// Also no earlier than so many milliseconds before `now`.
    pub fn within_last(self, millis: Option<u64>, now: Time) -> Self {
        Self { since: self.since.max(millis.map(|millis| now.minus_millis(millis))), ..self }
    }

    pub fn holds(self, time: Time) -> bool {
        self.since <= Some(time) && self.until.is_none_or(|until| time <= until)
    }
}

/// A date stands for the time that is `millis_into_day` after its local midnight.
fn point_in_time(text: &str, millis_into_day: i64, context: &QueryContext) -> Option<Time> {
    if let Some(millis) = age(text) {
        return Some(context.reader.now().minus_millis(millis));
    }
    if let Ok(time) = text.parse::<Timestamp>() {
        return Some(Time(time.as_millisecond()));
    }
    let on_the_clock = |time: DateTime| Offset::UTC.to_timestamp(time).ok();
    let local = match text.parse::<Date>() {
        Ok(date) if !text.contains(':') => {
            on_the_clock(date.into())?.as_millisecond() + millis_into_day
        }
        _ => on_the_clock(text.parse().ok()?)?.as_millisecond(),
    };
    // The offset depends on the very time that is sought, so it is looked up twice.
    let offsets = &context.utc_offsets;
    let roughly = Time(local - millis_ahead_of_utc(Time(local), offsets));
    Some(Time(local - millis_ahead_of_utc(roughly, offsets)))
}

fn age(text: &str) -> Option<u64> {
    let in_unit = |(unit, seconds): &(char, f64)| Some((text.strip_suffix(*unit)?, *seconds));
    let (number, seconds) = UNITS_OF_AGE.iter().find_map(in_unit)?;
    let number =
        number.parse::<f64>().ok().filter(|number| number.is_finite() && *number >= 0.0)?;
    Some((number * seconds * 1000.0) as u64)
}

pub fn millis_ahead_of_utc(time: Time, offsets: &[UtcOffset]) -> i64 {
    let begun = offsets.partition_point(|offset| offset.since <= time.as_seconds());
    let in_force = offsets.get(begun.saturating_sub(1));
    in_force.map_or(0, |offset| i64::from(offset.seconds) * 1000)
}

/// A folder, which takes in those below it, or the last part of one.
#[derive(Clone, Copy)]
pub struct Project<'a>(&'a str);

impl<'a> Project<'a> {
    pub fn of(argument: Option<&'a str>) -> Result<Option<Self>> {
        let Some(given) = argument else { return Ok(None) };
        let is_folder = given.starts_with('/') || path::is_windows(given);
        let name = given.trim_end_matches(['/', '\\']);
        if !is_folder && (matches!(name, "" | "." | ".." | "~") || name.contains(['/', '\\'])) {
            return Err(Error::InvalidArgument(format!(
                "`project` is \"{}\". Pass a folder's absolute path, or the last part of one.",
                words::shortened(given, 100)
            )));
        }
        Ok(Some(Self(if is_folder { given } else { name })))
    }

    /// `folder` is the one in which a session began.
    pub fn holds(self, folder: Option<&str>) -> bool {
        let Some(folder) = folder else { return false };
        if self.0.contains(['/', '\\', ':']) {
            return path::depth_below(folder, self.0).is_some();
        }
        folder.trim_end_matches(['/', '\\']).rsplit(['/', '\\']).next() == Some(self.0)
    }
}

/// The `source` of a recorded session.
pub const RECORDED_SOURCE: &str = "recorded";

/// The one `source` that a query asks for, or all.
#[derive(Clone, Copy)]
pub struct Sources<'a>(Option<&'a str>);

impl<'a> Sources<'a> {
    pub fn of(argument: Option<&'a str>) -> Result<Self> {
        let Some(given) = argument else { return Ok(Self(None)) };
        let mut names = client::names();
        names.insert(RECORDED_SOURCE);
        if names.contains(given) {
            return Ok(Self(argument));
        }
        Err(Error::InvalidArgument(format!(
            "`client` is {}. Pass one of {}.",
            words::shortened(given, 40),
            Vec::from_iter(names).join(", ")
        )))
    }

    /// `source` is `None` for a log whose client is unknown.
    pub fn hold(self, source: Option<&str>) -> bool {
        self.0.is_none() || self.0 == source
    }

    /// It reads the log's first lines, but only if a client is asked for.
    pub fn hold_log(self, reader: &mut Reader, log: &LogRef) -> bool {
        if self.0.is_none() {
            return true;
        }
        // A log that cannot be read stays in, so that the reply says that it lacks one.
        let Ok(head) = reader.read(&log.path, Detail::Identity) else { return true };
        self.hold(head.client.map(|client| client.name()))
    }
}

/// The folder in which the session of a log began. A subagent in a worktree has another of its own.
pub fn folder_of_session(reader: &mut Reader, log: &LogRef) -> Option<String> {
    let owner = Owner::of(reader, log).ok()?;
    let top = owner.main_logs.first().unwrap_or(log);
    reader.head_if_log(&top.path)?.identity.cwd.clone()
}
