//! The summary of weighted rows, from that of the rows times √weight.

use ndarray::{Axis, s};

use super::block::Rows;
use super::moments::{Precision, summarize_evenly};
use super::{Summary, product};
use crate::kernels::extended::Extended;
use crate::kernels::from_rows;
use crate::{Design, Matrix, Samples, Vector};

/// With z = √v·(x − origin, 1, y − origin) for the weight v, Σzzᵀ holds Σv, the weighted sums s and products M.
/// Then μ = origin + s/Σv and C = M − ssᵀ/Σv.
pub(super) fn summarize<T: Precision>(samples: &Samples, weights: &Vector) -> Summary<T> {
    let x = &samples.x;
    let (dense, p) = (x.numbers.ncols(), x.features());
    let origin = Vector::from(Rows::all(samples).origin());
    let roots = weights.sqrt();
    let mut numbers = Matrix::ones((x.rows(), dense + 1));
    numbers.slice_mut(s![.., ..dense]).assign(&(&x.numbers - &origin.slice(s![..dense])));
    numbers *= &roots.view().insert_axis(Axis(1));
    let positions = [&x.positions[..dense], &[p], &x.positions[dense..]].concat();
    let scaled = Design { numbers: numbers.into(), remainders: None, sparse: x.sparse.scaled_rows(&roots), positions };
    let scaled = Samples { x: scaled, y: ((&samples.y - origin[dense]) * &roots).into(), weights: None };
    let even: Summary<T> = summarize_evenly(Rows::all(&scaled));

    // The column of √v stands before y.
    let place = |j: usize| j + usize::from(j == p);
    let total = product(&even, false, p, p).widen();
    let sums: Vec<T> = (0..=p).map(|j| product(&even, false, place(j), p)).collect();
    let shifts: Vec<Extended> = sums.iter().map(|sum| sum.widen() / total).collect();
    let origins =
        x.join(origin.iter().take(dense).copied().chain(std::iter::repeat(0.0))).into_iter().chain([origin[dense]]);
    let centred = |i: usize, j: usize| product(&even, false, place(i), place(j)) - sums[i] * T::narrow(shifts[j]);
    Summary {
        mass: total,
        log_weights: Some(weights.ln().sum()),
        mean: origins.zip(&shifts).map(|(origin, &shift)| Extended::from(origin) + shift).collect(),
        cross: from_rows((p + 1, p + 1), |i, row| (0..=p).for_each(|j| row[j] = centred(i.min(j), i.max(j)))),
        has_remainders: x.remainders.is_some(),
        ..even
    }
}
