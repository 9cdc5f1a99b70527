//! A look at the end of a log, without reading up to it.

use super::log_file::read_fully;
use super::{Files, Kind, trimmed};
use crate::json::{Json, Scanner};

/// Calls `visit` with each line of JSON in the last `bytes` of a plain file. Anything else has none.
pub fn last_lines(files: &dyn Files, path: &str, bytes: u64, visit: &mut dyn FnMut(Json)) {
    let Some(stat) = files.stat(path).ok().filter(|stat| stat.kind == Kind::File) else { return };
    let start = stat.size.saturating_sub(bytes);
    let Ok(tail) =
        files.open(path).and_then(|file| read_fully(&*file, start, (stat.size - start) as usize))
    else {
        return;
    };
    let mut scanner = Scanner::default();
    for line in tail.split(|byte| *byte == b'\n').skip(usize::from(start > 0)) {
        if let Ok(line) = scanner.scan(trimmed(line)) {
            visit(line);
        }
    }
}
