//! `get_changed_files`.

use alloc::collections::BTreeMap;

use super::diff;
use crate::api::{Change, ChangedFile, ChangedFiles, FilesReply};
use crate::excerpt::Quoter;
use crate::log::Log;
use crate::notes::Note;
use crate::path;
use crate::prelude::*;
use crate::query::inspect::interleave;
use crate::query::page::{Page, Rows};
use crate::query::{Answer, QueryContext};
use crate::session::{Agent, Reader, Session, named_or_own_session};
use crate::transcript::{CallRecord, Detail};
use crate::words::flag;

const DIFF_CHARS: usize = 2000;

/// By the comparable form of their paths.
type Files<'a> = BTreeMap<Cow<'a, str>, ChangedFile>;

impl Answer for ChangedFiles {
    fn answer(self, context: &mut QueryContext) -> Result<FilesReply> {
        let reader = &mut context.reader;
        let (session, chosen_by) = named_or_own_session(
            reader,
            self.session_id.as_ref(),
            &context.caller,
            Detail::Activity,
        )?;
        let mut files = changed_files(&session, reader.quoter);
        let page = Page::new(self.offset, self.limit);
        let page = match &self.path {
            None => page.of(files.into_values().collect(), "files", &mut reader.notes),
            Some(wanted) => {
                let total = files.len() as u64;
                files.retain(|path, _| path::ends_with(path, wanted.trim_start_matches("./")));
                if files.is_empty() {
                    reader.notes.add(Note::NoSuchFileChanged { total });
                }
                with_changes(&session, files, page, reader)
            }
        };
        Ok(FilesReply {
            session_id: session.id.clone(),
            chosen_by,
            files: page.rows,
            next_offset: page.next_offset,
            notes: context.take_notes(),
        })
    }
}

fn changed_files(session: &Session, quoter: Quoter) -> Files<'_> {
    let mut files = Files::new();
    for agent in &session.agents {
        for (path, is_certain) in agent.calls().flat_map(CallRecord::changed_files) {
            let file = files.entry(path::comparable(path)).or_insert_with(|| ChangedFile {
                path: quoter.whole(path),
                agents: Vec::new(),
                edits: 0,
                certain: false,
                changes: None,
            });
            file.edits += 1;
            file.certain |= is_certain;
            if !file.agents.iter().rev().any(|id| *id == agent.id) {
                file.agents.push(agent.id.clone());
            }
        }
    }
    files
}

/// Here a page is one of changes, and has the files that those belong to.
fn with_changes(
    session: &Session,
    mut files: Files,
    page: Page,
    reader: &mut Reader,
) -> Rows<ChangedFile> {
    let mut edits = Vec::new();
    for (index, agent) in session.agents.iter().enumerate() {
        for call in agent.calls() {
            let mut changed: Vec<_> = call.changed_files().collect();
            changed.retain(|(path, _)| files.contains_key(&*path::comparable(path)));
            // A call that changed a file twice has one diff of both, and a certain change first.
            changed.sort_by_key(|(path, is_certain)| (*path, !is_certain));
            changed.dedup_by_key(|(path, _)| *path);
            edits.extend(changed.into_iter().map(|file| (index, call, file)));
        }
    }
    let edits = interleave(edits, |(agent, call, _)| (*agent, call.time));
    let total = edits.len();
    let page = page.rows(edits, |_, (agent, call, (path, is_certain))| {
        (path, change(reader, &session.agents[agent], call, path, is_certain))
    });
    if page.next_offset.is_some() {
        reader.notes.add(Note::PartOfList { shown: page.rows.len(), total, of: "changes" });
    }
    for (path, change) in page.rows {
        if let Some(file) = files.get_mut(&*path::comparable(path)) {
            file.changes.get_or_insert_default().push(change);
        }
    }
    let rows = files.into_values().filter(|file| file.changes.is_some()).collect();
    Rows { rows, next_offset: page.next_offset }
}

fn change(
    reader: &mut Reader,
    agent: &Agent,
    call: &CallRecord,
    path: &str,
    is_certain: bool,
) -> Change {
    let read_diff = || {
        let log = Log::open(reader.files, &agent.path)?;
        diff::of_call(&mut log.entries()?, call, path, reader.quoter)
    };
    let diff = if is_certain { read_diff() } else { Ok(String::new()) };
    let diff = diff.inspect_err(|error| reader.notes.unreadable(&agent.path, error));
    let diff = reader.quoter.page(&*diff.unwrap_or_default(), 0, DIFF_CHARS);
    Change {
        agent_id: agent.id.clone(),
        line: call.place.line,
        command: if is_certain { None } else { Some(call.summary.clone()) },
        truncated: flag(diff.is_cut),
        diff: diff.content,
    }
}
