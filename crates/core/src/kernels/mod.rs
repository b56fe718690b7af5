//! The inner loops. Each is written once over `pulp::Simd`; the CPU's vector width is chosen at run time.

pub(crate) mod cholesky;
pub(crate) mod columns;
pub(crate) mod dense;
pub(crate) mod extended;
pub(crate) mod extended_panels;
pub(crate) mod panels;
pub(crate) mod small;
pub(crate) mod sparse;
pub(crate) mod symmetric;
pub(crate) mod triangle;
pub(crate) mod vector;

use std::ops::{Add, Range};

use ndarray::Array2;
use rayon::prelude::*;

/// Fewer values than this are gone through sooner than another thread wakes up.
const WORTH_A_THREAD: usize = 1 << 17;

/// Maps pieces of `rows`, which have `width` values each, on all threads and merges the results.
///
/// The pieces and the order of merging depend on `rows` and `piece` alone, so the result does not
/// depend on the number of threads.
pub(crate) fn reduce<T: Send>(
    (rows, width): (Range<usize>, usize),
    piece: usize,
    map: &(impl Fn(Range<usize>) -> T + Sync),
    merge: &(impl Fn(T, T) -> T + Sync),
) -> T {
    if rows.len() <= piece {
        return map(rows);
    }
    let middle = rows.start + rows.len() / 2;
    let half = |rows: Range<usize>| move || reduce((rows, width), piece, map, merge);
    let left = half(rows.start..middle);
    let right = half(middle..rows.end);
    let (left, right) = if rows.len() * width < WORTH_A_THREAD { (left(), right()) } else { rayon::join(left, right) };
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
    let width = matrix.ncols().max(1);
    let values = matrix.as_slice_mut().expect("a row-major matrix");
    if values.len() < WORTH_A_THREAD {
        return values.chunks_mut(width).enumerate().for_each(|(i, row)| change(i, row));
    }
    let rows = values.par_chunks_mut(width).enumerate();
    rows.with_min_len(WORTH_A_THREAD / 2 / width).for_each(|(i, row)| change(i, row));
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

/// The `i`-th of a sequence between −1 and 1 with no pattern, since tidy designs cancel patterns such as all ones.
pub(crate) fn irregular(i: usize) -> f64 {
    ((i + 1) as f64).powi(2).sin()
}
