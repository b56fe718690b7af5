//! The computation.

use anyhow::Result;
use assignment::{Job, encode_split};
use data::Dataset;
use fitlab_core::optimizers::{
    Fixed, Order, Outcome, Sgd, Step, Stopping, minimize, minimize_stochastic, sample_gradient,
};
use fitlab_core::preprocessing::{Levels, train_test_split};
use fitlab_core::regression::{LeastSquares, Loss, SummaryLoss};
use fitlab_core::{Samples, Summary, Vector};
use ndarray_rand::RandomExt;
use ndarray_rand::rand::{SeedableRng, rngs::StdRng};
use ndarray_rand::rand_distr::{StandardNormal, StandardUniform};
use serde_json::json;

use crate::sheet::{Init, Settings, Variant};
use crate::{prose, tuning};

/// The split rows, and the loss SSE / 2n on each side.
pub struct Lab<'a> {
    pub settings: &'a Settings,
    pub names: Vec<String>,
    pub train: Samples<'static>,
    pub validation: Samples<'static>,
    pub summary: Summary,
    loss: Loss,
    on_train: SummaryLoss,
    on_validation: SummaryLoss,
}

/// Both losses at steps 0, 1, …
#[derive(Default)]
pub struct Curves {
    pub train: Vec<f64>,
    pub validation: Vec<f64>,
}

pub struct Training {
    pub run: Outcome,
    /// These go on to the epoch that revealed divergence.
    pub curves: Curves,
}

/// The first update of the run.
pub struct Update {
    pub row: usize,
    pub x: Vector,
    pub y: f64,
    pub before: Vector,
    pub gradient: Vector,
    pub after: Vector,
}

pub fn solve(settings: &Settings, data: &Dataset, job: &mut Job<Variant>) -> Result<()> {
    let lab = Lab::new(settings, data, !job.has(Variant::NoBias))?;
    job.answer("1", json!({"rows": data.rows.rows(), "features": lab.names.len()}), |s| prose::loading(s, data, &lab));
    job.answer("2", json!({"train_rows": lab.train.rows(), "validation_rows": lab.validation.rows()}), |s| {
        prose::split(s, &lab)
    });
    let w0 = lab.starting_weights(settings.init);
    job.answer("3", json!({"init": settings.init, "weights": w0.to_vec()}), |s| prose::start(s, &lab, &w0));
    job.answer("4", json!({"initial_loss": lab.losses(&w0)[0]}), |s| prose::derivation(s, lab.losses(&w0)[0]));
    if job.wants(&["5", "6", "7"]) {
        let update = lab.first_update()?;
        job.answer("5", json!({"gradient": update.gradient.to_vec()}), |s| prose::gradient(s, &lab, &update));
        job.answer("6", json!({"direction": (-&update.gradient).to_vec()}), |s| prose::direction(s, &lab, &update));
        job.answer("7", json!({"weights": update.after.to_vec()}), |s| prose::update(s, &lab, &update));
    }
    if job.wants(&["8"]) {
        let curves = lab.first_epoch()?;
        let answer = json!({"updates": curves.train.len() - 1, "loss_train": curves.train.last(), "loss_val": curves.validation.last()});
        job.answer("8", answer, |s| prose::first_epoch(s, &curves));
    }
    if job.wants(&["9", "tuning"]) {
        experiments(&lab, job)?;
    }
    Ok(())
}

fn experiments(lab: &Lab, job: &mut Job<Variant>) -> Result<()> {
    let eta =
        lab.settings.eta * if job.has(Variant::DoubleGradient) || job.has(Variant::UnhalvedLoss) { 2.0 } else { 1.0 };
    let training =
        if job.has(Variant::FullBatch) { lab.full_batch(eta)? } else { lab.stochastic(eta, lab.settings.init)? };
    let mut losses = lab.losses(&training.run.end.x);
    for (loss, rows) in losses.iter_mut().zip([&lab.train, &lab.validation]) {
        *loss *= if job.has(Variant::MseReported) || job.has(Variant::UnhalvedLoss) { 2.0 } else { 1.0 };
        *loss *= if job.has(Variant::SummedLoss) { rows.rows() as f64 } else { 1.0 };
    }
    losses.rotate_left(job.has(Variant::TrainValidationSwapped).into());
    let mut weights = training.run.end.x.to_vec().split_off(job.has(Variant::NoBias).into());
    weights.rotate_left((job.has(Variant::BiasLast) && !job.has(Variant::NoBias)).into());

    let best = LeastSquares::ordinary().fit_summary(&lab.summary, &lab.train)?.weights();
    let (optimum, limit) = (lab.losses(&best), lab.sgd(eta)?.stability_limit());
    let answer = json!({
        "loss_train": losses[0], "loss_val": losses[1], "weights": weights, "optimal_loss_train": optimum[0],
        "optimal_loss_val": optimum[1], "epochs": training.run.steps, "stop": training.run.stop, "stability_limit": limit,
    });
    job.answer("9", answer, |s| prose::epochs(s, lab, &training, &best, limit));
    if job.wants(&["tuning"]) {
        let trials = tuning::Trials::run(lab)?;
        job.answer("tuning", trials.answer(), |s| prose::tuning(s, &trials, optimum[0], limit));
        if job.wants(&["9"]) {
            job.frame(prose::aim(), prose::conclusion(lab, &training, optimum, &trials));
        }
    }
    Ok(())
}

impl<'a> Lab<'a> {
    fn new(settings: &'a Settings, data: &Dataset, bias: bool) -> Result<Self> {
        let split = train_test_split(data.rows.rows(), settings.validation_fraction, Some(settings.seed))?;
        let (encoder, train, validation) =
            encode_split(&data.rows.select(&split.train), &data.rows.select(&split.test), Levels::DropFirst)?;
        let (summary, loss) = (Summary::of(&train)?, Loss::HALF_MSE.with_bias(bias));
        let (on_train, on_validation) =
            (SummaryLoss::new(&summary, loss), SummaryLoss::new(&Summary::of(&validation)?, loss));
        Ok(Self { settings, names: encoder.names(), train, validation, summary, loss, on_train, on_validation })
    }

    fn seed(&self) -> u64 {
        self.settings.shuffle_seed.unwrap_or(self.settings.seed).into()
    }

    fn starting_weights(&self, init: Init) -> Vector {
        let (size, rng) = (self.names.len() + 1, &mut StdRng::seed_from_u64(self.seed()));
        match init {
            Init::Zeros => Vector::zeros(size),
            Init::Uniform => Vector::random_using(size, StandardUniform, rng),
            Init::Normal => Vector::random_using(size, StandardNormal, rng),
        }
    }

    /// SSE / 2n on the training rows and on the validation rows.
    pub fn losses(&self, w: &Vector) -> [f64; 2] {
        [self.train.mse(w) / 2.0, self.validation.mse(w) / 2.0]
    }

    fn record(&self, curves: &mut Curves, w: &Vector) {
        curves.train.push(self.on_train.value(w));
        curves.validation.push(self.on_validation.value(w));
    }

    fn sgd(&self, eta: f64) -> Result<Sgd<'_>> {
        let order = if self.settings.no_shuffle { Order::Given } else { Order::Shuffled { seed: self.seed() } };
        Ok(Sgd::new(&self.train, eta, order)?.on(self.loss))
    }

    fn first_update(&self) -> Result<Update> {
        let (sgd, before) = (self.sgd(self.settings.eta)?, self.starting_weights(self.settings.init));
        let row = sgd.order()[0];
        let (features, y) = (self.train.x().select(&[row]).to_matrix(), self.train.y()[row]);
        let x = [1.0].into_iter().chain(features.iter().copied()).collect();
        Ok(Update {
            row,
            x,
            y,
            gradient: sample_gradient(&before, features.row(0), y),
            after: sgd.update(&before, &[row]),
            before,
        })
    }

    /// Both losses after each update, up to the first that overflows.
    fn first_epoch(&self) -> Result<Curves> {
        let (sgd, mut w, mut curves) =
            (self.sgd(self.settings.eta)?, self.starting_weights(self.settings.init), Curves::default());
        self.record(&mut curves, &w);
        for &row in sgd.order() {
            w = sgd.update(&w, &[row]);
            if !self.on_train.value(&w).is_finite() {
                break;
            }
            self.record(&mut curves, &w);
        }
        Ok(curves)
    }

    pub fn stochastic(&self, eta: f64, init: Init) -> Result<Training> {
        let mut sgd = self.sgd(eta)?;
        Ok(self.train_by(init, |w0, until, observe| minimize_stochastic(&self.on_train, w0, &mut sgd, until, observe)))
    }

    /// One step along the gradient of the whole loss for each epoch.
    pub fn full_batch(&self, eta: f64) -> Result<Training> {
        let mut rule = Fixed::new(eta)?;
        Ok(self
            .train_by(self.settings.init, |w0, until, observe| minimize(&self.on_train, w0, &mut rule, until, observe)))
    }

    fn train_by(
        &self,
        init: Init,
        optimizer: impl FnOnce(Vector, &Stopping, &mut dyn FnMut(&Step)) -> Outcome,
    ) -> Training {
        let (w0, mut curves) = (self.starting_weights(init), Curves::default());
        self.record(&mut curves, &w0);
        let run =
            optimizer(w0, &Stopping::after(self.settings.epochs), &mut |step| self.record(&mut curves, &step.to.x));
        run.refused.iter().for_each(|point| self.record(&mut curves, &point.x));
        Training { run, curves }
    }
}
