//! The route for an L1 penalty: coordinate descent on the summary, with warm starts.
//!
//! With the columns scaled as the penalty sees them, it minimizes wᵀAw − 2bᵀw + λ(2R‖w‖₁ + (1 − R)‖w‖²).

use ndarray::Axis;

use super::{Fit, LeastSquares, log_spaced};
use crate::kernels::cholesky::Cholesky;
use crate::kernels::from_rows;
use crate::summary::product;
use crate::{Error, Matrix, Result, Summary, Vector};

/// No weight's move changes the predictions by this share of the target's spread.
const CONVERGED: f64 = 1e-13;
const MOST_SWEEPS: usize = 100_000;
/// Descent soon finds which weights are zero, and then crawls where columns are alike. So the rest is solved exactly.
const SWEEPS_BETWEEN_SOLVES: usize = 8;

pub(super) struct ElasticNet<'a> {
    problem: LeastSquares,
    summary: &'a Summary,
    /// The columns that vary, and what the penalty multiplies their weights by.
    columns: Vec<usize>,
    units: Vector,
    a: Matrix,
    b: Vector,
}

impl<'a> ElasticNet<'a> {
    pub fn new(problem: &LeastSquares, summary: &'a Summary) -> Self {
        let entry = |i: usize, j: usize| product(summary, problem.intercept, i, j);
        let varies = |&j: &usize| if problem.intercept { !summary.is_constant(j) } else { entry(j, j) > 0.0 };
        let columns: Vec<usize> = (0..summary.features()).filter(varies).collect();
        let unit = |&j: &usize| if problem.standardize { (entry(j, j) / summary.mass()).sqrt() } else { 1.0 };
        let units: Vector = columns.iter().map(unit).collect();
        let a = from_rows((columns.len(), columns.len()), |i, row| {
            (0..row.len()).for_each(|j| row[j] = entry(columns[i], columns[j]) / (units[i] * units[j]));
        });
        let b = columns.iter().map(|&j| entry(summary.features(), j)).collect::<Vector>() / &units;
        Self { problem: *problem, summary, columns, units, a, b }
    }

    /// 0, and a hundred values up to the least λ at which every weight is zero, from a ten-thousandth of that.
    /// With too few rows for λ = 0 to have one answer, they start at a hundredth, as in glmnet.
    pub fn grid(&self) -> Vec<f64> {
        let highest = (self.b.fold(f64::MIN_POSITIVE, |most, b| b.abs().max(most)) / self.problem.l1_ratio).log10();
        if self.summary.rows() <= self.columns.len() {
            return log_spaced(highest - 2.0, highest, 100);
        }
        [vec![0.0], log_spaced(highest - 4.0, highest, 100)].concat()
    }

    /// The weights for each λ, bias first. The largest comes first, and each solution starts the next.
    pub fn path(&self, lambdas: &[f64]) -> Result<Vec<Vector>> {
        let mut order: Vec<usize> = (0..lambdas.len()).collect();
        order.sort_by(|&i, &j| lambdas[j].total_cmp(&lambdas[i]));
        let mut w = Vector::zeros(self.columns.len());
        let mut path = vec![Vector::zeros(0); lambdas.len()];
        for i in order {
            self.descend(&mut w, lambdas[i])?;
            path[i] = self.in_own_units(&w);
        }
        Ok(path)
    }

    pub fn fit(&self) -> Result<Fit> {
        let Self { problem, summary, columns, .. } = self;
        let warming = self.grid().into_iter().step_by(5).filter(|&lambda| lambda > problem.lambda);
        let weights = self.path(&Vec::from_iter([problem.lambda].into_iter().chain(warming)))?.swap_remove(0);
        Ok(Fit {
            problem: *problem,
            mean: summary.mean.clone(),
            total_squares: summary.total_squares(problem.intercept),
            factor: None,
            rows: summary.rows(),
            mass: summary.mass(),
            log_weights: summary.log_weights,
            sse: summary.sse(&weights),
            rank: weights.iter().skip(1).filter(|&&weight| weight != 0.0).count() + usize::from(problem.intercept),
            constant: (0..summary.features()).filter(|j| columns.binary_search(j).is_err()).collect(),
            collinear: Vec::new(),
            is_intercept_collinear: false,
            weights: weights.iter().map(|&weight| weight.into()).collect(),
        })
    }

    /// Sets each weight in turn to its best value: wⱼ = soft(rⱼ + Aⱼⱼwⱼ, λR) / (Aⱼⱼ + λ(1 − R)), where r = b − Aw.
    fn descend(&self, w: &mut Vector, lambda: f64) -> Result<()> {
        let l1 = lambda * self.problem.l1_ratio;
        let l2 = lambda - l1;
        let small = CONVERGED.powi(2) * self.summary.total_squares(self.problem.intercept);
        let mut r = &self.b - self.a.dot(w);
        for sweep in 1..=MOST_SWEEPS {
            let mut largest: f64 = 0.0;
            for (j, row) in self.a.outer_iter().enumerate() {
                let pull = r[j] + row[j] * w[j];
                let change = (pull.abs() - l1).max(0.0).copysign(pull) / (row[j] + l2) - w[j];
                if change != 0.0 {
                    w[j] += change;
                    r.scaled_add(-change, &row);
                    largest = largest.max(row[j] * change * change);
                }
            }
            if largest <= small {
                return Ok(());
            } else if sweep % SWEEPS_BETWEEN_SOLVES.max(self.columns.len() / 16) == 0 {
                self.solve_active(w, l1, l2);
                r = &self.b - self.a.dot(w);
            }
        }
        Err(Error::NotConverged { lambda })
    }

    /// Moves towards the minimum for the present signs, as far as no weight changes its sign.
    fn solve_active(&self, w: &mut Vector, l1: f64, l2: f64) {
        let active: Vec<usize> = (0..w.len()).filter(|&j| w[j] != 0.0).collect();
        let here = w.select(Axis(0), &active);
        let mut a = from_rows((active.len(), active.len()), |i, row| {
            (0..row.len()).for_each(|j| row[j] = self.a[[active[i], active[j]]])
        });
        a.diag_mut().mapv_inplace(|entry| entry + l2);
        let downhill = self.b.select(Axis(0), &active) - l1 * here.signum() - a.dot(&here);
        // A little damping keeps the step finite where active columns are collinear.
        a.diag_mut().mapv_inplace(|entry| entry * (1.0 + 1e-12));
        let Some(step) = Cholesky::new(a).map(|cholesky| cholesky.solve(&downhill)) else { return };
        let to_zero = |k: usize| if step[k] * here[k] < 0.0 { -here[k] / step[k] } else { f64::INFINITY };
        let share = (0..active.len()).map(to_zero).fold(1.0, f64::min);
        for (k, &j) in active.iter().enumerate() {
            w[j] = if to_zero(k) <= share { 0.0 } else { here[k] + share * step[k] };
        }
    }

    fn in_own_units(&self, w: &Vector) -> Vector {
        let mut weights = Vector::zeros(self.summary.features() + 1);
        self.columns.iter().zip(w / &self.units).for_each(|(&j, w)| weights[j + 1] = w + 0.0);
        if self.problem.intercept {
            weights[0] = self.summary.target_mean() - weights.slice(ndarray::s![1..]).dot(&self.summary.means());
        }
        weights
    }
}
