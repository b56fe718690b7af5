//! The places of all separators and line breaks, found 64 bytes at a time.
//!
//! With these known ahead, a number need not wait for the length of the one before it, and the processor reads
//! several at once.

use wide::u8x16;

const BLOCK: usize = 64;

pub(super) struct Breaks<'a> {
    text: &'a [u8],
    separator: u8,
    /// Where the current block starts, and a bit for each of its breaks that is yet to come.
    start: usize,
    bits: u64,
}

impl<'a> Breaks<'a> {
    pub fn from(text: &'a [u8], start: usize, separator: u8) -> Self {
        Self { text, separator, start, bits: breaks_in(&text[start..], separator) }
    }

    /// Those in the last few bytes of the text, which fill no block, are not found.
    #[inline(always)]
    pub fn next(&mut self) -> Option<usize> {
        while self.bits == 0 {
            self.start += BLOCK;
            self.bits = breaks_in(self.text.get(self.start..)?, self.separator);
        }
        let place = self.start + self.bits.trailing_zeros() as usize;
        self.bits &= self.bits - 1;
        Some(place)
    }
}

#[inline(always)]
fn breaks_in(text: &[u8], separator: u8) -> u64 {
    let of_part = |bytes: &[u8; 16]| {
        let is = |mark: u8| u8x16::from_array(*bytes).simd_eq(u8x16::splat(mark));
        u64::from((is(separator) | is(b'\n') | is(b'\r')).to_bitmask())
    };
    let parts = text.first_chunk::<BLOCK>().map_or(&[][..], |block| block.as_chunks().0);
    parts.iter().enumerate().fold(0, |bits, (i, part)| bits | of_part(part) << (16 * i))
}
