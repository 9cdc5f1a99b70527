//! No database and no write-ahead log makes a query panic, or run for long.

#![no_main]

use std::cell::RefCell;

use subwatch_guest::in_memory::InMemory;
use subwatch_guest::query::Caches;

/// How a write-ahead log begins. What comes before it in the input is the database.
const START_OF_WAL: [u8; 3] = [0x37, 0x7F, 0x06];

const CALLS: [(&str, &str); 2] =
    [("get_agent_states", r#"{"session_id":"ses_main"}"#), ("search_logs", r#"{"query":"e"}"#)];

thread_local! {
    /// They are kept between runs, so that the prices are read once.
    static CACHES: RefCell<Caches> = RefCell::default();
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let wal_at = bytes.windows(START_OF_WAL.len()).position(|window| window == START_OF_WAL);
    let (database, wal) = bytes.split_at(wal_at.unwrap_or(bytes.len()));
    CACHES.with_borrow_mut(|caches| {
        // All files here have one time, so an empty database makes it forget the last run's.
        let empty = InMemory::default().with("a.db", "");
        let files = InMemory::default().with("a.db", database).with("a.db-wal", wal);
        for files in [empty, files] {
            for (tool, arguments) in CALLS {
                drop(files.call_tool(caches, tool, arguments));
            }
        }
    });
});
