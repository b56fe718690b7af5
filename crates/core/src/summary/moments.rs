//! The one pass over the rows: sums of products about an origin, then centred.

use std::ops::{Add, Mul, Range, Sub};

use ndarray::Array2;

use super::Summary;
use super::block::{Rows, extended_block};
use crate::kernels::extended::Extended;
use crate::kernels::panels::Panels;
use crate::kernels::{blocks, extended, reduce};

/// The number type that a summary is accumulated in.
pub(crate) trait Precision:
    Copy + Send + From<f64> + Add<Output = Self> + Sub<Output = Self> + Mul<Output = Self>
{
    fn narrow(value: Extended) -> Self;
    fn widen(self) -> Extended;
    fn accumulate(rows: Rows, range: Range<usize>, origin: &[f64]) -> Moments<Self>;
}

/// Sums over some rows of Z = [numeric columns − origin, y − origin, 1].
pub(crate) struct Moments<T> {
    /// The upper triangle of ZᵀZ.
    products: Array2<T>,
    /// For each one-hot column, the sum of the rows of Z in which it is 1.
    by_level: Array2<T>,
}

impl<T: Precision> Moments<T> {
    fn zeros(rows: Rows) -> Self {
        // Written out: untouched zero pages fault twice under `+=`, and the second fault interrupts every core.
        let zero = std::hint::black_box(T::from(0.0));
        let zeros = |height: usize| Array2::from_shape_simple_fn((height, rows.width()), || zero);
        Self { products: zeros(rows.width()), by_level: zeros(rows.samples.x.levels()) }
    }

    fn add_levels(&mut self, rows: Rows, block: Range<usize>, z: impl Fn(usize, usize) -> T) {
        if self.by_level.is_empty() {
            return;
        }
        let (width, by_level) = (rows.width(), self.by_level.as_slice_mut().expect("a row-major matrix"));
        for (i, row) in block.enumerate() {
            for level in rows.samples.x.hot_levels(rows.at(row)) {
                by_level[level * width..][..width].iter_mut().enumerate().for_each(|(j, sum)| *sum = *sum + z(i, j));
            }
        }
    }

    fn plus(mut self, other: Self) -> Self {
        self.products.zip_mut_with(&other.products, |sum, &part| *sum = *sum + part);
        self.by_level.zip_mut_with(&other.by_level, |sum, &part| *sum = *sum + part);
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

    fn accumulate(rows: Rows, range: Range<usize>, origin: &[f64]) -> Moments<Self> {
        let (mut sums, mut z) = (Moments::zeros(rows), Panels::default());
        for block in blocks(range, BLOCK_ROWS) {
            rows.block(block.clone(), origin, &mut z);
            z.add_cross_products(&mut sums.products);
            sums.add_levels(rows, block, |i, j| z.get(i, j));
        }
        sums
    }
}

impl Precision for Extended {
    fn narrow(value: Extended) -> Self {
        value
    }

    fn widen(self) -> Extended {
        self
    }

    fn accumulate(rows: Rows, range: Range<usize>, origin: &[f64]) -> Moments<Self> {
        debug_assert_eq!(rows.len(), rows.samples.rows(), "only whole batches are summarized in extended precision");
        let (mut sums, mut z) = (Moments::<Self>::zeros(rows), Vec::new());
        for block in blocks(range, BLOCK_ROWS) {
            extended_block(rows.samples, block.clone(), origin, &mut z);
            extended::add_cross_products(&mut sums.products, &z);
            sums.add_levels(rows, block, |i, j| z[j].get(i));
        }
        sums
    }
}

/// Where a column of the summary is found among the moments.
#[derive(Clone, Copy)]
enum Source {
    Z(usize),
    Level(usize),
}

/// With s = Σz and M = Σzzᵀ about the origin: μ = origin + s/n and C = (nM − ssᵀ)/n.
pub(super) fn summarize<T: Precision>(rows: Rows) -> Summary<T> {
    // Each piece allocates and adds up a p × p matrix, so wide rows come in longer pieces, but at least two.
    let piece_rows = (32 * rows.width()).min(rows.len().div_ceil(2)).max(4096);
    let origin = rows.origin();
    let accumulate = |range: Range<usize>| T::accumulate(rows, range, &origin);
    let Moments { products, by_level } = reduce(0..rows.len(), piece_rows, &accumulate, &Moments::plus);
    let shared_rows = level_pair_counts(rows);

    let (y, ones) = (rows.width() - 2, rows.width() - 1);
    let moment = |a: Source, b: Source| match (a, b) {
        (Source::Z(i), Source::Z(j)) => products[[i.min(j), i.max(j)]],
        (Source::Z(j), Source::Level(l)) | (Source::Level(l), Source::Z(j)) => by_level[[l, j]],
        (Source::Level(k), Source::Level(l)) if k == l => by_level[[l, ones]],
        (Source::Level(k), Source::Level(l)) => {
            shared_rows.get((k.min(l), k.max(l))).map_or(0.0, |&count| count).into()
        }
    };
    let levels = (0..by_level.nrows()).map(Source::Level);
    let columns: Vec<Source> = (0..y).map(Source::Z).chain(levels).chain([Source::Z(y)]).collect();
    let sums: Vec<T> = columns.iter().map(|&column| moment(column, Source::Z(ones))).collect();

    let n = Extended::from(rows.len() as f64);
    let mean = |(column, sum): (&Source, &T)| match *column {
        Source::Z(j) => Extended::from(origin[j]) + sum.widen() / n,
        Source::Level(_) => sum.widen() / n,
    };
    let (times_n, over_n) = (T::narrow(n), T::narrow(n.recip()));
    let centred = |(i, j): (usize, usize)| match (columns[i], columns[j]) {
        // Counts are integers, for which this order of operations is exact up to the last product.
        (a @ Source::Level(_), b @ Source::Level(_)) => (moment(a, b) * times_n - sums[i] * sums[j]) * over_n,
        (a, b) => moment(a, b) - sums[i.min(j)] * (sums[i.max(j)] * over_n),
    };
    Summary {
        rows: rows.len(),
        mean: columns.iter().zip(&sums).map(mean).collect(),
        cross: Array2::from_shape_fn((columns.len(), columns.len()), centred),
        has_remainders: rows.samples.x.remainders.is_some(),
    }
}

/// For one-hot columns k < l, the number of rows in which both are 1. Empty where none can be.
fn level_pair_counts(rows: Rows) -> Array2<f64> {
    let x = &rows.samples.x;
    if x.one_hots.len() < 2 {
        return Array2::zeros((0, 0));
    }
    let mut counts = Array2::zeros((x.levels(), x.levels()));
    for i in 0..rows.len() {
        let mut hot = x.hot_levels(rows.at(i));
        while let Some(k) = hot.next() {
            hot.clone().for_each(|l| counts[[k, l]] += 1.0);
        }
    }
    counts
}
