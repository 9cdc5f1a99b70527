//! The files that an `apply_patch` envelope names.

use crate::path;
use crate::prelude::*;

const HEADERS: [&str; 4] =
    ["*** Add File: ", "*** Update File: ", "*** Delete File: ", "*** Move to: "];

pub fn files(patch: &str, folder: &str) -> Vec<String> {
    let mut files = Vec::new();
    for line in patch.lines() {
        if let Some(file) = HEADERS.iter().find_map(|header| line.strip_prefix(header)) {
            files.push(path::resolve(folder, file.trim()));
        }
    }
    files
}
