//! The same training under other learning rates, other starting weights, and full batches.

use anyhow::Result;
use fitlab_core::optimizers::{Stop, round_step};
use fitlab_core::regression::{Loss, Spectrum};
use report::number;
use serde_json::{Value, json};

use crate::sheet::Init;
use crate::solve::{Lab, Training};

pub struct Trial {
    pub label: String,
    pub eta: f64,
    pub training: Training,
    /// On the training rows and on the validation rows, at the end.
    pub losses: [f64; 2],
}

impl Trial {
    pub fn has_diverged(&self) -> bool {
        self.training.run.stop == Stop::Diverged
    }
}

pub struct Trials {
    pub rates: Vec<Trial>,
    pub starts: Vec<Trial>,
    /// Per sample, then full batch with the same η, then full batch with its own round step.
    pub methods: Vec<Trial>,
    pub spectrum: Spectrum,
}

impl Trials {
    pub fn run(lab: &Lab) -> Result<Self> {
        let (eta, init) = (lab.settings.eta, lab.settings.init);
        let trial = |label: String, eta: f64, training: Result<Training>| {
            training.map(|training| Trial { label, eta, losses: lab.losses(&training.run.end.x), training })
        };
        let rate = |eta: f64| trial(format!("η = {}", number(eta)), eta, lab.stochastic(eta, init));
        let start = |init: Init| trial(format!("{init:?}").to_lowercase(), eta, lab.stochastic(eta, init));
        let batch = |eta: f64| trial(format!("full batch, η = {}", number(eta)), eta, lab.full_batch(eta));
        let spectrum = Loss::HALF_MSE.spectrum(&lab.summary)?;
        let per_sample = trial(format!("per sample, η = {}", number(eta)), eta, lab.stochastic(eta, init))?;
        Ok(Self {
            rates: [eta / 100.0, eta / 10.0, eta, eta * 10.0, eta * 100.0]
                .into_iter()
                .map(rate)
                .collect::<Result<_>>()?,
            starts: [Init::Zeros, Init::Uniform, Init::Normal].into_iter().map(start).collect::<Result<_>>()?,
            methods: vec![per_sample, batch(eta)?, batch(round_step(spectrum.stability_limit(), 0))?],
            spectrum,
        })
    }

    /// The learning rate with the lowest validation loss, of those that did not diverge.
    pub fn best_rate(&self) -> Option<&Trial> {
        self.rates.iter().filter(|trial| !trial.has_diverged()).min_by(|a, b| a.losses[1].total_cmp(&b.losses[1]))
    }

    pub fn answer(&self) -> Value {
        let entry = |t: &Trial| json!({"run": t.label, "eta": t.eta, "stop": t.training.run.stop, "loss_train": t.losses[0], "loss_val": t.losses[1]});
        let entries = |trials: &[Trial]| trials.iter().map(entry).collect::<Value>();
        json!({"rates": entries(&self.rates), "starts": entries(&self.starts), "methods": entries(&self.methods)})
    }
}
