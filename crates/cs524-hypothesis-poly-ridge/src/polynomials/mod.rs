//! Problem 2: least-squares polynomials through noisy samples of a wave.

mod prose;

use std::f64::consts::TAU;

use anyhow::Result;
use assignment::Job;
use data::Labelled;
use fitlab_core::Vector;
use fitlab_core::preprocessing::{Basis, Column, Encoder, Frame, Levels, MAX_DEGREE};
use fitlab_core::regression::{LeastSquares, Predictor};
use ndarray_rand::RandomExt;
use ndarray_rand::rand::{SeedableRng, rngs::StdRng};
use ndarray_rand::rand_distr::{StandardNormal, StandardUniform};
use rayon::prelude::*;
use serde_json::{Value, json};

use crate::own_file::read_columns;
use crate::sheet::{Settings, Variant};

const FRESH_POINTS: usize = 1000;

/// f(x) = cos(2πx) + x / 2π.
pub fn wave(x: f64) -> f64 {
    (TAU * x).cos() + x / TAU
}

#[derive(Clone)]
pub struct Sample {
    pub x: Vector,
    pub y: Vector,
}

impl Sample {
    fn noisy(x: Vector, noise_std: f64, rng: &mut StdRng) -> Self {
        Self { y: x.mapv(wave) + noise_std * Vector::random_using(x.len(), StandardNormal, rng), x }
    }
}

fn frame(x: &Vector) -> Frame {
    Frame::new(x.len(), vec![Column::numbers("x", x.to_vec())])
}

pub struct Polynomial {
    pub degree: usize,
    /// Of 1, x, x², …: for reading. They cancel too much to predict with.
    pub weights: Vec<f64>,
    pub train_rmse: f64,
    pub fresh_rmse: f64,
    encoder: Encoder,
    predictor: Predictor,
}

impl Polynomial {
    /// Fits in the Chebyshev basis on the range of the samples, which stays well conditioned at any degree.
    fn fit(sample: &Sample, degree: usize, fresh: Option<&Sample>) -> Result<Self> {
        let rows = Labelled { features: frame(&sample.x), y: sample.y.clone() };
        let encoder = Encoder::with_powers(&rows.survey(), Levels::All, degree, Basis::Chebyshev)?;
        let fit = LeastSquares::ordinary().fit(&rows.encode(&encoder)?)?;
        let weights = fit.coefficients(&encoder, None).iter().map(|coefficient| coefficient.estimate).collect();
        let mut polynomial = Self {
            degree,
            weights,
            train_rmse: fit.mse().sqrt(),
            fresh_rmse: f64::NAN,
            encoder,
            predictor: Predictor::of(&fit),
        };
        if let Some(fresh) = fresh {
            polynomial.fresh_rmse = (polynomial.at(&fresh.x) - &fresh.y).pow2().mean().unwrap_or_default().sqrt();
        }
        Ok(polynomial)
    }

    pub fn at(&self, x: &Vector) -> Vector {
        self.predictor.predict(&self.encoder.encode(&frame(x)).expect("the column that it was fitted on"))
    }
}

/// The polynomials through one sample.
pub struct Experiment {
    pub sample: Sample,
    pub listed: Vec<Polynomial>,
    /// Every degree up to min(30, n − 1). Only for 2.3.
    pub sweep: Vec<Polynomial>,
}

impl Experiment {
    fn run(sample: Sample, degrees: &[usize], with_sweep: bool, fresh: Option<&Sample>) -> Result<Self> {
        let fit_all = |degrees: &[usize]| {
            degrees.par_iter().map(|&degree| Polynomial::fit(&sample, degree, fresh)).collect::<Result<Vec<_>>>()
        };
        let swept: Vec<usize> = (1..=MAX_DEGREE.min(sample.x.len() - 1)).filter(|_| with_sweep).collect();
        Ok(Self { listed: fit_all(degrees)?, sweep: fit_all(&swept)?, sample })
    }

    fn answer(&self, error: fn(f64) -> f64) -> Value {
        let each = |value: &dyn Fn(&Polynomial) -> Value| self.listed.iter().map(value).collect::<Value>();
        json!({
            "samples": self.sample.x.len(), "degrees": each(&|p| json!(p.degree)), "train_rmse": each(&|p| json!(error(p.train_rmse))),
            "fresh_rmse": each(&|p| json!(p.fresh_rmse)), "weights": each(&|p| json!(p.weights)),
        })
    }
}

pub fn solve(settings: &Settings, job: &mut Job<Variant>) -> Result<()> {
    // A stream for each sample, so that none depends on which others are drawn.
    let stream = |number: u64| StdRng::seed_from_u64(number << 32 | u64::from(settings.seed));
    let evenly_spaced =
        |count: usize| Sample::noisy(Vector::linspace(0.0, TAU, count), settings.noise_std, &mut stream(count as u64));
    let (sample, notes) = match settings.samples.as_deref().map(|path| read_columns(path, ["x", "y"])).transpose()? {
        Some(([x, y], notes)) => (Sample { x: x.into(), y: y.into() }, notes),
        None => (evenly_spaced(settings.sample_count), Vec::new()),
    };
    job.warn(&notes);
    job.answer("2.1", json!({"samples": sample.x.len(), "noise_std": settings.noise_std}), |s| {
        prose::samples(s, &sample, settings).with(notes.into_iter().map(report::Block::Text))
    });
    if !job.wants(&["2.2", "2.3"]) {
        return Ok(());
    }
    let rng = &mut stream(1);
    let fresh = job.is_report().then(|| {
        Sample::noisy(TAU * Vector::random_using(FRESH_POINTS, StandardUniform, rng), settings.noise_std, rng)
    });
    let with_more = job.wants(&["2.3"]);
    let samples = [sample]
        .into_iter()
        .chain(settings.more_samples.iter().filter(|_| with_more).map(|&count| evenly_spaced(count)));
    let experiments = samples
        .map(|sample| Experiment::run(sample, &settings.degrees, with_more, fresh.as_ref()))
        .collect::<Result<Vec<_>>>()?;

    let error: fn(f64) -> f64 = if job.has(Variant::MseForRmse) { |rmse| rmse * rmse } else { |rmse| rmse };
    job.answer("2.2", experiments[0].answer(error), |s| prose::degrees(s, &experiments[0], settings.noise_std));
    let more: Value = experiments[1..].iter().map(|experiment| experiment.answer(error)).collect();
    job.answer("2.3", json!({"experiments": more}), |s| prose::more_samples(s, &experiments, settings.noise_std));
    Ok(())
}
