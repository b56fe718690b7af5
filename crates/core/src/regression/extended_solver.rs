//! The careful route: solves the normal equations in extended precision.

use super::LeastSquares;
use super::elimination::{Elimination, Equations};
use super::fit::{Factor, Fit};
use super::minimum_norm::shorten;
use crate::kernels::extended::Extended;
use crate::summary::extended_summary;
use crate::{Batches, Result, Summary};

pub(super) fn solve(problem: &LeastSquares, batches: &dyn Batches) -> Result<Fit> {
    let equations = Equations { problem, summary: extended_summary(batches)? };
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
    Ok(Fit {
        problem: *problem,
        weights: [intercept].into_iter().chain(w).collect(),
        mean: mean.clone(),
        rows: *rows,
        sse: problem.tidy_sse(sse.0, rank, *rows),
        total_squares: equations.a(y, y).0,
        rank,
        constant,
        collinear,
        factor: Some(Factor { cholesky: triangle.rounded(), columns: triangle.columns }),
    })
}
