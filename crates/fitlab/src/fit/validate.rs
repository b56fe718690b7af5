//! Cross-validation. Each fold learns its own levels, means and deviations, so nothing leaks from the rows that judge it.

use anyhow::Result;
use data::Labelled;
use fitlab_core::preprocessing::Encoder;
use fitlab_core::regression::{CrossValidation, cross_validate, log_spaced};
use fitlab_core::{Matrix, Samples, Summary, Vector};
use rayon::prelude::*;

use super::flags::{Flags, Lambda};
use super::partition::Partition;

pub fn on_summaries(flags: &Flags, every_level: &Encoder, folds: &[Summary], all: &Summary) -> Result<CrossValidation> {
    let (lambdas, problem) = (candidates(flags, all.rows(), || Ok(all.variances()))?, flags.problem(0.0)?);
    Ok(cross_validate(folds, &lambdas, &|train| {
        every_level.fit_seen(train, flags.levels(), |seen, _| problem.path(seen, &lambdas))
    })?)
}

/// `train` is the part of `all` that is not held out.
pub fn on_rows(flags: &Flags, all: &Labelled, train: &Samples, partition: &Partition) -> Result<CrossValidation> {
    let folds = partition.members(0, all.rows());
    let lambdas = candidates(flags, train.rows(), || Ok(Summary::of(train)?.variances()))?;
    let errors = |k: usize| -> Result<Vec<f64>> {
        let others = all.select(&[folds[..k].concat(), folds[k + 1..].concat()].concat());
        let encoder = flags.encoder(&others.survey(), flags.levels())?;
        let path = flags.problem(0.0)?.path_of_rows(&others.encode(&encoder)?, &lambdas)?;
        let held_out = all.select(&folds[k]).encode(&encoder)?;
        Ok(path.iter().map(|weights| held_out.mse(weights)).collect())
    };
    let errors = (0..folds.len()).into_par_iter().map(errors).collect::<Result<Vec<_>>>()?;
    Ok(CrossValidation { fold_mse: Matrix::from_shape_vec((folds.len(), lambdas.len()), errors.concat())?, lambdas })
}

/// For `auto`, from a penalty that shrinks no column by more than a millionth, to one that leaves a hundredth of any.
fn candidates(flags: &Flags, rows: usize, variances: impl Fn() -> Result<Vector>) -> Result<Vec<f64>> {
    if let Lambda::Fixed(lambda) = flags.lambda {
        return Ok(vec![lambda]);
    }
    let variances = if flags.no_standardize { variances()? } else { Vector::ones(1) };
    let varying = || variances.iter().copied().filter(|&variance| variance > 0.0);
    let decade = |variance: Option<f64>| (variance.unwrap_or(1.0) * rows as f64).log10().round();
    Ok(log_spaced(decade(varying().reduce(f64::min)) - 6.0, decade(varying().reduce(f64::max)) + 2.0, 25))
}
