//! Dense linear algebra in f64: `ndarray` on the outside, `faer` on the inside.
//!
//! `faer` runs on one thread here. Callers divide the work, in a way that fixes the order of sums.

use faer::linalg::matmul::triangular::{self, BlockStructure};
use faer::linalg::solvers::{Llt, Solve};
use faer::{Accum, Mat, MatMut, MatRef, Par, Side};
use ndarray::ArrayView2;

use crate::{Error, Matrix, Result, Vector};

/// Panics unless `a` fills one stretch of memory, by rows or by columns.
fn to_faer(a: ArrayView2<'_, f64>) -> MatRef<'_, f64> {
    let values = a.to_slice_memory_order().expect("a contiguous matrix");
    if a.is_standard_layout() {
        MatRef::from_row_major_slice(values, a.nrows(), a.ncols())
    } else {
        MatRef::from_column_major_slice(values, a.nrows(), a.ncols())
    }
}

/// The transpose of a row-major matrix, which is column-major as `faer` prefers.
fn transposed_mut(a: &mut Matrix) -> MatMut<'_, f64> {
    let (rows, columns) = a.dim();
    MatMut::from_column_major_slice_mut(a.as_slice_mut().expect("a row-major matrix"), columns, rows)
}

/// The upper triangle of ZZᵀ.
pub(crate) fn row_products(z: &Matrix) -> Matrix {
    let mut products = Matrix::zeros((z.nrows(), z.nrows()));
    let (z, whole) = (to_faer(z.t()), BlockStructure::Rectangular);
    let half = BlockStructure::TriangularLower;
    triangular::matmul(
        transposed_mut(&mut products),
        half,
        Accum::Replace,
        z.transpose(),
        whole,
        z,
        whole,
        1.0,
        Par::Seq,
    );
    products
}

/// ABᵀ.
pub(crate) fn times_transposed(a: ArrayView2<f64>, b: ArrayView2<f64>) -> Matrix {
    let mut product = Matrix::zeros((a.nrows(), b.nrows()));
    let (a, b) = (to_faer(a), to_faer(b));
    faer::linalg::matmul::matmul(transposed_mut(&mut product), Accum::Replace, b, a.transpose(), 1.0, Par::Seq);
    product
}

/// The eigenvalues of a symmetric matrix, smallest first.
pub(crate) fn eigenvalues(a: &Matrix) -> Result<Vec<f64>> {
    to_faer(a.t()).self_adjoint_eigenvalues(Side::Lower).map_err(|_| Error::OutOfRange)
}

/// L⁻¹ for a lower triangular L.
pub(crate) fn invert_lower(l: &Matrix) -> Matrix {
    let mut inverse = Matrix::zeros(l.dim());
    faer::linalg::triangular_inverse::invert_upper_triangular(transposed_mut(&mut inverse), to_faer(l.t()), Par::Seq);
    inverse
}

/// A = LLᵀ for a symmetric positive definite A.
#[derive(Clone, Debug)]
pub(crate) struct Cholesky(Llt<f64>);

impl Cholesky {
    /// Reads the upper triangle of `a`. `None` if that is not positive definite in f64.
    pub fn new(a: &Matrix) -> Option<Self> {
        to_faer(a.t()).llt(Side::Lower).ok().map(Self)
    }

    /// A⁻¹b.
    pub fn solve(&self, b: &Vector) -> Vector {
        let mut x = Mat::from_fn(b.len(), 1, |i, _| b[i]);
        self.0.solve_in_place(x.as_mut());
        x.col(0).iter().copied().collect()
    }

    pub fn lower(&self) -> Matrix {
        let l = self.0.L();
        Matrix::from_shape_fn((l.nrows(), l.ncols()), |(i, j)| if j <= i { l[(i, j)] } else { 0.0 })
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
