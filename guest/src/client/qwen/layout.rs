//! Where Qwen Code puts its logs, and what it keeps beside those of subagents.
//!
//! ```text
//! <project>/chats/<session>.jsonl                      or in chats/archive
//! <project>/subagents/<session>/agent-<id>.jsonl       and agent-<id>.meta.json
//! ```

use super::Qwen;
use crate::action::description_of;
use crate::client::{
    FilePath, Finder, LogRef, LogRole, SessionPlace, Sidecar, Surroundings, is_uuid, stem,
};
use crate::event::Verdict;
use crate::json::Json;
use crate::path;
use crate::prelude::*;

const CHATS: &str = "chats";
const SUBAGENTS: &str = "subagents";

pub fn log_at(file: FilePath) -> Option<LogRef> {
    if project_of_chats(file.folder).is_some() {
        let session = stem(file.name).filter(|name| is_uuid(name))?;
        return Some(LogRef::new(file.whole, Some(&Qwen), LogRole::Main, Some(session)));
    }
    let agent = subagent_at(file)?;
    let chats = path::join(path::split(file.outer_folder).0, CHATS);
    let session = Some((file.folder_name.to_owned(), chats));
    Some(LogRef { session, ..LogRef::new(file.whole, Some(&Qwen), LogRole::Subagent, Some(agent)) })
}

fn subagent_at(file: FilePath<'_>) -> Option<&str> {
    if !is_uuid(file.folder_name) || path::split(file.outer_folder).1 != SUBAGENTS {
        return None;
    }
    stem(file.name)?.strip_prefix("agent-")
}

fn project_of_chats(folder: &str) -> Option<&str> {
    let (project, name) = path::split(folder.strip_suffix("/archive").unwrap_or(folder));
    if name == CHATS { Some(project) } else { None }
}

pub fn members(session: &SessionPlace, finder: &mut dyn Finder) -> Vec<LogRef> {
    let Some(project) = project_of_chats(session.folder).filter(|_| is_uuid(session.id)) else {
        return Vec::new();
    };
    finder.logs_under(&path::join(&path::join(project, SUBAGENTS), session.id), &|_| false)
}

fn meta_of(file: FilePath, finder: &mut dyn Finder) -> Option<Rc<[u8]>> {
    subagent_at(file)?;
    finder.json_file(&format!("{}.meta.json", stem(file.whole)?))
}

/// A subagent's own lines name no model.
pub fn surroundings(file: FilePath, finder: &mut dyn Finder) -> Option<Surroundings> {
    let text = meta_of(file, finder)?;
    let model = Json::parse(&text).ok()?.get("persistedCliFlags").get("model").string();
    Some(Surroundings { cwd: None, model })
}

pub fn sidecar(path: &str, finder: &mut dyn Finder) -> Option<Sidecar> {
    let text = meta_of(FilePath::new(path), finder)?;
    let [call, parent, description, status] =
        Json::parse(&text).ok()?.pick(["toolUseId", "parentAgentId", "description", "status"]);
    let verdict = match &*status.word() {
        "completed" => Some(Verdict::Completed),
        "failed" => Some(Verdict::Failed),
        "cancelled" => Some(Verdict::Stopped),
        _ => None,
    };
    Some(Sidecar {
        launched_by: call.key(),
        parent: parent.string(),
        description: description_of(description, finder.quoter()),
        wording: description.key(),
        verdict,
        ..Sidecar::default()
    })
}
