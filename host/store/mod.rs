//! All that subwatch writes: recorded sessions, the journal and users' tokens.
//!
//! The rules live here, once. A [`Backend`] only keeps and finds what it is given.

mod backend;
#[cfg(feature = "dynamodb")]
mod dynamodb;
// These rules need no AWS SDK, so they are tested without the feature too.
#[cfg(all(test, not(feature = "dynamodb")))]
#[path = "dynamodb/retry.rs"]
mod dynamodb_retry;
pub(crate) mod import;
pub(crate) mod journal;
mod loop_result;
pub(crate) mod session;
mod sqlite;
mod summary;
pub(crate) mod tokens;

use std::path::PathBuf;
use std::sync::Arc;
use std::{env, fmt};

use etcetera::BaseStrategy;
use sha2::{Digest, Sha256};

use self::backend::Backend;
pub use self::loop_result::{LoopBlock, LoopCall, LoopResult, LoopTurn};
use self::sqlite::Sqlite;
use crate::roots::expand_home;
use crate::{ErrorKind, Result};

/// The user who runs subwatch, and who sees every recorded session.
pub const OWNER: &str = "owner";

/// The version of what is stored. Every later release has to open what this one wrote.
const FORMAT: i32 = 1;

/// Where recorded sessions are kept. Nothing is opened or made until a method needs it.
///
/// Its methods block. In async code, call them through `spawn_blocking`.
#[derive(Clone)]
pub struct Store(Result<Arc<dyn Backend>>);

impl Store {
    /// The store that the `subwatch` command uses, going by `STORAGE_BACKEND`, `METRICS_DB_PATH`,
    /// `METRICS_TABLE` and the user's data folder.
    pub fn standard() -> Self {
        Self::chosen(None)
    }

    /// This SQLite file, which is made at the first write.
    pub fn at(file: impl Into<PathBuf>) -> Self {
        let file = expand_home(&file.into());
        // An absolute path is also never taken for `:memory:` or a URI.
        Self(Ok(Arc::new(Sqlite::new(std::path::absolute(&file).unwrap_or(file)))))
    }

    /// As [`standard`](Self::standard), with `file` before `METRICS_DB_PATH`.
    pub(crate) fn chosen(file: Option<PathBuf>) -> Self {
        let refused = |cause: &str| Self(Err(ErrorKind::Storage.because(cause)));
        match backend_name().as_str() {
            "sqlite" => match file.or_else(default_file) {
                Some(file) => Self::at(file),
                None => refused("there is no home folder to keep the store in. Pass --db FILE."),
            },
            #[cfg(feature = "dynamodb")]
            "dynamodb" => match env::var("METRICS_TABLE") {
                Ok(name) if !name.is_empty() => Self(Ok(Arc::new(dynamodb::DynamoDb::new(name)))),
                _ => refused(
                    "STORAGE_BACKEND is dynamodb, but no table is named. Set METRICS_TABLE.",
                ),
            },
            #[cfg(not(feature = "dynamodb"))]
            "dynamodb" => refused(
                "STORAGE_BACKEND is dynamodb, and this subwatch was built without it. Install or \
                 build it with `--features dynamodb`, or unset STORAGE_BACKEND to use SQLite.",
            ),
            other => refused(&format!("STORAGE_BACKEND is {other}. Set it to sqlite or dynamodb.")),
        }
    }

    /// Where it is, in words.
    pub(crate) fn location(&self) -> Option<String> {
        self.backend().ok().map(Backend::location)
    }

    /// False until the first write has made it.
    pub(crate) fn exists(&self) -> Result<bool> {
        self.backend()?.exists()
    }

    pub(crate) fn create_table(&self) -> Result<String> {
        self.backend()?.create_table()
    }

    fn backend(&self) -> Result<&dyn Backend> {
        self.0.as_deref().map_err(Clone::clone)
    }
}

impl fmt::Debug for Store {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_tuple("Store").field(&self.location()).finish()
    }
}

pub(crate) fn backend_name() -> String {
    match env::var("STORAGE_BACKEND") {
        Ok(name) if !name.is_empty() => name.to_ascii_lowercase(),
        _ => "sqlite".into(),
    }
}

fn default_file() -> Option<PathBuf> {
    if let Some(path) = env::var_os("METRICS_DB_PATH")
        && !path.is_empty()
    {
        return Some(path.into());
    }
    let folders = etcetera::choose_base_strategy().ok()?;
    Some(folders.data_dir().join("subwatch/store.db"))
}

/// Refuses a text of more than `most` characters.
fn check_length(name: &str, text: &str, most: usize) -> Result<()> {
    let length = text.chars().count();
    if length > most {
        return Err(ErrorKind::InvalidArgument
            .because(format!("{name} has {length} characters. Pass at most {most}.")));
    }
    Ok(())
}

fn sha256(text: &str) -> String {
    hex::encode(Sha256::digest(text))
}
