//! The folders under the roots, each listed at most once for a query. No symlink is followed.

use crate::client::{self, LogRef, database, is_uuid};
use crate::key::Key;
use crate::notes::{FileTrouble, Notes};
use crate::path;
use crate::prelude::*;
use crate::shard::Shard;
use crate::source::{FileKind, Files};

#[derive(Default)]
pub struct Listing {
    /// Their paths, sorted.
    pub folders: Rc<[String]>,
    pub logs: Vec<LogRef>,
    /// The paths of those that may lead to a log or a folder.
    symlinks: Vec<String>,
    nameless_entries: u64,
}

pub struct Folders<'a> {
    files: &'a dyn Files,
    listings: Map<String, Rc<Listing>>,
}

impl<'a> Folders<'a> {
    pub fn new(files: &'a dyn Files) -> Self {
        Self { files, listings: Map::default() }
    }

    /// The roots, without those that lie in another.
    pub fn outermost_roots(&self) -> Vec<String> {
        let mut roots = self.files.roots();
        roots.sort_unstable();
        roots.dedup();
        let lies_in_another = |root: &str| {
            // A walk does not enter a database.
            !database::may_be_one(root)
                && roots.iter().any(|other| *other != root && path::within(root, other).is_some())
        };
        roots.iter().filter(|root| !lies_in_another(root)).map(|root| root.to_string()).collect()
    }

    /// A folder that is missing or lies outside the roots is empty. Other trouble costs a note.
    pub fn list(&mut self, folder: &str, notes: &mut Notes) -> Rc<Listing> {
        if let Some(listing) = self.listings.get(folder) {
            return listing.clone();
        }
        let listing = Rc::new(sort_out(folder, entries_of(self.files, folder, notes)));
        self.listings.insert(folder.to_owned(), listing.clone());
        listing
    }

    /// Notes what could not be followed or named in the folders so far. That is news only after a
    /// walk through all of them.
    pub fn note_what_was_passed_over(&self, notes: &mut Notes) {
        for (folder, listing) in &self.listings {
            listing.note_what_was_passed_over(self.files, folder, notes);
        }
    }

    /// It costs one `stat`, or nothing once `parent` was listed.
    pub fn has_folder(&self, parent: &str, name: &str) -> bool {
        if let Some(listing) = self.listings.get(parent) {
            return listing.folders.binary_search_by(|path| path::split(path).1.cmp(name)).is_ok();
        }
        self.files.stat(&path::join(parent, name)).is_ok_and(|stat| stat.kind == FileKind::Folder)
    }

    /// The logs in `top`, and under those of its folders that `enter` admits, sorted by path.
    pub fn logs_under(
        &mut self,
        top: &str,
        enter: &dyn Fn(&str) -> bool,
        notes: &mut Notes,
    ) -> Vec<LogRef> {
        let mut logs = Vec::new();
        let mut pending = vec![self.list(top, notes)];
        while let Some(listing) = pending.pop() {
            logs.extend_from_slice(&listing.logs);
            for folder in listing.folders.iter().filter(|folder| enter(folder)) {
                pending.push(self.list(folder, notes));
            }
        }
        logs.sort_unstable_by(|a, b| a.path.cmp(&b.path));
        logs
    }
}

/// Goes through one shard of the roots, and keeps no listing.
///
/// A folder that is named after a session belongs to a shard as a whole. Every shard enters the
/// other folders, and takes its own files there, since one project may hold most of the logs.
pub struct Walk {
    shard: Shard,
    /// Each with whether all that is in it is the shard's.
    pending_folders: Vec<(String, bool)>,
}

impl Walk {
    pub fn new(roots: Vec<String>, shard: Shard) -> Self {
        Self { shard, pending_folders: roots.into_iter().map(|root| (root, false)).collect() }
    }

    /// What the shard holds of the next folder.
    pub fn next_listing(&mut self, files: &dyn Files, notes: &mut Notes) -> Option<Listing> {
        let (folder, is_own) = self.pending_folders.pop()?;
        let mut entries = entries_of(files, &folder, notes);
        let key = Key::of(&folder);
        entries.retain(|(name, kind)| {
            let is_shared = *kind == FileKind::Folder && !is_uuid(name);
            is_own || is_shared || self.shard.holds_entry(key, name)
        });
        let listing = sort_out(&folder, entries);
        listing.note_what_was_passed_over(files, &folder, notes);
        for inner in listing.folders.iter() {
            self.pending_folders.push((inner.clone(), is_own || is_uuid(path::split(inner).1)));
        }
        Some(listing)
    }
}

impl Listing {
    fn note_what_was_passed_over(&self, files: &dyn Files, folder: &str, notes: &mut Notes) {
        if self.nameless_entries > 0 {
            notes.add_trouble(folder, FileTrouble::NamelessEntries(self.nameless_entries));
        }
        // One that stays within its root leads to what the walk finds anyway.
        for path in &self.symlinks {
            if matches!(files.stat(path), Err(Error::OutsideRoots(_))) {
                notes.add_trouble(path, FileTrouble::Symlink);
            }
        }
    }
}

fn entries_of(files: &dyn Files, folder: &str, notes: &mut Notes) -> Vec<(String, FileKind)> {
    match files.list(folder) {
        Ok(entries) => entries,
        Err(Error::NotFound(_) | Error::OutsideRoots(_)) => Vec::new(),
        Err(error) => {
            notes.unreadable(folder, &error);
            Vec::new()
        }
    }
}

fn sort_out(folder: &str, mut entries: Vec<(String, FileKind)>) -> Listing {
    entries.sort_unstable_by(|(a, _), (b, _)| a.cmp(b));
    // While a log is being compressed both forms exist, and the plain one is whole.
    // A document that was turned into lines is left behind, too.
    let has = |name: &str| entries.binary_search_by(|(other, _)| other.as_str().cmp(name)).is_ok();
    let has_better_twin = |name: &str| {
        let plain = client::uncompressed(name);
        (plain != name && has(plain)) || (name.ends_with(".json") && has(&format!("{name}l")))
    };
    let mut listing = Listing::default();
    let mut folders = Vec::new();
    for (name, kind) in &entries {
        let path = path::join(folder, name);
        match kind {
            FileKind::File | FileKind::Made => {
                listing.logs.extend(LogRef::found_at(&path).filter(|_| !has_better_twin(name)));
            }
            FileKind::Folder => folders.push(path),
            FileKind::Symlink if !name.contains('.') || LogRef::found_at(&path).is_some() => {
                listing.symlinks.push(path);
            }
            FileKind::Nameless => listing.nameless_entries += 1,
            FileKind::Symlink | FileKind::Other => {}
        }
    }
    Listing { folders: folders.into(), ..listing }
}
