//! The store in one DynamoDB table, which several machines can share.
//!
//! Each way of listing has a partition of its own, written in the same transaction: a secondary
//! index could not be read consistently. `docs/storage.md` lists the items.

mod item;
mod journal;
mod retry;
mod sessions;
mod setup;
mod table;
mod tokens;

use std::io;
use std::sync::LazyLock;

use tokio::runtime::{Builder, Runtime};
use tokio::sync::OnceCell;

use self::table::Table;
use super::backend::Backend;
use super::journal::{Entry, Index, Journal, Span};
use super::session::{Session, Viewer};
use super::summary::Summary;
use super::tokens::Holder;
use crate::{ErrorKind, Result};

/// It is static, since a runtime may not be dropped inside another.
static RUNTIME: LazyLock<io::Result<Runtime>> =
    LazyLock::new(|| Builder::new_multi_thread().worker_threads(1).enable_all().build());

pub struct DynamoDb {
    name: String,
    /// It is set only once the table has proved to be a store, so a failure is tried again at the
    /// next call.
    table: OnceCell<Table>,
}

impl DynamoDb {
    pub fn new(name: String) -> Self {
        Self { name, table: OnceCell::new() }
    }

    fn run<T>(&self, work: impl AsyncFnOnce(&Table) -> Result<T>) -> Result<T> {
        block_on(async {
            work(self.table.get_or_try_init(|| setup::open(&self.name)).await?).await
        })
    }
}

fn block_on<T>(work: impl Future<Output = Result<T>>) -> Result<T> {
    match &*RUNTIME {
        Ok(runtime) => runtime.block_on(work),
        Err(error) => Err(ErrorKind::Internal
            .because(format!("no thread for DynamoDB could be started: {error}."))),
    }
}

impl Backend for DynamoDb {
    fn location(&self) -> String {
        format!("the DynamoDB table {}", self.name)
    }

    fn exists(&self) -> Result<bool> {
        self.run(async |_| Ok(true))
    }

    fn create_table(&self) -> Result<String> {
        block_on(setup::create(&self.name))
    }

    fn add_sessions(&self, sessions: &[Session]) -> Result<usize> {
        self.run(async |table| {
            let mut added = 0;
            for session in sessions {
                added += usize::from(sessions::add(table, session).await?);
            }
            Ok(added)
        })
    }

    fn session(&self, viewer: Viewer, id: &str) -> Result<Option<Session>> {
        self.run(async |table| sessions::get(table, viewer, id).await)
    }

    fn session_ids(&self, viewer: Viewer, prefix: &str, limit: usize) -> Result<Vec<String>> {
        self.run(async |table| sessions::ids(table, viewer, prefix, limit).await)
    }

    fn summaries(&self, viewer: Viewer, since: f64, limit: usize) -> Result<Vec<Summary>> {
        self.run(async |table| sessions::summaries(table, viewer, since, limit).await)
    }

    fn append(&self, journal: &Journal, entry: Entry, unless_exists: bool) -> Result<Entry> {
        self.run(async |table| journal::append(table, journal, entry, unless_exists).await)
    }

    fn entries(
        &self,
        journal: &Journal,
        indexes: &[Index],
        span: &Span,
        limit: usize,
    ) -> Result<Vec<Entry>> {
        self.run(async |table| {
            let mut found = Vec::new();
            for index in indexes {
                found.extend(journal::entries(table, journal, *index, span, limit).await?);
            }
            Ok(found)
        })
    }

    fn add_token(&self, holder: &Holder, hash: &str) -> Result<bool> {
        self.run(async |table| tokens::add(table, holder, hash).await)
    }

    fn remove_token(&self, user: &str) -> Result<bool> {
        self.run(async |table| tokens::remove(table, user).await)
    }

    fn token_holders(&self) -> Result<Vec<Holder>> {
        self.run(tokens::holders)
    }

    fn user_of_token(&self, hash: &str) -> Result<Option<String>> {
        self.run(async |table| tokens::user_of(table, hash).await)
    }
}
