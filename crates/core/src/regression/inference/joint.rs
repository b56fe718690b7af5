//! Tests of several weights at once, and how well a model fits as a whole.

use std::f64::consts::TAU;
use std::ops::Range;

use statrs::distribution::{ChiSquared, ContinuousCDF, FisherSnedecor};

use super::{Coefficient, Uncertainty};
use crate::kernels::cholesky::Cholesky;
use crate::regression::double::normal_equations::NormalEquations;
use crate::regression::{Fit, LeastSquares};
use crate::{Matrix, Summary, Vector};

/// The test that some weights are all zero.
#[derive(Clone, Copy, Debug, serde::Serialize)]
pub struct FTest {
    /// How many weights.
    pub df: usize,
    /// Wald's statistic over `df`.
    pub f: f64,
    /// The chance of so large an F if they are zero.
    pub p: f64,
}

impl Uncertainty {
    /// Tests `own`, given that `relatives` are zero: a type II test, if those belong to the terms that contain it.
    ///
    /// With V = LLᵀ over the relatives and then `own`, and z = L⁻¹β, the statistic is the squares of the last entries
    /// of z. Under the plain covariance that is the fall in SSE, over σ². `None` if the data do not determine them.
    pub fn test(&self, own: &[&Coefficient], relatives: &[&Coefficient]) -> Option<FTest> {
        let tested: Vec<&Coefficient> = relatives.iter().chain(own).copied().filter(|it| !it.is_idle).collect();
        let df = own.iter().filter(|it| !it.is_idle).count();
        let errors: Vector =
            tested.iter().map(|it| it.std_error.filter(|&error| error > 0.0)).collect::<Option<_>>()?;
        let t: Vector = tested.iter().map(|it| it.estimate).collect::<Vector>() / &errors;
        let z = if tested.len() == 1 { t } else { factored(self.correlations(&tested))?.forward(&t) };
        self.f_test(df, z.iter().rev().take(df).map(|z| z * z).sum::<f64>() / df as f64)
    }

    /// That all weights but the intercept are zero. `slopes` are those, in the design's own basis.
    pub fn overall_test(&self, fit: &Fit, slopes: &[&Coefficient]) -> Option<FTest> {
        let df = fit.rank - usize::from(fit.problem.intercept);
        match self.robust {
            Some(_) => self.test(slopes, &[]),
            None => self.f_test(df, (fit.total_squares - fit.sse).max(0.0) / df as f64 / self.sigma.powi(2)),
        }
    }

    fn f_test(&self, df: usize, f: f64) -> Option<FTest> {
        let distribution = FisherSnedecor::new(df as f64, self.degrees_of_freedom as f64).ok()?;
        f.is_finite().then(|| FTest { df, f, p: distribution.sf(f) })
    }

    /// For each of the `terms` among `slopes`, by how much the others inflate its variance: det(Rₜₜ)·det((R⁻¹)ₜₜ),
    /// where R is the correlation of the estimates (Fox and Monette, 1992). For one column that is 1/(1 − R²).
    /// It needs the plain covariance.
    pub fn inflation_factors(&self, slopes: &[&Coefficient], terms: &[Range<usize>]) -> Option<Vec<f64>> {
        let kept: Vec<usize> = (0..slopes.len()).filter(|&i| !slopes[i].is_idle).collect();
        let used: Vec<&Coefficient> =
            kept.iter().map(|&i| slopes[i].std_error.map(|_| slopes[i])).collect::<Option<_>>()?;
        let r = self.correlations(&used);
        let inverse = factored(r.clone())?.inverse();
        let of_term = |term: &Range<usize>| {
            let block = kept.partition_point(|&i| i < term.start)..kept.partition_point(|&i| i < term.end);
            let log_det = |a: &Matrix| {
                Some(Cholesky::new(a.slice(ndarray::s![block.clone(), block.clone()]).to_owned())?.log_determinant())
            };
            Some((log_det(&r)? + log_det(&inverse)?).exp())
        };
        terms.iter().map(of_term).collect()
    }
}

/// `None` for a correlation matrix that is singular to within rounding, as it is with fewer clusters than weights.
fn factored(correlations: Matrix) -> Option<Cholesky> {
    let (cholesky, skipped) = Cholesky::skipping(correlations, 1e-12);
    skipped.is_empty().then_some(cholesky)
}

/// Breusch and Pagan's test in Koenker's form, from the summary of the columns with the squared residuals as target:
/// n·R², and its p-value. `None` if nothing varies.
pub fn breusch_pagan(squares: &Summary) -> Option<[f64; 2]> {
    let fit = NormalEquations::new(&LeastSquares::ordinary(), squares).solve(0.0).into_fit();
    let statistic = fit.rows as f64 * fit.r_squared()?.max(0.0);
    Some([statistic, ChiSquared::new((fit.rank - 1) as f64).ok()?.sf(statistic)])
}

impl Fit {
    /// 1 − (1 − R²)(n − 1)/(n − rank), with n for n − 1 if there is no intercept.
    pub fn adjusted_r_squared(&self) -> Option<f64> {
        let before = self.rows - usize::from(self.problem.intercept);
        let spare = self.rows.checked_sub(self.rank).filter(|&spare| spare > 0)?;
        Some(1.0 - (1.0 - self.r_squared()?) * before as f64 / spare as f64)
    }

    /// Under normal errors: ½Σ ln v − ½n(ln(2π·SSE/n) + 1), where v are the weights of the rows.
    pub fn log_likelihood(&self) -> f64 {
        let n = self.rows as f64;
        0.5 * self.log_weights.unwrap_or(0.0) - 0.5 * n * ((TAU * self.sse / n).ln() + 1.0)
    }

    /// AIC and BIC: −2 ln L, plus 2 or ln n for each parameter. As in R, σ is one.
    pub fn information_criteria(&self) -> [f64; 2] {
        [2.0, (self.rows as f64).ln()].map(|price| price * (self.rank + 1) as f64 - 2.0 * self.log_likelihood())
    }
}
