use crate::{Matrix, Vector};

/// f(w) = c·‖Xw − t‖², where c is 1, 1/2, 1/n or 1/2n.
pub fn loss(x: &Matrix, t: &Vector, c: f64, w: &Vector) -> f64 {
    let errors = x.dot(w) - t;
    c * errors.dot(&errors)
}

/// ∇f(w) = 2c·Xᵀ(Xw − t).
pub fn gradient(x: &Matrix, t: &Vector, c: f64, w: &Vector) -> Vector {
    2.0 * c * x.t().dot(&(x.dot(w) - t))
}

/// max |wⱼ − vⱼ| < ε.
pub fn no_weight_moves(w: &Vector, v: &Vector, epsilon: f64) -> bool {
    (w - v).iter().all(|change| change.abs() < epsilon)
}

/// |f(w) − f(v)| < ε.
pub fn loss_has_settled(f: &dyn Fn(&Vector) -> f64, w: &Vector, v: &Vector, epsilon: f64) -> bool {
    (f(w) - f(v)).abs() < epsilon
}
