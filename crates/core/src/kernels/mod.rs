//! The inner loops. Each is written once over `pulp::Simd`; the CPU's vector width is chosen at run time.

pub(crate) mod cholesky;
pub(crate) mod dense;
pub(crate) mod extended;
pub(crate) mod extended_panels;
pub(crate) mod panels;
pub(crate) mod sparse;
pub(crate) mod symmetric;
pub(crate) mod triangle;
pub(crate) mod vector;

use std::ops::{Add, Range};

use ndarray::Array2;
use rayon::prelude::*;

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

/// The sum, entry by entry.
pub(crate) fn add<T: Copy + Add<Output = T>>(mut sums: Vec<T>, more: Vec<T>) -> Vec<T> {
    sums.iter_mut().zip(more).for_each(|(sum, part)| *sum = *sum + part);
    sums
}

/// Gives each row of a row-major matrix, with its number, to `change`: on all threads, if there is enough to share.
pub(crate) fn for_each_row<T: Send>(matrix: &mut Array2<T>, change: impl Fn(usize, &mut [T]) + Sync) {
    const WORTH_A_THREAD: usize = 1 << 15;
    let width = matrix.ncols().max(1);
    let rows = matrix.as_slice_mut().expect("a row-major matrix").par_chunks_mut(width).enumerate();
    rows.with_min_len(WORTH_A_THREAD / width).for_each(|(i, row)| change(i, row));
}

/// A matrix of zeros, whose rows `fill` has then set.
pub(crate) fn from_rows<T: Send + Clone + From<f64>>(
    shape: (usize, usize),
    fill: impl Fn(usize, &mut [T]) + Sync,
) -> Array2<T> {
    let mut matrix = Array2::from_elem(shape, T::from(0.0));
    for_each_row(&mut matrix, fill);
    matrix
}
