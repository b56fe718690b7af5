//! What the eigenvalues of a loss's Hessian say about gradient descent on it.

use crate::kernels::dense::eigenvalues;
use crate::{Matrix, Result};

/// The extreme eigenvalues of a Hessian.
///
/// A step of length α multiplies the error along an eigenvector by 1 − αλ. So the largest eigenvalue
/// limits α, and the smallest then sets the pace.
#[derive(Clone, Copy, Debug)]
pub struct Spectrum {
    /// λmax.
    pub largest: f64,
    /// λmin, the smallest that is not zero.
    pub smallest: f64,
    /// How many are zero to within rounding: directions in which the loss is flat.
    pub flat_directions: usize,
}

impl Spectrum {
    pub(super) fn of(hessian: &Matrix) -> Result<Self> {
        let values = if hessian.is_empty() { Vec::new() } else { eigenvalues(hessian)? };
        let largest = values.last().copied().unwrap_or(0.0);
        let rounding = values.len() as f64 * f64::EPSILON * largest;
        let flat_directions = values.partition_point(|&value| value <= rounding);
        Ok(Self { largest, smallest: values.get(flat_directions).copied().unwrap_or(largest), flat_directions })
    }

    /// 2 / λmax: a fixed step above it diverges.
    pub fn stability_limit(&self) -> f64 {
        2.0 / self.largest
    }

    /// κ = λmax / λmin.
    pub fn condition_number(&self) -> f64 {
        self.largest / self.smallest
    }

    /// 2 / (λmax + λmin), the fixed step that converges fastest, kept a little below the stability limit.
    pub fn best_step(&self) -> f64 {
        (2.0 / (self.largest + self.smallest)).min(0.95 * self.stability_limit())
    }

    /// The steps of length α after which the error has shrunk by `factor` in every direction:
    /// ln(factor) / −ln(maxλ |1 − αλ|). Infinite if α is not stable.
    pub fn steps_to_shrink(&self, alpha: f64, factor: f64) -> f64 {
        let log_rate =
            |lambda: f64| if alpha * lambda < 1.0 { (-alpha * lambda).ln_1p() } else { (alpha * lambda - 1.0).ln() };
        let slowest = log_rate(self.smallest).max(log_rate(self.largest));
        if slowest < 0.0 { (factor.ln() / -slowest).ceil().max(1.0) } else { f64::INFINITY }
    }
}
