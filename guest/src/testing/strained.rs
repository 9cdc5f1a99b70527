//! Files with times of their own, whose use is counted, and which can fail.

use std::cell::{Cell, RefCell};

use serde_json::Value;

use crate::api::Context;
use crate::in_memory::{InMemory, NOW, ROOT};
use crate::prelude::*;
use crate::query::{self, Caches, QueryContext};
use crate::source::{File, FileKind, Files, Stat};

/// Unless it is given other times, each file was made and written a minute before [`NOW`].
pub struct Strained {
    pub files: InMemory,
    /// When each was modified and created, in seconds before [`NOW`].
    times: Map<String, (i64, i64)>,
    /// Whatever lies under this path fails, as it does when no descriptor is left.
    pub failing: Option<String>,
    has_failed: Cell<bool>,
    listed: RefCell<Vec<String>>,
    reads: Rc<Reads>,
}

#[derive(Default)]
struct Reads {
    bytes: Cell<usize>,
    /// How many more are allowed.
    left: Cell<Option<usize>>,
    were_refused: Cell<bool>,
}

impl Strained {
    pub fn new(files: InMemory) -> Self {
        Self {
            files,
            times: Map::default(),
            failing: None,
            has_failed: Cell::default(),
            listed: RefCell::default(),
            reads: Rc::default(),
        }
    }

    /// `name` is a path within the root.
    pub fn dated(mut self, name: &str, modified_ago: i64, created_ago: i64) -> Self {
        self.times.insert(format!("{ROOT}/{name}"), (modified_ago, created_ago));
        self
    }

    /// With `Some`, the host stops the next query after so many reads.
    pub fn allow_reads(&self, count: Option<usize>) {
        self.reads.left.set(count);
        self.reads.were_refused.set(false);
    }

    /// Since this was last asked.
    pub fn bytes_read(&self) -> usize {
        self.reads.bytes.take()
    }

    /// Since this was last asked.
    pub fn folders_listed(&self) -> Vec<String> {
        self.listed.take()
    }

    #[track_caller]
    pub fn ask(&self, caches: &mut Caches, tool: &str, arguments: &Value) -> Value {
        self.try_ask(caches, tool, arguments).expect("the tool answers")
    }

    pub fn try_ask(&self, caches: &mut Caches, tool: &str, arguments: &Value) -> Result<Value> {
        self.has_failed.set(false);
        let reply = QueryContext::with(self, caches, Some(NOW), Context::default(), |context| {
            query::call_tool(context, tool, &arguments.to_string())
        });
        Ok(reply?.parse().expect("a reply is JSON"))
    }

    fn reach(&self, path: &str) -> Result<()> {
        if self.failing.as_ref().is_some_and(|failing| path.starts_with(failing)) {
            self.has_failed.set(true);
            return Err(fault());
        }
        Ok(())
    }
}

fn fault() -> Error {
    Error::Other("no descriptor is left.".into())
}

impl Files for Strained {
    fn roots(&self) -> Vec<&str> {
        self.files.roots()
    }

    fn stat(&self, path: &str) -> Result<Stat> {
        self.reach(path)?;
        let (modified_ago, created_ago) = self.times.get(path).copied().unwrap_or((60, 60));
        let nanos = |ago: i64| (NOW as i64 - ago) * 1_000_000_000;
        let stat = self.files.stat(path)?;
        Ok(Stat { modified_nanos: nanos(modified_ago), created_nanos: nanos(created_ago), ..stat })
    }

    fn list(&self, folder: &str) -> Result<Vec<(String, FileKind)>> {
        self.reach(folder)?;
        self.listed.borrow_mut().push(folder.to_owned());
        self.files.list(folder)
    }

    fn open(&self, path: &str) -> Result<Rc<dyn File>> {
        self.reach(path)?;
        Ok(Rc::new(CountedFile { file: self.files.open(path)?, reads: self.reads.clone() }))
    }

    fn was_told_to_stop(&self) -> bool {
        self.reads.were_refused.get()
    }

    fn first_fault(&self) -> Option<Error> {
        self.has_failed.get().then(fault)
    }
}

struct CountedFile {
    file: Rc<dyn File>,
    reads: Rc<Reads>,
}

impl File for CountedFile {
    fn read(&self, offset: u64, length: usize) -> Result<Vec<u8>> {
        if self.reads.left.get() == Some(0) {
            self.reads.were_refused.set(true);
            return Err(Error::Other("the read was refused.".into()));
        }
        self.reads.left.update(|left| left.map(|left| left - 1));
        let bytes = self.file.read(offset, length)?;
        self.reads.bytes.update(|so_far| so_far + bytes.len());
        Ok(bytes)
    }

    fn identity(&self) -> u64 {
        self.file.identity()
    }
}
