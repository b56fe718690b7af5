//! What to fit, as plain data.

use fitlab_core::preprocessing::{Basis, Encoder, Levels, Survey};
use fitlab_core::regression::LeastSquares;
use serde::Serialize;

use crate::{Error, Result};

/// The objective is SSE + λ‖w‖², with the intercept unpenalized. The default predicts the last column from the others.
#[derive(Clone, Debug)]
pub struct Spec {
    /// How to read the file, where that cannot be inferred.
    pub read: data::Options,
    pub roles: data::Roles,
    /// The highest power of each numeric column.
    pub degree: usize,
    pub intercept: bool,
    pub lambda: Lambda,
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
    /// Whether the findings hold some rows with their predictions, which takes one more pass.
    pub keeps_rows_to_plot: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Lambda {
    Fixed(f64),
    /// The one with the lowest cross-validated error.
    Auto,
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
            roles: data::Roles::default(),
            degree: 1,
            intercept: true,
            lambda: Lambda::Fixed(0.0),
            standardize: true,
            test_fraction: None,
            folds: None,
            seed: Some(42),
            solver: Solver::Exact,
            step: None,
            max_iter: None,
            tolerance: None,
            keeps_rows_to_plot: false,
        }
    }
}

impl Spec {
    pub(crate) fn check(&self) -> Result<()> {
        if self.solver == Solver::Sgd && self.step == Some(StepLength::Armijo) {
            return Err(Error::Spec("Armijo's rule needs the whole gradient; use it with the solver `gd`"));
        }
        Ok(())
    }

    pub(crate) fn levels(&self) -> Levels {
        if self.intercept { Levels::DropFirst } else { Levels::AllOnce }
    }

    /// A penalty, or a descent on raw columns, refers to the plain powers. Otherwise any basis gives the same fit.
    fn basis(&self) -> Basis {
        if self.lambda != Lambda::Fixed(0.0) || (!self.standardize && self.solver != Solver::Exact) {
            Basis::Powers
        } else if self.intercept {
            Basis::Chebyshev
        } else {
            Basis::ChebyshevThroughOrigin
        }
    }

    pub(crate) fn encoder(&self, survey: &Survey, levels: Levels) -> fitlab_core::Result<Encoder> {
        Encoder::with_powers(survey, levels, self.degree, self.basis())
    }

    pub(crate) fn problem(&self, lambda: f64) -> fitlab_core::Result<LeastSquares> {
        Ok(LeastSquares::ridge(lambda)?.with_intercept(self.intercept).standardized(self.standardize))
    }

    /// The objective in words.
    pub(crate) fn objective(&self, lambda: f64) -> String {
        let units = if self.standardize { "standardized" } else { "raw" };
        let lambda: f64 = format!("{lambda:.5e}").parse().unwrap_or(lambda);
        match (lambda > 0.0, self.intercept) {
            (false, true) => "SSE, the sum of squared errors".into(),
            (false, false) => "SSE, the sum of squared errors, with no intercept".into(),
            (true, true) => format!("SSE + λ‖w‖² with λ = {lambda:?}, on {units} features, the intercept unpenalized"),
            (true, false) => format!("SSE + λ‖w‖² with λ = {lambda:?}, on {units} features, with no intercept"),
        }
    }
}
