use crate::Vector;

/// Starts at 1.1 times the last α, and halves α while f(w) − f(w + αd) ≤ 0.
pub fn steplength_bold_driver(f: &dyn Fn(&Vector) -> f64, w: &Vector, d: &Vector, last: f64) -> Option<f64> {
    let here = f(w);
    let mut alpha = 1.1 * last;
    while here - f(&(w + alpha * d)) <= 0.0 {
        alpha /= 2.0;
        if w + alpha * d == w {
            return None;
        }
    }
    Some(alpha)
}
