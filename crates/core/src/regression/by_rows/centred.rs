//! The rows, centred and scaled, with their sparse columns never written out.

use ndarray::{ArrayView1, Axis, s};

use crate::kernels::dense::add_kernel;
use crate::kernels::extended::Extended;
use crate::kernels::sparse::Sparse;
use crate::kernels::{for_each_row, from_rows};
use crate::summary::is_rounding_noise;
use crate::{Design, Matrix, Samples, Vector};

/// Z, and y − μᵧ.
pub(crate) struct CentredRows<'a> {
    x: &'a Design<'a>,
    pub z: Centred<'a>,
    pub y: Vector,
    mean_y: Extended,
}

impl<'a> CentredRows<'a> {
    pub fn new(samples: &'a Samples, intercept: bool, standardize: bool) -> Self {
        let mut y = samples.y.to_owned().insert_axis(Axis(1));
        let mean_y = centre(&mut y, intercept)[0];
        Self { x: &samples.x, z: Centred::new(&samples.x, intercept, standardize), y: y.remove_axis(Axis(1)), mean_y }
    }

    /// From weights for Z, the intercept and the weights for X.
    pub fn weights(&self, of_z: &Vector) -> Vec<Extended> {
        let w: Vec<Extended> = (of_z * &self.z.factor).into_iter().map(Extended::from).collect();
        let intercept = w.iter().zip(&self.z.mean).fold(self.mean_y, |rest, (&w, &mean)| rest - w * mean);
        [intercept].into_iter().chain(self.x.join(w)).collect()
    }

    /// Those of the columns of X, then that of y.
    pub fn means(&self) -> Vec<Extended> {
        self.x.join(self.z.mean.iter().copied()).into_iter().chain([self.mean_y]).collect()
    }

    /// For each column of X, whether it is constant.
    pub fn are_constant(&self) -> Vec<bool> {
        self.x.join(self.z.factor.iter().map(|&factor| factor == 0.0))
    }
}

/// Z = (X − μ)·diag(factor). Its columns, and the entries of all vectors here, are in the order of [`Design::split`].
pub(crate) struct Centred<'a> {
    /// Centred and scaled.
    dense: Matrix,
    /// S, as given.
    sparse: &'a Sparse,
    /// Sᵀ.
    columns: Sparse,
    /// μ, which is zero without an intercept.
    mean: Vec<Extended>,
    /// 0 for a constant column.
    factor: Vector,
}

impl<'a> Centred<'a> {
    fn new(x: &'a Design, intercept: bool, standardize: bool) -> Self {
        let n = x.rows();
        let mut dense = from_rows(x.numbers.dim(), |i, row| x.numbers.row(i).assign_to(row));
        let mut mean = centre(&mut dense, intercept);
        let mut squares = vec![0.0; dense.ncols()];
        dense.rows().into_iter().for_each(|row| squares.iter_mut().zip(row).for_each(|(sum, z)| *sum += z * z));

        let columns = x.sparse.transposed();
        for entries in (0..x.sparse.width()).map(|k| columns.row(k)) {
            let mu = if intercept { entries.iter().map(|&(_, x)| x).sum::<f64>() / n as f64 } else { 0.0 };
            let of_zeros = (n - entries.len()) as f64 * mu * mu;
            squares.push(entries.iter().map(|&(_, x)| (x - mu).powi(2)).sum::<f64>() + of_zeros);
            mean.push(mu.into());
        }
        let factor =
            |(&squares, mean): (&f64, &Extended)| match (is_rounding_noise(squares, mean.0, n as f64), standardize) {
                (true, _) => 0.0,
                (false, true) => (n as f64 / squares).sqrt(),
                (false, false) => 1.0,
            };
        let factor: Vector = squares.iter().zip(&mean).map(factor).collect();
        for_each_row(&mut dense, |_, row| row.iter_mut().zip(&factor).for_each(|(z, factor)| *z *= factor));
        Self { dense, sparse: &x.sparse, columns, mean, factor }
    }

    /// The factors and the means of the sparse columns.
    fn of_sparse(&self) -> (ArrayView1<'_, f64>, Vector) {
        let first = self.dense.ncols();
        (self.factor.slice(s![first..]), self.mean[first..].iter().map(|mean| mean.0).collect())
    }

    /// Zw.
    pub fn times(&self, w: &Vector) -> Vector {
        let (dense, sparse) = w.view().split_at(Axis(0), self.dense.ncols());
        let (factor, mean) = self.of_sparse();
        let scaled = &sparse * &factor;
        self.dense.dot(&dense) + (self.sparse.times(&scaled.to_vec()) - mean.dot(&scaled))
    }

    /// Zᵀa.
    pub fn transposed_times(&self, a: &Vector) -> Vector {
        let mut dense = Vector::zeros(self.dense.ncols());
        let (factor, mean) = self.of_sparse();
        if !dense.is_empty() {
            self.dense.rows().into_iter().zip(a).for_each(|(row, &a)| dense.scaled_add(a, &row));
        }
        dense.into_iter().chain((self.columns.times(&a.to_vec()) - mean * a.sum()) * factor).collect()
    }

    /// The upper triangle of ZZᵀ. With F the squared factors, the sparse columns add (sᵢ − μ)ᵀF(sⱼ − μ) to each entry.
    pub fn kernel(&self) -> Matrix {
        let n = self.dense.nrows();
        let (factor, mean) = self.of_sparse();
        let weighted_mean = factor.pow2() * &mean;
        let with_mean = self.sparse.times(&weighted_mean.to_vec());
        let of_mean = mean.dot(&weighted_mean);
        let mut kernel = from_rows((n, n), |i, row: &mut [f64]| {
            let weighted: Vec<_> = self.sparse.row(i).iter().map(|&(k, x)| (k, x * factor[k].powi(2))).collect();
            for (j, product) in self.columns.combine_rows::<f64>(&weighted).into_iter().enumerate().skip(i) {
                row[j] = product - with_mean[i] - with_mean[j] + of_mean;
            }
        });
        add_kernel(&mut kernel, &self.dense);
        kernel
    }
}

/// Subtracts each column's mean, if there is an intercept, and returns what it subtracted.
fn centre(x: &mut Matrix, intercept: bool) -> Vec<Extended> {
    if !intercept {
        return vec![Extended::ZERO; x.ncols()];
    }
    // Taking off the first row first removes a large offset exactly.
    let first = x.row(0).to_owned();
    *x -= &first;
    let rest = x.sum_axis(Axis(0)) / x.nrows() as f64;
    *x -= &rest;
    first.iter().zip(rest).map(|(&first, rest)| Extended::from(first) + Extended::from(rest)).collect()
}
