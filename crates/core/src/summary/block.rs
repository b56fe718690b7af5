//! Copies a block of rows into cache as Z = [dense columns − origin, y − origin, 1].

use std::borrow::Cow;
use std::ops::Range;

use ndarray::{ArrayView1, ArrayViewMut1, s};

use crate::Samples;
use crate::kernels::extended::ExtendedVector;
use crate::kernels::panels::Panels;
use crate::kernels::sparse::Sparse;
use crate::kernels::vector::prefetch;

/// All rows of some samples, or a list of them.
#[derive(Clone, Copy)]
pub(crate) struct Rows<'a> {
    pub samples: &'a Samples<'a>,
    list: Option<&'a [usize]>,
}

impl<'a> Rows<'a> {
    pub fn all(samples: &'a Samples<'a>) -> Self {
        Self { samples, list: None }
    }

    pub fn listed(samples: &'a Samples<'a>, list: &'a [usize]) -> Self {
        Self { samples, list: Some(list) }
    }

    pub fn len(&self) -> usize {
        self.list.map_or(self.samples.rows(), <[usize]>::len)
    }

    /// The row of the samples that comes `i`-th here.
    #[inline]
    pub fn at(&self, i: usize) -> usize {
        self.list.map_or(i, |list| list[i])
    }

    /// These rows of the sparse columns.
    pub fn sparse(&self) -> Cow<'a, Sparse> {
        let all = &self.samples.x.sparse;
        self.list.map_or(Cow::Borrowed(all), |list| Cow::Owned(all.select(list)))
    }

    /// The number of columns of Z.
    pub fn width(&self) -> usize {
        self.samples.x.numbers.ncols() + 2
    }

    /// The dense columns, then y.
    fn columns(&self) -> impl Iterator<Item = ArrayView1<'a, f64>> {
        self.samples.x.numbers.columns().into_iter().chain([self.samples.y.view()])
    }

    /// A typical value of each dense column and of y: the median of a few rows.
    ///
    /// Measured from there, a column's offset costs no digits, and a constant column is exactly zero.
    pub fn origin(&self) -> Vec<f64> {
        const PROBES: usize = 15;
        let median = |column: ArrayView1<f64>| {
            let mut probes: [f64; PROBES] = std::array::from_fn(|k| column[self.at(k * self.len() / PROBES)]);
            *probes.select_nth_unstable_by(PROBES / 2, f64::total_cmp).1
        };
        self.columns().map(median).collect()
    }

    /// Z in f64. The samples are read in the order in which they lie in memory.
    pub fn block(&self, range: Range<usize>, origin: &[f64], z: &mut Panels) {
        const ROWS_AHEAD: usize = 4;
        let x = &self.samples.x.numbers;
        z.resize(range.len(), self.width());
        let (p, by_rows) = (x.ncols(), x.as_slice().filter(|_| x.ncols() > 2));
        if let Some(values) = by_rows {
            let row = |i: usize| &values[self.at(i) * p..][..p];
            for (i, position) in range.clone().enumerate() {
                prefetch(row((position + ROWS_AHEAD).min(self.len() - 1)));
                z.set_row(i, row(position), origin);
            }
        }
        for (j, column) in self.columns().enumerate().skip(if by_rows.is_some() { p } else { 0 }) {
            z.set_column(j, range.clone().map(|i| column[self.at(i)] - origin[j]));
        }
        z.set_column(p + 1, std::iter::repeat(1.0));
    }
}

/// The columns of Z for the rows `range`, in extended precision, where the subtraction is exact.
pub(crate) fn extended_block(samples: &Samples, range: Range<usize>, origin: &[f64], z: &mut Vec<ExtendedVector>) {
    let (rows, part) = (Rows::all(samples), s![range.clone()]);
    z.resize_with(rows.width(), ExtendedVector::default);
    z.iter_mut().for_each(|z| z.high.resize(range.len(), 1.0));
    for ((column, &origin), z) in rows.columns().zip(origin).zip(z.iter_mut()) {
        ArrayViewMut1::from(&mut z.high[..]).assign(&column.slice(part));
        z.set_to_high_minus(origin);
    }
    z[rows.width() - 1].low.resize(range.len(), 0.0);
    for (column, z) in samples.x.remainders.iter().flat_map(|x| x.columns()).zip(z) {
        z.add_multiple(1.0.into(), &ExtendedVector { high: column.slice(part).to_vec(), low: vec![0.0; range.len()] });
    }
}
