//! Finding one's way in a validated value.

use super::scan::{Node, token, value_end};
use super::text::Text;
use crate::key::Key;
use crate::prelude::*;

/// A validated value, or the absence of one. Asking for what it does not hold gives an absent or
/// empty answer and never an error: logs leave out and reshape fields freely.
#[derive(Clone, Copy, Default)]
pub struct Json<'a> {
    raw: &'a [u8],
    /// Its own node and those within it. Without them, children are found by scanning again.
    nodes: &'a [Node],
}

impl<'a> Json<'a> {
    pub(super) fn new(raw: &'a [u8], nodes: &'a [Node]) -> Self {
        Self { raw, nodes }
    }

    pub fn raw(self) -> &'a [u8] {
        self.raw
    }

    /// Whether it is there at all, if only as `null`.
    pub fn exists(self) -> bool {
        !self.raw.is_empty()
    }

    pub fn is_true(self) -> bool {
        self.raw == b"true"
    }

    pub fn is_object(self) -> bool {
        self.raw.first() == Some(&b'{')
    }

    pub fn is_array(self) -> bool {
        self.raw.first() == Some(&b'[')
    }

    pub fn text(self) -> Option<Text<'a>> {
        match self.raw {
            [b'"', inner @ .., b'"'] => Some(Text::new(inner)),
            _ => None,
        }
    }

    /// A short string such as a type or a name, decoded; empty if this is no string.
    pub fn word(self) -> Cow<'a, str> {
        self.text().map_or(Cow::Borrowed(""), |text| text.start(MAX_WORD))
    }

    /// Whether this is the string `word`, written without escapes. Much cheaper than decoding it.
    pub fn is_spelled(self, word: &str) -> bool {
        self.text().is_some_and(|text| text.raw() == word.as_bytes())
    }

    /// A [`word`](Self::word), unless it is empty.
    pub fn string(self) -> Option<String> {
        Some(self.word()).filter(|word| !word.is_empty()).map(Cow::into_owned)
    }

    /// The whole string, or an empty one for any other value.
    pub fn decoded(self) -> Cow<'a, str> {
        self.text().map(Text::decode).unwrap_or_default()
    }

    /// The key of an id, unless it is empty.
    pub fn key(self) -> Option<Key> {
        self.text().filter(|text| !text.is_empty()).map(Text::key)
    }

    pub fn number(self) -> Option<f64> {
        matches!(self.raw.first(), Some(b'-' | b'0'..=b'9'))
            .then(|| str::from_utf8(self.raw).ok()?.parse().ok())?
    }

    /// A count: 0 if this is absent, negative or no number.
    pub fn count(self) -> u64 {
        let digit = |count: u64, byte: &u8| {
            byte.is_ascii_digit().then(|| count * 10 + u64::from(byte - b'0'))
        };
        let plain = if self.raw.len() < 20 { self.raw.iter().try_fold(0, digit) } else { None };
        plain.unwrap_or_else(|| self.number().map_or(0, |number| number as u64))
    }

    pub fn get(self, name: &str) -> Self {
        let [value] = self.pick([name]);
        value
    }

    /// The first of these members that is a string.
    pub fn first_text<const N: usize>(self, names: [&str; N]) -> Self {
        self.pick(names).into_iter().find(|value| value.text().is_some()).unwrap_or_default()
    }

    /// Several members in one pass. Of equal keys the last wins.
    #[inline(always)]
    pub fn pick<const N: usize>(self, names: [&str; N]) -> [Self; N] {
        let mut found = [Self::default(); N];
        if self.nodes.is_empty() {
            self.pick_by_scanning(&names, &mut found);
        } else if self.is_object() {
            // Most keys are ruled out by their length alone.
            let lengths = names
                .iter()
                .fold(0, |lengths, name| lengths | 1_u32.wrapping_shl(name.len() as u32 + 2));
            let (base, mut at) = (self.nodes[0].start, 1);
            while at + 1 < self.nodes.len() {
                let key = self.nodes[at];
                if lengths.wrapping_shr(key.end - key.start) & 1 == 1 {
                    let name =
                        &self.raw[(key.start - base + 1) as usize..(key.end - base - 1) as usize];
                    for (wanted, found) in names.iter().zip(&mut found) {
                        if same_bytes(wanted.as_bytes(), name) {
                            *found = self.child(at + 1);
                            break;
                        }
                    }
                }
                at += 1 + self.nodes[at + 1].size as usize;
            }
        }
        found
    }

    #[cold]
    fn pick_by_scanning(self, names: &[&str], found: &mut [Self]) {
        for (key, value) in self.members() {
            let name = key.start(MAX_WORD);
            if let Some(place) = names.iter().position(|wanted| *wanted == name) {
                found[place] = value;
            }
        }
    }

    pub fn members(self) -> impl Iterator<Item = (Text<'a>, Self)> {
        let mut children =
            Children { parent: if self.is_object() { self } else { Self::default() }, at: 1 };
        core::iter::from_fn(move || Some((children.next()?.text()?, children.next()?)))
    }

    pub fn items(self) -> impl Iterator<Item = Self> {
        Children { parent: if self.is_array() { self } else { Self::default() }, at: 1 }
    }

    /// Calls `visit` with each string, number and literal within, and the key that it stands under.
    /// `key` is this value's own.
    pub fn leaves(self, key: Text<'a>, visit: &mut dyn FnMut(Text<'a>, Self)) {
        match self.raw.first() {
            Some(b'{') => self.members().for_each(|(key, value)| value.leaves(key, visit)),
            Some(b'[') => self.items().for_each(|item| item.leaves(key, visit)),
            Some(_) => visit(key, self),
            None => {}
        }
    }

    /// The same for equal values, whatever their key order, spacing and escapes, and whatever their
    /// top-level members named in `ignored`.
    pub fn fingerprint(self, ignored: &[&str]) -> Key {
        match self.raw.first() {
            Some(b'{') => Key(self
                .members()
                .filter(|(key, _)| !ignored.contains(&&*key.start(MAX_WORD)))
                .fold(0, |sum: u64, (key, value)| {
                    sum.wrapping_add(key.key().and(value.fingerprint(&[]).0).0)
                })),
            Some(b'[') => self.items().fold(Key(1), |key, item| key.and(item.fingerprint(&[]).0)),
            _ => self.text().map_or_else(|| Key::of(self.raw), Text::key),
        }
    }

    #[inline]
    fn child(self, at: usize) -> Self {
        let (base, node) = (self.nodes[0].start, self.nodes[at]);
        let raw = &self.raw[(node.start - base) as usize..(node.end - base) as usize];
        Self { raw, nodes: &self.nodes[at..at + node.size as usize] }
    }
}

/// Longer than any path or id.
const MAX_WORD: usize = 4096;

/// `==` calls `memcmp`. Most keys are short enough to compare by their two ends.
#[inline(always)]
fn same_bytes(a: &[u8], b: &[u8]) -> bool {
    #[inline(always)]
    fn same_ends<const N: usize>(a: &[u8], b: &[u8]) -> bool {
        a.first_chunk::<N>() == b.first_chunk() && a.last_chunk::<N>() == b.last_chunk()
    }
    a.len() == b.len()
        && match a.len() {
            2..4 => same_ends::<2>(a, b),
            4..8 => same_ends::<4>(a, b),
            8..=16 => same_ends::<8>(a, b),
            17..=32 => {
                same_ends::<8>(&a[..16], &b[..16])
                    && same_ends::<8>(&a[a.len() - 16..], &b[a.len() - 16..])
            }
            _ => a == b,
        }
}

/// The items of an array, or the keys and values of an object in turn.
struct Children<'a> {
    parent: Json<'a>,
    /// The next node, or without an index the next byte.
    at: usize,
}

impl<'a> Iterator for Children<'a> {
    type Item = Json<'a>;

    fn next(&mut self) -> Option<Json<'a>> {
        if !self.parent.nodes.is_empty() {
            let child = (self.at < self.parent.nodes.len()).then(|| self.parent.child(self.at))?;
            self.at += child.nodes.len();
            return Some(child);
        }
        let raw = self.parent.raw;
        let start = match token(raw, self.at) {
            (0 | b'}' | b']', _) => return None,
            (b',' | b':', separator) => token(raw, separator + 1).1,
            (_, start) => start,
        };
        self.at = value_end(raw, start);
        Some(Json::new(&raw[start..self.at], &[]))
    }
}
