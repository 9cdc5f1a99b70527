//! Which instances answer a tool.

use std::fs;

use super::instance::Instance;
use super::pool::{Affinity, Pool, Room};
use crate::api::{
    Alerts, CostEstimate, LastStatus, LastTools, LiveSessions, Query, RecentSessions, SearchLogs,
    ToolMetrics,
};

/// Validating a smaller log takes no longer than starting instances for it.
const MIN_BYTES_FOR_SHARDS: u64 = 32 << 20;

pub enum Route {
    OneInstance(Affinity),
    Shards(Sharding),
}

pub struct Sharding {
    /// Whether a shard's instance remembers something that spares work the next time.
    pub keeps_shards: bool,
    /// Whether the merge does what a shard that was stopped has left undone.
    pub may_stop_shards: bool,
    /// Where the shards are merged. `None` is an instance that is dropped right after.
    pub merge: Option<Affinity>,
}

impl Sharding {
    pub const OF_TOTALS: Self = Self { keeps_shards: true, may_stop_shards: false, merge: None };
}

impl Route {
    /// `subject` is the log or the session that the arguments name.
    pub fn of(tool: &str, subject: Option<&str>, pool: &Pool<Instance>) -> Self {
        let in_room = |room, subject: &str| Affinity {
            room,
            subject: subject.to_owned(),
            question: (tool != SearchLogs::NAME).then(|| tool.to_owned()),
        };
        let Some(subject) = subject else {
            return match tool {
                CostEstimate::NAME | ToolMetrics::NAME => Self::Shards(Sharding::OF_TOTALS),
                RecentSessions::NAME => {
                    let merge = Some(in_room(Room::Lists, tool));
                    Self::Shards(Sharding { keeps_shards: true, may_stop_shards: false, merge })
                }
                SearchLogs::NAME => Self::Shards(Sharding {
                    keeps_shards: false,
                    may_stop_shards: true,
                    merge: None,
                }),
                LiveSessions::NAME | Alerts::NAME => {
                    Self::OneInstance(in_room(Room::Sessions, "all live sessions"))
                }
                _ => Self::OneInstance(in_room(Room::Sessions, "the caller's own session")),
            };
        };
        let affinity = in_room(Room::Sessions, subject);
        if [LastStatus::NAME, LastTools::NAME].contains(&tool)
            && !pool.knows(&affinity)
            && is_large_file(subject)
        {
            let merge = Some(affinity);
            return Self::Shards(Sharding { keeps_shards: false, may_stop_shards: true, merge });
        }
        Self::OneInstance(affinity)
    }
}

fn is_large_file(subject: &str) -> bool {
    subject.contains('/') && fs::metadata(subject).is_ok_and(|it| it.len() >= MIN_BYTES_FOR_SHARDS)
}
