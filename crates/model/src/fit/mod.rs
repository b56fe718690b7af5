//! The fit: read, summarize, choose λ, solve.

mod descent;
mod evaluate;
mod partition;
mod prepare;
mod rows;
mod validate;

use std::path::Path;

use data::{Input, Reader, Selection};
use fitlab_core::regression::{CrossValidation, Fit, Predictor, Uncertainty};

use crate::{Descent, Error, Findings, Lambda, Model, Result, Solver, Spec};
use evaluate::evaluate;
use partition::Partition;
use prepare::{Held, Prepared};
use rows::Rows;

impl Model {
    /// Fits the file at `path`, in memory that does not grow with its rows.
    pub fn fit(path: &Path, spec: &Spec) -> Result<Self> {
        Self::fit_reader(&Reader::open(Input::open(path)?, &spec.read)?, spec)
    }

    /// The same for a file that is open already.
    pub fn fit_reader(reader: &Reader, spec: &Spec) -> Result<Self> {
        spec.check()?;
        let mut selection = Selection::choose(reader, &spec.roles)?;
        selection.check_size(spec.degree).map_err(|error| reader.error(error))?;
        if spec.degree == 1 {
            selection.allow_sparse();
        }
        // Splits need the number of rows, and powers their range, before any row can be summarized.
        let (rows, summary) = Rows::first_pass(reader, selection, spec.degree == 1 && !Partition::is_wanted(spec))?;
        let partition = Partition::new(rows.tally.rows, spec)?;
        let (prepared, validation) = validate::choose(Prepared::new(spec, &rows, &partition, summary)?, spec)?;
        let lambda = match spec.lambda {
            Lambda::Fixed(lambda) => lambda,
            Lambda::Auto => validation.as_ref().map_or(0.0, |validation| validation.lambdas[validation.best()]),
        };
        let mut fit = prepared.fit(spec, lambda)?;
        let descent = match &prepared.train {
            Held::Summary { all, .. } if spec.solver != Solver::Exact => {
                Some(descent::descend(spec, lambda, all, &fit, &prepared.training())?)
            }
            _ => None,
        };
        descent.iter().for_each(|descent| fit.replace_weights(&descent.weights));
        Self::assemble(spec, prepared, Solved { lambda, fit, descent, validation })
    }

    fn assemble(spec: &Spec, prepared: Prepared, solved: Solved) -> Result<Self> {
        let Solved { lambda, mut fit, descent, validation } = solved;
        let Rows { reader, selection, tally, .. } = prepared.rows;
        let predictor = Predictor::of(&fit);
        let needs_rows = descent.is_some() || spec.test_fraction.is_some() || spec.keeps_rows_to_plot;
        let evaluation =
            needs_rows.then(|| evaluate(&prepared.training(), &predictor)).transpose()?.unwrap_or_default();
        if descent.is_some() {
            fit.sse = evaluation.train_sse;
        }
        let uncertainty = Uncertainty::of(&fit);
        let coefficients = fit.coefficients(&prepared.encoder, uncertainty.as_ref());
        if coefficients.iter().any(|coefficient| !coefficient.estimate.is_finite()) {
            return Err(Error::Overflow);
        }
        let marked = selection.features().iter().filter(|column| !column.missing.is_empty());
        Ok(Self {
            format: Self::FORMAT.into(),
            version: Self::VERSION,
            target: selection.target().into(),
            objective: spec.objective(lambda),
            training_rows: fit.rows,
            coefficients: coefficients.iter().map(|found| (found.term.clone(), found.estimate)).collect(),
            missing: marked.map(|column| (column.name.clone(), column.missing.clone())).collect(),
            columns: prepared.encoder,
            predictor,
            uncertainty,
            findings: Some(Box::new(Findings {
                file: reader.name().into(),
                format: reader.describe(),
                notes: tally.notes(selection),
                left_out_columns: selection.left_out.iter().map(|(name, _)| name.clone()).collect(),
                rows: tally.rows,
                dropped_rows: tally.dropped_rows,
                survey: prepared.rows.survey().clone(),
                test_mse: spec.test_fraction.map(|_| evaluation.test_sse / (tally.rows - fit.rows) as f64),
                unseen_cells: evaluation.unseen_cells,
                plotted: evaluation.plotted,
                lambda,
                fit,
                coefficients,
                validation,
                descent,
            })),
        })
    }
}

struct Solved {
    lambda: f64,
    fit: Fit,
    descent: Option<Descent>,
    validation: Option<CrossValidation>,
}
