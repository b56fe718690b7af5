//! `--solver gd` and `--solver sgd`. A run is judged by its distance from the exact optimum, so a slow crawl cannot pass for convergence.

use anyhow::{Result, bail};
use assignment::explain::ending;
use fitlab_core::optimizers::{
    Armijo, BoldDriver, Fixed, Order, Outcome, Point, Sgd, Step, StepRule, Stop, Stopping, minimize,
    minimize_stochastic,
};
use fitlab_core::preprocessing::Standardizer;
use fitlab_core::regression::{Fit, Loss, SummaryLoss};
use fitlab_core::{Summary, Vector};

use super::flags::{Flags, Solver, StepLength};
use super::rows::Training;

/// A run that stalls within this distance has gone as far as f64 lets it.
const STALLED_NEAR_ENOUGH: f64 = 1e-6;

pub struct Descent {
    pub run: Outcome,
    pub unit: &'static str,
    /// In the units of the encoder's columns.
    pub weights: Vector,
    /// Step numbers and distances, thinned evenly on a log scale.
    pub curve: Vec<(f64, f64)>,
}

pub fn descend(flags: &Flags, lambda: f64, summary: &Summary, exact: &Fit, training: &Training) -> Result<Descent> {
    let mut scaler = match (flags.no_standardize, flags.no_intercept) {
        (true, _) => Standardizer::identity(summary.features()),
        (false, true) => Standardizer::fit_without_centring(summary),
        (false, false) => Standardizer::fit(summary),
    };
    exact.constant.iter().for_each(|&j| scaler.std[j] = 0.0);
    let (scaled, loss) = (scaler.transform_summary(summary), Loss::SSE.ridge(lambda)?.with_bias(!flags.no_intercept));
    let (f, optimum) = (SummaryLoss::new(&scaled, loss), scaler.standardized_weights(&exact.weights()));

    // f − f* is the squared distance between the two models' predictions, plus that of their penalties.
    let spread =
        summary.total_squares(!flags.no_intercept).max(1e-20 * summary.total_squares(false)).max(f64::MIN_POSITIVE);
    let distance = |point: &Point| (point.gap(&optimum) / spread).sqrt();
    let (tolerance, max_iter, unit) =
        if flags.solver == Solver::Gd { (1e-10, 1_000_000, "iteration") } else { (1e-3, 10_000, "epoch") };
    let tolerance = flags.tolerance.unwrap_or(tolerance);
    let until = Stopping::near(optimum.clone(), tolerance.powi(2) * spread, flags.max_iter.unwrap_or(max_iter))?;
    let (w0, mut curve) = (Vector::zeros(optimum.len()), Vec::<(f64, f64)>::new());
    let mut observe = |step: &Step| {
        if curve.last().is_none_or(|&(last, _)| step.i as f64 >= 1.005 * last) {
            curve.push((step.i as f64, distance(step.to)));
        }
    };

    let spectrum = loss.spectrum(&scaled)?;
    let (run, limit) = if flags.solver == Solver::Gd {
        let mut rule: Box<dyn StepRule> = match flags.step {
            None => Box::new(Fixed::new(spectrum.best_step().min(f64::MAX))?),
            Some(StepLength::Fixed(alpha)) => Box::new(Fixed::new(alpha)?),
            Some(StepLength::Armijo) => Box::new(Armijo::new(0.5)?),
            Some(StepLength::BoldDriver) => Box::new(BoldDriver::default()),
        };
        (minimize(&f, w0, &mut *rule, &until, &mut observe), spectrum.stability_limit())
    } else {
        let samples = scaler.transform_samples(&training.load()?)?;
        let order = flags.shuffle_seed().map_or(Order::Given, |seed| Order::Shuffled { seed: seed.into() });
        let sgd = |eta: f64| Sgd::new(&samples, eta, order).map(|sgd| sgd.on(loss));
        let limit = sgd(1.0)?.stability_limit().min(f64::MAX);
        let mut sgd = match flags.step {
            Some(StepLength::Fixed(eta)) => sgd(eta)?,
            Some(_) => sgd(limit / 4.0)?.adaptive(),
            None => sgd(limit / 2.0)?.adaptive().variance_reduced(),
        };
        (minimize_stochastic(&f, w0, &mut sgd, &until, &mut observe), limit)
    };

    let (how, left) = (ending(&run, unit), distance(&run.end));
    let standardize =
        if flags.no_standardize { "standardize the columns by leaving out --no-standardize, " } else { "" };
    match run.stop {
        Stop::Converged => {}
        Stop::NoDescentStep if left <= STALLED_NEAR_ENOUGH => {}
        Stop::Diverged => bail!(
            "the descent {how}, so there is no fit. The stability limit of a fixed step on this objective is {limit:.4e}.\n \
             hint: choose a step well below the limit, {standardize}or leave out --step"
        ),
        _ => bail!(
            "the descent has not converged, so there is no fit. It {how}; its predictions are still {left:.1e} of the target's spread from the \
             optimum's, against a tolerance of {tolerance:e}. The condition number is {:.3e}.\n \
             hint: raise --max-iter or --tolerance, {standardize}or use `--solver exact`",
            spectrum.condition_number()
        ),
    }
    Ok(Descent { weights: scaler.raw_weights(&run.end.x), run, unit, curve })
}
