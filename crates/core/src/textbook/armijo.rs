use crate::Vector;

/// Starts at α = 1, and halves α while f(w) − f(w + αd) < α·δ·dᵀd.
pub fn steplength_armijo(f: &dyn Fn(&Vector) -> f64, w: &Vector, d: &Vector, delta: f64) -> Option<f64> {
    let here = f(w);
    let mut alpha = 1.0;
    while here - f(&(w + alpha * d)) < alpha * delta * d.dot(d) {
        alpha /= 2.0;
        if w + alpha * d == w {
            return None;
        }
    }
    Some(alpha)
}
