//! What a fit needs to keep in order to predict.

use serde::{Deserialize, Serialize};

use super::Fit;
use crate::kernels::extended::Extended;
use crate::{Design, Matrix, Vector};

/// ŷ = level + wᵀ(x − centre). Written about the training means, so that offsets cancel no digits.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Predictor {
    level: f64,
    centre: Vec<f64>,
    weights: Vec<f64>,
}

impl Predictor {
    /// The predictor of `fit`.
    pub fn of(fit: &Fit) -> Self {
        let (centre, weights) = (fit.centre().to_vec(), &fit.weights[1..]);
        let level = weights.iter().zip(&centre).fold(fit.weights[0], |sum, (&w, &x)| sum + w * Extended::from(x));
        Self { level: level.0, centre, weights: weights.iter().map(|weight| weight.0).collect() }
    }

    /// Whether this is a predictor for that many columns.
    pub fn fits(&self, features: usize) -> bool {
        self.centre.len() == features && self.weights.len() == features
    }

    /// ŷ for each row.
    pub fn predict(&self, x: &Design) -> Vector {
        let numeric = x.numbers.ncols();
        let (level_weights, level_shares) = (&self.weights[numeric..], &self.centre[numeric..]);
        let at_reference = self.level - level_weights.iter().zip(level_shares).map(|(w, share)| w * share).sum::<f64>();
        let of_levels = |row: usize| at_reference + x.hot_levels(row).map(|level| level_weights[level]).sum::<f64>();
        let mut predicted = Vector::from_shape_fn(x.rows(), of_levels);
        for ((column, centre), w) in x.numbers.columns().into_iter().zip(&self.centre).zip(&self.weights) {
            predicted.zip_mut_with(&column, |sum, x| *sum += w * (x - centre));
        }
        predicted
    }

    /// x − centre, for the listed columns.
    pub(super) fn centred(&self, x: &Design, columns: &[usize]) -> Matrix {
        let x = x.to_matrix();
        Matrix::from_shape_fn((x.nrows(), columns.len()), |(i, k)| x[[i, columns[k]]] - self.centre[columns[k]])
    }
}
