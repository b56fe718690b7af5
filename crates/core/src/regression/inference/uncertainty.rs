//! Standard errors for ordinary least squares, under independent errors of equal variance.

use ndarray::s;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::kernels::dense::times_transposed;
use crate::kernels::{blocks, from_rows};
use crate::regression::{Fit, Predictor};
use crate::{Design, Vector};

/// The covariance of the weights, σ²·Cₓₓ⁻¹ = σ²·WᵀW, kept as its triangular root W.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Uncertainty {
    /// σ = √(SSE / degrees of freedom).
    pub sigma: f64,
    /// n − rank.
    pub degrees_of_freedom: usize,
    /// The variance of the prediction at the centre, over σ²: 1/n, or 0 without an intercept.
    centre_variance: f64,
    /// The independent columns, which W's columns stand for.
    columns: Vec<usize>,
    /// The rows of W, each up to the diagonal.
    root: Vec<Vec<f64>>,
}

impl Uncertainty {
    /// `None` under a penalty, which biases the weights, or with no rows to spare for estimating σ.
    pub fn of(fit: &Fit) -> Option<Self> {
        let factor = fit.factor.as_ref().filter(|_| fit.problem.lambda == 0.0 && fit.rows > fit.rank)?;
        let degrees_of_freedom = fit.rows - fit.rank;
        Some(Self {
            sigma: (fit.sse / degrees_of_freedom as f64).sqrt(),
            degrees_of_freedom,
            centre_variance: if fit.problem.intercept { 1.0 / fit.rows as f64 } else { 0.0 },
            columns: factor.columns.clone(),
            root: factor.cholesky.inverse_rows(&(0..factor.columns.len()).collect::<Vec<_>>()),
        })
    }

    /// Whether this is a covariance for that many columns.
    pub fn fits(&self, features: usize) -> bool {
        let triangular = self.root.iter().enumerate().all(|(i, row)| row.len() == i + 1);
        let sized = self.root.len() == self.columns.len() && self.columns.iter().all(|&j| j < features);
        triangular
            && sized
            && self.columns.is_sorted()
            && self.degrees_of_freedom > 0
            && self.sigma >= 0.0
            && self.centre_variance >= 0.0
    }

    /// For each row, the standard deviation of a new y about ŷ: σ·√(1 + 1/n + ‖W(x − μ)‖²).
    pub fn prediction_errors(&self, predictor: &Predictor, x: &Design) -> Vector {
        let size = self.columns.len();
        // W's column for each column of X, as a row: all zeros where that column has no weight of its own.
        let [for_dense, for_sparse] = x.split(|j| self.columns.binary_search(&j).ok()).map(|columns| {
            from_rows((columns.len(), size), |j, row| {
                columns[j].into_iter().for_each(|k| (k..size).for_each(|i| row[i] = self.root[i][k]));
            })
        });
        let [dense_centre, sparse_centre] = x.split(|j| predictor.centre[j]).map(Vector::from);
        let mut at_zero = Vector::zeros(size);
        for_sparse.rows().into_iter().zip(sparse_centre).for_each(|(w, centre)| at_zero.scaled_add(-centre, &w));

        let mut errors = Vec::with_capacity(x.rows());
        for block in blocks(0..x.rows(), 64) {
            let centred = &x.numbers.slice(s![block.clone(), ..]) - &dense_centre;
            for (i, mut z) in block.zip(times_transposed(centred.view(), for_dense.t()).rows_mut()) {
                z += &at_zero;
                x.sparse.row(i).iter().for_each(|&(k, value)| z.scaled_add(value, &for_sparse.row(k)));
                errors.push(self.sigma * (1.0 + self.centre_variance + z.dot(&z)).sqrt());
            }
        }
        errors.into()
    }

    /// The standard error of each estimate: σ·√(c²/n + ‖Wa‖²).
    pub(super) fn standard_errors(&self, estimates: &[Estimate]) -> Vec<f64> {
        // Neighbouring terms read neighbouring entries of W, so one walk down its rows serves many.
        const AT_ONCE: usize = 64;
        let of_some = |estimates: &[Estimate]| {
            let mut norms: Vec<Norm> = estimates.iter().map(|estimate| self.start_norm(estimate)).collect();
            let first = norms.iter().flat_map(|norm| &norm.terms).map(|&(k, _)| k).min().unwrap_or(0);
            for row in &self.root[first..] {
                for norm in &mut norms {
                    norm.squares += norm.terms.iter().filter_map(|&(k, a)| Some(row.get(k)? * a)).sum::<f64>().powi(2);
                }
            }
            norms.into_iter().map(|norm| self.sigma * norm.unit * norm.squares.sqrt())
        };
        estimates.par_chunks(AT_ONCE).flat_map_iter(of_some).collect()
    }

    fn start_norm(&self, estimate: &Estimate) -> Norm {
        let place = |&(j, a): &(usize, f64)| Some((self.columns.binary_search(&j).ok()?, a));
        let terms = estimate.terms.iter().filter_map(place);
        let first = estimate.c * self.centre_variance.sqrt();
        let unit = terms.clone().map(|(k, a)| (a * self.root[k][k]).abs()).fold(first.max(f64::MIN_POSITIVE), f64::max);
        Norm { terms: terms.map(|(k, a)| (k, a / unit)).collect(), squares: (first / unit).powi(2), unit }
    }
}

/// c·(prediction at the centre) + Σ aⱼwⱼ, over the `terms` (j, aⱼ).
pub(super) struct Estimate {
    pub c: f64,
    pub terms: Vec<(usize, f64)>,
}

/// A running c²/n + ‖Wa‖², in a `unit` that keeps the squares within range.
struct Norm {
    terms: Vec<(usize, f64)>,
    squares: f64,
    unit: f64,
}
