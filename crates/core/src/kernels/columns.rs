//! ZᵀZ for a block of rows with few columns, where [`Panels`](super::panels::Panels) would be mostly padding.

use pulp::{Arch, Simd, WithSimd};

use super::vector::dot;
use crate::Matrix;

/// A matrix Z, stored column by column.
#[derive(Default)]
pub(crate) struct Columns {
    values: Vec<f64>,
    rows: usize,
}

impl Columns {
    /// Up to this many columns, the dot products of all pairs are quicker than panels.
    pub const MAX_WIDTH: usize = 12;

    /// Makes room. The last column is all ones, and the others must be set.
    pub fn resize(&mut self, rows: usize, columns: usize) {
        if rows != self.rows {
            (self.values, self.rows) = (vec![1.0; rows * columns], rows);
        }
    }

    #[inline]
    pub fn get(&self, i: usize, j: usize) -> f64 {
        self.values[j * self.rows + i]
    }

    pub fn column_mut(&mut self, j: usize) -> &mut [f64] {
        &mut self.values[j * self.rows..][..self.rows]
    }

    /// Adds ZᵀZ to the upper triangle of `sums`.
    pub fn add_cross_products(&self, sums: &mut Matrix) {
        Arch::new().dispatch(CrossProducts(self, sums));
    }
}

struct CrossProducts<'a>(&'a Columns, &'a mut Matrix);

impl WithSimd for CrossProducts<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let Self(z, sums) = self;
        for (j, b) in z.values.chunks_exact(z.rows).enumerate() {
            for (i, a) in z.values.chunks_exact(z.rows).enumerate().take(j + 1) {
                sums[[i, j]] += dot(simd, a, b);
            }
        }
    }
}
