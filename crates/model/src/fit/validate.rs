//! Cross-validation. Each fold learns its own levels, means and deviations, so nothing leaks from the rows that judge
//! it.

use data::Labelled;
use fitlab_core::preprocessing::Encoder;
use fitlab_core::regression::{CrossValidation, Folds};
use fitlab_core::{Matrix, Samples, Summary};
use rayon::prelude::*;

use super::impute::Totals;
use super::prepare::{Held, Prepared};
use super::rows::Batch;
use crate::{Lambda, Result, Spec};

/// The errors of the folds, if there are any, and the rows in the basis that suits the chosen λ.
pub fn choose<'a>(
    prepared: Prepared<'a>,
    spec: &Spec,
    gaps: Option<&Totals>,
) -> Result<(Prepared<'a>, Option<CrossValidation>)> {
    if prepared.partition.folds == 1 {
        return Ok((prepared, None));
    }
    let lambdas = match (spec.lambda, &prepared.train) {
        (Lambda::Fixed(lambda), _) => vec![lambda],
        (_, Held::Rows { train, .. }) => spec.problem(0.0)?.lambda_grid_of_rows(train)?,
        (_, Held::Summary { all, .. }) => spec.problem(0.0)?.lambda_grid(all, &prepared.training())?,
    };
    let mut validation = CrossValidation { fold_mse: errors(&prepared, spec, &lambdas, gaps)?, lambdas };
    if !spec.lambda.is_chosen() || !prepared.rows.plan.terms.have_powers() || validation.lambdas[0] > 0.0 {
        return Ok((prepared, Some(validation)));
    }
    // A penalty needs the plain powers, which at a high degree cannot match the fit that λ = 0 has in a better basis.
    let unpenalized = Spec { lambda: Lambda::Fixed(0.0), ..spec.clone() };
    let better = Prepared::new(&unpenalized, prepared.rows, prepared.partition, None)?;
    validation.fold_mse.column_mut(0).assign(&errors(&better, &unpenalized, &[0.0], gaps)?.column(0));
    Ok((if spec.lambda.place(&validation) == 0 { better } else { prepared }, Some(validation)))
}

/// A row for each fold. Where numbers are filled in, the rows differ from fold to fold, and each takes a pass.
fn errors(prepared: &Prepared, spec: &Spec, lambdas: &[f64], gaps: Option<&Totals>) -> Result<Matrix> {
    let Prepared { rows, partition, train, .. } = prepared;
    let errors: Vec<Vec<f64>> = match (gaps, train) {
        (Some(totals), _) => {
            let of_fold = |k: usize| {
                let filled = rows.filled_with(totals.means(Some(k)));
                let two = partition.against_the_rest(k);
                Ok(errors(&Prepared::new(spec, &filled, &two, None)?, spec, lambdas, None)?.row(0).to_vec())
            };
            (0..partition.folds).map(of_fold).collect::<Result<_>>()?
        }
        (None, Held::Rows { file, .. }) => on_rows(prepared, spec, file, lambdas)?,
        (None, Held::Summary { folds, every_level, .. }) => {
            return Ok(spec
                .problem(0.0)?
                .cross_validate(folds, lambdas, &FileFolds { prepared, every_level })?
                .fold_mse);
        }
    };
    Ok(Matrix::from_shape_fn((errors.len(), lambdas.len()), |(k, j)| errors[k][j]))
}

fn on_rows(prepared: &Prepared, spec: &Spec, file: &Labelled, lambdas: &[f64]) -> Result<Vec<Vec<f64>>> {
    let terms = &prepared.rows.plan.terms;
    let folds = prepared.partition.members(0, file.rows());
    let errors = |k: usize| {
        let others = file.select(&[folds[..k].concat(), folds[k + 1..].concat()].concat());
        let encoder = terms.encoder(&others.survey(), terms.levels(), spec.basis())?;
        let path = spec.problem(0.0)?.path_of_rows(&others.encode(&encoder)?, lambdas)?;
        let held_out = file.select(&folds[k]).encode(&encoder)?;
        Ok(path.iter().map(|weights| held_out.mse(weights)).collect())
    };
    (0..prepared.partition.judged).into_par_iter().map(errors).collect()
}

struct FileFolds<'a> {
    prepared: &'a Prepared<'a>,
    every_level: &'a Encoder,
}

impl Folds for FileFolds<'_> {
    fn for_each(&self, visit: &mut (dyn FnMut(usize, &Samples) + Send)) -> fitlab_core::Result<()> {
        let encode = |batch: &Batch| {
            let members = self.prepared.partition.members(batch.start, batch.rows.rows()).into_iter().enumerate();
            let encoded = |(k, rows): (usize, Vec<usize>)| Ok((k, batch.rows.select(&rows).encode(self.every_level)?));
            members.filter(|(_, rows)| !rows.is_empty()).map(encoded).collect::<data::Result<Vec<_>>>()
        };
        let scanned = self.prepared.rows.scan(encode, |folds| {
            folds.iter().for_each(|(k, samples)| visit(*k, samples));
            Ok(())
        });
        scanned.map_err(|error| fitlab_core::Error::Source(error.into()))
    }

    fn columns(&self, train: &Summary) -> Vec<usize> {
        self.every_level.refit(train, self.prepared.rows.plan.terms.levels()).1
    }

    fn judged(&self) -> usize {
        self.prepared.partition.judged
    }
}
