//! Cross-validation. Each fold learns its own levels, means and deviations, so nothing leaks from the rows that judge it.

use data::Labelled;
use fitlab_core::preprocessing::{Encoder, Levels};
use fitlab_core::regression::{CrossValidation, Folds};
use fitlab_core::{Matrix, Samples, Summary};
use rayon::prelude::*;

use super::prepare::{Held, Prepared};
use crate::{Lambda, Result, Spec};

/// The errors of the folds, if there are any, and the rows in the basis that suits the best λ.
pub fn choose<'a>(prepared: Prepared<'a>, spec: &Spec) -> Result<(Prepared<'a>, Option<CrossValidation>)> {
    if prepared.partition.folds == 1 {
        return Ok((prepared, None));
    }
    let mut validation = validate(&prepared, spec)?;
    if spec.lambda != Lambda::Auto || spec.degree == 1 {
        return Ok((prepared, Some(validation)));
    }
    // A penalty needs the plain powers, which at a high degree cannot match the fit that λ = 0 has in a better basis.
    let unpenalized = Spec { lambda: Lambda::Fixed(0.0), ..spec.clone() };
    let better = Prepared::new(&unpenalized, prepared.rows, prepared.partition, None)?;
    validation.fold_mse.column_mut(0).assign(&validate(&better, &unpenalized)?.fold_mse.column(0));
    Ok((if validation.best() == 0 { better } else { prepared }, Some(validation)))
}

fn validate(prepared: &Prepared, spec: &Spec) -> Result<CrossValidation> {
    let problem = spec.problem(0.0)?;
    let lambdas = match (spec.lambda, &prepared.train) {
        (Lambda::Fixed(lambda), _) => vec![lambda],
        (Lambda::Auto, Held::Rows { train, .. }) => problem.lambda_grid_of_rows(train)?,
        (Lambda::Auto, Held::Summary { all, .. }) => problem.lambda_grid(all, &prepared.training())?,
    };
    match &prepared.train {
        Held::Rows { file, .. } => on_rows(spec, file, &prepared.partition.members(0, file.rows()), lambdas),
        Held::Summary { folds, every_level, .. } => {
            Ok(problem.cross_validate(folds, &lambdas, &FileFolds { prepared, every_level, levels: spec.levels() })?)
        }
    }
}

fn on_rows(spec: &Spec, file: &Labelled, folds: &[Vec<usize>], lambdas: Vec<f64>) -> Result<CrossValidation> {
    let errors = |k: usize| -> Result<Vec<f64>> {
        let others = file.select(&[folds[..k].concat(), folds[k + 1..].concat()].concat());
        let encoder = spec.encoder(&others.survey(), spec.levels())?;
        let path = spec.problem(0.0)?.path_of_rows(&others.encode(&encoder)?, &lambdas)?;
        let held_out = file.select(&folds[k]).encode(&encoder)?;
        Ok(path.iter().map(|weights| held_out.mse(weights)).collect())
    };
    let errors = (0..folds.len()).into_par_iter().map(errors).collect::<Result<Vec<_>>>()?;
    let fold_mse = Matrix::from_shape_fn((folds.len(), lambdas.len()), |(k, j)| errors[k][j]);
    Ok(CrossValidation { fold_mse, lambdas })
}

struct FileFolds<'a> {
    prepared: &'a Prepared<'a>,
    every_level: &'a Encoder,
    levels: Levels,
}

impl Folds for FileFolds<'_> {
    fn for_each(&self, visit: &mut (dyn FnMut(usize, &Samples) + Send)) -> fitlab_core::Result<()> {
        let encode = |batch: &Labelled, start: usize| {
            let members = self.prepared.partition.members(start, batch.rows()).into_iter().enumerate();
            let encoded = |(k, rows): (usize, Vec<usize>)| Ok((k, batch.select(&rows).encode(self.every_level)?));
            members.filter(|(_, rows)| !rows.is_empty()).map(encoded).collect::<data::Result<Vec<_>>>()
        };
        let scanned = self.prepared.rows.scan(encode, |folds| {
            folds.iter().for_each(|(k, samples)| visit(*k, samples));
            Ok(())
        });
        scanned.map_err(|error| fitlab_core::Error::Source(error.into()))
    }

    fn columns(&self, train: &Summary) -> Vec<usize> {
        self.every_level.refit(train, self.levels).1
    }
}
