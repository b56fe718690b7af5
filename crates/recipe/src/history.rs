//! What happened at each step of a run. It is recorded by taking the steps again, and only when someone asks.

use fitlab_core::optimizers::{Objective, Point};
use fitlab_core::regression::{Loss, SummaryLoss};

use crate::Result;
use crate::training::Trainer;

/// The curves start at i = 0, before any step, and go on to the step that revealed divergence.
#[derive(Clone, Debug, Default)]
pub struct History {
    /// With the penalty.
    pub loss: Vec<f64>,
    pub train_mse: Vec<f64>,
    /// Empty if no row is held out.
    pub test_mse: Vec<f64>,
    /// For each step taken, from i = 1: its length, and |f(wᵢ₋₁) − f(wᵢ)|.
    pub step_lengths: Vec<f64>,
    pub changes: Vec<f64>,
}

impl History {
    pub(crate) fn record(trainer: &Trainer) -> Result<Self> {
        let f = trainer.objective()?;
        let test = trainer.prepared.test_summary(trainer.recipe.held_out_scaling);
        let on_test = test.map(|summary| SummaryLoss::new(summary, Loss::MSE));
        let penalized = (trainer.lambda() > 0.0).then(|| SummaryLoss::new(&trainer.prepared.summary, Loss::MSE));
        let rows = trainer.prepared.summary.rows();
        let to_mse = 1.0 / (trainer.recipe.loss.scale(rows) * rows as f64);
        let mut here = f.at(trainer.start()?);
        let mut next = here.clone();
        let mut scratch = here.clone();
        let mut note = |history: &mut Self, point: &Point| {
            scratch.x.assign(&point.x);
            let mut value = |mse: &SummaryLoss| {
                mse.evaluate(&mut scratch);
                scratch.value
            };
            history.loss.push(point.value);
            history.train_mse.push(penalized.as_ref().map_or(point.value * to_mse, &mut value));
            history.test_mse.extend(on_test.as_ref().map(value));
        };

        let mut history = Self::default();
        note(&mut history, &here);
        let (outcome, _) = trainer.train(&mut |alpha, w| {
            next.x.assign(w);
            f.evaluate(&mut next);
            history.step_lengths.push(alpha);
            history.changes.push(f.decrease(&here, &next).abs());
            note(&mut history, &next);
            std::mem::swap(&mut here, &mut next);
        })?;
        outcome.refused.iter().for_each(|point| note(&mut history, point));
        Ok(history)
    }
}
