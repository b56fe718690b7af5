//! Copies a block of rows into cache as Z = [dense columns − origin, y − origin, 1].

use std::borrow::Cow;
use std::ops::Range;

use ndarray::{ArrayView1, Zip, s};

use crate::Samples;
use crate::kernels::columns::Columns;
use crate::kernels::extended_panels::ExtendedPanels;
use crate::kernels::panels::{Line, Panels};
use crate::kernels::sparse::Sparse;
use crate::kernels::vector::prefetch;

const PROBES: usize = 15;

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

    /// A few rows' values of each dense column and of y, sorted.
    fn probes(&self) -> impl Iterator<Item = [f64; PROBES]> {
        self.columns().map(|column| {
            let mut probes: [f64; PROBES] = std::array::from_fn(|k| column[self.at(k * self.len() / PROBES)]);
            probes.sort_unstable_by(f64::total_cmp);
            probes
        })
    }

    /// A typical value of each dense column and of y: the median of a few rows.
    ///
    /// Measured from there, a column's offset costs no digits, and a constant column is exactly zero.
    pub fn origin(&self) -> Vec<f64> {
        self.probes().map(|probes| probes[PROBES / 2]).collect()
    }

    /// The same where the offset would cost over 10 bits, and elsewhere 0. Either is mostly subtracted exactly
    /// in f64, which halves the work of the products in extended precision.
    pub fn coarse_origin(&self) -> Vec<f64> {
        let origin = |probes: [f64; PROBES]| {
            let [low, median, high] = [1, 2, 3].map(|quarter| probes[quarter * PROBES / 4]);
            if median.abs() > 32.0 * (high - low) { median } else { 0.0 }
        };
        self.probes().map(origin).collect()
    }

    /// Z in f64. The samples are read in the order in which they lie in memory.
    pub fn block(&self, range: Range<usize>, origin: &[f64], z: &mut Panels) {
        let x = &self.samples.x.numbers;
        z.resize(range.len(), self.width());
        let p = x.ncols();
        let by_rows = x.as_slice().filter(|_| x.ncols() > 2);
        if let Some(values) = by_rows {
            let rows_ahead = (512 / p).max(4);
            let from_row = |i: usize| &values[self.at(i) * p..];
            let origin = Line::all_of(origin, p);
            for (i, position) in range.clone().enumerate() {
                prefetch(&from_row((position + rows_ahead).min(self.len() - 1))[..p]);
                z.set_row(i, p, from_row(position), &origin);
            }
        }
        for (j, column) in self.columns().enumerate().skip(if by_rows.is_some() { p } else { 0 }) {
            z.set_column(j, range.clone().map(|i| column[self.at(i)] - origin[j]));
        }
        z.set_column(p + 1, std::iter::repeat(1.0));
    }

    /// The same by columns.
    pub fn narrow_block(&self, range: Range<usize>, origin: &[f64], z: &mut Columns) {
        let x = &self.samples.x.numbers;
        z.resize(range.len(), self.width());
        for (j, (column, origin)) in self.columns().zip(origin).enumerate() {
            let z = z.column_mut(j);
            match self.list {
                Some(list) => z.iter_mut().zip(&list[range.clone()]).for_each(|(z, &row)| *z = column[row] - origin),
                None => Zip::from(z).and(column.slice(s![range.clone()])).for_each(|z, x| *z = x - origin),
            }
        }
        if let Some(coming) = x.as_slice().filter(|_| self.list.is_none()).map(|x| &x[range.end * (self.width() - 2)..])
        {
            prefetch(&coming[..coming.len().min(range.len() * x.ncols())]);
        }
    }

    /// Z about the origin 0, with the remainders of computed columns.
    pub fn extended_block(&self, range: Range<usize>, z: &mut ExtendedPanels) {
        self.block(range.clone(), &vec![0.0; self.width()], &mut z.high);
        z.low.clear(range.len(), self.width());
        for (j, column) in self.samples.x.remainders.iter().flat_map(|x| x.columns()).enumerate() {
            z.low.set_column(j, range.clone().map(|i| column[self.at(i)]));
        }
    }
}
