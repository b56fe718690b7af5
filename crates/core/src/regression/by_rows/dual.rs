//! More columns than rows: solves an n × n system in place of a p × p one.

use super::centred::CentredRows;
use crate::kernels::cholesky::Cholesky;
use crate::kernels::from_rows;
use crate::regression::problem::REFINABLE;
use crate::regression::{Fit, LeastSquares};
use crate::{Matrix, Vector};

/// With Z the centred columns, w = Zᵀ(ZZᵀ + λI)⁻¹y: ridge, and for λ = 0 the shortest exact fit.
pub(crate) struct Dual<'a> {
    problem: LeastSquares,
    rows: CentredRows<'a>,
    kernel: Matrix,
}

impl<'a> Dual<'a> {
    pub fn new(problem: &LeastSquares, rows: CentredRows<'a>) -> Self {
        Self { problem: *problem, kernel: rows.z.kernel(), rows }
    }

    /// `None` if f64 cannot factor ZZᵀ + λI well enough for one correction to give all digits.
    fn factor(&self, lambda: f64) -> Option<Cholesky> {
        // Centring makes the vector of ones a null vector. y has no part in it, so any eigenvalue there will do.
        let kernel = &self.kernel;
        let n = self.kernel.nrows();
        let added = if self.problem.intercept { kernel.diag().sum() / (n * n) as f64 } else { 0.0 };
        let cholesky = Cholesky::new(from_rows((n, n), |i, row| {
            row.iter_mut().zip(kernel.row(i)).skip(i).for_each(|(a, product)| *a = product + added);
            row[i] += lambda;
        }))?;
        (cholesky.amplification(&(&kernel.diag() + added + lambda).sqrt()) <= REFINABLE).then_some(cholesky)
    }

    /// `None` if the rows are too nearly dependent for f64.
    pub fn solve(&self, lambda: f64) -> Option<Fit> {
        let Self { problem, rows, .. } = self;
        let cholesky = self.factor(lambda)?;
        let CentredRows { z, y, .. } = rows;
        let is_constant = rows.are_constant();
        let n = y.len();
        let p = is_constant.len();

        // The second round solves for what rounding left of the first.
        let mut dual = Vector::zeros(n);
        let mut w = Vector::zeros(p);
        for _ in 0..2 {
            let correction = cholesky.solve(&(y - z.times(&w) - lambda * &dual));
            w += &z.transposed_times(&correction);
            dual += &correction;
        }
        let (constant, varying): (Vec<usize>, Vec<usize>) = (0..p).partition(|&j| is_constant[j]);
        let weights = rows.weights(&w);
        let rank = varying.len() + usize::from(problem.intercept);
        let unique = lambda > 0.0 || rank <= n;
        weights[0].is_finite().then(|| Fit {
            problem: LeastSquares { lambda, ..*problem },
            weights,
            mean: rows.means(),
            rows: n,
            mass: n as f64,
            log_weights: None,
            sse: lambda.powi(2) * dual.dot(&dual), // the residuals are λ·dual
            total_squares: y.dot(y),
            rank: if unique { rank } else { n },
            constant,
            collinear: if unique { Vec::new() } else { vec![varying] },
            is_intercept_collinear: !unique,
            factor: None,
        })
    }
}
