//! More columns than rows: solves an n × n system in place of a p × p one.

use ndarray::Axis;

use super::least_squares::REFINABLE;
use super::{Fit, LeastSquares};
use crate::kernels::dense::{Cholesky, row_products};
use crate::kernels::extended::Extended;
use crate::summary::is_rounding_noise;
use crate::{Matrix, Samples, Vector};

/// With Z the centred columns, w = Zᵀ(ZZᵀ + λI)⁻¹y: ridge, and for λ = 0 the shortest exact fit.
pub(super) struct Dual {
    problem: LeastSquares,
    z: Matrix,
    y: Vector,
    mean: Vec<Extended>,
    /// What each centred column was multiplied by: 0 if it is constant.
    factor: Vector,
    kernel: Matrix,
}

impl Dual {
    /// For any λ that is, like that of `problem`, zero or positive.
    pub fn new(problem: &LeastSquares, samples: &Samples) -> Self {
        let (n, p) = (samples.rows(), samples.x.features());
        let (mut z, mut y) = (samples.x.to_matrix(), samples.y.to_owned().insert_axis(Axis(1)));
        let mut mean = centre(&mut z, problem.intercept);
        mean.extend(centre(&mut y, problem.intercept));

        let squares = z.rows().into_iter().fold(Vector::zeros(p), |sum, row| sum + &row * &row);
        let standardize = problem.standardize && problem.lambda > 0.0;
        let factor = Vector::from_shape_fn(p, |j| match (is_rounding_noise(squares[j], mean[j].0, n), standardize) {
            (true, _) => 0.0,
            (false, true) => (n as f64 / squares[j]).sqrt(),
            (false, false) => 1.0,
        });
        z *= &factor;

        let mut kernel = row_products(&z);
        if problem.intercept {
            // Centring makes the vector of ones a null vector. y has no part in it, so any eigenvalue there will do.
            kernel += kernel.diag().sum() / (n * n) as f64;
        }
        Self { problem: *problem, z, y: y.remove_axis(Axis(1)), mean, factor, kernel }
    }

    /// `None` if the rows are too nearly dependent for f64.
    pub fn solve(&self, lambda: f64) -> Option<Fit> {
        let (Self { problem, z, y, mean, factor, .. }, (n, p), mut kernel) = (self, self.z.dim(), self.kernel.clone());
        kernel.diag_mut().mapv_inplace(|squares| squares + lambda);
        let cholesky =
            Cholesky::new(&kernel).filter(|cholesky| cholesky.amplification(&kernel.diag().sqrt()) <= REFINABLE)?;

        // The second round solves for what rounding left of the first.
        let (mut dual, mut w) = (Vector::zeros(n), Vector::zeros(p));
        for _ in 0..2 {
            let correction = cholesky.solve(&(y - z.dot(&w) - lambda * &dual));
            z.rows().into_iter().zip(&correction).for_each(|(row, &a)| w.scaled_add(a, &row));
            dual += &correction;
        }
        let w: Vec<Extended> = (w * factor).iter().map(|&w| w.into()).collect();
        let intercept = (0..p).fold(mean[p], |rest, j| rest - w[j] * mean[j]);
        let (constant, varying): (Vec<usize>, Vec<usize>) = (0..p).partition(|&j| factor[j] == 0.0);
        let rank = varying.len() + usize::from(problem.intercept);
        let unique = lambda > 0.0 || rank <= n;
        intercept.is_finite().then(|| Fit {
            problem: LeastSquares { lambda, ..*problem },
            weights: [intercept].into_iter().chain(w).collect(),
            mean: mean.clone(),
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

/// Subtracts each column's mean, if there is an intercept, and returns what it subtracted.
fn centre(x: &mut Matrix, intercept: bool) -> Vec<Extended> {
    if !intercept {
        return vec![Extended::ZERO; x.ncols()];
    }
    // Taking off the first row first removes a large offset exactly.
    let first = x.row(0).to_owned();
    *x -= &first;
    let rest = x.sum_axis(Axis(0)) / x.nrows() as f64;
    *x -= &rest;
    first.iter().zip(rest).map(|(&first, rest)| Extended::from(first) + Extended::from(rest)).collect()
}
