//! The content of a prompt, a thought or a result.

use crate::json::{Json, Text};
use crate::key::Key;
use crate::prelude::*;
use crate::words;

/// The members of a block that may hold an image or a document.
const PLACES_OF_MEDIA: [&str; 4] = ["source", "image_url", "data", "inlineData"];

/// Content that is decoded only if someone asks.
pub enum Body<'a> {
    /// A string, a block with a text, or a list of those.
    Blocks(Json<'a>),
    /// Any value, to be read as JSON.
    Data(Json<'a>),
    Plain(Cow<'a, str>),
}

#[derive(Clone, Copy, Default)]
pub struct Size {
    pub chars: u64,
    /// Images and documents, whose size the log does not show.
    pub media: u64,
}

enum Part<'a> {
    Text(Text<'a>),
    /// A block that has no text.
    Other(Json<'a>),
}

impl<'a> Body<'a> {
    /// The readable text. What is not text, such as an image, is named in brackets.
    pub fn text(&self) -> Cow<'a, str> {
        self.joined(Text::decode, usize::MAX)
    }

    /// The first `max` characters of the text.
    pub fn start(&self, max: usize) -> String {
        let enough_bytes = max.saturating_mul(char::MAX.len_utf8());
        words::start(&self.joined(|text| text.start(max), enough_bytes), max).to_owned()
    }

    /// Whether it is an image or a document, with no text.
    pub fn is_media(&self) -> bool {
        match self {
            Self::Blocks(blocks) => parts(*blocks).all(|part| matches!(part, Part::Other(_))),
            Self::Data(_) | Self::Plain(_) => false,
        }
    }

    /// Adds a number for each image to its `text`, which names an image only by its kind. Without
    /// that, three screenshots of a page that changes would be a loop.
    pub fn tell_images_apart(&self, text: &mut Cow<str>) {
        let Self::Blocks(blocks) = self else { return };
        for block in blocks.items() {
            let mut places = block.pick(PLACES_OF_MEDIA).into_iter();
            if let Some(image) = places.find(|place| place.exists()) {
                text.to_mut().push_str(&format!(" #{}", Key::of(image.raw()).0));
            }
        }
    }

    pub fn size(&self) -> Size {
        let blocks = match self {
            Self::Blocks(blocks) => *blocks,
            Self::Data(value) => return Size { chars: value.raw().len() as u64, media: 0 },
            Self::Plain(text) => return Size { chars: text.chars().count() as u64, media: 0 },
        };
        let mut size = Size::default();
        for part in parts(blocks) {
            match part {
                Part::Text(text) => size.chars += text.char_count(),
                Part::Other(block) if holds_media(block) => size.media += 1,
                Part::Other(block) => size.chars += block.raw().len() as u64,
            }
        }
        size
    }

    fn joined(
        &self,
        decode: impl Fn(Text<'a>) -> Cow<'a, str>,
        enough_bytes: usize,
    ) -> Cow<'a, str> {
        let blocks = match self {
            Self::Blocks(blocks) => *blocks,
            Self::Data(value) => {
                let raw = value.raw();
                return String::from_utf8_lossy(&raw[..raw.len().min(enough_bytes)]);
            }
            Self::Plain(text) => return text.clone(),
        };
        let mut texts = parts(blocks).map(|part| match part {
            Part::Text(text) => decode(text),
            Part::Other(block) => placeholder(block).into(),
        });
        let mut joined = texts.next().unwrap_or_default();
        while joined.len() < enough_bytes
            && let Some(text) = texts.next()
        {
            joined.to_mut().extend(["\n", &text]);
        }
        joined
    }
}

fn parts(blocks: Json<'_>) -> impl Iterator<Item = Part<'_>> {
    let is_single = blocks.is_object() || blocks.text().is_some();
    let single = if is_single { Some(blocks) } else { None };
    single.into_iter().chain(blocks.items()).map(|block| {
        let [text, content] = block.pick(["text", "content"]);
        match block.text().or(text.text()).or(content.text()) {
            Some(text) => Part::Text(text),
            None => Part::Other(block),
        }
    })
}

fn holds_media(block: Json) -> bool {
    block.pick(PLACES_OF_MEDIA).iter().any(|data| data.exists())
}

fn placeholder(block: Json) -> String {
    let [kind, tool] = block.pick(["type", "tool_name"]);
    format!("[{}]", tool.string().or(kind.string()).as_deref().unwrap_or("attachment"))
}
