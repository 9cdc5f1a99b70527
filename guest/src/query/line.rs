//! `read_line`.

use super::readable::{self, Arguments};
use super::{Answer, MAX_REPLY_BYTES, QueryContext};
use crate::api::{LineReply, ReadLine, TextKind};
use crate::client::Record;
use crate::excerpt::{Excerpt, Part, Quoter};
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
                content => Some(read(content, offset, max_chars, context)),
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

fn read(
    content: Content,
    offset: u64,
    max_chars: u32,
    context: &mut QueryContext,
) -> (TextKind, Part<Excerpt>) {
    let (kind, text) = match &content {
        Content::Record(record) => whole_text(record, context.exact_quoter),
        _ => (TextKind::Other, "".into()),
    };
    if kind == TextKind::Other {
        context.note(why_empty(&content));
    }
    let offset = usize::try_from(offset).unwrap_or(usize::MAX);
    (kind, context.exact_quoter.page(&*text, offset, max_chars as usize))
}

/// The record's texts with a blank line between them, and the kind of the first that is no aside.
fn whole_text<'a>(record: &Record<'a>, quoter: Quoter) -> (TextKind, Cow<'a, str>) {
    let mut kind = TextKind::Other;
    let mut text = Cow::Borrowed("");
    record.events(&mut |event| {
        let Some(own_kind) = event.kind() else { return };
        if matches!(kind, TextKind::Other | TextKind::System | TextKind::Thinking) {
            kind = own_kind;
        }
        let part = readable::text(&event, Arguments::WithKeys, quoter);
        if text.is_empty() {
            text = part;
        } else {
            text.to_mut().extend(["\n\n", &part]);
        }
    });
    (kind, text)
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
