//! The lock that Codex holds on each thread that it has loaded: `<thread id>.lock`.

use std::fs;
use std::path::Path;

use super::processes::{self, LockTable};
use crate::api::{ProcessState, Sighting};

pub fn sightings(folder: &Path) -> Vec<Sighting> {
    let mut files = Vec::new();
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        let name = entry.file_name();
        if let Some(thread) = name.to_str().and_then(|name| name.strip_suffix(".lock"))
            && let Ok(file) = entry.metadata()
        {
            files.push((thread.to_owned(), file));
        }
    }
    if files.is_empty() {
        return Vec::new();
    }
    // It is read after the folder, so that a lock which was just made is in it.
    let Some(table) = LockTable::read(folder) else { return Vec::new() };
    // One lock from outside shows that any of them may be.
    let shows_all_holders = files.iter().all(|(_, file)| table.would_show_holder_of(file));
    let mut sightings = Vec::new();
    for (id, file) in files {
        let pid = table.holder_of(&file);
        let process = match pid {
            Some(pid) => processes::state_of_holder(pid),
            None if shows_all_holders => ProcessState::Gone,
            None => ProcessState::Unknown,
        };
        sightings.push(Sighting { id, pid, process, ..Sighting::default() });
    }
    sightings
}
