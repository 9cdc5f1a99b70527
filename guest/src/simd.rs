//! Sixteen bytes at a time: `simd128` in the component, and a scalar twin everywhere else.

pub use vector::U8x16;

pub const WIDTH: usize = 16;

/// The `N` bytes from `at`, with zeros past the end.
#[cold]
pub fn padded<const N: usize>(bytes: &[u8], at: usize) -> [u8; N] {
    let mut block = [0; N];
    block.iter_mut().zip(bytes.get(at..).unwrap_or_default()).for_each(|(to, from)| *to = *from);
    block
}

/// `N` vectors from `at`, with zeros past the end.
#[inline(always)]
pub fn load<const N: usize>(bytes: &[u8], at: usize) -> [U8x16; N] {
    match bytes.get(at..).and_then(|rest| rest.as_chunks().0.first_chunk::<N>()) {
        Some(chunks) => core::array::from_fn(|n| U8x16::of(&chunks[n])),
        None => core::array::from_fn(|n| U8x16::of(&padded(bytes, at + n * WIDTH))),
    }
}

/// A bit for each of 64 bytes, set where `test` holds.
#[inline(always)]
pub fn mask([a, b, c, d]: [U8x16; 4], test: impl Fn(U8x16) -> U8x16) -> u64 {
    let bits = |lanes| u64::from(test(lanes).bits());
    bits(a) | bits(b) << 16 | bits(c) << 32 | bits(d) << 48
}

/// The places of the set bits, lowest first.
#[inline(always)]
pub fn places(mut bits: u64) -> impl Iterator<Item = usize> {
    core::iter::from_fn(move || {
        let place = (bits != 0).then(|| bits.trailing_zeros() as usize)?;
        bits &= bits - 1;
        Some(place)
    })
}

#[cfg(target_arch = "wasm32")]
mod vector {
    use core::arch::wasm32::*;

    #[cfg(not(target_feature = "simd128"))]
    compile_error!("build the component with `-C target-feature=+simd128`, as host/build.rs does");

    /// Sixteen bytes. A comparison gives 0xFF where it holds and 0 elsewhere.
    #[derive(Clone, Copy)]
    pub struct U8x16(v128);

    impl U8x16 {
        #[inline(always)]
        #[allow(unsafe_code)]
        pub fn of(bytes: &[u8; 16]) -> Self {
            // SAFETY: the reference covers the 16 bytes, and the load needs no alignment.
            Self(unsafe { v128_load(bytes.as_ptr().cast()) })
        }

        #[inline(always)]
        pub fn splat(byte: u8) -> Self {
            Self(u8x16_splat(byte))
        }

        #[inline(always)]
        pub fn equals(self, other: Self) -> Self {
            Self(u8x16_eq(self.0, other.0))
        }

        #[inline(always)]
        pub fn and(self, other: Self) -> Self {
            Self(v128_and(self.0, other.0))
        }

        #[inline(always)]
        pub fn or(self, other: Self) -> Self {
            Self(v128_or(self.0, other.0))
        }

        #[inline(always)]
        pub fn xor(self, other: Self) -> Self {
            Self(v128_xor(self.0, other.0))
        }

        /// Compares as signed bytes.
        #[inline(always)]
        pub fn exceeds(self, other: Self) -> Self {
            Self(i8x16_gt(self.0, other.0))
        }

        /// `then` where this comparison holds, and `otherwise` elsewhere.
        #[inline(always)]
        pub fn select(self, then: Self, otherwise: Self) -> Self {
            Self(v128_bitselect(then.0, otherwise.0, self.0))
        }

        /// For each index under 16, that byte of `self`.
        #[inline(always)]
        pub fn look_up(self, indexes: Self) -> Self {
            Self(u8x16_swizzle(self.0, indexes.0))
        }

        /// The top bit of each byte.
        #[inline(always)]
        pub fn bits(self) -> u16 {
            u8x16_bitmask(self.0)
        }
    }
}

#[cfg(not(target_arch = "wasm32"))]
mod vector {
    use core::array::from_fn;

    #[derive(Clone, Copy)]
    pub struct U8x16([u8; 16]);

    impl U8x16 {
        pub fn of(bytes: &[u8; 16]) -> Self {
            Self(*bytes)
        }

        pub fn splat(byte: u8) -> Self {
            Self([byte; 16])
        }

        pub fn equals(self, other: Self) -> Self {
            Self(from_fn(|n| if self.0[n] == other.0[n] { 0xFF } else { 0 }))
        }

        pub fn and(self, other: Self) -> Self {
            Self(from_fn(|n| self.0[n] & other.0[n]))
        }

        pub fn or(self, other: Self) -> Self {
            Self(from_fn(|n| self.0[n] | other.0[n]))
        }

        pub fn xor(self, other: Self) -> Self {
            Self(from_fn(|n| self.0[n] ^ other.0[n]))
        }

        pub fn exceeds(self, other: Self) -> Self {
            Self(from_fn(|n| if self.0[n] as i8 > other.0[n] as i8 { 0xFF } else { 0 }))
        }

        pub fn select(self, then: Self, otherwise: Self) -> Self {
            Self(from_fn(|n| self.0[n] & then.0[n] | !self.0[n] & otherwise.0[n]))
        }

        pub fn look_up(self, indexes: Self) -> Self {
            Self(indexes.0.map(|index| self.0.get(usize::from(index)).copied().unwrap_or(0)))
        }

        pub fn bits(self) -> u16 {
            self.0.iter().rev().fold(0, |bits, byte| bits << 1 | u16::from(byte >> 7))
        }
    }
}

impl U8x16 {
    #[inline(always)]
    pub fn is(self, byte: u8) -> Self {
        self.equals(Self::splat(byte))
    }
}
