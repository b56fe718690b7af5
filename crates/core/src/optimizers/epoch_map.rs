//! An epoch of SGD in a fixed order is one map w ↦ Aw + b. Once that is known, more epochs cost next to nothing.

use pulp::{Arch, Simd, WithSimd};

use crate::kernels::panels::{Line, PANEL};
use crate::kernels::small::{Small, combination};
use crate::kernels::vector::{slice, slice_mut};
use crate::{Matrix, Vector};

/// Sets xᵢ, with its leading 1, and gᵢ, for each i in turn.
type SetRow<'a> = dyn FnMut(usize, &mut [f64], &mut [f64]) + 'a;

/// The updates w ← w − (wᵀxᵢ − yᵢ)·gᵢ for all rows in turn, where plain SGD has the gains gᵢ = ηxᵢ.
#[derive(Clone, Debug)]
pub struct EpochMap {
    a: Small,
    b: Vector,
}

impl EpochMap {
    /// For so many weights.
    pub fn new(size: usize, y: &[f64], row: &mut SetRow) -> Self {
        // Each column of [I | 0] goes through the updates as weights would, eight side by side. Only b's sees y.
        let unit = |first: usize, j: usize| Line(std::array::from_fn(|lane| f64::from(first + lane == j)));
        let band = |first: usize| ((0..size).map(|j| unit(first, j)).collect(), unit(first, size));
        let mut bands: Vec<Band> = (0..=size).step_by(PANEL).map(band).collect();
        Arch::new().dispatch(Updates { bands: &mut bands, size, y, row });
        let entry = |i: usize, j: usize| bands[j / PANEL].0[i].0[j % PANEL];
        let a = Matrix::from_shape_fn((size, size), |(i, j)| entry(i, j));
        Self { a: Small::new(a.view()), b: Vector::from_shape_fn(size, |i| entry(i, size)) }
    }

    /// Sets `next` to the weights one epoch after `w`.
    pub fn apply(&self, w: &Vector, next: &mut Vector) {
        let next = slice_mut(next);
        self.a.times(slice(w), next);
        next.iter_mut().zip(slice(&self.b)).for_each(|(next, b)| *next += b);
    }
}

/// Eight columns of [A | b], row by row, and a 1 for the one of them that sees y.
type Band = (Vec<Line>, Line);

struct Updates<'a> {
    bands: &'a mut [Band],
    size: usize,
    y: &'a [f64],
    row: &'a mut SetRow<'a>,
}

impl WithSimd for Updates<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let mut x = vec![0.0; self.size];
        let mut gains = vec![0.0; self.size];
        for (i, y) in self.y.iter().enumerate() {
            (self.row)(i, &mut x, &mut gains);
            for (weights, sees_y) in self.bands.iter_mut() {
                let mut errors = combination(simd, weights, &x);
                errors.add_multiple(simd, -y, sees_y);
                for (w, gain) in weights.iter_mut().zip(&gains) {
                    w.add_multiple(simd, -gain, &errors);
                }
            }
        }
    }
}
