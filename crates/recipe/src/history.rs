//! What happened at each step of a run. It is recorded by taking the steps again, and only when someone asks.

use fitlab_core::Vector;
use fitlab_core::optimizers::Objective;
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
        let note = |history: &mut Self, w: &Vector, loss: f64| {
            history.loss.push(loss);
            history.train_mse.push(penalized.as_ref().map_or(loss * to_mse, |mse| mse.value(w)));
            history.test_mse.extend(on_test.as_ref().map(|mse| mse.value(w)));
        };

        let mut history = Self::default();
        let mut here = f.at(trainer.start()?);
        note(&mut history, &here.x, here.value);
        let (outcome, _) = trainer.train(&mut |alpha, w| {
            let next = f.at(w.clone());
            history.step_lengths.push(alpha);
            history.changes.push(Objective::decrease(&*f, &here, &next).abs());
            note(&mut history, w, next.value);
            here = next;
        })?;
        outcome.refused.iter().for_each(|point| note(&mut history, &point.x, point.value));
        Ok(history)
    }
}
