//! `read_line`.

use super::readable::{self, Arguments};
use super::{Answer, MAX_REPLY_BYTES, QueryContext};
use crate::api::{LineReply, ReadLine, TextKind};
use crate::log::{Content, Entry, Log};
use crate::notes::Note;
use crate::prelude::*;
use crate::{session, words};

const DEFAULT_CHARS: u32 = 20_000;

impl Answer for ReadLine {
    fn answer(self, context: &mut QueryContext) -> Result<LineReply> {
        let line = self.line;
        let offset = self.offset.unwrap_or(0);
        let max_chars = self.max_chars.unwrap_or(DEFAULT_CHARS);
        if line == 0 || max_chars == 0 {
            let name = if line == 0 { "line" } else { "max_chars" };
            return Err(Error::InvalidArgument(format!("`{name}` is 0. Pass 1 or more.")));
        }
        let path = session::log_holding(&mut context.reader, &self.path.0)?.path;
        let log = Log::open(context.reader.files, &path)?;
        let mut entries = log.entries()?;
        entries.skip_to(line)?;
        let read = match entries.next()? {
            Some(Entry { place, content }) if place.line == line => match content {
                Content::Damaged(damage) => {
                    return Err(damage.error(&path, line, "The other lines can still be read."));
                }
                content => {
                    let (kind, text) = text_of(&content, &self, context)?;
                    let offset = usize::try_from(offset).unwrap_or(usize::MAX);
                    Some((kind, context.exact_quoter.page(&*text, offset, max_chars as usize)))
                }
            },
            _ => None,
        };
        entries.ensure_known_client()?;
        let Some((kind, page)) = read else {
            return Err(Error::NotFound(format!(
                "{path} has no line {line}: its last complete line is {}. Ask for an earlier one.",
                entries.last_line()
            )));
        };
        if page.content.len() > MAX_REPLY_BYTES {
            let cause =
                "the reply passes 8 MiB. Set a smaller `max_chars`, and go on with `offset`.";
            return Err(Error::TooLarge(cause.into()));
        }
        let next_offset = if page.is_cut { Some(offset + u64::from(max_chars)) } else { None };
        Ok(LineReply { line, kind, text: page.content, next_offset, notes: context.take_notes() })
    }
}

/// The texts that are asked for with a blank line between them, and the kind of the first that is
/// no aside.
fn text_of<'a>(
    content: &Content<'a>,
    query: &ReadLine,
    context: &mut QueryContext,
) -> Result<(TextKind, Cow<'a, str>)> {
    let mut kind = TextKind::Other;
    let mut text = Cow::Borrowed("");
    let mut parts = 0;
    if let Content::Record(record) = content {
        record.numbered_events(|part, event| {
            parts += u32::from(event.is_part());
            let is_wanted = query.part.is_none_or(|wanted| wanted == part);
            let Some(own_kind) = event.kind().filter(|_| is_wanted) else { return };
            if matches!(kind, TextKind::Other | TextKind::System | TextKind::Thinking) {
                kind = own_kind;
            }
            let own_text = readable::text(&event, Arguments::WithKeys, context.exact_quoter);
            if text.is_empty() {
                text = own_text;
            } else {
                text.to_mut().extend(["\n\n", &own_text]);
            }
        });
    }
    if let Some(part) = query.part.filter(|part| *part >= parts.max(1)) {
        let line = query.line;
        return Err(Error::NotFound(format!(
            "line {line} has no block {part}: it has {parts}, counted from 0. Leave out `part`."
        )));
    }
    if kind == TextKind::Other {
        context.note(why_empty(content));
    }
    Ok((kind, text))
}

fn why_empty(content: &Content) -> Note {
    match content {
        Content::Record(record) if !record.kind().is_empty() => {
            Note::RecordWithoutText { kind: words::shortened(record.kind(), 60) }
        }
        Content::Blank => Note::BlankLine,
        _ => Note::UnknownLine,
    }
}
