//! What a call does to files.

use crate::path;
use crate::prelude::*;

/// Paths are absolute, or relative to the agent's folder.
#[derive(Debug, Default)]
pub struct Changes {
    /// By an editing tool or a patch, so for certain.
    pub edited: Vec<String>,
    /// As far as the text of a shell command shows.
    pub written_by_shell: Vec<String>,
    shell_progress: Progress,
}

/// Whether a success changes the work. Saving a command's own output to a file does not.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Progress {
    #[default]
    None,
    /// It may edit anything, as a program in a here-document may, but hardly by running again.
    IfNew,
    Certain,
}

impl Changes {
    pub fn by_shell(files: Vec<String>, progress: Progress) -> Self {
        Self { edited: Vec::new(), written_by_shell: files, shell_progress: progress }
    }

    pub fn is_empty(&self) -> bool {
        self.written_by_shell.is_empty() && self.progress() == Progress::None
    }

    pub fn progress(&self) -> Progress {
        if self.edited.is_empty() { self.shell_progress } else { Progress::Certain }
    }

    pub fn add(&mut self, mut more: Self) {
        self.edited.append(&mut more.edited);
        self.written_by_shell.append(&mut more.written_by_shell);
        self.shell_progress = self.shell_progress.max(more.shell_progress);
    }

    pub fn forget_shell(&mut self) {
        self.written_by_shell.clear();
        self.shell_progress = Progress::None;
    }

    pub fn seen_from(mut self, folder: &str) -> Self {
        for file in self.edited.iter_mut().chain(&mut self.written_by_shell) {
            *file = path::resolve(folder, file);
        }
        self
    }

    /// Each file, and whether it is certain.
    pub fn files(&self) -> impl Iterator<Item = (&str, bool)> {
        let edited = self.edited.iter().map(|file| (file.as_str(), true));
        edited.chain(self.written_by_shell.iter().map(|file| (file.as_str(), false)))
    }

    /// Roughly its size in bytes.
    pub fn weight(&self) -> usize {
        self.files().map(|(file, _)| size_of::<String>() + file.len()).sum()
    }
}
