//! When a run ends, and why.

use serde::Serialize;

use super::{Point, Step};
use crate::error::non_negative;
use crate::{Result, Vector};

/// Why a run ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Stop {
    /// The stopping test was met, or the gradient is exactly zero.
    Converged,
    /// The allowed steps are used up.
    MaxIterations,
    /// A value is not finite, or the loss has risen above its starting value.
    Diverged,
    /// The step no longer changes the weights, or no trial lowers the loss.
    NoDescentStep,
}

impl std::fmt::Display for Stop {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str(match self {
            Self::Converged => "converged",
            Self::MaxIterations => "iteration limit",
            Self::Diverged => "diverged",
            Self::NoDescentStep => "no descent step",
        })
    }
}

#[derive(Clone, Debug)]
enum Test {
    Never,
    LossChange(f64),
    MaxWeightChange(f64),
    StepNorm(f64),
    Gap { optimum: Vector, gap: f64 },
}

/// A test for convergence, and a limit on the number of steps.
#[derive(Clone, Debug)]
pub struct Stopping {
    test: Test,
    pub(super) max_iterations: usize,
    stop_on_rise: bool,
}

impl Stopping {
    fn new(test: Test, max_iterations: usize) -> Self {
        Self { test, max_iterations, stop_on_rise: true }
    }

    /// No test: take all the steps.
    pub fn after(max_iterations: usize) -> Self {
        Self::new(Test::Never, max_iterations)
    }

    /// Stop when |f(xᵢ₋₁) − f(xᵢ)| < ε.
    pub fn loss_change(epsilon: f64, max_iterations: usize) -> Result<Self> {
        Ok(Self::new(Test::LossChange(non_negative("the tolerance", epsilon)?), max_iterations))
    }

    /// Stop when ‖xᵢ − xᵢ₋₁‖∞ < ε: no weight moves by ε or more.
    pub fn max_weight_change(epsilon: f64, max_iterations: usize) -> Result<Self> {
        Ok(Self::new(Test::MaxWeightChange(non_negative("the tolerance", epsilon)?), max_iterations))
    }

    /// Stop when ‖xᵢ − xᵢ₋₁‖₂ < ε.
    pub fn step_norm(epsilon: f64, max_iterations: usize) -> Result<Self> {
        Ok(Self::new(Test::StepNorm(non_negative("the tolerance", epsilon)?), max_iterations))
    }

    /// Stop when f(xᵢ) − f(`optimum`) ≤ `gap`. Unlike the other tests, slow progress cannot fool this one.
    pub fn near(optimum: Vector, gap: f64, max_iterations: usize) -> Result<Self> {
        Ok(Self::new(Test::Gap { optimum, gap: non_negative("the tolerance", gap)? }, max_iterations))
    }

    /// Lets a diverging run go on until a value overflows, as a loop with no guard would.
    #[must_use]
    pub fn even_if_rising(self) -> Self {
        Self { stop_on_rise: false, ..self }
    }

    pub(super) fn has_diverged(&self, start: f64, next: &Point) -> bool {
        // The margin keeps rounding from passing for a rise when the start is already the minimum.
        let risen = next.value > start + 1e-12 * start.abs();
        !next.value.is_finite() || (self.stop_on_rise && risen)
    }

    /// Why the run ends with this step, if it does.
    pub(super) fn after_step(&self, step: &Step) -> Option<Stop> {
        let converged = match &self.test {
            Test::Never => false,
            Test::LossChange(epsilon) => step.decrease().abs() < *epsilon,
            Test::MaxWeightChange(epsilon) => step.changes().all(|change| change.abs() < *epsilon),
            Test::StepNorm(epsilon) => step.changes().map(|change| change * change).sum::<f64>().sqrt() < *epsilon,
            Test::Gap { optimum, gap } => step.to.gap(optimum) <= *gap,
        };
        if converged {
            Some(Stop::Converged)
        } else {
            step.changes().all(|change| change == 0.0).then_some(Stop::NoDescentStep)
        }
    }
}
