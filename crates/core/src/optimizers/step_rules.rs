//! How far to go along d = −∇f(x).

use super::{Objective, Point};
use crate::error::{fraction, positive};
use crate::kernels::vector::{inner, slice};
use crate::{Result, Vector};

/// A rule that chooses the step length α.
pub trait StepRule {
    /// α for the step from `here`, or `None` if no trial lowers f.
    fn step_length(&mut self, f: &dyn Objective, here: &Point) -> Option<f64>;

    /// How many step lengths it has tried so far. Without a shortcut, each costs an evaluation of f.
    fn trials(&self) -> usize {
        0
    }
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

/// Tries ever shorter steps.
#[derive(Clone, Copy, Debug)]
struct Backtracking {
    shrink: f64,
    trials: usize,
}

impl Backtracking {
    const HALVING: Self = Self { shrink: 0.5, trials: 0 };

    /// The first α from `start` down that is accepted, unless it would move x by no more than its rounding error.
    fn search(&mut self, here: &Point, start: f64, accept: impl Fn(f64) -> bool) -> Option<f64> {
        let max_abs =
            |v: &Vector| slice(v).iter().fold(0.0, |max, value| if value.abs() > max { value.abs() } else { max });
        let shortest = 4.0 * f64::EPSILON * max_abs(&here.x) / max_abs(&here.gradient);
        let mut alpha = start;
        while alpha > shortest.max(f64::MIN_POSITIVE) {
            self.trials += 1;
            if accept(alpha) {
                return Some(alpha);
            }
            alpha *= self.shrink;
        }
        None
    }
}

/// Armijo's rule: start at α = 1, and halve while f(x) − f(x + αd) < α·δ·dᵀd.
#[derive(Clone, Copy, Debug)]
pub struct Armijo {
    delta: f64,
    search: Backtracking,
}

impl Armijo {
    /// Needs 0 < δ < 1: the share of the decrease promised by the slope that a step must deliver.
    pub fn new(delta: f64) -> Result<Self> {
        Ok(Self { delta: fraction("Armijo's δ", delta)?, search: Backtracking::HALVING })
    }

    /// Multiplies α by `shrink` in place of halving it.
    pub fn shrinking_by(self, shrink: f64) -> Result<Self> {
        Ok(Self { search: Backtracking { shrink: fraction("the shrinking factor", shrink)?, trials: 0 }, ..self })
    }
}

impl StepRule for Armijo {
    fn step_length(&mut self, f: &dyn Objective, here: &Point) -> Option<f64> {
        let downhill = f.downhill(here);
        let slope = inner(slice(&here.gradient), slice(&here.gradient));
        self.search.search(here, 1.0, |alpha| downhill.decrease(alpha) >= alpha * self.delta * slope)
    }

    fn trials(&self) -> usize {
        self.search.trials
    }
}

/// The bold driver: start at 1.1 × the last α (1 before the first), and halve while f(x) − f(x + αd) ≤ 0.
#[derive(Clone, Copy, Debug)]
pub struct BoldDriver {
    /// The first trial of the coming step.
    next: f64,
    /// `None` starts every step at the same trial.
    growth: Option<f64>,
    search: Backtracking,
}

impl BoldDriver {
    /// The usual factor from one step's α to the next one's first trial.
    pub const GROWTH: f64 = 1.1;

    /// With `first` as the very first trial, and another `growth`, or none.
    pub fn new(first: f64, growth: Option<f64>) -> Result<Self> {
        let growth = growth.map(|growth| positive("the bold driver's growth", growth)).transpose()?;
        Ok(Self { next: positive("the first step length", first)?, growth, search: Backtracking::HALVING })
    }
}

impl Default for BoldDriver {
    fn default() -> Self {
        Self { next: Self::GROWTH, growth: Some(Self::GROWTH), search: Backtracking::HALVING }
    }
}

impl StepRule for BoldDriver {
    fn step_length(&mut self, f: &dyn Objective, here: &Point) -> Option<f64> {
        let downhill = f.downhill(here);
        let alpha = self.search.search(here, self.next, |alpha| downhill.decrease(alpha) > 0.0)?;
        self.next = self.growth.map_or(self.next, |growth| growth * alpha);
        Some(alpha)
    }

    fn trials(&self) -> usize {
        self.search.trials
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
