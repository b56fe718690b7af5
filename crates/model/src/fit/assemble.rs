//! From the weights to the model and its findings.

use std::collections::HashMap;
use std::io::Write;

use fitlab_core::preprocessing::{Seen, Survey};
use fitlab_core::regression::{CrossValidation, Fit, Predictor, Uncertainty};
use fitlab_core::{Summary, Vector};

use super::by_term::ByTerm;
use super::inspect::{Inspection, Inspector};
use super::prepare::{Held, Prepared};
use super::rows::Rows;
use crate::variables::Variables;
use crate::{Descent, Error, Findings, Model, Residual, Result, Spec};

pub struct Solved {
    pub lambda: f64,
    pub fit: Fit,
    pub descent: Option<Descent>,
    pub validation: Option<CrossValidation>,
}

pub fn assemble(
    spec: &Spec,
    prepared: Prepared,
    solved: Solved,
    mut residuals: Option<&mut (dyn Write + Send)>,
) -> Result<Model> {
    let Solved { lambda, mut fit, descent, validation } = solved;
    let Rows { reader, plan, tally, .. } = prepared.rows;
    let predictor = Predictor::of(&fit);
    let mut uncertainty = Uncertainty::of(&fit);
    let covariance = spec.errors.covariance(fit.rows);
    let needs_rows = descent.is_some() || spec.test_fraction.is_some() || spec.diagnostics || covariance.is_some();
    let mut inspection = Inspection::default();
    if needs_rows || residuals.is_some() {
        residuals.iter_mut().try_for_each(|out| writeln!(out, "{}", Residual::HEADER)).map_err(data::Error::from)?;
        let inspector = Inspector {
            training: prepared.training(),
            fit: &fit,
            predictor: &predictor,
            uncertainty: uncertainty.as_ref(),
            covariance,
            diagnoses: spec.diagnostics,
        };
        inspection = inspector.run(residuals)?;
    }
    if descent.is_some() {
        fit.sse = inspection.train.sse;
        uncertainty = Uncertainty::of(&fit);
    }
    let vif = spec
        .diagnostics
        .then(|| ByTerm::new(&plan.terms, &prepared.encoder, &fit, uncertainty.as_ref()).inflation_factors());
    if let Some((meat, uncertainty)) = inspection.meat.zip(uncertainty.as_mut()) {
        meat.finish(fit.rows, uncertainty)?;
    }

    let by_term = ByTerm::new(&plan.terms, &prepared.encoder, &fit, uncertainty.as_ref());
    let coefficients = by_term.coefficients();
    if coefficients.iter().any(|coefficient| !coefficient.estimate.is_finite()) {
        return Err(Error::Overflow);
    }
    let findings = Findings {
        file: reader.name().into(),
        format: reader.describe(),
        notes: tally.notes(&plan.selection),
        left_out_columns: plan.selection.left_out.iter().map(|(name, _)| name.clone()).collect(),
        rows: tally.rows,
        dropped_rows: tally.dropped_rows,
        has_intercept: spec.intercept,
        term_tests: by_term.term_tests(),
        overall_test: by_term.overall_test(),
        test_mse: spec.test_fraction.map(|_| inspection.test.sse / inspection.test.mass),
        unseen_cells: inspection.unseen_cells,
        diagnostics: vif.map(|vif| inspection.evidence.conclude(vif)),
        plotted: inspection.plotted,
        path: validation.as_ref().filter(|_| spec.diagnostics).and_then(|it| path(spec, &prepared, &it.lambdas)),
        lambda,
        fit,
        coefficients,
        validation,
        descent,
    };
    let marked =
        plan.selection.wanted.iter().filter(|it| !it.missing.is_empty() && plan.weights.as_ref() != Some(&it.name));
    Ok(Model {
        format: Model::FORMAT.into(),
        version: Model::VERSION,
        target: plan.target(),
        objective: spec.objective(lambda),
        training_rows: findings.fit.rows,
        weights: spec.weights.clone(),
        coefficients: findings.coefficients.iter().map(|found| (found.term.clone(), found.estimate)).collect(),
        missing: marked.map(|column| (column.name.clone(), column.missing.clone())).collect(),
        variables: with_ranges(plan.variables.clone(), inspection.survey.as_ref().unwrap_or(prepared.rows.survey())),
        columns: prepared.encoder,
        predictor,
        uncertainty,
        findings: Some(Box::new(findings)),
    })
}

/// A column that only gives levels has no range to leave.
fn with_ranges(mut variables: Variables, survey: &Survey) -> Variables {
    let seen: HashMap<&String, &Seen> = survey.columns.iter().map(|(name, seen)| (name, seen)).collect();
    let in_levels = variables.computed.iter().filter(|(_, expression)| expression.gives_levels());
    let in_levels: Vec<&str> = in_levels.flat_map(|(_, expression)| expression.columns()).collect();
    for source in variables.sources.iter_mut().filter(|source| !in_levels.contains(&&*source.name)) {
        source.range = match seen.get(&source.name) {
            Some(&&Seen::Range(low, high)) if low <= high => Some([low, high]),
            _ => None,
        };
    }
    variables
}

/// For each positive λ, each column's weight times its standard deviation.
fn path(spec: &Spec, prepared: &Prepared, lambdas: &[f64]) -> Option<Vec<(f64, Vector)>> {
    let lambdas: Vec<f64> = lambdas.iter().copied().filter(|&lambda| lambda > 0.0 && spec.lambda.is_chosen()).collect();
    let problem = spec.problem(0.0).ok().filter(|_| !lambdas.is_empty())?;
    let (weights, variances) = match &prepared.train {
        Held::Rows { train, .. } => (problem.path_of_rows(train, &lambdas), Summary::of(train).ok()?.variances()),
        Held::Summary { all, .. } => (problem.path(all, &lambdas), all.variances()),
    };
    let scaled =
        |weights: Vector| weights.iter().skip(1).zip(&variances).map(|(w, variance)| w * variance.sqrt()).collect();
    Some(lambdas.into_iter().zip(weights.ok()?.into_iter().map(scaled)).collect())
}
