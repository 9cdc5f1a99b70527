//! `get_changed_files`.

use alloc::collections::BTreeMap;

use crate::api::{ChangedFile, ChangedFiles, FilesReply};
use crate::prelude::*;
use crate::query::page::Page;
use crate::query::{Answer, QueryContext};
use crate::session::named_or_own_session;
use crate::transcript::CallRecord;
use crate::{excerpt, path};

impl Answer for ChangedFiles {
    fn answer(self, context: &mut QueryContext) -> Result<FilesReply> {
        let (session, chosen_by) =
            named_or_own_session(&mut context.reader, self.session_id.as_ref(), &context.caller)?;
        let mut files = BTreeMap::<Cow<str>, ChangedFile>::new();
        for agent in &session.agents {
            for (path, is_certain) in agent.calls().flat_map(CallRecord::changed_files) {
                let file = files.entry(path::comparable(path)).or_insert_with(|| unchanged(path));
                file.edits += 1;
                file.certain |= is_certain;
                if !file.agents.iter().rev().any(|id| *id == agent.id) {
                    file.agents.push(agent.id.clone());
                }
            }
        }
        let files = files.into_values().collect();
        let page = Page::new(self.offset, self.limit).of(files, "files", &mut context.reader.notes);
        Ok(FilesReply {
            session_id: session.id,
            chosen_by,
            files: page.rows,
            next_offset: page.next_offset,
            notes: context.take_notes(),
        })
    }
}

fn unchanged(path: &str) -> ChangedFile {
    ChangedFile { path: excerpt::whole(path), agents: Vec::new(), edits: 0, certain: false }
}
