//! The careful route: the normal equations in extended precision, finding collinear columns on the way.

use super::LeastSquares;
use super::fit::{Factor, Fit};
use super::minimum_norm::{Dependency, shorten};
use crate::kernels::extended::{Extended, ExtendedVector};
use crate::summary::{extended_summary, is_rounding_noise, merge};
use crate::{Batches, Error, Matrix, Result, Summary};

/// A Cholesky factor L that grows by one column of A at a time.
#[derive(Default)]
pub(super) struct Triangle {
    /// Each row of L, up to but without the diagonal.
    rows: Vec<ExtendedVector>,
    diagonal: Vec<Extended>,
    inverse_diagonal: Vec<Extended>,
}

impl Triangle {
    /// L⁻¹b, for the entries of b that L has rows for.
    pub fn forward(&self, b: impl Fn(usize) -> Extended) -> ExtendedVector {
        let mut z = ExtendedVector::default();
        for (i, row) in self.rows.iter().enumerate() {
            z.push((b(i) - row.dot(&z)) * self.inverse_diagonal[i]);
        }
        z
    }

    /// L⁻ᵀz.
    pub fn backward(&self, mut z: ExtendedVector) -> Vec<Extended> {
        let mut x = vec![Extended::ZERO; self.rows.len()];
        for (i, row) in self.rows.iter().enumerate().rev() {
            x[i] = z.get(i) * self.inverse_diagonal[i];
            z.add_multiple(-x[i], row);
        }
        x
    }

    /// Adds the row whose squared diagonal entry is `pivot`.
    pub fn push(&mut self, row: ExtendedVector, pivot: Extended) {
        self.rows.push(row);
        self.diagonal.push(pivot.sqrt());
        self.inverse_diagonal.push(pivot.sqrt().recip());
    }

    fn rounded(&self) -> Matrix {
        let entry = |(i, j): (usize, usize)| {
            if i == j { self.diagonal[i].0 } else { self.rows[i].high.get(j).map_or(0.0, |&l| l) }
        };
        Matrix::from_shape_fn((self.rows.len(), self.rows.len()), entry)
    }
}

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
    let Elimination { triangle, independent, constant, dependencies } = equations.eliminate();
    let Summary { rows, mean, .. } = &equations.summary;
    let y = mean.len() - 1;

    let z = triangle.forward(|i| equations.a(y, independent[i]));
    let minimum = equations.a(y, y) - z.dot(&z);
    let mut w = vec![Extended::ZERO; y];
    independent.iter().zip(triangle.backward(z)).for_each(|(&j, weight)| w[j] = weight);
    let sse = (0..y).fold(minimum, |rest, j| rest - equations.penalty(j) * w[j] * w[j]);
    let collinear = shorten(&mut w, &dependencies);
    let intercept =
        if problem.intercept { (0..y).fold(mean[y], |rest, j| rest - w[j] * mean[j]) } else { Extended::ZERO };

    let rank = independent.len() + usize::from(problem.intercept);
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
        factor: Some(Factor { columns: independent, lower: triangle.rounded() }),
    })
}

struct Equations<'a> {
    problem: &'a LeastSquares,
    summary: Summary<Extended>,
}

/// The columns sorted into three kinds, and the factor of the independent ones.
#[derive(Default)]
struct Elimination {
    triangle: Triangle,
    independent: Vec<usize>,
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
        let mut found = Elimination::default();
        for j in 0..mean.len() - 1 {
            if is_rounding_noise(self.a(j, j).0, mean[j].0, *rows) {
                found.constant.push(j);
                continue;
            }
            let row = found.triangle.forward(|i| self.a(j, found.independent[i]));
            let pivot = self.a(j, j) + self.penalty(j) - row.dot(&row);
            let (distance, is_full) = (pivot.0.max(0.0).sqrt(), found.independent.len() == max_rank);
            if is_full || distance <= 1e-3 * norms[j] {
                let mut terms: Vec<_> =
                    found.independent.iter().copied().zip(found.triangle.backward(row.clone())).collect();
                let rounding = roundings[j] + terms.iter().map(|(k, a)| a.0.abs() * roundings[*k]).sum::<f64>();
                if is_full || distance <= rounding {
                    let negligible = (4.0 * rounding).clamp(1e-11 * norms[j], 1e-3 * norms[j]);
                    terms.retain(|(k, a)| a.0.abs() * norms[*k] > negligible);
                    found.dependencies.push(Dependency { column: j, terms });
                    continue;
                }
            }
            found.triangle.push(row, pivot);
            found.independent.push(j);
        }
        found
    }
}
