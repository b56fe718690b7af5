use super::{gradient, no_weight_moves};
use crate::{Matrix, Vector};

/// Descends on ‖Xw − Y‖² + λ‖w‖² from w = 0, with the bias w₀ left out of the penalty.
/// Returns w and the steps taken.
pub fn ridgereg(x: &Matrix, y: &Vector, lambda: f64, alpha: f64, epsilon: f64, i_max: usize) -> (Vector, usize) {
    let mut w = Vector::zeros(x.ncols());
    for i in 1..=i_max {
        let mut penalty = 2.0 * lambda * &w;
        penalty[0] = 0.0;
        let next = &w - alpha * (gradient(x, y, 1.0, &w) + penalty);
        if no_weight_moves(&w, &next, epsilon) {
            return (next, i);
        }
        w = next;
    }
    (w, i_max)
}

/// Ŷ = Xw.
pub fn predridgereg(x: &Matrix, weights: &Vector) -> Vector {
    x.dot(weights)
}
