//! The files in the roots that were written lately, and a cheap look at whether any has changed.
//!
//! It goes by names and times alone. A sweep visits every file. Between sweeps only the recent
//! files and their folders are looked at, and a folder that has changed is swept again.

use std::collections::{BTreeMap, HashSet};
use std::fs::{self, Metadata};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use crate::Roots;
use crate::roots::{guest_path, real_path};

const UUID_LENGTH: usize = 36;

/// What a file or a folder was like. That of a missing one is `None`.
#[derive(Clone, Copy, PartialEq)]
struct Stamp {
    modified: SystemTime,
    size: u64,
    is_folder: bool,
}

type Stamps = BTreeMap<PathBuf, Option<Stamp>>;

pub struct RecentFiles {
    since: SystemTime,
    /// A file that is named after one of these counts however old it is.
    live_ids: HashSet<String>,
    watched: Stamps,
}

impl RecentFiles {
    pub fn sweep(roots: &Roots, period: Duration, live_ids: HashSet<String>) -> Self {
        let since = SystemTime::now().checked_sub(period).unwrap_or(SystemTime::UNIX_EPOCH);
        let mut recent = Self { since, live_ids, watched: Stamps::new() };
        let mut found = Stamps::new();
        let mut folders = Vec::new();
        for root in roots.folders().iter().map(|root| real_path(root)) {
            found.insert(root.clone(), stamp_of(&root));
            recent.list(&root, &mut found, &mut folders);
        }
        let cores = std::thread::available_parallelism().map_or(1, usize::from).min(4);
        std::thread::scope(|scope| {
            let shares = folders.chunks(folders.len().div_ceil(cores).max(1));
            let walks: Vec<_> =
                shares.map(|share| scope.spawn(|| recent.walk(share.to_vec()))).collect();
            for walk in walks {
                found.extend(walk.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
            }
        });
        recent.watched = found;
        recent
    }

    /// As the guest knows them.
    pub fn paths(&self) -> Vec<String> {
        let files = self.watched.iter().filter(|(_, stamp)| stamp.is_some_and(|it| !it.is_folder));
        files.map(|(path, _)| guest_path(path)).collect()
    }

    pub fn is_same_as(&self, other: &Self) -> bool {
        self.watched == other.watched
    }

    /// Looks again at what was recent, and returns whether any of it has changed.
    pub fn refresh(&mut self) -> bool {
        let mut has_changed = false;
        let mut changed_folders = Vec::new();
        for (path, known) in &mut self.watched {
            let stamp = stamp_of(path);
            if std::mem::replace(known, stamp) != stamp {
                has_changed = true;
                changed_folders.extend(stamp.filter(|it| it.is_folder).map(|_| path.clone()));
            }
        }
        let found = self.walk(changed_folders);
        self.watched.extend(found);
        has_changed
    }

    fn walk(&self, mut folders: Vec<PathBuf>) -> Stamps {
        let mut found = Stamps::new();
        while let Some(folder) = folders.pop() {
            self.list(&folder, &mut found, &mut folders);
        }
        found
    }

    /// What cannot be read is passed over. The guest says so when it is asked for a session there.
    fn list(&self, folder: &Path, found: &mut Stamps, folders: &mut Vec<PathBuf>) {
        let mut has_recent_file = false;
        for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
            let Some(stamp) = entry.metadata().ok().and_then(|it| Stamp::of(&it)) else { continue };
            if stamp.is_folder {
                folders.push(entry.path());
            }
            if stamp.modified >= self.since || self.is_of_live_session(&entry.file_name()) {
                has_recent_file |= !stamp.is_folder;
                found.insert(entry.path(), Some(stamp));
            }
        }
        if has_recent_file {
            found.entry(folder.to_owned()).or_insert_with(|| stamp_of(folder));
        }
    }

    fn is_of_live_session(&self, name: &std::ffi::OsStr) -> bool {
        let stem = name.to_str().and_then(|name| name.split('.').next()).unwrap_or_default();
        let end = stem.len().checked_sub(UUID_LENGTH).and_then(|start| stem.get(start..));
        end.is_some_and(|id| self.live_ids.contains(id))
    }
}

impl Stamp {
    /// `None` for a link, which the guest does not follow either.
    fn of(file: &Metadata) -> Option<Self> {
        let modified = file.modified().ok().filter(|_| !file.is_symlink())?;
        Some(Self { modified, size: file.len(), is_folder: file.is_dir() })
    }
}

fn stamp_of(path: &Path) -> Option<Stamp> {
    Stamp::of(&fs::symlink_metadata(path).ok()?)
}
