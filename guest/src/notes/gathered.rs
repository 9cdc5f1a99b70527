//! The notes of one query, with the trouble that it has met in files.

use alloc::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::Note;
use crate::prelude::*;
use crate::words::{self, counted};

/// Past this many, trouble with files is only counted: a reply has to stay small.
const MAX_FILES_NAMED: usize = 5;
const MAX_FILE_NOTE_CHARS: usize = 500;

#[derive(Clone, Serialize, Deserialize)]
pub enum FileTrouble {
    DamagedLines {
        count: u64,
        first: u64,
    },
    Unreadable {
        /// It names the file.
        cause: String,
        /// False if the file is gone, or is no log.
        may_hold_work: bool,
    },
    /// It is a symlink that leads out of its root.
    Symlink,
    /// It is a folder with so many entries whose names are not Unicode.
    NamelessEntries(u64),
}

impl FileTrouble {
    fn sentence(&self, path: &str) -> String {
        match self {
            Self::DamagedLines { count, first } => {
                let lines = counted(*count, "damaged line");
                format!("Skipped {lines} of {path}, from line {first}.")
            }
            Self::Unreadable { cause, .. } => format!("Left out: {cause}"),
            Self::Symlink => format!(
                "The symlink {path} is not followed. What it leads to counts only if that lies in \
                 a root."
            ),
            Self::NamelessEntries(count) => format!(
                "Left out: what lies under {} in {path}. Only names in UTF-8 can be read.",
                counted(*count, "name")
            ),
        }
    }

    fn leaves_out_work(&self) -> bool {
        matches!(self, Self::Unreadable { may_hold_work: true, .. } | Self::NamelessEntries(_))
    }
}

#[derive(Default)]
pub struct Notes {
    general: Vec<Note>,
    /// The first trouble of each file, by its path.
    files: BTreeMap<String, FileTrouble>,
}

/// All that reading a shard can note. They stay apart from their words, so that the merged reply
/// names as few files as any other.
#[derive(Serialize, Deserialize)]
pub struct ShardNotes {
    files: BTreeMap<String, FileTrouble>,
    misses_fork_origin: bool,
}

impl Notes {
    pub fn add(&mut self, note: Note) {
        if !self.general.contains(&note) {
            self.general.push(note);
        }
    }

    pub fn add_trouble(&mut self, path: &str, trouble: FileTrouble) {
        if !self.files.contains_key(path) {
            self.files.insert(path.to_owned(), trouble);
        }
    }

    pub fn damaged(&mut self, path: &str, count: u64, first: u64) {
        self.add_trouble(path, FileTrouble::DamagedLines { count, first });
    }

    pub fn unreadable(&mut self, path: &str, error: &Error) {
        let cause = error.cause().to_owned();
        let may_hold_work = !matches!(error, Error::NotFound(_) | Error::NotALog(_));
        self.add_trouble(path, FileTrouble::Unreadable { cause, may_hold_work });
    }

    /// Whether some log or recorded session could not be read, so that a total is too low.
    pub fn leave_out_work(&self) -> bool {
        self.general.iter().any(|note| matches!(note, Note::LeftOutByHost(_)))
            || self.files.values().any(FileTrouble::leaves_out_work)
    }

    pub fn take_for_merge(&mut self) -> ShardNotes {
        let misses_fork_origin = self.general.contains(&Note::ForkOriginMissing);
        ShardNotes { files: core::mem::take(&mut self.files), misses_fork_origin }
    }

    pub fn merge(&mut self, mut shard: ShardNotes) {
        self.files.append(&mut shard.files);
        if shard.misses_fork_origin {
            self.add(Note::ForkOriginMissing);
        }
    }

    /// The sentences for a reply.
    pub fn take(&mut self) -> Vec<String> {
        let mut sentences: Vec<_> = self.general.drain(..).map(|note| note.to_string()).collect();
        let troubles = core::mem::take(&mut self.files);
        for (path, trouble) in troubles.iter().take(MAX_FILES_NAMED) {
            sentences.push(words::shortened(&trouble.sentence(path), MAX_FILE_NOTE_CHARS));
        }
        if troubles.len() > MAX_FILES_NAMED {
            let files = counted((troubles.len() - MAX_FILES_NAMED) as u64, "more file");
            sentences.push(format!("{files} had damaged lines or could not be read."));
        }
        sentences
    }
}
