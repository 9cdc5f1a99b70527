//! The caveats that go with a reply.

use crate::prelude::*;
use crate::words;

/// Past this many, trouble with files is only counted: a reply has to stay small.
const MAX_FILE_NOTES: usize = 5;

#[derive(Default)]
pub struct Notes {
    general: Vec<String>,
    on_files: Vec<String>,
    troubled_files: Set<String>,
}

impl Notes {
    pub fn add(&mut self, note: impl Into<String>) {
        let note = note.into();
        if !self.general.contains(&note) {
            self.general.push(note);
        }
    }

    pub fn damaged(&mut self, path: &str, count: u64, first: u64) {
        self.on_file(path, || {
            format!(
                "Skipped {} of {path}, from line {first}.",
                words::counted(count, "damaged line")
            )
        });
    }

    pub fn unreadable(&mut self, path: &str, error: &Error) {
        self.on_file(path, || format!("Left out: {}", error.parts().1));
    }

    fn on_file(&mut self, path: &str, note: impl FnOnce() -> String) {
        if self.troubled_files.insert(path.to_owned()) && self.on_files.len() < MAX_FILE_NOTES {
            self.on_files.push(words::clip(&note(), 500));
        }
    }

    pub fn take(&mut self) -> Vec<String> {
        let Self { mut general, on_files, troubled_files } = core::mem::take(self);
        let untold = (troubled_files.len() - on_files.len()) as u64;
        general.extend(on_files);
        general.extend((untold > 0).then(|| {
            format!(
                "{} had damaged lines or could not be read.",
                words::counted(untold, "more file")
            )
        }));
        general
    }
}
