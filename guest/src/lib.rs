//! All of subwatch that understands a log. It is compiled to a WebAssembly component, reads only
//! through [`source::Files`], and has no clock.
//!
//! The way of the data: `source` → `json` → `format` → `event` → `transcript` → `session` → `query`.

#![cfg_attr(target_arch = "wasm32", no_std)]

extern crate alloc;

#[cfg(target_arch = "wasm32")]
mod component;
mod event;
mod format;
pub mod json;
mod key;
mod layout;
mod notes;
mod path;
mod prelude;
mod price;
mod query;
mod session;
mod simd;
pub mod source;
mod time;
mod transcript;
pub mod wit;
mod words;

pub use crate::query::inspect::Inspector;

use crate::prelude::*;
use crate::price::PriceList;
use crate::query::tail::{Request, TailIndex};
use crate::query::{line, roots, supervise, tail};
use crate::session::{Reader, Remembered};
use crate::source::{Files, Memory};
use crate::time::Time;
use crate::wit::inspect::InspectOptions;
use crate::wit::roots::RootsReply;
use crate::wit::supervise::{
    FilesOptions, FilesReply, ProblemsOptions, ProblemsReply, SearchOptions, SearchReply,
    StatesOptions, StatesReply,
};
use crate::wit::tail::{LineOptions, LineReply, StatusReply, TailOptions, ToolsReply};

/// What a live instance keeps between queries. A fresh one gives the same answers, more slowly.
pub struct Instance {
    tails: Memory<TailIndex>,
    remembered: Remembered,
    prices: Option<PriceList>,
}

impl Default for Instance {
    fn default() -> Self {
        Self { tails: Memory::new(32 << 20), remembered: Remembered::default(), prices: None }
    }
}

/// The queries of `wit/world.wit`, which documents them, over one view of the files.
pub struct Logs<'a> {
    pub files: &'a dyn Files,
    pub instance: &'a mut Instance,
}

impl<'a> Logs<'a> {
    pub fn last_status(
        self,
        path: &str,
        count: u32,
        after_line: u64,
        options: Option<TailOptions>,
    ) -> Result<StatusReply> {
        let path = &Reader::new(self.files, &mut self.instance.remembered, None).find_log(path)?;
        tail::last_status(
            self.files,
            &mut self.instance.tails,
            &Request { path, count, after_line, options },
        )
    }

    pub fn last_tools(
        self,
        path: &str,
        count: u32,
        after_line: u64,
        options: Option<TailOptions>,
    ) -> Result<ToolsReply> {
        let path = &Reader::new(self.files, &mut self.instance.remembered, None).find_log(path)?;
        tail::last_tools(
            self.files,
            &mut self.instance.tails,
            &Request { path, count, after_line, options },
        )
    }

    pub fn read_line(
        self,
        path: &str,
        line: u64,
        options: Option<LineOptions>,
    ) -> Result<LineReply> {
        let path =
            Reader::new(self.files, &mut self.instance.remembered, None).find_log_holding(path)?;
        line::read_line(self.files, &path, line, options)
    }

    pub fn agent_states(
        self,
        session: Option<&str>,
        now: f64,
        options: Option<StatesOptions>,
    ) -> Result<StatesReply> {
        supervise::agent_states(&mut self.reader(now), session, options)
    }

    pub fn problems(
        self,
        session: Option<&str>,
        now: f64,
        options: Option<ProblemsOptions>,
    ) -> Result<ProblemsReply> {
        supervise::problems(&mut self.reader(now), session, options)
    }

    pub fn changed_files(
        self,
        session: Option<&str>,
        now: f64,
        options: Option<FilesOptions>,
    ) -> Result<FilesReply> {
        supervise::changed_files(&mut self.reader(now), session, options)
    }

    pub fn search(
        self,
        query: &str,
        now: f64,
        options: Option<SearchOptions>,
    ) -> Result<SearchReply> {
        supervise::search(&mut self.reader(now), query, options)
    }

    pub fn roots(self) -> RootsReply {
        roots::roots(&mut Reader::new(self.files, &mut self.instance.remembered, None))
    }

    /// The seven reports on tokens, cost and the context window.
    pub fn inspector(self, now: f64, options: Option<InspectOptions>) -> Result<Inspector<'a>> {
        let Instance { remembered, prices, .. } = self.instance;
        let prices = match prices {
            Some(prices) => prices,
            unread => unread.insert(PriceList::built_in()?),
        };
        Inspector::new(
            Reader::new(self.files, remembered, Some(Time::from_seconds(now))),
            prices,
            options,
        )
    }

    fn reader(self, now: f64) -> Reader<'a> {
        Reader::new(self.files, &mut self.instance.remembered, Some(Time::from_seconds(now)))
    }
}
