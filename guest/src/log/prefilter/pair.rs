//! The hot loop of a search: finding two bytes at a given distance.

use crate::simd::{self, U8x16};

/// Both bytes lie within this many, so that one window holds all that a step loads.
pub const REACH: usize = 32;
const WINDOW: usize = 64 + REACH;

#[derive(Clone, Copy, PartialEq)]
pub struct BytePair(pub [PlacedByte; 2]);

/// A byte at a distance from the start of what is sought.
#[derive(Clone, Copy, PartialEq)]
pub struct PlacedByte {
    pub place: usize,
    /// The bits in which its forms differ, such as that which makes a capital a small letter.
    pub ignored_bits: u8,
    /// With those bits set.
    pub value: u8,
}

impl PlacedByte {
    pub fn fits(self, byte: u8) -> bool {
        byte | self.ignored_bits == self.value
    }
}

/// The first two bytes of two things that are sought. One pass looks for both, with shared loads.
#[derive(Clone, Copy)]
pub struct TwoStarts(pub [[u8; 2]; 2]);

/// A test that rules out most places in a text, 64 at a time.
pub trait Sieve {
    /// Where among the first 64 bytes something that is sought may start.
    fn candidates(&self, window: &[u8; WINDOW]) -> [U8x16; 4];

    /// Whether `confirm` accepts any candidate, given the bytes from there on.
    fn is_in(&self, mut bytes: &[u8], confirm: &dyn Fn(&[u8]) -> bool) -> bool {
        loop {
            bytes = self.skip_to_candidates(bytes);
            let candidates = match bytes.first_chunk() {
                Some(window) => self.candidates(window),
                None => self.candidates(&simd::padded(bytes, 0)),
            };
            let places = simd::places(simd::mask(candidates, |hit| hit));
            if places.filter_map(|place| bytes.get(place..)).any(confirm) {
                return true;
            }
            match bytes.get(64..) {
                Some(rest) => bytes = rest,
                None => return false,
            }
        }
    }

    /// It calls nothing, so that its constants stay in registers.
    #[inline(never)]
    fn skip_to_candidates<'a>(&self, mut bytes: &'a [u8]) -> &'a [u8] {
        while let Some(window) = bytes.first_chunk() {
            let [a, b, c, d] = self.candidates(window);
            if a.or(b).or(c).or(d).bits() != 0 {
                break;
            }
            bytes = &bytes[64..];
        }
        bytes
    }
}

impl Sieve for BytePair {
    #[inline(always)]
    fn candidates(&self, window: &[u8; WINDOW]) -> [U8x16; 4] {
        let [first, second] = self.0;
        core::array::from_fn(|vector| {
            let fits = |byte: PlacedByte| {
                let [lanes] = simd::load(window, vector * simd::WIDTH + byte.place % REACH);
                lanes.or(U8x16::splat(byte.ignored_bits)).is(byte.value)
            };
            fits(first).and(fits(second))
        })
    }
}

impl Sieve for TwoStarts {
    #[inline(always)]
    fn candidates(&self, window: &[u8; WINDOW]) -> [U8x16; 4] {
        core::array::from_fn(|vector| {
            let [first] = simd::load(window, vector * simd::WIDTH);
            let [second] = simd::load(window, vector * simd::WIDTH + 1);
            let [one, other] = self.0.map(|start| first.is(start[0]).and(second.is(start[1])));
            one.or(other)
        })
    }
}
