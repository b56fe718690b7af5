//! `fitlab fit`: read, summarize, choose λ, solve, and say what was done.

mod descent;
mod evaluate;
mod figures;
mod flags;
mod partition;
mod prepare;
mod present;
mod rows;
mod validate;

use anyhow::Result;
use assignment::{cli, output};
use data::{Input, Reader, Selection};
use fitlab_core::preprocessing::Encoder;
use fitlab_core::regression::{Coefficient, CrossValidation, Fit, Predictor, Uncertainty};
use report::{Detail, Document};

pub use flags::Flags;

use crate::model::{Header, Model};
use descent::Descent;
use evaluate::{Evaluation, evaluate};
use flags::{Lambda, Solver};
use partition::Partition;
use prepare::{Held, Prepared, prepare};
use rows::{Rows, Training};

/// Everything that a fit found.
struct Findings<'a> {
    flags: &'a Flags,
    rows: Rows,
    encoder: Encoder,
    lambda: f64,
    fit: Fit,
    uncertainty: Option<Uncertainty>,
    coefficients: Vec<Coefficient>,
    validation: Option<CrossValidation>,
    descent: Option<Descent>,
    evaluation: Evaluation,
    notes: Vec<String>,
}

pub fn run(flags: &Flags) -> Result<()> {
    flags.check()?;
    let mut findings = find(flags)?;
    findings.notes.extend(findings.warnings());
    let (sections, json) = (findings.sections()?, findings.json()?);
    if let Some(folder) = &flags.report {
        let (title, subtitle) =
            (format!("Linear regression of {}", findings.rows.selection.target()), findings.rows.reader.name().into());
        let notes = (!findings.notes.is_empty()).then(|| report::Section::new("Notes").alerts(findings.notes.clone()));
        let sections = sections.iter().cloned().chain(notes).chain(findings.figures()).collect();
        let results = ("results.json".into(), format!("{json:#}\n").into_bytes());
        output::write_report(
            data::output::Folder::new(folder, flags.force),
            &Document { title, subtitle, sections, ..Document::default() },
            true,
            vec![results],
        )?;
    }
    if let Some(path) = &flags.model {
        findings.model().save(path)?;
    }
    let written = [("the model to", &flags.model), ("the report in", &flags.report)];
    let written: String = written
        .iter()
        .filter_map(|(what, path)| Some(format!("Wrote {what} {}\n", path.as_ref()?.display())))
        .collect();
    let printed = if flags.json {
        cli::print_json(&json)
    } else {
        cli::print(&(report::terminal(&sections, Detail::Answers) + &written))
    };
    findings.notes.iter().for_each(|note| cli::warn("warning", note));
    printed
}

fn find(flags: &Flags) -> Result<Findings<'_>> {
    let reader = Reader::open(Input::open(&flags.data)?, &flags.read.options())?;
    flags.model.iter().try_for_each(|path| data::output::check_output(path))?;
    let mut selection = Selection::choose(&reader, &flags.roles.roles())?;
    selection.check_size(flags.degree).map_err(|error| reader.error(error))?;
    if flags.degree == 1 {
        selection.allow_sparse();
    }
    // Splits need the number of rows, and powers their range, before any row can be summarized.
    let (rows, summary) = Rows::first_pass(reader, selection, flags.degree == 1 && !Partition::is_wanted(flags))?;
    let notes = rows.tally.notes(&rows.selection);
    let partition = Partition::new(rows.tally.rows, flags)?;
    let Prepared { encoder, train, validation } = prepare(flags, &rows, &partition, summary)?;
    let lambda = match flags.lambda {
        Lambda::Fixed(lambda) => lambda,
        Lambda::Auto => validation.as_ref().map_or(0.0, |validation| validation.lambdas[validation.best()]),
    };

    let (training, problem) =
        (Training { rows: &rows, partition: &partition, encoder: &encoder }, flags.problem(lambda)?);
    let (mut fit, descent) = match &train {
        Held::Rows(samples) => (problem.fit(samples)?, None),
        Held::Summary(summary) => {
            let exact = problem.fit_summary(summary, &training)?;
            let descend = || descent::descend(flags, lambda, summary, &exact, &training);
            let descent = (flags.solver != Solver::Exact).then(descend).transpose()?;
            (exact, descent)
        }
    };
    if let Some(descent) = &descent {
        fit.replace_weights(&descent.weights);
    }
    let needs_rows = descent.is_some() || flags.test_fraction.is_some() || flags.report.is_some();
    let evaluation = needs_rows.then(|| evaluate(&training, &Predictor::of(&fit))).transpose()?.unwrap_or_default();
    if descent.is_some() {
        fit.sse = evaluation.train_sse;
    }
    let uncertainty = Uncertainty::of(&fit);
    let coefficients = fit.coefficients(&encoder, uncertainty.as_ref());
    anyhow::ensure!(
        coefficients.iter().all(|c| c.estimate.is_finite()),
        "a coefficient is too large for a 64-bit number; rescale the columns or lower --degree"
    );
    Ok(Findings {
        flags,
        rows,
        encoder,
        lambda,
        fit,
        uncertainty,
        coefficients,
        validation,
        descent,
        evaluation,
        notes,
    })
}

impl Findings<'_> {
    fn model(&self) -> Model {
        let marked = self.rows.selection.features().iter().filter(|column| !column.missing.is_empty());
        Model {
            header: Header::default(),
            target: self.rows.selection.target().into(),
            objective: self.objective(),
            training_rows: self.fit.rows,
            coefficients: self
                .coefficients
                .iter()
                .map(|coefficient| (coefficient.term.clone(), coefficient.estimate))
                .collect(),
            missing: marked.map(|column| (column.name.clone(), column.missing.clone())).collect(),
            columns: self.encoder.clone(),
            predictor: Predictor::of(&self.fit),
            uncertainty: self.uncertainty.clone(),
        }
    }
}
