//! The reader against SQLite itself: on seeded databases, under a writer, and on damaged files.

use std::cell::{Cell, RefCell};
use std::io::{Read, Seek, SeekFrom};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::UNIX_EPOCH;
use std::{fs, thread};

use fastrand::Rng;
use rusqlite::types::Value as Sql;
use rusqlite::{Connection, params};
use tempfile::TempDir;

use super::{Database, Snapshot, Value};
use crate::in_memory::{InMemory, ROOT};
use crate::prelude::*;
use crate::source::{File, FileKind, Files, Stat};

const GROUPS: u32 = 12;

/// Real files. `before_read` runs before each read, so a test can write in the middle of one.
#[derive(Clone)]
struct Disk {
    before_read: Rc<dyn Fn()>,
}

struct OpenFile(RefCell<fs::File>, Disk);

impl Files for Disk {
    fn roots(&self) -> Vec<&str> {
        Vec::new()
    }

    fn stat(&self, path: &str) -> Result<Stat> {
        let file = fs::metadata(path).map_err(|error| Error::NotFound(error.to_string()))?;
        let modified = file.modified().unwrap().duration_since(UNIX_EPOCH).unwrap();
        Ok(Stat::new(FileKind::File, file.len(), modified.as_nanos() as i64))
    }

    fn list(&self, _: &str) -> Result<Vec<(String, FileKind)>> {
        unreachable!("a database is in no folder")
    }

    fn open(&self, path: &str) -> Result<Rc<dyn File>> {
        let file = fs::File::open(path).map_err(|error| Error::NotFound(error.to_string()))?;
        Ok(Rc::new(OpenFile(file.into(), self.clone())))
    }
}

impl File for OpenFile {
    fn read(&self, offset: u64, length: usize) -> Result<Vec<u8>> {
        (self.1.before_read)();
        let (mut file, mut bytes) = (self.0.borrow_mut(), Vec::new());
        file.seek(SeekFrom::Start(offset)).unwrap();
        file.by_ref().take(length as u64).read_to_end(&mut bytes).unwrap();
        Ok(bytes)
    }

    fn identity(&self) -> u64 {
        0
    }
}

fn disk() -> Disk {
    Disk { before_read: Rc::new(|| {}) }
}

fn create(page_bytes: u32) -> (TempDir, String, Connection) {
    let folder = TempDir::new().unwrap();
    let path = folder.path().join("a.db").to_str().unwrap().to_owned();
    let sqlite = Connection::open(&path).unwrap();
    let schema = format!(
        "PRAGMA page_size = {page_bytes}; PRAGMA journal_mode = WAL; PRAGMA synchronous = OFF;
         CREATE TABLE \"item\" (id text PRIMARY KEY, note DEFAULT 'a, (b', `group` text, data);
         CREATE INDEX partial ON item (`group`, id) WHERE data > 0;
         CREATE INDEX backwards ON item (`group` DESC, id);
         CREATE INDEX by_group ON item (`group`, id);"
    );
    sqlite.execute_batch(&schema).unwrap();
    (folder, path, sqlite)
}

/// Some keys are too long for a cell of an index.
fn group(number: u32) -> String {
    format!("{number}{}", "é".repeat(if number.is_multiple_of(5) { 700 } else { 2 }))
}

fn change_at_random(sqlite: &Connection, random: &mut Rng) {
    let id = format!("id{}", random.u32(..600));
    let length = if random.u8(..8) == 0 { random.usize(..20_000) } else { random.usize(..200) };
    let data = match random.u8(..6) {
        0 => Sql::Null,
        1 => Sql::Integer(random.i64(..) >> random.u8(..64)),
        2 => Sql::Real(random.f64() - 0.5),
        3 => Sql::Blob((0..length).map(|_| random.u8(..)).collect()),
        _ => Sql::Text((0..length).map(|_| random.alphanumeric()).collect()),
    };
    let group = Some(group(random.u32(..GROUPS))).filter(|_| random.u8(..10) > 0);
    match random.u8(..5) {
        0 => sqlite.execute("DELETE FROM item WHERE id = ?", [id]),
        _ => sqlite.execute(
            "REPLACE INTO item (id, `group`, data) VALUES (?, ?, ?)",
            params![id, group, data],
        ),
    }
    .unwrap();
}

fn rows_of_group(database: &mut Snapshot, group: &str) -> Result<Vec<[Value; 3]>> {
    let missing = || Error::NotALog("the schema is damaged".into());
    let table = database.table("item").ok_or_else(missing)?;
    let index = table.index(&["group", "id"]).ok_or_else(missing)?;
    let rows = database.find(index, group)?;
    if database.find_last(index, group)? != rows.last().copied() {
        return Err(Error::NotALog("the last row is another".into()));
    }
    rows.into_iter().map(|row| database.row(&table, row, ["id", "data", "added"])).collect()
}

fn expected_rows(sqlite: &Connection, group: &str) -> Vec<[Value; 3]> {
    let value = |value| match value {
        Sql::Null => Value::Null,
        Sql::Integer(number) => Value::Integer(number),
        Sql::Real(number) => Value::Real(number),
        Sql::Text(text) => Value::Text(text.into_bytes()),
        Sql::Blob(bytes) => Value::Blob(bytes),
    };
    let mut select = sqlite.prepare("SELECT * FROM item WHERE `group` = ? ORDER BY id").unwrap();
    let columns = ["id", "data", "added"];
    let rows = select
        .query_map([group], |row| Ok(columns.map(|it| row.get(it).map_or(Value::Null, value))));
    rows.unwrap().map(Result::unwrap).collect()
}

#[test]
fn it_reads_what_sqlite_reads_through_changes_checkpoints_and_rollbacks() {
    for (seed, page_bytes) in (0..).zip([512, 1024, 4096, 4096, 65_536]) {
        let mut random = Rng::with_seed(seed);
        let (_folder, path, sqlite) = create(page_bytes);
        let mut database = Database::default();
        let steps = [
            "PRAGMA wal_checkpoint(PASSIVE)",
            "ALTER TABLE item ADD COLUMN added; UPDATE item SET added = 7 WHERE id > 'id4'",
            // A small cache spills frames that no commit follows.
            "PRAGMA cache_size = 2; BEGIN; UPDATE item SET data = 'lost'; ROLLBACK",
            "PRAGMA wal_checkpoint(TRUNCATE)",
            "VACUUM",
            "PRAGMA journal_mode = DELETE",
        ];
        for step in steps {
            (0..250).for_each(|_| change_at_random(&sqlite, &mut random));
            sqlite.execute_batch(step).unwrap();
            for group in (0..=GROUPS).map(group) {
                let rows = database.read(&disk(), &path, |it| rows_of_group(it, &group)).unwrap();
                assert!(rows == expected_rows(&sqlite, &group), "seed {seed}, after {step}");
            }
            let ids = database.read(&disk(), &path, |it| {
                it.keys(it.table("item").unwrap().index(&["id"]).unwrap())
            });
            let count: u32 =
                sqlite.query_row("SELECT count(*) FROM item", [], |row| row.get(0)).unwrap();
            assert_eq!(ids.unwrap().len(), count as usize, "seed {seed}, after {step}");
        }
    }
}

/// Each commit gives all rows of the group the same number, so a torn read has two.
fn fill_with_equal_rows(sqlite: &Connection) {
    for id in 0..60 {
        let insert = "INSERT INTO item VALUES (?, printf('%300s', ''), 'all', 0)";
        sqlite.execute(insert, [format!("id{id}")]).unwrap();
    }
    sqlite.execute_batch("PRAGMA wal_checkpoint(RESTART)").unwrap();
}

fn is_of_one_commit(rows: &[[Value; 3]]) -> bool {
    rows.len() == 60 && rows.iter().all(|row| row[1] == rows[0][1])
}

#[test]
fn a_checkpoint_at_any_moment_of_a_read_makes_it_start_over() {
    let mut torn_reads = 0;
    for before in ["TRUNCATE", "PASSIVE", "NONE"] {
        let (_folder, path, sqlite) = create(1024);
        fill_with_equal_rows(&sqlite);
        let sqlite = Rc::new(sqlite);
        for moment in 0..40 {
            // The log is then empty, or about to start again, or has frames for other pages alone.
            let prepare = match before {
                "NONE" => format!("PRAGMA wal_checkpoint(RESTART); PRAGMA user_version = {moment}"),
                mode => format!("PRAGMA wal_checkpoint({mode})"),
            };
            sqlite.execute_batch(&prepare).unwrap();
            let (reads, writer) = (Cell::new(0), sqlite.clone());
            let before_read = Rc::new(move || {
                if reads.replace(reads.get() + 1) == moment {
                    let write = "UPDATE item SET data = data + 1; PRAGMA wal_checkpoint(PASSIVE)";
                    writer.execute_batch(write).unwrap();
                }
            });
            let rows = Database::default().read(&Disk { before_read }, &path, |database| {
                let rows = rows_of_group(database, "all");
                torn_reads += u32::from(!rows.as_ref().is_ok_and(|rows| is_of_one_commit(rows)));
                rows
            });
            assert!(is_of_one_commit(&rows.unwrap()), "{before}, at read {moment}");
        }
    }
    assert!(torn_reads > 20, "only {torn_reads} reads were torn");
}

#[test]
fn under_a_busy_writer_every_answer_is_of_one_commit() {
    let (_folder, path, sqlite) = create(1024);
    fill_with_equal_rows(&sqlite);
    sqlite.execute_batch("PRAGMA wal_autocheckpoint = 200").unwrap();
    let is_done = &AtomicBool::new(false);
    let mut commits_seen = Set::default();
    let mut torn_answers = 0;
    thread::scope(|scope| {
        scope.spawn(move || {
            let mut random = Rng::with_seed(1);
            for _ in 0..3000 {
                sqlite
                    .execute("UPDATE item SET data = data + 1 WHERE `group` = 'all'", [])
                    .unwrap();
                let other = "REPLACE INTO item VALUES (?, '', 'other', zeroblob(?))";
                sqlite.execute(other, params![random.u8(..), random.u16(..5000)]).unwrap();
            }
            is_done.store(true, Ordering::Relaxed);
        });
        let mut database = Database::default();
        while !is_done.load(Ordering::Relaxed) {
            match database.read(&disk(), &path, |it| rows_of_group(it, "all")) {
                Ok(rows) if is_of_one_commit(&rows) => {
                    _ = commits_seen.insert(rows[0][1].integer())
                }
                // It may give up, and say so.
                Err(Error::Other(_)) => {}
                _ => torn_answers += 1,
            }
        }
    });
    assert_eq!(torn_answers, 0);
    assert!(commits_seen.len() > 1);
}

#[test]
fn a_damaged_file_gives_an_error_or_rows_and_never_a_panic() {
    let (_folder, path, sqlite) = create(512);
    let mut random = Rng::with_seed(2);
    (0..60).for_each(|_| change_at_random(&sqlite, &mut random));
    drop(sqlite);
    let whole = fs::read(path).unwrap();
    let mut errors = 0;
    for _ in 0..2000 {
        let mut bytes = whole.clone();
        for _ in 0..random.usize(1..40) {
            // Headers and pointers to cells lie at the start of a page.
            let within = if random.bool() { random.usize(..24) } else { random.usize(..512) };
            bytes[random.usize(..whole.len() / 512) * 512 + within] = random.u8(..);
        }
        let files = InMemory::default().with("a.db", bytes);
        let all = |it: &mut Snapshot| {
            (0..GROUPS).try_for_each(|n| rows_of_group(it, &group(n)).map(drop))
        };
        errors +=
            u32::from(Database::default().read(&files, &format!("{ROOT}/a.db"), all).is_err());
    }
    assert!((200..2000).contains(&errors), "{errors} of the files were refused");
}
