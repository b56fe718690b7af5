//! The result of an exact fit.

use super::LeastSquares;
use crate::Vector;
use crate::kernels::cholesky::Cholesky;
use crate::kernels::extended::Extended;

/// The minimum of a [`LeastSquares`] problem, and what was learnt about the columns on the way.
#[derive(Clone, Debug)]
pub struct Fit {
    pub(super) problem: LeastSquares,
    /// With the digits that a change of basis will cancel.
    pub(super) weights: Vec<Extended>,
    /// Of the columns, then of y.
    pub(super) mean: Vec<Extended>,
    pub(super) total_squares: f64,
    pub(super) factor: Option<Factor>,
    /// The sum of the rows' weights, and that of their logarithms.
    pub(super) mass: f64,
    pub(super) log_weights: Option<f64>,
    /// n.
    pub rows: usize,
    /// Σ(ŷ − y)² on the training rows, without the penalty.
    pub sse: f64,
    /// The number of independent columns, counting the intercept. Under a penalty, all that vary count.
    pub rank: usize,
    /// The columns that do not vary, counted from 0. Their weight is 0.
    pub constant: Vec<usize>,
    /// Sets of columns that depend linearly on one another. Their single weights are not unique.
    pub collinear: Vec<Vec<usize>>,
    /// Whether some of them add up to a constant other than zero, so that the intercept is not unique either.
    pub(super) is_intercept_collinear: bool,
}

/// L with LLᵀ = Cₓₓ over the independent `columns`.
#[derive(Clone, Debug)]
pub(super) struct Factor {
    pub columns: Vec<usize>,
    pub cholesky: Cholesky,
}

impl Fit {
    /// The intercept, then each column's weight.
    pub fn weights(&self) -> Vector {
        self.weights.iter().map(|weight| weight.0).collect()
    }

    /// SSE / n, or with weights their weighted mean.
    pub fn mse(&self) -> f64 {
        self.sse / self.mass
    }

    /// R² = 1 − SSE / Σ(y − μᵧ)², with Σy² below the line if there is no intercept. `None` if that is 0.
    pub fn r_squared(&self) -> Option<f64> {
        (self.total_squares > 0.0).then(|| 1.0 - self.sse / self.total_squares)
    }

    /// Takes weights that were found another way, such as by descent. The caller updates `sse`.
    pub fn replace_weights(&mut self, weights: &Vector) {
        self.weights = weights.iter().map(|&weight| weight.into()).collect();
    }

    /// Where the columns were centred: their means, or zero without an intercept.
    pub(super) fn centre(&self) -> Vector {
        self.mean[..self.weights.len() - 1]
            .iter()
            .map(|mean| if self.problem.intercept { mean.0 } else { 0.0 })
            .collect()
    }
}
