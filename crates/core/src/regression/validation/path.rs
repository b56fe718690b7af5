//! The weights for each of many λ, in plain f64: enough to compare them.

use rayon::prelude::*;

use crate::error::non_negative;
use crate::regression::LeastSquares;
use crate::regression::by_rows::centred::CentredRows;
use crate::regression::by_rows::conjugate_gradients;
use crate::regression::by_rows::dual::Dual;
use crate::regression::double::normal_equations::NormalEquations;
use crate::regression::elastic_net::ElasticNet;
use crate::{Error, Result, Samples, Summary, Vector};

impl LeastSquares {
    /// The weights for each of `lambdas` in place of this λ, in plain f64: enough to compare them.
    pub fn path(&self, summary: &Summary, lambdas: &[f64]) -> Result<Vec<Vector>> {
        if self.l1_ratio > 0.0 {
            return ElasticNet::new(self, summary).path(lambdas);
        }
        let equations = NormalEquations::new(self, summary);
        let weights = |&lambda: &f64| equations.weights(non_negative("λ", lambda)?).ok_or(Error::OutOfRange);
        lambdas.iter().map(weights).collect()
    }

    /// As [`LeastSquares::lambda_grid`], from the rows. Where the exact fit would cost more than the whole
    /// cross-validation, the grid spans the directions of single columns.
    pub fn lambda_grid_of_rows(&self, samples: &Samples) -> Result<Vec<f64>> {
        const QUICK_TO_FACTOR: usize = 1000;
        if self.l1_ratio > 0.0 {
            return Ok(ElasticNet::new(self, &Summary::of(samples)?).grid());
        }
        let is_quick = samples.x.features() <= QUICK_TO_FACTOR;
        if self.standardize && !is_quick {
            let n = samples.rows() as f64;
            return Ok(super::folds::grid(n, n, n));
        }
        let exact = is_quick.then(|| Self { lambda: 0.0, ..*self }.fit(samples)).transpose()?;
        Ok(self.grid_for(&Summary::of(samples)?, exact.as_ref()))
    }

    /// As [`LeastSquares::path`], but from the rows: the cheaper way when they are sparse, or fewer than the columns.
    pub fn path_of_rows(&self, samples: &Samples, lambdas: &[f64]) -> Result<Vec<Vector>> {
        lambdas.iter().try_for_each(|&lambda| non_negative("λ", lambda).map(drop))?;
        if self.l1_ratio > 0.0 {
            return self.path(&Summary::of(samples)?, lambdas);
        }
        let rows = CentredRows::new(samples, self.intercept, self.standardize);
        let mut path = vec![None; lambdas.len()];
        fill_gaps(&mut path, lambdas, |lambdas| Ok(iterated(samples, &rows, lambdas, lambdas.len())))?;
        if let Some(zero) = lambdas.iter().position(|&lambda| lambda == 0.0).filter(|_| lambdas.len() > 1) {
            // Where the fit is not unique, the shortest weights in the columns' own units are meant.
            let unscaled = CentredRows::new(samples, self.intercept, false);
            path[zero] = iterated(samples, &unscaled, &[0.0], lambdas.len()).pop().flatten();
        }
        fill_gaps(&mut path, lambdas, |lambdas| {
            if samples.rows() > samples.x.features() {
                return Ok(NormalEquations::new(self, &Summary::of(samples)?).trusted_path(lambdas));
            }
            let dual = Dual::new(self, rows);
            Ok(lambdas.par_iter().map(|&lambda| Some(dual.solve(lambda)?.weights())).collect())
        })?;
        let exact = |lambda: f64| Ok(Self { lambda, ..*self }.fit(samples)?.weights());
        path.into_iter().zip(lambdas).map(|(weights, &lambda)| weights.map_or_else(|| exact(lambda), Ok)).collect()
    }
}

/// Lets `solve` try the positive λ that have no weights yet, if there are any.
fn fill_gaps(
    path: &mut [Option<Vector>],
    lambdas: &[f64],
    solve: impl FnOnce(&[f64]) -> Result<Vec<Option<Vector>>>,
) -> Result<()> {
    let (gaps, lambdas): (Vec<_>, Vec<f64>) =
        path.iter_mut().zip(lambdas).filter(|(weights, lambda)| weights.is_none() && **lambda > 0.0).unzip();
    if !gaps.is_empty() {
        gaps.into_iter().zip(solve(&lambdas)?).for_each(|(gap, weights)| *gap = weights);
    }
    Ok(())
}

/// By conjugate gradients, for as many steps as take about a quarter of the time of the `factorizations`.
fn iterated(samples: &Samples, rows: &CentredRows, lambdas: &[f64], factorizations: usize) -> Vec<Option<Vector>> {
    /// A step spends as long on each stored value as a factorization of size m does on this much of m³.
    const COST_OF_A_VALUE: usize = 400;
    const FEWEST_USEFUL_STEPS: usize = 30;
    let size = samples.rows().min(samples.x.features());
    let max_steps = factorizations * size.pow(3) / (4 * COST_OF_A_VALUE * samples.values());
    if max_steps < FEWEST_USEFUL_STEPS {
        return Vec::new();
    }
    let plain = |w: Vector| rows.weights(&w).iter().map(|weight| weight.0).collect();
    conjugate_gradients::solve(&rows.z, &rows.y, lambdas, max_steps).into_iter().map(|w| w.map(plain)).collect()
}
