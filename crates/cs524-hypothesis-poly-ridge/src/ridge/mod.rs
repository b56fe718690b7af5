//! Problem 3: ridge regression, with λ chosen by cross-validation.

mod descent;
mod pipeline;
mod prose;

use anyhow::Result;
use assignment::explain::{lowest, relative_distance};
use assignment::{Job, encode_split};
use data::{Dataset, Labelled};
use fitlab_core::optimizers::Outcome;
use fitlab_core::preprocessing::{Levels, Standardizer, k_fold, train_test_split};
use fitlab_core::regression::{CrossValidation, LeastSquares, Loss, Spectrum, cross_validate};
use fitlab_core::{Samples, Summary};
use serde_json::json;

use crate::sheet::{Settings, Variant};
use descent::{predridgereg, ridgereg};
use pipeline::Pipeline;

pub fn solve(settings: &Settings, table: &Dataset, job: &mut Job<Variant>) -> Result<()> {
    let split = train_test_split(table.rows.rows(), settings.test_fraction, Some(settings.seed))?;
    let (train, test) = (table.rows.select(&split.train), table.rows.select(&split.test));
    let folds = k_fold(train.rows(), settings.folds, Some(settings.seed))?;
    let fold_sizes: Vec<usize> = folds.iter().map(Vec::len).collect();
    let standardized = job.wants(&["3.1", "3.3"]).then(|| Standardized::new(&train, &test)).transpose()?;
    if let Some(Standardized { names, after, .. }) = &standardized {
        let answer = json!({"features": names, "mean": after.means().to_vec(), "variance": after.variances().to_vec()});
        job.answer("3.1", answer, |s| standardized.iter().fold(s, prose::standardization));
    }
    let answer = json!({"train_rows": train.rows(), "test_rows": test.rows(), "fold_sizes": fold_sizes});
    job.answer("3.2", answer, |s| prose::partition(s, train.rows(), test.rows(), &fold_sizes, settings.seed));
    if let Some(standardized) = standardized.filter(|_| job.wants(&["3.3"])) {
        let count = settings.lambdas.len();
        let mut shown = [0, count / 2, count - 1].map(|i| settings.lambdas[i]).to_vec();
        shown.dedup();
        let checks = shown.into_iter().map(|lambda| standardized.check_descent(lambda)).collect::<Result<Vec<_>>>()?;
        let entry = |c: &DescentCheck| json!({"lambda": c.lambda, "weights": c.run.end.x.to_vec(), "iterations": c.run.steps, "stop": c.run.stop, "distance": c.distance});
        job.answer("3.3", json!({"fits": checks.iter().map(entry).collect::<Vec<_>>()}), |s| {
            prose::descent(s, &checks, &standardized.names)
        });
    }
    if job.wants(&["3.4", "3.5"]) {
        choose_lambda(&Pipeline::new(settings, &table.rows, job)?, &train, &test, &folds, job)?;
    }
    Ok(())
}

/// The split with its levels, means and deviations learnt from the training rows.
pub struct Standardized {
    pub names: Vec<String>,
    pub scaler: Standardizer,
    /// Of the standardized training rows.
    pub after: Summary,
    train: Samples<'static>,
    test: Samples<'static>,
}

pub struct DescentCheck {
    pub lambda: f64,
    pub run: Outcome,
    pub spectrum: Spectrum,
    /// ‖w − w*‖ / ‖w*‖, for the closed form w*.
    pub distance: f64,
    pub test_mse: f64,
}

impl Standardized {
    fn new(train: &Labelled, test: &Labelled) -> Result<Self> {
        let (encoder, train, test) = encode_split(train, test, Levels::DropFirst)?;
        let scaler = Standardizer::fit(&Summary::of(&train)?);
        let (train, test) = (scaler.transform_samples(&train)?, scaler.transform_samples(&test)?);
        Ok(Self { names: encoder.names(), scaler, after: Summary::of(&train)?, train, test })
    }

    fn check_descent(&self, lambda: f64) -> Result<DescentCheck> {
        let run = ridgereg(self.train.x().clone(), self.train.y(), lambda)?;
        let exact = LeastSquares::ridge(lambda)?.fit_summary(&self.after, &self.train)?.weights();
        let distance = relative_distance(&run.end.x, &exact);
        let test_mse = (predridgereg(self.test.x(), &run.end.x) - self.test.y()).pow2().mean().unwrap_or_default();
        Ok(DescentCheck { lambda, spectrum: Loss::SSE.ridge(lambda)?.spectrum(&self.after)?, run, distance, test_mse })
    }
}

/// Each against λ.
pub struct TradeOff {
    pub train_mse: Vec<f64>,
    pub test_mse: Vec<f64>,
    pub variance: Vec<f64>,
}

fn choose_lambda(
    pipeline: &Pipeline,
    train: &Labelled,
    test: &Labelled,
    folds: &[Vec<usize>],
    job: &mut Job<Variant>,
) -> Result<()> {
    let (train, test, lambdas) =
        (train.encode(&pipeline.encoder)?, test.encode(&pipeline.encoder)?, &pipeline.settings.lambdas);
    let reported: fn(f64) -> f64 = if job.has(Variant::RmseForMse) { f64::sqrt } else { |mse| mse };
    let validate = || -> Result<CrossValidation> {
        let folds = Summary::of_folds(&train, folds)?;
        let mut validation = cross_validate(&folds, lambdas, &|train| pipeline.path(train))?;
        validation.fold_mse.mapv_inplace(reported);
        Ok(validation)
    };
    // The text of 3.5 compares its λ with that of 3.4.
    let validation = (job.wants(&["3.4"]) || job.is_report()).then(validate).transpose()?;
    if let Some(validation) = &validation {
        let answer = json!({
            "lambdas": lambdas, "fold_mse": validation.fold_mse.outer_iter().map(|fold| fold.to_vec()).collect::<Vec<_>>(),
            "mean_mse": validation.mean_mse().to_vec(), "best_lambda": lambdas[validation.best()],
            "one_standard_error_lambda": lambdas[validation.one_standard_error()],
        });
        job.answer("3.4", answer, |s| prose::cross_validation(s, validation));
    }
    if job.wants(&["3.5"]) {
        let path = pipeline.path(&Summary::of(&train)?)?;
        let errors = |rows: &Samples| path.iter().map(|weights| reported(rows.mse(weights))).collect();
        let variance = if job.is_report() { pipeline.variances(&train, &test)? } else { Vec::new() };
        let curves = TradeOff { train_mse: errors(&train), test_mse: errors(&test), variance };
        let answer = json!({
            "lambdas": lambdas, "train_mse": curves.train_mse, "test_mse": curves.test_mse, "variance": curves.variance,
            "best_lambda": lambdas[lowest(&curves.test_mse)],
        });
        job.answer("3.5", answer, |s| {
            validation
                .iter()
                .fold(s, |s, validation| prose::trade_off(s, &curves, validation, pipeline.settings.bootstraps))
        });
    }
    Ok(())
}
