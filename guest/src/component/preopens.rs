//! Files, through the folders that the host preopened.

use core::cell::{Cell, OnceCell};

use wasip2::filesystem::types::{
    Datetime, Descriptor, DescriptorFlags, DescriptorType, ErrorCode, OpenFlags, PathFlags,
};

use crate::path;
use crate::prelude::*;
use crate::source::{File, FileKind, Files, Stat};

pub struct Preopens {
    granted: Vec<(Rc<Descriptor>, String)>,
    mishaps: Rc<Mishaps>,
}

/// The errors of one query that concern more than the file at which they showed.
#[derive(Default)]
struct Mishaps {
    was_told_to_stop: Cell<bool>,
    first_fault: OnceCell<Error>,
}

impl Preopens {
    pub fn current() -> Self {
        let granted = wasip2::filesystem::preopens::get_directories().into_iter();
        let granted = granted.map(|(descriptor, path)| (Rc::new(descriptor), path)).collect();
        Self { granted, mishaps: Rc::default() }
    }

    /// The outermost preopen that holds `path`, and the path within it.
    fn find<'a>(&self, path: &'a str) -> Result<(&Descriptor, &'a str)> {
        let within = |root: &str| match root {
            "." if !path.starts_with('/') => path::within(path, root).or(Some(path)),
            _ => path::within(path, root),
        };
        let holders =
            self.granted.iter().filter_map(|(folder, root)| Some((folder, within(root)?)));
        let Some((folder, rest)) = holders.max_by_key(|(_, rest)| rest.len()) else {
            return Err(outside(path));
        };
        Ok((&**folder, if rest.is_empty() { "." } else { rest }))
    }

    /// A host may also grant a single file, which is then no way into its folder.
    fn granted_file(&self, path: &str) -> Option<&Rc<Descriptor>> {
        let (file, _) = self.granted.iter().find(|(_, root)| root == path)?;
        if file.get_type() == Ok(DescriptorType::RegularFile) { Some(file) } else { None }
    }

    fn open_at(&self, path: &str, flags: OpenFlags) -> Result<Descriptor> {
        let (folder, rest) = self.find(path)?;
        // A walk never leaves its way by a symlink, whereas a log may be named through one.
        let follow = if flags == OpenFlags::DIRECTORY {
            PathFlags::empty()
        } else {
            PathFlags::SYMLINK_FOLLOW
        };
        let opened = folder.open_at(follow, rest, flags, DescriptorFlags::READ);
        opened.map_err(|code| self.mishaps.error(path, code))
    }
}

impl Files for Preopens {
    fn roots(&self) -> Vec<&str> {
        self.granted.iter().map(|(_, root)| root.as_str()).collect()
    }

    fn stat(&self, path: &str) -> Result<Stat> {
        let stat = match self.granted_file(path) {
            // A file that was deleted stays open.
            Some(file) => file.stat().and_then(|stat| match stat.link_count {
                0 => Err(ErrorCode::NoEntry),
                _ => Ok(stat),
            }),
            None => {
                let (folder, rest) = self.find(path)?;
                folder.stat_at(PathFlags::SYMLINK_FOLLOW, rest)
            }
        };
        let stat = stat.map_err(|code| self.mishaps.error(path, code))?;
        // wasmtime gives the time of creation here. Other hosts give the last change of status,
        // which is no earlier.
        let created_nanos = nanos(stat.status_change_timestamp);
        let modified_nanos = nanos(stat.data_modification_timestamp);
        Ok(Stat { created_nanos, ..Stat::new(kind(stat.type_), stat.size, modified_nanos) })
    }

    fn list(&self, path: &str) -> Result<Vec<(String, FileKind)>> {
        /// A host that fails on every entry must not keep the loop going.
        const MAX_BAD_ENTRIES: usize = 10_000;
        let folder = self.open_at(path, OpenFlags::DIRECTORY)?;
        let stream = folder.read_directory().map_err(|code| self.mishaps.error(path, code))?;
        let mut entries = Vec::new();
        let mut bad_entries = 0;
        loop {
            match stream.read_directory_entry() {
                Ok(Some(entry)) => entries.push((entry.name, kind(entry.type_))),
                Ok(None) => return Ok(entries),
                // The entry has just vanished.
                Err(ErrorCode::NoEntry) if bad_entries < MAX_BAD_ENTRIES => bad_entries += 1,
                Err(ErrorCode::IllegalByteSequence) if bad_entries < MAX_BAD_ENTRIES => {
                    entries.push((String::new(), FileKind::Nameless));
                    bad_entries += 1;
                }
                Err(code) => return Err(self.mishaps.error(path, code)),
            }
        }
    }

    fn open(&self, path: &str) -> Result<Rc<dyn File>> {
        let descriptor = match self.granted_file(path) {
            Some(file) => file.clone(),
            None => Rc::new(self.open_at(path, OpenFlags::empty())?),
        };
        Ok(Rc::new(OpenFile { descriptor, path: path.to_owned(), mishaps: self.mishaps.clone() }))
    }

    fn was_told_to_stop(&self) -> bool {
        self.mishaps.was_told_to_stop.get()
    }

    fn first_fault(&self) -> Option<Error> {
        self.mishaps.first_fault.get().cloned()
    }
}

struct OpenFile {
    descriptor: Rc<Descriptor>,
    path: String,
    mishaps: Rc<Mishaps>,
}

impl File for OpenFile {
    fn read(&self, offset: u64, length: usize) -> Result<Vec<u8>> {
        match self.descriptor.read(length as u64, offset) {
            Ok((bytes, _is_at_end)) => Ok(bytes),
            Err(code) => Err(self.mishaps.error(&self.path, code)),
        }
    }

    /// Only the lower half: some hosts put the modification time in the upper.
    fn identity(&self) -> u64 {
        self.descriptor.metadata_hash().map_or(0, |hash| hash.lower)
    }
}

fn kind(kind: DescriptorType) -> FileKind {
    match kind {
        DescriptorType::RegularFile => FileKind::File,
        DescriptorType::Directory => FileKind::Folder,
        DescriptorType::SymbolicLink => FileKind::Symlink,
        _ => FileKind::Other,
    }
}

fn nanos(time: Option<Datetime>) -> i64 {
    let Some(Datetime { seconds, nanoseconds }) = time else { return 0 };
    (seconds as i64).saturating_mul(1_000_000_000).saturating_add(nanoseconds.into())
}

impl Mishaps {
    fn error(&self, path: &str, code: ErrorCode) -> Error {
        let error = error(path, code);
        if code == ErrorCode::Interrupted {
            self.was_told_to_stop.set(true);
        } else if matches!(error, Error::Other(_)) {
            self.first_fault.get_or_init(|| error.clone());
        }
        error
    }
}

fn outside(path: &str) -> Error {
    Error::OutsideRoots(format!(
        "{path} is not in a folder that may be read. Name a log in one, or grant its folder."
    ))
}

fn error(path: &str, code: ErrorCode) -> Error {
    match code {
        ErrorCode::NoEntry
        | ErrorCode::NotDirectory
        | ErrorCode::NameTooLong
        | ErrorCode::Invalid => Error::NotFound(format!(
            "{path} does not exist. Check the path; a new agent may not have written yet."
        )),
        ErrorCode::Loop => {
            Error::NotFound(format!("{path} is a cycle of symlinks. Name the log itself."))
        }
        // How a host refuses `..` and symlinks that would leave a preopen.
        ErrorCode::NotPermitted => outside(path),
        ErrorCode::Access => Error::Forbidden(format!(
            "{path} may not be read by this user. Give it read permission."
        )),
        other => Error::Other(format!(
            "{path} could not be read ({}). Check its disk and the limit on open files (ulimit \
             -n), and ask again.",
            other.name()
        )),
    }
}
