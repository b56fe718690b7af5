//! The product of a symmetric matrix and a vector: the whole cost of a descent step.

use ndarray::ArrayView2;
use pulp::{Arch, Simd, WithSimd};

use crate::Vector;

/// A multiple of every CPU's vector width.
const TILE: usize = 8;

#[derive(Clone, Debug)]
#[repr(align(64))]
struct Tile([[f64; TILE]; TILE]);

/// A symmetric matrix A = B + Bᵀ, stored as the tiles of its lower half B, which halves the memory read.
#[derive(Clone, Debug)]
pub(crate) struct Symmetric {
    size: usize,
    tiles: Vec<Tile>,
}

impl Symmetric {
    pub fn new(a: ArrayView2<f64>) -> Self {
        let size = a.nrows();
        let tile = |(top, left): (usize, usize)| {
            let share = if top == left { 0.5 } else { 1.0 };
            let entry = |i: usize, j: usize| a.get((top + i, left + j)).map_or(0.0, |value| share * value);
            Tile(std::array::from_fn(|i| std::array::from_fn(|j| entry(i, j))))
        };
        let corners = (0..size).step_by(TILE).flat_map(|top| (0..=top).step_by(TILE).map(move |left| (top, left)));
        Self { size, tiles: corners.map(tile).collect() }
    }

    /// Ax.
    pub fn times(&self, x: &[f64]) -> Vector {
        let padded = self.size.next_multiple_of(TILE);
        let mut buffer = vec![0.0; 2 * padded];
        let (y, padded_x) = buffer.split_at_mut(padded);
        padded_x[..self.size].copy_from_slice(x);
        Arch::new().dispatch(Product { tiles: &self.tiles, x: padded_x.as_chunks().0, y: y.as_chunks_mut().0 });
        buffer.truncate(self.size);
        buffer.into()
    }
}

struct Product<'a> {
    tiles: &'a [Tile],
    x: &'a [[f64; TILE]],
    y: &'a mut [[f64; TILE]],
}

impl WithSimd for Product<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let Self { mut tiles, x, y } = self;
        for (band, x_band) in x.iter().enumerate() {
            let (band_tiles, rest) = tiles.split_at(band + 1);
            tiles = rest;
            let mut row_sums = [simd.splat_f64s(0.0); TILE];
            for ((tile, x_part), y_part) in band_tiles.iter().zip(x).zip(y.iter_mut()) {
                for (k, y_part) in S::as_mut_simd_f64s(y_part).0.iter_mut().enumerate() {
                    let (x_part, mut column_sum) = (S::as_simd_f64s(x_part).0[k], *y_part);
                    for row in 0..TILE {
                        let b = S::as_simd_f64s(&tile.0[row]).0[k];
                        row_sums[row] = simd.mul_add_e_f64s(b, x_part, row_sums[row]); // Bx
                        column_sum = simd.mul_add_e_f64s(b, simd.splat_f64s(x_band[row]), column_sum); // Bᵀx
                    }
                    *y_part = column_sum;
                }
            }
            for (y, sum) in y[band].iter_mut().zip(row_sums) {
                *y += simd.reduce_sum_f64s(sum);
            }
        }
    }
}
