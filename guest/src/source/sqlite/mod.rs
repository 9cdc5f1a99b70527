//! Reading a SQLite database that another process may be writing, with no lock and no SQL.
//!
//! Only what a lookup by an index needs is here. The format is that of
//! <https://www.sqlite.org/fileformat2.html>.
//!
//! Invariant: what [`Database::read`] returns comes from the pages of one commit. A checkpoint can
//! overwrite pages during a read, so each read is checked afterwards, and done again if need be.

mod pages;
mod record;
mod schema;
#[cfg(test)]
mod tests;
mod tree;
mod wal;

use self::pages::Pages;
pub use self::record::Value;
use self::schema::Schema;
pub use self::schema::{Index, Table};
use self::wal::Wal;
use super::Files;
use crate::key::Key;
use crate::prelude::*;

const ATTEMPTS: usize = 8;
const MAX_CACHED_BYTES: usize = 8 << 20;

/// What is remembered of a database between reads.
#[derive(Default)]
pub struct Database {
    wal: Wal,
    /// The rest holds for this state of the two files.
    version: Option<Key>,
    schema: Option<Rc<Schema>>,
    pages: Map<u32, Rc<[u8]>>,
}

/// One commit of a database.
pub struct Snapshot<'a> {
    /// It differs from that of every other commit.
    pub version: Key,
    schema: Rc<Schema>,
    pages: Pages<'a>,
}

impl Database {
    /// `work` may be called several times, and on pages that do not belong together.
    pub fn read<T>(
        &mut self,
        files: &dyn Files,
        path: &str,
        mut work: impl FnMut(&mut Snapshot) -> Result<T>,
    ) -> Result<T> {
        for _ in 0..ATTEMPTS {
            if let Some(outcome) = self.attempt(files, path, &mut work)? {
                return outcome;
            }
        }
        Err(Error::Other(format!("{path} was rewritten each time that it was read. Ask again.")))
    }

    /// `None` if the read may be torn.
    fn attempt<T>(
        &mut self,
        files: &dyn Files,
        path: &str,
        work: &mut dyn FnMut(&mut Snapshot) -> Result<T>,
    ) -> Result<Option<Result<T>>> {
        let wal_path = format!("{path}-wal");
        let wal_file = self.wal.catch_up(files, &wal_path)?;
        let (wal_header, stat) = (self.wal.header(), files.stat(path)?);
        let file = files.open(path)?;
        let version =
            self.wal.version().and(stat.size).and(stat.modified_nanos as u64).and(file.identity());
        let cached_bytes = self.pages.len() * self.pages.values().next().map_or(0, |it| it.len());
        if self.version.take() != Some(version) || cached_bytes > MAX_CACHED_BYTES {
            (self.schema, self.pages) = Default::default();
        }

        let mut read_from_file = Set::default();
        let wal = wal_file.as_deref().map(|file| (file, &self.wal));
        let pages = Pages::new(path, &*file, stat.size, wal, &mut self.pages, &mut read_from_file);
        let outcome = pages.and_then(|mut pages| {
            let schema = match &self.schema {
                Some(schema) => schema.clone(),
                None => self.schema.insert(Rc::new(Schema::read(&mut pages)?)).clone(),
            };
            work(&mut Snapshot { version, schema, pages })
        });

        // While the log keeps its header, the file changes only where the log has a frame.
        let commits_before = self.wal.end();
        self.wal.catch_up(files, &wal_path)?;
        let is_whole = self.wal.header() == wal_header
            && match wal_header {
                Some(_) => read_from_file.iter().all(|page| {
                    self.wal.offset_of(*page).is_none_or(|offset| offset < commits_before)
                }),
                None => files.stat(path)? == stat,
            };
        self.version = Some(version).filter(|_| is_whole);
        Ok(Some(outcome).filter(|_| is_whole))
    }
}

impl Snapshot<'_> {
    pub fn table(&self, name: &str) -> Option<Rc<Table>> {
        self.schema.table(name)
    }

    /// The ids of the rows that have `key` in the first column of the index, in its order.
    pub fn find(&mut self, index: Index, key: &str) -> Result<Vec<i64>> {
        tree::find(&mut self.pages, index.root, key)
    }

    /// The last of those, at the cost of one.
    pub fn find_last(&mut self, index: Index, key: &str) -> Result<Option<i64>> {
        tree::find_last(&mut self.pages, index.root, key)
    }

    /// Every text in the first column of the index.
    pub fn keys(&mut self, index: Index) -> Result<Vec<String>> {
        tree::keys(&mut self.pages, index.root)
    }

    /// Some columns of a row. One that the table lacks is null. What comes after the last of them
    /// is not read, however long it is.
    pub fn row<const N: usize>(
        &mut self,
        table: &Table,
        id: i64,
        columns: [&str; N],
    ) -> Result<[Value; N]> {
        let payload = tree::row(&mut self.pages, table.root, id)?;
        record::values(&mut self.pages, &payload, columns.map(|name| table.place_of(name)))
    }
}
