//! An epoch of SGD in a fixed order is one map w ↦ Aw + b. Once that is known, more epochs cost next to nothing.

use pulp::Arch;

use crate::{Matrix, Vector};

const LANES: usize = 8;

/// The updates w ← w − (wᵀxᵢ − yᵢ)·gᵢ for all rows in turn, where plain SGD has the gains gᵢ = ηxᵢ.
#[derive(Clone, Debug)]
pub struct EpochMap {
    /// [A | b].
    matrix: Matrix,
}

impl EpochMap {
    /// `x` has its column of ones, and `gains` its shape.
    pub fn new(x: &Matrix, y: &Vector, gains: &Matrix) -> Self {
        let size = x.ncols();
        let [x, gains] = [x, gains].map(|matrix| matrix.as_standard_layout());
        let [x, gains] = [&x, &gains].map(|matrix| matrix.as_slice().expect("a row-major matrix").chunks_exact(size));
        let mut matrix = Matrix::zeros((size, size + 1));
        // Each column of [I | 0] goes through the updates as weights would, eight side by side. Only b's sees y.
        for first in (0..=size).step_by(LANES) {
            let unit = |j: usize| -> [f64; LANES] { std::array::from_fn(|lane| f64::from(first + lane == j)) };
            let mut columns: Vec<[f64; LANES]> = (0..size).map(unit).collect();
            let sees_y = unit(size);
            Arch::new().dispatch(
                #[inline(always)]
                || {
                    for ((x, gains), y) in x.clone().zip(gains.clone()).zip(y) {
                        let mut errors = sees_y.map(|share| -share * y);
                        columns.iter().zip(x).for_each(|(w, &x)| add_multiple(&mut errors, x, w));
                        columns.iter_mut().zip(gains).for_each(|(w, gain)| add_multiple(w, -gain, &errors));
                    }
                },
            );
            for (mut row, values) in matrix.rows_mut().into_iter().zip(columns) {
                row.iter_mut().skip(first).zip(values).for_each(|(entry, value)| *entry = value);
            }
        }
        Self { matrix }
    }

    /// Sets `next` to the weights one epoch after `w`.
    pub fn apply(&self, w: &Vector, next: &mut Vector) {
        for (next, row) in next.iter_mut().zip(self.matrix.rows()) {
            *next = row.iter().zip(w).map(|(a, w)| a * w).sum::<f64>() + row[w.len()];
        }
    }
}

#[inline(always)]
fn add_multiple(sums: &mut [f64; LANES], factor: f64, values: &[f64; LANES]) {
    *sums = std::array::from_fn(|lane| sums[lane] + factor * values[lane]);
}
