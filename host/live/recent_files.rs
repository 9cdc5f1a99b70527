//! The files in the roots that were written lately, and a cheap look at whether any has changed.
//!
//! It goes by names and times alone. A sweep visits every file. Between sweeps only the recent
//! files and their folders are looked at, and a folder that has changed is swept again.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashSet};
use std::ffi::OsStr;
use std::fs::{self, Metadata};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use uuid::fmt::Hyphenated;

use crate::Roots;
use crate::api::Recent;
use crate::roots::{database_around, guest_path, real_path, write_ahead_log_of};

const MAX_NOTES: usize = 5;

/// An agent's log grows over time, while a copy is written in one go. This many such files are a
/// copied home, which would take seconds to look into and a core to watch.
const FILES_OF_A_COPY: usize = 2000;
const ONE_GO: Duration = Duration::from_secs(1);

/// A log that has only just begun looks like a copy too, so the newest of them stay.
const KEPT_OF_A_COPY: usize = 200;
const ABOUT_A_COPY: &str = "files that look copied, since each was written in one go. Their \
    sessions show here once they are written to again.";

/// What a file or a folder was like. That of a missing one is `None`.
#[derive(Clone, Copy, PartialEq)]
struct Stamp {
    modified: SystemTime,
    size: u64,
    is_folder: bool,
    is_written_in_one_go: bool,
}

pub struct RecentFiles {
    since: SystemTime,
    /// A file that is named after one of these counts however old it is.
    live_ids: HashSet<String>,
    watched: BTreeMap<PathBuf, Option<Stamp>>,
    /// A note for each folder that the last sweep could not read.
    pub notes: Vec<String>,
}

/// What a walk has met.
#[derive(Default)]
struct Found {
    recent: Vec<(PathBuf, Stamp)>,
    /// Those that are named by a UUID, however old. A session's folders may lie far apart.
    id_folders: Vec<PathBuf>,
    notes: Vec<String>,
}

impl RecentFiles {
    pub fn sweep(roots: &Roots, period: Duration, live_ids: HashSet<String>) -> Self {
        let since = SystemTime::now().checked_sub(period).unwrap_or(SystemTime::UNIX_EPOCH);
        let mut recent = Self { since, live_ids, watched: BTreeMap::new(), notes: Vec::new() };
        let mut found = Found::default();
        let mut folders = Vec::new();
        for root in roots.folders().iter().map(|root| real_path(root)) {
            if let Some(database) = database_around(&root) {
                let files = [database.to_owned(), write_ahead_log_of(database)];
                recent.watched.extend(files.map(|file| (file.clone(), stamp_of(&file))));
                continue;
            }
            recent.watched.insert(root.clone(), stamp_of(&root));
            recent.list(&root, &mut found, &mut folders);
        }
        // Each query says so of a root itself.
        found.notes.clear();
        let cores = std::thread::available_parallelism().map_or(1, usize::from).min(4);
        std::thread::scope(|scope| {
            let shares = folders.chunks(folders.len().div_ceil(cores).max(1));
            let walks: Vec<_> =
                shares.map(|share| scope.spawn(|| recent.walk(share.to_vec()))).collect();
            for walk in walks {
                let more = walk.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
                found.recent.extend(more.recent);
                found.id_folders.extend(more.id_folders);
                found.notes.extend(more.notes);
            }
        });
        recent.notes = std::mem::take(&mut found.notes);
        recent.notes.truncate(MAX_NOTES);
        recent.watch(found);
        recent
    }

    fn watch(&mut self, mut found: Found) {
        self.leave_out_a_copy(&mut found.recent);
        self.watched.extend(found.recent.into_iter().map(|(path, stamp)| (path, Some(stamp))));
        let parts = self.watched.keys().flat_map(|path| path.iter());
        let ids: HashSet<String> = parts.filter_map(id_at_end).map(str::to_owned).collect();
        for folder in found.id_folders {
            if folder.file_name().and_then(id_at_end).is_some_and(|id| ids.contains(id)) {
                let stamp = stamp_of(&folder);
                self.watched.insert(folder, stamp);
            }
        }
    }

    fn leave_out_a_copy(&mut self, recent: &mut Vec<(PathBuf, Stamp)>) {
        let looks_copied = |(path, stamp): &(PathBuf, Stamp)| {
            stamp.is_written_in_one_go && !stamp.is_folder && !self.is_of_live_session(path)
        };
        if recent.iter().filter(|file| looks_copied(file)).count() < FILES_OF_A_COPY {
            return;
        }
        let (mut copied, others): (Vec<_>, Vec<_>) = recent.drain(..).partition(looks_copied);
        copied.sort_by_key(|(_, stamp)| Reverse(stamp.modified));
        let left_out = copied.drain(KEPT_OF_A_COPY..).len();
        let (folders, mut files): (Vec<_>, Vec<_>) =
            others.into_iter().partition(|(_, stamp)| stamp.is_folder);
        files.extend(copied);
        let in_use: HashSet<&Path> = files.iter().filter_map(|(path, _)| path.parent()).collect();
        recent.extend(folders.into_iter().filter(|(path, _)| in_use.contains(path.as_path())));
        recent.extend(files);
        self.notes.retain(|note| !note.ends_with(ABOUT_A_COPY));
        self.notes.push(format!("Left out: {left_out} {ABOUT_A_COPY}"));
    }

    fn is_of_live_session(&self, path: &Path) -> bool {
        !self.live_ids.is_empty()
            && path.iter().filter_map(id_at_end).any(|id| self.live_ids.contains(id))
    }

    /// As the guest knows them.
    pub fn paths(&self) -> Recent {
        let mut recent = Recent::default();
        for (path, stamp) in &self.watched {
            match stamp {
                Some(Stamp { is_folder: false, .. }) => recent.files.push(guest_path(path)),
                Some(_) if path.file_name().and_then(id_at_end).is_some() => {
                    recent.folders.push(guest_path(path));
                }
                _ => {}
            }
        }
        recent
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
        if !changed_folders.is_empty() {
            self.watch(self.walk(changed_folders));
        }
        has_changed
    }

    fn walk(&self, mut folders: Vec<PathBuf>) -> Found {
        let mut found = Found::default();
        while let Some(folder) = folders.pop() {
            self.list(&folder, &mut found, &mut folders);
        }
        found
    }

    fn list(&self, folder: &Path, found: &mut Found, folders: &mut Vec<PathBuf>) {
        let entries = match fs::read_dir(folder) {
            Ok(entries) => entries,
            Err(error) if error.kind() == ErrorKind::NotFound => return,
            Err(error) => {
                let folder = folder.display();
                return found.notes.push(format!("Left out: {folder} cannot be read ({error})."));
            }
        };
        let mut has_recent_file = false;
        for entry in entries.flatten() {
            let Some(stamp) = entry.metadata().ok().and_then(|it| Stamp::of(&it)) else { continue };
            let name = entry.file_name();
            let id = id_at_end(&name);
            if stamp.is_folder {
                folders.push(entry.path());
                found.id_folders.extend(id.map(|_| entry.path()));
            }
            if stamp.modified >= self.since || id.is_some_and(|id| self.live_ids.contains(id)) {
                has_recent_file |= !stamp.is_folder;
                found.recent.push((entry.path(), stamp));
            }
        }
        if has_recent_file {
            found.recent.extend(stamp_of(folder).map(|stamp| (folder.to_owned(), stamp)));
        }
    }
}

/// The UUID with which a name ends, but for its extensions.
fn id_at_end(name: &OsStr) -> Option<&str> {
    let stem = name.to_str()?.split('.').next()?;
    let end = stem.get(stem.len().checked_sub(Hyphenated::LENGTH)?..)?;
    end.parse::<Hyphenated>().ok().map(|_| end)
}

impl Stamp {
    /// `None` for a link, which the guest does not follow either.
    fn of(file: &Metadata) -> Option<Self> {
        let modified = file.modified().ok().filter(|_| !file.is_symlink())?;
        let is_written_in_one_go = file.created().is_ok_and(|created| modified < created + ONE_GO);
        Some(Self { modified, size: file.len(), is_folder: file.is_dir(), is_written_in_one_go })
    }
}

fn stamp_of(path: &Path) -> Option<Stamp> {
    Stamp::of(&fs::symlink_metadata(path).ok()?)
}
