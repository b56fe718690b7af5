//! Cross-validation whose errors are those that [`LeastSquares::fit`] on each fold's training rows would have.

use ndarray::Axis;

use super::{CrossValidation, each_held_out, log_spaced};
use crate::kernels::extended::Extended;
use crate::regression::double::normal_equations::NormalEquations;
use crate::regression::elastic_net::ElasticNet;
use crate::regression::problem::REFINABLE;
use crate::regression::{Fit, LeastSquares, extended};
use crate::summary::{extended_summaries, select};
use crate::{Batches, Matrix, Result, Samples, Summary};

/// Below this share of the target's own squares, an SSE from the f64 summary is mostly rounding.
const NEARLY_PERFECT: f64 = 1e-9;

/// Rows that are divided into folds, and can be gone through again.
pub trait Folds: Sync {
    /// Shows every row to `visit` once, with the number of its fold.
    fn for_each(&self, visit: &mut (dyn FnMut(usize, &Samples) + Send)) -> Result<()>;

    /// The columns that a fit on these training rows alone would have, such as the levels that occur in them.
    fn columns(&self, train: &Summary) -> Vec<usize>;

    /// How many folds, from the first on, are to be held out. The others only train.
    fn judged(&self) -> usize;
}

impl LeastSquares {
    /// Holds out each of `summaries` in turn. Where f64 cannot be trusted with a λ, as on collinear columns or
    /// powers, `rows` are gone through once more, and that λ is solved in extended precision.
    pub fn cross_validate(&self, summaries: &[Summary], lambdas: &[f64], rows: &dyn Folds) -> Result<CrossValidation> {
        let in_double = |k: usize, train: &Summary, fold: &Summary| {
            if k >= rows.judged() {
                return Ok((Vec::new(), Vec::new()));
            }
            let columns = rows.columns(train);
            let train = train.select(&columns);
            let fold = fold.select(&columns);
            let floor = NEARLY_PERFECT * fold.total_squares(true);
            let sse = |weights: Option<_>| weights.map(|weights| fold.sse(&weights)).filter(|&sse| sse >= floor);
            let trusted =
                |lambdas: &[f64]| NormalEquations::new(self, &train).trusted_path(lambdas).into_iter().map(sse);
            if self.l1_ratio == 0.0 {
                return Ok((columns, trusted(lambdas).collect()));
            }
            let penalized: Vec<f64> = lambdas.iter().copied().filter(|&lambda| lambda > 0.0).collect();
            let mut path = self.path(&train, &penalized)?.into_iter().map(|weights| fold.sse(&weights));
            let error = |&lambda: &f64| if lambda > 0.0 { path.next() } else { trusted(&[0.0]).next().flatten() };
            let errors: Vec<Option<f64>> = lambdas.iter().map(error).collect();
            Ok((columns, errors))
        };
        let mut found = each_held_out(summaries, &in_double)?;
        if found.iter().any(|(_, errors)| errors.contains(&None)) {
            let in_extended = |k: usize, train: &Summary<Extended>, fold: &Summary<Extended>| {
                let (columns, errors) = &found[k];
                let fit = |lambda: f64| extended::solve(&Self { lambda, ..*self }, select(train, columns));
                let sse = |lambda: f64| extended::sse(&fit(lambda), &select(fold, columns));
                let errors = errors.iter().zip(lambdas).map(|(known, &lambda)| known.or_else(|| Some(sse(lambda))));
                Ok((Vec::new(), errors.collect()))
            };
            found = each_held_out(&extended_summaries(summaries.len(), |visit| rows.for_each(visit))?, &in_extended)?;
        }
        let mse = |(k, j): (usize, usize)| found[k].1[j].unwrap_or(f64::NAN) / summaries[k].mass();
        let fold_mse = Matrix::from_shape_fn((rows.judged(), lambdas.len()), mse);
        Ok(CrossValidation { lambdas: lambdas.to_vec(), fold_mse })
    }

    /// The λ worth trying: 0, and then three to a decade, from a penalty that hardly touches the flattest direction
    /// of the loss to one that leaves a hundredth of the steepest.
    pub fn lambda_grid(&self, summary: &Summary, rows: &dyn Batches) -> Result<Vec<f64>> {
        if self.l1_ratio > 0.0 {
            return Ok(ElasticNet::new(self, summary).grid());
        }
        let unpenalized = Self { lambda: 0.0, ..*self };
        let in_double = NormalEquations::new(self, summary).solve(0.0);
        let is_clear = in_double.suspects.0.is_empty() && in_double.amplification() <= REFINABLE;
        let exact = if is_clear { in_double.into_fit() } else { unpenalized.fit_summary(summary, rows)? };
        Ok(self.grid_for(summary, Some(&exact)))
    }

    /// Without the `exact` fit, the grid spans the directions of single columns.
    pub(super) fn grid_for(&self, summary: &Summary, exact: Option<&Fit>) -> Vec<f64> {
        let n = summary.mass();
        let squares = (summary.variances() + summary.means().pow2() * f64::from(!self.intercept)) * n;
        // λ weighs a column's weight by this, squared.
        let unit = squares.mapv(|squares| if self.standardize && squares > 0.0 { (squares / n).sqrt() } else { 1.0 });
        let diagonal = &squares / unit.pow2();
        let diagonal = diagonal.iter().copied().filter(|&entry| entry > 0.0);
        // No eigenvalue is above the largest sum of a row (Gershgorin).
        let row_sums = (summary.xx().abs() / &unit).sum_axis(Axis(1)) / &unit;
        let largest = diagonal.clone().chain(row_sums).reduce(f64::max).filter(|&largest| largest > 0.0).unwrap_or(n);
        let of_columns = diagonal.reduce(f64::min).unwrap_or(n);
        let factor = exact.and_then(|fit| fit.factor.as_ref()).filter(|factor| !factor.columns.is_empty());
        let smallest =
            factor.map(|factor| factor.cholesky.amplification(&unit.select(Axis(0), &factor.columns)).recip());
        grid(smallest.filter(|value| value.is_normal()).unwrap_or(of_columns), of_columns, largest)
    }
}

/// For eigenvalues from `smallest` to `largest`, where the least of the diagonal is `of_columns`.
pub(super) fn grid(smallest: f64, of_columns: f64, largest: f64) -> Vec<f64> {
    const MOST_VALUES: usize = 121;
    let from = (of_columns.log10().round() - 6.0).min(smallest.log10().floor() - 3.0);
    let to = largest.log10().round() + 2.0;
    [vec![0.0], log_spaced(from, to, (3 * (to - from) as usize + 1).min(MOST_VALUES))].concat()
}
