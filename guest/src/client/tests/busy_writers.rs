//! A log whose text is made anew at each reading can be read while its agent writes.

use core::cell::Cell;

use serde_json::{Value, json};

use super::{gemini, opencode};
use crate::in_memory::{InMemory, NOW};
use crate::prelude::*;
use crate::query::{self, Caches, QueryContext};
use crate::source::{File, FileKind, Files, Stat};
use crate::testing::{AnyLog, files};

const VERSIONS: usize = 60;

/// Files that move on to their next version after so many looks at them.
struct BeingWritten<'a> {
    versions: &'a [InMemory],
    looks_per_version: usize,
    looks: Cell<usize>,
}

impl BeingWritten<'_> {
    fn version(&self) -> usize {
        self.looks.get() / self.looks_per_version
    }
}

impl Files for BeingWritten<'_> {
    fn roots(&self) -> Vec<&str> {
        self.versions[0].roots()
    }

    fn stat(&self, path: &str) -> Result<Stat> {
        let mut stat = self.versions[self.version()].stat(path)?;
        stat.modified_nanos += self.version() as i64;
        self.looks.set(self.looks.get() + 1);
        Ok(stat)
    }

    fn list(&self, folder: &str) -> Result<Vec<(String, FileKind)>> {
        self.versions[self.version()].list(folder)
    }

    fn open(&self, path: &str) -> Result<Rc<dyn File>> {
        self.versions[self.version()].open(path)
    }
}

/// `write` adds words to the log, each time with "More" in them.
fn assert_is_read_while_written(start: AnyLog, write: fn(AnyLog) -> AnyLog, looks: &[usize]) {
    let arguments = json!({"path": start.log.path()}).to_string();
    let logs = core::iter::successors(Some(write(start)), |log| Some(write(log.clone())));
    let versions: Vec<InMemory> = logs.take(VERSIONS).map(|log| files(&[&log])).collect();
    for &looks_per_version in looks {
        for tool in ["get_last_status", "read_log"] {
            let files = BeingWritten { versions: &versions, looks_per_version, looks: 0.into() };
            let caches = &mut Caches::default();
            let reply = QueryContext::with(&files, caches, Some(NOW), <_>::default(), |context| {
                query::call_tool(context, tool, &arguments)
            });
            let reply: Value = reply.expect("the tool answers").parse().unwrap();
            assert!(reply.to_string().contains("More"), "{tool}: {reply}");
        }
    }
}

#[test]
fn a_stream_of_pieces_is_read_although_it_grows_between_any_two_looks() {
    let start = AnyLog { log: gemini::samples_of_stream().failed_call };
    let piece = |log| {
        let fields = json!({"role": "assistant", "content": "More. ", "delta": true});
        gemini::printed(log, "message", fields)
    };
    assert_is_read_while_written(start, piece, &[1, 2]);
}

#[test]
fn a_session_in_a_database_is_read_although_it_gains_rows_meanwhile() {
    let start = AnyLog { log: opencode::samples().finished_turn };
    let response = |log| opencode::response_1(log, json!([{"type": "text", "text": "More"}]));
    assert_is_read_while_written(start, response, &[3, 4, 5]);
}
