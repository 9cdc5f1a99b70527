//! The export `get-roots`, which is no tool.

use super::QueryContext;
use crate::path;
use crate::prelude::*;
use crate::source::FileKind;
use crate::wit::bindings::subwatch::logs::roots::{Root, RootsReply};

pub fn roots(context: &mut QueryContext) -> RootsReply {
    let reader = &mut context.reader;
    let catalog = reader.catalog();
    reader.note_what_catalog_lacks();
    let mut roots = Vec::new();
    for root in reader.files.roots() {
        let logs = || catalog.logs.iter().filter(|log| path::within(&log.path, root).is_some());
        let written = reader.by_age(logs());
        let bytes = match written.first() {
            // The logs in a database have no size of their own.
            Some(first) if first.stat.kind == FileKind::Made => {
                reader.files.stat(root).map_or(0, |database| database.size)
            }
            _ => written.iter().map(|log| log.stat.size).fold(0, u64::saturating_add),
        };
        roots.push(Root {
            path: root.to_owned(),
            logs: logs().count() as u64,
            bytes,
            last_written: written.first().map(|log| log.written.as_seconds()),
        });
    }
    RootsReply { roots, notes: context.take_notes() }
}
