//! The computation.

use anyhow::{Result, bail};
use assignment::{Job, Sources, Target, encode_split};
use fitlab_core::optimizers::{Fixed, Outcome, Point, Stop, Stopping, minimize};
use fitlab_core::preprocessing::{Levels, train_test_split};
use fitlab_core::regression::{LeastSquares, Loss};
use fitlab_core::{Samples, Summary, Vector};
use ndarray::{Axis, concatenate};
use serde_json::json;

use crate::prose;
use crate::sheet::{Settings, Variant};

const SHOWN: usize = 10;

pub struct Data {
    pub train: Samples<'static>,
    pub test: Samples<'static>,
    pub names: Vec<String>,
    pub target: String,
}

impl Data {
    pub fn load(settings: &Settings, sources: &mut Sources) -> Result<Self> {
        let mut readers = sources.readers(&["crime/crime-train.csv", "crime/crime-test.csv"])?;
        readers.extend(settings.test_data.as_deref().map(|path| sources.open(path)).transpose()?);
        let table = sources.load(&readers[0], Target::NamedOrFirst("ViolentCrimesPerPop"))?;
        let (train, test) = match &readers[1..] {
            [.., reader] => (table.rows.clone(), sources.load_like(reader, &table)?.rows),
            [] => {
                let split = train_test_split(table.rows.rows(), 0.2, Some(settings.seed))?;
                (table.rows.select(&split.train), table.rows.select(&split.test))
            }
        };
        let (encoder, train, test) = encode_split(&train, &test, Levels::DropFirst)?;
        Ok(Self { train, test, names: encoder.names(), target: table.selection.target().into() })
    }

    fn with_target_in_features(&self) -> Result<Self> {
        let leak = |rows: &Samples| -> Result<_> {
            Ok(Samples::new(
                concatenate![Axis(1), rows.y().insert_axis(Axis(1)), rows.x().to_matrix()],
                rows.y().to_owned(),
            )?)
        };
        Ok(Self { train: leak(&self.train)?, test: leak(&self.test)?, names: Vec::new(), target: String::new() })
    }
}

/// What the sheet asks of a set of weights.
pub struct Results {
    pub train_mse: f64,
    pub test_mse: f64,
    pub weights: Vec<f64>,
    pub predictions: Vec<f64>,
}

pub struct Descent {
    pub run: Outcome,
    /// E at iterations 0, 1, …
    pub errors: Vec<f64>,
    /// The points before and after the iteration that the demo shows.
    pub demo: Option<(Point, Point)>,
}

pub fn solve(settings: &Settings, data: &Data, job: &mut Job<Variant>) -> Result<()> {
    let leaky = job.has(Variant::TargetInFeatures).then(|| data.with_target_in_features()).transpose()?;
    let data = leaky.as_ref().unwrap_or(data);
    let summary = Summary::of(&data.train)?;
    let descent = descend(settings, data, &summary, job)?;
    let (run, found) = (&descent.run, results(data, &descent.run.end.x, job));
    let needs_spectrum = job.is_report() && (run.stop == Stop::Diverged || job.wants(&["1.a", "1.e", "1.f"]));
    let spectrum = needs_spectrum.then(|| Loss::HALF_SSE.spectrum(&summary)).transpose()?;
    let story = prose::Story { settings, data, descent: &descent, found: &found, spectrum };

    let exit_iteration = run.steps.saturating_sub(job.has(Variant::CountsFromZero).into());
    let limit = spectrum.map(|spectrum| spectrum.stability_limit());
    job.answer("1.a", json!({"exit_iteration": exit_iteration, "stop": run.stop, "stability_limit": limit}), |s| {
        story.exit(s)
    });
    job.answer("1.b", json!({"train_mse": found.train_mse, "test_mse": found.test_mse, "stop": run.stop}), |s| {
        story.errors(s)
    });
    job.answer("1.c", json!({"weights": found.weights, "stop": run.stop}), |s| story.weights(s));
    job.answer("1.d", json!({"predictions": found.predictions, "stop": run.stop}), |s| story.predictions(s));
    if job.wants(&["1.e", "1.f"]) {
        let fit =
            LeastSquares::ordinary().with_intercept(!job.has(Variant::NoBias)).fit_summary(&summary, &data.train)?;
        let best = results(data, &fit.weights(), job);
        let answer = json!({"train_mse": best.train_mse, "test_mse": best.test_mse, "weights": best.weights, "predictions": best.predictions});
        job.answer("1.e", answer, |s| story.comparison(s, &best, &fit));
        job.answer("1.f", json!({"first_error": descent.errors[0], "last_error": run.end.value}), |s| {
            story.curve(s, fit.sse / 2.0)
        });
    }
    if job.wants(&["demo"]) && descent.demo.is_none() && run.stop != Stop::Diverged && run.steps > 0 {
        bail!("there is no iteration {}: the run exits at iteration {}", settings.iteration, run.steps);
    }
    let demo = descent.demo.as_ref().map(|(before, after)| {
        json!({
            "iteration": settings.iteration, "gradient": first(&before.gradient), "weights": first(&after.x),
            "error": after.value, "largest_change": largest_change(before, after).1,
        })
    });
    job.answer("demo", json!(demo), |s| story.demo(s));
    Ok(())
}

/// Descends on E(w) = ½‖Xw − t‖² from w = 0 until no weight moves by ε.
fn descend(settings: &Settings, data: &Data, summary: &Summary, job: &Job<Variant>) -> Result<Descent> {
    let loss = match () {
        () if job.has(Variant::MeanGradient) => Loss::HALF_MSE,
        () if job.has(Variant::DoubleGradient) => Loss::SSE,
        () => Loss::HALF_SSE,
    };
    let e = loss.with_bias(!job.has(Variant::NoBias)).over(&data.train, summary);
    let test = if job.has(Variant::L2Stop) { Stopping::step_norm } else { Stopping::max_weight_change };
    let w0 = Vector::zeros(summary.features() + 1);
    let (mut errors, mut demo) = (vec![e.at(w0.clone()).value], None);
    let run =
        minimize(&*e, w0, &mut Fixed::new(settings.eta)?, &test(settings.epsilon, settings.max_iter)?, &mut |step| {
            errors.push(step.to.value);
            if step.i == settings.iteration {
                demo = Some((step.from.clone(), step.to.clone()));
            }
        });
    Ok(Descent { run, errors, demo })
}

fn results(data: &Data, w: &Vector, job: &Job<Variant>) -> Results {
    let error = if job.has(Variant::RmseForMse) { Samples::rmse } else { Samples::mse };
    let (train, test) =
        if job.has(Variant::TrainTestSwapped) { (&data.test, &data.train) } else { (&data.train, &data.test) };
    let mut weights = w.to_vec();
    weights.rotate_left((job.has(Variant::BiasLast) || job.has(Variant::NoBias)).into());
    weights.truncate(SHOWN.min(w.len() - usize::from(job.has(Variant::NoBias))));
    Results {
        train_mse: error(train, w),
        test_mse: error(test, w),
        weights,
        predictions: first(&data.test.x().predict(w)),
    }
}

pub fn first(values: &Vector) -> Vec<f64> {
    values.iter().take(SHOWN).copied().collect()
}

/// Which weight moved most, and by how much.
pub fn largest_change(before: &Point, after: &Point) -> (usize, f64) {
    (&after.x - &before.x).abs().into_iter().enumerate().max_by(|a, b| a.1.total_cmp(&b.1)).unwrap_or_default()
}
