//! Where Gemini CLI puts its logs. Up to 0.38 they end in `.json`.
//!
//! ```text
//! <project>/.project_root                                 the working folder
//! <project>/chats/session-<minute>-<start of id>.jsonl
//! <project>/chats/<id of the parent>/<agent>.jsonl
//! ```

use super::Gemini;
use crate::client::{FilePath, Finder, LogRef, LogRole, SessionPlace, Surroundings, is_uuid, stem};
use crate::path;
use crate::prelude::*;

const CHATS: &str = "chats";
const CHARS_OF_ID_IN_NAME: usize = 8;

pub fn log_at(file: FilePath) -> Option<LogRef> {
    if start_of_id(file).is_some() {
        return Some(LogRef::new(file.whole, Some(&Gemini), LogRole::Main, None));
    }
    if !is_uuid(file.folder_name) || path::split(file.outer_folder).1 != CHATS {
        return None;
    }
    let agent = without_ending(file.name)?;
    let session = Some((file.folder_name.to_owned(), file.outer_folder.to_owned()));
    Some(LogRef {
        session,
        ..LogRef::new(file.whole, Some(&Gemini), LogRole::Subagent, Some(agent))
    })
}

pub fn start_of_id(file: FilePath<'_>) -> Option<&str> {
    if file.folder_name != CHATS {
        return None;
    }
    let (_minute, start) = without_ending(file.name.strip_prefix("session-")?)?.rsplit_once('-')?;
    if start.len() == CHARS_OF_ID_IN_NAME { Some(start) } else { None }
}

fn without_ending(name: &str) -> Option<&str> {
    stem(name).or(name.strip_suffix(".json"))
}

pub fn surroundings(file: FilePath, finder: &mut dyn Finder) -> Option<Surroundings> {
    let chats = if file.folder_name == CHATS { file.folder } else { file.outer_folder };
    let cwd = finder.text_file(&path::join(path::split(chats).0, ".project_root"))?;
    Some(Surroundings { cwd: Some(cwd).filter(|cwd| !cwd.is_empty()), model: None })
}

/// A subagent cannot launch another.
pub fn members(session: &SessionPlace, finder: &mut dyn Finder) -> Vec<LogRef> {
    if !is_uuid(session.id) {
        return Vec::new();
    }
    finder.logs_under(&path::join(session.folder, session.id), &|_| false)
}
