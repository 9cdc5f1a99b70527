//! The files that an `apply_patch` envelope names, and what it does to each.

use crate::event::{FileEdit, TextChange};
use crate::path;
use crate::prelude::*;

const MOVE: &str = "*** Move to: ";
const HEADERS: [&str; 4] = ["*** Add File: ", "*** Update File: ", "*** Delete File: ", MOVE];

pub fn files(patch: &str, folder: &str) -> Vec<String> {
    let mut files = Vec::new();
    for line in patch.lines() {
        if let Some(file) = HEADERS.iter().find_map(|header| line.strip_prefix(header)) {
            files.push(path::resolve(folder, file.trim()));
        }
    }
    files
}

/// A file that is moved has its edit under both of its names.
pub fn edits(patch: &str) -> Vec<FileEdit> {
    let mut sections = Vec::<(Vec<&str>, Vec<&str>)>::new();
    let mut is_in_patch = false;
    for line in patch.lines() {
        let file = HEADERS.iter().find_map(|header| line.strip_prefix(header)).map(str::trim);
        match (file, sections.last_mut()) {
            (Some(file), Some((names, _))) if line.starts_with(MOVE) => names.push(file),
            (Some(file), _) => sections.push((vec![file], Vec::new())),
            (None, Some((_, lines))) if is_in_patch && !line.starts_with("***") => lines.push(line),
            _ => {}
        }
        is_in_patch = (is_in_patch || file.is_some()) && !line.starts_with("*** End Patch");
    }
    let mut edits = Vec::new();
    for (names, lines) in sections {
        let edit = |name: &&str| FileEdit {
            path: (*name).into(),
            change: TextChange::Diff(lines.join("\n")),
        };
        edits.extend(names.iter().map(edit));
    }
    edits
}
