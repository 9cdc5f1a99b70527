//! Which logs there are, by their names alone.

use crate::layout::{self, LogName};
use crate::notes::Notes;
use crate::path;
use crate::prelude::*;
use crate::source::{Files, Kind};

/// Every log in the roots.
pub struct Catalog {
    pub paths: Vec<String>,
    by_id: Map<String, Vec<usize>>,
    by_session_folder: Map<String, Vec<usize>>,
}

impl Catalog {
    pub fn new(files: &dyn Files, notes: &mut Notes) -> Self {
        let paths: Vec<String> = outermost_roots(files)
            .into_iter()
            .flat_map(|root| logs_under(files, root, &|_| true, notes))
            .collect();
        let (mut by_id, mut by_session_folder) =
            <(Map<String, Vec<usize>>, Map<String, Vec<usize>>)>::default();
        for (index, path) in paths.iter().enumerate() {
            if let Some(id) = LogName::of(path).id() {
                by_id.entry_ref(id).or_default().push(index);
            }
            if let Some((_, session)) = layout::session_folder(path) {
                by_session_folder.entry_ref(session).or_default().push(index);
            }
        }
        Self { paths, by_id, by_session_folder }
    }

    /// The logs whose name holds this id.
    pub fn named(&self, id: &str) -> Vec<String> {
        self.select(self.by_id.get(id))
    }

    /// The logs under `<session>/subagents`, in any project.
    pub fn in_session_folder(&self, session: &str) -> Vec<String> {
        self.select(self.by_session_folder.get(session))
    }

    /// The ids of sessions that names and folders give.
    pub fn session_ids(&self) -> impl Iterator<Item = &str> {
        let is_session =
            |indexes: &[usize]| !matches!(LogName::of(&self.paths[indexes[0]]), LogName::Agent(_));
        let named =
            self.by_id.iter().filter(move |(_, indexes)| is_session(indexes)).map(|(id, _)| id);
        named.chain(self.by_session_folder.keys()).map(String::as_str)
    }

    pub fn agent_ids(&self) -> impl Iterator<Item = &str> {
        self.paths.iter().filter_map(|path| {
            if let LogName::Agent(id) = LogName::of(path) { Some(id) } else { None }
        })
    }

    fn select(&self, indexes: Option<&Vec<usize>>) -> Vec<String> {
        indexes.into_iter().flatten().map(|index| self.paths[*index].clone()).collect()
    }
}

/// The roots, without those that lie in another.
pub fn outermost_roots(files: &dyn Files) -> Vec<&str> {
    let mut roots = files.roots();
    roots.sort_unstable();
    roots.dedup();
    let is_outermost = |root: &&str| {
        roots.iter().all(|other| other == root || path::within(root, other).is_none())
    };
    roots.iter().copied().filter(is_outermost).collect()
}

/// The logs under `top`, in the folders that `enter` admits, sorted. Symlinks are not followed.
pub fn logs_under(
    files: &dyn Files,
    top: &str,
    enter: &dyn Fn(&str) -> bool,
    notes: &mut Notes,
) -> Vec<String> {
    let (mut logs, mut folders) = (Vec::new(), vec![top.to_owned()]);
    while let Some(folder) = folders.pop() {
        let mut entries = match files.list(&folder) {
            Ok(entries) => entries,
            Err(Error::NotFound(_) | Error::OutsideRoots(_)) => continue,
            Err(error) => {
                notes.unreadable(&folder, &error);
                continue;
            }
        };
        entries.sort_unstable_by(|(a, _), (b, _)| a.cmp(b));
        for (name, kind) in &entries {
            // While a log is being compressed both forms exist, and the plain one is whole.
            let plain = layout::uncompressed(name);
            let has_plain_twin = || {
                plain != name
                    && entries.binary_search_by(|(other, _)| other.as_str().cmp(plain)).is_ok()
            };
            match kind {
                Kind::File if layout::is_log(&folder, name) && !has_plain_twin() => {
                    logs.push(path::join(&folder, name))
                }
                Kind::Folder => {
                    folders.extend(Some(path::join(&folder, name)).filter(|folder| enter(folder)))
                }
                _ => {}
            }
        }
    }
    logs.sort_unstable();
    logs
}

/// The paths of the folders in `folder`; none if it cannot be read.
pub fn folders_in(files: &dyn Files, folder: &str) -> Vec<String> {
    let folders = files
        .list(folder)
        .unwrap_or_default()
        .into_iter()
        .filter(|(_, kind)| *kind == Kind::Folder);
    folders.map(|(name, _)| path::join(folder, &name)).collect()
}
