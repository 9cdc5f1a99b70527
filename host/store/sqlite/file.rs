//! The store's file: making it, telling it from other files, and running a transaction on it.
//!
//! Each transaction has a connection of its own, so a file that was moved, restored or repaired is
//! seen at the next call. The rollback journal, unlike WAL, leaves one file that can be read
//! without write access.

use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::time::Duration;
use std::{fs, io};

use rusqlite::config::DbConfig;
use rusqlite::{Connection, ErrorCode, OpenFlags};

use crate::store::FORMAT;
use crate::{Error, ErrorKind, Result};

/// `subw`, in the file's header.
const APPLICATION_ID: i32 = 0x7375_6277;

const LOCK_TIMEOUT: Duration = Duration::from_secs(10);

/// The pause is fixed. SQLite's own pauses grow, so new writers would starve one that has waited.
const LOCK_POLL: Duration = Duration::from_millis(2);

pub struct StoreFile {
    pub path: PathBuf,
}

pub enum Kind {
    Empty,
    /// A store of subwatch, with the version of its format.
    Store(i32),
    Inspector,
    Foreign,
}

impl Kind {
    pub fn of(db: &Connection) -> rusqlite::Result<Self> {
        let number = |sql| db.query_row(sql, [], |row| row.get::<_, i32>(0));
        Ok(match (number("PRAGMA application_id")?, number("PRAGMA user_version")?) {
            (APPLICATION_ID, format) => Self::Store(format),
            (0, 0) if number("SELECT count(*) FROM sqlite_schema")? == 0 => Self::Empty,
            _ if has_table(db, "sessions")?
                && has_table(db, "turns")?
                && has_table(db, "tool_calls")? =>
            {
                Self::Inspector
            }
            _ => Self::Foreign,
        })
    }
}

pub fn has_table(db: &Connection, name: &str) -> rusqlite::Result<bool> {
    db.prepare("SELECT 1 FROM sqlite_schema WHERE type = 'table' AND name = ?")?.exists([name])
}

/// Connecting neither makes nor changes a file.
pub fn connect(path: &Path) -> rusqlite::Result<Connection> {
    let mut log = path.as_os_str().to_owned();
    log.push("-wal");
    let has_log = Path::new(&log).exists();
    let mut db = Connection::open_with_flags(
        path,
        OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX,
    )?;
    // Closing would fold another program's write-ahead log into its file.
    db.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, has_log)?;
    db.busy_handler(Some(|tries: i32| {
        std::thread::sleep(LOCK_POLL);
        LOCK_POLL * tries.unsigned_abs() < LOCK_TIMEOUT
    }))?;
    Ok(db)
}

impl StoreFile {
    /// A store that was never written to holds the default: nothing.
    pub fn read<T: Default>(
        &self,
        work: impl FnOnce(&Connection) -> rusqlite::Result<T>,
    ) -> Result<T> {
        if !self.exists()? {
            return Ok(T::default());
        }
        match self.begin("BEGIN")? {
            (db, true) => work(&db).map_err(|error| self.explain(&error)),
            (_, false) => Ok(T::default()),
        }
    }

    /// All of `work` is on disk when this returns, or none of it.
    pub fn write<T>(&self, work: impl FnOnce(&Connection) -> rusqlite::Result<T>) -> Result<T> {
        self.create()?;
        // EXTRA also syncs the folder, where the removal of the journal is the commit.
        let (db, has_tables) =
            self.begin("PRAGMA synchronous = EXTRA; PRAGMA fullfsync = ON; BEGIN IMMEDIATE")?;
        let commit = || {
            if !has_tables {
                db.execute_batch(include_str!("schema.sql"))?;
                db.execute_batch(&format!(
                    "PRAGMA application_id = {APPLICATION_ID}; PRAGMA user_version = {FORMAT}"
                ))?;
            }
            let outcome = work(&db)?;
            db.execute_batch("COMMIT")?;
            Ok(outcome)
        };
        commit().map_err(|error| self.explain(&error))
    }

    /// The connection, and whether the file has its tables yet. Any other file is refused.
    fn begin(&self, sql: &str) -> Result<(Connection, bool)> {
        let begin = || {
            let db = connect(&self.path)?;
            db.execute_batch(sql)?;
            Ok((Kind::of(&db)?, db))
        };
        let (kind, db) = begin().map_err(|error| self.explain(&error))?;
        match kind {
            Kind::Empty => Ok((db, false)),
            Kind::Store(FORMAT) => Ok((db, true)),
            Kind::Store(format) => Err(self.error(&format!(
                "has format {format}, from a newer subwatch; this one knows format {FORMAT}. \
                 Upgrade subwatch, or pass another --db."
            ))),
            Kind::Inspector => Err(self.error(&format!(
                "is a database of mcp-context-inspector, and is left as it is. Copy its sessions \
                 with `subwatch import {}`, with --db and METRICS_DB_PATH unset or naming another \
                 file.",
                self.path.display()
            ))),
            Kind::Foreign => Err(self.not_a_store()),
        }
    }

    fn exists(&self) -> Result<bool> {
        match fs::metadata(&self.path) {
            Ok(found) if !found.is_file() => {
                Err(self.error("is not a regular file. Pass --db FILE."))
            }
            // SQLite takes a file of one byte for an empty one.
            Ok(found) if found.len() == 1 => Err(self.not_a_store()),
            Ok(_) => Ok(true),
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(false),
            Err(error) => {
                Err(self
                    .error(&format!("cannot be opened: {error}. Mend that, or pass another --db.")))
            }
        }
    }

    /// Makes the file, which SQLite itself would make readable by all.
    fn create(&self) -> Result<()> {
        // Closing a file drops all of the process's locks on it. So no other thread may start to
        // write before this one has made the file and closed it.
        static CREATING: Mutex<()> = Mutex::new(());
        let _alone = CREATING.lock().unwrap_or_else(PoisonError::into_inner);
        if self.exists()? {
            return Ok(());
        }
        let mut folders = fs::DirBuilder::new();
        let mut file = fs::OpenOptions::new();
        #[cfg(unix)]
        {
            std::os::unix::fs::DirBuilderExt::mode(&mut folders, 0o700);
            std::os::unix::fs::OpenOptionsExt::mode(&mut file, 0o600);
        }
        let cannot_be_made = |error: io::Error| {
            self.error(&format!("cannot be made: {error}. Mend that, or pass another --db."))
        };
        if let Some(folder) = self.path.parent() {
            folders.recursive(true).create(folder).map_err(cannot_be_made)?;
        }
        file.append(true).create(true).open(&self.path).map_err(cannot_be_made)?;
        Ok(())
    }

    fn explain(&self, error: &rusqlite::Error) -> Error {
        match error.sqlite_error_code() {
            Some(ErrorCode::NotADatabase) => self.not_a_store(),
            Some(ErrorCode::DatabaseBusy | ErrorCode::DatabaseLocked) => self.error(&format!(
                "has been locked by another program for {} s. Close that program, and try again.",
                LOCK_TIMEOUT.as_secs()
            )),
            Some(ErrorCode::DiskFull) => {
                self.error("cannot grow: the disk is full. Free some space, and try again.")
            }
            Some(ErrorCode::ReadOnly) => self.error(
                "is read-only, or its folder is. Give write access to both, or pass another --db.",
            ),
            Some(ErrorCode::CannotOpen | ErrorCode::PermissionDenied) => self.error(
                "cannot be opened. Check the permissions of the file and its folder, or pass \
                 another --db.",
            ),
            Some(ErrorCode::SystemIoFailure) => self.error(&format!(
                "met a {error}. Check the disk, its quota and any limit on file size, and try \
                 again."
            )),
            _ => self.error(&format!(
                "is damaged ({error}). Restore it from a backup, or move it away to start anew."
            )),
        }
    }

    fn not_a_store(&self) -> Error {
        self.error(
            "is not a subwatch store, or its header is damaged. It is left as it is; pass another \
             --db.",
        )
    }

    fn error(&self, cause: &str) -> Error {
        ErrorKind::Storage.because(format!("{} {cause}", self.path.display()))
    }
}
