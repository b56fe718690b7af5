use crate::Vector;
use crate::optimizers::Stop;

/// The parts of a descent, which the sheets vary.
#[allow(clippy::type_complexity, missing_docs, reason = "the types say it all")]
pub struct Method<'a> {
    pub f: &'a dyn Fn(&Vector) -> f64,
    pub gradient: &'a dyn Fn(&Vector) -> Vector,
    /// α, given w and the direction d.
    pub step_length: &'a mut dyn FnMut(&Vector, &Vector) -> Option<f64>,
    /// The stopping test, given the old and the new w.
    pub has_converged: &'a dyn Fn(&Vector, &Vector) -> bool,
    /// Sees α and the new w of each step.
    pub record: &'a mut dyn FnMut(f64, &Vector),
}

/// Repeats w ← w − α∇f(w), at most `i_max` times.
pub fn minimize_gd(method: Method, mut w: Vector, i_max: usize) -> (Vector, Stop) {
    let Method { f, gradient, step_length, has_converged, record } = method;
    let first_loss = f(&w);
    for _ in 1..=i_max {
        let d = -gradient(&w);
        let Some(alpha) = step_length(&w, &d) else {
            return (w, Stop::NoDescentStep);
        };
        let next = &w + alpha * &d;
        if f(&next) > first_loss || f(&next).is_nan() {
            return (w, Stop::Diverged);
        }
        record(alpha, &next);
        if has_converged(&w, &next) {
            return (next, Stop::Converged);
        } else if next == w {
            return (w, Stop::NoDescentStep);
        }
        w = next;
    }
    (w, Stop::MaxIterations)
}
