//! How much one row matters to a fit.

use super::Uncertainty;

/// Of one training row.
#[derive(Clone, Copy, Debug, serde::Serialize)]
pub struct Influence {
    /// h, the weight of its own y in its prediction.
    pub leverage: f64,
    /// Its residual over σ√(1 − h), where σ is that of the fit without it.
    pub studentized: f64,
    /// How far the fit moves without it: r²h / (k(1 − h)), where r is the residual over σ√(1 − h).
    pub cooks_distance: f64,
}

impl Uncertainty {
    /// Needs the plain covariance. `residual` is times √weight. A row that the fit must pass through gets NaN.
    pub fn influence(&self, residual: f64, leverage: f64, rank: usize) -> Influence {
        let rest = one_minus(leverage).unwrap_or(f64::NAN);
        let r = residual / (self.sigma * rest.sqrt());
        let spare = self.degrees_of_freedom as f64;
        let studentized = r * ((spare - 1.0) / (spare - r * r)).sqrt();
        Influence { leverage, studentized, cooks_distance: r * r * leverage / (rank as f64 * rest) }
    }
}

/// 1 − h. `None` for a row that the fit must pass through.
pub(super) fn one_minus(leverage: f64) -> Option<f64> {
    (leverage < 1.0 - 1e-10).then_some(1.0 - leverage)
}

/// The z below which a standard normal value lies with this `probability`.
pub fn normal_quantile(probability: f64) -> f64 {
    -std::f64::consts::SQRT_2 * statrs::function::erf::erfc_inv(2.0 * probability)
}
