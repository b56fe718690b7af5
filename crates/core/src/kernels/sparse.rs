//! A matrix of mostly zeros, kept as the other entries of each row.

use std::ops::{Add, Mul};

use crate::Vector;

/// Takes an entry's row, column and value.
pub(crate) type Put<'a> = dyn FnMut(usize, usize, f64) + 'a;

#[derive(Clone, Debug)]
pub(crate) struct Sparse {
    height: usize,
    width: usize,
    /// Where each row starts among `entries`, and where the last ends. Empty if there are no columns.
    starts: Vec<usize>,
    entries: Vec<(usize, f64)>,
}

impl Sparse {
    /// `list` gives all entries, in any order. It is called twice: to count each row's, and to place them.
    pub fn new(height: usize, width: usize, list: impl Fn(&mut Put)) -> Self {
        if width == 0 {
            return Self::without_columns(height);
        }
        let mut starts = vec![0; height + 1];
        list(&mut |i, _, _| starts[i + 1] += 1);
        (0..height).for_each(|i| starts[i + 1] += starts[i]);
        let mut next = starts.clone();
        let mut entries = vec![(0, 0.0); starts[height]];
        list(&mut |i, j, value| {
            entries[next[i]] = (j, value);
            next[i] += 1;
        });
        Self { height, width, starts, entries }
    }

    pub fn without_columns(height: usize) -> Self {
        Self { height, width: 0, starts: Vec::new(), entries: Vec::new() }
    }

    pub fn width(&self) -> usize {
        self.width
    }

    pub fn entries(&self) -> usize {
        self.entries.len()
    }

    /// The column and value of each entry in row `i`.
    #[inline]
    pub fn row(&self, i: usize) -> &[(usize, f64)] {
        if self.width == 0 { &[] } else { &self.entries[self.starts[i]..self.starts[i + 1]] }
    }

    /// Sw.
    pub fn times(&self, w: &[f64]) -> Vector {
        Vector::from_shape_fn(self.height, |i| self.row(i).iter().map(|&(j, value)| value * w[j]).sum())
    }

    /// The listed rows, in that order.
    pub fn select(&self, rows: &[usize]) -> Self {
        let list = |put: &mut Put| {
            rows.iter().enumerate().for_each(|(i, &row)| self.row(row).iter().for_each(|&(j, value)| put(i, j, value)))
        };
        Self::new(rows.len(), self.width, list)
    }

    /// Each row times its factor.
    pub fn scaled_rows(&self, factors: &Vector) -> Self {
        let scaled = |(i, &factor): (usize, &f64)| self.row(i).iter().map(move |&(j, value)| (j, factor * value));
        Self { entries: factors.iter().enumerate().flat_map(scaled).collect(), starts: self.starts.clone(), ..*self }
    }

    pub fn transposed(&self) -> Self {
        let height = self.height;
        let list =
            |put: &mut Put| (0..height).for_each(|i| self.row(i).iter().for_each(|&(j, value)| put(j, i, value)));
        Self::new(self.width, height, list)
    }

    /// Σ aᵢ·(row i) over the pairs (i, aᵢ), written out. For a column of this matrix S, that is a row of SᵀS.
    pub fn combine_rows<T>(&self, pairs: &[(usize, f64)]) -> Vec<T>
    where
        T: Copy + From<f64> + Add<Output = T> + Mul<Output = T>,
    {
        // Short runs, since the rounding error of a running sum grows with its length.
        const RUN: usize = 256;
        let zeros = || vec![T::from(0.0); self.width];
        let of_run = |run: &[(usize, f64)]| {
            let mut sums = zeros();
            for &(i, a) in run {
                self.row(i).iter().for_each(|&(j, value)| sums[j] = sums[j] + T::from(a) * T::from(value));
            }
            sums
        };
        pairs.chunks(RUN).map(of_run).reduce(super::add).unwrap_or_else(zeros)
    }
}
