//! How far to go along d = −∇f(x).

use super::objective::{Line, Objective, Point};
use crate::Result;
use crate::error::{fraction, positive};

/// A rule that chooses the step length α.
pub trait StepRule {
    /// α for the step from `here`, or `None` if no trial lowers f.
    fn step_length(&mut self, f: &dyn Objective, here: &Point) -> Option<f64>;
}

/// The same α at every step. Descent is stable only below 2 / λmax of the Hessian.
#[derive(Clone, Copy, Debug)]
pub struct Fixed(f64);

impl Fixed {
    /// Needs α > 0.
    pub fn new(alpha: f64) -> Result<Self> {
        positive("the step length", alpha).map(Self)
    }
}

impl StepRule for Fixed {
    fn step_length(&mut self, _: &dyn Objective, _: &Point) -> Option<f64> {
        Some(self.0)
    }
}

/// Armijo's rule: start at α = 1, and halve while f(x) − f(x + αd) < α·δ·dᵀd.
#[derive(Clone, Copy, Debug)]
pub struct Armijo {
    delta: f64,
}

impl Armijo {
    /// Needs 0 < δ < 1: the share of the decrease promised by the slope that a step must deliver.
    pub fn new(delta: f64) -> Result<Self> {
        Ok(Self { delta: fraction("Armijo's δ", delta)? })
    }
}

impl StepRule for Armijo {
    fn step_length(&mut self, f: &dyn Objective, here: &Point) -> Option<f64> {
        let line = Line::downhill(f, here);
        line.halve_until(1.0, |alpha| line.decrease(alpha) >= alpha * self.delta * line.slope)
    }
}

/// The bold driver: start at 1.1 × the last α (1 before the first), and halve while f(x) − f(x + αd) ≤ 0.
#[derive(Clone, Copy, Debug)]
pub struct BoldDriver {
    last: f64,
}

impl BoldDriver {
    pub(super) const GROWTH: f64 = 1.1;
}

impl Default for BoldDriver {
    fn default() -> Self {
        Self { last: 1.0 }
    }
}

impl StepRule for BoldDriver {
    fn step_length(&mut self, f: &dyn Objective, here: &Point) -> Option<f64> {
        let line = Line::downhill(f, here);
        self.last = line.halve_until(Self::GROWTH * self.last, |alpha| line.decrease(alpha) > 0.0)?;
        Some(self.last)
    }
}

/// The largest of 1, 2 or 5 × 10ᵏ that is at most 0.9 × `stability_limit`, divided by 10^`decades`.
///
/// ```
/// use fitlab_core::optimizers::round_step;
/// assert_eq!(round_step(6.76e-8, 0), 5e-8);
/// assert_eq!(round_step(5.19e-3, 2), 2e-5);
/// ```
pub fn round_step(stability_limit: f64, decades: i32) -> f64 {
    let ceiling = 0.9 * stability_limit;
    // Parsed from its digits, because 5.0 * 1e-8 is not the f64 nearest to 5e-8.
    let decimal = |digit: u8, power: i32| format!("{digit}e{power}").parse().unwrap_or(f64::NAN);
    let power = ceiling.log10().floor() as i32;
    let below = power.saturating_sub(1);
    let candidates = [(5, power), (2, power), (1, power), (5, below)];
    let found = candidates.into_iter().find(|&(digit, power)| decimal(digit, power) <= ceiling);
    found.map_or(f64::NAN, |(digit, power)| decimal(digit, power.saturating_sub(decades)))
}
