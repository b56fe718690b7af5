//! What to fit, as plain data.

use fitlab_core::preprocessing::Basis;
use fitlab_core::regression::{Covariance, CrossValidation, LeastSquares};
use serde::Serialize;

use crate::{Error, Formula, Result};

/// The objective is SSE + λ(2R‖w‖₁ + (1 − R)‖w‖²), with the intercept unpenalized.
/// The default predicts the last column from the others, with no penalty.
#[derive(Clone, Debug)]
pub struct Spec {
    /// How to read the file, where that cannot be inferred.
    pub read: data::Options,
    /// Takes the place of the target and features in `roles`, of `degree` and of `intercept`.
    pub formula: Option<Formula>,
    pub roles: data::Roles,
    /// The highest power of each numeric column.
    pub degree: usize,
    pub intercept: bool,
    /// Columns, each with the level that its others are measured against.
    pub references: Vec<(String, String)>,
    /// The column that says how much each row counts.
    pub weights: Option<String>,
    /// Whether gaps in the features are filled in, and cost no row.
    pub impute: bool,
    pub errors: StandardErrors,
    pub lambda: Lambda,
    /// R: 0 is ridge regression, and 1 the lasso.
    pub l1_ratio: f64,
    /// Whether the penalty and a descent work on standardized columns.
    pub standardize: bool,
    /// The share of rows to hold out.
    pub test_fraction: Option<f64>,
    /// [`Lambda::Auto`] takes 10 unless told.
    pub folds: Option<usize>,
    /// scikit-learn's `random_state`. With none, the rows stay in order.
    pub seed: Option<u32>,
    pub solver: Solver,
    /// For a descent. Each has a default that converges.
    pub step: Option<StepLength>,
    pub max_iter: Option<usize>,
    pub tolerance: Option<f64>,
    /// Whether the findings hold checks of the residuals, and what plots need. That takes one more pass.
    pub diagnostics: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Lambda {
    Fixed(f64),
    /// The one with the lowest cross-validated error.
    Auto,
    /// The largest whose error is within one standard error of that.
    AutoOneStandardError,
}

impl Lambda {
    pub fn is_chosen(self) -> bool {
        !matches!(self, Self::Fixed(_))
    }

    /// Where it stands among those tried.
    pub fn place(self, validation: &CrossValidation) -> usize {
        if self == Self::AutoOneStandardError { validation.one_standard_error() } else { validation.best() }
    }
}

/// Which errors the tests allow for. See [`Covariance`] for the formulas.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum StandardErrors {
    /// Independent, and of equal variance.
    #[default]
    Plain,
    Hc1,
    Hc3,
    /// With no number of lags, ⌊4(n/100)^(2/9)⌋.
    NeweyWest(Option<usize>),
    /// By the values of this column.
    Clustered(String),
}

impl StandardErrors {
    pub(crate) fn covariance(&self, rows: usize) -> Option<Covariance> {
        let usual_lags = (4.0 * (rows as f64 / 100.0).powf(2.0 / 9.0)) as usize;
        Some(match self {
            Self::Plain => return None,
            Self::Hc1 => Covariance::Hc1,
            Self::Hc3 => Covariance::Hc3,
            Self::NeweyWest(lags) => Covariance::NeweyWest(lags.unwrap_or(usual_lags)),
            Self::Clustered(_) => Covariance::Clustered,
        })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Solver {
    Exact,
    Gd,
    Sgd,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum StepLength {
    Fixed(f64),
    Armijo,
    BoldDriver,
}

impl Default for Spec {
    fn default() -> Self {
        Self {
            read: data::Options::default(),
            formula: None,
            roles: data::Roles::default(),
            degree: 1,
            intercept: true,
            references: Vec::new(),
            weights: None,
            impute: false,
            errors: StandardErrors::Plain,
            lambda: Lambda::Fixed(0.0),
            l1_ratio: 0.0,
            standardize: true,
            test_fraction: None,
            folds: None,
            seed: Some(42),
            solver: Solver::Exact,
            step: None,
            max_iter: None,
            tolerance: None,
            diagnostics: false,
        }
    }
}

impl Spec {
    pub(crate) fn check(&self) -> Result<()> {
        let names_columns = self.roles.target.is_some() || !self.roles.features.is_empty();
        let conflicts = [
            (
                self.formula.is_some() && (names_columns || self.degree > 1 || !self.intercept),
                "a formula says what the target, the features, their powers and the intercept are; give them \
                 there only",
            ),
            (
                self.solver == Solver::Sgd && self.step == Some(StepLength::Armijo),
                "Armijo's rule needs the whole gradient; use it with the solver `gd`",
            ),
            (self.solver == Solver::Sgd && self.weights.is_some(), "weights need the solver `exact` or `gd`"),
            (
                self.solver != Solver::Exact && self.l1_ratio > 0.0,
                "an L1 penalty has no gradient at 0; leave out the solver",
            ),
            (
                self.errors != StandardErrors::Plain && self.lambda != Lambda::Fixed(0.0),
                "a penalty biases the estimates, so there are no standard errors, robust or not; leave out one \
                 of the two",
            ),
        ];
        conflicts.into_iter().find(|&(holds, _)| holds).map_or(Ok(()), |(_, reason)| Err(Error::Spec(reason)))
    }

    /// Whether some rows are held out, once or in turn.
    pub(crate) fn divides_rows(&self) -> bool {
        self.test_fraction.is_some() || self.folds.is_some() || self.lambda.is_chosen()
    }

    /// A penalty, or a descent on raw columns, refers to the plain powers. Otherwise any basis gives the same fit.
    pub(crate) fn basis(&self) -> Basis {
        if self.lambda != Lambda::Fixed(0.0) || (!self.standardize && self.solver != Solver::Exact) {
            Basis::Powers
        } else if self.intercept {
            Basis::Chebyshev
        } else {
            Basis::ChebyshevThroughOrigin
        }
    }

    pub(crate) fn problem(&self, lambda: f64) -> fitlab_core::Result<LeastSquares> {
        LeastSquares::ridge(lambda)?
            .with_intercept(self.intercept)
            .standardized(self.standardize)
            .with_l1_ratio(self.l1_ratio)
    }

    /// The objective in words.
    pub(crate) fn objective(&self, lambda: f64) -> String {
        let weighted =
            self.weights.as_ref().map_or(String::new(), |column| format!(", each row weighted by `{column}`"));
        let no_intercept = if self.intercept { "" } else { ", with no intercept" };
        if lambda == 0.0 {
            return format!("SSE, the sum of squared errors{weighted}{no_intercept}");
        }
        let penalty = match self.l1_ratio {
            0.0 => "λ‖w‖²".into(),
            1.0 => "2λ‖w‖₁".into(),
            ratio => format!("λ(2·{ratio}‖w‖₁ + (1 − {ratio})‖w‖²)"),
        };
        let lambda: f64 = format!("{lambda:.5e}").parse().unwrap_or(lambda);
        let units = if self.standardize { "standardized" } else { "raw" };
        let intercept = if self.intercept { ", the intercept unpenalized" } else { no_intercept };
        format!("SSE + {penalty} with λ = {lambda:?}, on {units} features{weighted}{intercept}")
    }
}
