//! The fast route: (A + λD)w = b by Cholesky in f64.

use super::LeastSquares;
use super::fit::{Factor, Fit};
use crate::kernels::dense::Cholesky;
use crate::kernels::extended::Extended;
use crate::{Matrix, Summary, Vector};

/// A = Cₓₓ and b = Cₓᵧ over the columns that vary. Without an intercept, XᵀX and Xᵀy.
pub(super) struct NormalEquations<'a> {
    problem: LeastSquares,
    summary: &'a Summary,
    columns: Vec<usize>,
    a: Matrix,
    b: Vector,
    /// The diagonal of D: each column's variance if the penalty is on standardized weights, else 1.
    penalty: Vector,
}

impl<'a> NormalEquations<'a> {
    pub fn new(problem: &LeastSquares, summary: &'a Summary) -> Self {
        let (n, y) = (summary.rows() as f64, summary.features());
        let uncentre = if problem.intercept { 0.0 } else { n };
        let entry = |i: usize, j: usize| summary.cross[[i, j]] + uncentre * summary.mean[i].0 * summary.mean[j].0;
        let varies = |&j: &usize| if problem.intercept { !summary.is_constant(j) } else { entry(j, j) > 0.0 };
        let columns: Vec<usize> = (0..y).filter(varies).collect();
        let a = Matrix::from_shape_fn((columns.len(), columns.len()), |(i, j)| entry(columns[i], columns[j]));
        let b = columns.iter().map(|&j| entry(y, j)).collect();
        let penalty = a.diag().mapv(|squares| if problem.standardize { squares / n } else { 1.0 });
        Self { problem: *problem, summary, columns, a, b, penalty }
    }

    fn factor(&self, added_diagonal: &Vector) -> Option<Cholesky> {
        let mut a = self.a.clone();
        a.diag_mut().scaled_add(1.0, added_diagonal);
        Cholesky::new(&a)
    }

    /// `None` if the columns are collinear, as far as f64 can tell.
    pub fn solve(self, lambda: f64) -> Option<Solution<'a>> {
        let penalty = &self.penalty * lambda;
        let cholesky = self.factor(&penalty)?;
        Some(Solution { w: cholesky.solve(&self.b), cholesky, penalty, equations: self })
    }

    /// All weights, bias first. Collinear columns get a penalty too small to change a prediction.
    pub fn weights(&self, lambda: f64) -> Option<Vector> {
        let penalty = &self.penalty * lambda;
        let cholesky = self.factor(&penalty).or_else(|| self.factor(&(&penalty + &self.a.diag() * 1e-11)))?;
        Some(self.with_intercept(&cholesky.solve(&self.b)))
    }

    /// w₀ = μᵧ − wᵀμₓ, then each column's weight.
    fn with_intercept(&self, w: &Vector) -> Vector {
        let mut weights = Vector::zeros(self.summary.features() + 1);
        self.columns.iter().zip(w).for_each(|(&j, &w)| weights[j + 1] = w);
        if self.problem.intercept {
            weights[0] = self.summary.target_mean() - weights.slice(ndarray::s![1..]).dot(&self.summary.means());
        }
        weights
    }
}

/// The solved equations.
pub(super) struct Solution<'a> {
    equations: NormalEquations<'a>,
    pub cholesky: Cholesky,
    /// The diagonal of λD.
    pub penalty: Vector,
    /// The weights of [`Solution::columns`].
    pub w: Vector,
}

impl Solution<'_> {
    pub fn summary(&self) -> &Summary {
        self.equations.summary
    }

    pub fn has_intercept(&self) -> bool {
        self.equations.problem.intercept
    }

    /// The columns that vary.
    pub fn columns(&self) -> &[usize] {
        &self.equations.columns
    }

    pub fn amplification(&self) -> f64 {
        self.cholesky.amplification(&(&self.equations.a.diag() + &self.penalty).sqrt())
    }

    /// At the minimum, SSE = Cᵧᵧ − bᵀw − λwᵀDw.
    fn sse(&self) -> f64 {
        self.summary().total_squares(self.has_intercept()) - self.w.dot(&(&self.equations.b + &self.penalty * &self.w))
    }

    /// Whether the SSE or the intercept is a small difference of large numbers, and so short of digits.
    pub fn cancels(&self) -> bool {
        let summary = self.summary();
        let offsets: f64 = self.columns().iter().zip(&self.w).map(|(&j, w)| (w * summary.mean[j].0).abs()).sum();
        let intercept =
            self.equations.with_intercept(&self.w)[0].abs().max((self.sse() / summary.rows() as f64).sqrt());
        self.sse() < 1e-5 * summary.total_squares(self.has_intercept())
            || (self.has_intercept() && offsets > 100.0 * intercept)
    }

    pub fn into_fit(self) -> Fit {
        let (weights, sse) = (self.equations.with_intercept(&self.w), self.sse());
        self.into_fit_with(weights.iter().map(|&w| w.into()).collect(), sse)
    }

    pub fn into_fit_with(self, weights: Vec<Extended>, sse: f64) -> Fit {
        let NormalEquations { problem, summary, columns, .. } = self.equations;
        Fit {
            problem,
            weights,
            mean: summary.mean.clone(),
            rows: summary.rows(),
            sse: sse.max(0.0),
            total_squares: summary.total_squares(problem.intercept),
            rank: columns.len() + usize::from(problem.intercept),
            constant: (0..summary.features()).filter(|j| columns.binary_search(j).is_err()).collect(),
            collinear: Vec::new(),
            factor: Some(Factor { columns, lower: self.cholesky.lower() }),
        }
    }
}
