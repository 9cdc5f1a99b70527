//! Where ids were found, so that following an agent does not walk the roots at each poll.
//!
//! A remembered place is only where the look starts. The client says where else the agent may have
//! gone on, and if no log is found that way, the roots are walked again.

use super::Reader;
use crate::client::LogRef;
use crate::prelude::*;
use crate::time::Time;

/// After a longer pause, an agent may have gone on where only a walk finds it.
const MAX_PAUSE_MILLIS: u64 = 15 * 60 * 1000;
const MAX_PLACES: usize = 1000;

/// By the id or the prefix that was asked for. Each has the time of its last use.
#[derive(Default)]
pub(super) struct Places(Map<String, (Vec<LogRef>, Time)>);

impl Reader<'_> {
    /// All logs with the id that `name` last stood for. There are none if that is not known.
    pub(super) fn logs_near_last_place(&mut self, name: &str) -> Vec<LogRef> {
        let Some((known, last_used)) = self.caches.places.0.remove(name) else { return Vec::new() };
        if self.now.is_none_or(|now| now.millis_since(last_used) > MAX_PAUSE_MILLIS) {
            return Vec::new();
        }
        let mut logs = Vec::new();
        for log in &known {
            let Some(client) = log.named_by else { return Vec::new() };
            logs.extend(client.logs_with_same_id(log, self));
        }
        logs.sort_unstable_by(|a, b| a.path.cmp(&b.path));
        logs.dedup_by(|a, b| a.path == b.path);
        self.remember_place(name, &logs);
        logs
    }

    pub(super) fn remember_place(&mut self, name: &str, logs: &[LogRef]) {
        let places = &mut self.caches.places.0;
        if places.len() >= MAX_PLACES {
            places.clear();
        }
        places.insert(name.to_owned(), (logs.to_vec(), self.now.unwrap_or_default()));
    }
}
