//! The folders whose logs may be read, and the paths that lead into them.

use std::io::ErrorKind::{NotADirectory, NotFound};
use std::path::{Component, Path, PathBuf};
use std::{env, fs, io};

use crate::{ErrorKind, Result, clients};

/// As Linux's own limit; more is a cycle.
const MAX_SYMLINKS: usize = 40;

/// The only folders that a query can read. One that does not exist yet is picked up when it does.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Roots(Vec<PathBuf>);

impl Roots {
    /// These folders, with all that lies under them. A file that ends in `.db`, `.sqlite` or
    /// `.sqlite3` is read as OpenCode's database.
    pub fn new(folders: impl IntoIterator<Item = impl Into<PathBuf>>) -> Self {
        let absolute = |folder: PathBuf| std::path::absolute(&folder).unwrap_or(folder);
        Self(folders.into_iter().map(|folder| absolute(expand_home(&folder.into()))).collect())
    }

    /// Where Claude Code, Codex, Gemini CLI, Copilot CLI, pi and Qwen Code keep their logs, going
    /// by each one's own variables and the home folder.
    pub fn standard() -> Self {
        Self::new(clients::log_folders())
    }

    /// With OpenCode's database too, which has tables for access tokens beside those of sessions.
    /// The sandbox gets that file and its write-ahead log, and nothing else of their folder.
    pub fn with_opencode(self) -> Self {
        Self::new(self.0.into_iter().chain(clients::opencode_databases()))
    }

    /// The folders, as they were given.
    pub fn folders(&self) -> &[PathBuf] {
        &self.0
    }

    /// The folders at this moment, with symlinks resolved.
    pub(crate) fn resolved(&self) -> ResolvedRoots {
        let mut folders: Vec<PathBuf> = self.0.iter().map(|folder| real_path(folder)).collect();
        folders.sort();
        folders.dedup();
        ResolvedRoots(folders)
    }

    /// A note for each root that is there and cannot be opened. The guest never hears of those.
    pub(crate) fn notes(&self) -> Vec<String> {
        let mut notes = Vec::new();
        for folder in &self.0 {
            if let Err(error) = try_to_open(folder)
                && !matches!(error.kind(), NotFound | NotADirectory)
            {
                let folder = folder.display();
                notes.push(format!("Left out: the root {folder} cannot be read ({error})."));
            }
        }
        notes
    }
}

pub(crate) struct ResolvedRoots(Vec<PathBuf>);

impl ResolvedRoots {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Each folder with the name that the guest knows it by.
    pub fn preopens(&self) -> impl Iterator<Item = (&Path, String)> {
        self.0.iter().map(|folder| (folder.as_path(), guest_path(folder)))
    }

    /// What to tell the guest for a path or an id. The guest cannot follow an absolute symlink.
    pub fn locate(&self, name: &str) -> Result<String> {
        if !name.contains(std::path::is_separator) || clients::is_task_name(name) {
            return Ok(name.to_owned());
        }
        let path = expand_home(Path::new(name));
        if !path.is_absolute() {
            let cause = format!("{name} is a relative path. Give an absolute path, or an id.");
            return Err(ErrorKind::InvalidArgument.because(cause));
        }
        let real = real_path(&path);
        let holders = || self.0.iter().filter(|root| real.starts_with(root));
        let is_inside = holders().next().is_some();
        if clients::is_task_link(&path) && !(is_inside && real.is_file()) {
            return Ok(guest_path(&path));
        }
        if !is_inside {
            return Err(self.outside());
        }
        if !holders().any(|root| root.exists()) {
            // The guest is given no such root, and would call the path an outside one.
            let cause = format!("{name} does not exist, nor does its folder. Check the path.");
            return Err(ErrorKind::NotFound.because(cause));
        }
        Ok(guest_path(&real))
    }

    fn outside(&self) -> crate::Error {
        // Most people have few of the clients.
        let has_any = self.0.iter().any(|root| root.exists());
        let roots = self.0.iter().filter(|root| !has_any || root.exists());
        let roots: Vec<_> = roots.map(|root| root.display().to_string()).collect();
        let roots = if roots.is_empty() { "there is none".into() } else { roots.join(", ") };
        ErrorKind::OutsideRoots.because(format!(
            "that path does not lead into a folder that subwatch may read ({roots}). Name a log in \
             one of them, or start subwatch with --root."
        ))
    }
}

pub(crate) fn is_database(path: &Path) -> bool {
    let ending = path.extension().and_then(|ending| ending.to_str());
    matches!(ending, Some("db" | "sqlite" | "sqlite3")) && path.is_file()
}

/// The database that a path leads to or into.
#[cfg(feature = "cli")]
pub(crate) fn database_around(path: &Path) -> Option<&Path> {
    path.ancestors().find(|ancestor| is_database(ancestor))
}

pub(crate) fn write_ahead_log_of(database: &Path) -> PathBuf {
    let mut path = database.as_os_str().to_owned();
    path.push("-wal");
    path.into()
}

pub(crate) fn try_to_open(root: &Path) -> io::Result<()> {
    if !is_database(root) {
        return fs::read_dir(root).map(drop);
    }
    fs::File::open(root)?;
    // Without its write-ahead log, a database would show an earlier state and no sign of that.
    match fs::File::open(write_ahead_log_of(root)) {
        Err(error) if error.kind() != NotFound => Err(error),
        _ => Ok(()),
    }
}

pub(crate) fn expand_home(path: &Path) -> PathBuf {
    match (path.strip_prefix("~"), env::home_dir()) {
        (Ok(rest), Some(home)) => home.join(rest),
        _ => path.to_owned(),
    }
}

/// The absolute `path` with its symlinks resolved, as far as it exists. Where a link leads must not
/// depend on whether its target exists, or errors would tell what lies outside the roots.
pub(crate) fn real_path(path: &Path) -> PathBuf {
    if let Ok(real) = canonical(path) {
        return real;
    }
    let mut real = PathBuf::new();
    let mut rest = path.to_owned();
    let mut links_followed = 0;
    loop {
        let mut parts = rest.components();
        let Some(part) = parts.next() else { return real };
        let mut after = parts.as_path().to_owned();
        match part {
            Component::CurDir => {}
            Component::ParentDir => _ = real.pop(),
            _ => real.push(part),
        }
        // On Windows a folder also answers to other letter case, and to a short name.
        if cfg!(windows)
            && matches!(part, Component::Normal(_))
            && let Ok(usual) = canonical(&real)
        {
            real = usual;
        }
        if links_followed < MAX_SYMLINKS
            && let Ok(target) = fs::read_link(&real)
        {
            real.pop();
            after = target.join(after);
            links_followed += 1;
        }
        rest = after;
    }
}

/// On Windows the system's answer begins with `\\?\`. Given a whole path, dunce keeps that above
/// 260 characters, and a deep log would seem to lie outside its root. So it gets the drive alone.
fn canonical(path: &Path) -> io::Result<PathBuf> {
    let real = fs::canonicalize(path)?;
    let drive = real.ancestors().last().unwrap_or(&real);
    let mut usual = dunce::simplified(drive).to_owned();
    usual.extend(real.components().skip(drive.components().count()));
    Ok(usual)
}

/// The guest's paths are the host's, with `/` on every system.
pub(crate) fn guest_path(path: &Path) -> String {
    path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
}
