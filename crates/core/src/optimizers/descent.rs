//! The descent loop.

use super::{Objective, Point, StepRule, Stop, Stopping};
use crate::Vector;

/// One step of a run, as an observer sees it.
#[derive(Clone, Copy, Debug)]
pub struct Step<'a> {
    /// Its number, from 1.
    pub i: usize,
    /// Its step length.
    pub alpha: f64,
    /// xᵢ₋₁.
    pub from: &'a Point,
    /// xᵢ.
    pub to: &'a Point,
}

impl Step<'_> {
    /// The entries of xᵢ − xᵢ₋₁.
    pub fn changes(&self) -> impl Iterator<Item = f64> {
        self.to.x.iter().zip(&self.from.x).map(|(to, from)| to - from)
    }

    /// f(xᵢ₋₁) − f(xᵢ) = ½(∇f(xᵢ₋₁) + ∇f(xᵢ))ᵀ(xᵢ₋₁ − xᵢ).
    ///
    /// That is exact on a quadratic, and keeps its digits when the two losses agree in most of theirs.
    pub fn decrease(&self) -> f64 {
        0.5 * (&self.from.gradient + &self.to.gradient).dot(&(&self.from.x - &self.to.x))
    }
}

/// Where a run ended, and why.
#[derive(Clone, Debug)]
pub struct Outcome {
    /// The reason.
    pub stop: Stop,
    /// The steps taken. The step that reveals divergence is not taken.
    pub steps: usize,
    /// The last point, which is finite even if the run diverged.
    pub end: Point,
    /// Where the step that revealed divergence would have led.
    pub refused: Option<Point>,
}

impl Outcome {
    fn new(stop: Stop, steps: usize, end: Point) -> Self {
        Self { stop, steps, end, refused: None }
    }
}

/// Minimizes `f` by gradient descent: xᵢ = xᵢ₋₁ − αᵢ∇f(xᵢ₋₁), with αᵢ chosen by `rule`.
///
/// `observe` sees every step taken. Divergence is a finding, not an error.
///
/// ```
/// use fitlab_core::optimizers::{Armijo, Stop, Stopping, minimize};
/// use fitlab_core::regression::{Loss, SummaryLoss};
/// use fitlab_core::{Samples, Summary, Vector};
/// use ndarray::array;
///
/// let summary = Summary::of(&Samples::new(array![[0.0], [1.0], [2.0]], array![1.0, 3.0, 5.0])?)?;
/// let f = SummaryLoss::new(&summary, Loss::SSE);
/// let until = Stopping::max_weight_change(1e-12, 1000)?;
/// let mut losses = Vec::new();
/// let run = minimize(&f, Vector::zeros(2), &mut Armijo::new(0.5)?, &until, &mut |step| losses.push(step.to.value));
/// assert_eq!((run.stop, run.steps), (Stop::Converged, losses.len()));
/// assert!((run.end.x[1] - 2.0).abs() < 1e-9);
/// # Ok::<(), fitlab_core::Error>(())
/// ```
pub fn minimize(
    f: &dyn Objective,
    x0: Vector,
    rule: &mut dyn StepRule,
    until: &Stopping,
    observe: &mut dyn FnMut(&Step),
) -> Outcome {
    let downhill = |here: &Point| {
        let alpha = rule.step_length(f, here)?;
        let mut x = here.x.clone();
        x.scaled_add(-alpha, &here.gradient);
        Some((alpha, f.at(x)))
    };
    iterate(f.at(x0), downhill, until, observe)
}

/// Takes the steps that `advance` proposes, each as its length and its end, until there is a reason to stop.
pub(super) fn iterate(
    mut here: Point,
    mut advance: impl FnMut(&Point) -> Option<(f64, Point)>,
    until: &Stopping,
    observe: &mut dyn FnMut(&Step),
) -> Outcome {
    let start = here.value;
    for i in 1..=until.max_iterations {
        if here.gradient.iter().all(|&slope| slope == 0.0) {
            return Outcome::new(Stop::Converged, i - 1, here);
        }
        let Some((alpha, next)) = advance(&here) else {
            return Outcome::new(Stop::NoDescentStep, i - 1, here);
        };
        if until.has_diverged(start, &next) {
            return Outcome { refused: Some(next), ..Outcome::new(Stop::Diverged, i - 1, here) };
        }
        let step = Step { i, alpha, from: &here, to: &next };
        observe(&step);
        if let Some(stop) = until.after_step(&step) {
            return Outcome::new(stop, i, next);
        }
        here = next;
    }
    Outcome::new(Stop::MaxIterations, until.max_iterations, here)
}
