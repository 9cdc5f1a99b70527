//! The content of a prompt, a thought or a result.

use crate::json::{Json, Text};
use crate::prelude::*;
use crate::words;

/// Content that is decoded only if someone asks.
pub enum Body<'a> {
    /// A string, a block with a text, or a list of those.
    Blocks(Json<'a>),
    /// Any value, to be read as JSON.
    Data(Json<'a>),
    Plain(Cow<'a, str>),
}

impl<'a> Body<'a> {
    /// The readable text. What is not text, such as an image, is named in brackets.
    pub fn text(&self) -> Cow<'a, str> {
        self.joined(Text::decode, usize::MAX)
    }

    /// The first `max` characters of the text.
    pub fn start(&self, max: usize) -> String {
        words::start(&self.joined(|text| text.start(max), max.saturating_mul(4)), max).to_owned()
    }

    /// The number of characters of text, and of images and documents.
    pub fn size(&self) -> (u64, u64) {
        match self {
            Self::Blocks(blocks) => {
                parts(*blocks).fold((0, 0), |(chars, media), part| match part {
                    Ok(text) => (chars + text.char_count(), media),
                    Err(block)
                        if block.pick(["source", "image_url"]).iter().any(|data| data.exists()) =>
                    {
                        (chars, media + 1)
                    }
                    Err(block) => (chars + block.raw().len() as u64, media),
                })
            }
            Self::Data(value) => (value.raw().len() as u64, 0),
            Self::Plain(text) => (text.chars().count() as u64, 0),
        }
    }

    fn joined(
        &self,
        decode: impl Fn(Text<'a>) -> Cow<'a, str>,
        enough_bytes: usize,
    ) -> Cow<'a, str> {
        let blocks = match self {
            Self::Blocks(blocks) => *blocks,
            Self::Data(value) => {
                return String::from_utf8_lossy(&value.raw()[..value.raw().len().min(enough_bytes)]);
            }
            Self::Plain(text) => return text.clone(),
        };
        let mut texts = parts(blocks)
            .map(|part| part.map_or_else(|block| Cow::Owned(placeholder(block)), &decode));
        let mut joined = texts.next().unwrap_or_default();
        while joined.len() < enough_bytes
            && let Some(text) = texts.next()
        {
            joined.to_mut().extend(["\n", &text]);
        }
        joined
    }
}

/// Each text, and as an error each block that has none.
fn parts(blocks: Json<'_>) -> impl Iterator<Item = Result<Text<'_>, Json<'_>>> {
    let single = (blocks.is_object() || blocks.text().is_some()).then_some(blocks);
    single.into_iter().chain(blocks.items()).map(|block| {
        let [text, content] = block.pick(["text", "content"]);
        block.text().or(text.text()).or(content.text()).ok_or(block)
    })
}

fn placeholder(block: Json) -> String {
    let [kind, tool] = block.pick(["type", "tool_name"]);
    format!("[{}]", tool.string().or(kind.string()).unwrap_or_default())
}
