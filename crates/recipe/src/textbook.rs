//! Trains with the plain versions of `fitlab_core::textbook`, which the reports print.

use std::cell::Cell;

use fitlab_core::Vector;
use fitlab_core::optimizers::{Outcome, Point, Step, Stop, iterate};
use fitlab_core::textbook::{self, minimize_gd, ridgereg, sgd_epoch, steplength_armijo, steplength_bold_driver};

use crate::training::{Observer, Trainer};
use crate::{Bias, Error, Method, Result, Stopping, Test};

pub(crate) fn train(trainer: &Trainer, observe: &mut Observer) -> Result<(Outcome, usize)> {
    let rows = trainer.prepared.train().with_ones_column();
    let mut x = rows.x().to_matrix();
    x.column_mut(0).fill(f64::from(trainer.recipe.bias != Bias::None));
    let x = &x;
    let t = &rows.y().to_owned();
    let c = trainer.recipe.loss.scale(t.len());
    let Stopping { test, epsilon, max_iterations, runs_on } = trainer.stopping();
    match trainer.recipe.method {
        Method::ToConvergence => {
            let (w, steps) = ridgereg(x, t, trainer.lambda(), c * trainer.step_length()?, epsilon, max_iterations);
            let stop = if steps < max_iterations { Stop::Converged } else { Stop::MaxIterations };
            Ok((trainer.ended(w, stop, steps)?, 0))
        }
        Method::Sgd { .. } if trainer.lambda() > 0.0 => Err(Error::Unsuitable("the textbook's SGD has no penalty")),
        method if runs_on || matches!(method, Method::Sgd { .. }) => {
            let alpha = trainer.step_length()?;
            let mut orders = trainer.sgd()?;
            let mut advance = |here: &Point, w: &mut Vector| {
                *w = match method {
                    Method::Sgd { .. } => sgd_epoch(x, t, here.x.clone(), alpha, orders.order()),
                    _ => &here.x - alpha * textbook::gradient(x, t, c, &here.x),
                };
                orders.reshuffle();
                Some(alpha)
            };
            let observe = &mut |step: &Step| observe(step.alpha, &step.to.x);
            Ok((iterate(&*trainer.objective()?, trainer.start()?, &mut advance, &trainer.until()?, observe), 0))
        }
        method => {
            // The penalty λ‖w‖² leaves out the bias.
            let lambda = c * trainer.lambda();
            let slopes = |w: &Vector| Vector::from_shape_fn(w.len(), |j| if j == 0 { 0.0 } else { w[j] });
            let f = |w: &Vector| textbook::loss(x, t, c, w) + lambda * slopes(w).pow2().sum();
            let evaluations = Cell::new(0);
            let counted = |w: &Vector| {
                evaluations.set(evaluations.get() + 1);
                f(w)
            };
            let fixed = trainer.rate()?;
            let mut last = Some(1.0);
            let mut searches = 0;
            let step_length = &mut |w: &Vector, d: &Vector| {
                searches += usize::from(fixed.is_none());
                last = match method {
                    Method::Armijo { delta, .. } => steplength_armijo(&counted, w, d, delta),
                    Method::BoldDriver { .. } => steplength_bold_driver(&counted, w, d, last?),
                    _ => fixed,
                };
                last
            };
            let has_converged = &|w: &Vector, v: &Vector| match test {
                Test::Never => false,
                Test::LossChange => textbook::loss_has_settled(&f, w, v, epsilon),
                Test::MaxWeightChange => textbook::no_weight_moves(w, v, epsilon),
                Test::StepNorm => (w - v).pow2().sum().sqrt() < epsilon,
            };
            let mut steps = 0;
            let record = &mut |alpha: f64, w: &Vector| {
                steps += 1;
                observe(alpha, w);
            };
            let gradient = &|w: &Vector| textbook::gradient(x, t, c, w) + 2.0 * lambda * slopes(w);
            let parts = textbook::Method { f: &f, gradient, step_length, has_converged, record };
            let (w, stop) = minimize_gd(parts, trainer.start()?, max_iterations);
            // Each search also evaluates f where it starts.
            Ok((trainer.ended(w, stop, steps)?, evaluations.get() - searches))
        }
    }
}
