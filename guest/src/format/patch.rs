//! The files that an `apply_patch` envelope names.

use crate::path;
use crate::prelude::*;

const HEADERS: [&str; 4] =
    ["*** Add File: ", "*** Update File: ", "*** Delete File: ", "*** Move to: "];

pub fn files(patch: &str, folder: &str) -> Vec<String> {
    let named = patch
        .lines()
        .filter_map(|line| HEADERS.iter().find_map(|header| line.strip_prefix(header)));
    named.map(|file| path::resolve(folder, file.trim())).collect()
}
