//! `get-changed-files`.

use alloc::collections::BTreeMap;

use crate::prelude::*;
use crate::query::page::Page;
use crate::session::Reader;
use crate::wit::supervise::{ChangedFile, FilesOptions, FilesReply};

pub fn changed_files(
    reader: &mut Reader,
    session: Option<&str>,
    options: Option<FilesOptions>,
) -> Result<FilesReply> {
    let FilesOptions { caller, offset, limit } =
        options.unwrap_or(FilesOptions { caller: None, offset: None, limit: None });
    let (session, chosen_by) = reader.named_or_own_session(session, caller.as_ref())?;
    let mut files = BTreeMap::<&str, ChangedFile>::new();
    for agent in &session.agents {
        for call in agent.calls().filter(|call| call.changed_files()) {
            for path in &call.writes {
                let file = files.entry(path).or_insert_with(|| ChangedFile {
                    path: path.clone(),
                    agents: Vec::new(),
                    edits: 0,
                    certain: false,
                });
                file.edits += 1;
                file.certain |= call.writes_are_certain;
                if !file.agents.iter().rev().any(|id| *id == agent.id) {
                    file.agents.push(agent.id.clone());
                }
            }
        }
    }
    let (files, next_offset) = Page::new(offset, limit).noted_rows(
        files.into_values(),
        "files",
        &mut reader.notes,
        |_, file| file,
    );
    Ok(FilesReply {
        session_id: session.id.clone(),
        chosen_by,
        files,
        next_offset,
        notes: reader.notes.take(),
    })
}
