//! Which session is meant when none is named.

use super::{Reader, Session};
use crate::event::Event;
use crate::key::Key;
use crate::layout::LogName;
use crate::prelude::*;
use crate::source::Stat;
use crate::transcript::Detail;
use crate::wit::supervise::Caller;

/// A caller's log was written a moment ago, so few logs can hold its call.
const RECENT_MILLIS: u64 = 15 * 60 * 1000;
const MAX_CANDIDATES: usize = 64;

/// How far from the end of its log a call may be by now.
const TAIL_BYTES: u64 = 1 << 20;

impl Reader<'_> {
    /// The named session, else the caller's; then also the rule that chose it.
    pub fn named_or_own_session(
        &mut self,
        name: Option<&str>,
        caller: Option<&Caller>,
    ) -> Result<(Session, Option<String>)> {
        if let Some(name) = name {
            return Ok((self.session(name, Detail::Activity)?, None));
        }
        let catalog = self.catalog();
        let logs = self.by_age(catalog.paths.iter().filter(|log| !LogName::of(log).is_internal()));
        let (call, environment) = caller.map_or((None, None), |caller| {
            (caller.tool_use_id.as_ref(), caller.session_id.as_ref())
        });
        let (log, rule) = call
            .and_then(|call| Some((self.log_with_call(&logs, Key::of(call))?, "tool_call")))
            .or_else(|| Some((catalog.named(environment?).into_iter().next()?, "environment")))
            .or_else(|| Some((self.latest_conversation(&logs)?, "most_recent")))
            .ok_or_else(|| {
                Error::NotFound(format!(
                    "there is no session yet ({}). Name a log by its path.",
                    self.roots_in_words()
                ))
            })?;
        let log = self.transcript_of_capture(&log).unwrap_or(log);
        Ok((self.whole_session_of(&log, Detail::Activity)?, Some(rule.into())))
    }

    /// A session's id leads to its transcript, so a reply's line numbers have to be those of the transcript too.
    fn transcript_of_capture(&mut self, log: &str) -> Option<String> {
        (LogName::of(log) == LogName::Unnamed).then_some(())?;
        let head = self.head(log).filter(|head| head.identity.format == "stream-json")?;
        self.catalog().named(head.identity.sessions.first()?).into_iter().next()
    }

    fn log_with_call(&self, logs: &[(Stat, &String)], call: Key) -> Option<String> {
        let recent = logs
            .iter()
            .take(MAX_CANDIDATES)
            .filter(|(stat, _)| self.now().millis_since(stat.modified()) < RECENT_MILLIS);
        let holds_call = |log: &&String| {
            let mut found = false;
            crate::source::last_lines(self.files, log, TAIL_BYTES, &mut |line| {
                crate::format::output(line, &mut |event| {
                    found |= matches!(event, Event::Call(made) if made.id == Some(call))
                });
            });
            found
        };
        recent.map(|(_, log)| *log).find(holds_call).cloned()
    }

    /// The client also touches logs that hold only titles and snapshots.
    fn latest_conversation(&mut self, logs: &[(Stat, &String)]) -> Option<String> {
        let mut has_conversation = |log: &&String| {
            self.read(log, Detail::Activity).is_ok_and(|log| log.digest.has_conversation())
        };
        logs.iter()
            .map(|(_, log)| *log)
            .find(&mut has_conversation)
            .or(logs.first().map(|(_, log)| *log))
            .cloned()
    }
}
