//! The covariance of least-squares weights.
//!
//! With Cₓₓ⁻¹ = WᵀW, the whitened rows u = (1/√n, W(x − μ)) are orthonormal. An estimate that is linear in the weights
//! is a vector v in the same coordinates. Its variance is σ²‖v‖², or vᵀMv with the meat M of a robust covariance.

use std::ops::Range;

use ndarray::{Axis, s};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::{Coefficient, Covariance};
use crate::kernels::dense::{add_kernel, times_transposed};
use crate::kernels::{blocks, from_rows};
use crate::regression::{Fit, Predictor};
use crate::{Design, Matrix, Vector};

/// The covariance of the weights, σ²·Cₓₓ⁻¹ = σ²·WᵀW, kept as its triangular root W.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Uncertainty {
    /// σ = √(SSE / degrees of freedom).
    pub sigma: f64,
    /// That of the tests: n − rank, or one less than the clusters.
    pub degrees_of_freedom: usize,
    /// The variance of the prediction at the centre, over σ²: 1/n, or 0 without an intercept.
    centre_variance: f64,
    /// The independent columns, which W's columns stand for.
    columns: Vec<usize>,
    /// The rows of W, each up to the diagonal.
    root: Vec<Vec<f64>>,
    /// The kind of a robust covariance, and the rows of its meat.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) robust: Option<(Covariance, Vec<Vec<f64>>)>,
}

impl Uncertainty {
    /// `None` under a penalty, which biases the weights, or with no rows to spare for estimating σ.
    pub fn of(fit: &Fit) -> Option<Self> {
        let factor = fit.factor.as_ref().filter(|_| fit.problem.lambda == 0.0 && fit.rows > fit.rank)?;
        let degrees_of_freedom = fit.rows - fit.rank;
        Some(Self {
            sigma: (fit.sse / degrees_of_freedom as f64).sqrt(),
            degrees_of_freedom,
            centre_variance: if fit.problem.intercept { 1.0 / fit.mass } else { 0.0 },
            robust: None,
            columns: factor.columns.clone(),
            root: factor.cholesky.inverse_rows(&(0..factor.columns.len()).collect::<Vec<_>>()),
        })
    }

    /// Whether this is a covariance for that many columns.
    pub fn fits(&self, features: usize) -> bool {
        let triangular = self.root.iter().enumerate().all(|(i, row)| row.len() == i + 1);
        let is_square =
            |meat: &Vec<Vec<f64>>| meat.len() == self.size() && meat.iter().all(|row| row.len() == self.size());
        let sized = self.robust.iter().all(|(_, meat)| is_square(meat))
            && self.root.len() == self.columns.len()
            && self.columns.iter().all(|&j| j < features);
        triangular
            && sized
            && self.columns.is_sorted()
            && self.degrees_of_freedom > 0
            && self.sigma >= 0.0
            && self.centre_variance >= 0.0
    }

    /// `None` for the plain one, which assumes independent errors of equal variance.
    pub fn covariance(&self) -> Option<Covariance> {
        self.robust.as_ref().map(|robust| robust.0)
    }

    /// The length of u.
    pub(super) fn size(&self) -> usize {
        self.columns.len() + 1
    }

    /// For each of the listed columns of X, what a unit of it adds to u: nothing if it has no weight of its own.
    fn directions(&self, columns: &[usize]) -> Matrix {
        from_rows((columns.len(), self.size()), |j, row| {
            let own = self.columns.binary_search(&columns[j]).into_iter();
            own.for_each(|k| (k..self.columns.len()).for_each(|i| row[i + 1] = self.root[i][k]));
        })
    }

    /// Shows `visit` the whitened rows u of `x`, a block at a time, with the rows that they are.
    pub fn whiten(&self, predictor: &Predictor, x: &Design, mut visit: impl FnMut(Range<usize>, Matrix)) {
        let [for_dense, for_sparse] = x.split(|j| j).map(|columns| self.directions(&columns));
        let [dense_centre, sparse_centre] = x.split(|j| predictor.centre[j]).map(Vector::from);
        let mut at_zero = Vector::zeros(self.size());
        at_zero[0] = self.centre_variance.sqrt();
        for_sparse.rows().into_iter().zip(sparse_centre).for_each(|(w, centre)| at_zero.scaled_add(-centre, &w));
        for block in blocks(0..x.rows(), 512) {
            let centred = &x.numbers.slice(s![block.clone(), ..]) - &dense_centre;
            let mut whitened = times_transposed(centred.view(), for_dense.t()) + &at_zero;
            for (i, mut u) in block.clone().zip(whitened.rows_mut()) {
                x.sparse.row(i).iter().for_each(|&(k, value)| u.scaled_add(value, &for_sparse.row(k)));
            }
            visit(block, whitened);
        }
    }

    /// The same for sums of (1, x − μ).
    pub(super) fn whitened_sums(&self, sums: &[Vector]) -> Matrix {
        let sums = from_rows((sums.len(), sums[0].len()), |i, row| {
            row.iter_mut().zip(&sums[i]).for_each(|(to, from)| *to = *from)
        });
        let directions = self.directions(&Vec::from_iter(0..sums.ncols() - 1));
        let mut whitened = times_transposed(sums.slice(s![.., 1..]).to_owned().view(), directions.t());
        whitened.column_mut(0).assign(&(&sums.column(0) * self.centre_variance.sqrt()));
        whitened
    }

    /// The rows v times the covariance: σ²v or vM.
    fn spread(&self, v: &Matrix) -> Matrix {
        match &self.robust {
            Some((_, meat)) => times_transposed(
                v.view(),
                from_rows((self.size(), self.size()), |i, row| row.copy_from_slice(&meat[i])).view(),
            ),
            None => v * self.sigma.powi(2),
        }
    }

    /// For each row, the variance of ŷ. That of a new y about ŷ is larger by σ².
    pub fn prediction_variances(&self, predictor: &Predictor, x: &Design) -> Vector {
        let mut variances = Vec::with_capacity(x.rows());
        self.whiten(predictor, x, |_, u| variances.extend((self.spread(&u) * &u).sum_axis(Axis(1))));
        variances.into()
    }

    /// Each estimate as a vector v of length 1, and the length that it had.
    fn vectors(&self, estimates: &[&Estimate]) -> (Matrix, Vector) {
        let norms: Vec<Norm> = estimates.iter().map(|estimate| self.start_norm(estimate)).collect();
        let mut v = from_rows((estimates.len(), self.size()), |j, v| {
            v[0] = estimates[j].c * self.centre_variance.sqrt() / norms[j].unit;
            norms[j]
                .terms
                .iter()
                .for_each(|&(k, a)| (k..self.columns.len()).for_each(|i| v[i + 1] += a * self.root[i][k]));
        });
        let lengths = v.map_axis(Axis(1), |v| v.dot(&v).sqrt().max(f64::MIN_POSITIVE));
        v /= &lengths.view().insert_axis(Axis(1));
        (v, lengths * norms.iter().map(|norm| norm.unit).collect::<Vector>())
    }

    /// Those of the estimates of `coefficients`, in the upper triangle at least.
    pub(super) fn correlations(&self, coefficients: &[&Coefficient]) -> Matrix {
        let (v, _) = self.vectors(&Vec::from_iter(coefficients.iter().map(|coefficient| &coefficient.linear)));
        if self.robust.is_none() {
            let mut products = Matrix::zeros((v.nrows(), v.nrows()));
            add_kernel(&mut products, &v);
            return products;
        }
        let covariances = times_transposed(self.spread(&v).view(), v.view());
        let errors = covariances.diag().sqrt();
        covariances / &errors / errors.insert_axis(Axis(1))
    }

    /// The standard error of each estimate. Under the plain covariance, σ·√(c²/n + ‖Wa‖²).
    pub(super) fn standard_errors(&self, estimates: &[&Estimate]) -> Vec<f64> {
        if self.robust.is_some() {
            let (v, lengths) = self.vectors(estimates);
            return ((self.spread(&v) * &v).sum_axis(Axis(1)).abs().sqrt() * lengths).to_vec();
        }
        // Neighbouring terms read neighbouring entries of W, so one walk down its rows serves many.
        const AT_ONCE: usize = 64;
        let of_some = |estimates: &[&Estimate]| {
            let mut norms: Vec<Norm> = estimates.iter().map(|estimate| self.start_norm(estimate)).collect();
            let first = norms.iter().flat_map(|norm| &norm.terms).map(|&(k, _)| k).min().unwrap_or(0);
            for row in &self.root[first..] {
                for norm in &mut norms {
                    norm.squares += norm.terms.iter().filter_map(|&(k, a)| Some(row.get(k)? * a)).sum::<f64>().powi(2);
                }
            }
            norms.into_iter().map(|norm| self.sigma * norm.unit * norm.squares.sqrt())
        };
        estimates.par_chunks(AT_ONCE).flat_map_iter(of_some).collect()
    }

    fn start_norm(&self, estimate: &Estimate) -> Norm {
        let place = |&(j, a): &(usize, f64)| Some((self.columns.binary_search(&j).ok()?, a));
        let terms = estimate.terms.iter().filter_map(place);
        let first = estimate.c * self.centre_variance.sqrt();
        let unit = terms.clone().map(|(k, a)| (a * self.root[k][k]).abs()).fold(first.max(f64::MIN_POSITIVE), f64::max);
        Norm { terms: terms.map(|(k, a)| (k, a / unit)).collect(), squares: (first / unit).powi(2), unit }
    }
}

/// c·(prediction at the centre) + Σ aⱼwⱼ, over the `terms` (j, aⱼ).
#[derive(Clone, Debug)]
pub(super) struct Estimate {
    pub c: f64,
    pub terms: Vec<(usize, f64)>,
}

/// A running c²/n + ‖Wa‖², in a `unit` that keeps the squares within range.
struct Norm {
    terms: Vec<(usize, f64)>,
    squares: f64,
    unit: f64,
}
