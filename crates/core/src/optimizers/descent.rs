//! The descent loop.

use super::{Objective, Point, StepRule, Stop, Stopping};
use crate::Vector;
use crate::kernels::vector::{slice, slice_mut};

/// One step of a run, as an observer sees it.
#[derive(Clone, Copy)]
pub struct Step<'a> {
    pub(super) f: &'a dyn Objective,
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
        slice(&self.to.x).iter().zip(slice(&self.from.x)).map(|(to, from)| to - from)
    }

    /// f(xᵢ₋₁) − f(xᵢ).
    pub fn decrease(&self) -> f64 {
        self.f.decrease(self.from, self.to)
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
    /// Such as "converged after 161 iterations", where `unit` is "iteration".
    pub fn ending(&self, unit: &str) -> String {
        let steps = format!("{} {unit}{}", self.steps, if self.steps == 1 { "" } else { "s" });
        match self.stop {
            Stop::Converged => format!("converged after {steps}"),
            Stop::MaxIterations => format!("reached the limit of {steps}"),
            Stop::Diverged => format!("diverged at {unit} {}", self.steps + 1),
            Stop::NoDescentStep => format!("stopped after {steps}, when no step could lower the loss any further"),
        }
    }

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
    let mut downhill = |here: &Point, x: &mut Vector| {
        let alpha = rule.step_length(f, here)?;
        let entries = slice_mut(x).iter_mut().zip(slice(&here.x)).zip(slice(&here.gradient));
        entries.for_each(|((to, from), slope)| *to = from - alpha * slope);
        Some(alpha)
    };
    iterate(f, x0, &mut downhill, until, observe)
}

/// Sets the next position from the present point, and returns the step length. `None` if there is no step.
pub type Advance<'a> = dyn FnMut(&Point, &mut Vector) -> Option<f64> + 'a;

/// The loop of every method: takes the steps that `advance` proposes, until there is a reason to stop.
pub fn iterate(
    f: &dyn Objective,
    x0: Vector,
    advance: &mut Advance,
    until: &Stopping,
    observe: &mut dyn FnMut(&Step),
) -> Outcome {
    let mut here = f.at(x0.as_standard_layout().into_owned());
    let mut next = here.clone();
    let start = here.value;
    for i in 1..=until.max_iterations {
        if slice(&here.gradient).iter().all(|&slope| slope == 0.0) {
            return Outcome::new(Stop::Converged, i - 1, here);
        }
        let Some(alpha) = advance(&here, &mut next.x) else {
            return Outcome::new(Stop::NoDescentStep, i - 1, here);
        };
        f.evaluate(&mut next);
        if until.has_diverged(start, &next) {
            return Outcome { refused: Some(next), ..Outcome::new(Stop::Diverged, i - 1, here) };
        }
        let step = Step { f, i, alpha, from: &here, to: &next };
        observe(&step);
        if let Some(stop) = until.after_step(&step) {
            return Outcome::new(stop, i, next);
        }
        std::mem::swap(&mut here, &mut next);
    }
    Outcome::new(Stop::MaxIterations, until.max_iterations, here)
}
