//! Numbers in the commonest spelling, at full speed. `None` sends a cell the careful way.

use crate::Decimal;

const EACH_BYTE: u64 = 0x0101_0101_0101_0101;
const POWERS_OF_TEN: [f64; 16] = [1.0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15];

#[inline]
pub(crate) fn read_plain(cell: &[u8], decimal: Decimal) -> Option<f64> {
    read_plain_start(cell, cell.len(), decimal)
}

/// The same for the first `length` bytes of `text`. It is quicker if some more follow.
#[inline(always)]
pub(crate) fn read_plain_start(text: &[u8], length: usize, decimal: Decimal) -> Option<f64> {
    // With no branch: in a column of mixed signs, one would be mispredicted every other time.
    let sign = usize::from(*text.first()? == b'-');
    let text = &text[sign..];
    let length = length.checked_sub(sign).filter(|&length| length > 0 && text[0].is_ascii_digit())?;
    let size = match short_decimal(text, length, decimal.mark()) {
        Some(size) => size,
        None => any_decimal(&text[..length], decimal)?,
    };
    Some(f64::from_bits(size.to_bits() | (sign as u64) << 63))
}

/// Up to 15 digits and marks, and no exponent. The digits and the power of ten are then exact in f64, so their
/// quotient is rounded correctly (Clinger, 1990).
#[inline(always)]
fn short_decimal(text: &[u8], length: usize, mark: u8) -> Option<f64> {
    let (digits, places) = match length {
        ..=8 => digits_of(text, length, mark)?,
        9..=15 => match (digits_of(text, length - 8, mark)?, digits_of(&text[length - 8..], 8, mark)?) {
            ((high, None), (low, Some(places))) => (high * 10_000_000 + low, Some(places)),
            ((high, places), (low, None)) => (high * 100_000_000 + low, places.map(|places| places + 8)),
            _ => return None,
        },
        _ => return None,
    };
    Some(exactly(digits) / POWERS_OF_TEN[places.unwrap_or(0)])
}

/// The first 1 to 8 bytes of `text` as one whole number, and how many digits follow the mark, if that is among them.
#[inline(always)]
fn digits_of(text: &[u8], length: usize, mark: u8) -> Option<(u64, Option<usize>)> {
    let values = (u64::from_le_bytes(*text.first_chunk()?) ^ (u64::from(b'0') * EACH_BYTE)) << (64 - 8 * length);
    // The lowest bit of each byte that is no digit.
    let other = ((values | values.wrapping_add(0x76 * EACH_BYTE)) >> 7) & EACH_BYTE;
    let before = other.wrapping_sub(1);
    if other & before != 0 || values & (other * 0xff) != other * u64::from(mark ^ b'0') {
        return None;
    }
    let digits = if other == 0 { values } else { (values & before) << 8 | values & !(before << 8 | 0xff) };
    // Neighbours are joined into pairs, fours, and all eight.
    let pairs = (digits.wrapping_mul(1 + (10 << 8)) >> 8) & 0x00ff_00ff_00ff_00ff;
    let fours = (pairs.wrapping_mul(1 + (100 << 16)) >> 16) & 0x0000_ffff_0000_ffff;
    Some((fours.wrapping_mul(1 + (10_000 << 32)) >> 32, (other != 0).then_some(other.leading_zeros() as usize / 8)))
}

/// A whole number below 2⁵² as f64. On x86, `as` would wait for the division of the number before it.
#[inline(always)]
fn exactly(whole: u64) -> f64 {
    const SHIFT: f64 = (1u64 << 52) as f64;
    f64::from_bits(SHIFT.to_bits() | whole) - SHIFT
}

#[inline(never)]
fn any_decimal(cell: &[u8], decimal: Decimal) -> Option<f64> {
    let mut buffer = [0; 40];
    let cell = if decimal == Decimal::Point {
        cell
    } else {
        let swapped = buffer.get_mut(..cell.len()).filter(|_| !cell.contains(&b'.'))?;
        swapped.iter_mut().zip(cell).for_each(|(to, &from)| *to = if from == b',' { b'.' } else { from });
        swapped
    };
    fast_float2::parse(cell).ok().filter(|size: &f64| size.is_finite())
}
