//! The product of a symmetric matrix and a vector: the whole cost of a descent step.

use std::cell::RefCell;

use ndarray::ArrayView2;
use pulp::{Arch, Simd, WithSimd};

use super::small::Small;

/// A multiple of every CPU's vector width.
const TILE: usize = 8;

#[derive(Clone, Debug)]
#[repr(align(64))]
struct Tile([[f64; TILE]; TILE]);

/// Up to this size, the whole matrix stays in the fastest cache.
const MOST_ROWS_WHOLE: usize = 40;

/// A symmetric matrix A.
#[derive(Clone, Debug)]
pub(crate) enum Symmetric {
    Whole(Small),
    Half(Half),
}

impl Symmetric {
    pub fn new(a: ArrayView2<f64>) -> Self {
        if a.nrows() <= MOST_ROWS_WHOLE { Self::Whole(Small::new(a)) } else { Self::Half(Half::new(a)) }
    }

    /// y ← Ax.
    #[inline]
    pub fn times(&self, x: &[f64], y: &mut [f64]) {
        match self {
            Self::Whole(a) => a.times(x, y),
            Self::Half(a) => a.times(x, y),
        }
    }
}

/// A = B + Bᵀ, stored as the tiles of its lower half B, which halves the memory read.
#[derive(Clone, Debug)]
pub(crate) struct Half {
    size: usize,
    tiles: Vec<Tile>,
    arch: Arch,
}

impl Half {
    fn new(a: ArrayView2<f64>) -> Self {
        let size = a.nrows();
        let tile = |(top, left): (usize, usize)| {
            let share = if top == left { 0.5 } else { 1.0 };
            let entry = |i: usize, j: usize| a.get((top + i, left + j)).map_or(0.0, |value| share * value);
            Tile(std::array::from_fn(|i| std::array::from_fn(|j| entry(i, j))))
        };
        let corners = (0..size).step_by(TILE).flat_map(|top| (0..=top).step_by(TILE).map(move |left| (top, left)));
        Self { size, tiles: corners.map(tile).collect(), arch: Arch::new() }
    }

    fn times(&self, x: &[f64], y: &mut [f64]) {
        thread_local!(static PADDED: RefCell<Vec<[f64; TILE]>> = const { RefCell::new(Vec::new()) });
        PADDED.with_borrow_mut(|padded| {
            let bands = self.size.div_ceil(TILE);
            padded.clear();
            padded.resize(2 * bands, [0.0; TILE]);
            let (padded_y, padded_x) = padded.split_at_mut(bands);
            padded_x.as_flattened_mut()[..self.size].copy_from_slice(x);
            self.arch.dispatch(Product { tiles: &self.tiles, x: padded_x, y: padded_y });
            y.copy_from_slice(&padded_y.as_flattened()[..self.size]);
        });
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
                    let x_part = S::as_simd_f64s(x_part).0[k];
                    let mut column_sum = *y_part;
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
