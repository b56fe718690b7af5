//! Gradient descent, plain or stochastic. A run is judged by its distance from the exact optimum, so a slow crawl
//! cannot pass for convergence.

use fitlab_core::optimizers::{
    Armijo, BoldDriver, Fixed, Order, Point, Sgd, Step, StepRule, Stop, Stopping, minimize, minimize_stochastic,
};
use fitlab_core::preprocessing::Standardizer;
use fitlab_core::regression::{Fit, Loss, SummaryLoss};
use fitlab_core::{Summary, Vector};

use super::rows::Training;
use crate::{Descent, Error, Result, Solver, Spec, StepLength};

/// A run that stalls within this distance has gone as far as f64 lets it.
const STALLED_NEAR_ENOUGH: f64 = 1e-6;

pub fn descend(spec: &Spec, lambda: f64, summary: &Summary, exact: &Fit, training: &Training) -> Result<Descent> {
    let mut scaler = match (spec.standardize, spec.intercept) {
        (false, _) => Standardizer::identity(summary.features()),
        (true, false) => Standardizer::fit_without_centring(summary),
        (true, true) => Standardizer::fit(summary),
    };
    exact.constant.iter().for_each(|&j| scaler.std[j] = 0.0);
    let scaled = scaler.transform_summary(summary);
    let loss = Loss::SSE.ridge(lambda)?.with_bias(spec.intercept);
    let f = SummaryLoss::new(&scaled, loss);
    let optimum = scaler.standardized_weights(&exact.weights());

    // f − f* is the squared distance between the two models' predictions, plus that of their penalties.
    let spread = summary.total_squares(spec.intercept).max(1e-20 * summary.total_squares(false)).max(f64::MIN_POSITIVE);
    let distance = |point: &Point| (point.gap(&optimum) / spread).sqrt();
    let (tolerance, max_iter, unit) =
        if spec.solver == Solver::Gd { (1e-10, 1_000_000, "iteration") } else { (1e-3, 10_000, "epoch") };
    let tolerance = spec.tolerance.unwrap_or(tolerance);
    let until = Stopping::near(optimum.clone(), tolerance.powi(2) * spread, spec.max_iter.unwrap_or(max_iter))?;
    let w0 = Vector::zeros(optimum.len());
    let mut curve = Vec::<(f64, f64)>::new();
    let mut observe = |step: &Step| {
        if curve.last().is_none_or(|&(last, _)| step.i as f64 >= 1.005 * last) {
            curve.push((step.i as f64, distance(step.to)));
        }
    };

    let spectrum = loss.spectrum(&scaled)?;
    let (run, limit) = if spec.solver == Solver::Gd {
        let mut rule: Box<dyn StepRule> = match spec.step {
            None => Box::new(Fixed::new(spectrum.best_step().min(f64::MAX))?),
            Some(StepLength::Fixed(alpha)) => Box::new(Fixed::new(alpha)?),
            Some(StepLength::Armijo) => Box::new(Armijo::new(0.5)?),
            Some(StepLength::BoldDriver) => Box::new(BoldDriver::default()),
        };
        (minimize(&f, w0, &mut *rule, &until, &mut observe), spectrum.stability_limit())
    } else {
        let samples = scaler.transform_samples(&training.load()?)?;
        let order = spec.seed.map_or(Order::Given, |seed| Order::Shuffled { seed: seed.into() });
        let sgd = |eta: f64| Sgd::new(&samples, eta, order)?.with_bias(spec.intercept).ridge(lambda);
        let limit = sgd(1.0)?.stability_limit().min(f64::MAX);
        let mut sgd = match spec.step {
            Some(StepLength::Fixed(eta)) => sgd(eta)?,
            Some(_) => sgd(limit / 4.0)?.adaptive(),
            None => sgd(limit / 2.0)?.adaptive().variance_reduced(),
        };
        (minimize_stochastic(&f, w0, &mut sgd, &until, &mut observe), limit)
    };

    let left = distance(&run.end);
    let ending = run.ending(unit);
    if run.stop == Stop::Diverged {
        return Err(Error::Diverged { ending, limit });
    } else if run.stop != Stop::Converged && !(run.stop == Stop::NoDescentStep && left <= STALLED_NEAR_ENOUGH) {
        return Err(Error::NotConverged { ending, distance: left, tolerance, condition: spectrum.condition_number() });
    }
    Ok(Descent { weights: scaler.raw_weights(&run.end.x), run, unit, curve })
}
