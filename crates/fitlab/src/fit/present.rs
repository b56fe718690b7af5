//! A fit in words, tables and JSON.

use anyhow::Result;
use fitlab_core::preprocessing::Encoding;
use fitlab_core::regression::{Coefficient, Significance};
use report::{Section, Table, code, count, digits, listed, number, percent};
use serde_json::{Value, json};

use super::Account;
use model::Lambda;

/// A list of names for a sentence, cut short if it is long.
fn some_of(names: impl ExactSizeIterator<Item = String>) -> String {
    const SHOWN: usize = 12;
    let more = (names.len() > SHOWN).then(|| format!("{} more", names.len() - SHOWN));
    listed(names.take(SHOWN).chain(more))
}

impl Account<'_> {
    fn test_rows(&self) -> usize {
        self.found.rows - self.found.fit.rows
    }

    pub(super) fn notes(&self) -> Vec<String> {
        let fit = &self.found.fit;
        let names = self.model.columns.names();
        let mut notes = self.found.notes.clone();
        let named = |columns: &[usize]| some_of(columns.iter().map(|&j| code(&names[j])));
        if !fit.constant.is_empty() {
            let redundant =
                if self.spec.degree > 1 { " (or, for a power, adds nothing to the lower ones)" } else { "" };
            notes.push(format!(
                "Constant in the training rows{redundant}, and so given weight 0: {}.",
                named(&fit.constant)
            ));
        }
        let terms = self.found.coefficients.len();
        let varying = self.found.coefficients.len() - fit.constant.len();
        if !fit.collinear.is_empty() {
            let cause = if varying > fit.rows { "There are more terms than rows, so the" } else { "The" };
            let sets: Vec<String> = fit.collinear.iter().map(|set| named(set)).collect();
            notes.push(format!(
                "{cause} fit is not unique: the design has rank {} of {terms}. These columns are collinear: {}. Their weights are the smallest \
                 (minimum norm) that fit best, and have no standard errors. Drop some of them, or pass `--lambda auto`.",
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

    /// Each coefficient with its test, where that is valid.
    fn tested(&self) -> Result<Vec<(&Coefficient, Option<Significance>)>> {
        let critical_value = self.model.uncertainty.as_ref().map(|u| u.critical_value(self.confidence)).transpose()?;
        let test = |coefficient| self.model.uncertainty.as_ref()?.significance(coefficient, critical_value?);
        Ok(self.found.coefficients.iter().map(|coefficient| (coefficient, test(coefficient))).collect())
    }

    pub(super) fn sections(&self) -> Result<Vec<Section>> {
        Ok(vec![self.data_section(), self.fit_section(), self.coefficients_section()?])
    }

    fn data_section(&self) -> Section {
        let feature = |column: &Encoding| match column {
            Encoding::Numeric { name, .. } => code(name),
            Encoding::Categorical { name, reference: Some(reference), levels } => {
                format!("{} ({}, against {})", code(name), count(levels.len() + 1, "level"), code(reference))
            }
            Encoding::Categorical { name, levels, .. } => format!("{} ({})", code(name), count(levels.len(), "level")),
        };
        let held_out =
            if self.test_rows() > 0 { format!(", of which {} are held out", self.test_rows()) } else { String::new() };
        Section::new("Data").alerts([format!(
            "Read {} as {}: {}{held_out}, and {} left out for a missing value. The target is {}; it is predicted from {}.",
            code(&self.found.file), self.found.format, count(self.found.rows, "complete row"), self.found.dropped_rows, code(self.model.target.as_str()),
            some_of(self.model.columns.columns().iter().map(feature))
        )])
    }

    fn fit_section(&self) -> Section {
        let solver =
            self.found.descent.as_ref().map_or("Solved exactly.".into(), |descent| {
                format!("The descent {}.", descent.run.ending(descent.unit))
            });
        let chosen =
            if self.spec.lambda == Lambda::Auto { " That λ has the lowest cross-validated error." } else { "" };
        let row = |label: String, mse: f64, r_squared: String| [label, r_squared, number(mse.sqrt()), number(mse)];
        let r_squared = if !self.spec.intercept { "R² (about zero)" } else { "R²" };
        let table = Table::new("How well it fits.", ["Rows", r_squared, "RMSE", "MSE"])
            .row(row(
                "training".into(),
                self.found.fit.mse(),
                self.found.fit.r_squared().map_or("undefined".into(), number),
            ))
            .rows(self.found.validation.iter().map(|v| {
                row(format!("{}-fold cross-validation", v.fold_mse.nrows()), v.mean_mse()[v.best()], String::new())
            }))
            .rows(self.found.test_mse.map(|mse| row("held out".into(), mse, String::new())));
        Section::new("Fit")
            .alerts([format!("The objective is {}.{chosen} {solver}", self.model.objective)])
            .table(table)
    }

    fn coefficients_section(&self) -> Result<Section> {
        let row = |(coefficient, test): (&Coefficient, Option<Significance>)| {
            let p = |p: f64| if p < 1e-300 { "< 10⁻³⁰⁰".into() } else { digits(p, 2) };
            let [t, p, low, high] = test
                .map(|test| [digits(test.t, 4), p(test.p), number(test.interval[0]), number(test.interval[1])])
                .unwrap_or_default();
            [
                coefficient.term.clone(),
                digits(coefficient.estimate, 8),
                coefficient.std_error.map(number).unwrap_or_default(),
                t,
                p,
                low,
                high,
            ]
        };
        let level = format!("{} from", percent(self.confidence));
        let header = ["Term", "Estimate", "Std. error", "t", "p", &level, "to"];
        let (caption, columns) = match &self.model.uncertainty {
            Some(u) => (
                format!(
                    "In the file's units. The tests assume independent errors of equal variance, and have {} degrees of freedom.",
                    u.degrees_of_freedom
                ),
                7,
            ),
            None if self.found.lambda > 0.0 => {
                ("In the file's units. A penalty biases the estimates, so no standard errors are given.".into(), 2)
            }
            None => (
                "In the file's units. No rows are left over to estimate the noise, so there are no standard errors."
                    .into(),
                2,
            ),
        };
        Ok(Section::new("Coefficients")
            .table(Table::new(caption, &header[..columns]).rows(self.tested()?.into_iter().map(row))))
    }

    pub(super) fn json(&self) -> Result<Value> {
        let fit = &self.found.fit;
        let names = self.model.columns.names();
        let uncertainty = self.model.uncertainty.as_ref();
        let named = |columns: &Vec<usize>| columns.iter().map(|&j| names[j].as_str()).collect::<Value>();
        let coefficient = |(c, test): (&Coefficient, Option<Significance>)| {
            json!({
                "term": c.term, "estimate": c.estimate, "std_error": c.std_error,
                "t": test.map(|test| test.t), "p": test.map(|test| test.p), "interval": test.map(|test| test.interval),
            })
        };
        let validation = self.found.validation.as_ref().map(|v| {
            json!({"lambdas": v.lambdas, "mean_mse": v.mean_mse().to_vec(), "fold_mse": v.fold_mse.outer_iter().map(|fold| fold.to_vec()).collect::<Vec<_>>()})
        });
        Ok(json!({
            "target": self.model.target.as_str(), "rows": self.found.rows, "dropped_rows": self.found.dropped_rows,
            "train_rows": fit.rows, "test_rows": self.test_rows(), "objective": self.model.objective, "lambda": self.found.lambda,
            "solver": self.spec.solver,
            "stop": self.found.descent.as_ref().map(|descent| descent.run.stop), "iterations": self.found.descent.as_ref().map(|descent| descent.run.steps),
            "train_mse": fit.mse(), "train_rmse": fit.mse().sqrt(), "r_squared": fit.r_squared(), "test_mse": self.found.test_mse,
            "residual_std": uncertainty.map(|u| u.sigma), "degrees_of_freedom": uncertainty.map(|u| u.degrees_of_freedom), "rank": fit.rank,
            "coefficients": self.tested()?.into_iter().map(coefficient).collect::<Value>(),
            "constant": named(&fit.constant), "collinear": fit.collinear.iter().map(named).collect::<Value>(),
            "left_out_columns": self.found.left_out_columns,
            "cross_validation": validation, "notes": self.notes(),
        }))
    }
}
