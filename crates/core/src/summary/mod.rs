//! The mergeable summary of rows, on which every least-squares loss depends.

mod block;
mod moments;
mod weighted;

use ndarray::{Array2, ArrayView1, ArrayView2, s};
use rayon::prelude::*;

use crate::kernels::extended::Extended;
use crate::kernels::vector::inner;
use crate::kernels::{for_each_row, from_rows};
use crate::{Batches, Error, Result, Samples, Vector};
use block::Rows;
pub(crate) use moments::Precision;

/// The count n, means μ and centred cross-products C = Σ(z − μ)(z − μ)ᵀ of the rows z = (x, y).
///
/// The sum of squared errors of any weights (w₀, w) follows from these in O(p²), with no rows:
///
/// SSE = wᵀCₓₓw − 2wᵀCₓᵧ + Cᵧᵧ + n(w₀ + wᵀμₓ − μᵧ)²
///
/// ```
/// use fitlab_core::{Samples, Summary};
/// use ndarray::array;
///
/// let first = Summary::of(&Samples::new(array![[0.0], [1.0]], array![1.0, 3.0])?)?;
/// let second = Summary::of(&Samples::new(array![[2.0]], array![6.0])?)?;
/// let all = first.merged(&second);
/// assert!((all.sse(&array![1.0, 2.0]) - 1.0).abs() < 1e-14);
/// # Ok::<(), fitlab_core::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Summary<T = f64> {
    pub(crate) rows: usize,
    /// The sum of the rows' weights, which takes the place of n in every formula. Without weights, n.
    pub(crate) mass: Extended,
    /// The sum of their logarithms, if there are any.
    pub(crate) log_weights: Option<f64>,
    /// In extended precision, so that a column's offset costs no digits when two means are subtracted.
    pub(crate) mean: Vec<Extended>,
    pub(crate) cross: Array2<T>,
    /// The numbers that the rows are stored as, which is what one more pass over them costs.
    pub(crate) values: usize,
    /// Whether the rows had more digits than f64 holds.
    pub(crate) has_remainders: bool,
}

impl Summary {
    /// Summarizes all rows in one threaded pass. Fails if a value is not finite.
    pub fn of(samples: &Samples) -> Result<Self> {
        checked(summarize(samples))
    }

    /// Summarizes the listed rows, which may repeat, without copying them.
    pub fn of_rows(samples: &Samples, rows: &[usize]) -> Result<Self> {
        if rows.is_empty() {
            return Err(Error::NoRows);
        } else if samples.weights.is_some() {
            return Self::of(&samples.select(rows)?);
        }
        checked(moments::summarize_evenly(Rows::listed(samples, rows)))
    }

    /// Summarizes each list of rows, all at once.
    pub fn of_folds(samples: &Samples, folds: &[Vec<usize>]) -> Result<Vec<Self>> {
        folds.par_iter().map(|rows| Self::of_rows(samples, rows)).collect()
    }

    /// The summary of the rows of both. Panics unless they have the same columns.
    #[must_use]
    pub fn merged(self, other: &Self) -> Self {
        merge(self, other)
    }

    /// n, the number of rows.
    pub fn rows(&self) -> usize {
        self.rows
    }

    /// The sum of the weights of the rows.
    pub fn mass(&self) -> f64 {
        self.mass.0
    }

    /// p, the number of columns of X.
    pub fn features(&self) -> usize {
        self.mean.len() - 1
    }

    /// μₓ.
    pub fn means(&self) -> Vector {
        self.mean[..self.features()].iter().map(|mean| mean.0).collect()
    }

    /// Each column's variance, dividing by n.
    pub fn variances(&self) -> Vector {
        self.xx().diag().mapv(|squares| squares / self.mass())
    }

    /// μᵧ.
    pub fn target_mean(&self) -> f64 {
        self.mean[self.features()].0
    }

    /// Σ(y − μᵧ)², or Σy² for a model without an intercept: the SSE of a model with no features.
    pub fn total_squares(&self, intercept: bool) -> f64 {
        let about_mean = self.cross[[self.features(), self.features()]];
        if intercept { about_mean } else { about_mean + self.mass() * self.target_mean().powi(2) }
    }

    /// Whether column `j` varies by no more than the last bit of its values, whatever their units.
    pub fn is_constant(&self, j: usize) -> bool {
        is_rounding_noise(self.cross[[j, j]], self.mean[j].0, self.mass())
    }

    /// The summary that the listed columns of X, and y, would have.
    #[must_use]
    pub fn select(&self, columns: &[usize]) -> Self {
        select(self, columns)
    }

    /// The summary with `features` columns, of which its own stand at `positions` and the others are all zero.
    pub(crate) fn spread(&self, positions: &[usize], features: usize) -> Self {
        let positions: Vec<usize> = positions.iter().copied().chain([features]).collect();
        let mut mean = vec![Extended::ZERO; features + 1];
        let mut cross = Array2::zeros((features + 1, features + 1));
        positions.iter().zip(&self.mean).for_each(|(&j, &value)| mean[j] = value);
        self.cross.indexed_iter().for_each(|((i, j), &value)| cross[[positions[i], positions[j]]] = value);
        Self { mean, cross, ..*self }
    }

    /// The summary that the columns (xⱼ − shiftⱼ)·factorⱼ would have.
    pub(crate) fn transformed(&self, shift: &Vector, factor: &Vector) -> Self {
        let factor: Vec<f64> = factor.iter().copied().chain([1.0]).collect();
        let shifts = shift.iter().copied().chain([0.0]);
        let moved = |((&mean, shift), &factor): ((&Extended, f64), &f64)| {
            (mean - Extended::from(shift)) * Extended::from(factor)
        };
        let mut cross = self.cross.clone();
        for_each_row(&mut cross, |i, row| row.iter_mut().zip(&factor).for_each(|(c, of_j)| *c = *c * of_j * factor[i]));
        Self { mean: self.mean.iter().zip(shifts).zip(&factor).map(moved).collect(), cross, ..*self }
    }

    /// SSE by the formula above. Its absolute error is about ε·Cᵧᵧ, so judge a nearly perfect fit on the rows.
    pub fn sse(&self, weights: &Vector) -> f64 {
        // With v = (w, −1), the first three terms are vᵀCv.
        let v: Vec<f64> = weights.iter().skip(1).copied().chain([-1.0]).collect();
        let mean_error = weights[0] + v.iter().zip(&self.mean).map(|(v, mean)| v * mean.0).sum::<f64>();
        let rows = self.cross.as_slice().expect("a row-major matrix").chunks_exact(v.len());
        let about_means: f64 = rows.zip(&v).map(|(row, factor)| factor * inner(row, &v)).sum();
        about_means.max(0.0) + self.mass() * mean_error.powi(2)
    }

    pub(crate) fn xx(&self) -> ArrayView2<'_, f64> {
        self.cross.slice(s![..-1, ..-1])
    }

    pub(crate) fn xy(&self) -> ArrayView1<'_, f64> {
        self.cross.slice(s![-1, ..-1])
    }
}

fn summarize<T: Precision>(samples: &Samples) -> Summary<T> {
    match &samples.weights {
        Some(weights) => weighted::summarize(samples, weights),
        None => moments::summarize_evenly(Rows::all(samples)),
    }
}

/// Passes on a summary whose values are finite, and whose squares neither overflow nor vanish.
fn checked<T: Precision>(summary: Summary<T>) -> Result<Summary<T>> {
    let in_range = |(mean, squares): (&Extended, &T)| {
        let squares = squares.widen().0;
        let mean = mean.0;
        let size = mean.abs().max(squares.sqrt());
        !squares.is_nan() && (size == 0.0 || (1e-145..1e148).contains(&size))
    };
    if summary.mean.iter().zip(summary.cross.diag()).all(in_range) { Ok(summary) } else { Err(Error::OutOfRange) }
}

/// Whether a centred sum of squares is as small as rounding alone would make it, for values near `mean`.
pub(crate) fn is_rounding_noise(squares: f64, mean: f64, mass: f64) -> bool {
    (squares / mass).max(0.0).sqrt() <= f64::EPSILON * mean.abs()
}

/// The summary in extended precision, for fits where f64 would lose digits.
pub(crate) fn extended_summary(batches: &dyn Batches) -> Result<Summary<Extended>> {
    Ok(extended_summaries(1, |visit| batches.for_each(&mut |samples| visit(0, samples)))?.remove(0))
}

/// The same for each of so many groups of rows, which `for_each` shows in any order.
pub(crate) fn extended_summaries(
    groups: usize,
    for_each: impl FnOnce(&mut (dyn FnMut(usize, &Samples) + Send)) -> Result<()>,
) -> Result<Vec<Summary<Extended>>> {
    let mut totals = vec![None; groups];
    for_each(&mut |group, samples| {
        let part = summarize(samples);
        totals[group] = Some(match totals[group].take() {
            Some(total) => merge(total, &part),
            None => part,
        });
    })?;
    totals.into_iter().map(|total| checked(total.ok_or(Error::NoRows)?)).collect()
}

/// An entry of C if `centred`, and otherwise of [X y]ᵀ[X y], which a model without an intercept needs.
#[inline]
pub(crate) fn product<T: Precision>(summary: &Summary<T>, centred: bool, i: usize, j: usize) -> T {
    let Summary { mass, mean, cross, .. } = summary;
    if centred { cross[[i, j]] } else { cross[[i, j]] + T::narrow(*mass) * T::narrow(mean[i]) * T::narrow(mean[j]) }
}

pub(crate) fn select<T: Precision>(summary: &Summary<T>, columns: &[usize]) -> Summary<T> {
    let kept: Vec<usize> = columns.iter().copied().chain([summary.mean.len() - 1]).collect();
    let cross = from_rows((kept.len(), kept.len()), |i, row| {
        row.iter_mut().zip(&kept).for_each(|(entry, &j)| *entry = summary.cross[[kept[i], j]]);
    });
    Summary { mean: kept.iter().map(|&j| summary.mean[j]).collect(), cross, ..*summary }
}

/// With δ = μ₂ − μ₁: μ = μ₁ + δ·n₂/n and C = C₁ + C₂ + δδᵀ·n₁n₂/n (Chan, Golub and LeVeque, 1979).
pub(crate) fn merge<T: Precision>(mut first: Summary<T>, second: &Summary<T>) -> Summary<T> {
    assert_eq!(first.mean.len(), second.mean.len(), "summaries of the same columns");
    let n1 = first.mass;
    let n2 = second.mass;
    let share = n2 / (n1 + n2);
    let mut delta = Vec::with_capacity(first.mean.len());
    for (mean, &other) in first.mean.iter_mut().zip(&second.mean) {
        delta.push(T::narrow(other - *mean));
        *mean += (other - *mean) * share;
    }
    let weight = T::narrow(n1 * share);
    for_each_row(&mut first.cross, |i, row| {
        let row = ndarray::Zip::from(row).and(second.cross.row(i)).and(&delta);
        row.for_each(|c, &other, &delta_j| *c = *c + other + delta[i] * delta_j * weight);
    });
    first.rows += second.rows;
    first.mass += second.mass;
    first.log_weights = first.log_weights.zip(second.log_weights).map(|(a, b)| a + b);
    first.values += second.values;
    first.has_remainders |= second.has_remainders;
    first
}
