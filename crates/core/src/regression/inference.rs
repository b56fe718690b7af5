//! Standard errors, tests and intervals for ordinary least squares, under independent errors of equal variance.

use ndarray::s;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use statrs::distribution::{ContinuousCDF, StudentsT};
use statrs::function::erf::erfc_inv;

use super::{Fit, Predictor};
use crate::error::fraction;
use crate::kernels::dense::times_transposed;
use crate::kernels::extended::Extended;
use crate::kernels::{blocks, from_rows};
use crate::preprocessing::Encoder;
use crate::{Design, Result, Vector};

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

/// One term of a model, in the units of the input.
#[derive(Clone, Debug)]
pub struct Coefficient {
    /// `intercept`, `x`, `x^2` or `column=level`.
    pub term: String,
    /// Its weight.
    pub estimate: f64,
    /// `None` where it has no meaning: under a penalty, or for a weight that the data do not determine.
    pub std_error: Option<f64>,
}

/// Student's test of one coefficient against zero.
#[derive(Clone, Copy, Debug)]
pub struct Significance {
    /// estimate / standard error.
    pub t: f64,
    /// The two-sided p-value.
    pub p: f64,
    /// The confidence interval.
    pub interval: [f64; 2],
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
        triangular && sized && self.degrees_of_freedom > 0 && self.sigma >= 0.0 && self.centre_variance >= 0.0
    }

    fn student(&self) -> StudentsT {
        StudentsT::new(0.0, 1.0, self.degrees_of_freedom.max(1) as f64).expect("a positive scale and freedom")
    }

    /// The t with P(|T| ≤ t) = `confidence`.
    pub fn critical_value(&self, confidence: f64) -> Result<f64> {
        let tail = (1.0 - fraction("the confidence level", confidence)?) / 2.0;
        let (z, nu) = (std::f64::consts::SQRT_2 * erfc_inv(2.0 * tail), self.degrees_of_freedom as f64);
        // With many rows the beta function behind `inverse_cdf` loses digits, while the series about
        // the normal quantile z (Abramowitz and Stegun 26.7.5) has converged.
        let series =
            z + (z.powi(3) + z) / (4.0 * nu) + (5.0 * z.powi(5) + 16.0 * z.powi(3) + 3.0 * z) / (96.0 * nu * nu);
        Ok(if nu > 1e4 { series } else { -self.student().inverse_cdf(tail) })
    }

    /// The test of `coefficient`, with the interval estimate ± `critical_value`·(standard error).
    pub fn significance(&self, coefficient: &Coefficient, critical_value: f64) -> Option<Significance> {
        let (estimate, error) = (coefficient.estimate, coefficient.std_error.filter(|&error| error > 0.0)?);
        let (t, margin) = (estimate / error, critical_value * error);
        Some(Significance { t, p: 2.0 * self.student().sf(t.abs()), interval: [estimate - margin, estimate + margin] })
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
    fn standard_errors(&self, estimates: &[Estimate]) -> Vec<f64> {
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
        let (terms, first) = (estimate.terms.iter().filter_map(place), estimate.c * self.centre_variance.sqrt());
        let unit = terms.clone().map(|(k, a)| (a * self.root[k][k]).abs()).fold(first.max(f64::MIN_POSITIVE), f64::max);
        Norm { terms: terms.map(|(k, a)| (k, a / unit)).collect(), squares: (first / unit).powi(2), unit }
    }
}

/// c·(prediction at the centre) + Σ aⱼwⱼ, over the `terms` (j, aⱼ).
struct Estimate {
    c: f64,
    terms: Vec<(usize, f64)>,
}

/// A running c²/n + ‖Wa‖², in a `unit` that keeps the squares within range.
struct Norm {
    terms: Vec<(usize, f64)>,
    squares: f64,
    unit: f64,
}

impl Fit {
    /// The intercept, if any, and each term in the order of the input's columns, as weights of plain powers.
    pub fn coefficients(&self, encoder: &Encoder, uncertainty: Option<&Uncertainty>) -> Vec<Coefficient> {
        let (mut aliased, centre) = (vec![false; self.weights.len()], self.centre());
        self.collinear.iter().flatten().for_each(|&j| aliased[j] = true);
        let coefficient = |term: String, is_intercept: bool, mix: &[(usize, Extended)]| {
            let start = if is_intercept { self.weights[0] } else { Extended::ZERO };
            let estimate = mix.iter().fold(start, |sum, &(j, a)| sum + a * self.weights[j + 1]).0;
            let mut terms: Vec<(usize, f64)> = mix.iter().map(|&(j, a)| (j, a.0)).collect();
            if is_intercept {
                // w₀ = (prediction at the centre) − wᵀcentre
                terms.extend(centre.iter().map(|mean| -mean).enumerate());
            }
            (Coefficient { term, estimate, std_error: None }, Estimate { c: f64::from(is_intercept), terms })
        };
        let is_determined = |Estimate { c, terms }: &Estimate| {
            !terms.iter().any(|&(j, a)| aliased[j] && a != 0.0)
                && (*c != 0.0 || terms.iter().any(|(j, _)| self.constant.binary_search(j).is_err()))
        };
        let (constants, terms) = encoder.plain_terms();
        let intercept = self.problem.intercept.then(|| coefficient("intercept".into(), true, &constants));
        let (mut coefficients, estimates): (Vec<_>, Vec<_>) =
            intercept.into_iter().chain(terms.into_iter().map(|(term, mix)| coefficient(term, false, &mix))).unzip();
        let errors = uncertainty.map(|uncertainty| uncertainty.standard_errors(&estimates)).unwrap_or_default();
        for ((coefficient, estimate), error) in coefficients.iter_mut().zip(&estimates).zip(errors) {
            coefficient.std_error = is_determined(estimate).then_some(error);
        }
        coefficients
    }
}
