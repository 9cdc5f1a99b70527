//! The hot loop: finding where a string ends, and checking its escapes on the way.

use crate::simd::{self, U8x16};

pub struct StringEnd {
    /// The offset after the closing quote.
    pub after: usize,
    /// Also true for any string of 64 bytes or more.
    pub may_have_escapes: bool,
}

/// The end of the string whose text starts at `at`; `None` if it is no valid string.
#[inline(always)]
pub fn string_end(bytes: &[u8], at: usize) -> Option<StringEnd> {
    // Most strings are keys, and end within one vector. Most others are ids and paths, and end
    // within four.
    let [first] = simd::load(bytes, at);
    let mut plain = is_plain(first).bits().trailing_ones();
    if plain == 16 {
        plain = simd::mask(simd::load(bytes, at), is_plain).trailing_ones();
    }
    let stop = at + plain as usize;
    if bytes.get(stop) == Some(&b'"') {
        return Some(StringEnd { after: stop + 1, may_have_escapes: false });
    }
    long_string_end(bytes, stop).map(|after| StringEnd { after, may_have_escapes: true })
}

/// Takes 64 bytes a step, with no branch for a common escape: tool output has one on every line.
#[inline(never)]
fn long_string_end(bytes: &[u8], mut at: usize) -> Option<usize> {
    let mut first_is_escaped = 0;
    loop {
        let block = simd::load(bytes, at);
        let mut stops = !simd::mask(block, is_text);
        let backslashes = simd::mask(block, |lanes| lanes.is(b'\\'));
        if (backslashes | first_is_escaped) & up_to_first(stops) != 0 {
            let escaped = escaped_bytes(backslashes, &mut first_is_escaped);
            stops &= !escaped;
            let rare =
                escaped & up_to_first(stops) & !backslashes & !simd::mask(block, is_simple_escape);
            if rare != 0 && !simd::places(rare).all(|place| is_rare_escape(bytes, at + place)) {
                return None;
            }
        }
        if stops != 0 {
            // Past the end the block holds zeros, which stop the loop as control characters.
            let stop = at + stops.trailing_zeros() as usize;
            return (bytes.get(stop) == Some(&b'"')).then_some(stop + 1);
        }
        at += 64;
        // After a backslash that is itself escaped, a look at pairs of bytes would be misled.
        if bytes[at - 1] != b'\\' {
            at = skip_simple_blocks(bytes, at);
            first_is_escaped = u64::from(bytes[at - 1] == b'\\');
        }
    }
}

/// Passes the blocks in which each byte, seen with the one before it, is plain text or a simple
/// escape. That is most of a long string, and needs no masks.
#[inline(always)]
fn skip_simple_blocks(bytes: &[u8], mut at: usize) -> usize {
    while let Some(window) = bytes.get(at - 1..).and_then(<[u8]>::first_chunk::<65>) {
        let (before, block) = (simd::load::<4>(window, 0), simd::load::<4>(window, 1));
        let is_simple =
            |n: usize| before[n].is(b'\\').select(is_simple_escape(block[n]), is_text(block[n]));
        if is_simple(0).and(is_simple(1)).and(is_simple(2)).and(is_simple(3)).bits() != u16::MAX {
            break;
        }
        at += 64;
    }
    at
}

/// Neither a quote nor a control character. Flipping one bit puts the quote right above the
/// controls, and flipping the top one makes the comparison a signed one.
#[inline(always)]
fn is_text(lanes: U8x16) -> U8x16 {
    lanes.xor(U8x16::splat(0x82)).exceeds(U8x16::splat(0xA0))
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
fn is_plain(lanes: U8x16) -> U8x16 {
    is_text(lanes).xor(lanes.is(b'\\'))
}

/// `"`, `t`, `f`, `n` and `/` differ in their low four bits, so one look-up tests for all.
#[inline(always)]
fn is_simple_escape(lanes: U8x16) -> U8x16 {
    const BY_LOW_BITS: &[u8; 16] = b"nn\"ntnfnnnnnnnn/";
    U8x16::of(BY_LOW_BITS).look_up(lanes.and(U8x16::splat(0x0F))).equals(lanes)
}

#[inline(always)]
fn is_rare_escape(bytes: &[u8], at: usize) -> bool {
    match bytes.get(at..) {
        Some([b'b' | b'r', ..]) => true,
        Some([b'u', a, b, c, d, ..]) => [a, b, c, d].iter().all(|digit| digit.is_ascii_hexdigit()),
        _ => false,
    }
}
