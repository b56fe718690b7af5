//! The careful route: the normal equations in extended precision, finding collinear columns on the way.

use super::LeastSquares;
use super::fit::{Factor, Fit};
use super::minimum_norm::{Dependency, shorten};
use crate::kernels::extended::{Extended, ExtendedVector};
use crate::kernels::triangle::Triangle;
use crate::summary::{extended_summary, is_rounding_noise, merge};
use crate::{Batches, Error, Result, Summary};

pub(super) fn solve(problem: &LeastSquares, batches: &dyn Batches) -> Result<Fit> {
    let mut total: Option<Summary<Extended>> = None;
    batches.for_each(&mut |samples| {
        let part = extended_summary(samples);
        total = Some(match total.take() {
            Some(total) => merge(total, &part),
            None => part,
        });
    })?;
    let equations = Equations { problem, summary: total.ok_or(Error::NoRows)? };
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
    let interpolates = problem.lambda == 0.0 && rank == *rows;
    Ok(Fit {
        problem: *problem,
        weights: [intercept].into_iter().chain(w).collect(),
        mean: mean.clone(),
        rows: *rows,
        sse: if interpolates { 0.0 } else { sse.0.max(0.0) },
        total_squares: equations.a(y, y).0,
        rank,
        constant,
        collinear,
        factor: Some(Factor { cholesky: triangle.rounded(), columns: triangle.columns }),
    })
}

struct Equations<'a> {
    problem: &'a LeastSquares,
    summary: Summary<Extended>,
}

/// The columns sorted into three kinds, and the factor of the independent ones.
struct Elimination {
    triangle: Triangle,
    constant: Vec<usize>,
    dependencies: Vec<Dependency>,
}

impl Equations<'_> {
    fn n(&self) -> Extended {
        Extended::from(self.summary.rows as f64)
    }

    /// An entry of C, or of [X y]ᵀ[X y] without an intercept.
    fn a(&self, i: usize, j: usize) -> Extended {
        let Summary { mean, cross, .. } = &self.summary;
        if self.problem.intercept { cross[[i, j]] } else { cross[[i, j]] + self.n() * mean[i] * mean[j] }
    }

    fn penalty(&self, j: usize) -> Extended {
        let lambda = Extended::from(self.problem.lambda);
        if self.problem.standardize { lambda * self.a(j, j) / self.n() } else { lambda }
    }

    /// How far column j can be from its true values, in norm, for having been written with 15 digits.
    fn rounding(&self, j: usize) -> f64 {
        let Summary { mean, cross, rows, .. } = &self.summary;
        16.0 * f64::EPSILON * (cross[[j, j]].0.max(0.0) + *rows as f64 * mean[j].0.powi(2)).sqrt()
    }

    /// Cholesky, column by column. A pivot is the squared distance of its column from the span of the
    /// earlier ones; where rounding explains that distance, the column is a combination of them.
    fn eliminate(&self) -> Elimination {
        let Summary { rows, mean, .. } = &self.summary;
        let max_rank = if self.problem.lambda > 0.0 { usize::MAX } else { rows - usize::from(self.problem.intercept) };
        let (norms, roundings): (Vec<f64>, Vec<f64>) =
            (0..mean.len()).map(|j| (self.a(j, j).0.sqrt(), self.rounding(j))).unzip();
        let (constant, varying): (Vec<usize>, Vec<usize>) =
            (0..mean.len() - 1).partition(|&j| is_rounding_noise(self.a(j, j).0, mean[j].0, *rows));
        // That of column j less the combination `a` of the independent ones.
        let rounding = |l: &Triangle, j: usize, a: &ExtendedVector| {
            roundings[j] + l.columns.iter().zip(&a.high).map(|(&k, a)| a.abs() * roundings[k]).sum::<f64>()
        };

        let (mut dependent, mut combinations) = (Vec::new(), Vec::new());
        let pivot = |l: &Triangle, j: usize, z: &ExtendedVector| {
            let pivot = self.a(j, j) + self.penalty(j) - z.dot(z);
            let distance = pivot.0.max(0.0).sqrt();
            let is_explained = || distance <= roundings[j] || distance <= rounding(l, j, &l.backward(z.clone()));
            if l.columns.len() == max_rank || (distance <= 1e-3 * norms[j] && is_explained()) {
                dependent.push(j);
                combinations.push(z.clone());
                return None;
            }
            Some(pivot)
        };
        let triangle = Triangle::new(&varying, |i, j| self.a(i, j), pivot);

        triangle.backward_each(&mut combinations);
        let dependency = |(j, a): (usize, ExtendedVector)| {
            let negligible = (4.0 * rounding(&triangle, j, &a)).clamp(1e-11 * norms[j], 1e-3 * norms[j]);
            let terms = triangle.columns.iter().copied().zip(a.iter());
            Dependency { column: j, terms: terms.filter(|(k, a)| a.0.abs() * norms[*k] > negligible).collect() }
        };
        let dependencies = dependent.into_iter().zip(combinations).map(dependency).collect();
        Elimination { triangle, constant, dependencies }
    }
}
