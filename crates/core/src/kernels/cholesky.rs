//! A = LLᵀ for a symmetric positive definite A, and what follows from L.

use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::cholesky::llt::factor::{cholesky_in_place, cholesky_in_place_scratch};
use faer::linalg::triangular_solve::{solve_lower_triangular_in_place, solve_upper_triangular_in_place};
use faer::reborrow::{Reborrow, ReborrowMut};
use faer::{Mat, MatMut, MatRef, Par};
use pulp::{Arch, Simd, WithSimd};
use rayon::prelude::*;

use super::dense::{STRIP, add_row_products, to_faer, transposed_mut};
use super::vector::{scale_and_add, slice_mut};
use super::{blocks, from_rows, irregular};
use crate::{Matrix, Vector};

#[derive(Clone, Debug)]
pub(crate) struct Cholesky {
    /// L, in either memory order. What lies above the diagonal is never read.
    lower: Matrix,
}

impl Cholesky {
    /// Reads the upper triangle of `a`. `None` if that is not positive definite in f64.
    pub fn new(mut a: Matrix) -> Option<Self> {
        let mut scratch =
            MemBuffer::new(cholesky_in_place_scratch::<f64>(STRIP.min(a.nrows()), Par::Seq, Default::default()));
        factor(transposed_mut(&mut a), &mut |block, _| {
            let scratch = MemStack::new(&mut scratch);
            cholesky_in_place(block, Default::default(), Par::Seq, scratch, Default::default()).is_ok()
        })
        .then(|| Self { lower: a.reversed_axes() })
    }

    /// As [`Cholesky::new`], but passes over each column whose pivot is below `share` of its diagonal entry,
    /// and lists those. They get a pivot so large that they have no effect on the others.
    ///
    /// `faer`'s regularization will not do: it has one threshold for all columns, and leaves L's diagonal as it was.
    pub fn skipping(mut a: Matrix, share: f64) -> (Self, Vec<usize>) {
        let diagonal = a.diag().to_owned();
        let mut skipped = Vec::new();
        let mut root = |j: usize, pivot: f64| {
            if pivot > share * diagonal[j] {
                return pivot.sqrt();
            }
            skipped.push(j);
            1e50 * diagonal[j].sqrt()
        };
        factor(transposed_mut(&mut a), &mut |block, first| {
            Arch::new().dispatch(ByColumns(block, &mut |j, pivot| root(first + j, pivot)));
            true
        });
        (Self { lower: a.reversed_axes() }, skipped)
    }

    /// The factor of the `kept` columns, where the others were skipped.
    pub fn select(&self, kept: &[usize]) -> Self {
        let upper = from_rows((kept.len(), kept.len()), |j, row| {
            row.iter_mut().zip(kept).skip(j).for_each(|(l, &i)| *l = self.lower[[i, kept[j]]]);
        });
        Self { lower: upper.reversed_axes() }
    }

    pub fn from_lower(lower: Matrix) -> Self {
        Self { lower }
    }

    fn l(&self) -> MatRef<'_, f64> {
        to_faer(self.lower.view())
    }

    /// A⁻¹b.
    pub fn solve(&self, b: &Vector) -> Vector {
        let mut x = self.forward(b);
        solve_upper_triangular_in_place(self.l().transpose(), as_column(&mut x), Par::Seq);
        x
    }

    /// L⁻¹b.
    pub fn forward(&self, b: &Vector) -> Vector {
        let mut x = Vector::from(b.to_vec());
        solve_lower_triangular_in_place(self.l(), as_column(&mut x), Par::Seq);
        x
    }

    /// A⁻¹.
    pub fn inverse(&self) -> Matrix {
        let mut inverse = Matrix::eye(self.lower.nrows());
        solve_lower_triangular_in_place(self.l(), transposed_mut(&mut inverse), Par::Seq);
        solve_upper_triangular_in_place(self.l().transpose(), transposed_mut(&mut inverse), Par::Seq);
        inverse
    }

    pub fn log_determinant(&self) -> f64 {
        2.0 * self.lower.diag().ln().sum()
    }

    /// The rows of L⁻¹ in a sorted list, each up to the diagonal. Row i is the x with Lᵀx = eᵢ.
    pub fn inverse_rows(&self, rows: &[usize]) -> Vec<Vec<f64>> {
        let of_strip = |rows: &[usize]| {
            let size = rows[rows.len() - 1] + 1;
            let mut x = Mat::from_fn(size, rows.len(), |i, k| f64::from(i == rows[k]));
            solve_upper_triangular_in_place(self.l().get(..size, ..size).transpose(), x.as_mut(), Par::Seq);
            rows.iter().enumerate().map(|(k, &i)| x.col_as_slice(k)[..=i].to_vec()).collect::<Vec<_>>()
        };
        rows.par_chunks(STRIP).with_max_len(1).flat_map_iter(of_strip).collect()
    }

    /// An estimate of ‖SA⁻¹S‖₂ with S = diag(`scale`), by power iteration.
    ///
    /// With S² the diagonal of A, this is the factor by which a solve magnifies A's rounding errors,
    /// whatever the units of the columns.
    pub fn amplification(&self, scale: &Vector) -> f64 {
        let mut v = Vector::from_shape_fn(scale.len(), irregular);
        let mut norm = v.dot(&v).sqrt();
        for _ in 0..3 {
            v = self.solve(&(v * scale / norm)) * scale;
            norm = v.dot(&v).sqrt();
        }
        norm
    }
}

fn as_column(x: &mut Vector) -> MatMut<'_, f64> {
    let size = x.len();
    MatMut::from_column_major_slice_mut(slice_mut(x), size, 1)
}

/// Overwrites the lower triangle of A with L, a strip of columns at a time:
/// L₁₁L₁₁ᵀ = A₁₁, then L₂₁ = A₂₁L₁₁⁻ᵀ, and what remains to factor is A₂₂ − L₂₁L₂₁ᵀ.
///
/// `factor_block` does the first of these, given A₁₁ and the number of its first column, and says if it could.
fn factor(mut a: MatMut<f64>, factor_block: &mut dyn FnMut(MatMut<f64>, usize) -> bool) -> bool {
    for strip in blocks(0..a.nrows(), STRIP) {
        let (mut a11, _, mut a21, mut a22) = a.split_at_mut(strip.len(), strip.len());
        if !factor_block(a11.rb_mut(), strip.start) {
            return false;
        }
        if a22.nrows() > 0 {
            solve_rows(a11.rb(), a21.rb_mut());
            add_row_products(a22.rb_mut(), -1.0, a21.rb());
        }
        a = a22;
    }
    true
}

/// The same a column at a time, with a function from each column's number and pivot to its diagonal entry.
struct ByColumns<'a>(MatMut<'a, f64>, &'a mut dyn FnMut(usize, f64) -> f64);

impl WithSimd for ByColumns<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let Self(a, root) = self;
        let mut columns: Vec<&mut [f64]> = a
            .col_iter_mut()
            .map(|column| column.try_as_col_major_mut().expect("column-major").as_slice_mut())
            .collect();
        for j in 0..columns.len() {
            let (earlier, later) = columns.split_at_mut(j);
            let column = &mut later[0][j..];
            for l in earlier {
                scale_and_add(simd, 1.0, column, -l[j], &l[j..]);
            }
            let diagonal = root(j, column[0]);
            column.iter_mut().for_each(|entry| *entry /= diagonal);
            column[0] = diagonal;
        }
    }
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
