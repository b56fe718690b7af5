//! What a fit found out, for people to read.

use fitlab_core::Vector;
use fitlab_core::optimizers::Outcome;
use fitlab_core::regression::{Coefficient, CrossValidation, FTest, Fit, Influence};
use serde::Serialize;

pub struct Findings {
    /// The file's name, and how it was read.
    pub file: String,
    pub format: String,
    pub notes: Vec<String>,
    pub left_out_columns: Vec<String>,
    /// The complete rows, of which some may be held out.
    pub rows: usize,
    pub dropped_rows: usize,
    pub has_intercept: bool,
    pub lambda: f64,
    pub fit: Fit,
    pub coefficients: Vec<Coefficient>,
    pub term_tests: Vec<TermTest>,
    /// That no term matters.
    pub overall_test: Option<FTest>,
    pub validation: Option<CrossValidation>,
    pub descent: Option<Descent>,
    pub test_mse: Option<f64>,
    /// Cells of the held-out rows whose level no training row has. They count as the reference level.
    pub unseen_cells: usize,
    pub diagnostics: Option<Diagnostics>,
    /// With the diagnostics: evenly spaced training rows.
    pub plotted: Vec<Residual>,
    /// With the diagnostics and a chosen λ: for each λ tried, each column's weight times its standard deviation.
    pub path: Option<Vec<(f64, Vector)>>,
}

pub struct Descent {
    pub run: Outcome,
    /// "iteration" or "epoch".
    pub unit: &'static str,
    /// In the units of the encoder's columns.
    pub weights: Vector,
    /// Step numbers and distances from the optimum, thinned evenly on a log scale.
    pub curve: Vec<(f64, f64)>,
}

/// A type II test.
pub struct TermTest {
    pub term: String,
    /// How many coefficients it has.
    pub columns: usize,
    /// `None` under a penalty, or if the data do not determine its weights.
    pub test: Option<FTest>,
}

/// With weights, these are of the residuals times √weight.
#[derive(Serialize)]
pub struct Diagnostics {
    /// Koenker's form of the test for unequal variances.
    pub breusch_pagan: Option<f64>,
    pub breusch_pagan_p: Option<f64>,
    /// Near 2 if each residual is independent of the one before.
    pub durbin_watson: Option<f64>,
    /// For each term, the factor by which the others inflate its variance.
    pub vif: Option<Vec<f64>>,
    /// The rows with the largest Cook's distance.
    pub influential: Vec<Residual>,
}

/// One row beside its prediction.
#[derive(Clone, Copy, Serialize)]
pub struct Residual {
    /// Or the row's number, in a file that has no lines.
    pub line: usize,
    /// In a plotted row, the first column if it is numeric.
    #[serde(skip)]
    pub x: Option<f64>,
    pub fitted: f64,
    pub residual: f64,
    /// For a training row of a fit with no penalty.
    #[serde(flatten)]
    pub influence: Option<Influence>,
}

impl Residual {
    pub(crate) const HEADER: &str = "line,fitted,residual,leverage,studentized,cooks_distance";
}
