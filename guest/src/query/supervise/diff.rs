//! The edits that a call made to one file, read from its log again as `-` and `+` lines.

use crate::event::{Event, FileEdit, TextChange};
use crate::excerpt::Quoter;
use crate::log::Entries;
use crate::path;
use crate::prelude::*;
use crate::transcript::CallRecord;

/// It is masked and whole. It is empty where the log does not show what changed.
pub fn of_call(log: &mut Entries, call: &CallRecord, file: &str, quoter: Quoter) -> Result<String> {
    let mut edits = Vec::new();
    let mut asked_edits = Vec::new();
    if let Some(record) = log.record_at(call.place)? {
        record.with_call(call.part, |made| asked_edits = record.client.tools().edits(made));
    }
    for place in call.editing_steps() {
        let Some(record) = log.record_at(*place)? else { continue };
        record.events(&mut |event| {
            if let Event::Step(step) = event {
                edits.extend(record.client.tools().edits_of_step(&step));
            }
        });
    }
    // A step says what has happened, and a call only what was asked for.
    let edits = [edits, asked_edits].map(|edits| of_file(edits, file));
    let edits = edits.iter().find(|edits| !edits.is_empty()).map_or(&[][..], Vec::as_slice);
    let diffs: Vec<String> = edits.iter().map(|edit| lines(&edit.change, quoter)).collect();
    Ok(diffs.join("\n@@\n"))
}

/// A call may spell a path from any folder, so those count that spell the most of its end.
fn of_file(mut edits: Vec<FileEdit>, file: &str) -> Vec<FileEdit> {
    let fit = |edit: &FileEdit| {
        let spelled = path::resolve("", &edit.path);
        let spelled = spelled.trim_start_matches("../");
        if path::ends_with(file, spelled) { spelled.len() } else { 0 }
    };
    let best = edits.iter().map(fit).max().unwrap_or(0);
    edits.retain(|edit| best > 0 && fit(edit) == best);
    edits
}

fn lines(change: &TextChange, quoter: Quoter) -> String {
    let (old, new) = match change {
        TextChange::Diff(diff) => return quoter.masked(diff.trim_end_matches('\n')).into_owned(),
        // Each is masked whole, since the lines that stay the same may be what shows a secret.
        TextChange::Replace { old, new } => (quoter.masked(old), quoter.masked(new)),
    };
    let [old, new] = [&old, &new].map(|text| text.lines().collect::<Vec<_>>());
    let [mut old, mut new] = [&old[..], &new[..]];
    // If nothing but a secret has changed, all is shown.
    if old != new {
        while !old.is_empty() && old.first() == new.first() {
            old.split_off_first();
            new.split_off_first();
        }
        while !old.is_empty() && old.last() == new.last() {
            old.split_off_last();
            new.split_off_last();
        }
    }
    let removed = old.iter().map(|line| format!("-{line}"));
    removed.chain(new.iter().map(|line| format!("+{line}"))).collect::<Vec<_>>().join("\n")
}
