//! The shell command that resumes a session. Its parts come from a log, and a person will paste it.

use super::Session;
use crate::action::shell;
use crate::path;
use crate::prelude::*;

const MAX_FOLDER_BYTES: usize = 300;

impl Session {
    /// `None` for a session that its client could not find again.
    pub fn resume_command(&self) -> Option<String> {
        let client = self.top().client.filter(|client| client.is_session_id(&self.id))?;
        let resume = format!("{} {}", client.resume_command(), self.id);
        match self.folder.as_deref().and_then(as_word) {
            Some(folder) => Some(format!("cd {folder} && {resume}")),
            None => Some(resume),
        }
    }
}

/// `None` unless the folder can be spelled so that every shell of its system takes it as it is.
fn as_word(folder: &str) -> Option<String> {
    if folder.len() > MAX_FOLDER_BYTES {
        return None;
    }
    if path::is_windows(folder) {
        let is_plain = folder.chars().all(|c| c.is_alphanumeric() || " _-.:\\/".contains(c));
        return if is_plain {
            Some(format!("\"{}\"", folder.trim_end_matches('\\')))
        } else {
            None
        };
    }
    // Within single quotes, fish still obeys a backslash.
    let is_safe =
        folder.starts_with('/') && !folder.contains(|c: char| c.is_control() || c == '\\');
    if is_safe { Some(shell::quoted(folder)) } else { None }
}
