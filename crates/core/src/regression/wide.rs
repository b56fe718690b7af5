//! More columns than rows: solves an n × n system in place of a p × p one.

use ndarray::Axis;

use super::centred::{Centred, centre};
use super::least_squares::REFINABLE;
use super::{Fit, LeastSquares};
use crate::kernels::cholesky::Cholesky;
use crate::kernels::extended::Extended;
use crate::kernels::from_rows;
use crate::{Design, Matrix, Samples, Vector};

/// With Z the centred columns, w = Zᵀ(ZZᵀ + λI)⁻¹y: ridge, and for λ = 0 the shortest exact fit.
pub(super) struct Dual<'a> {
    problem: LeastSquares,
    x: &'a Design<'a>,
    z: Centred<'a>,
    y: Vector,
    mean_y: Extended,
    kernel: Matrix,
}

impl<'a> Dual<'a> {
    /// For any λ that is, like that of `problem`, zero or positive.
    pub fn new(problem: &LeastSquares, samples: &'a Samples) -> Self {
        let z = Centred::new(&samples.x, problem.intercept, problem.standardize && problem.lambda > 0.0);
        let mut y = samples.y.to_owned().insert_axis(Axis(1));
        let mean_y = centre(&mut y, problem.intercept)[0];
        Self { problem: *problem, x: &samples.x, kernel: z.kernel(), z, y: y.remove_axis(Axis(1)), mean_y }
    }

    /// `None` if f64 cannot factor ZZᵀ + λI well enough for one correction to give all digits.
    fn factor(&self, lambda: f64) -> Option<Cholesky> {
        // Centring makes the vector of ones a null vector. y has no part in it, so any eigenvalue there will do.
        let (kernel, n) = (&self.kernel, self.y.len());
        let added = if self.problem.intercept { kernel.diag().sum() / (n * n) as f64 } else { 0.0 };
        let cholesky = Cholesky::new(from_rows((n, n), |i, row| {
            row.iter_mut().zip(kernel.row(i)).skip(i).for_each(|(a, product)| *a = product + added);
            row[i] += lambda;
        }))?;
        (cholesky.amplification(&(&kernel.diag() + added + lambda).sqrt()) <= REFINABLE).then_some(cholesky)
    }

    /// `None` if the rows are too nearly dependent for f64.
    pub fn solve(&self, lambda: f64) -> Option<Fit> {
        let (Self { problem, x, z, y, mean_y, .. }, cholesky) = (self, self.factor(lambda)?);
        let (n, p) = (x.rows(), x.features());

        // The second round solves for what rounding left of the first.
        let (mut dual, mut w) = (Vector::zeros(n), Vector::zeros(p));
        for _ in 0..2 {
            let correction = cholesky.solve(&(y - z.times(&w) - lambda * &dual));
            w += &z.transposed_times(&correction);
            dual += &correction;
        }
        let (w, mean) = (x.join((w * &z.factor).into_iter().map(Extended::from)), x.join(z.mean.iter().copied()));
        let intercept = w.iter().zip(&mean).fold(*mean_y, |rest, (&w, &mean)| rest - w * mean);
        let factor = x.join(&z.factor);
        let (constant, varying): (Vec<usize>, Vec<usize>) = (0..p).partition(|&j| *factor[j] == 0.0);
        let rank = varying.len() + usize::from(problem.intercept);
        let unique = lambda > 0.0 || rank <= n;
        intercept.is_finite().then(|| Fit {
            problem: LeastSquares { lambda, ..*problem },
            weights: [intercept].into_iter().chain(w).collect(),
            mean: mean.into_iter().chain([*mean_y]).collect(),
            rows: n,
            sse: lambda.powi(2) * dual.dot(&dual), // the residuals are λ·dual
            total_squares: y.dot(y),
            rank: if unique { rank } else { n },
            constant,
            collinear: if unique { Vec::new() } else { vec![varying] },
            factor: None,
        })
    }
}
