//! The hot loop: finding where a string ends, and checking its escapes on the way.

use crate::simd::{self, Lanes};

pub struct StringEnd {
    /// The offset after the closing quote.
    pub after: usize,
    pub has_escapes: bool,
}

/// The end of the string whose text starts at `at`; `None` if it is no valid string.
#[inline(always)]
pub fn string_end(bytes: &[u8], at: usize) -> Option<StringEnd> {
    // Most strings are keys, and end within one vector.
    let [lanes] = simd::load(bytes, at);
    let quotes = lanes.is(b'"').bits();
    let others = lanes.is(b'\\').or(is_control(lanes)).bits();
    if quotes & others.wrapping_sub(1) & !others != 0 {
        return Some(StringEnd { after: at + quotes.trailing_zeros() as usize + 1, has_escapes: false });
    }
    long_string_end(bytes, at)
}

/// Takes 64 bytes a step, with no branch for a common escape: tool output has one on every line.
#[inline(always)]
fn long_string_end(bytes: &[u8], mut at: usize) -> Option<StringEnd> {
    let mut first_is_escaped = 0;
    let mut has_escapes = false;
    loop {
        let block = simd::load(bytes, at);
        let mut stops = simd::mask(block, |lanes| lanes.is(b'"').or(is_control(lanes)));
        let backslashes = simd::mask(block, |lanes| lanes.is(b'\\'));
        if (backslashes | first_is_escaped) & up_to_first(stops) != 0 {
            has_escapes = true;
            let escaped = escaped_bytes(backslashes, &mut first_is_escaped);
            stops &= !escaped;
            let rare = escaped & up_to_first(stops) & !simd::mask(block, is_common_escape);
            if rare != 0 && !simd::places(rare).all(|place| is_rare_escape(bytes, at + place)) {
                return None;
            }
        }
        if stops != 0 {
            // Past the end the block holds zeros, which stop the loop as control characters.
            let stop = at + stops.trailing_zeros() as usize;
            return (bytes.get(stop) == Some(&b'"')).then_some(StringEnd { after: stop + 1, has_escapes });
        }
        at += 64;
    }
}

/// The bits up to and including the lowest set one; all, if none is set.
#[inline(always)]
fn up_to_first(bits: u64) -> u64 {
    bits ^ bits.wrapping_sub(1)
}

/// The bytes that follow an odd run of backslashes, and the even backslashes within a run.
///
/// The method is simdjson's: subtracting a run from alternating bits borrows along it, and leaves a
/// pattern that tells whether it began on an odd or an even place.
#[inline(always)]
fn escaped_bytes(backslashes: u64, first_is_escaped: &mut u64) -> u64 {
    const ODD: u64 = 0xAAAA_AAAA_AAAA_AAAA;
    let runs = backslashes & !*first_is_escaped;
    let escapes_and_ends = (runs << 1 | ODD).wrapping_sub(runs) ^ ODD;
    let escaped = escapes_and_ends ^ (backslashes | *first_is_escaped);
    *first_is_escaped = (escapes_and_ends & backslashes) >> 63;
    escaped
}

#[inline(always)]
fn is_control(lanes: Lanes) -> Lanes {
    lanes.and(Lanes::splat(0xE0)).is(0)
}

/// `"`, `t`, `f`, `\`, `n` and `/` differ in their low four bits, so one look-up tests for all.
#[inline(always)]
fn is_common_escape(lanes: Lanes) -> Lanes {
    const BY_LOW_BITS: &[u8; 16] = b"nn\"ntnfnnnnn\\nn/";
    Lanes::of(BY_LOW_BITS).look_up(lanes.and(Lanes::splat(0x0F))).equals(lanes)
}

#[inline(always)]
fn is_rare_escape(bytes: &[u8], at: usize) -> bool {
    match bytes.get(at..) {
        Some([b'b' | b'r', ..]) => true,
        Some([b'u', a, b, c, d, ..]) => [a, b, c, d].iter().all(|digit| digit.is_ascii_hexdigit()),
        _ => false,
    }
}
