//! The whole way from rows to weights, so that each fold and each resample can repeat it.

use anyhow::Result;
use assignment::Job;
use data::Labelled;
use fitlab_core::optimizers::Objective;
use fitlab_core::preprocessing::{Encoder, Levels, Standardizer};
use fitlab_core::regression::{Loss, SummaryLoss};
use fitlab_core::{Samples, Summary, Vector};
use ndarray_rand::rand::rngs::StdRng;
use ndarray_rand::rand::{Rng, SeedableRng};
use rayon::prelude::*;

use super::descent::ridgereg_on;
use crate::sheet::{Settings, Variant};

/// Encoding, standardization and ridge regression, all learnt from whichever rows are summarized.
pub struct Pipeline<'a> {
    pub settings: &'a Settings,
    /// Has a column for every level in the file; each fit keeps those of its own rows.
    pub encoder: Encoder,
    levels: Levels,
    loss: Loss,
    lambda_scale: f64,
    lambda_per_row: bool,
    sample_std: bool,
    /// The whole file, for a student who standardized before splitting.
    leaked: Option<Summary>,
}

impl<'a> Pipeline<'a> {
    pub fn new(settings: &'a Settings, all: &Labelled, job: &Job<Variant>) -> Result<Self> {
        let encoder = Encoder::new(&all.survey(), Levels::All)?;
        Ok(Self {
            settings,
            levels: if job.has(Variant::FullOneHot) { Levels::All } else { Levels::DropFirst },
            loss: Loss::SSE.with_penalized_bias(job.has(Variant::PenalizedBias)),
            lambda_scale: if job.has(Variant::LambdaDoubled) {
                2.0
            } else if job.has(Variant::LambdaHalved) {
                0.5
            } else {
                1.0
            },
            lambda_per_row: job.has(Variant::LambdaTimesN),
            sample_std: job.has(Variant::SampleStd),
            leaked: job.has(Variant::ScaledBeforeSplit).then(|| Summary::of(&all.encode(&encoder)?)).transpose()?,
            encoder,
        })
    }

    /// For each λ, weights in the raw units of the encoder's columns.
    pub fn path(&self, train: &Summary) -> fitlab_core::Result<Vec<Vector>> {
        self.encoder.fit_seen(train, self.levels, |seen, columns| {
            let leaked = self.leaked.as_ref().map(|all| all.select(columns));
            let measured = leaked.as_ref().unwrap_or(seen);
            let scaler = Standardizer::fit(measured);
            let scaler = if self.sample_std { scaler.with_sample_std(measured.rows()) } else { scaler };
            let (standardized, scale) = (
                scaler.transform_summary(seen),
                if self.lambda_per_row { seen.rows() as f64 } else { self.lambda_scale },
            );
            let fit =
                |lambda: &f64| Ok(scaler.raw_weights(&ridgereg_on(&standardized, self.loss, lambda * scale)?.end.x));
            self.settings.lambdas.iter().map(fit).collect()
        })
    }

    /// For each λ, the variance of a test row's prediction over refits on resampled rows, averaged over the test rows.
    pub fn variances(&self, train: &Samples, test: &Samples) -> Result<Vec<f64>> {
        let refit = |number: usize| {
            let mut rng = StdRng::seed_from_u64((number as u64) << 32 | u64::from(self.settings.seed));
            let rows: Vec<usize> = (0..train.rows()).map(|_| rng.random_range(0..train.rows())).collect();
            self.path(&Summary::of_rows(train, &rows)?)
        };
        let paths: Vec<Vec<Vector>> =
            (0..self.settings.bootstraps).into_par_iter().map(refit).collect::<Result<_, _>>()?;
        // The curvature of MSE/2 along d is the mean of (xᵀd)² over the rows.
        let (on_test, refits) = (SummaryLoss::new(&Summary::of(test)?, Loss::HALF_MSE), paths.len() as f64);
        let variance = |i: usize| {
            let mean = paths.iter().fold(Vector::zeros(paths[0][i].len()), |sum, path| sum + &path[i]) / refits;
            paths.iter().map(|path| on_test.curvature(&(&path[i] - &mean))).sum::<f64>() / refits
        };
        Ok((0..self.settings.lambdas.len()).map(variance).collect())
    }
}
