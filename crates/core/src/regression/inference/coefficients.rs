//! A fit term by term, in the units of the input, with Student's tests and intervals.

use statrs::distribution::{ContinuousCDF, StudentsT};

use super::uncertainty::Estimate;
use super::{Uncertainty, normal_quantile};
use crate::Result;
use crate::error::fraction;
use crate::kernels::extended::Extended;
use crate::preprocessing::Encoder;
use crate::regression::Fit;

/// One term of a model, in the units of the input.
#[derive(Clone, Debug)]
pub struct Coefficient {
    /// `intercept`, `x`, `x^2` or `column=level`.
    pub term: String,
    /// Its weight.
    pub estimate: f64,
    /// `None` where it has no meaning: under a penalty, or for a weight that the data do not determine.
    pub std_error: Option<f64>,
    /// Whether the data leave it no other value that fits as well.
    pub is_determined: bool,
    /// Whether its column is constant, so that it has no part in the fit.
    pub(super) is_idle: bool,
    pub(super) linear: Estimate,
}

impl Coefficient {
    /// The same under another name.
    #[must_use]
    pub fn named(&self, term: String) -> Self {
        Self { term, ..self.clone() }
    }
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

impl Fit {
    /// The intercept, if any, and each term in the order of the input's columns, as weights of plain powers.
    pub fn coefficients(&self, encoder: &Encoder, uncertainty: Option<&Uncertainty>) -> Vec<Coefficient> {
        let (constants, terms) = encoder.plain_terms();
        let intercept = self.problem.intercept.then(|| ("intercept".into(), true, constants));
        self.estimates(
            intercept.into_iter().chain(terms.into_iter().map(|(term, mix)| (term, false, mix))),
            uncertainty,
        )
    }

    /// The weights of the design's own columns, in the order of the input's. They span the same polynomials, and are
    /// far less correlated, which a test of several at once needs.
    pub fn design_coefficients(&self, encoder: &Encoder, uncertainty: Option<&Uncertainty>) -> Vec<Coefficient> {
        let columns = encoder.layout().flat_map(|(_, columns)| columns);
        self.estimates(columns.map(|j| (String::new(), false, vec![(j, Extended::ONE)])), uncertainty)
    }

    /// Each of `mixes` has a name, says whether it includes the intercept, and lists the weights that it adds up.
    fn estimates(
        &self,
        mixes: impl Iterator<Item = (String, bool, Vec<(usize, Extended)>)>,
        uncertainty: Option<&Uncertainty>,
    ) -> Vec<Coefficient> {
        let mut aliased = vec![false; self.weights.len()];
        let centre = self.centre();
        self.collinear.iter().flatten().for_each(|&j| aliased[j] = true);
        let coefficient = |(term, is_intercept, mix): (String, bool, Vec<(usize, Extended)>)| {
            let start = if is_intercept { self.weights[0] } else { Extended::ZERO };
            let estimate = mix.iter().fold(start, |sum, &(j, a)| sum + a * self.weights[j + 1]).0;
            let mut terms: Vec<(usize, f64)> = mix.iter().map(|&(j, a)| (j, a.0)).collect();
            let is_aliased =
                (is_intercept && self.is_intercept_collinear) || terms.iter().any(|&(j, a)| aliased[j] && a != 0.0);
            if is_intercept {
                // w₀ = (prediction at the centre) − wᵀcentre
                terms.extend(centre.iter().map(|mean| -mean).enumerate());
            }
            let is_idle = !is_intercept && terms.iter().all(|(j, _)| self.constant.binary_search(j).is_ok());
            let is_determined = !is_idle && !is_aliased;
            let linear = Estimate { c: f64::from(is_intercept), terms };
            Coefficient { term, estimate, std_error: None, is_determined, is_idle, linear }
        };
        let mut coefficients: Vec<Coefficient> = mixes.map(coefficient).collect();
        let linear: Vec<&Estimate> = coefficients.iter().map(|coefficient| &coefficient.linear).collect();
        let errors = uncertainty.map(|uncertainty| uncertainty.standard_errors(&linear)).unwrap_or_default();
        for (coefficient, error) in coefficients.iter_mut().zip(errors) {
            coefficient.std_error = coefficient.is_determined.then_some(error);
        }
        coefficients
    }
}

impl Uncertainty {
    fn student(&self) -> StudentsT {
        StudentsT::new(0.0, 1.0, self.degrees_of_freedom.max(1) as f64).expect("a positive scale and freedom")
    }

    /// The t with P(|T| ≤ t) = `confidence`.
    pub fn critical_value(&self, confidence: f64) -> Result<f64> {
        let tail = (1.0 - fraction("the confidence level", confidence)?) / 2.0;
        let z = -normal_quantile(tail);
        let nu = self.degrees_of_freedom as f64;
        // With many rows the beta function behind `inverse_cdf` loses digits, while the series about
        // the normal quantile z (Abramowitz and Stegun 26.7.5) has converged.
        let series =
            z + (z.powi(3) + z) / (4.0 * nu) + (5.0 * z.powi(5) + 16.0 * z.powi(3) + 3.0 * z) / (96.0 * nu * nu);
        Ok(if nu > 1e4 { series } else { -self.student().inverse_cdf(tail) })
    }

    /// The test of `coefficient`, with the interval estimate ± `critical_value`·(standard error).
    pub fn significance(&self, coefficient: &Coefficient, critical_value: f64) -> Option<Significance> {
        let estimate = coefficient.estimate;
        let error = coefficient.std_error.filter(|&error| error > 0.0)?;
        let t = estimate / error;
        let margin = critical_value * error;
        Some(Significance { t, p: 2.0 * self.student().sf(t.abs()), interval: [estimate - margin, estimate + margin] })
    }
}
