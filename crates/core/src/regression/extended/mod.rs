//! The careful route: solves the normal equations in extended precision.

pub(super) mod elimination;
pub(super) mod minimum_norm;

use super::LeastSquares;
use super::fit::{Factor, Fit};
use crate::Summary;
use crate::kernels::extended::{Extended, ExtendedVector};
use elimination::{Elimination, Equations};
use minimum_norm::shorten;

/// The SSE of `fit` on the rows of another summary, by the formula of [`Summary`].
pub(super) fn sse(fit: &Fit, summary: &Summary<Extended>) -> f64 {
    let v: ExtendedVector = fit.weights[1..].iter().copied().chain([-Extended::ONE]).collect();
    let times_v = |values: &mut dyn Iterator<Item = &Extended>| values.copied().collect::<ExtendedVector>().dot(&v);
    let c_v: Vec<Extended> = summary.cross.rows().into_iter().map(|row| times_v(&mut row.iter())).collect();
    let mean_error = fit.weights[0] + times_v(&mut summary.mean.iter());
    times_v(&mut c_v.iter()).0.max(0.0) + summary.mass.0 * mean_error.0.powi(2)
}

pub(super) fn solve(problem: &LeastSquares, summary: Summary<Extended>) -> Fit {
    let equations = Equations { problem, summary };
    let Elimination { triangle, constant, dependencies } = equations.eliminate();
    let Summary { rows, mean, .. } = &equations.summary;
    let y = mean.len() - 1;

    let z = triangle.forward(|j| equations.a(y, j));
    let minimum = equations.a(y, y) - z.dot(&z);
    let mut w = vec![Extended::ZERO; y];
    triangle.columns.iter().zip(triangle.backward(z).iter()).for_each(|(&j, weight)| w[j] = weight);
    let sse = (0..y).fold(minimum, |rest, j| rest - equations.penalty(j) * w[j] * w[j]);
    let collinear = shorten(&mut w, &dependencies);
    let intercept =
        if problem.intercept { (0..y).fold(mean[y], |rest, j| rest - w[j] * mean[j]) } else { Extended::ZERO };

    let rank = triangle.columns.len() + usize::from(problem.intercept);
    Fit {
        problem: *problem,
        weights: [intercept].into_iter().chain(w).collect(),
        mean: mean.clone(),
        rows: *rows,
        mass: equations.summary.mass.0,
        log_weights: equations.summary.log_weights,
        sse: problem.tidy_sse(sse.0, rank, *rows),
        total_squares: equations.a(y, y).0,
        rank,
        constant,
        collinear,
        is_intercept_collinear: dependencies.iter().any(|dependency| dependency.has_constant(mean)),
        factor: Some(Factor { cholesky: triangle.rounded(), columns: triangle.columns }),
    }
}
