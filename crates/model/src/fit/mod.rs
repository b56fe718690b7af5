//! The fit: read, summarize, choose λ, solve, and look at the residuals if anything needs them.

mod assemble;
mod by_term;
mod descent;
mod diagnostics;
mod first_pass;
mod impute;
mod inspect;
mod partition;
mod prepare;
mod rows;
mod validate;

use std::io::Write;
use std::path::Path;

use data::{Input, Reader};

use crate::plan::Plan;
use crate::{Lambda, Model, Result, Solver, Spec};
use assemble::{Solved, assemble};
use impute::Totals;
use prepare::{Held, Prepared};

impl Model {
    /// Fits the file at `path`, in memory that does not grow with its rows.
    pub fn fit(path: &Path, spec: &Spec) -> Result<Self> {
        Self::fit_reader(&Reader::open(Input::open(path)?, &spec.read)?, spec, None)
    }

    /// The same for a file that is open already. `residuals` gets CSV, with a line for each of its rows.
    pub fn fit_reader(reader: &Reader, spec: &Spec, residuals: Option<&mut (dyn Write + Send)>) -> Result<Self> {
        spec.check()?;
        let plan = Plan::new(reader, spec)?;
        let spec = &Spec { intercept: plan.terms.intercept, ..spec.clone() };
        let (mut rows, partition, folds) = first_pass::first_pass(reader, plan, spec)?;
        let totals = spec.impute.then(|| Totals::of(&rows, &partition)).transpose()?;
        if let Some(totals) = &totals {
            rows = rows.filled_with(totals.means(None));
        }

        let prepared = Prepared::new(spec, &rows, &partition, folds)?;
        let (prepared, validation) =
            validate::choose(prepared, spec, totals.as_ref().filter(|totals| totals.has_gaps))?;
        let lambda = match spec.lambda {
            Lambda::Fixed(lambda) => lambda,
            rule => validation.as_ref().map_or(0.0, |validation| validation.lambdas[rule.place(validation)]),
        };
        let mut fit = prepared.fit(spec, lambda)?;
        let descent = match &prepared.train {
            Held::Summary { all, .. } if spec.solver != Solver::Exact => {
                Some(descent::descend(spec, lambda, all, &fit, &prepared.training())?)
            }
            _ => None,
        };
        descent.iter().for_each(|descent| fit.replace_weights(&descent.weights));
        assemble(spec, prepared, Solved { lambda, fit, descent, validation }, residuals)
    }
}
