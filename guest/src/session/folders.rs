//! The folders under the roots, each listed at most once for a query. No symlink is followed.

use crate::client::{self, LogRef, database};
use crate::notes::Notes;
use crate::path;
use crate::prelude::*;
use crate::source::{FileKind, Files};

#[derive(Default)]
pub struct Listing {
    /// Their paths, sorted.
    pub folders: Rc<[String]>,
    logs: Vec<LogRef>,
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
        let listing = Rc::new(match self.files.list(folder) {
            Ok(entries) => sort_out(folder, entries),
            Err(Error::NotFound(_) | Error::OutsideRoots(_)) => Listing::default(),
            Err(error) => {
                notes.unreadable(folder, &error);
                Listing::default()
            }
        });
        self.listings.insert(folder.to_owned(), listing.clone());
        listing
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

fn sort_out(folder: &str, mut entries: Vec<(String, FileKind)>) -> Listing {
    entries.sort_unstable_by(|(a, _), (b, _)| a.cmp(b));
    // While a log is being compressed both forms exist, and the plain one is whole.
    // A document that was turned into lines is left behind, too.
    let has = |name: &str| entries.binary_search_by(|(other, _)| other.as_str().cmp(name)).is_ok();
    let has_better_twin = |name: &str| {
        let plain = client::uncompressed(name);
        (plain != name && has(plain)) || (name.ends_with(".json") && has(&format!("{name}l")))
    };
    let mut folders = Vec::new();
    let mut logs = Vec::new();
    for (name, kind) in &entries {
        let path = path::join(folder, name);
        match kind {
            FileKind::File | FileKind::Made => {
                logs.extend(LogRef::found_at(&path).filter(|_| !has_better_twin(name)));
            }
            FileKind::Folder => folders.push(path),
            FileKind::Other => {}
        }
    }
    Listing { folders: folders.into(), logs }
}
