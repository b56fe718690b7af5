//! Standard errors, tests and intervals for ordinary least squares, under independent errors of equal variance.

use serde::{Deserialize, Serialize};
use statrs::distribution::{ContinuousCDF, StudentsT};
use statrs::function::erf::erfc_inv;

use super::{Fit, Predictor};
use crate::error::fraction;
use crate::kernels::blocks;
use crate::kernels::dense::{invert_lower, times_transposed};
use crate::kernels::extended::Extended;
use crate::preprocessing::Encoder;
use crate::{Design, Matrix, Result, Vector};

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
        let (root, degrees_of_freedom) = (invert_lower(&factor.lower), fit.rows - fit.rank);
        Some(Self {
            sigma: (fit.sse / degrees_of_freedom as f64).sqrt(),
            degrees_of_freedom,
            centre_variance: if fit.problem.intercept { 1.0 / fit.rows as f64 } else { 0.0 },
            columns: factor.columns.clone(),
            root: root
                .rows()
                .into_iter()
                .enumerate()
                .map(|(i, row)| row.iter().take(i + 1).copied().collect())
                .collect(),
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
        let root = Matrix::from_shape_fn((size, size), |(i, j)| self.root[i].get(j).map_or(0.0, |&w| w));
        let mut errors = Vec::with_capacity(x.rows());
        for block in blocks(0..x.rows(), 1024) {
            let centred = predictor.centred(&x.select(&block.collect::<Vec<_>>()), &self.columns);
            let whitened = times_transposed(centred.view(), root.view());
            errors.extend(
                whitened.rows().into_iter().map(|z| self.sigma * (1.0 + self.centre_variance + z.dot(&z)).sqrt()),
            );
        }
        errors.into()
    }

    /// The standard error of c·(prediction at the centre) + Σ aⱼwⱼ, for `terms` (j, aⱼ): σ·√(c²/n + ‖Wa‖²).
    fn standard_error(&self, c: f64, terms: &[(usize, f64)]) -> f64 {
        let placed: Vec<_> = terms.iter().filter_map(|(j, a)| Some((self.columns.binary_search(j).ok()?, a))).collect();
        let entry = |row: &Vec<f64>| placed.iter().filter_map(|&(k, a)| Some(row.get(k)? * a)).sum::<f64>();
        self.sigma * self.root.iter().map(entry).fold(c * self.centre_variance.sqrt(), f64::hypot)
    }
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
            let determined = !terms.iter().any(|&(j, a)| aliased[j] && a != 0.0)
                && (is_intercept || terms.iter().any(|(j, _)| !self.constant.contains(j)));
            let uncertainty = uncertainty.filter(|_| determined);
            Coefficient {
                term,
                estimate,
                std_error: uncertainty.map(|u| u.standard_error(f64::from(is_intercept), &terms)),
            }
        };
        let (constants, terms) = encoder.plain_terms();
        let intercept = self.problem.intercept.then(|| coefficient("intercept".into(), true, &constants));
        intercept.into_iter().chain(terms.into_iter().map(|(term, mix)| coefficient(term, false, &mix))).collect()
    }
}
