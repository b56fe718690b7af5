//! Cross-validation. Each fold learns its own levels, means and deviations, so nothing leaks from the rows that judge it.

use anyhow::Result;
use data::Labelled;
use fitlab_core::preprocessing::Encoder;
use fitlab_core::regression::{CrossValidation, cross_validate, log_spaced};
use fitlab_core::{Matrix, Samples, Summary, Vector};

use super::flags::{Flags, Lambda};
use super::partition::Partition;

pub fn on_summaries(flags: &Flags, every_level: &Encoder, folds: &[Summary], all: &Summary) -> Result<CrossValidation> {
    let (lambdas, problem) = (candidates(flags, all.rows(), all.variances()), flags.problem(0.0)?);
    Ok(cross_validate(folds, &lambdas, &|train| {
        every_level.fit_seen(train, flags.levels(), |seen, _| problem.path(seen, &lambdas))
    })?)
}

/// `train` is the part of `all` that is not held out.
pub fn on_rows(flags: &Flags, all: &Labelled, train: &Samples, partition: &Partition) -> Result<CrossValidation> {
    let folds = partition.members(0, all.rows());
    let x = train.x().to_matrix();
    let lambdas = candidates(flags, train.rows(), x.columns().into_iter().map(|column| column.var(0.0)).collect());
    let mut fold_mse = Matrix::zeros((folds.len(), lambdas.len()));
    for (k, mut errors) in fold_mse.outer_iter_mut().enumerate() {
        let others = all.select(&[folds[..k].concat(), folds[k + 1..].concat()].concat());
        let encoder = flags.encoder(&others.survey(), flags.levels())?;
        let (path, held_out) = (
            flags.problem(0.0)?.path_of_rows(&others.encode(&encoder)?, &lambdas)?,
            all.select(&folds[k]).encode(&encoder)?,
        );
        errors.iter_mut().zip(path).for_each(|(error, weights)| *error = held_out.mse(&weights));
    }
    Ok(CrossValidation { lambdas, fold_mse })
}

/// For `auto`, from a penalty that shrinks no column by more than a millionth, to one that leaves a hundredth of any.
fn candidates(flags: &Flags, rows: usize, variances: Vector) -> Vec<f64> {
    if let Lambda::Fixed(lambda) = flags.lambda {
        return vec![lambda];
    }
    let penalized = || variances.iter().copied().filter(|&variance| flags.no_standardize && variance > 0.0);
    let decade = |variance: Option<f64>| (variance.unwrap_or(1.0) * rows as f64).log10().round();
    log_spaced(decade(penalized().reduce(f64::min)) - 6.0, decade(penalized().reduce(f64::max)) + 2.0, 25)
}
