//! Whether given points lie on a computed curve.

use crate::given::{NEAR, Written};

/// A value, and its iteration if that is given.
pub(crate) type Point = (Option<usize>, Written);

/// Each value and the digits that it is worth, if the points lie on `curve`, in order, and go beyond its start.
/// `slack` is a share of each to allow beyond its rounding.
pub(crate) fn evidence(curve: &[f64], points: &[Point], slack: f64) -> Option<Vec<(f64, f64)>> {
    let last = curve.len().checked_sub(1)?;
    let size = curve.iter().copied().filter(|value| value.is_finite()).fold(0.0, f64::max);
    let is_on = |i: usize, written: &Written| {
        let value = curve[i.min(last)];
        let distance = (written.value - value).abs();
        let has_overflowed =
            i >= last && value.abs() > 1e100 && (written.value.is_nan() || written.value.abs() > 1e100);
        // Differences of nearly equal losses are mostly rounding.
        let is_noise = distance <= 1e-11 * size + slack * value.abs();
        has_overflowed
            || is_noise
            || (written.is_rounded(value) && (written.half_unit <= 5e-4 * size || written.agrees_with(value)))
    };
    let mut evidence = Vec::new();
    let mut at = 0;
    let mut has_moved = false;
    for (stated, written) in points {
        // Programs count from 0 or from 1, and print before or after the step.
        let mut candidates = stated.map_or(at..last + 1, |i| i.saturating_sub(1)..i.saturating_add(2));
        at = candidates.find(|&i| is_on(i, written))?.min(last);
        has_moved |= !is_on(0, written) && written.agrees_with(curve[at]);
        // With no iteration to it, a value has every point of the curve to agree with.
        let gap = if stated.is_some() { f64::INFINITY } else { (curve[at] - curve[at.saturating_sub(1)]).abs() };
        let digits =
            (gap.min(NEAR * written.value.abs()) / (written.tolerance(curve[at]) + slack * curve[at].abs())).log10();
        evidence.extend((digits > 0.0).then_some((written.value, digits)));
    }
    has_moved.then_some(evidence)
}
