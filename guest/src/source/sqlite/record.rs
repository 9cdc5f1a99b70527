//! A record: a header with the type and size of each value, and then the values. What does not fit
//! into its cell goes on in a chain of pages.

use super::pages::Pages;
use super::wal::word;
use crate::prelude::*;
use crate::source::MAX_LINE;

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Value {
    #[default]
    Null,
    Integer(i64),
    Real(f64),
    /// As it was stored, which need not be valid UTF-8.
    Text(Vec<u8>),
    Blob(Vec<u8>),
}

impl Value {
    pub fn integer(&self) -> Option<i64> {
        if let Self::Integer(number) = self { Some(*number) } else { None }
    }

    /// Empty for a value that has no bytes.
    pub fn bytes(&self) -> &[u8] {
        if let Self::Text(bytes) | Self::Blob(bytes) = self { bytes } else { &[] }
    }

    pub fn text(&self) -> Cow<'_, str> {
        String::from_utf8_lossy(self.bytes())
    }
}

pub struct Payload {
    pub page: Rc<[u8]>,
    /// The part that lies in that page.
    pub local: core::ops::Range<usize>,
    pub length: u64,
    pub first_overflow_page: u32,
}

impl Payload {
    /// At least the first `wanted` bytes.
    fn start(&self, pages: &mut Pages, wanted: u64) -> Result<Cow<'_, [u8]>> {
        if wanted > self.length || wanted > pages.count * pages.usable_bytes as u64 {
            return Err(pages.damaged("a row is longer than it can be"));
        }
        if wanted > MAX_LINE as u64 {
            return Err(pages.damaged("a row is longer than 256 MiB"));
        }
        let mut bytes = Cow::Borrowed(&self.page[self.local.clone()]);
        let mut next = self.first_overflow_page;
        while (bytes.len() as u64) < wanted {
            let page = pages.usable(next)?;
            next = word(&page, 0);
            bytes.to_mut().extend(&page[4..]);
        }
        Ok(bytes)
    }

    /// The type of each value, and where it begins.
    fn layout(&self, pages: &mut Pages) -> Result<Vec<(u64, u64)>> {
        const LONGEST_NUMBER: u64 = 9;
        let start = self.start(pages, self.length.min(LONGEST_NUMBER))?;
        let (header_bytes, mut at) = varint(&start).unwrap_or((u64::MAX, 0));
        let header = self.start(pages, header_bytes)?;
        let mut layout = Vec::new();
        let mut offset = header_bytes;
        while let Some((kind, used)) = header[..header_bytes as usize].get(at..).and_then(varint) {
            layout.push((kind, offset));
            offset = offset.saturating_add(size_of_kind(kind));
            at += used;
        }
        Ok(layout)
    }
}

/// The values at these places. A row that is older than one of its columns lacks that.
pub fn values<const N: usize>(
    pages: &mut Pages,
    payload: &Payload,
    places: [Option<usize>; N],
) -> Result<[Value; N]> {
    let layout = payload.layout(pages)?;
    read(pages, payload, places.map(|place| layout.get(place?).copied()))
}

/// An entry of an index begins with its key, and ends with the id of its row.
pub fn key_and_row(pages: &mut Pages, payload: &Payload) -> Result<(Value, i64)> {
    let layout = payload.layout(pages)?;
    let [key, row] = read(pages, payload, [layout.first().copied(), layout.last().copied()])?;
    Ok((key, row.integer().ok_or_else(|| pages.damaged("an index names no row"))?))
}

fn read<const N: usize>(
    pages: &mut Pages,
    payload: &Payload,
    fields: [Option<(u64, u64)>; N],
) -> Result<[Value; N]> {
    let end_of = |(kind, offset): (u64, u64)| offset.saturating_add(size_of_kind(kind));
    let bytes =
        payload.start(pages, fields.into_iter().flatten().map(end_of).max().unwrap_or(0))?;
    Ok(fields.map(|field| match field {
        Some(field @ (kind, offset)) => {
            value(kind, &bytes[offset as usize..end_of(field) as usize])
        }
        None => Value::Null,
    }))
}

fn size_of_kind(kind: u64) -> u64 {
    match kind {
        1..=4 => kind,
        5 => 6,
        6 | 7 => 8,
        12.. => (kind - 12) / 2,
        _ => 0,
    }
}

fn value(kind: u64, bytes: &[u8]) -> Value {
    let signed = || {
        let sign = if bytes[0] < 0x80 { 0 } else { -1 };
        bytes.iter().fold(sign, |number: i64, byte| number << 8 | i64::from(*byte))
    };
    match kind {
        1..=6 => Value::Integer(signed()),
        7 => Value::Real(f64::from_bits(signed() as u64)),
        8 => Value::Integer(0),
        9 => Value::Integer(1),
        12.. if kind.is_multiple_of(2) => Value::Blob(bytes.to_vec()),
        12.. => Value::Text(bytes.to_vec()),
        _ => Value::Null,
    }
}

/// A number of seven bits to a byte, but all eight in the ninth; and how many bytes it took.
pub fn varint(bytes: &[u8]) -> Option<(u64, usize)> {
    let mut number = 0;
    for (index, byte) in bytes.iter().enumerate() {
        if index == 8 {
            return Some((number << 8 | u64::from(*byte), 9));
        }
        number = number << 7 | u64::from(byte & 0x7F);
        if byte & 0x80 == 0 {
            return Some((number, index + 1));
        }
    }
    None
}
