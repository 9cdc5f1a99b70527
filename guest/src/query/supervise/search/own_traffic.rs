//! Calls of subwatch itself, and their replies. They quote the query and other logs, so every
//! search would otherwise find the searches before it.

use crate::client::Record;
use crate::event::{Call, Event};
use crate::excerpt::Quoter;
use crate::key::Key;
use crate::log::{Content, Log, Prefilter};
use crate::prelude::*;

pub struct OwnTraffic<'a> {
    log: &'a Log,
    /// The ids of the calls. They are looked for when the first result matches, since the search
    /// itself passes over the line of a call that does not.
    calls: Option<Set<Key>>,
}

impl<'a> OwnTraffic<'a> {
    pub fn of(log: &'a Log) -> Self {
        Self { log, calls: None }
    }

    pub fn holds(&mut self, record: &Record, event: &Event) -> Result<bool> {
        let id = match event {
            Event::Call(call) => return Ok(is_own(record, call)),
            Event::Result(result) => result.call,
            _ => None,
        };
        let Some(id) = id else { return Ok(false) };
        let calls = match &self.calls {
            Some(calls) => calls,
            None => self.calls.insert(own_calls(self.log)?),
        };
        Ok(calls.contains(&id))
    }
}

fn is_own(record: &Record, call: &Call) -> bool {
    record.client.tools().action(call, Quoter::Verbatim).only_asks_subwatch
}

fn own_calls(log: &Log) -> Result<Set<Key>> {
    let mut calls = Set::default();
    let prefilter = Prefilter::for_pattern("subwatch", false, &[]);
    let mut entries = log.entries()?.filtered_by(prefilter.as_ref());
    while let Some(entry) = entries.next()? {
        let Content::Record(record) = entry.content else { continue };
        record.output(&mut |event| match event {
            Event::Call(call) if is_own(&record, &call) => calls.extend(call.id),
            _ => {}
        });
    }
    Ok(calls)
}
