//! Files in memory, on which tests and fuzz targets run the queries without a sandbox.

use std::collections::BTreeMap;

use crate::api::Context;
use crate::client::database;
use crate::path;
use crate::prelude::*;
use crate::query::{self, Caches, QueryContext};
use crate::shard::Shard;
use crate::source::{File, FileKind, Files, Stat};

pub const ROOT: &str = "/logs";

/// The present, in seconds since the epoch: 2027-01-15T08:00:00Z.
pub const NOW: f64 = 1_800_000_000.0;

/// The files under [`ROOT`], all written at [`NOW`].
#[derive(Clone, Default)]
pub struct InMemory(BTreeMap<String, Rc<Vec<u8>>>);

impl InMemory {
    /// Adds or replaces a file. `name` is its path within the root.
    pub fn with(mut self, name: &str, bytes: impl AsRef<[u8]>) -> Self {
        self.0.insert(path::join(ROOT, name), Rc::new(bytes.as_ref().to_vec()));
        self
    }

    pub fn call_tool(&self, caches: &mut Caches, name: &str, arguments: &str) -> Result<String> {
        self.call_tool_in(Context::default(), caches, name, arguments)
    }

    /// With what a host would know.
    pub fn call_tool_in(
        &self,
        from_host: Context,
        caches: &mut Caches,
        name: &str,
        arguments: &str,
    ) -> Result<String> {
        QueryContext::with(self, caches, Some(NOW), from_host, |context| {
            query::call_tool(context, name, arguments)
        })
    }

    fn missing(path: &str) -> Error {
        Error::NotFound(format!("{path} does not exist."))
    }
}

/// Calls a tool as a host with several cores does. Each of the `caches` stands for the instance of
/// one shard, and a new one merges.
pub fn call_in_shards(
    files: &dyn Files,
    caches: &mut [Caches],
    name: &str,
    arguments: &str,
) -> Result<String> {
    let count = caches.len() as u32;
    let mut shards = Vec::new();
    for (index, caches) in (0..).zip(caches) {
        shards.push(QueryContext::with(files, caches, Some(NOW), Context::default(), |context| {
            query::scan::read_shard_of_tool(context, name, arguments, Shard::new(index, count)?)
        })?);
    }
    QueryContext::with(files, &mut Caches::default(), Some(NOW), Context::default(), |context| {
        query::scan::merge_shards_of_tool(context, name, arguments, shards)
    })
}

impl Files for InMemory {
    fn roots(&self) -> Vec<&str> {
        // A host grants a database as a root of its own.
        let files = self.0.keys().map(String::as_str);
        [ROOT].into_iter().chain(files.filter(|file| database::may_be_one(file))).collect()
    }

    fn stat(&self, path: &str) -> Result<Stat> {
        let modified_nanos = NOW as i64 * 1_000_000_000;
        match self.0.get(path) {
            Some(bytes) => Ok(Stat::new(FileKind::File, bytes.len() as u64, modified_nanos)),
            None => self.list(path).map(|_| Stat::new(FileKind::Folder, 0, modified_nanos)),
        }
    }

    fn list(&self, folder: &str) -> Result<Vec<(String, FileKind)>> {
        let mut entries = BTreeMap::new();
        for rest in self.0.keys().filter_map(|file| path::within(file, folder)) {
            match rest.split_once('/') {
                Some((name, _)) => entries.insert(name.to_owned(), FileKind::Folder),
                None => entries.insert(rest.to_owned(), FileKind::File),
            };
        }
        if entries.is_empty() {
            return Err(Self::missing(folder));
        }
        Ok(entries.into_iter().collect())
    }

    fn open(&self, path: &str) -> Result<Rc<dyn File>> {
        let bytes = self.0.get(path).ok_or_else(|| Self::missing(path))?;
        Ok(bytes.clone())
    }
}
