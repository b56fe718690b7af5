//! The design matrix X.

use ndarray::{ArrayView2, Axis, CowArray, Ix2};

use crate::kernels::from_rows;
use crate::kernels::sparse::Sparse;
use crate::{Matrix, Vector};

/// A `CowArray` with its element type spelt out, which lets its lifetime shrink as a reference's does.
pub(crate) type MaybeOwned<'a, D> = ndarray::ArrayBase<ndarray::CowRepr<'a, f64>, D, f64>;

/// The design matrix X, without a column of ones.
///
/// One-hot and other sparse columns are never written out, so a row costs the same with 10 levels as with 1,000.
/// Make one from an owned or borrowed array, or with [`Encoder`](crate::preprocessing::Encoder).
#[derive(Clone, Debug)]
pub struct Design<'a> {
    /// The dense columns.
    pub(crate) numbers: MaybeOwned<'a, Ix2>,
    /// What rounding to f64 took from `numbers`, where those are computed powers.
    pub(crate) remainders: Option<Matrix>,
    pub(crate) sparse: Sparse,
    /// Where each dense column, and then each sparse one, stands in X.
    pub(crate) positions: Vec<usize>,
}

impl From<Matrix> for Design<'_> {
    fn from(x: Matrix) -> Self {
        Self::dense(x.into())
    }
}

impl<'a> From<ArrayView2<'a, f64>> for Design<'a> {
    fn from(x: ArrayView2<'a, f64>) -> Self {
        Self::dense(x.into())
    }
}

impl<'a> Design<'a> {
    fn dense(numbers: MaybeOwned<'a, Ix2>) -> Self {
        let (rows, columns) = numbers.dim();
        Self { numbers, remainders: None, sparse: Sparse::without_columns(rows), positions: (0..columns).collect() }
    }

    /// n, the number of samples.
    pub fn rows(&self) -> usize {
        self.numbers.nrows()
    }

    /// p, the number of columns. The bias is not one of them.
    pub fn features(&self) -> usize {
        self.positions.len()
    }

    /// The dense columns: all that are numeric and were not given as sparse.
    pub fn numbers(&self) -> ArrayView2<'_, f64> {
        self.numbers.view()
    }

    /// From a value for each column of X, those of the dense columns and those of the sparse ones.
    pub(crate) fn split<T>(&self, of_column: impl Fn(usize) -> T) -> [Vec<T>; 2] {
        let (dense, sparse) = self.positions.split_at(self.numbers.ncols());
        [dense, sparse].map(|positions| positions.iter().map(|&j| of_column(j)).collect())
    }

    /// The inverse of [`Design::split`].
    pub(crate) fn join<T>(&self, dense_then_sparse: impl IntoIterator<Item = T>) -> Vec<T> {
        let mut placed: Vec<_> = self.positions.iter().zip(dense_then_sparse).collect();
        placed.sort_by_key(|&(j, _)| j);
        placed.into_iter().map(|(_, value)| value).collect()
    }

    /// ŷ = w₀ + Xw. Panics unless there are p + 1 weights.
    pub fn predict(&self, weights: &Vector) -> Vector {
        assert_eq!(weights.len(), self.features() + 1, "one weight per column, after the bias");
        let [dense, sparse] = self.split(|j| weights[j + 1]);
        self.numbers.dot(&Vector::from(dense)) + (self.sparse.times(&sparse) + weights[0])
    }

    /// X with all its zeros written out, row by row.
    pub fn to_matrix(&self) -> Matrix {
        let [dense, sparse] = self.split(|j| j);
        from_rows((self.rows(), self.features()), |i, row| {
            dense.iter().zip(self.numbers.row(i)).for_each(|(&j, &value)| row[j] = value);
            self.sparse.row(i).iter().for_each(|&(k, value)| row[sparse[k]] = value);
        })
    }

    /// The same, but copied only if it is not stored so.
    pub fn written_out(&self) -> CowArray<'_, f64, Ix2> {
        if self.sparse.width() == 0 { self.numbers.as_standard_layout() } else { self.to_matrix().into() }
    }

    /// The listed rows, in that order.
    pub fn select(&self, rows: &[usize]) -> Design<'static> {
        let gather = |x: ArrayView2<f64>| Matrix::from_shape_fn((rows.len(), x.ncols()), |(i, j)| x[[rows[i], j]]);
        Design {
            numbers: gather(self.numbers.view()).into(),
            remainders: self.remainders.as_ref().map(|x| gather(x.view())),
            sparse: self.sparse.select(rows),
            positions: self.positions.clone(),
        }
    }

    /// The columns of a sorted list.
    pub(crate) fn select_columns(&self, columns: &[usize]) -> Design<'static> {
        let [(dense, dense_positions), (sparse, sparse_positions)] =
            self.split(|j| columns.binary_search(&j)).map(|found| -> (Vec<usize>, Vec<usize>) {
                (0..).zip(found).filter_map(|(k, j)| Some((k, j.ok()?))).unzip()
            });
        Design {
            numbers: self.numbers.select(Axis(1), &dense).into(),
            remainders: self.remainders.as_ref().map(|x| x.select(Axis(1), &dense)),
            sparse: self.sparse.transposed().select(&sparse).transposed(),
            positions: [dense_positions, sparse_positions].concat(),
        }
    }
}
