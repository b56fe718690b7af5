//! Dense linear algebra in f64: `ndarray` on the outside, `faer` on the inside.
//!
//! `faer` runs on one thread here. Its own threads would divide the work by their number, and so change the order of
//! sums.

use faer::linalg::matmul::triangular::{self, BlockStructure};
use faer::{Accum, MatMut, MatRef, Par, Side};
use ndarray::ArrayView2;

use crate::{Error, Matrix, Result};

/// The rows or columns that one thread takes on at a time: enough for a product to run at full speed.
pub(super) const STRIP: usize = 256;

/// Panics unless `a` fills one stretch of memory, by rows or by columns.
pub(super) fn to_faer(a: ArrayView2<'_, f64>) -> MatRef<'_, f64> {
    let values = a.to_slice_memory_order().expect("a contiguous matrix");
    if a.is_standard_layout() {
        MatRef::from_row_major_slice(values, a.nrows(), a.ncols())
    } else {
        MatRef::from_column_major_slice(values, a.nrows(), a.ncols())
    }
}

/// The transpose of a row-major matrix, which is column-major as `faer` prefers.
pub(super) fn transposed_mut(a: &mut Matrix) -> MatMut<'_, f64> {
    let (rows, columns) = a.dim();
    MatMut::from_column_major_slice_mut(a.as_slice_mut().expect("a row-major matrix"), columns, rows)
}

/// Adds ZZᵀ to the upper triangle of `sums`.
pub(crate) fn add_kernel(sums: &mut Matrix, z: &Matrix) {
    add_row_products(transposed_mut(sums), 1.0, to_faer(z.view()));
}

/// Adds factor·ZZᵀ to the lower triangle of `sums`.
pub(super) fn add_row_products(sums: MatMut<f64>, factor: f64, z: MatRef<f64>) {
    if z.nrows() <= 2 * STRIP {
        let half = BlockStructure::TriangularLower;
        let whole = BlockStructure::Rectangular;
        return triangular::matmul(sums, half, Accum::Add, z, whole, z.transpose(), whole, factor, Par::Seq);
    }
    // The two triangles take as long as the square between them.
    let middle = z.nrows() / 2;
    let (top, bottom) = z.split_at_row(middle);
    let (first, _, between, second) = sums.split_at_mut(middle, middle);
    rayon::join(
        || rayon::join(|| add_row_products(first, factor, top), || add_row_products(second, factor, bottom)),
        || add_product(between, factor, bottom, top),
    );
}

/// Adds factor·ABᵀ to `sums`.
fn add_product(sums: MatMut<f64>, factor: f64, a: MatRef<f64>, b: MatRef<f64>) {
    if b.nrows() <= 2 * STRIP {
        return faer::linalg::matmul::matmul(sums, Accum::Add, a, b.transpose(), factor, Par::Seq);
    }
    let middle = b.nrows() / 2;
    let (left, right) = sums.split_at_col_mut(middle);
    let (top, bottom) = b.split_at_row(middle);
    rayon::join(|| add_product(left, factor, a, top), || add_product(right, factor, a, bottom));
}

/// ABᵀ.
pub(crate) fn times_transposed(a: ArrayView2<f64>, b: ArrayView2<f64>) -> Matrix {
    let mut product = Matrix::zeros((a.nrows(), b.nrows()));
    add_product(transposed_mut(&mut product), 1.0, to_faer(b), to_faer(a));
    product
}

/// The eigenvalues of a symmetric matrix, smallest first.
pub(crate) fn eigenvalues(a: &Matrix) -> Result<Vec<f64>> {
    to_faer(a.t()).self_adjoint_eigenvalues(Side::Lower).map_err(|_| Error::OutOfRange)
}
