//! A fit as JSON.

use anyhow::Result;
use fitlab_core::regression::{Coefficient, Covariance, CrossValidation, Significance};
use model::TermTest;
use serde_json::{Value, json};

use super::Account;

impl Account<'_> {
    /// Each coefficient with its test, where that is valid.
    pub(super) fn tested(&self) -> Result<Vec<(&Coefficient, Option<Significance>)>> {
        let critical_value = self.model.uncertainty.as_ref().map(|u| u.critical_value(self.confidence)).transpose()?;
        let test = |coefficient| self.model.uncertainty.as_ref()?.significance(coefficient, critical_value?);
        Ok(self.found.coefficients.iter().map(|coefficient| (coefficient, test(coefficient))).collect())
    }

    pub(super) fn json(&self) -> Result<Value> {
        let Self { spec, model, found, .. } = self;
        let fit = &found.fit;
        let names = model.columns.names();
        let named = |columns: &Vec<usize>| columns.iter().map(|&j| names[j].as_str()).collect::<Value>();
        let uncertainty = model.uncertainty.as_ref();
        let (covariance, lags) = match uncertainty.and_then(|it| it.covariance()) {
            None => (json!("plain"), None),
            Some(Covariance::NeweyWest(lags)) => (json!("newey_west"), Some(lags)),
            Some(other) => (json!(other), None),
        };
        let criteria = uncertainty.map(|_| fit.information_criteria());
        Ok(json!({
            "target": model.target,
            "rows": found.rows,
            "dropped_rows": found.dropped_rows,
            "train_rows": fit.rows,
            "test_rows": found.rows - fit.rows,
            "objective": model.objective,
            "lambda": found.lambda,
            "l1_ratio": spec.l1_ratio,
            "solver": spec.solver,
            "stop": found.descent.as_ref().map(|descent| descent.run.stop),
            "iterations": found.descent.as_ref().map(|descent| descent.run.steps),
            "train_mse": fit.mse(),
            "train_rmse": fit.mse().sqrt(),
            "test_mse": found.test_mse,
            "r_squared": fit.r_squared(),
            "adj_r_squared": uncertainty.and(fit.adjusted_r_squared()),
            "sigma": uncertainty.map(|it| it.sigma),
            "residual_std": uncertainty.map(|it| it.sigma),
            "f_statistic": found.overall_test.map(|test| test.f),
            "f_p": found.overall_test.map(|test| test.p),
            "log_likelihood": uncertainty.map(|_| fit.log_likelihood()),
            "aic": criteria.map(|[aic, _]| aic),
            "bic": criteria.map(|[_, bic]| bic),
            "covariance": covariance,
            "lags": lags,
            "degrees_of_freedom": uncertainty.map(|it| it.degrees_of_freedom),
            "rank": fit.rank,
            "coefficients": self.tested()?.into_iter().map(coefficient).collect::<Value>(),
            "term_tests": found.term_tests.iter().map(term_test).collect::<Value>(),
            "diagnostics": found.diagnostics,
            "constant": named(&fit.constant),
            "collinear": fit.collinear.iter().map(named).collect::<Value>(),
            "left_out_columns": found.left_out_columns,
            "cross_validation": found.validation.as_ref().map(validation),
            "notes": self.notes(),
        }))
    }
}

fn coefficient((coefficient, test): (&Coefficient, Option<Significance>)) -> Value {
    json!({
        "term": coefficient.term,
        "estimate": coefficient.estimate,
        "determined": coefficient.is_determined,
        "std_error": coefficient.std_error,
        "t": test.map(|test| test.t),
        "p": test.map(|test| test.p),
        "interval": test.map(|test| test.interval),
    })
}

fn term_test(TermTest { term, test, .. }: &TermTest) -> Value {
    json!({"term": term, "df": test.map(|it| it.df), "f": test.map(|it| it.f), "p": test.map(|it| it.p)})
}

fn validation(validation: &CrossValidation) -> Value {
    json!({
        "lambdas": validation.lambdas,
        "mean_mse": validation.mean_mse().to_vec(),
        "fold_mse": validation.fold_mse.outer_iter().map(|fold| fold.to_vec()).collect::<Value>(),
    })
}
