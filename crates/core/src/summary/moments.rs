//! The one pass over the rows: sums of products about an origin, then centred.

use std::ops::{Add, Mul, Range, Sub};

use ndarray::Array2;

use super::Summary;
use super::block::Rows;
use crate::kernels::columns::Columns;
use crate::kernels::extended::Extended;
use crate::kernels::extended_panels::{ExtendedPanels, ExtendedSums};
use crate::kernels::panels::{Line, Panels};
use crate::kernels::{blocks, from_rows, reduce};

/// The number type that a summary is accumulated in.
pub(crate) trait Precision:
    Copy + Send + Sync + From<f64> + Add<Output = Self> + Sub<Output = Self> + Mul<Output = Self>
{
    fn narrow(value: Extended) -> Self;
    fn widen(self) -> Extended;
    fn origin(rows: Rows) -> Vec<f64>;
    fn accumulate(rows: Rows, range: Range<usize>, origin: &[f64]) -> Moments<Self>;
}

/// Sums over some rows of Z = [dense columns − origin, y − origin, 1].
pub(crate) struct Moments<T> {
    /// The upper triangle of ZᵀZ.
    products: Array2<T>,
    /// SᵀZ, where S holds the sparse columns.
    with_sparse: Array2<T>,
}

fn zeros<T: Precision>(height: usize, width: usize) -> Array2<T> {
    // Written out: untouched zero pages fault twice under `+=`, and the second fault interrupts every core.
    let zero = std::hint::black_box(T::from(0.0));
    Array2::from_shape_simple_fn((height, width), || zero)
}

/// Adds SᵀZ for the rows of `block` to `sums`.
fn add_with_sparse<T: Precision>(sums: &mut Array2<T>, rows: Rows, block: Range<usize>, z: impl Fn(usize, usize) -> T) {
    if sums.is_empty() {
        return;
    }
    let width = rows.width();
    let sums = sums.as_slice_mut().expect("a row-major matrix");
    for (i, row) in block.enumerate() {
        for &(k, value) in rows.samples.x.sparse.row(rows.at(row)) {
            for (j, sum) in sums[k * width..][..width].iter_mut().enumerate() {
                *sum = *sum + T::from(value) * z(i, j);
            }
        }
    }
}

impl<T: Precision> Moments<T> {
    fn plus(mut self, other: Self) -> Self {
        self.products.zip_mut_with(&other.products, |sum, &part| *sum = *sum + part);
        self.with_sparse.zip_mut_with(&other.with_sparse, |sum, &part| *sum = *sum + part);
        self
    }
}

/// Enough rows to make a product worth its set-up, and few enough to stay in cache.
/// Not a power of two, which would put all of a row into a single cache set.
const BLOCK_ROWS: usize = 264;

impl Precision for f64 {
    fn narrow(value: Extended) -> Self {
        value.0
    }

    fn widen(self) -> Extended {
        self.into()
    }

    fn origin(rows: Rows) -> Vec<f64> {
        rows.origin()
    }

    fn accumulate(rows: Rows, range: Range<usize>, origin: &[f64]) -> Moments<Self> {
        let mut products = zeros(rows.width(), rows.width());
        let mut with_sparse = zeros(rows.samples.x.sparse.width(), rows.width());
        let mut narrow = Columns::default();
        let mut wide = Panels::default();
        for block in blocks(range, BLOCK_ROWS) {
            if rows.width() <= Columns::MAX_WIDTH {
                rows.narrow_block(block.clone(), origin, &mut narrow);
                narrow.add_cross_products(&mut products);
                add_with_sparse(&mut with_sparse, rows, block, |i, j| narrow.get(i, j));
            } else {
                rows.block(block.clone(), origin, &mut wide);
                wide.add_cross_products(&mut products);
                add_with_sparse(&mut with_sparse, rows, block, |i, j| wide.get(i, j));
            }
        }
        Moments { products, with_sparse }
    }
}

impl Precision for Extended {
    fn narrow(value: Extended) -> Self {
        value
    }

    fn widen(self) -> Extended {
        self
    }

    fn origin(rows: Rows) -> Vec<f64> {
        rows.coarse_origin()
    }

    fn accumulate(rows: Rows, range: Range<usize>, origin: &[f64]) -> Moments<Self> {
        let mut products = ExtendedSums::zeros(rows.width());
        let mut z = ExtendedPanels::default();
        let mut with_sparse = zeros(rows.samples.x.sparse.width(), rows.width());
        let origin = Line::all_of(origin, rows.width());
        for block in blocks(range, BLOCK_ROWS) {
            rows.extended_block(block.clone(), &mut z);
            z.shift_and_add_cross_products(&origin, &mut products);
            add_with_sparse(&mut with_sparse, rows, block, |i, j| z.get(i, j));
        }
        Moments { products: products.to_matrix(), with_sparse }
    }
}

/// Where a column of the summary is found: among the columns of Z, or the sparse ones.
#[derive(Clone, Copy)]
enum Source {
    Z(usize),
    S(usize),
}

/// With s = Σz and M = Σzzᵀ about the origin: μ = origin + s/n and C = (nM − ssᵀ)/n.
///
/// The origin of a sparse column is 0, where most of its values are.
pub(super) fn summarize_evenly<T: Precision>(rows: Rows) -> Summary<T> {
    // Each piece allocates and adds up a p × p matrix, so wide rows come in longer pieces, but at least two.
    let piece_rows = (32 * rows.width()).min(rows.len().div_ceil(2)).max(4096);
    let origin = T::origin(rows);
    let accumulate = |range: Range<usize>| T::accumulate(rows, range, &origin);
    let Moments { products, with_sparse } =
        reduce((0..rows.len(), rows.width()), piece_rows, &accumulate, &Moments::plus);
    let x = &rows.samples.x;
    let sparse = rows.sparse();
    let sparse_columns = sparse.transposed();

    let y = rows.width() - 2;
    let ones = rows.width() - 1;
    let with_z = |a: Source, j: usize| match a {
        Source::Z(i) => products[[i.min(j), i.max(j)]],
        Source::S(k) => with_sparse[[k, j]],
    };
    let mut columns = x.join((0..y).map(Source::Z).chain((0..sparse.width()).map(Source::S)));
    columns.push(Source::Z(y));
    let sums: Vec<T> = columns.iter().map(|&column| with_z(column, ones)).collect();

    let n = Extended::from(rows.len() as f64);
    let mean = |(column, sum): (&Source, &T)| match *column {
        Source::Z(j) => Extended::from(origin[j]) + sum.widen() / n,
        Source::S(_) => sum.widen() / n,
    };
    let times_n = T::narrow(n);
    let over_n = T::narrow(n.recip());
    let centre_row = |i: usize, row: &mut [T]| {
        let with_s: Vec<T> =
            if let Source::S(k) = columns[i] { sparse.combine_rows(sparse_columns.row(k)) } else { Vec::new() };
        for (j, entry) in row.iter_mut().enumerate() {
            *entry = match (columns[i], columns[j]) {
                // For the counts of one-hot columns, this order of operations is exact up to the last product.
                (Source::S(_), Source::S(l)) => (with_s[l] * times_n - sums[i] * sums[j]) * over_n,
                (other, Source::Z(z)) | (Source::Z(z), other) => {
                    with_z(other, z) - sums[i.min(j)] * (sums[i.max(j)] * over_n)
                }
            };
        }
    };
    Summary {
        rows: rows.len(),
        mass: n,
        log_weights: None,
        mean: columns.iter().zip(&sums).map(mean).collect(),
        cross: from_rows((columns.len(), columns.len()), centre_row),
        values: rows.len() * rows.width() + sparse.entries(),
        has_remainders: x.remainders.is_some(),
    }
}
