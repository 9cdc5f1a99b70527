//! `get-roots`.

use crate::path;
use crate::prelude::*;
use crate::session::Reader;
use crate::wit::roots::{Root, RootsReply};

pub fn roots(reader: &mut Reader) -> RootsReply {
    let (files, catalog) = (reader.files, reader.catalog());
    let describe = |root: &str| {
        let logs: Vec<_> =
            catalog.paths.iter().filter(|log| path::within(log, root).is_some()).collect();
        let count = logs.len() as u64;
        let written = reader.by_age(logs);
        Root {
            path: root.to_owned(),
            logs: count,
            bytes: written.iter().map(|(stat, _)| stat.size).fold(0, u64::saturating_add),
            last_written: written.first().map(|(stat, _)| stat.modified().as_seconds()),
        }
    };
    RootsReply {
        roots: files.roots().into_iter().map(describe).collect(),
        notes: reader.notes.take(),
    }
}
