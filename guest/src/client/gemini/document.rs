//! Up to 0.38 a chat is one indented document, which is written anew at each change. It is read as
//! the lines that later versions write: a header, and then one line for each message.

use crate::json::Json;
use crate::log::trimmed;
use crate::prelude::*;

/// The members before `messages` take up about 250 bytes.
const MAX_HEADER_BYTES: usize = 2048;

/// The header of the later form is closed before any message begins.
pub fn begins(start: &[u8]) -> bool {
    let start = &start[..start.len().min(MAX_HEADER_BYTES)];
    let header = start.split(|byte| *byte == b'}').next().unwrap_or_default();
    let has = |name: &[u8]| memchr::memmem::find(header, name).is_some();
    has(b"\"projectHash\"") && has(b"\"messages\"")
}

pub fn as_lines(text: &[u8]) -> Option<Vec<u8>> {
    let document = Json::parse(trimmed(text.trim_ascii())).ok()?;
    let mut lines = vec![b'{'];
    for (name, value) in document.members().filter(|(name, _)| name.raw() != b"messages") {
        if lines.len() > 1 {
            lines.push(b',');
        }
        lines.extend([b"\"", name.raw(), b"\":"].concat());
        append_on_one_line(value, &mut lines);
    }
    lines.extend(b"}\n");
    for message in document.get("messages").items() {
        append_on_one_line(message, &mut lines);
        lines.push(b'\n');
    }
    Some(lines)
}

/// No string of JSON holds a line break, so all that lies around one is indentation.
fn append_on_one_line(value: Json, lines: &mut Vec<u8>) {
    for piece in value.raw().split(|byte| *byte == b'\n') {
        lines.extend(piece.trim_ascii());
    }
}
