//! `search_logs`.
//!
//! Logs are searched from the newest to the oldest, until there are enough matches. Each shard does
//! so with its own logs, and may be stopped at any point. The merge then goes through all logs in
//! order, and searches those that it needs and that no shard has reached.

mod in_log;
mod matcher;
mod own_traffic;

use core::cmp::Reverse;

use serde::{Deserialize, Serialize};

use self::in_log::Search;
use crate::api::{LogOrId, Query, SearchLogs, SearchMatch, SearchReply};
use crate::client::{LogRef, LogRole};
use crate::notes::Note;
use crate::prelude::*;
use crate::query::page::Page;
use crate::query::scan::{self, Part, Scan};
use crate::query::{Answer, QueryContext};
use crate::session::{self, Reader, Session};
use crate::shard::Shard;
use crate::source::Stat;
use crate::time::Time;
use crate::transcript::Detail;

const DEFAULT_LIMIT: u32 = 20;

/// A log that may have lines in the period.
#[derive(Serialize, Deserialize)]
struct Target {
    path: String,
    stat: Stat,
    written: Time,
    /// What a shard has found in it, as JSON. `None` if no shard has got to its end.
    matches: Option<String>,
}

/// What a shard has found. It leaves out the logs that cannot matter to the reply.
#[derive(Default, Serialize, Deserialize)]
struct Found {
    targets: Vec<Target>,
    logs_without_matches: u64,
}

impl Answer for SearchLogs {
    fn answer(self, context: &mut QueryContext) -> Result<SearchReply> {
        let mut search = Search::new(&self, context)?;
        let reader = &mut context.reader;
        let targets = match &self.session_id {
            Some(LogOrId(name)) => targets_in_session(reader, name, &mut search)?,
            None => targets_in_shard(reader, Shard::WHOLE, &search)?,
        };
        reply(context, &search, page(&self), Found { targets, logs_without_matches: 0 })
    }
}

impl Scan for SearchLogs {
    fn read_shard(&self, context: &mut QueryContext, shard: Shard, part: &mut Part) -> Result<()> {
        if self.session_id.is_some() {
            return Err(scan::not_in_shards(Self::NAME));
        }
        let search = Search::new(self, context)?;
        let reader = &mut context.reader;
        let mut targets = targets_in_shard(reader, shard, &search)?;
        sort_newest_first(&mut targets);
        let mut found = Found::default();
        let mut wanted = page(self).items_needed();
        for mut target in targets {
            let mut matches = Vec::new();
            if target.search(reader, &search, wanted, &mut matches) {
                if matches.is_empty() {
                    found.logs_without_matches += 1;
                    continue;
                }
                wanted -= matches.len();
                target.matches = serde_json::to_string(&matches).ok();
            }
            found.targets.push(target);
            if wanted == 0 {
                break;
            }
        }
        part.push(&found)
    }

    fn merge(self, context: &mut QueryContext, parts: &[Part]) -> Result<SearchReply> {
        let search = Search::new(&self, context)?;
        context.reader.keep_little();
        let mut all = Found::default();
        for mut found in scan::records::<Found>(parts)? {
            all.targets.append(&mut found.targets);
            all.logs_without_matches =
                all.logs_without_matches.saturating_add(found.logs_without_matches);
        }
        reply(context, &search, page(&self), all)
    }
}

impl Target {
    fn of(reader: &mut Reader, log: LogRef, search: &Search) -> Option<Self> {
        // The client's own helpers are sent a copy of the conversation.
        if log.role == LogRole::Helper {
            return None;
        }
        let stat = reader.stat_unless_empty(&log.path)?;
        if !reader.may_be_written_since(&log.path, stat, search.period.since) {
            return None;
        }
        Some(Self { written: reader.written(&log.path, stat), path: log.path, stat, matches: None })
    }

    /// Returns false if the host has stopped the query before the end of the log.
    fn search(
        &self,
        reader: &mut Reader,
        search: &Search,
        wanted: usize,
        matches: &mut Vec<SearchMatch>,
    ) -> bool {
        if reader.files.was_told_to_stop() {
            return false;
        }
        let outcome = search.in_log(reader, &self.path, (self.stat, self.written), wanted, matches);
        if let Err(error) = outcome {
            reader.note_unreadable(&self.path, &error);
        }
        !reader.files.was_told_to_stop()
    }
}

fn page(query: &SearchLogs) -> Page {
    Page::new(query.offset, query.limit).or_limit(DEFAULT_LIMIT)
}

/// It also narrows the search to the session's agents.
fn targets_in_session(reader: &mut Reader, name: &str, search: &mut Search) -> Result<Vec<Target>> {
    let Session { id, mut agents, .. } = session::session_named(reader, name, Detail::Activity)?;
    // A session that was read in part would pass for one with fewer logs.
    reader.ensure_not_stopped()?;
    agents.retain(|agent| !agent.log.identity.is_helper || agent.parent.is_none());
    search.session = Some(id);
    search.agents = Some(agents.iter().map(|agent| agent.id.clone()).collect());
    let paths: Set<&str> = agents.iter().map(|agent| &*agent.path).collect();
    Ok(paths.into_iter().filter_map(|path| Target::of(reader, LogRef::at(path), search)).collect())
}

fn targets_in_shard(reader: &mut Reader, shard: Shard, search: &Search) -> Result<Vec<Target>> {
    let mut targets = Vec::new();
    reader.keep_little();
    reader.walk(shard, &mut |reader, listing| {
        targets.extend(listing.logs.into_iter().filter_map(|log| Target::of(reader, log, search)));
        Ok(())
    })?;
    Ok(targets)
}

fn sort_newest_first(targets: &mut [Target]) {
    let age = |target: &Target| Reverse((target.written, target.stat.modified_nanos));
    targets.sort_unstable_by(|a, b| age(a).cmp(&age(b)).then_with(|| a.path.cmp(&b.path)));
}

fn reply(
    context: &mut QueryContext,
    search: &Search,
    page: Page,
    Found { mut targets, logs_without_matches }: Found,
) -> Result<SearchReply> {
    let reader = &mut context.reader;
    sort_newest_first(&mut targets);
    let mut matches = Vec::new();
    let mut unsearched = Vec::new();
    for target in &targets {
        let wanted = page.items_needed().saturating_sub(matches.len());
        match &target.matches {
            _ if wanted == 0 => break,
            Some(json) => {
                let found = serde_json::from_str::<Vec<SearchMatch>>(json);
                matches.extend(found.map_err(|_| scan::damaged())?);
            }
            None if target.search(reader, search, wanted, &mut matches) => {}
            None => unsearched.push(target.written),
        }
    }
    if let Some(newest_unsearched) = unsearched.first() {
        let total = logs_without_matches.saturating_add(targets.len() as u64);
        let searched = total - unsearched.len() as u64;
        let complete_since = Some(*newest_unsearched).filter(|_| searched > 0);
        reader.notes.add(Note::SearchWasStopped { searched, total, complete_since });
    }
    let page = page.rows(matches, |_, found| found);
    let notes = context.take_notes();
    Ok(SearchReply { matches: page.rows, next_offset: page.next_offset, notes })
}
