//! `read-line`.

use super::passage;
use super::tail::MAX_REPLY_BYTES;
use crate::format::Record;
use crate::json::Json;
use crate::prelude::*;
use crate::source::{Files, LogFile, Records};
use crate::wit::tail::{LineOptions, LineReply};
use crate::words;

const DEFAULT_CHARS: u32 = 20_000;

pub fn read_line(
    files: &dyn Files,
    path: &str,
    line: u64,
    options: Option<LineOptions>,
) -> Result<LineReply> {
    let offset = options.and_then(|options| options.offset).unwrap_or(0);
    let max_chars = options.and_then(|options| options.max_chars).unwrap_or(DEFAULT_CHARS);
    if line == 0 || max_chars == 0 {
        let name = if line == 0 { "line" } else { "max_chars" };
        return Err(Error::InvalidArgument(format!("{name} is 0. Pass 1 or more.")));
    }
    let log = LogFile::open(files, path)?;
    let mut records = Records::new(&log)?;
    records.skip_to(line)?;
    let Some((_, value)) = records.next()?.filter(|(place, _)| place.line == line) else {
        let last = records.progress.last_line();
        return Err(Error::NotFound(format!(
            "{path} has no line {line}: its last complete line is {last}. Ask for an earlier one."
        )));
    };
    let value =
        value.map_err(|damage| damage.error(path, line, "The other lines can still be read."))?;
    let (kind, text) = readable(value);

    let rest = &text[words::start(&text, usize::try_from(offset).unwrap_or(usize::MAX)).len()..];
    let part = words::start(rest, max_chars as usize);
    if part.len() > MAX_REPLY_BYTES {
        return Err(Error::TooLarge(
            "the reply passes 8 MiB. Set a smaller max_chars, and go on with offset.".into(),
        ));
    }
    let next_offset = (part.len() < rest.len()).then(|| offset + u64::from(max_chars));
    let notes = Vec::from_iter((kind == "other").then(|| why_empty(value)));
    Ok(LineReply { line, kind: kind.into(), text: part.to_owned(), next_offset, notes })
}

/// The line's passages with a blank line between them, and the kind of the first that is not an aside.
fn readable(line: Json<'_>) -> (&'static str, Cow<'_, str>) {
    let (mut kind, mut text) = ("other", Cow::Borrowed(""));
    if let Some(record) = Record::of(line) {
        record.events(&mut |event| {
            let Some(own_kind) = passage::kind(&event) else { return };
            if matches!(kind, "other" | "system" | "thinking") {
                kind = own_kind;
            }
            match passage::text(&event, true) {
                part if text.is_empty() => text = part,
                part => text.to_mut().extend(["\n\n", &part]),
            }
        });
    }
    (kind, text)
}

fn why_empty(line: Json) -> String {
    match Record::of(line) {
        Some(record) => format!(
            "This is a record of type {}, with no prompt, text, call or result.",
            words::clip(record.kind(), 60)
        ),
        None if line.exists() => "This line is JSON, but no record of a known log format.".into(),
        None => "This line is blank.".into(),
    }
}
