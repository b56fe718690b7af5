//! The least-squares problem.

use crate::Result;
use crate::error::{non_negative, require};

/// Minimizes SSE + λ‖w‖² exactly, with the intercept unpenalized.
///
/// The normal equations (Cₓₓ + λI)w = Cₓᵧ are fast, but square the condition number. So a fit takes
/// the cheapest route that keeps about 13 digits, up to extended precision (31 digits) throughout.
///
/// A constant column gets weight 0. Where columns are collinear, the weights are the shortest that
/// fit best, with the intercept left free.
///
/// ```
/// use fitlab_core::{Samples, regression::LeastSquares};
/// use ndarray::array;
///
/// let twins = Samples::new(array![[0.0, 0.0], [1.0, 1.0], [2.0, 2.0]], array![1.0, 3.0, 5.0])?;
/// let fit = LeastSquares::ordinary().fit(&twins)?;
/// assert_eq!(fit.weights(), array![1.0, 1.0, 1.0]);
/// assert_eq!(fit.collinear, [[0, 1]]);
///
/// let shrunk = LeastSquares::ridge(4.0)?.fit(&twins)?;
/// assert_eq!(shrunk.weights(), array![2.0, 0.5, 0.5]);
/// # Ok::<(), fitlab_core::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct LeastSquares {
    pub(super) lambda: f64,
    pub(super) intercept: bool,
    pub(super) standardize: bool,
    pub(super) l1_ratio: f64,
}

/// One correction leaves an error of (κε)², which is below ε up to here.
pub(super) const REFINABLE: f64 = 1e7;

impl LeastSquares {
    /// λ = 0, with an intercept.
    pub fn ordinary() -> Self {
        Self { lambda: 0.0, intercept: true, standardize: false, l1_ratio: 0.0 }
    }

    /// Needs λ ≥ 0.
    pub fn ridge(lambda: f64) -> Result<Self> {
        Ok(Self { lambda: non_negative("λ", lambda)?, ..Self::ordinary() })
    }

    /// The elastic net: the penalty becomes λ(2R‖w‖₁ + (1 − R)‖w‖²), for a `ratio` R from 0 to 1.
    pub fn with_l1_ratio(self, ratio: f64) -> Result<Self> {
        Ok(Self { l1_ratio: require("the L1 ratio", ratio, (0.0..=1.0).contains(&ratio), "from 0 to 1")?, ..self })
    }

    /// Without an intercept, w₀ = 0.
    #[must_use]
    pub fn with_intercept(self, intercept: bool) -> Self {
        Self { intercept, ..self }
    }

    /// If set, penalizes the weights that the columns would have once standardized: λΣ(σⱼwⱼ)².
    /// The weights returned are still in the columns' own units.
    #[must_use]
    pub fn standardized(self, standardize: bool) -> Self {
        Self { standardize, ..self }
    }

    /// `sse` without what only rounding can have caused: a negative sign, or any error where every row is met.
    pub(super) fn tidy_sse(&self, sse: f64, rank: usize, rows: usize) -> f64 {
        if self.lambda == 0.0 && rank == rows { 0.0 } else { sse.max(0.0) }
    }
}
