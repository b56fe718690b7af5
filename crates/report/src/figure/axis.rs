//! Maps values to positions from 0 to 1, and chooses ticks.
//!
//! Plotters hangs or panics on infinite, huge and nearly empty ranges, so it only ever sees positions.

use super::Scale;
use crate::numbers::{digits, extent, superscript, with_minus_signs};

#[derive(Clone, Copy, Debug)]
pub(super) struct Axis {
    is_log: bool,
    /// The ends, as logarithms on a log axis. Halved on a linear one, so that their distance cannot overflow.
    low: f64,
    high: f64,
    /// Whether every value is a whole number, so that a tick between two would mean nothing.
    is_whole: bool,
}

impl Axis {
    /// An axis that holds the finite `values`, or on a log scale the positive ones, with a margin.
    pub fn around(values: &[f64], scale: Scale) -> Self {
        let finite = || values.iter().copied().filter(|value| value.is_finite());
        let (least, most) = extent(finite());
        let is_log = most >= f64::MIN_POSITIVE
            && (scale == Scale::Log || (scale == Scale::Auto && least > 0.0 && most > 20.0 * least));
        let axis =
            Self { is_log, low: 0.0, high: 0.5, is_whole: most > least && finite().all(|value| value.fract() == 0.0) };
        let (low, high) = extent(finite().filter_map(|value| axis.coordinate(value)));
        if low > high {
            return axis;
        }
        let size = if is_log { 1.0 } else { low.abs().max(high.abs()) };
        let is_flat = high - low <= 1e-9 * size || size < 1e-300;
        let margin = match (is_flat, is_log || size < 1e-300) {
            (true, true) => 0.5,
            (true, false) => 0.05 * size,
            (false, _) => 0.04 * (high - low),
        };
        let limit = if is_log { 308.25 } else { f64::MAX / 2.0 };
        Self { low: (low - margin).max(-limit - 16.0), high: (high + margin).min(limit), ..axis }
    }

    fn coordinate(&self, value: f64) -> Option<f64> {
        if self.is_log { (value > 0.0).then(|| value.log10()) } else { Some(value / 2.0) }
    }

    /// `None` for a value that has no place on this axis. Far-off values are pulled in, still well outside 0 to 1.
    pub fn position(&self, value: f64) -> Option<f64> {
        let coordinate = self.coordinate(value).filter(|_| value.is_finite())?;
        Some(((coordinate - self.low) / (self.high - self.low)).clamp(-1e6, 1e6))
    }

    pub fn span(&self) -> f64 {
        self.high - self.low
    }

    /// The same centre with a wider `span`.
    pub fn widened(self, span: f64) -> Self {
        let extra = (span - self.span()) / 2.0;
        Self { low: self.low - extra, high: self.high + extra, ..self }
    }

    /// From two to about `most` ticks, as position and label.
    pub fn ticks(&self, most: usize) -> Vec<(f64, String)> {
        let placed = |(values, significant): (Vec<f64>, usize)| -> Vec<(f64, String)> {
            let tick = |value: f64| Some((self.position(value)?, with_minus_signs(&digits(value, significant))));
            values.into_iter().filter_map(tick).filter(|(position, _)| (0.0..=1.0).contains(position)).collect()
        };
        if !self.is_log {
            return placed(even_steps(2.0 * self.low, 2.0 * self.high, most, self.is_whole));
        }
        let first = self.low.floor() as i32;
        let last = self.high.ceil() as i32;
        let stride = [1, 2, 3, 5, 10, 20, 50, 100]
            .into_iter()
            .find(|&stride| self.span() <= (stride * most) as f64)
            .unwrap_or(200);
        let decades = (first..=last).filter(|power| power % stride as i32 == 0).map(|power| 10f64.powf(power.into()));
        let between = (first..=last).flat_map(|power| [1.0, 2.0, 5.0].map(|digit| digit * 10f64.powf(power.into())));
        let mut decades = placed((decades.collect(), 1));
        let between = placed((between.collect(), 1));
        // One notation along the axis: 10², 10⁴, 10⁶ and not 100, 10000, 10⁶.
        if self.low < -3.0 || self.high > 4.0 {
            for (position, label) in &mut decades {
                let power = (self.low + *position * self.span()).round() as i32;
                *label = format!("10{}", superscript(&power.to_string()).unwrap_or_default());
            }
        }
        match (decades.len(), between.len()) {
            (3.., _) => decades,
            (2, many) if many > most + 1 => decades,
            (_, 3..) => between,
            _ => placed(even_steps(10f64.powf(self.low), 10f64.powf(self.high), most, self.is_whole)),
        }
    }
}

/// Multiples of 1, 2 or 5 × 10ᵏ from `low` to `high`, and the digits that tell them apart.
fn even_steps(low: f64, high: f64, most: usize, is_whole: bool) -> (Vec<f64>, usize) {
    let shortest = (high / most as f64 - low / most as f64).max(if is_whole { 1.0 } else { 1e-320 });
    let power = 10f64.powf(shortest.log10().floor());
    let multiples = |step: f64| (low / step).ceil() as i64..=(high / step).floor() as i64;
    let suits = |&step: &f64| step <= 2.5 * shortest && multiples(step).count() >= 2;
    let steps = [1.0, 2.0, 5.0, 10.0].map(|digit| digit * power);
    let step = steps
        .into_iter()
        .find(|&step| step >= shortest && suits(&step))
        .or(steps.into_iter().rfind(suits))
        .unwrap_or(power);
    let significant = low.abs().max(high.abs()).log10().floor() - step.log10().floor() + 1.0;
    (multiples(step).take(50).map(|k| k as f64 * step).collect(), significant.clamp(1.0, 15.0) as usize)
}
