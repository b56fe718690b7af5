//! A fit in words and tables. The words are in `account.md.j2`.

use anyhow::Result;
use fitlab_core::preprocessing::Encoding;
use minijinja::value::Serde;
use model::Diagnostics;
use report::prose::{Insets, fill};
use report::{Block, Plot, Section, code, count, number, some_of};
use serde::Serialize;

use super::Account;

/// Which of the diagnostics call for something, by the usual rules of thumb.
#[derive(Default, Serialize)]
struct Checks<'a> {
    unequal: bool,
    serial: bool,
    inflated: Vec<&'a str>,
    swayed: bool,
}

impl Account<'_> {
    /// `results` are those of [`Account::json`].
    pub(super) fn sections(
        &self,
        results: &serde_json::Value,
        figures: Vec<(String, Vec<Plot>)>,
    ) -> Result<Vec<Section>> {
        let Self { spec, model, found, confidence } = self;
        let validated_mse = found.validation.as_ref().map(|it| it.mean_mse()[spec.lambda.place(it)]);
        let values = vec![
            ("r", Serde(results).into()),
            ("checks", Serde(found.diagnostics.as_ref().map(|it| self.checks(it)).unwrap_or_default()).into()),
            ("confidence", (*confidence).into()),
            ("file", found.file.clone().into()),
            ("format", found.format.clone().into()),
            ("features", some_of(model.columns.columns().iter().map(feature)).into()),
            ("has_formula", spec.formula.is_some().into()),
            ("has_intercept", found.has_intercept.into()),
            ("has_computed_target", model.has_computed_target().into()),
            ("has_wide_terms", found.term_tests.iter().any(|it| it.columns > 1 || it.term.contains(':')).into()),
            ("rule", format!("{:?}", spec.lambda).into()),
            ("ending", found.descent.as_ref().map(|descent| descent.run.ending(descent.unit)).into()),
            ("validated_mse", validated_mse.into()),
            ("plotted", found.plotted.len().into()),
            ("figures", figures.iter().map(|(name, _)| name.clone()).collect()),
        ];
        let mut sections: Vec<Section> = Vec::new();
        for block in fill(include_str!("account.md.j2"), values, &Insets { figures, source: &|_| None })? {
            if let Block::Heading(title) = block {
                sections.push(Section::new(title));
            } else if let Some(last) = sections.last_mut() {
                last.blocks.push(block);
            }
        }
        Ok(sections)
    }

    fn checks(&self, diagnostics: &Diagnostics) -> Checks<'_> {
        // Without correlation, d has a standard deviation of 2/√n. With many rows, a difference must also matter.
        let far = (4.0 / (self.found.fit.rows as f64).sqrt()).max(0.1);
        let factors = self.found.term_tests.iter().zip(diagnostics.vif.iter().flatten());
        let inflated = factors.filter(|(test, vif)| vif.powf(1.0 / test.columns as f64) > 10.0);
        let mut influences = diagnostics.influential.iter().filter_map(|row| row.influence);
        Checks {
            unequal: diagnostics.breusch_pagan_p.is_some_and(|p| p < 0.05),
            serial: diagnostics.durbin_watson.is_some_and(|d| (d - 2.0).abs() > far),
            inflated: inflated.map(|(test, _)| &*test.term).collect(),
            swayed: influences.any(|influence| influence.cooks_distance > 0.5),
        }
    }

    pub(super) fn notes(&self) -> Vec<String> {
        let fit = &self.found.fit;
        let names = self.model.columns.names();
        let mut notes = self.found.notes.clone();
        let named = |columns: &[usize]| some_of(columns.iter().map(|&j| code(&names[j])));
        if !fit.constant.is_empty() {
            let redundant = if self
                .model
                .columns
                .columns()
                .iter()
                .any(|it| matches!(it, Encoding::Numeric { .. }) && it.width() > 1)
            {
                " (or, for a power, adds nothing to the lower ones)"
            } else {
                ""
            };
            notes.push(format!(
                "Constant in the training rows{redundant}, and so given weight 0: {}.",
                named(&fit.constant)
            ));
        }
        let terms = self.found.coefficients.len();
        let varying = terms - fit.constant.len();
        if !fit.collinear.is_empty() {
            let cause = if varying > fit.rows { "There are more terms than rows, so the" } else { "The" };
            let sets: Vec<String> = fit.collinear.iter().map(|set| named(set)).collect();
            notes.push(format!(
                "{cause} fit is not unique: the design has rank {} of {terms}. These columns are collinear: {}. \
                 The data do not determine their weights; predictions use the smallest (minimum norm) that fit best. \
                 Drop some of them, or pass `--lambda auto`.",
                fit.rank,
                sets.join("; ")
            ));
        }
        if self.found.unseen_cells > 0 {
            let cells = count(self.found.unseen_cells, "cell");
            notes.push(format!(
                "In {cells} of the held-out rows the level never occurs in training, and counts as the reference level."
            ));
        }
        if let Some(validation) =
            self.found.validation.as_ref().filter(|v| v.lambdas.len() > 1 && v.best() + 1 == v.lambdas.len())
        {
            notes.push(format!(
                "The largest λ tried, {}, did best: the features hardly predict the target.",
                number(validation.lambdas[validation.best()])
            ));
        }
        notes
    }
}

fn feature(column: &Encoding) -> String {
    match column {
        Encoding::Categorical { name, reference: Some(reference), levels } => {
            format!("{} ({}, against {})", code(name), count(levels.len() + 1, "level"), code(reference))
        }
        Encoding::Categorical { name, levels, .. } => format!("{} ({})", code(name), count(levels.len(), "level")),
        other => code(other.name()),
    }
}
