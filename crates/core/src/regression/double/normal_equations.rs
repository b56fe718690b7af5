//! The fast route: (A + λD)w = b by Cholesky in f64.

use ndarray::Axis;

use super::suspects::Suspects;
use crate::kernels::cholesky::Cholesky;
use crate::kernels::extended::Extended;
use crate::kernels::from_rows;
use crate::regression::LeastSquares;
use crate::regression::fit::{Factor, Fit};
use crate::regression::problem::REFINABLE;
use crate::summary::product;
use crate::{Matrix, Summary, Vector};

/// A share of a column this small can be rounding error, at the condition numbers for which f64 is used.
const UNCERTAIN: f64 = 1e-8;

/// A = Cₓₓ and b = Cₓᵧ over the columns that vary. Without an intercept, XᵀX and Xᵀy.
pub(crate) struct NormalEquations<'a> {
    problem: LeastSquares,
    summary: &'a Summary,
    columns: Vec<usize>,
    /// That of A.
    diagonal: Vector,
    b: Vector,
    /// The diagonal of D: each column's variance if the penalty is on standardized weights, else 1.
    penalty: Vector,
}

impl<'a> NormalEquations<'a> {
    pub fn new(problem: &LeastSquares, summary: &'a Summary) -> Self {
        let n = summary.mass();
        let y = summary.features();
        let entry = |i: usize, j: usize| product(summary, problem.intercept, i, j);
        let varies = |&j: &usize| if problem.intercept { !summary.is_constant(j) } else { entry(j, j) > 0.0 };
        let columns: Vec<usize> = (0..y).filter(varies).collect();
        let (diagonal, b): (Vec<f64>, Vec<f64>) = columns.iter().map(|&j| (entry(j, j), entry(y, j))).unzip();
        let penalty = diagonal.iter().map(|squares| if problem.standardize { squares / n } else { 1.0 }).collect();
        Self { problem: *problem, summary, columns, diagonal: diagonal.into(), b: b.into(), penalty }
    }

    /// The upper triangle of A, with more on the diagonal.
    fn a_plus(&self, added_diagonal: &Vector) -> Matrix {
        let Self { problem, summary, columns, .. } = self;
        from_rows((columns.len(), columns.len()), |i, row| {
            row.iter_mut()
                .zip(columns)
                .skip(i)
                .for_each(|(a, &j)| *a = product(summary, problem.intercept, columns[i], j));
            row[i] += added_diagonal[i];
        })
    }

    /// The solution without the columns that are collinear, as far as f64 can tell.
    pub fn solve(mut self, lambda: f64) -> Solution<'a> {
        let (mut cholesky, skipped) = Cholesky::skipping(self.a_plus(&(&self.penalty * lambda)), UNCERTAIN);
        let mut suspects = Suspects::default();
        if !skipped.is_empty() {
            suspects = self.suspects(&cholesky, &skipped);
            let kept: Vec<usize> = (0..self.columns.len()).filter(|k| skipped.binary_search(k).is_err()).collect();
            cholesky = cholesky.select(&kept);
            self.columns = kept.iter().map(|&k| self.columns[k]).collect();
            for values in [&mut self.diagonal, &mut self.b, &mut self.penalty] {
                *values = values.select(Axis(0), &kept);
            }
        }
        Solution { w: cholesky.solve(&self.b), cholesky, penalty: &self.penalty * lambda, suspects, equations: self }
    }

    /// If column i is Σ aₖ·(column k), row i of L⁻¹ is a multiple of (−a, 1).
    fn suspects(&self, cholesky: &Cholesky, skipped: &[usize]) -> Suspects {
        let norms = self.diagonal.sqrt();
        let involved = |(&i, row): (&usize, Vec<f64>)| {
            let matters = |&k: &usize| row[k].abs() * norms[k] > UNCERTAIN * row[i] * norms[i];
            (0..i).filter(matters).chain([i]).map(|k| self.columns[k]).collect()
        };
        Suspects(skipped.iter().zip(cholesky.inverse_rows(skipped)).map(involved).collect())
    }

    /// All weights, bias first. Collinear columns get a penalty too small to change a prediction.
    pub fn weights(&self, lambda: f64) -> Option<Vector> {
        let penalty = &self.penalty * lambda;
        let factor = |added: &Vector| Cholesky::new(self.a_plus(added));
        let cholesky = factor(&penalty).or_else(|| factor(&(&penalty + &self.diagonal * 1e-11)))?;
        Some(self.with_intercept(&cholesky.solve(&self.b)))
    }

    /// The same for each λ, but none where f64 would leave fewer than nine digits.
    pub fn trusted_path(&self, lambdas: &[f64]) -> Vec<Option<Vector>> {
        // A larger λ only lowers the condition number.
        let mut trusted_from = f64::INFINITY;
        let weights = |&lambda: &f64| {
            let penalty = &self.penalty * lambda;
            let cholesky = Cholesky::new(self.a_plus(&penalty))?;
            if lambda < trusted_from && cholesky.amplification(&(&self.diagonal + &penalty).sqrt()) <= REFINABLE {
                trusted_from = lambda;
            }
            (lambda >= trusted_from).then(|| self.with_intercept(&cholesky.solve(&self.b)))
        };
        lambdas.iter().map(weights).collect()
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
pub(crate) struct Solution<'a> {
    equations: NormalEquations<'a>,
    pub cholesky: Cholesky,
    /// The diagonal of λD.
    pub penalty: Vector,
    /// The weights of [`Solution::columns`].
    pub w: Vector,
    pub suspects: Suspects,
}

impl Solution<'_> {
    pub fn summary(&self) -> &Summary {
        self.equations.summary
    }

    pub fn has_intercept(&self) -> bool {
        self.equations.problem.intercept
    }

    /// The columns that vary, less the suspects.
    pub fn columns(&self) -> &[usize] {
        &self.equations.columns
    }

    pub fn amplification(&self) -> f64 {
        self.cholesky.amplification(&(&self.equations.diagonal + &self.penalty).sqrt())
    }

    /// How many times the largest term of the fit, or y, exceeds the smallest. Rounding errors are as large in all.
    pub fn disparity(&self) -> f64 {
        let summary = self.summary();
        let intercept = self.equations.with_intercept(&self.w)[0];
        let of_intercept = self.has_intercept().then(|| intercept.abs() * summary.mass().sqrt());
        let terms = self.w.abs() * self.equations.diagonal.sqrt();
        let largest = terms.iter().copied().fold(summary.total_squares(self.has_intercept()).sqrt(), f64::max);
        largest / terms.into_iter().chain(of_intercept).fold(largest, f64::min)
    }

    /// At the minimum, SSE = Cᵧᵧ − bᵀw − λwᵀDw.
    fn sse(&self) -> f64 {
        self.summary().total_squares(self.has_intercept()) - self.w.dot(&(&self.equations.b + &self.penalty * &self.w))
    }

    /// Whether the SSE or the intercept is a small difference of large numbers, and so short of digits.
    pub fn cancels(&self) -> bool {
        let summary = self.summary();
        let offsets: f64 = self.columns().iter().zip(&self.w).map(|(&j, w)| (w * summary.mean[j].0).abs()).sum();
        let intercept = self.equations.with_intercept(&self.w)[0].abs().max((self.sse() / summary.mass()).sqrt());
        self.sse() < 1e-5 * summary.total_squares(self.has_intercept())
            || (self.has_intercept() && offsets > 100.0 * intercept)
    }

    pub fn into_fit(self) -> Fit {
        let weights = self.equations.with_intercept(&self.w);
        let sse = self.sse();
        self.into_fit_with(weights.iter().map(|&w| w.into()).collect(), sse)
    }

    pub fn into_fit_with(self, weights: Vec<Extended>, sse: f64) -> Fit {
        let NormalEquations { problem, summary, columns, .. } = self.equations;
        let rank = columns.len() + usize::from(problem.intercept);
        Fit {
            problem,
            weights,
            mean: summary.mean.clone(),
            rows: summary.rows(),
            mass: summary.mass(),
            log_weights: summary.log_weights,
            sse: problem.tidy_sse(sse, rank, summary.rows()),
            total_squares: summary.total_squares(problem.intercept),
            rank,
            constant: (0..summary.features()).filter(|j| columns.binary_search(j).is_err()).collect(),
            collinear: Vec::new(),
            is_intercept_collinear: false,
            factor: Some(Factor { columns, cholesky: self.cholesky }),
        }
    }
}
