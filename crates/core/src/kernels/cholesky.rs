//! A = LLᵀ for a symmetric positive definite A, and what follows from L.

use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::cholesky::llt::factor::{cholesky_in_place, cholesky_in_place_scratch};
use faer::linalg::triangular_solve::{solve_lower_triangular_in_place, solve_upper_triangular_in_place};
use faer::reborrow::{Reborrow, ReborrowMut};
use faer::{Mat, MatMut, MatRef, Par};
use rayon::prelude::*;

use super::blocks;
use super::dense::{STRIP, add_row_products, to_faer, transposed_mut};
use crate::{Matrix, Vector};

#[derive(Clone, Debug)]
pub(crate) struct Cholesky {
    /// L, in either memory order. What lies above the diagonal is never read.
    lower: Matrix,
}

impl Cholesky {
    /// Reads the upper triangle of `a`. `None` if that is not positive definite in f64.
    pub fn new(mut a: Matrix) -> Option<Self> {
        factor(transposed_mut(&mut a))?;
        Some(Self { lower: a.reversed_axes() })
    }

    pub fn from_lower(lower: Matrix) -> Self {
        Self { lower }
    }

    fn l(&self) -> MatRef<'_, f64> {
        to_faer(self.lower.view())
    }

    /// A⁻¹b.
    pub fn solve(&self, b: &Vector) -> Vector {
        let mut x = Mat::from_fn(b.len(), 1, |i, _| b[i]);
        solve_lower_triangular_in_place(self.l(), x.as_mut(), Par::Seq);
        solve_upper_triangular_in_place(self.l().transpose(), x.as_mut(), Par::Seq);
        x.col(0).iter().copied().collect()
    }

    /// The rows of L⁻¹, each up to the diagonal. Row i is the x with Lᵀx = eᵢ.
    pub fn inverse_rows(&self) -> Vec<Vec<f64>> {
        let of_strip = |rows: std::ops::Range<usize>| {
            let mut x = Mat::from_fn(rows.end, rows.len(), |i, k| f64::from(i == rows.start + k));
            solve_upper_triangular_in_place(self.l().get(..rows.end, ..rows.end).transpose(), x.as_mut(), Par::Seq);
            rows.enumerate().map(move |(k, i)| x.col_as_slice(k)[..=i].to_vec())
        };
        let strips: Vec<_> = blocks(0..self.lower.nrows(), STRIP).collect();
        strips.into_par_iter().with_max_len(1).flat_map_iter(of_strip).collect()
    }

    /// An estimate of ‖SA⁻¹S‖₂ with S = diag(`scale`), by power iteration.
    ///
    /// With S² the diagonal of A, this is the factor by which a solve magnifies A's rounding errors,
    /// whatever the units of the columns.
    pub fn amplification(&self, scale: &Vector) -> f64 {
        // An irregular start, because simple patterns such as all ones are eigenvectors of tidy designs.
        let mut v = Vector::from_shape_fn(scale.len(), |i| ((i + 1) as f64).powi(2).sin());
        let mut norm = v.dot(&v).sqrt();
        for _ in 0..3 {
            v = self.solve(&(v * scale / norm)) * scale;
            norm = v.dot(&v).sqrt();
        }
        norm
    }
}

/// Overwrites the lower triangle of A with L, a strip of columns at a time:
/// L₁₁L₁₁ᵀ = A₁₁, then L₂₁ = A₂₁L₁₁⁻ᵀ, and what remains to factor is A₂₂ − L₂₁L₂₁ᵀ.
fn factor(mut a: MatMut<f64>) -> Option<()> {
    let mut scratch = MemBuffer::new(cholesky_in_place_scratch::<f64>(STRIP, Par::Seq, Default::default()));
    while a.nrows() > 0 {
        let width = STRIP.min(a.nrows());
        let (mut a11, _, mut a21, mut a22) = a.split_at_mut(width, width);
        cholesky_in_place(a11.rb_mut(), Default::default(), Par::Seq, MemStack::new(&mut scratch), Default::default())
            .ok()?;
        solve_rows(a11.rb(), a21.rb_mut());
        add_row_products(a22.rb_mut(), -1.0, a21.rb());
        a = a22;
    }
    Some(())
}

/// B ← BL⁻ᵀ.
fn solve_rows(l: MatRef<f64>, b: MatMut<f64>) {
    if b.nrows() <= STRIP {
        return solve_lower_triangular_in_place(l, b.transpose_mut(), Par::Seq);
    }
    let middle = b.nrows() / 2;
    let (top, bottom) = b.split_at_row_mut(middle);
    rayon::join(|| solve_rows(l, top), || solve_rows(l, bottom));
}
