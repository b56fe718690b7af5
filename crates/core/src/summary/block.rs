//! Copies a block of rows into cache as Z = [numeric columns − origin, y − origin, 1].

use std::ops::Range;

use ndarray::{ArrayView1, ArrayView2, ShapeBuilder};

use crate::Samples;
use crate::kernels::extended::ExtendedVector;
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

    /// The number of columns of Z.
    pub fn width(&self) -> usize {
        self.samples.x.numbers.ncols() + 2
    }

    /// The numeric columns, then y.
    fn columns(&self) -> impl Iterator<Item = ArrayView1<'a, f64>> {
        self.samples.x.numbers.columns().into_iter().chain([self.samples.y.view()])
    }

    /// A typical value of each numeric column and of y: the median of a few rows.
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

    /// Z in f64, by rows or by columns as the samples are, so that both are read in memory order.
    pub fn block<'b>(&self, range: Range<usize>, origin: &[f64], buffer: &'b mut Vec<f64>) -> ArrayView2<'b, f64> {
        const ROWS_AHEAD: usize = 4;
        let (x, shape) = (&self.samples.x.numbers, (range.len(), self.width()));
        buffer.resize(shape.0 * shape.1, 0.0);
        let by_rows = x.as_slice().filter(|_| x.ncols() > 2);
        if let Some(values) = by_rows {
            let p = x.ncols();
            let row = |i: usize| &values[self.at(i) * p..][..p];
            for (i, z) in range.zip(buffer.chunks_exact_mut(shape.1)) {
                prefetch(row((i + ROWS_AHEAD).min(self.len() - 1)));
                z.iter_mut().zip(row(i)).zip(origin).for_each(|((z, x), origin)| *z = x - origin);
                (z[p], z[p + 1]) = (self.samples.y[self.at(i)] - origin[p], 1.0);
            }
        } else {
            for ((column, origin), z) in self.columns().zip(origin).zip(buffer.chunks_exact_mut(shape.0)) {
                self.copy_column(column, range.clone(), *origin, z);
            }
            buffer[shape.0 * (shape.1 - 1)..].fill(1.0);
        }
        ArrayView2::from_shape(shape.set_f(by_rows.is_none()), buffer).expect("the buffer has this size")
    }

    /// The columns of Z in extended precision, where the subtraction is exact.
    pub fn extended_block(&self, range: Range<usize>, origin: &[f64], z: &mut Vec<ExtendedVector>) {
        z.resize_with(self.width(), ExtendedVector::default);
        z.iter_mut().for_each(|z| z.high.resize(range.len(), 1.0));
        for ((column, &origin), z) in self.columns().zip(origin).zip(z.iter_mut()) {
            self.copy_column(column, range.clone(), 0.0, &mut z.high);
            z.set_to_high_minus(origin);
        }
        z[self.width() - 1].low.resize(range.len(), 0.0);
        for (column, z) in self.samples.x.remainders.iter().flat_map(|x| x.columns()).zip(z) {
            let high = range.clone().map(|i| column[self.at(i)]).collect();
            z.add_multiple(1.0.into(), &ExtendedVector { high, low: vec![0.0; range.len()] });
        }
    }

    fn copy_column(&self, column: ArrayView1<f64>, range: Range<usize>, origin: f64, z: &mut [f64]) {
        match self.list {
            Some(list) => z.iter_mut().zip(&list[range]).for_each(|(z, &row)| *z = column[row] - origin),
            None => ndarray::Zip::from(z).and(column.slice(ndarray::s![range])).for_each(|z, x| *z = x - origin),
        }
    }
}
