//! Telling apart results that differ only in an image.

use crate::event::Body;
use crate::key::Key;
use crate::prelude::*;

/// Adds a number for each image in `body` to its `text`, which names an image only by its kind.
/// Without that, three screenshots of a page that changes would be a loop.
pub fn tell_apart(body: &Body, text: &mut Cow<str>) {
    let Body::Blocks(blocks) = body else { return };
    for block in blocks.items() {
        let mut places = block.pick(["source", "image_url", "data"]).into_iter();
        if let Some(image) = places.find(|place| place.exists()) {
            text.to_mut().push_str(&format!(" #{}", Key::of(image.raw()).0));
        }
    }
}
