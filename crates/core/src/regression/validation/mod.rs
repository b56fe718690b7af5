//! K-fold cross-validation of λ, on summaries: a training set is a merge, and no row is read again.

mod folds;
mod path;

use ndarray::Axis;

use crate::summary::{Precision, merge};
use crate::{Error, Matrix, Result, Summary, Vector};
pub use folds::Folds;

/// `count` values from 10^`from` to 10^`to`, evenly spaced in the exponent.
pub fn log_spaced(from: f64, to: f64, count: usize) -> Vec<f64> {
    Vector::linspace(from, to, count).iter().map(|&power| 10f64.powf(power)).collect()
}

/// The held-out error of each fold under each λ.
#[derive(Clone, Debug)]
pub struct CrossValidation {
    /// The λ tried.
    pub lambdas: Vec<f64>,
    /// One row per fold, one column per λ.
    pub fold_mse: Matrix,
}

impl CrossValidation {
    /// The mean over the folds, for each λ.
    pub fn mean_mse(&self) -> Vector {
        self.fold_mse.sum_axis(Axis(0)) / self.fold_mse.nrows() as f64
    }

    /// The position of the λ with the lowest mean error.
    pub fn best(&self) -> usize {
        let mean = self.mean_mse();
        (0..mean.len()).min_by(|&a, &b| mean[a].total_cmp(&mean[b])).unwrap_or(0)
    }

    /// The standard error of the lowest mean: the folds' sample deviation over √K.
    pub fn standard_error(&self) -> f64 {
        self.fold_mse.column(self.best()).std(1.0) / (self.fold_mse.nrows() as f64).sqrt()
    }

    /// The position of the largest λ whose mean error is within one standard error of the lowest.
    pub fn one_standard_error(&self) -> usize {
        let mean = self.mean_mse();
        let best = self.best();
        let ceiling = mean[best] + self.standard_error();
        let near = (0..mean.len()).filter(|&i| mean[i] <= ceiling);
        near.max_by(|&a, &b| self.lambdas[a].total_cmp(&self.lambdas[b])).unwrap_or(best)
    }
}

type FitPath<'a> = dyn Fn(&Summary) -> Result<Vec<Vector>> + Sync + 'a;

/// Holds out each of `folds` in turn. `fit` gets the summary of the others and returns weights for each λ.
///
/// As `fit` sees nothing of the held-out fold, whatever it standardizes or encodes cannot leak.
///
/// ```
/// use fitlab_core::regression::{LeastSquares, cross_validate};
/// use fitlab_core::{Samples, Summary, preprocessing::k_fold};
/// use ndarray::Array1;
///
/// let x = Array1::linspace(0.0, 1.0, 12);
/// let samples = Samples::new(x.view().insert_axis(ndarray::Axis(1)), &x * 2.0)?;
/// let folds = Summary::of_folds(&samples, &k_fold(12, 3, Some(42))?)?;
/// let lambdas = [10.0, 0.0];
/// let errors = cross_validate(&folds, &lambdas, &|train| LeastSquares::ordinary().path(train, &lambdas))?;
/// assert_eq!(lambdas[errors.best()], 0.0);
/// # Ok::<(), fitlab_core::Error>(())
/// ```
pub fn cross_validate(folds: &[Summary], lambdas: &[f64], fit: &FitPath) -> Result<CrossValidation> {
    let errors = |_, train: &Summary, fold: &Summary| {
        Ok(fit(train)?.iter().map(|weights| fold.sse(weights) / fold.mass()).collect::<Vec<f64>>())
    };
    let errors = each_held_out(folds, &errors)?.concat();
    let fold_mse =
        Matrix::from_shape_vec((folds.len(), lambdas.len()), errors).expect("`fit` gives weights for each λ");
    Ok(CrossValidation { lambdas: lambdas.to_vec(), fold_mse })
}

/// Gets a fold's number, the summary of the other folds, and its own.
type Judge<'a, T, R> = dyn Fn(usize, &Summary<T>, &Summary<T>) -> Result<R> + Sync + 'a;

fn each_held_out<T: Precision, R: Send>(folds: &[Summary<T>], judge: &Judge<T, R>) -> Result<Vec<R>> {
    if folds.len() < 2 {
        return Err(Error::Folds { folds: folds.len(), rows: folds.iter().map(|fold| fold.rows).sum() });
    }
    by_halves(0, folds, None, judge)
}

/// Each half of `folds` trains on the other half and on `rest`, which takes K log K merges, not K².
fn by_halves<T: Precision, R: Send>(
    first: usize,
    folds: &[Summary<T>],
    rest: Option<Summary<T>>,
    judge: &Judge<T, R>,
) -> Result<Vec<R>> {
    if let ([fold], Some(train)) = (folds, &rest) {
        return Ok(vec![judge(first, train, fold)?]);
    }
    let (left, right) = folds.split_at(folds.len() / 2);
    let half = |first: usize, held_out: &[Summary<T>], other: &[Summary<T>]| {
        let train = other[1..].iter().chain(&rest).fold(other[0].clone(), merge);
        by_halves(first, held_out, Some(train), judge)
    };
    let (left, right) = rayon::join(|| half(first, left, right), || half(first + left.len(), right, left));
    Ok(left?.into_iter().chain(right?).collect())
}
