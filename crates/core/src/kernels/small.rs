//! The product of a small matrix and a vector, where getting ready costs more than the multiplications.

use ndarray::ArrayView2;
use pulp::{Arch, Simd, WithSimd};

use super::panels::{Line, PANEL};

/// A square matrix A, stored as bands of eight rows, each column by column.
#[derive(Clone, Debug)]
pub(crate) struct Small {
    lines: Vec<Line>,
    arch: Arch,
}

impl Small {
    pub fn new(a: ArrayView2<f64>) -> Self {
        let mut lines = vec![Line::default(); a.nrows().div_ceil(PANEL) * a.ncols()];
        for (i, row) in a.rows().into_iter().enumerate() {
            lines[i / PANEL * a.ncols()..].iter_mut().zip(row).for_each(|(line, &value)| line.0[i % PANEL] = value);
        }
        Self { lines, arch: Arch::new() }
    }

    /// y ← Ax.
    #[inline]
    pub fn times(&self, x: &[f64], y: &mut [f64]) {
        self.arch.dispatch(Product { lines: &self.lines, x, y });
    }
}

struct Product<'a> {
    lines: &'a [Line],
    x: &'a [f64],
    y: &'a mut [f64],
}

impl WithSimd for Product<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let Self { lines, x, y } = self;
        for (band, y) in lines.chunks_exact(x.len()).zip(y.chunks_mut(PANEL)) {
            let sums = combination(simd, band, x);
            match y.first_chunk_mut() {
                Some(whole) => *whole = sums.0,
                None => y.iter_mut().zip(sums.0).for_each(|(y, sum)| *y = sum),
            }
        }
    }
}

/// Σ factorⱼ·lineⱼ.
#[inline(always)]
pub(crate) fn combination<S: Simd>(simd: S, lines: &[Line], factors: &[f64]) -> Line {
    // Two running sums, so that one addition need not wait for the last.
    let mut sums = [Line::default(); 2];
    let (line_pairs, last_line) = lines.as_chunks::<2>();
    let (factor_pairs, last_factor) = factors.as_chunks::<2>();
    for (lines, factors) in line_pairs.iter().zip(factor_pairs) {
        sums[0].add_multiple(simd, factors[0], &lines[0]);
        sums[1].add_multiple(simd, factors[1], &lines[1]);
    }
    let [mut sum, other] = sums;
    for (line, &factor) in last_line.iter().zip(last_factor) {
        sum.add_multiple(simd, factor, line);
    }
    sum.add_multiple(simd, 1.0, &other);
    sum
}
