//! What a fit needs to keep in order to predict.

use serde::{Deserialize, Serialize};

use super::Fit;
use crate::kernels::extended::Extended;
use crate::{Design, Vector};

/// ŷ = level + wᵀ(x − centre). Written about the training means, so that offsets cancel no digits.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Predictor {
    level: f64,
    pub(super) centre: Vec<f64>,
    weights: Vec<f64>,
}

impl Predictor {
    /// The predictor of `fit`.
    pub fn of(fit: &Fit) -> Self {
        let centre = fit.centre().to_vec();
        let weights = &fit.weights[1..];
        let level = weights.iter().zip(&centre).fold(fit.weights[0], |sum, (&w, &x)| sum + w * Extended::from(x));
        Self { level: level.0, centre, weights: weights.iter().map(|weight| weight.0).collect() }
    }

    /// Whether this is a predictor for that many columns.
    pub fn fits(&self, features: usize) -> bool {
        self.centre.len() == features && self.weights.len() == features
    }

    /// ŷ for each row.
    pub fn predict(&self, x: &Design) -> Vector {
        let [dense_weights, sparse_weights] = x.split(|j| self.weights[j]);
        let [dense_centre, sparse_centre] = x.split(|j| self.centre[j]);
        let at_zero = self.level - sparse_weights.iter().zip(sparse_centre).map(|(w, centre)| w * centre).sum::<f64>();
        let mut predicted = x.sparse.times(&sparse_weights) + at_zero;
        for ((column, centre), w) in x.numbers.columns().into_iter().zip(dense_centre).zip(dense_weights) {
            predicted.zip_mut_with(&column, |sum, x| *sum += w * (x - centre));
        }
        predicted
    }
}
