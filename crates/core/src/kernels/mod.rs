//! The inner loops. Each is written once over `pulp::Simd`; the CPU's vector width is chosen at run time.

pub(crate) mod dense;
pub(crate) mod extended;
pub(crate) mod panels;
pub(crate) mod symmetric;
pub(crate) mod vector;

use std::ops::Range;

/// Maps pieces of `rows` on all threads and merges the results.
///
/// The pieces and the order of merging depend on `rows` and `piece` alone, so the result does not
/// depend on the number of threads.
pub(crate) fn reduce<T: Send>(
    rows: Range<usize>,
    piece: usize,
    map: &(impl Fn(Range<usize>) -> T + Sync),
    merge: &(impl Fn(T, T) -> T + Sync),
) -> T {
    if rows.len() <= piece {
        return map(rows);
    }
    let middle = rows.start + rows.len() / 2;
    let (left, right) =
        rayon::join(|| reduce(rows.start..middle, piece, map, merge), || reduce(middle..rows.end, piece, map, merge));
    merge(left, right)
}

/// `rows` in consecutive blocks of at most `size`.
pub(crate) fn blocks(rows: Range<usize>, size: usize) -> impl Iterator<Item = Range<usize>> {
    rows.clone().step_by(size).map(move |start| start..rows.end.min(start + size))
}
