//! The `.meta.json` beside a subagent's log.

use crate::action::description_of;
use crate::client::{Finder, LogRef, Sidecar, stem};
use crate::json::Json;
use crate::prelude::*;

/// `None` if the file is missing or damaged. The logs have other links.
pub fn beside(log: &LogRef, finder: &mut dyn Finder) -> Option<Sidecar> {
    if !log.is_below_main() {
        return None;
    }
    let text = finder.json_file(&format!("{}.meta.json", stem(&log.path)?))?;
    let meta = Json::parse(&text).ok()?;
    let [call, parent, description, name, kind] =
        meta.pick(["toolUseId", "parentAgentId", "description", "name", "agentType"]);
    let words = [description, name, kind].into_iter().find(|words| words.key().is_some());
    Some(Sidecar {
        launched_by: call.key(),
        parent: parent.string(),
        description: words.and_then(description_of),
        wording: words.and_then(Json::key),
    })
}
