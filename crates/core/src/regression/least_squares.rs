//! The closed form, and the choice of how much precision to spend on it.

use super::centred::CentredRows;
use super::normal_equations::NormalEquations;
use super::wide::Dual;
use super::{Fit, extended_solver, refinement};
use crate::error::non_negative;
use crate::{Batches, Result, Samples, Summary};

/// Minimizes SSE + λ‖w‖² exactly, with the intercept unpenalized.
///
/// The normal equations (Cₓₓ + λI)w = Cₓᵧ are fast, but square the condition number. So a fit takes
/// the cheapest of three routes that keeps about 13 digits:
///
/// 1. Cholesky on the f64 [`Summary`], if that is well conditioned and nothing cancels;
/// 2. the same, corrected once with residuals in extended precision, up to a condition number of 10⁷;
/// 3. the summary and its factorization in extended precision (31 digits) for all else: powers,
///    collinear columns, and problems so small that it costs next to nothing.
///
/// Where small sets among many columns are collinear, just those sets take the third route.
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
}

/// Whether the extended route takes under 10 µs, as the others do. y and the constant cost as much as any column.
fn is_small(n: usize, p: usize) -> bool {
    n * (p + 2).pow(2) <= 20_000
}

/// Up to this many values, the correction takes under a millisecond, and is made even for the sake of a small weight.
const CHEAP_TO_REFINE: usize = 500_000;
/// One correction leaves an error of (κε)², which is below ε up to here.
pub(super) const REFINABLE: f64 = 1e7;

impl LeastSquares {
    /// λ = 0, with an intercept.
    pub fn ordinary() -> Self {
        Self { lambda: 0.0, intercept: true, standardize: false }
    }

    /// Needs λ ≥ 0.
    pub fn ridge(lambda: f64) -> Result<Self> {
        Ok(Self { lambda: non_negative("λ", lambda)?, ..Self::ordinary() })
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

    /// Fits rows that are in memory.
    pub fn fit(&self, samples: &Samples) -> Result<Fit> {
        let (n, p) = (samples.rows(), samples.x.features());
        if is_small(n, p) || samples.x.remainders.is_some() {
            return extended_solver::solve(self, samples);
        }
        if n <= p
            && let rows = CentredRows::new(samples, self.intercept, self.standardize && self.lambda > 0.0)
            && let Some(fit) = Dual::new(self, rows).solve(self.lambda)
        {
            return Ok(fit);
        }
        self.fit_summary(&Summary::of(samples)?, samples)
    }

    /// Fits the rows behind `summary`, going through them once more only where digits depend on it.
    pub fn fit_summary(&self, summary: &Summary, rows: &dyn Batches) -> Result<Fit> {
        let (n, p) = (summary.rows(), summary.features());
        if !is_small(n, p)
            && !summary.has_remainders
            && let solution = NormalEquations::new(self, summary).solve(self.lambda)
            && let amplification = solution.amplification()
            && amplification <= REFINABLE
            && let Some(collinear) = solution.suspects.confirm(self, p, rows)?
        {
            let disparity = if summary.values <= CHEAP_TO_REFINE { 3.0 * solution.disparity() } else { 1.0 };
            let is_done = amplification * disparity <= 1e3 && !solution.cancels();
            return Ok(collinear.complete(if is_done {
                solution.into_fit()
            } else {
                refinement::refine(solution, rows)?
            }));
        }
        extended_solver::solve(self, rows)
    }

    /// `sse` without what only rounding can have caused: a negative sign, or any error where every row is met.
    pub(super) fn tidy_sse(&self, sse: f64, rank: usize, rows: usize) -> f64 {
        if self.lambda == 0.0 && rank == rows { 0.0 } else { sse.max(0.0) }
    }
}
