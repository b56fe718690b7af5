//! The computation.

use anyhow::{Result, bail};
use assignment::{Job, Sources, Target};
use fitlab_core::optimizers::{Fixed, Outcome, Stopping, minimize, round_step};
use fitlab_core::preprocessing::Standardizer;
use fitlab_core::regression::{Fit, LeastSquares, Loss, Spectrum, SummaryLoss};
use fitlab_core::{Design, Matrix, Samples, Summary, Vector};
use serde_json::json;

use crate::sheet::{Settings, Variant};
use crate::{hand_in, prose};

pub struct Data {
    pub x: Vec<f64>,
    pub raw: Samples<'static>,
    /// Of x and y.
    pub names: [String; 2],
}

impl Data {
    pub fn load(sources: &mut Sources) -> Result<Self> {
        let mut reader = sources.readers(&["deepeigen/data_regress.txt"])?.remove(0);
        reader.name_columns(&["x", "y"]);
        let table = sources.load(&reader, Target::NamedOrLast("y"))?;
        let (Some(x), [feature]) = (table.rows.features.columns()[0].as_numbers(), table.selection.features()) else {
            bail!(
                "{}: a cubic needs one numeric column besides the target; choose it with --features NAME",
                reader.name()
            );
        };
        let names = [feature.name.clone(), table.selection.target().into()];
        Ok(Self { x: x.to_vec(), raw: Samples::new(features(x), table.rows.y.clone())?, names })
    }
}

/// φ(x) = [x, x², x³], after the 1 that every model has.
pub fn features(x: &[f64]) -> Design<'static> {
    Matrix::from_shape_fn((x.len(), 3), |(row, k)| x[row].powi(k as i32 + 1)).into()
}

/// The rows as one of the two fits sees them.
pub struct Problem {
    pub scaler: Standardizer,
    pub rows: Samples<'static>,
    pub summary: Summary,
    /// Of the loss SSE / 2.
    pub spectrum: Spectrum,
}

pub struct Descent {
    pub rate: f64,
    pub run: Outcome,
    /// At epochs 0, 1, …
    pub losses: Vec<f64>,
}

impl Problem {
    fn new(data: &Data, scaler: Standardizer) -> Result<Self> {
        let rows = scaler.transform_samples(&data.raw)?;
        let summary = Summary::of(&rows)?;
        Ok(Self { spectrum: Loss::HALF_SSE.spectrum(&summary)?, scaler, rows, summary })
    }

    pub fn raw(data: &Data) -> Result<Self> {
        Self::new(data, Standardizer::identity(3))
    }

    pub fn normalized(data: &Data, sample_std: bool) -> Result<Self> {
        Self::new(data, scaler_of(&data.raw, sample_std)?)
    }

    pub fn descend(&self, loss: Loss, rate: f64, until: &Stopping) -> Result<Descent> {
        let f = SummaryLoss::new(&self.summary, loss);
        let mut losses = vec![f.value(&Vector::zeros(4))];
        let run = minimize(&f, Vector::zeros(4), &mut Fixed::new(rate)?, until, &mut |step| losses.push(step.to.value));
        Ok(Descent { rate, run, losses })
    }

    fn rate(&self, given: Option<f64>) -> f64 {
        given.unwrap_or_else(|| round_step(self.spectrum.stability_limit(), 0))
    }

    /// Rates on both sides of the stability limit, each run on until it overflows or the epochs are used up.
    fn sweep(&self, epochs: usize) -> Result<Vec<Descent>> {
        let (limit, until) = (self.spectrum.stability_limit(), Stopping::after(epochs).even_if_rising());
        [0.001, 0.1, 0.99, 1.01, 2.0, 1000.0]
            .into_iter()
            .map(|share| self.descend(Loss::HALF_SSE, share * limit, &until))
            .collect()
    }
}

fn scaler_of(rows: &Samples, sample_std: bool) -> Result<Standardizer> {
    let scaler = Standardizer::fit(&Summary::of(rows)?);
    Ok(if sample_std { scaler.with_sample_std(rows.rows()) } else { scaler })
}

pub fn solve(settings: &Settings, data: &Data, job: &mut Job<Variant>) -> Result<()> {
    let has_bias = !job.has(Variant::NoBias);
    let best: Fit = LeastSquares::ordinary().with_intercept(has_bias).fit(&data.raw)?;
    job.answer("1.1", json!({"optimal_weights": as_listed(&best.weights(), job), "optimal_mse": best.mse()}), |s| {
        prose::features(s, data, &best)
    });

    let loss = match (job.has(Variant::MeanLoss), job.has(Variant::UnhalvedLoss)) {
        (false, false) => Loss::HALF_SSE,
        (false, true) => Loss::SSE,
        (true, false) => Loss::HALF_MSE,
        (true, true) => Loss::MSE,
    };
    let (raw, normalized) = (Problem::raw(data)?, Problem::normalized(data, job.has(Variant::SampleStd))?);
    let (raw_rate, normalized_rate) = (raw.rate(settings.raw_rate), normalized.rate(settings.normalized_rate));
    let fit = |problem: &Problem, rate: f64, job: &Job<Variant>| -> Result<_> {
        let descent = problem.descend(loss.with_bias(has_bias), rate, &Stopping::after(settings.epochs))?;
        let Outcome { stop, steps, end, .. } = &descent.run;
        let answer = json!({
            "learning_rate": rate, "stability_limit": problem.spectrum.stability_limit(), "weights": as_listed(&end.x, job),
            "mse": problem.rows.mse(&end.x), "epochs": steps, "stop": stop, "condition_number": problem.spectrum.condition_number(),
        });
        Ok((descent, answer))
    };
    let story = prose::Story { data, best: &best, raw: &raw, epochs: settings.epochs };

    if job.wants(&["1.2"]) {
        let (descent, answer) = fit(&raw, raw_rate, job)?;
        let sweep = if job.is_report() { raw.sweep(settings.epochs)? } else { Vec::new() };
        job.answer("1.2", answer, |s| story.on_raw(s, &descent, &sweep));
    }
    if job.wants(&["1.3"]) {
        let (descent, mut answer) = fit(&normalized, normalized_rate, job)?;
        let predictions = predict(&settings.predict, &normalized.scaler, &descent.run.end.x, job)?;
        answer["mean"] = json!(normalized.scaler.mean.to_vec());
        answer["std"] = json!(normalized.scaler.std.to_vec());
        answer["raw_weights"] = json!(normalized.scaler.raw_weights(&descent.run.end.x).to_vec());
        answer["predictions"] = json!(predictions.to_vec());
        job.answer("1.3", answer, |s| story.on_normalized(s, &normalized, &descent, &settings.predict, &predictions));
    }
    if job.wants(&["2"]) {
        let (names, rates) = (hand_in::Names::of(&settings.username), [raw_rate, normalized_rate]);
        job.attach(names.zip.clone(), hand_in::zip(&names, rates, settings.epochs)?);
        job.answer("2", json!({"zip": names.zip, "files": names.paths()}), |s| prose::hand_in(s, &names, rates));
    }
    Ok(())
}

/// ŷ = wᵀφ̂(x), where φ̂ is normalized with the mean and standard deviation of the training rows.
fn predict(x: &[f64], training: &Standardizer, weights: &Vector, job: &Job<Variant>) -> Result<Vector> {
    let scaler = match () {
        () if job.has(Variant::OwnMean) => {
            scaler_of(&Samples::new(features(x), Vector::zeros(x.len()))?, job.has(Variant::SampleStd))?
        }
        () if job.has(Variant::RawNewPoints) => Standardizer::identity(3),
        () => training.clone(),
    };
    Ok(scaler.transform(&features(x)).predict(weights))
}

fn as_listed(weights: &Vector, job: &Job<Variant>) -> Vec<f64> {
    let mut listed = weights.to_vec();
    listed.rotate_left(job.has(Variant::BiasLast).into());
    listed
}
