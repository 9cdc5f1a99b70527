//! Validates a line, and notes where each of its values lies.

use super::string_end::string_end;
use super::value::Json;
use crate::prelude::*;

pub const MAX_DEPTH: usize = 100;

/// A line with more keys and values than this is read without an index, so memory stays fixed.
const INDEX_SIZE: usize = 4096;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    /// Not JSON, from this byte on.
    Syntax(usize),
    TooDeep,
}

/// Where a key or value lies in its line.
#[derive(Clone, Copy, Default)]
pub(super) struct Node {
    pub start: u32,
    pub end: u32,
    /// How many nodes it spans, itself included.
    pub size: u32,
}

pub struct Scanner {
    nodes: Box<[Node; INDEX_SIZE]>,
}

impl Default for Scanner {
    fn default() -> Self {
        Self { nodes: Box::new([Node::default(); INDEX_SIZE]) }
    }
}

impl Scanner {
    /// Accepts what RFC 8259 does, and also lone surrogates and invalid UTF-8 within strings.
    pub fn scan<'a>(&'a mut self, line: &'a [u8]) -> Result<Json<'a>, Fault> {
        let mut index = Index { nodes: &mut self.nodes, count: 0, parent: 0, usable: true };
        let text = whole(line, &mut index)?;
        // Keys in the index are compared as raw bytes, which an escape would defeat.
        let count = if index.usable && index.count <= INDEX_SIZE { index.count } else { 0 };
        Ok(Json::new(text, &self.nodes[..count]))
    }
}

impl<'a> Json<'a> {
    /// Validates without an index: for small texts that are read once.
    pub fn parse(text: &'a [u8]) -> Result<Self, Fault> {
        Ok(Self::new(whole(text, &mut NoIndex)?, &[]))
    }
}

/// The one value that `bytes` hold, without the space around it.
fn whole<'a>(bytes: &'a [u8], recorder: &mut impl Recorder) -> Result<&'a [u8], Fault> {
    let (_, start) = token(bytes, 0);
    let end = walk(bytes, start, recorder)?;
    match token(bytes, end) {
        (_, rest) if rest == bytes.len() => Ok(&bytes[start..end]),
        (_, rest) => Err(Fault::Syntax(rest)),
    }
}

/// The end of the value at `start`, in text that was validated.
pub(super) fn value_end(bytes: &[u8], start: usize) -> usize {
    walk(bytes, start, &mut NoIndex).unwrap_or(bytes.len())
}

trait Recorder {
    fn leaf(&mut self, _start: usize, _end: usize) {}
    fn open(&mut self, _start: usize) {}
    fn close(&mut self, _end: usize) {}
    fn escaped_key(&mut self) {}
}

struct NoIndex;

impl Recorder for NoIndex {}

/// Wraps around when it is full, which spares the hot loop a check; it is then discarded.
struct Index<'a> {
    nodes: &'a mut [Node; INDEX_SIZE],
    count: usize,
    /// The innermost open container. Until it closes, its `size` holds its own parent.
    parent: usize,
    usable: bool,
}

impl Recorder for Index<'_> {
    #[inline(always)]
    fn leaf(&mut self, start: usize, end: usize) {
        self.nodes[self.count % INDEX_SIZE] =
            Node { start: start as u32, end: end as u32, size: 1 };
        self.count += 1;
    }

    #[inline(always)]
    fn open(&mut self, start: usize) {
        self.nodes[self.count % INDEX_SIZE] =
            Node { start: start as u32, end: 0, size: self.parent as u32 };
        self.parent = self.count;
        self.count += 1;
    }

    #[inline(always)]
    fn close(&mut self, end: usize) {
        let node = &mut self.nodes[self.parent % INDEX_SIZE];
        let size = self.count.wrapping_sub(self.parent) as u32;
        node.end = end as u32;
        self.parent = core::mem::replace(&mut node.size, size) as usize;
    }

    fn escaped_key(&mut self) {
        self.usable = false;
    }
}

/// Passes over one value and returns its end.
#[inline(never)]
fn walk(bytes: &[u8], mut at: usize, recorder: &mut impl Recorder) -> Result<usize, Fault> {
    let mut outer_closers = [0; MAX_DEPTH];
    let (mut depth, mut closer) = (0, 0);
    let mut wants_key = false;
    loop {
        if wants_key {
            at = key(bytes, at, recorder)?;
        }
        let (first, start) = token(bytes, at);
        if first == b'"' {
            at = string_end(bytes, start + 1).ok_or(Fault::Syntax(start))?.after;
            recorder.leaf(start, at);
        } else if first == b'{' || first == b'[' {
            *outer_closers.get_mut(depth).ok_or(Fault::TooDeep)? = closer;
            (depth, closer, at) = (depth + 1, first + 2, start + 1);
            recorder.open(start);
            if token(bytes, at).0 != closer {
                wants_key = first == b'{';
                continue;
            }
        } else {
            at = scalar_end(bytes, start).ok_or(Fault::Syntax(start))?;
            recorder.leaf(start, at);
        }
        loop {
            if depth == 0 {
                return Ok(at);
            }
            let (next, place) = token(bytes, at);
            at = place + 1;
            if next == b',' {
                wants_key = closer == b'}';
                break;
            }
            if next != closer {
                return Err(Fault::Syntax(place));
            }
            recorder.close(at);
            depth -= 1;
            closer = outer_closers[depth];
        }
    }
}

/// Passes over a key and its colon.
#[inline(always)]
fn key(bytes: &[u8], at: usize, recorder: &mut impl Recorder) -> Result<usize, Fault> {
    let (b'"', start) = token(bytes, at) else { return Err(Fault::Syntax(at)) };
    let end = string_end(bytes, start + 1).ok_or(Fault::Syntax(start))?;
    if end.may_have_escapes {
        recorder.escaped_key();
    }
    recorder.leaf(start, end.after);
    match token(bytes, end.after) {
        (b':', colon) => Ok(colon + 1),
        (_, place) => Err(Fault::Syntax(place)),
    }
}

/// The first byte from `at` that is not white space, and its offset. At the end the byte is 0.
#[inline(always)]
pub(super) fn token(bytes: &[u8], at: usize) -> (u8, usize) {
    // Logs are compact. The loop is kept out of their way: in wasm each one checks the host's
    // deadline.
    match bytes.get(at) {
        Some(&byte @ b'!'..) => (byte, at),
        _ => {
            let at = skip_space(bytes, at);
            (bytes.get(at).copied().unwrap_or(0), at)
        }
    }
}

#[cold]
#[inline(never)]
fn skip_space(bytes: &[u8], at: usize) -> usize {
    at + bytes
        .iter()
        .skip(at)
        .take_while(|byte| matches!(byte, b' ' | b'\t' | b'\r' | b'\n'))
        .count()
}

#[inline(always)]
fn scalar_end(bytes: &[u8], at: usize) -> Option<usize> {
    let rest = bytes.get(at..)?;
    match rest.first_chunk() {
        Some(b"null" | b"true") => Some(at + 4),
        Some(b"fals") => (rest.get(4) == Some(&b'e')).then_some(at + 5),
        _ => number_end(bytes, at),
    }
}

#[inline(always)]
fn number_end(bytes: &[u8], mut at: usize) -> Option<usize> {
    let digits = |start: usize| {
        let count = bytes.get(start..)?.iter().take_while(|byte| byte.is_ascii_digit()).count();
        (count > 0).then_some(start + count)
    };
    at += usize::from(bytes.get(at) == Some(&b'-'));
    at = if bytes.get(at) == Some(&b'0') { at + 1 } else { digits(at)? };
    if bytes.get(at) == Some(&b'.') {
        at = digits(at + 1)?;
    }
    if matches!(bytes.get(at), Some(b'e' | b'E')) {
        at = digits(at + 1 + usize::from(matches!(bytes.get(at + 1), Some(b'+' | b'-'))))?;
    }
    Some(at)
}
