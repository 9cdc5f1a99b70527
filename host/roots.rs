//! The folders whose logs may be read, and the paths that lead into them.

use std::path::{Component, Path, PathBuf};
use std::{env, fs};

use crate::{ErrorKind, Result};

/// As Linux's own limit; more is a cycle.
const MAX_SYMLINKS: usize = 40;

/// The only folders that a query can read. One that does not exist yet is picked up when it appears.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Roots(Vec<PathBuf>);

impl Roots {
    /// These folders, with all that lies under them.
    pub fn new(folders: impl IntoIterator<Item = impl Into<PathBuf>>) -> Self {
        let absolute = |folder: PathBuf| std::path::absolute(&folder).unwrap_or(folder);
        Self(folders.into_iter().map(|folder| absolute(expand_home(&folder.into()))).collect())
    }

    /// Where Claude Code and Codex keep their logs, going by `CLAUDE_CONFIG_DIR`, `CODEX_HOME` and the home folder.
    pub fn standard() -> Self {
        let set = |name| {
            env::var_os(name)
                .filter(|value| !value.is_empty())
                .map(|folder| vec![PathBuf::from(folder)])
        };
        let at_home = |folders: &[&str]| {
            env::home_dir().iter().flat_map(|home| folders.iter().map(|f| home.join(f))).collect()
        };
        let claude: Vec<PathBuf> =
            set("CLAUDE_CONFIG_DIR").unwrap_or_else(|| at_home(&[".claude", ".config/claude"]));
        let codex: Vec<PathBuf> = set("CODEX_HOME").unwrap_or_else(|| at_home(&[".codex"]));
        let codex =
            codex.iter().flat_map(|home| [home.join("sessions"), home.join("archived_sessions")]);
        Self::new(claude.iter().map(|config| config.join("projects")).chain(codex))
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
}

pub(crate) struct ResolvedRoots(Vec<PathBuf>);

impl ResolvedRoots {
    /// Each folder with the name that the guest knows it by.
    pub fn preopens(&self) -> impl Iterator<Item = (&Path, String)> {
        self.0.iter().map(|folder| (folder.as_path(), guest_path(folder)))
    }

    /// What to tell the guest for a path or an id. The guest cannot follow an absolute symlink.
    pub fn locate(&self, name: &str) -> Result<String> {
        let path = expand_home(Path::new(name));
        if !name.contains(std::path::is_separator) {
            return Ok(name.to_owned());
        }
        if !path.is_absolute() {
            return Err(ErrorKind::InvalidArgument
                .because(format!("{name} is a relative path. Give an absolute path, or an id.")));
        }
        let real = real_path(&path);
        let is_inside = self.0.iter().any(|root| real.starts_with(root));
        if is_task_output(&path) && !(is_inside && real.is_file()) {
            // The guest finds the agent by the name alone, and never opens this path.
            return Ok(guest_path(&path));
        }
        if is_inside && !self.0.iter().any(|root| real.starts_with(root) && root.exists()) {
            // The guest is given no such root, and would call the path an outside one.
            return Err(ErrorKind::NotFound
                .because(format!("{name} does not exist, nor does its folder. Check the path.")));
        }
        if is_inside {
            return Ok(guest_path(&real));
        }
        let roots: Vec<_> = self.0.iter().map(|root| root.display().to_string()).collect();
        Err(ErrorKind::OutsideRoots.because(format!(
            "that path does not lead into a folder that subwatch may read ({}). Name a log in one of them, or start subwatch with --root.",
            if roots.is_empty() { "there is none".into() } else { roots.join(", ") }
        )))
    }
}

/// Whether this is the `tasks/<agent id>.output` that Claude Code gives a parent.
pub(crate) fn is_task_output(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "output")
        && path.parent().is_some_and(|folder| folder.ends_with("tasks"))
}

pub(crate) fn expand_home(path: &Path) -> PathBuf {
    path.strip_prefix("~")
        .ok()
        .zip(env::home_dir())
        .map_or_else(|| path.to_owned(), |(rest, home)| home.join(rest))
}

/// The absolute `path` with its symlinks resolved, as far as it exists. Where a link leads must not
/// depend on whether its target exists, or errors would tell what lies outside the roots.
pub(crate) fn real_path(path: &Path) -> PathBuf {
    if let Ok(real) = dunce::canonicalize(path) {
        return real;
    }
    let (mut real, mut rest, mut links) = (PathBuf::new(), path.to_owned(), 0);
    loop {
        let mut parts = rest.components();
        let Some(part) = parts.next() else { return real };
        let mut after = parts.as_path().to_owned();
        match part {
            Component::CurDir => {}
            Component::ParentDir => _ = real.pop(),
            _ => real.push(part),
        }
        if let Some(target) = fs::read_link(&real).ok().filter(|_| links < MAX_SYMLINKS) {
            real.pop();
            (after, links) = (target.join(after), links + 1);
        }
        rest = after;
    }
}

/// The guest's paths are the host's, with `/` on every system.
pub(crate) fn guest_path(path: &Path) -> String {
    path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
}
